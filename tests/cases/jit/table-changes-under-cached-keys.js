// Loads by computed key are cached, hits and misses alike. Each change below must show at once.
const keys = ['alpha', 'beta', 'gamma', 'missing', 'other', 'length'];
const read = (object, key) => object[key];

function show(label, object) {
  const first = keys.map((key) => String(read(object, key))).join();
  for (let round = 0; round < 150; round++) for (const key of keys) read(object, key);
  const last = keys.map((key) => String(read(object, key))).join();
  console.log(label, first, first === last);
}

function dictionary(prototype) {
  const object = Object.create(prototype);
  for (let n = 0; n < 40; n++) object[`filler${Math.random()}`] = n;
  return object;
}

const makers = {
  dictionary,
  fast: (prototype) => Object.create(prototype),
  array: (prototype) => Object.setPrototypeOf([1, 2], prototype),
  function: (prototype) => Object.setPrototypeOf((a) => a, prototype),
};

for (const [kind, make] of Object.entries(makers)) {
  const top = {};
  const middle = Object.create(top);
  const object = Object.assign(make(middle), { alpha: 1, beta: 2, gamma: 3 });
  const steps = {
    start() {},
    assign: () => (object[keys[0]] = 'one'),
    add: () => (object[keys[3]] = 4),
    delete: () => delete object[keys[3]],
    'add to prototype': () => (top.missing = 'top'),
    'shadow in prototype': () => (middle.missing = 'middle'),
    'assign in prototype': () => (middle.missing = 'again'),
    'delete from prototypes': () => delete middle.missing && delete top.missing,
    'add to Object.prototype': () => (Object.prototype.other = 'everywhere'),
    'delete from Object.prototype': () => delete Object.prototype.other,
    'reparent prototype': () => Object.setPrototypeOf(top, { other: 'new parent' }),
    'unparent prototype': () => Object.setPrototypeOf(top, null),
    'proxy as prototype': () => Object.setPrototypeOf(top, new Proxy({}, { get: (_, key) => `proxy ${key}` })),
    'no proxy': () => Object.setPrototypeOf(top, null),
    'turn into accessor': () => Object.defineProperty(object, 'beta', { get: () => 'getter' }),
    'turn into data': () => Object.defineProperty(object, 'beta', { value: 'data' }),
    'delete in the middle': () => delete object.beta,
    'become a prototype': () => Object.create(object),
    'add as a prototype': () => (object.other = 'own'),
    reparent: () => Object.setPrototypeOf(object, { missing: 'adopted' }),
    'assign after that': () => (object.gamma = 'three'),
  };
  for (const [name, step] of Object.entries(steps)) {
    step();
    show(`${kind}: ${name}:`, object);
  }
}

// Stores by computed key must notice setters and read-only properties, own or inherited.
function fill(object) {
  for (const key of ['alpha', 'beta', 'gamma']) object[key] = key.length;
  return object;
}
for (const make of [makers.fast, dictionary]) {
  const prototype = {};
  const own = fill(make(prototype));
  for (let round = 0; round < 200; round++) [own, Object.create(prototype)].forEach(fill);
  let calls = 0;
  Object.defineProperty(prototype, 'beta', { set: () => calls++ });
  Object.defineProperty(prototype, 'gamma', { value: 'fixed' });
  console.log(JSON.stringify(fill(Object.create(prototype))), calls);
  Object.defineProperty(own, 'alpha', { value: 'fixed', writable: false });
  Object.defineProperty(own, 'beta', { set: () => calls++ });
  console.log(fill(own).alpha, own.beta, own.gamma, calls);
}
