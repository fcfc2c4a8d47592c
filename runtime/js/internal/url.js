// `URL`. It keeps its text and the bounds of its parts, and cuts a part out when it is asked for.
'use strict';

const native = binding('url');
const { coded, defineInterface, missingArguments } = require('internal/errors');
const { URLSearchParams, follow } = require('internal/search-params');

const PARTS = ['href', 'origin', 'protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'searchParams', 'hash'];

// The places in what `url.rs` gives.
const HREF = 0;
const SCHEME_END = 1;
const HOST_START = 2;
const HOST_END = 3;
const PORT_END = 4;
const PATH_START = 5;
const PATH_END = 6;
const QUERY_END = 7;

const tryParse = (input, base) => native.parse(`${input}`, base === undefined ? undefined : `${base}`);

function parse(input, base) {
  const parsed = tryParse(input, base);
  if (!parsed) throw Object.assign(coded(TypeError, 'ERR_INVALID_URL', 'Invalid URL'), { input: `${input}` }, base !== undefined && { base: `${base}` });
  return parsed;
}

/** A mark with nothing after it counts as nothing. */
const marked = (part) => (part.length > 1 ? part : '');

class URL {
  #parsed;
  #params;
  /** The parameters have changed. Writing the query after each change would take quadratic time. */
  #isStale = false;

  constructor(input, base = undefined) {
    if (input === undefined && arguments.length === 0) throw missingArguments('url');
    this.#parsed = parse(input, base);
  }

  static canParse(input, base = undefined) {
    if (input === undefined && arguments.length === 0) throw missingArguments('url');
    return tryParse(input, base) !== undefined;
  }

  static createObjectURL(blob) {
    return require('internal/web/object-urls').createObjectURL(blob);
  }

  static revokeObjectURL(url) {
    if (arguments.length === 0) throw missingArguments('url');
    require('internal/web/object-urls').revokeObjectURL(url);
  }

  static parse(input, base = undefined) {
    if (input === undefined && arguments.length === 0) throw missingArguments('url');
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  #current() {
    if (this.#isStale) {
      this.#parsed = native.update(this.#parsed[HREF], 'search', `${this.#params}`);
      this.#isStale = false;
    }
    return this.#parsed;
  }

  /** For the parts before the query, which the parameters leave alone. */
  #between(start, end) {
    const parsed = this.#parsed;
    return parsed[HREF].slice(parsed[start], parsed[end]);
  }

  #credentials() {
    return this.#between(SCHEME_END, HOST_START).slice('//'.length, -'@'.length).split(':');
  }

  #link() {
    follow((this.#params ??= new URLSearchParams()), this.search, () => (this.#isStale = true));
    return this.#params;
  }

  get href() {
    return this.#current()[HREF];
  }

  get origin() {
    const { protocol } = this;
    return protocol === 'https:' || protocol === 'http:' ? `${protocol}//${this.host}` : native.originOf(this.#parsed[HREF]);
  }

  get protocol() {
    return this.#parsed[HREF].slice(0, this.#parsed[SCHEME_END]);
  }

  get username() {
    return this.#credentials()[0];
  }

  get password() {
    return this.#credentials()[1] ?? '';
  }

  get host() {
    return this.#between(HOST_START, PORT_END);
  }

  get hostname() {
    return this.#between(HOST_START, HOST_END);
  }

  get port() {
    return this.#between(HOST_END, PORT_END).slice(':'.length);
  }

  get pathname() {
    return this.#between(PATH_START, PATH_END);
  }

  get search() {
    const parsed = this.#current();
    return marked(parsed[HREF].slice(parsed[PATH_END], parsed[QUERY_END]));
  }

  get searchParams() {
    return this.#params ?? this.#link();
  }

  get hash() {
    return marked(this.#parsed[HREF].slice(this.#parsed[QUERY_END]));
  }

  static {
    for (const name of PARTS) {
      const changesQuery = name === 'href' || name === 'search';
      const { set } = Object.getOwnPropertyDescriptor({
        set [name](value) {
          const text = `${value}`;
          this.#parsed = name === 'href' ? parse(text) : native.update(this.#current()[HREF], name, text);
          this.#isStale = false;
          if (changesQuery && this.#params) this.#link();
        },
      }, name);
      if (name !== 'origin' && name !== 'searchParams') Object.defineProperty(this.prototype, name, { set });
    }
  }

  toString() {
    return this.#current()[HREF];
  }

  toJSON() {
    return this.#current()[HREF];
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    if (depth < 0) return this;
    return `${this.constructor.name} ${inspect(Object.fromEntries(PARTS.map((name) => [name, this[name]])), options)}`;
  }
}
defineInterface(URL);

module.exports = { URL, URLSearchParams };
