// Objects, functions, classes, symbols, Proxy and Reflect.
'use strict';

const { names, on, range, sized, users } = require('../inputs.js');

const table = (size) => Object.fromEntries(names(size).map((name, index) => [name, index]));
const few = users(8);

class Account {
  static #opened = 0;
  #balance = 0;

  constructor(owner) {
    this.owner = owner;
    Account.#opened++;
  }

  get balance() {
    return this.#balance;
  }

  set balance(amount) {
    this.#balance = amount;
  }

  static owns(value) {
    return #balance in value && Account.#opened > 0;
  }
}

module.exports = {
  ...sized({
    'keys': on(table, (object) => Object.keys(object).length),
    'values': on(table, (object) => Object.values(object).length),
    'entries-and-back': on(table, (object) => Object.fromEntries(Object.entries(object)).ash4),
    'spread-table': on(table, (object) => ({ ...object }).ash4),
    'assign-table': on(table, (object) => Object.assign({ first: 1 }, object).ash4),
    'for-in-sum': on(table, (object) => {
      let sum = 0;
      for (const key in object) sum += object[key];
      return sum;
    }),
    'count-words': on(names, (words) => {
      const counts = Object.create(null);
      for (const word of words) counts[word] = (counts[word] ?? 0) + 1;
      return counts.ash4;
    }),
    'fill-and-delete': on(names, (words) => {
      const object = {};
      for (const word of words) object[word] = 1;
      for (const word of words) delete object[word];
      return Object.keys(object).length;
    }),
    'index-by-id': on(users, (all) => {
      const byId = {};
      for (const user of all) byId[user.id] = user;
      return byId[3].id;
    }),
    'group-by': on(users, (all) => Object.groupBy(all, (user) => (user.active ? 'on' : 'off')).on.length),
    'descriptors': on(table, (object) => Object.getOwnPropertyDescriptors(object).ash4.value),
    'reflect-own-keys': on(table, (object) => Reflect.ownKeys(object).length),
    'proxy-keys': on((size) => new Proxy(table(size), {}), (proxy) => Object.keys(proxy).length),
    'apply': on(range, (list) => Math.max.apply(null, list)),
  }),
  'rest-properties': () => (i) => {
    const { id, ...rest } = few[i & 7];
    return id + rest.tags.length;
  },
  'default-options': () => {
    const open = ({ mode = 1, retries = 3, quiet = false } = {}) => mode + retries + quiet;
    return (i) => open({ retries: i }) + open() + open({ quiet: true, mode: 2 });
  },
  'has-own-property': () => (i) => +Object.prototype.hasOwnProperty.call(few[i & 7], i & 8 ? 'name' : 'age'),
  'to-string-tag': () => (i) => Object.prototype.toString.call(i & 1 ? few : few[0]).length,
  'get-prototype': () => (i) => +(Object.getPrototypeOf(few[i & 7]) === Object.prototype),
  'one-descriptor': () => (i) => Object.getOwnPropertyDescriptor(few[i & 7], 'id').value,
  'define-getter': () => (i) => Object.defineProperty({}, 'lazy', { get: () => i, configurable: true }).lazy,
  'literal-getter': () => (i) => ({ base: i, get double() { return this.base * 2; } }).double,
  'seal': () => (i) => Object.seal({ left: i, right: 1 }).right,
  'object-is': () => (i) => +Object.is(few[i & 7].rating, few[1].rating),
  'private-fields': () => (i) => {
    const account = new Account('a');
    account.balance += i;
    return account.balance + Account.owns(account);
  },
  'instance-of': () => {
    const things = [new Account('a'), new Map(), [], new RangeError('a')];
    return (i) => (things[i & 3] instanceof Error) + (things[i & 3] instanceof Account);
  },
  'symbol-create': () => (i) => ({ [Symbol('id')]: 1, i }).i,
  'symbol-registry': () => (i) => Symbol.keyFor(Symbol.for(few[i & 7].name)).length,
  'proxy-set': () => {
    const proxy = new Proxy({ count: 0 }, { set: (target, key, value, receiver) => Reflect.set(target, key, value, receiver) });
    return (i) => (proxy.count = i);
  },
  'proxy-create': () => (i) => new Proxy(few[i & 7], {}).id,
  'reflect-construct': () => (i) => Reflect.construct(Account, [i]).owner,
  'reflect-apply': () => (i) => Reflect.apply(Math.min, undefined, [i, 9, 20]),
  'forward-arguments': () => {
    const logged = (inner) => function () { return inner.apply(this, arguments); };
    const add = logged(logged((a, b) => a + b));
    return (i) => add(i, 1);
  },
  'function-name': () => (i) => (i & 1 ? Account : table).name.length + table.length,
  'function-text': () => (i) => String(i & 1 ? Account : table).length,
  'using': () => (i) => {
    const stack = new DisposableStack();
    let closed = i;
    stack.defer(() => closed++);
    stack.dispose();
    return closed;
  },
};
