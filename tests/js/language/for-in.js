// Where the specification leaves `for…in` open, these are Node's results.
function visit(object, each = () => {}) {
  const keys = [];
  for (const key in object) {
    keys.push(key);
    each(key);
  }
  return keys;
}

const hide = (object) => () => Object.defineProperty(object, "x", { value: 0, enumerable: false, configurable: true });
const plain = Object.create({ m: 1, x: 2 });
assertEquals(["m", "x"], visit(plain, hide(plain)));
const heir = Object.create({ m: 1, x: 2 });
assertEquals(["m"], visit(new Proxy(heir, {}), hide(heir)));

const late = Object.defineProperty({ m: 1 }, "x", { value: 2, configurable: true });
assertEquals(["m"], visit(new Proxy(late, {})));
assertEquals(["m", "x"], visit(new Proxy(late, {}), () => Object.defineProperty(late, "x", { enumerable: true })));

const log = [];
const spy = new Proxy({}, {
  get: (_, trap) => (target, key) => {
    log.push(key ? `${trap} ${key}` : trap);
    return Reflect[trap](target, key);
  },
});
visit(new Proxy({ __proto__: { b: 2 }, a: 1 }, spy), (key) => log.push(key));
assertEquals(
  ["ownKeys", "getPrototypeOf", "getOwnPropertyDescriptor a", "a", "getOwnPropertyDescriptor b", "getPrototypeOf", "b"],
  log,
);

assertEquals(["b"], visit(new Proxy({ b: 1 }, { ownKeys: () => ["a", "b"], has: () => false })));
assertEquals(["a", "b"], visit({ __proto__: new Proxy(Object.defineProperty({ b: 1 }, "c", {}), {}), a: 1 }));
