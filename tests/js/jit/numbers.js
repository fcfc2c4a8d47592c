// The builtins of numbers that native code does in line or without a frame, on arguments that they were not warmed with.
const doubles = [0, -0, 0.5, -1.5, NaN, Infinity, -Infinity, 2 ** 31, 2 ** 51, 2 ** 51 + 0.5, -(2 ** 52) - 1, 2 ** 53, 1e21];
const others = ["12.5px", "-0", " 0x1f", "", "\u20281", undefined, null, true, 7n, 2n ** 64n + 1n, Symbol.iterator, [3]];
const later = [...doubles, ...others].map((value) => () => [value]);
for (const source of [
  "Number(x)",
  "BigInt(x)",
  "[x | 0, x >>> 0, ~x]",
  "[x ** 2, x ** 0.5, Math.pow(x, 0.5)]",
  "[Math.sign(x), Math.hypot(x, 2), Math.atan2(x, -1)]",
  "[Math.max(x / 1, 0), Math.min(0, x / 1), Math.max(-0, x * 1.5), Math.min(x / 4, 0.25), x / -0.125]",
  "[isNaN(x), isFinite(x)]",
  "[Number.isNaN(x), Number.isFinite(x), Number.isInteger(x), Number.isSafeInteger(x)]",
  "[parseInt(x), parseInt(x, 16), parseInt('11', x), parseFloat(x)]",
  "[x.toString(), x.toString(16), x.toFixed(2)]",
  "[(255).toString(x)]",
  "[(1.45).toFixed(x)]",
]) {
  assertTiersAgree(Function("x", `return ${source}`), [() => [3]], later);
}

assertTiersAgree((x) => Math.abs(x | 0), [() => [-3], () => [0]], [() => [-(2 ** 31)]]);

function truncate(x) {
  return x | 0;
}
for (let k = 0; k < 10; k++) truncate(k + 0.5);
%OptimizeFunctionOnNextCall(truncate);
for (let exponent = 48; exponent < 120; exponent++) {
  for (const x of [1.1, -1.7, 2 - 2 ** -52].map((factor) => factor * 2 ** exponent)) {
    assertEquals(Number(BigInt.asIntN(32, BigInt(Math.trunc(x)))), truncate(x), x);
  }
}

assertEquals(Math.PI / 2, Math.atan2(1e19, -1));

// Ties go away from zero, and what only looks like one does not.
assertEquals(["1.00", "3", "-3", "-0.0", "0.13", "1000.0"], [[1.005, 2], [2.5, 0], [-2.5, 0], [-0.01, 1], [0.125, 2], [999.96, 1]].map(([x, digits]) => x.toFixed(digits)));
assertEquals(["1.0e+2", "3e+1", "0.000010", "9.99", "0.00"], [[99.5, 2], [25, 1], [1e-5, 2], [9.995, 3], [0, 3]].map(([x, digits]) => x.toPrecision(digits)));
assertEquals([-0, 0.1, 9007199254740992, 500, NaN], ["-0", ".1", "9007199254740993", "5e2", "-."].map(Number));
assertEquals([0.10000000000000003, -0, 5e-324, 2], [1 % 0.3, -4 % 2, 5e-324 % 1, 2 ** 100 % 7]);

// A store to arrays of both kinds joins the two boxings of one constant. An array of doubles must get the double.
{
  const setFirst = (array) => (array[0] = 1);
  const readFirst = (array) => array[0] + 0.5;
  heat(setFirst, () => [[3, 4], [0.5, 1.5]].forEach((array) => setFirst(array.slice())));
  heat(readFirst, () => readFirst([0.5, 1.5].slice()));
  const doubles = [0.5, 1.5].slice();
  setFirst(doubles);
  assertSame(1.5, readFirst(doubles));
}
assertTiersAgree(
  (array) => { for (let i = 0; i < 20; i++) array[i] = i * 0.5; let sum = 0; for (let i = 0; i < 20; i++) sum += array[i]; return sum; },
  [() => [new Array(20)]],
  [() => [[]], () => [[]]],
);

// The idioms of compiled C: a sign that is extended by two shifts, and an address that is shifted into an index.
assertTiersAgree((x) => [x << 24 >> 24, x << 16 >> 16, x << 24 >> 16], [() => [0x7f], () => [0x12348586], () => [-1]]);
globalThis.heapOfWords = Int32Array.of(5, 6, 7);
assertTiersAgree((address) => globalThis.heapOfWords[address >> 2], [() => [4]], [() => [-4], () => [-(2 ** 31)], () => [12], () => [11]]);
