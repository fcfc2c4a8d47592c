// flags: --expose-gc
// What is freed while an instance lives on, and what must not be.
require('../../js/wasm/fixtures/assembler.js');
const vm = require('node:vm');

const countLiving = (references) => references.filter((reference) => reference.deref()).length;

// Each loop drops 600 MB.
const maker = run({
  types: ['array i32 1', 'struct 1 anyref 0'],
  functions: [
    { name: 'array', type: '-> anyref', body: 'i32.const 0 i32.const 250000 array.new 0' },
    { name: 'boxed', type: '-> anyref', body: 'call 0 struct.new 1' },
  ],
});
for (const name of ['array', 'boxed']) {
  for (let count = 0; count < 600; count++) maker[name]();
  console.log(name, process.memoryUsage().rss < 400e6);
}

const values = Array.from({ length: 20 }, () => new WeakRef(new WebAssembly.Global({ value: 'anyref' }, {}).value));

// As Emscripten's addFunction does. Each instance has a second import, which lives as long as it does.
const host = run({
  tables: [{ initial: 20 }],
  functions: [{ name: 'call', type: 'i32 -> i32', body: 'local.get 0 call_indirect 0 0' }],
  types: ['func 0 1 i32'],
  exports: { table: 'table 0' },
});
const imports = [{ name: 'callback', function: '-> i32' }, { name: 'witness', function: '->' }];
const witnesses = Array.from({ length: 20 }, (_, index) => {
  const env = { callback: () => index, witness() {} };
  const { added } = run({ imports, exports: { added: 'function 0' } }, env);
  added.mark = index;
  host.table.set(index, added);
  return new WeakRef(env.witness);
});

// The element segment is written before the data segment traps.
const table = new WebAssembly.Table({ element: 'anyfunc', initial: 1 });
function failToInstantiate() {
  const bytes = assemble({
    imports: [{ name: 'table', table: { initial: 1 } }],
    memories: [{ initial: 0 }],
    functions: [{ type: '->', body: '' }, { type: '->', body: 'loop void br 0 end' }],
    elements: [1],
  });
  const dataSection = [11, 7, 1, 0, 0x41, 0, 0x0b, 1, 1];
  try {
    new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array([...bytes, ...dataSection])), { env: { table } });
  } catch (error) {
    console.log(error.name);
  }
}
failToInstantiate();

setTimeout(() => {
  gc();
  gc();
  console.log('globals', countLiving(values) < 5, typeof maker.array());
  console.log('added', countLiving(witnesses) < 5, host.call(7), host.table.get(7)(), host.table.get(7).mark);
  try {
    vm.runInNewContext('spin()', { spin: table.get(0) }, { timeout: 20 });
  } catch (error) {
    console.log(error.code, table.get(0).name);
  }
});
