// Structs, arrays and the builtins for strings.
load("tests/js/wasm/fixtures/assembler.js");

const parts = {
  types: ["struct 1 externref 0", "array i32 1"],
  globals: [{ type: "anyref", mutable: true, value: "ref.null anyref" }],
  functions: [
    { name: "box", type: "externref -> ref:0", body: "local.get 0 struct.new 0" },
    { name: "unbox", type: "ref:0 -> externref", body: "local.get 0 struct.get 0 0" },
    { name: "swap", type: "anyref -> anyref", body: "global.get 0 local.get 0 global.set 0" },
    { name: "litter", type: "i32 ->", body: "loop void i32.const 0 i32.const 1000000 array.new 1 drop local.get 0 i32.const 1 i32.sub local.tee 0 br_if 0 end" },
  ],
};
const { box, unbox, swap, litter } = run(parts);
const content = { kept: true };
const object = box(content);
assertEquals([null, undefined, [], false], [Object.getPrototypeOf(object), object.x, Reflect.ownKeys(object), Object.isExtensible(object)]);
assertThrows(() => (object.x = 1), TypeError);
for (const wrong of [null, 1, {}]) assertThrows(() => unbox(wrong), TypeError);
assertSame(content, run(parts).unbox(object));

// An object is the same after it has been moved.
for (let round = 0; round < 3; round++) {
  box(round);
  swap(object);
  litter(10);
  assertSame(object, swap(round));
  assertEquals(round, swap(null));
  assertSame(content, unbox(object));
}

// A long chain of constant objects, of which one is exported.
const link = (index) => ({ type: "ref 0", value: `${index > 0 ? `global.get ${index - 1}` : "ref.null anyref"} i32.const ${index} struct.new 0` });
const chain = run({
  types: ["struct 2 anyref 0 i32 0"],
  globals: Array.from({ length: 300 }, (_, index) => link(index)),
  functions: [
    { name: "last", type: "-> ref:0", body: "global.get 299" },
    { name: "read", type: "ref:0 -> anyref i32", body: "local.get 0 struct.get 0 0 local.get 0 struct.get 0 1" },
  ],
  exports: { tenth: "global 10" },
});
for (let node = chain.last(), expected = 299; expected >= 0; expected--) {
  if (expected === 10) assertSame(chain.tenth.value, node);
  const [next, number] = chain.read(node);
  assertEquals(expected, number);
  node = next;
}

const from = "wasm:js-string";
const strings = compile({
  types: ["array i16 1"],
  imports: [
    { from, name: "concat", function: "externref externref -> ref:externref" },
    { from, name: "charCodeAt", function: "externref i32 -> i32" },
    { from, name: "fromCharCodeArray", function: "ref.nullable:0 i32 i32 -> ref:externref" },
    { from: "'", name: "Hello, ", global: { type: "externref" } },
  ],
  functions: [
    { name: "greet", type: "externref -> externref", body: "global.get 0 local.get 0 call 0" },
    { name: "repeat", type: "i32 -> externref", body: "global.get 0 i32.const 0 call 1 i32.const 3 array.new 0 i32.const 0 local.get 0 call 2" },
  ],
}, { builtins: ["js-string"], importedStringConstants: "'" });
assertEquals([], WebAssembly.Module.imports(strings));
const { greet, repeat } = new WebAssembly.Instance(strings).exports;
assertEquals(["Hello, you", "HH"], [greet("you"), repeat(2)]);
assertThrows(() => greet(1), WebAssembly.RuntimeError);
assertThrows(() => repeat(4), WebAssembly.RuntimeError);
assertThrows(() => compile({ imports: [{ from, name: "length", function: "->" }] }, { builtins: ["js-string"] }), WebAssembly.CompileError);
