// Compiling, and what a module says of itself.
load("tests/js/wasm/fixtures/assembler.js");

const bytes = assemble({
  imports: [{ name: "f", function: "->" }],
  tables: [{ initial: 1 }],
  functions: [{ type: "->", body: "" }, { name: "0#0.1", type: "-> i32", body: "i32.const 4" }],
  elements: [1],
  start: 1,
  custom: [["note", [1]], ["other", []], ["note", [2, 3]]],
});
const module = new WebAssembly.Module(bytes);
assertEquals([{ module: "env", name: "f", kind: "function" }], WebAssembly.Module.imports(module));
assertEquals([{ name: "0#0.1", kind: "function" }], WebAssembly.Module.exports(module));
assertEquals([[1], [2, 3]], WebAssembly.Module.customSections(module, "note").map((buffer) => [...new Uint8Array(buffer)]));
assertEquals(["0#0.1"], Object.keys(new WebAssembly.Instance(module, { env: { f() {} } }).exports));
assertThrows(() => new WebAssembly.Instance(module), TypeError);
assertThrows(() => new WebAssembly.Instance(module, { env: {} }), WebAssembly.LinkError);
assertThrows(() => new WebAssembly.Instance(module, { env: { f: run({ functions: [{ name: "f", type: "i32 ->", body: "" }] }).f } }), WebAssembly.LinkError);

// Whatever byte is damaged, compiling agrees with validating.
for (let index = 0; index < bytes.length; index++) {
  for (const damaged of [bytes.slice(0, index), bytes.with(index, 0xff)]) {
    if (WebAssembly.validate(damaged)) assertTrue(new WebAssembly.Module(damaged) instanceof WebAssembly.Module);
    else assertThrows(() => new WebAssembly.Module(damaged), WebAssembly.CompileError);
  }
}

assertRejects(WebAssembly.compile(new Uint8Array(3)), WebAssembly.CompileError);
assertRejects(WebAssembly.instantiate(bytes, { env: {} }), WebAssembly.LinkError);
assertRejects(WebAssembly.compile("text"), TypeError);
WebAssembly.instantiate(bytes, { env: { f() {} } }).then(({ instance }) => assertEquals(4, instance.exports["0#0.1"]()));
bytes.fill(0);
