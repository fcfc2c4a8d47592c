// `URLSearchParams`.
'use strict';

const { joinQuery, splitQuery } = binding('formats');
const { coded } = require('internal/errors');

const usv = (value) => `${value}`.toWellFormed();
const parseQuery = (text) => splitQuery(text[0] === '?' ? text.slice(1) : text, Infinity);

function flatten(pairs) {
  const list = [];
  for (const given of pairs) {
    const pair = Array.isArray(given) ? given : Array.from(given);
    if (pair.length !== 2) throw coded(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
    list.push(usv(pair[0]), usv(pair[1]));
  }
  return list;
}

let follow;

class URLSearchParams {
  /** Each name, and then its value. */
  #list;
  #onChange;

  static {
    follow = (params, search, onChange) => {
      params.#list = parseQuery(search);
      params.#onChange = onChange;
    };
  }

  constructor(init) {
    if (init === undefined) this.#list = [];
    else if (typeof init !== 'object' || init === null) this.#list = parseQuery(usv(init));
    else this.#list = flatten(init[Symbol.iterator] ? init : Object.entries(init));
  }

  /** The place of the first pair that has that name, and that value if one is given. */
  #find(name, value) {
    const list = this.#list;
    for (let at = 0; at < list.length; at += 2) {
      if (list[at] === name && (value === undefined || list[at + 1] === value)) return at;
    }
    return -1;
  }

  /** Removes such pairs, from `start` on. */
  #remove(name, value, start) {
    const list = this.#list;
    let kept = start;
    for (let at = start; at < list.length; at += 2) {
      if (list[at] === name && (value === undefined || list[at + 1] === value)) continue;
      list[kept++] = list[at];
      list[kept++] = list[at + 1];
    }
    if (kept < list.length) list.length = kept;
    this.#onChange?.();
  }

  get size() {
    return this.#list.length / 2;
  }

  append(name, value) {
    this.#list.push(usv(name), usv(value));
    this.#onChange?.();
  }

  delete(name, value) {
    this.#remove(usv(name), value === undefined ? undefined : usv(value), 0);
  }

  get(name) {
    const at = this.#find(usv(name));
    return at < 0 ? null : this.#list[at + 1];
  }

  getAll(name) {
    const wanted = usv(name);
    return this.#list.filter((_, at, list) => at % 2 === 1 && list[at - 1] === wanted);
  }

  has(name, value) {
    return this.#find(usv(name), value === undefined ? undefined : usv(value)) >= 0;
  }

  set(givenName, givenValue) {
    const name = usv(givenName);
    const value = usv(givenValue);
    const at = this.#find(name);
    if (at < 0) this.#list.push(name, value);
    else this.#list[at + 1] = value;
    this.#remove(name, undefined, at < 0 ? this.#list.length : at + 2);
  }

  sort() {
    this.#list = flatten([...this.#pairs()].sort(([a], [b]) => (a > b) - (a < b)));
    this.#onChange?.();
  }

  *#pairs() {
    for (let at = 0; at < this.#list.length; at += 2) yield [this.#list[at], this.#list[at + 1]];
  }

  *#column(first) {
    for (let at = first; at < this.#list.length; at += 2) yield this.#list[at];
  }

  entries() {
    return this.#pairs();
  }

  keys() {
    return this.#column(0);
  }

  values() {
    return this.#column(1);
  }

  forEach(visit, self) {
    for (let at = 0; at < this.#list.length; at += 2) visit.call(self, this.#list[at + 1], this.#list[at], this);
  }

  toString() {
    return joinQuery(this.#list);
  }

  [Symbol.for('nodejs.util.inspect.custom')](_, options, inspect) {
    const pairs = Array.from(this.#pairs(), (pair) => pair.map((part) => inspect(part, options)).join(' => '));
    return `URLSearchParams {${pairs.length > 0 ? ` ${pairs.join(', ')} ` : ''}}`;
  }
}
URLSearchParams.prototype[Symbol.iterator] = URLSearchParams.prototype.entries;
Object.defineProperty(URLSearchParams.prototype, Symbol.toStringTag, { value: 'URLSearchParams', configurable: true });

module.exports = { URLSearchParams, follow };
