// `Headers`, and the list of fields under it, which requests and responses work on.
'use strict';

const { validateHeaderName } = require('internal/http/names');
const { INTERNAL, checkCount, defineInterface, definePairIterators, isObject } = require('internal/web/idl');

const NEEDS_CARE = /^[\t ]|[\t ]$|[\0\n\r\u0100-\uffff]/;
const isSpace = (character) => character === ' ' || character === '\t' || character === '\r' || character === '\n';

/** The name in lower case. */
function toKey(name, method) {
  try {
    return validateHeaderName(name);
  } catch {
    throw new TypeError(`Headers.${method}: "${name}" is an invalid header name.`);
  }
}

function toValue(given, method) {
  const text = `${given}`;
  if (!NEEDS_CARE.test(text)) return text;
  let start = 0;
  let end = text.length;
  while (isSpace(text[start])) start++;
  while (end > start && isSpace(text[end - 1])) end--;
  const value = text.slice(start, end);
  if (NEEDS_CARE.test(value)) throw new TypeError(`Headers.${method}: "${value}" is an invalid header value.`);
  return value;
}

/** Its keys are names in lower case. It checks nothing. */
class HeaderList {
  isImmutable = false;
  /** Each is a `name`, as it was first given, and the `value` of all its lines. */
  #fields = new Map();
  /** The lines of `Set-Cookie`, which cannot be joined. */
  #cookies;
  #sorted;

  get(key) {
    return this.#fields.get(key)?.value ?? null;
  }

  has(key) {
    return this.#fields.has(key);
  }

  append(key, value, name = key) {
    const field = this.#fields.get(key);
    if (field === undefined) this.#fields.set(key, { name, value });
    else field.value += (key === 'cookie' ? '; ' : ', ') + value;
    if (key === 'set-cookie') (this.#cookies ??= []).push(value);
    this.#sorted = undefined;
  }

  set(key, value, name = key) {
    this.#fields.set(key, { name, value });
    if (key === 'set-cookie') this.#cookies = [value];
    this.#sorted = undefined;
  }

  setIfAbsent(key, value) {
    if (!this.#fields.has(key)) this.set(key, value);
  }

  delete(key) {
    this.#fields.delete(key);
    if (key === 'set-cookie') this.#cookies = undefined;
    this.#sorted = undefined;
  }

  get cookies() {
    return this.#cookies?.slice() ?? [];
  }

  /** `[key, value]`, as a program iterates them. */
  get sorted() {
    if (this.#sorted !== undefined) return this.#sorted;
    const pairs = [];
    for (const key of [...this.#fields.keys()].sort()) {
      if (key === 'set-cookie') this.#cookies.forEach((cookie) => pairs.push([key, cookie]));
      else pairs.push([key, this.#fields.get(key).value]);
    }
    return (this.#sorted = pairs);
  }

  /** `[name, value]`, as they are sent. */
  get lines() {
    return Array.from(this.#fields.values(), ({ name, value }) => [name, value]);
  }

  /** A copy that may be changed. */
  clone() {
    const copy = new HeaderList();
    this.#fields.forEach(({ name, value }, key) => copy.#fields.set(key, { name, value }));
    copy.#cookies = this.#cookies?.slice();
    return copy;
  }
}

/** From what `new Headers` takes. */
function toHeaderList(init) {
  const known = listOf(init);
  if (known !== undefined) return known.clone();
  const list = new HeaderList();
  if (init === undefined) return list;
  if (!isObject(init)) throw new TypeError('Headers constructor: the argument must be a sequence of pairs or a record.');
  const append = (name, value) => list.append(toKey(name, 'append'), toValue(value, 'append'), name);
  if (init[Symbol.iterator] == null) {
    for (const name of Object.keys(init)) append(name, init[name]);
    return list;
  }
  for (const given of init) {
    const pair = isObject(given) ? [...given] : [given];
    if (pair.length !== 2) throw new TypeError(`Headers constructor: expected name/value pair to be length 2, found ${pair.length}.`);
    append(`${pair[0]}`, pair[1]);
  }
  return list;
}

/** The list of a `Headers`, or `undefined` for any other value. */
let ownListOf;

/** A subclass that iterates in its own way may keep its fields elsewhere. */
function listOf(value) {
  const list = ownListOf(value);
  return list !== undefined && value[Symbol.iterator] === iterate ? list : undefined;
}

class Headers {
  #list;

  static {
    ownListOf = (value) => (isObject(value) && #list in value ? value.#list : undefined);
  }

  constructor(init = undefined, list = undefined) {
    this.#list = init === INTERNAL ? list : toHeaderList(init);
  }

  get #changeable() {
    if (this.#list.isImmutable) throw new TypeError('immutable');
    return this.#list;
  }

  append(name, value) {
    checkCount(arguments.length, 2, 'Headers.append');
    const text = `${name}`;
    this.#changeable.append(toKey(text, 'append'), toValue(value, 'append'), text);
  }

  delete(name) {
    checkCount(arguments.length, 1, 'Headers.delete');
    this.#changeable.delete(toKey(`${name}`, 'delete'));
  }

  get(name) {
    checkCount(arguments.length, 1, 'Headers.get');
    return this.#list.get(toKey(`${name}`, 'get'));
  }

  has(name) {
    checkCount(arguments.length, 1, 'Headers.has');
    return this.#list.has(toKey(`${name}`, 'has'));
  }

  set(name, value) {
    checkCount(arguments.length, 2, 'Headers.set');
    const text = `${name}`;
    this.#changeable.set(toKey(text, 'set'), toValue(value, 'set'), text);
  }

  getSetCookie() {
    return this.#list.cookies;
  }
}
definePairIterators(Headers, (headers) => ownListOf(headers).sorted);
defineInterface(Headers, (headers) => Object.fromEntries(ownListOf(headers)?.lines ?? []));
const iterate = Headers.prototype.entries;

module.exports = { HeaderList, Headers, toHeaderList };
