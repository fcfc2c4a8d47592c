// Each builtin is first run hot on plain operands, and then given those that its short cut must decline.
function check(name, call, plain, ...odd) {
  for (let i = 0; i < 2000; i++) call(...plain);
  const outcome = (operands) => {
    try {
      return String(call(...operands));
    } catch (error) {
      return error.name;
    }
  };
  console.log(name, [plain, ...odd].map(outcome).join(' | '));
}

const searches = [
  ['abcab', 'ab', undefined],
  ['abcab', 'ab', 3],
  ['abcab', 'ab', -1],
  ['abcab', 'ab', 99],
  ['abcab', '', 99],
  ['abcab', 'ab', 2.5],
  ['abcab', 'ab', null],
  ['abcab', 'ab', { valueOf: () => 2 }],
  ['abcab', /ab/, 0],
  ['a1', 1, undefined],
  ['한ab', 'ab', 1],
  [new String('ab'), 'ab', undefined],
];
check('startsWith', (text, part, at) => text.startsWith(part, at), ...searches);
check('endsWith', (text, part, at) => text.endsWith(part, at), ...searches);
check('includes', (text, part, at) => text.includes(part, at), ...searches);
check('indexOf', (text, part, at) => text.indexOf(part, at), ...searches);

const key = {};
const weakKeys = [[key], [{}], [Symbol()], [Symbol.for('registered')], [1], [undefined]];
const weakMap = new WeakMap();
const weakSet = new WeakSet();
check('WeakMap', (k) => [weakMap.has(k), weakMap.set(k, 1).get(k), weakMap.delete(k), weakMap.get(k)], ...weakKeys);
check('WeakSet', (k) => [weakSet.has(k), weakSet.add(k).has(k), weakSet.delete(k), weakSet.has(k)], ...weakKeys);
const { get } = WeakMap.prototype;
check('receiver', (map) => get.call(map, key), [weakMap], [weakSet], [new Map()], [1]);

// Small tables are kept and searched in another way than large ones.
for (const Table of [Map, WeakMap]) {
  const objects = Array.from({ length: 200 }, () => ({}));
  const table = new Table();
  let wrong = 0;
  objects.forEach((object, n) => {
    table.set(object, { n });
    if (n % 3 === 2) table.delete(objects[n - 1]);
    const isKept = (m) => m <= n && (m % 3 !== 1 || m === n);
    wrong += objects.filter((other, m) => table.get(other)?.n !== (isKept(m) ? m : undefined)).length;
  });
  console.log(Table.name, wrong);
}

function visit(table) {
  const seen = [];
  table.forEach((value, name) => {
    seen.push(`${name}=${value}`);
    if (name === 'a') table.set('d', 4).delete('b');
  });
  return seen;
}
check('forEach', (names) => visit(new Map([...names].map((name, n) => [name, n]))), ['xyz'], ['abc'], ['']);

function receiver() {
  'use strict';
  return new.target ? [] : [this, ...arguments];
}
const bound = receiver.bind('this');
check('bound', (f) => f(1), [bound], [bound.bind('other')], [bound.bind(0, 'first')], [class {}.bind()]);
check('bound new', (F) => new F(1).length, [bound], [(() => {}).bind()]);

const mapIterator = Object.getPrototypeOf(new Map().keys());
const borrowed = { [Symbol.iterator]: () => ({ next: mapIterator.next }) };
check('copy', (items) => [...new Set(items)], [new Set([1, 2])], [[1, , 2].values()], ['aba'], [borrowed]);

function resize(array, length) {
  'use strict';
  array.length = length;
  return array.length;
}
const stuck = Object.defineProperty([1, 2, 3], 1, { configurable: false });
check('length', resize, [[1, 2], 1], [[], 5], [[], -1], [[], 1.5], [Object.freeze([1]), 0], [stuck, 0]);

// Texts that differ in one place, at each length that is compared in a way of its own.
let confused = 0;
for (let length = 1; length < 40; length++) {
  const spell = (odd) => Array.from({ length }, (_, at) => (at === odd ? 'b' : 'a')).join('');
  for (let odd = 0; odd < length; odd++) confused += (spell(odd) === spell(-1)) + (spell(odd) !== spell(odd));
}
console.log('confused', confused);

const arraySearches = [
  [[1, 2, 3], 2, undefined],
  [[1, 2, 3], 2, -1],
  [[1, 2, 3], 2, -9],
  [[1, 2, 3], 2, 9],
  [[1, 2, 3], 2, '2'],
  [[0.5, NaN], NaN, undefined],
  [[0], -0, undefined],
  [[1, , 3], undefined, undefined],
  [Object.setPrototypeOf([1, , 3], [0, 'inherited']), 'inherited', undefined],
  [Object.freeze(['a', 'b']), 'b', undefined],
  [[1, 'ab', 2n], '한ab'.slice(1), undefined],
  [[1, 'ab', 2n], 2n, undefined],
];
check('Array indexOf', (array, item, from) => array.indexOf(item, from), ...arraySearches);
check('Array includes', (array, item, from) => array.includes(item, from), ...arraySearches);
const holey = Object.setPrototypeOf([1, , 3], [0, 'inherited']);
const positions = [-1, 0, 1, -3, -4, 3, 1.5, '2', -(2 ** 31)].map((at) => [[1, , 3], at]);
check('at', (array, at) => array.at(at), ...positions, [holey, 1], [Object.freeze([7]), 0]);

for (const table of [new Map([[1, 2]]), new Set([1])]) {
  const shadowed = Object.defineProperty(new Set(), 'size', { value: 'own' });
  const use = (t, item) => [t.size, t.delete(item), t.size];
  check('size and delete', use, [table, 0], [table, 1], [shadowed, 1], [Object.create(table), 1]);
}

const parts = (date) => [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDay(), date.getTime()];
check('Date', parts, [new Date(1e12)], [new Date(-8.64e15)], [new Date(NaN)], [Object.create(Date.prototype)]);
const moment = new Date(1e12);
for (const zone of ['UTC', 'Asia/Tokyo']) {
  process.env.TZ = zone;
  check(zone, () => moment.getHours(), []);
}

const codePoints = [97, 0xd800, 0x1f600, 0x110000, -1, 1.5, '98', -0].map((value) => [value]);
check('fromCodePoint', (value) => escape(String.fromCodePoint(value)), ...codePoints);
check('number', (n) => [n, -n].join(), [7], [0], [2 ** 31], [1e21], [0.5], [NaN]);
check('false starts', (text) => text.indexOf('aab'), ['aab'], ['aaaaaaaaab'], ['abababababa'], ['aaaaa'], ['bba']);

const restricted = [
  Object.freeze({ a: 1, get b() { return 2; } }),
  Object.seal({ a: 1 }),
  Object.freeze([1]),
  Object.seal([1]),
  Object.preventExtensions({ 0: 1 }),
  Object.preventExtensions(() => {}),
  Object.freeze(new (class { #free = 1; })()),
];
console.log(restricted.map((object) => [+Object.isFrozen(object), +Object.isSealed(object)].join('')).join());
