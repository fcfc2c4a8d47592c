// `URLSearchParams`.
'use strict';

const { joinQuery, splitQuery } = binding('formats');
const { checkType, coded, defineInterface, invalidThis, missingArguments } = require('internal/errors');

const usv = (value) => `${value}`.toWellFormed();
const parseQuery = (text) => splitQuery(text[0] === '?' ? text.slice(1) : text, Infinity);

function flatten(pairs) {
  const list = [];
  for (const given of pairs) {
    const pair = Array.isArray(given) ? given : Object(given) === given && given[Symbol.iterator] ? Array.from(given) : [];
    if (pair.length !== 2) throw coded(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
    list.push(usv(pair[0]), usv(pair[1]));
  }
  return list;
}

function fromRecord(record) {
  const pairs = Object.entries(record);
  if (Object.getOwnPropertySymbols(record).some((key) => Object.prototype.propertyIsEnumerable.call(record, key))) {
    throw new TypeError('Cannot convert a Symbol value to a string');
  }
  // Two names that differ only in lone surrogates are one.
  return pairs.every((pair) => pair[0].isWellFormed()) ? pairs : new Map(pairs.map(([name, value]) => [usv(name), value]));
}

function showList(title, parts, { breakLength }) {
  const isLong = parts.reduce((length, part) => length + part.length + ', '.length, -', '.length) > breakLength;
  return isLong ? `${title} {\n  ${parts.join(',\n  ')} }` : `${title} { ${parts.join(', ')} }`;
}

const inspectSymbol = Symbol.for('nodejs.util.inspect.custom');
const PAIRS = 2;
let follow;
let listOf;

class SearchParamsIterator {
  #params;
  /** The place in a pair of what it gives, or `PAIRS`. */
  #column;
  #at = 0;

  constructor(params, column) {
    listOf(params);
    this.#params = params;
    this.#column = column;
  }

  #item(list, at) {
    return this.#column === PAIRS ? [list[at], list[at + 1]] : list[at + this.#column];
  }

  next() {
    if (typeof this !== 'object' || this === null || !(#at in this)) throw invalidThis('URLSearchParamsIterator');
    const list = listOf(this.#params);
    if (this.#at >= list.length) return { value: undefined, done: true };
    this.#at += 2;
    return { value: this.#item(list, this.#at - 2), done: false };
  }

  [inspectSymbol](depth, options, inspect) {
    const list = listOf(this.#params);
    const parts = [];
    for (let at = this.#at; at < list.length; at += 2) parts.push(inspect(this.#item(list, at), options));
    return depth < 0 ? options.stylize('[Object]', 'special') : showList('URLSearchParams Iterator', parts, options);
  }
}
Object.setPrototypeOf(SearchParamsIterator.prototype, Iterator.prototype);
defineInterface(SearchParamsIterator, 'URLSearchParams Iterator');

class URLSearchParams {
  /** Each name, and then its value. */
  #list;
  #onChange;

  static {
    listOf = (params) => {
      if (typeof params !== 'object' || params === null || !(#list in params)) throw invalidThis('URLSearchParams');
      return params.#list;
    };
    follow = (params, search, onChange) => {
      params.#list = parseQuery(search);
      params.#onChange = onChange;
    };
  }

  constructor(init = undefined) {
    if (init === undefined) this.#list = [];
    else if (Object(init) !== init) this.#list = parseQuery(usv(init));
    else if (init[Symbol.iterator] == null) this.#list = flatten(fromRecord(init));
    else if (typeof init[Symbol.iterator] === 'function') this.#list = flatten(init);
    else throw coded(TypeError, 'ERR_ARG_NOT_ITERABLE', 'Query pairs must be iterable');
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
    return listOf(this).length / 2;
  }

  append(name, value) {
    const list = listOf(this);
    if (value === undefined && arguments.length < 2) throw missingArguments('name', 'value');
    list.push(usv(name), usv(value));
    this.#onChange?.();
  }

  delete(name, value = undefined) {
    checkCall(this, arguments.length);
    this.#remove(usv(name), value === undefined ? undefined : usv(value), 0);
  }

  get(name) {
    checkCall(this, arguments.length);
    const at = this.#find(usv(name));
    return at < 0 ? null : this.#list[at + 1];
  }

  getAll(name) {
    checkCall(this, arguments.length);
    const wanted = usv(name);
    return this.#list.filter((_, at, list) => at % 2 === 1 && list[at - 1] === wanted);
  }

  has(name, value = undefined) {
    checkCall(this, arguments.length);
    return this.#find(usv(name), value === undefined ? undefined : usv(value)) >= 0;
  }

  set(givenName, givenValue) {
    listOf(this);
    if (arguments.length < 2) throw missingArguments('name', 'value');
    const name = usv(givenName);
    const value = usv(givenValue);
    const at = this.#find(name);
    if (at < 0) this.#list.push(name, value);
    else this.#list[at + 1] = value;
    this.#remove(name, undefined, at < 0 ? this.#list.length : at + 2);
  }

  sort() {
    this.#list = flatten([...new SearchParamsIterator(this, PAIRS)].sort(([a], [b]) => (a > b) - (a < b)));
    this.#onChange?.();
  }

  entries() {
    return new SearchParamsIterator(this, PAIRS);
  }

  keys() {
    return new SearchParamsIterator(this, 0);
  }

  values() {
    return new SearchParamsIterator(this, 1);
  }

  forEach(visit, self = undefined) {
    listOf(this);
    checkType(visit, 'callback', 'function');
    for (let at = 0; at < this.#list.length; at += 2) visit.call(self, this.#list[at + 1], this.#list[at], this);
  }

  toString() {
    return joinQuery(listOf(this));
  }

  [inspectSymbol](depth, options, inspect) {
    const pairs = [...new SearchParamsIterator(this, PAIRS)];
    if (depth < 0) return options.stylize('[Object]', 'special');
    const title = this.constructor.name;
    return pairs.length === 0 ? `${title} {}` : showList(title, pairs.map((pair) => pair.map((part) => inspect(part, options)).join(' => ')), options);
  }
}
defineInterface(URLSearchParams);
Object.defineProperty(URLSearchParams.prototype, Symbol.iterator, { value: URLSearchParams.prototype.entries, writable: true, configurable: true });

/** Of a method that needs a name. */
function checkCall(params, count) {
  listOf(params);
  if (count === 0) throw missingArguments('name');
}

module.exports = { URLSearchParams, follow };
