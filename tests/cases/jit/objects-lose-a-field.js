// Objects that lose the same field share a shape again, with the later fields moved down.
const symbol = Symbol('s');
class Wide {
  #secret = 'secret';
  constructor(n) {
    for (const key of 'abcdefghij') this[key] = key + n;
  }
  get secret() {
    return this.#secret;
  }
}
const makers = [
  (n) => ({ a: n, b: 0.5, c: 'c', d: null }),
  (n) => Object.assign({}, { a: n, b: 1, c: 2, d: 3, e: 4, f: 5, g: 6.5, [symbol]: 7 }),
  (n) => ({ a: n, b: 1, get c() { return this.a; }, d: 2 }),
  (n) => Object.defineProperty({ a: n, b: 1, c: 2 }, 'hidden', { value: 3 }),
  (n) => Object.preventExtensions({ a: n, b: 1, c: 2 }),
  (n) => new Wide(n),
];
for (const make of makers) {
  const seen = new Set();
  const registry = new WeakMap();
  for (let n = 0; n < 400; n++) {
    const object = make(n % 2);
    registry.set(object, 'kept');
    const before = object.c;
    delete object[n % 3 ? 'b' : 'a'];
    const after = [object.a, object.b, object.c, object.d, object.hidden, object[symbol], object.secret];
    object.b = 'back';
    seen.add(JSON.stringify([before, after, object, registry.get(object)]));
  }
  console.log([...seen].join('\n'));
}

for (let round = 0; round < 3; round++) {
  const object = { p: 1, q: 2, r: 3, s: 4 };
  const visited = [];
  for (const key in object) {
    visited.push(key + object[key]);
    delete object.q;
  }
  const source = { get p() { return delete this.q; }, q: 2, r: 3, s: 4 };
  console.log(visited.join(), JSON.stringify({ ...source }));
}
