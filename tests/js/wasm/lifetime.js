// flags: --expose-gc
load("tests/js/wasm/fixtures/assembler.js");

// More instances than a process has addresses for, each in a cycle with JavaScript, and all importing what stays.
const lasting = run({ functions: [{ name: "one", type: "-> i32", body: "i32.const 1" }] });
const counter = new WebAssembly.Global({ value: "i32", mutable: true });
const module = compile({
  imports: [{ name: "back", function: "->" }, { name: "one", function: "-> i32" }, { name: "counter", global: { type: "i32", mutable: true } }],
  memories: [{ initial: 1 }],
  globals: [{ type: "externref", mutable: true, value: "ref.null externref" }],
  functions: [{ name: "hold", type: "externref ->", body: "local.get 0 global.set 1 global.get 0 call 1 i32.add global.set 0" }],
  exports: { memory: "memory 0" },
});
function instantiate() {
  const instance = new WebAssembly.Instance(module, { env: { back: () => instance, one: lasting.one, counter } });
  instance.exports.hold(instance);
  return instance;
}
const kept = new Uint8Array(instantiate().exports.memory.buffer).fill(7);
for (let count = 1; count < 20_000; count++) instantiate();
assertEquals([20_000, 7], [counter.value, kept[100]]);

// A value that WebAssembly has let go of dies, though the instance lives.
const { hold } = instantiate().exports;
const references = Array.from({ length: 20 }, () => {
  const value = {};
  hold(value);
  return new WeakRef(value);
});
setTimeout(() => {
  gc();
  hold({});
  gc();
  assertTrue(references.filter((reference) => reference.deref()).length < 5);
});
