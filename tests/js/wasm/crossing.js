// What passes between instances keeps its meaning, or is refused.
load("tests/js/wasm/fixtures/assembler.js");

const { make } = run({ types: ["struct 0"], functions: [{ name: "make", type: "-> anyref", body: "struct.new 0" }] });
const object = make();
const testsAny = { name: "test", type: "anyref -> i32", body: "local.get 0 ref.test structref" };
const testsExtern = { name: "test", type: "externref -> i32", body: "local.get 0 any.convert_extern ref.test structref" };

// Modules with no struct types of their own, and more instances than a store usually takes.
assertEquals(1, run({ functions: [testsExtern] }).test(object));
const tester = compile({ functions: [testsAny] });
for (let count = 0; count < 300; count++) assertEquals(1, new WebAssembly.Instance(tester).exports.test(object));

for (const type of ["anyref", "structref"]) {
  const global = new WebAssembly.Global({ value: type }, object);
  const { test } = run({
    imports: [{ name: "global", global: { type } }],
    functions: [{ name: "test", type: "-> i32", body: "global.get 0 ref.test structref" }],
  }, { global });
  assertEquals(1, test());
  assertSame(object, global.value);
}

// An imported table puts an instance in another store.
function runApart(parts, env) {
  const { table } = run({ tables: [{ initial: 1 }], exports: { table: "table 0" } });
  return run({ ...parts, imports: [{ name: "table", table: { initial: 1 } }, ...(parts.imports ?? [])] }, { table, ...env });
}
for (const each of [testsAny, testsExtern]) {
  const { test } = runApart({ functions: [each] });
  assertEquals(0, test({}));
  assertThrows(() => test(object), TypeError);
}
assertSame(object, runApart({ functions: [{ name: "same", type: "externref -> externref", body: "local.get 0" }] }).same(object));

// Values that JavaScript lacks.
const thrower = run({
  tags: ["v128"],
  globals: [{ type: "exnref", mutable: true, value: "ref.null exnref" }],
  functions: [{ name: "fail", type: "->", body: "i32.const 4 i32x4.splat throw 0" }],
  exports: { tag: "tag 0", last: "global 0" },
});
const catcher = runApart({
  imports: [{ name: "fail", function: "->" }, { name: "tag", tag: "v128" }, { name: "last", global: { type: "exnref", mutable: true } }],
  functions: [{ name: "lane", type: "-> i32", body: "try i32 call 0 i32.const 0 catch 0 i32x4.extract_lane 3 end" }],
}, thrower);
assertEquals(4, catcher.lane());
