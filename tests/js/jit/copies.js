// Spread, rest, Object.assign and for…in, by shape.
const symbol = Symbol("s");
const wide = () => Object.fromEntries([..."abcdefg"].map((key, i) => [key, i]));
const unusual = [
  () => [{ a: 0.5, b: "s" }],
  () => [Object.assign({ a: 1, b: 2 }, { 0: "element" })],
  () => [Object.freeze({ a: 1, b: 2 })],
  () => [Object.defineProperty({ a: 1, b: 2 }, "a", { enumerable: false })],
  () => [{ a: 1, get b() { return this.a + 1; } }],
  () => [{ __proto__: { inherited: 1 }, a: 1, b: 2 }],
  () => [JSON.parse('{"__proto__": {"a": 5}, "b": 2}')],
  () => [{ [symbol]: 1, a: 2 }],
  () => [wide()],
  () => ["text"],
  () => [null],
];
const usual = [() => [{ a: 1, b: 2 }], () => [wide()]];
for (const copy of [
  (o) => Object.entries({ ...o }),
  (o) => Object.entries({ ...o, b: 7, y: 8, z: 9 }),
  (o) => Object.entries({ b: 0, ...o, ...o }),
  ({ a, ...rest }) => [a, Object.entries(rest)],
  (o) => Object.entries(Object.assign({ b: 0 }, o)),
  (o) => Reflect.ownKeys(Object.assign({}, o)).map(String),
  (o) => Object.assign(Object.freeze({ a: 0 }), o),
  (o) => {
    const seen = [];
    for (const key in o) seen.push(key, o[key], Object.hasOwn(o, key), { b: "other", a: "shape" }[key]);
    return seen;
  },
  (o) => {
    const seen = [];
    for (const key in o) seen.push(key, (o.a += 0.5), o[key], o.a > 2 && delete o.b, Object.hasOwn(o, key));
    return seen;
  },
]) {
  assertTiersAgree(copy, usual, [...unusual, ...unusual]);
}

const clone = (o) => ({ ...o });
const source = wide();
const numbered = new WeakSet([source]);
heat(clone, () => clone(source));
const twin = clone(source);
twin.g = "changed";
assertEquals([6, false], [source.g, numbered.has(twin)]);

// A plan for assigning relies on the prototypes, and one for defining does not.
const assign = () => Object.assign({}, { a: 1, b: 2 });
const spread = () => ({ z: 0, ...{ a: 1, b: 2 } });
heat(assign, () => [assign(), spread()]);
let seen;
Object.defineProperty(Object.prototype, "b", { set: (value) => (seen = value), configurable: true });
assertEquals([["a"], 2, ["z", "a", "b"]], [Object.keys(assign()), seen, Object.keys(spread())]);
delete Object.prototype.b;

// So do the keys of a loop.
function keysOf(o) {
  const keys = [];
  for (const key in o) keys.push(key);
  return keys.join();
}
const parent = { p: 1 };
const child = { __proto__: parent, own: 1 };
for (const [change, expected] of [
  [() => (parent.q = 1), "own,p,q"],
  [() => delete parent.p, "own,q"],
  [() => Object.defineProperty(parent, "q", { enumerable: false }), "own"],
  [() => Object.setPrototypeOf(parent, { r: 1 }), "own,r"],
  [() => (child[1] = 1), "1,own,r"],
]) {
  heat(keysOf, () => keysOf(child), 3);
  change();
  assertEquals(expected, keysOf(child));
}
heat(keysOf, () => keysOf({ own: 1 }), 3);
Object.prototype[2] = 1;
assertEquals("own,2", keysOf({ own: 1 }));
