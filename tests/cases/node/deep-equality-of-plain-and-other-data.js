// Plain data is compared by a quick walk. Each pair here is at the edge of what that walk may decide.
const assert = require('node:assert');
const { isDeepStrictEqual } = require('node:util');

const symbol = Symbol('key');
const hidden = (value) => Object.defineProperty({ a: 1 }, 'b', { value });
const table = (last) => Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`k${index}`, index === 299 ? last : index]));
const nest = (depth, core) => (depth === 0 ? core : { inner: [nest(depth - 1, core)] });
const holed = () => Object.assign([1], { 2: 3 });

function ring(value) {
  const node = { value };
  node.next = [node, node];
  return node;
}

class Tagged {
  constructor(tag) {
    tags.set(this, tag);
  }

  get [Symbol.toStringTag]() {
    return tags.get(this);
  }
}
const tags = new WeakMap();

const pairs = {
  order: [{ a: 1, b: 2 }, { b: 2, a: 1 }],
  otherKey: [{ a: 1, b: undefined }, { a: 1, c: undefined }],
  zeros: [[0], [-0]],
  notNumbers: [[NaN, 1.5], [0 / 0, 1.5]],
  wholeDouble: [[1, 2], [0.5 + 0.5, 2.5].with(1, 2)],
  loose: [{ a: [1] }, { a: ['1'] }],
  holes: [holed(), holed()],
  holeAndUndefined: [holed(), [1, undefined, 3]],
  namedOnArray: [Object.assign([1], { a: 1 }), [1]],
  hidden: [hidden(1), hidden(2)],
  hiddenAndShown: [hidden(1), { a: 1, b: 1 }],
  getter: [{ get a() { return 1; } }, { a: 1 }],
  symbols: [{ [symbol]: 1 }, { [symbol]: 2 }],
  elements: [{ 0: 1 }, { 0: 2 }],
  tables: [table(1), table(1)],
  otherTables: [table(1), table(2)],
  deep: [nest(60, 1), nest(60, 1)],
  otherDeep: [nest(60, 1), nest(60, 2)],
  rings: [ring(1), ring(1)],
  otherRings: [ring(1), ring(2)],
  bare: [{ __proto__: null }, {}],
  tags: [new Tagged('a'), new Tagged('b')],
  dates: [[new Date(1)], [new Date(2)]],
  urls: [[new URL('http://a')], [new URL('http://b')]],
  sets: [new Set([1, { a: 1 }]), new Set([{ a: 1 }, 1])],
  otherSets: [new Set([1]), new Set(['1'])],
  mapsByObjects: [new Map([[table, 1], [{}, 2]]), new Map([[{}, 2], [table, 1]])],
  namedOnMap: [Object.assign(new Map(), { a: 1 }), new Map()],
  functions: [[() => 1], [() => 1]],
};
const [first, second] = [{}, {}];
pairs.crossedKeys = [new Map([[first, 1], [second, 2]]), new Map([[first, 2], [second, 1]])];

function isLooselyEqual(a, b) {
  try {
    return assert.deepEqual(a, b) ?? true;
  } catch {
    return false;
  }
}

for (const [name, [a, b]] of Object.entries(pairs)) console.log(name, isDeepStrictEqual(a, b), isDeepStrictEqual(b, a), isLooselyEqual(a, b));
