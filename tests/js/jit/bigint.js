// Native code computes with words where BigInts have been small. It must give what the interpreter gives, at each edge
// of each form, and when it exits in the middle of an expression.
let seed = 1;
const random = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % limit;
const pick = (list) => list[random(list.length)];

const small = [1n, 2n, 3n, 7n, 63n];
const int64 = [0n, -1n, -5n, 2n ** 31n, -(2n ** 32n), 3037000500n, 2n ** 62n, 2n ** 63n - 1n, -(2n ** 63n)];
const uint64 = [0n, 64n, 2n ** 63n, 2n ** 63n + 1025n, 2n ** 64n - 1n, 0x9e3779b97f4a7c15n];
const huge = [2n ** 64n, -(2n ** 63n) - 1n, 2n ** 130n + 5n, -(2n ** 128n)];
const all = [...small, ...int64, ...uint64, ...huge];

function expression(depth) {
  if (depth === 0) return random(4) > 0 ? pick(["a", "b", "c"]) : `(${pick(all)}n)`;
  const left = expression(depth - 1);
  const right = expression(random(depth));
  return pick([
    `(${left} ${pick(["+", "-", "*"])} ${right})`,
    `(${left} ${pick(["+", "-", "*", "&", "|", "^", "/", "%"])} ${right})`,
    `(${left} ${pick(["<<", ">>"])} ${pick(["0n", "1n", "32n", "63n", "64n", "-3n", `(${right} % 70n)`])})`,
    `(${left} & ${pick(["0xffn", "0xffffffffn", "0xffffffffffffffffn"])})`,
    `BigInt.${pick(["asIntN", "asUintN"])}(${pick([1, 32, 63, 64, 64, 64, 65])}, ${left})`,
    `(${pick(["-", "~"])}${left})`,
    `(${left} ${pick(["<", "<=", "===", "!=", ">"])} ${right} ? a : ${right})`,
    `(${left} ? b : c)`,
    `(${left} + (cells[0] = b, cells[0]) * BigInt(n + 1))`,
    `BigInt(Number(${left}))`,
  ])
}

function outcome(f, input) {
  try {
    return f(...input);
  } catch (error) {
    return error.name;
  }
}

for (let round = 0; round < 120; round++) {
  const value = expression(1 + random(3));
  const body = pick([
    `return ${value};`,
    `return [BigInt.asUintN(64, ${value}), ${value} > 7];`,
    `for (let k = 0n; k < 3n; k++) a = BigInt.${pick(["asIntN", "asUintN"])}(64, ${value}) + BigInt(k > n); return a;`,
    `for (let k = 0; k < 3; k++) if (k !== n) a = ${value} & 0xffffffffffffffffn; return a;`,
  ]);
  const [twin, f] = [0, 1].map((nth) => Function("a", "b", "c", "n", "cells", `${body} // ${nth}`));
  %NeverOptimizeFunction(twin);
  const cells = new (pick([BigInt64Array, BigUint64Array]))(1);
  const usual = pick([small, small, int64, uint64, all]);
  const input = (values, n) => [pick(values), pick(values), pick(values), n, cells];
  for (let k = 0; k < 20; k++) outcome(f, input(usual, k & 1));
  for (let k = 0; k < 40; k++) {
    if (k % 10 === 0) %OptimizeFunctionOnNextCall(f);
    const args = input(k % 10 < 7 ? usual : all, k % 10 === 6 ? pick([2 ** 31 - 1, 2 ** 40, 0.5, "1"]) : k & 1);
    assertEquals(outcome(twin, args), outcome(f, args), `${body} on ${args}`);
  }
}

function fnv(bytes) {
  let hash = 0xcbf29ce484222325n;
  for (let k = 0; k < bytes.length; k++) hash = ((hash ^ BigInt(bytes[k])) * 0x100000001b3n) & 0xffffffffffffffffn;
  return hash;
}
for (let k = 0; k < 10; k++) fnv([102, 111, 111]);
%OptimizeFunctionOnNextCall(fnv);
assertEquals(0x85944171f73967e8n, fnv([102, 111, 111, 98, 97, 114]));
assertEquals(0x85944171f73967e8n, fnv([102, 111, 111, 98, "97", 114]));

const wrong = [1, "1", undefined, null, true, Symbol.iterator, Object(2n)].map((value) => () => [value, 2n]);
for (const op of ["+", "*", "%", "**", "<<", ">>>", "<", "==", "==="]) {
  const edges = [() => [5n, 0n], () => [-(2n ** 63n), -1n], () => [3n, 2n ** 40n]];
  assertTiersAgree(Function("a", "b", `return a ${op} b`), [() => [7n, 2n]], [...edges, ...wrong]);
}
assertTiersAgree((a) => [a++, a, --a], [() => [1n]], [() => [2n ** 63n - 1n], () => [-(2n ** 63n)], () => [1.5]]);
assertTiersAgree((a, b) => a < b, [() => [1n, 2]], [() => [2n ** 53n, 2 ** 53 + 2], () => [2 ** 53, 2n ** 53n + 1n]]);

// A symbol has an object's feedback, but equals its wrapper.
assertTiersAgree((a, b) => a == b, [() => [{}, {}]], [() => [Symbol.iterator, Object(Symbol.iterator)]]);
assertTrue(Symbol.iterator == Object(Symbol.iterator));
