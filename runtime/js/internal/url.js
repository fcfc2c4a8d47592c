// `URL` and `URLSearchParams`.
'use strict';

const formats = binding('formats');
const { coded } = require('internal/errors');

/** As `formats.rs` gives them. */
const PARTS = ['href', 'origin', 'protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'hash'];
const inspectCustom = Symbol.for('nodejs.util.inspect.custom');

const usv = (value) => `${value}`.toWellFormed();
const encode = (text) => encodeURIComponent(text).replace(/%20|[!'()~]/g, (part) => (part === '%20' ? '+' : `%${part.charCodeAt(0).toString(16).toUpperCase()}`));

function parseQuery(text) {
  const decode = (part = '') => require('querystring').unescape(part.replaceAll('+', ' '));
  return text.replace(/^\?/, '').split('&').filter(Boolean).map((pair) => pair.split(/=(.*)/s)).map(([name, value]) => [decode(name), decode(value)]);
}

let follow;

class URLSearchParams {
  #pairs;
  #onChange;

  static {
    follow = (params, search, onChange) => ([params.#pairs, params.#onChange] = [parseQuery(search), onChange]);
  }

  constructor(init = '') {
    if (typeof init !== 'object' || init === null) this.#pairs = parseQuery(usv(init));
    else this.#pairs = Array.from(init[Symbol.iterator] ? init : Object.entries(init), (pair) => Array.from(pair, usv));
    if (this.#pairs.some((pair) => pair.length !== 2)) throw coded(TypeError, 'ERR_INVALID_TUPLE', 'Each query pair must be an iterable [name, value] tuple');
  }

  #update(pairs) {
    this.#pairs = pairs;
    this.#onChange?.();
  }

  #test(name, value) {
    return (pair) => pair[0] === usv(name) && (value === undefined || pair[1] === usv(value));
  }

  get size() {
    return this.#pairs.length;
  }

  append(name, value) {
    this.#pairs.push([usv(name), usv(value)]);
    this.#update(this.#pairs);
  }

  delete(name, value) {
    this.#update(this.#pairs.filter((pair) => !this.#test(name, value)(pair)));
  }

  get(name) {
    return this.#pairs.find(this.#test(name))?.[1] ?? null;
  }

  getAll(name) {
    return this.#pairs.filter(this.#test(name)).map((pair) => pair[1]);
  }

  has(name, value) {
    return this.#pairs.some(this.#test(name, value));
  }

  set(name, value) {
    const first = this.#pairs.find(this.#test(name));
    if (!first) return this.append(name, value);
    first[1] = usv(value);
    return this.#update(this.#pairs.filter((pair) => pair === first || pair[0] !== first[0]));
  }

  sort() {
    this.#update(this.#pairs.sort(([a], [b]) => (a > b) - (a < b)));
  }

  *entries() {
    for (let index = 0; index < this.#pairs.length; index++) yield [...this.#pairs[index]];
  }

  keys() {
    return this.entries().map((pair) => pair[0]);
  }

  values() {
    return this.entries().map((pair) => pair[1]);
  }

  forEach(visit, self) {
    for (const [name, value] of this) visit.call(self, value, name, this);
  }

  toString() {
    return this.#pairs.map((pair) => pair.map(encode).join('=')).join('&');
  }

  [inspectCustom](_, options, inspect) {
    const pairs = this.#pairs.map((pair) => pair.map((part) => inspect(part, options)).join(' => '));
    return `URLSearchParams {${pairs.length > 0 ? ` ${pairs.join(', ')} ` : ''}}`;
  }
}
URLSearchParams.prototype[Symbol.iterator] = URLSearchParams.prototype.entries;

const tryParse = (input, base) => formats.parseUrl(`${input}`, base === undefined ? undefined : `${base}`);

function parse(input, base) {
  const parts = tryParse(input, base);
  if (!parts) throw Object.assign(coded(TypeError, 'ERR_INVALID_URL', 'Invalid URL'), { input: `${input}` });
  return parts;
}

class URL {
  #parts;
  #params;
  /** The parameters have changed. Writing the query after each change would take quadratic time. */
  #isStale = false;

  constructor(input, base) {
    this.#parts = parse(input, base);
  }

  static {
    PARTS.forEach((name, index) => Object.defineProperty(this.prototype, name, {
      enumerable: true,
      configurable: true,
      get() {
        if (this.#isStale) this.#parts = formats.updateUrl(this.#parts[0], 'search', `${this.#params}`);
        this.#isStale = false;
        return this.#parts[index];
      },
      set: name === 'origin' ? undefined : function (value) {
        this.#parts = name === 'href' ? parse(value) : formats.updateUrl(this.href, name, `${value}`);
        this.#isStale = false;
        if (this.#params) this.#link();
      },
    }));
  }

  static canParse(input, base) {
    return tryParse(input, base) !== undefined;
  }

  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  #link() {
    follow((this.#params ??= new URLSearchParams()), this.search, () => (this.#isStale = true));
    return this.#params;
  }

  get searchParams() {
    return this.#params ?? this.#link();
  }

  toString() {
    return this.href;
  }

  toJSON() {
    return this.href;
  }

  [inspectCustom](_, options, inspect) {
    const names = PARTS.toSpliced(-1, 0, 'searchParams');
    return `URL ${inspect(Object.fromEntries(names.map((name) => [name, this[name]])), options)}`;
  }
}

for (const Class of [URL, URLSearchParams]) Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: Class.name, configurable: true });

module.exports = { URL, URLSearchParams };
