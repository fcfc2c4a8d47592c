// WebAssembly with Node's library: contexts, cloning and responses.
require('../../js/wasm/fixtures/assembler.js');
const vm = require('node:vm');

const bytes = assemble({ functions: [{ name: 'answer', type: '-> i32', body: 'i32.const 42' }] });
const report = (error) => console.log(error.name);
function attempt(action) {
  try {
    console.log(action());
  } catch (error) {
    report(error);
  }
}

for (const wasm of [true, false]) {
  const context = vm.createContext({ bytes }, { codeGeneration: { wasm } });
  attempt(() => vm.runInContext('new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.answer()', context));
}

const memory = new WebAssembly.Memory({ initial: 1 });
attempt(() => new WebAssembly.Instance(structuredClone(new WebAssembly.Module(bytes))).exports.answer());
attempt(() => structuredClone(memory));
try {
  structuredClone(memory.buffer, { transfer: [memory.buffer] });
} catch {
  console.log('not transferred:', memory.buffer.byteLength);
}

async function main() {
  const headers = { 'Content-Type': 'application/wasm' };
  const { instance } = await WebAssembly.instantiateStreaming(Promise.resolve(new Response(bytes, { headers })));
  console.log(instance.exports.answer());
  await WebAssembly.compileStreaming(new Response(bytes)).catch(report);
  await WebAssembly.compileStreaming(new Response(bytes, { headers, status: 404 })).catch(report);
  await WebAssembly.compileStreaming(new Response('text', { headers })).catch(report);
  await WebAssembly.compileStreaming(bytes).catch(report);
  console.log(await vm.runInNewContext('WebAssembly.compile(bytes).then((module) => module instanceof WebAssembly.Module)', { bytes }));
}
main();
