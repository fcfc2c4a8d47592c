// Instances that share things, though they were made apart.
load("tests/js/wasm/fixtures/assembler.js");

const provider = (number) => run({
  tables: [{ initial: 2 }],
  globals: [{ type: "i32", mutable: true, value: `i32.const ${number}` }],
  functions: [
    { type: "-> i32", body: `i32.const ${number}` },
    { name: "dispatch", type: "i32 -> i32", body: "local.get 0 call_indirect 0 0" },
    { name: "read", type: "-> i32", body: "global.get 0" },
  ],
  elements: [0],
  exports: { table: "table 0", global: "global 0" },
});
const a = provider(1);
const b = provider(2);
assertEquals("0", a.table.get(0).name);
assertSame(a.table.get(0), a.table.get(0));
a.table.set(1, b.table.get(0));
assertSame(b.table.get(0), a.table.get(1));
assertEquals(2, a.dispatch(1));

const table = { initial: 2 };
const global = { type: "i32", mutable: true };
const both = run({
  imports: [
    { name: "read", function: "-> i32" },
    { name: "first", table },
    { name: "second", table },
    { name: "x", global },
    { name: "y", global },
  ],
  functions: [
    { name: "dispatch", type: "i32 -> i32", body: "local.get 0 call_indirect 0 1" },
    { name: "copy", type: "->", body: "i32.const 1 i32.const 0 table.get 0 table.set 1" },
    { name: "add", type: "-> i32", body: "global.get 0 global.get 1 i32.add global.set 1 call 0" },
  ],
  exports: { read: "function 0", second: "table 1", y: "global 1" },
}, { read: b.read, first: a.table, second: b.table, x: a.global, y: b.global });
assertSame(b.read, both.read);
assertSame(b.table, both.second);
assertSame(b.global, both.y);
assertEquals(2, both.dispatch(0));
both.copy();
assertEquals(1, b.dispatch(1));
assertEquals(3, both.add());
b.global.value = 10;
assertEquals([11, 11], [both.add(), b.global.value]);
b.table.grow(1, a.read);
assertEquals(1, both.dispatch(2));

// What JavaScript made moves to the instance that imports it.
const functions = new WebAssembly.Table({ element: "anyfunc", initial: 2 }, b.read);
const things = new WebAssembly.Table({ element: "externref", initial: 1 }, a);
const counter = new WebAssembly.Global({ value: "i32", mutable: true }, 5);
const user = run({
  imports: [{ name: "functions", table }, { name: "things", table: { element: "externref", initial: 1 } }, { name: "counter", global }],
  functions: [
    { name: "call", type: "-> i32", body: "i32.const 1 call_indirect 0 0 global.get 0 i32.add global.set 0 global.get 0" },
    { name: "thing", type: "-> externref", body: "i32.const 0 table.get 1" },
  ],
}, { functions, things, counter });
assertEquals([16, 16], [user.call(), counter.value]);
assertSame(a, user.thing());
assertSame(b.read, functions.get(0));

// A function that comes back through a table is the one that was imported.
const relay = run({ imports: [{ name: "f", function: "-> i32" }], tables: [table], elements: [0], exports: { table: "table 0" } }, { f: a.read });
assertSame(a.read, relay.table.get(0));
