// Values and calls, in both directions.
load("tests/js/wasm/fixtures/assembler.js");

const identity = (type) => run({ functions: [{ name: "f", type: `${type} -> ${type}`, body: "local.get 0" }] }).f;
assertEquals([-1, 3, 0, 7], [2 ** 32 - 1, "3.9", undefined, { valueOf: () => 7 }].map((x) => identity("i32")(x)));
assertEquals(-(2n ** 63n), identity("i64")(2n ** 63n));
assertThrows(() => identity("i64")(1), TypeError);
assertEquals(Math.fround(0.1), identity("f32")(0.1));
assertEquals(-0, identity("f64")(-0));
assertThrows(() => identity("v128")(), TypeError);
const same = identity("externref");
for (const value of [{}, "text", 5, -0, 2 ** 30, 1.5, undefined, null, 9n, Symbol("s"), same]) assertSame(value, same(value));
assertSame(same, identity("funcref")(same));
assertThrows(() => identity("funcref")(() => {}), TypeError);

// No NaN of WebAssembly's may be taken for another kind of value.
const { fromBits } = run({ functions: [{ name: "fromBits", type: "i64 -> f64", body: "local.get 0 f64.reinterpret_i64" }] });
for (const bits of [-1n, 0xfffe000000001234n, 0x7ff0000000000001n]) assertEquals(NaN, fromBits(bits));

const swap = { name: "swap", type: "i32 externref -> externref i32", body: "local.get 0 local.get 1 call 0" };
const swapping = (f) => run({ imports: [{ name: "f", function: swap.type }], functions: [swap] }, { f }).swap;
assertEquals(["b", 1], swapping((a, b) => new Set([b, a]))(1, "b"));
assertThrows(() => swapping(() => [1])(), TypeError);
assertEquals(["1", 2], [swapping(() => {}).name, swapping(() => {}).length]);

const wide = `${"f64 ".repeat(40)} -> f64`;
const numbers = Array.from({ length: 40 }, (_, index) => index);
const forward = { name: "sum", type: wide, body: `${numbers.map((index) => `local.get ${index}`).join(" ")} call 0` };
const { sum } = run({ imports: [{ name: "f", function: wide }], functions: [forward] }, { f: (...all) => all.reduce((a, b) => a + b) });
assertEquals(780, sum(...numbers));

const lanes = "local.get 0 i32x4.splat i32.const 2 i32x4.splat i32x4.add i32x4.extract_lane 3";
assertEquals(7, run({ functions: [{ name: "f", type: "i32 -> i32", body: lanes }] }).f(5));

const faulty = run({
  imports: [{ name: "back", function: "->" }],
  memories: [{ initial: 1 }],
  functions: [
    { name: "divide", type: "i32 -> i32", body: "i32.const 6 local.get 0 i32.div_s" },
    { name: "read", type: "i32 -> i32", body: "local.get 0 i32.load 0 0" },
    { name: "recurse", type: "->", body: "call 3" },
    { name: "bounce", type: "->", body: "call 0" },
  ],
}, { back: () => faulty.bounce() });
assertThrows(() => faulty.divide(0), WebAssembly.RuntimeError, "divide by zero");
assertThrows(() => faulty.read(65533), WebAssembly.RuntimeError, "memory access out of bounds");
assertThrows(() => faulty.read(-1), WebAssembly.RuntimeError);
assertThrows(faulty.recurse, RangeError, "Maximum call stack size exceeded");
assertThrows(faulty.bounce, RangeError, "Maximum call stack size exceeded");
assertEquals(3, faulty.divide(2));

let started = 0;
run({ imports: [{ name: "f", function: "->" }], start: 0 }, { f: () => started++ });
assertEquals(1, started);
assertThrows(() => run({ functions: [{ type: "->", body: "unreachable" }], start: 0 }), WebAssembly.RuntimeError, "unreachable");
