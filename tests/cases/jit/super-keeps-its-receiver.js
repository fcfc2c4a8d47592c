// Every way through super gives accessors and proxies the receiver, however the site is cached.
const log = [];
const base = {
  get tag() { return this.id; },
  set tag(value) { this.stored = value; },
};
const starts = [
  base,
  Object.create(base),
  new Proxy({}, { get: (_, key, receiver) => receiver.id, set: (_, key, value, receiver) => (receiver.stored = value) }),
];
for (const start of starts) {
  const home = {
    __proto__: start,
    use(key, value) {
      super.tag = value;
      super[key] = this.stored + 1;
      return super.tag + super[key] + this.stored;
    },
  };
  let sum = 0;
  for (let i = 1; i < 20000; i++) sum += home.use.call({ id: i }, 'tag', i);
  log.push(sum);
}

const lengthOf = { length() { return super.length; }, keyed(key) { return super[key]; } };
const receiver = new Uint8Array(2);
for (const start of [new Uint8Array(5), [1, 2, 3], new String('abcd'), new Float64Array(7)]) {
  Object.setPrototypeOf(lengthOf, start);
  let sum = 0;
  for (let i = 0; i < 20000; i++) sum += lengthOf.length.call(receiver) + lengthOf.keyed.call(receiver, 'length');
  log.push(sum);
}

// So many shapes that the site shares its cache with plain loads of the same name.
let total = 0;
for (let i = 0; i < 20000; i++) {
  const start = Object.assign(new Uint8Array(9), { [`extra${i % 20}`]: 0 });
  total += start.length;
  total += Object.setPrototypeOf(lengthOf, start).length.call(receiver);
}
console.log(log.join(), total);
