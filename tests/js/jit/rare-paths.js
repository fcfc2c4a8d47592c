// Cases that the fuzzer's programs seldom or never have.
const values = (...list) => list.map((value) => () => [value]);
const pairs = (...list) => list.map((pair) => () => pair);

function storeText(target, index) {
  target[index] = "x";
  return target[index];
}
assertTiersAgree(storeText, pairs(["abc", 0], ["abc", 2]), [() => ["abc", 3], () => [[1], 0]]);

const bytes = new Uint8Array(2);
assertTiersAgree((target, index) => index in target, pairs([bytes, 0], [bytes, 1]), pairs([bytes, 2], [[, 1], 0], ["a", 0]));

const describe = (value) => [value.description, value.toString()];
assertTiersAgree(describe, values(Symbol("a"), { description: 1 }), values(Symbol(), "a", 1n, null, undefined));
assertTiersAgree((value) => value.x, values(null, undefined, { x: 1 }), values(0, { y: 1, x: 2 }));

assertTiersAgree((list) => eval(...list), values(["list.length"], []), values([1], ["1 +"]));

function storeAt(index) {
  const list = [1];
  list[index] = 2;
  return [list.length, Object.keys(list)];
}
assertTiersAgree(storeAt, values(1, 3), values(512, 513, 100000, 2 ** 31 - 1, -1));

function pick(a, b) {
  const order = a < b;
  return [[7, 8][order], order << 1, Math.imul(order, 3), (order || a > b) && 1];
}
assertTiersAgree(pick, pairs([1, 2], [2, 1]), pairs([1, 1], [NaN, 1], ["a", "b"]));
