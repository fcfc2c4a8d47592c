// The structured clone: from any value to a flat list that another engine can be given, and back.
//
// A string, a boolean, `null` and `undefined` stand for themselves. Any other value is a number, its tag, and then its
// parts. An object is numbered when it is first met, and is that number from then on. So is a list of keys.
'use strict';

const { brandOf, isKept, isPlainArray, isPortable, unwrap } = binding('values');

const NUMBER = 0;
const BIGINT = 1;
const AGAIN = 2;
const OBJECT = 3;
/** An array that has all its elements, and nothing else. */
const LIST = 4;
const ARRAY = 5;
const MAP = 6;
const SET = 7;
const DATE = 8;
const REGEXP = 9;
const ERROR = 10;
const BOX = 11;
const BUFFER = 12;
const VIEW = 13;
const PORT = 14;
const KEY = 15;
const DOM_EXCEPTION = 16;
const BLOB = 17;
/** One of the kinds of `internal/transfers`. */
const TRANSFERRED = 18;
/** In place of an element or a property that a getter has taken away meanwhile. */
const GONE = -1;
/** What that is read as. No clone is a symbol. */
const NOTHING = Symbol('nothing');

const ERRORS = { __proto__: null, Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError };
const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype);
const NOT_LISTED = 'Object that needs transfer was found in message but not listed in transferList';
const NO_PARTS = Array.from({ length: 5 });
const BOXES = ['Number', 'String', 'Boolean', 'BigInt'];
/** A port has this method, which gives up its handle. */
const detach = Symbol('detach');
const isDetached = Symbol('isDetached');
const untransferable = new WeakSet();
/** It counts for objects that are no builtin's. The set is looked at only once it may have one. */
const uncloneable = { marked: undefined, add: (object) => (uncloneable.marked ??= new WeakSet()).add(object) };
const domException = () => require('internal/dom-exception').DOMException;
const transfers = () => require('internal/transfers');
const refusal = (message) => new (domException())(message, 'DataCloneError');

function partsOfRegExp(pattern) {
  const plain = new RegExp(pattern);
  return [plain.source, plain.flags];
}

function haveSameItems(first, second) {
  let index = 0;
  while (index < first.length && first[index] === second[index]) index++;
  return index === first.length && index === second.length;
}

function checkTransferable(value) {
  const kind = transfers().kindOf(value);
  if (kind === undefined) throw refusal('Found invalid object in transferList.');
  if (transfers().KINDS[kind].isBusy(value)) throw refusal(`Cannot transfer ${kind} while in use`);
}

/** What is left of an object that is transferred: its kind, and then each of its two parts as a tag and a value. */
function partsOfTransferred(value) {
  const kind = transfers().kindOf(value);
  const [first, second] = transfers().KINDS[kind].send(value);
  return [kind, ...[first, second].flatMap((part) => (part?.[detach] ? [PORT, part[detach]()] : [NUMBER, part]))];
}

class Writer {
  list = [];
  #numbers = new Map();
  /** By its last key, the latest list of keys and its number. */
  #keyLists = new Map();
  #keyListCount = 0;
  /** Each object that is transferred, and its place in the list once it has one. */
  #moved;

  constructor(transfer) {
    if (transfer == null) return;
    this.#moved = new Map();
    for (const each of transfer) {
      const kind = each?.[detach] ? 'MessagePort' : brandOf(each);
      if (untransferable.has(each) || isKept(each)) throw refusal('Cannot transfer object of unsupported type.');
      if (kind !== 'MessagePort' && kind !== 'ArrayBuffer') checkTransferable(each);
      if (each.detached || each[isDetached]) throw refusal(kind === 'MessagePort' ? 'MessagePort in transfer list is already detached' : 'An ArrayBuffer is detached and could not be cloned');
      if (this.#moved.has(each)) throw refusal(`Transfer list contains duplicate ${kind}`);
      if (binding('addons').isBorrowed(each)) throw refusal('Cannot transfer object of unsupported type.');
      this.#moved.set(each, undefined);
    }
  }

  /** With a `holder`, the value is its property `key`, unless a getter has taken that away meanwhile. */
  put(value, holder, key) {
    if (typeof value === 'number') this.list.push(NUMBER, value);
    else if (typeof value === 'string' || typeof value === 'boolean' || value === null) this.list.push(value);
    else if (typeof value === 'object') this.#object(value);
    else if (typeof value === 'bigint') this.list.push(BIGINT, `${value}`);
    else if (holder !== undefined && !Object.hasOwn(holder, key)) this.list.push(GONE);
    else if (value === undefined) this.list.push(value);
    else throw refusal(`${String(value)} could not be cloned.`);
  }

  #all(values) {
    const { length } = values;
    this.list.push(length);
    for (let index = 0; index < length; index++) this.put(values[index]);
  }

  #properties(object) {
    const keys = Object.keys(object);
    const last = keys.length > 0 ? keys[keys.length - 1] : '';
    const known = this.#keyLists.get(last);
    if (known !== undefined && haveSameItems(known.keys, keys)) {
      this.list.push(known.number);
    } else {
      this.#keyLists.set(last, { keys, number: this.#keyListCount });
      this.list.push(this.#keyListCount++);
      this.#all(keys);
    }
    for (let index = 0; index < keys.length; index++) this.put(object[keys[index]], object, keys[index]);
  }

  #object(value) {
    const count = this.#numbers.size;
    const number = this.#numbers.getOrInsert(value, count);
    if (number < count) {
      this.list.push(AGAIN, number);
    } else if (Array.isArray(value) && isPlainArray(value)) {
      const { length } = value;
      this.list.push(LIST, length);
      for (let index = 0; index < length; index++) this.put(value[index], value, index);
    } else {
      const brand = brandOf(value);
      if (brand === 'Object' && uncloneable.marked?.has(value)) throw refusal('Cannot clone object of unsupported type.');
      if (brand !== 'Object' || Object.getPrototypeOf(value) !== Object.prototype) return this.#instance(value, brand);
      this.list.push(OBJECT);
      this.#properties(value);
    }
    return undefined;
  }

  #instance(value, brand) {
    const { list } = this;
    switch (brand) {
      case 'Date':
        return list.push(DATE, Date.prototype.getTime.call(value));
      case 'RegExp':
        return list.push(REGEXP, ...partsOfRegExp(value));
      case 'Map': {
        const entries = [];
        Map.prototype.forEach.call(value, (item, key) => entries.push(key, item));
        return list.push(MAP) && this.#all(entries);
      }
      case 'Set':
        return list.push(SET) && this.#all([...Set.prototype.values.call(value)]);
      case 'Array':
        return list.push(ARRAY, value.length) && this.#properties(value);
      case 'SharedArrayBuffer':
        return list.push(BUFFER, value);
      case 'ArrayBuffer':
        if (this.#moved?.has(value)) return this.#leavePlace(BUFFER, value);
        if (value.detached) throw refusal('An ArrayBuffer is detached and could not be cloned.');
        return list.push(BUFFER, new Uint8Array(value).slice().buffer);
      case 'TypedArray':
        return this.#view(value, TYPED_ARRAY, 'length');
      case 'DataView':
        return this.#view(value, DataView.prototype, 'byteLength');
      case 'Error':
      case 'Object':
      case 'Arguments':
        return this.#ordinary(value, brand);
      default:
        if (brand === 'Proxy' && value === require('process').env) return list.push(OBJECT) && this.#properties(value);
        // A WebAssembly module or shared memory, which a port carries as it does a SharedArrayBuffer.
        if (isPortable(value)) return list.push(BUFFER, value);
        if (!BOXES.includes(brand)) throw refusal(`#<${brand}> could not be cloned.`);
        return list.push(BOX) && this.put(unwrap(value));
    }
  }

  /** It is read through its builtin `prototype`, since a subclass may say otherwise. */
  #view(value, prototype, length) {
    this.list.push(VIEW, Reflect.get(prototype, Symbol.toStringTag, value), Reflect.get(prototype, 'byteOffset', value), Reflect.get(prototype, length, value));
    this.put(Reflect.get(prototype, 'buffer', value));
  }

  /** The library's own classes have private state, which would be lost. */
  #ordinary(value, brand) {
    const { list } = this;
    if (value[detach]) {
      if (!this.#moved?.has(value)) throw refusal(NOT_LISTED);
      return this.#leavePlace(PORT, value);
    }
    if (this.#moved?.has(value)) return this.#moved.set(value, list.push(TRANSFERRED, ...NO_PARTS) - NO_PARTS.length);
    if (value._giveUp !== undefined && transfers().kindOf(value)) throw refusal(NOT_LISTED);
    if (require('internal/dom-exception').isDomException(value)) return list.push(DOM_EXCEPTION, value.message, value.name, `${value.stack}`);
    if (brand === 'Error') {
      list.push(ERROR, `${value.name}`, Object.hasOwn(value, 'message') ? `${value.message}` : undefined, typeof value.stack === 'string' ? value.stack : undefined);
      return this.#all(Object.hasOwn(value, 'cause') ? [value.cause] : []);
    }
    if (value[Symbol.toStringTag] !== undefined) {
      const keys = require('internal/key-object');
      if (keys.isKeyObject(keys.unwrap(value))) return list.push(KEY) && this.put(keys.describe(value));
      const blob = require('internal/web/cloning').describeBlob(value);
      if (blob !== undefined) return list.push(BLOB, ...blob);
      if (['URL', 'URLSearchParams'].some((name) => value instanceof require('internal/url')[name])) throw refusal('Cannot clone object of unsupported type.');
    }
    return list.push(OBJECT) && this.#properties(value);
  }

  #leavePlace(tag, value) {
    this.#moved.set(value, this.list.push(tag, undefined) - 1);
  }

  /** Nothing is transferred until all has been written. */
  finish() {
    this.#all(this.#moved ? [...this.#moved.keys()].filter((each) => each[detach]) : []);
    this.#moved?.forEach((place, each) => {
      const contents = each[detach] ? [each[detach]()] : brandOf(each) === 'ArrayBuffer' ? [each.transfer()] : partsOfTransferred(each);
      if (place !== undefined) contents.forEach((item, index) => (this.list[place + index] = item));
    });
    return this.list;
  }
}

const define = (object, key, value, enumerable) => Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });

class Reader {
  #list;
  #at = 0;
  #objects = [];
  #keyLists = [];

  constructor(list) {
    this.#list = list;
  }

  #next() {
    return this.#list[this.#at++];
  }

  #made(object) {
    this.#objects.push(object);
    return object;
  }

  /** For an object that can be made only after its part. */
  #after(make) {
    const number = this.#objects.push(undefined) - 1;
    return (this.#objects[number] = make(this.take()));
  }

  takeAll(items) {
    for (let left = this.#next(); left > 0; left--) {
      const item = this.take();
      if (item === NOTHING) items.length++;
      else items.push(item);
    }
    return items;
  }

  #properties(object) {
    const number = this.#next();
    if (number === this.#keyLists.length) {
      const keys = this.takeAll([]);
      // An assignment would meet what is inherited.
      this.#keyLists.push({ keys, canAssign: !keys.some((key) => key in Array.prototype) });
    }
    const { keys, canAssign } = this.#keyLists[number];
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index];
      const value = this.take();
      if (value === NOTHING) continue;
      if (canAssign || !(key in object)) object[key] = value;
      else define(object, key, value, true);
    }
    return object;
  }

  take() {
    const tag = this.#next();
    if (typeof tag !== 'number') return tag;
    if (tag === NUMBER) return this.#next();
    if (tag === OBJECT) return this.#properties(this.#made({}));
    return tag === LIST ? this.takeAll(this.#made([])) : this.#instance(tag);
  }

  #instance(tag) {
    switch (tag) {
      case GONE:
        return NOTHING;
      case BIGINT:
        return BigInt(this.#next());
      case AGAIN:
        return this.#objects[this.#next()];
      case ARRAY:
        return this.#properties(this.#made(Object.assign([], { length: this.#next() })));
      case MAP: {
        const map = this.#made(new Map());
        for (let left = this.#next(); left > 0; left -= 2) map.set(this.take(), this.take());
        return map;
      }
      case SET: {
        const set = this.#made(new Set());
        for (let left = this.#next(); left > 0; left--) set.add(this.take());
        return set;
      }
      case DATE:
        return this.#made(new Date(this.#next()));
      case REGEXP:
        return this.#made(new RegExp(this.#next(), this.#next()));
      case ERROR: {
        const error = this.#made(new (ERRORS[this.#next()] ?? Error)(this.#next()));
        error.stack = this.#next();
        for (const cause of this.takeAll([])) define(error, 'cause', cause, false);
        return error;
      }
      case BOX:
        return this.#after(Object);
      case BUFFER:
        return this.#made(this.#next());
      case VIEW: {
        const Type = globalThis[this.#next()];
        const offset = this.#next();
        const length = this.#next();
        return this.#after((buffer) => new Type(buffer, offset, length));
      }
      case PORT:
        return this.#made(require('internal/port').wrap(this.#next()));
      case TRANSFERRED: {
        const kind = transfers().KINDS[this.#next()];
        const part = () => (this.#next() === PORT ? require('internal/port').wrap(this.#next()) : this.#next());
        return this.#made(kind.revive(part(), part()));
      }
      case BLOB:
        return this.#made(require('internal/web/cloning').makeBlob(() => this.#next()));
      case KEY:
        return this.#after(require('internal/key-object').revive);
      default:
        return this.#made(Object.assign(new (domException())(this.#next(), this.#next()), { stack: this.#next() }));
    }
  }
}

function transferList(iterable, name) {
  if (Object(iterable) === iterable && typeof iterable[Symbol.iterator] === 'function') return [...iterable];
  throw require('internal/errors').coded(TypeError, 'ERR_INVALID_ARG_TYPE', `${name} argument must be an iterable`);
}

function serialize(root, transfer) {
  const writer = new Writer(transfer);
  writer.put(root);
  return writer.finish();
}

/** Every port that was transferred is added to `ports`, whether the value holds it or not. */
function deserialize(list, ports = []) {
  const reader = new Reader(list);
  const root = reader.take();
  reader.takeAll(ports);
  return root;
}

function structuredClone(value, options) {
  if (arguments.length === 0) throw require('internal/errors').missingArguments('value');
  if (options != null && Object(options) !== options) throw require('internal/errors').invalidType('options', 'of type object', options);
  return deserialize(serialize(value, options?.transfer === undefined ? undefined : transferList(options.transfer, 'Optional options.transfer')));
}

module.exports = { deserialize, detach, isDetached, serialize, structuredClone, transferList, uncloneable, untransferable };
