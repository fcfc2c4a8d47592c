// Native code steps through a Map or a Set in line, until the table changes under the iterator.
globalThis.filled = (Type, count = 6) => new Type(Array.from({ length: count }, (_, n) => (Type === Set ? n : [n, `v${n}`])));
globalThis.put = (table, key) => (table instanceof Set ? table.add(key) : table.set(key, key));
const changes = [
  (table, step) => step === 1 && table.delete(2),
  (table, step) => step === 1 && [0, 1, 2, 3, 4, 5].forEach((key) => table.delete(key)),
  (table, step) => step < 40 && put(table, step + 100),
  (table, step) => step === 2 && (table.clear(), put(table, "again")),
  (table, step) => step < 20 && (table.delete(step), put(table, step + 6)),
];
const loops = [
  `for (const item of table) { seen.push(item, table.size); change(table, step++); }`,
  `for (const [key, value] of table.entries()) { seen.push(key, value); change(table, step++); }`,
  `for (const key of table.keys()) { seen.push(key); change(table, step++); }`,
  `table.forEach((value, key) => { seen.push(key, value); change(table, step++); });`,
  `const all = table.values(); for (let n = 0; n < 9; n++) { seen.push(all.next()); change(table, step++); put(table, n & 1); }`,
  `const all = table.keys(); for (const key of all) seen.push(key); put(table, "late"); seen.push(all.next());`,
  `table.delete(0); seen.push(table.keys().next().value); change(table, 1); seen.push(table.keys().next().value);`,
];
for (const Type of [Map, Set]) {
  const strangers = [() => [[[1, 2]], () => {}], () => [Object.create(Type.prototype), () => {}], () => [filled(Type === Map ? Set : Map), () => {}]];
  const later = [...changes.map((change) => () => [filled(Type), change]), () => [new Type(), () => {}], ...strangers];
  for (const loop of loops) {
    const f = (0, eval)(`(table, change) => { const seen = []; let step = 0; ${loop} return seen; }`);
    assertTiersAgree(f, [() => [filled(Type), () => {}]], later);
  }
}

// An iterator that was made elsewhere may yield anything.
const next = new Map().keys().next;
const iterators = [() => [filled(Map).values()], () => [filled(Map).entries()], () => [filled(Set).values()], () => [{}]];
assertTiersAgree((iterator) => [...{ [Symbol.iterator]: () => iterator }], [() => [filled(Map).keys()]], iterators);
assertThrows(() => next.call(new Set().keys()), TypeError);

// A loop that is left early closes its iterator, once that has a `return`.
function first(set) {
  for (const value of set) return value;
}
first(filled(Set));
%OptimizeFunctionOnNextCall(first);
assertEquals(0, first(filled(Set)));
let closed = 0;
Iterator.prototype.return = () => ({ count: closed++ });
assertEquals([0, 1], [first(filled(Set)), closed]);
delete Iterator.prototype.return;

const lying = Object.assign(filled(Set), { has: (value) => value === 9 });
assertEquals([[9], [9, 0, 1, 2, 3, 4, 5]], [[...new Set([1, 9]).intersection(lying)], [...new Set([9]).union(lying)]]);

// A constructor copies a whole table only where no program could tell.
const source = filled(Set);
source.delete(0);
source.delete(3);
assertEquals([1, 2, 4, 5], [...new Set(source)]);
const copy = new Map(filled(Map, 4));
assertEquals([[0, 1, 2, 3, 9], "v2", 5], [[...copy.set(9, 9).keys()], copy.get(2), copy.size]);
const begun = filled(Set).values();
begun.next();
assertEquals([1, 2, 3, 4, 5], [...new Set(begun)]);
const whole = source.values();
new Set(whole);
assertTrue(whole.next().done);
assertEquals([[1, 1], [2, 2]], [...new Set(new Set([1, 2]).entries())]);
assertEquals([[1, 2]], [...new Map(new Map([["key", [1, 2]]]).values())]);
class Doubling extends Set {
  add(value) {
    return super.add(value * 2);
  }
}
assertEquals([2, 4, 8, 10], [...new Doubling(source)]);
class Seeded extends Set {
  get add() {
    Set.prototype.add.call(this, "seed");
    return Set.prototype.add;
  }
}
assertEquals(["seed", 1, 2, 4, 5], [...new Seeded(source)]);

// So does a spread, or Array.from.
assertEquals([[0, 1, 2, 4, 5], [1, 2.5], ["v0", "v1"], [[0, "v0"]]], [[0, ...source], [...new Set([1, 2.5])], Array.from(filled(Map, 2).values()), [...filled(Map, 1)]]);
const spent = source.keys();
assertEquals([[1, 2, 4, 5], []], [[...spent], [...spent]]);
assertEquals(["a", "\u{1f600}", "\ud800"], [..."a\u{1f600}\ud800"]);
assertEquals([7], [...Object.assign(new Set([1]), { [Symbol.iterator]: () => [7].values() })]);
Object.getPrototypeOf(filled(Map).keys())[Symbol.iterator] = () => [8].values();
assertEquals([8], [...filled(Map).keys()]);
String.prototype[Symbol.iterator] = () => [9].values();
assertEquals([9], Array.from("ab"));

const setIterator = Object.getPrototypeOf(source.values());
setIterator.next = () => ({ done: true });
assertEquals(0, new Set(source).size);
assertEquals([], [...source]);
