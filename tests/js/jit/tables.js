// Loads, stores and searches that native code finds in the megamorphic cache.
const names = Array.from({ length: 40 }, (_, i) => `key${i}`);
const get = (o, key) => o[key];
const set = (o, key, value) => void (o[key] = value);
const has = (o, key) => [key in o, Object.hasOwn(o, key), Reflect.has(o, key), Reflect.get(o, key)];

function hotTable() {
  const table = { __proto__: {} };
  names.forEach((name) => set(table, name, 0));
  const use = (i) => [set(table, names[i & 1], i), get(table, names[i & 1]), has(table, names[i & 1]), has(table, "absent")];
  for (const f of [get, set, has]) heat(f, use);
  return table;
}

let table = hotTable();
for (const value of [0.5, "s", null, {}]) {
  set(table, names[0], value);
  assertSame(value, table.key0);
}
delete table.key0;
assertEquals([false, false, false, undefined], has(table, names[0]));
set(table, names[0], 1);
assertEquals("key0", Object.keys(table).at(-1));
Object.getPrototypeOf(table).absent = 2;
assertEquals([true, false, true, 2], has(table, "absent"));
table.absent = undefined;
assertEquals([true, true, true, undefined], has(table, "absent"));

table = Object.freeze(hotTable());
set(table, names[1], "ignored");
assertSame(59, get(table, names[1]));

table = hotTable();
let seen;
Object.defineProperty(table, "key1", { get: () => "got", set: (value) => (seen = value) });
set(table, names[1], "set");
assertEquals(["set", "got"], [seen, get(table, names[1])]);

assertThrows(() => has("text", "length"), TypeError);

// Stores to many shapes, which overwrite or add a field inside or outside the object.
const make = (i) => ({ [names[i & 15]]: 0, x: 0 });
function fill(o, value) {
  o.x = o.a = o.b = o.c = o.d = o.e = o.f = value;
  return o;
}
heat(fill, (i) => fill(make(i), i), 200);
for (const value of [1, 0.5, "s", [1]]) {
  for (let i = 0; i < 32; i++) assertEquals([0, ...Array(7).fill(value)], Object.values(fill(make(i), value)));
}
assertEquals({ key3: 0, x: 0 }, fill(Object.freeze(make(3)), 1));
Object.defineProperty(Object.prototype, "c", { set: (value) => (seen = value), configurable: true });
assertFalse(Object.hasOwn(fill(make(3), "intercepted"), "c"));
assertSame("intercepted", seen);
delete Object.prototype.c;

// An old object must remember the young value that it is given.
const old = Array.from({ length: 16 }, (_, i) => fill(make(i), null));
for (let round = 0; round < 40; round++) {
  $262.gc();
  old.forEach((o, i) => fill(o, [round, i]));
  Array.from({ length: 200 }, () => []);
  old.forEach((o, i) => assertEquals([round, i], o.f));
}

// A key that is built anew each time, and may spell an index.
const pick = (o, prefix, i) => o[`${prefix}${i}`];
const mixed = Object.assign([10, 11], { a0: 20, a1: 21, 4294967294: 30, "-2": 31 });
heat(pick, (i) => pick(mixed, i & 2 ? "a" : "", i & 1));
assertEquals([11, 21, 30, 31, undefined], [["", 1], ["a", 1], ["", 4294967294], ["-", 2], ["0", 1]].map((key) => pick(mixed, ...key)));

// An integer that is missing from an object.
const at = (o, i) => o[i];
const put = (o, i) => void (o[i] = i);
for (const f of [at, put]) heat(f, (i) => f({ 1: 1, 9: 9 }, i & 7));
assertEquals([undefined, 5, "b", 6, 7], [at({ 1: 1 }, 2), at({ __proto__: [, , 5], 9: 9 }, 2), at(Object("ab"), 1), at({ "-1": 6 }, -1), at({ 1e6: 7 }, 1e6)]);
const closed = Object.preventExtensions({ 1: 1, 9: 9 });
put(closed, 2);
assertFalse(2 in closed);
Object.defineProperty(Object.prototype, 3, { get: () => "inherited", set: (value) => (seen = value) });
assertSame("inherited", at({ 1: 1, 9: 9 }, 3));
put({ 1: 1, 9: 9 }, 3);
assertSame(3, seen);
