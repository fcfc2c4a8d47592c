// Each quick path for a builtin, and then what it must decline.
const values = (...list) => list.map((value) => () => [value]);
const odd = values(NaN, -0, Infinity, -Infinity, 0.5, 2 ** 53, "1", "a", undefined, null, {}, 1n);

assertTiersAgree((x) => [isNaN(x), Number.isNaN(x)], values(1, 1.5), odd);
assertTiersAgree((x) => [isFinite(x), Number.isFinite(x), Number.isInteger(x)], values(1, 1.5), odd);
assertTiersAgree((x) => [Math.max(0, x, -1), Math.min(3, 0, x)], values(1, 2), odd);
assertTiersAgree((s) => s.codePointAt(1), values("abc"), values("a\u{1f600}", "a\ud800", "a\uffff", "a", 5));

const ranges = (...list) => list.map((range) => () => ["a string that is long enough to slice", ...range]);
const cut = (s, start, end) => [s.slice(start, end), s.substring(start, end), s.slice(start)];
assertTiersAgree(cut, ranges([1, 20], [20, 1], [-5, 99], [-99, -2]), ranges([1.5, 4], ["2", null], [NaN, -0]));

const owners = values([5], Object.create({ x: 1 }), "ab", () => 0, new Proxy({ x: 1 }, {}), null);
const owns = (o) => ["x", 0, "length"].map((key) => Object.prototype.hasOwnProperty.call(o, key));
assertTiersAgree(owns, values({ x: 1 }), owners);

function collect(map, set, key) {
  const before = [map.has(key), set.has(key)];
  map.set(key, (map.get(key) ?? 0) + 1);
  return [before, set.add(key).size, map.get(key), key.x];
}
const collections = (...keys) => keys.map((key) => () => [new Map([[1, 1]]), new Set([1]), key]);
const impostor = () => [Object.create(Map.prototype), new Set(), 1];
assertTiersAgree(collect, collections(1, 2), [...collections(1.0, -0, NaN, "1", { x: 1 }, null), impostor]);

class Special extends Array {}
const mapped = (list) => [list.map((x) => x + 1).constructor.name, list.filter((x) => x > 1).join()];
assertTiersAgree(mapped, values([1, 2, 3]), values(Special.of(1, 2), [1, , 3], ["a"]));
