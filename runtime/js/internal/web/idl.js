// What the web's classes share: the shape that WebIDL gives an interface, and its conversions of arguments.
'use strict';

const { queueMicrotask } = binding('loop');
const { coded, invalidThis, invalidType } = require('internal/errors');

/** The first argument of a constructor when the library itself calls it. */
const INTERNAL = Symbol('internal');

const ignore = () => {};
const invalidState = (message, Type = TypeError) => coded(Type, 'ERR_INVALID_STATE', `Invalid state: ${message}`);
const isObject = (value) => (typeof value === 'object' && value !== null) || typeof value === 'function';
const isArrayBuffer = (value) => typeof value === 'object' && value !== null && /ArrayBuffer$/.test(binding('values').brandOf(value));

function checkInternal(permit) {
  if (permit !== INTERNAL) throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
}

/** `count` is the caller's `arguments.length`. */
function checkCount(count, least, name) {
  if (count < least) throw new TypeError(`${name}: ${least} argument${least > 1 ? 's' : ''} required, but only ${count} found.`);
}

const NO_MEMBERS = Object.freeze({ __proto__: null });

function toDictionary(value, name) {
  if (value == null) return NO_MEMBERS;
  if (!isObject(value)) throw invalidType(name, 'of type object', value);
  return value;
}

function toCallback(value, name) {
  if (value !== undefined && typeof value !== 'function') throw invalidType(name, 'of type function', value);
  return value;
}

/** The bytes of a buffer or a view, not copied, or `undefined` for any other value. */
function bytesOf(value) {
  if (ArrayBuffer.isView(value)) return value.byteLength === 0 ? new Uint8Array() : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return isArrayBuffer(value) ? new Uint8Array(value) : undefined;
}

/** A copy of `chunks` in a buffer of its own. */
function joinBytes(chunks) {
  let size = 0;
  for (const chunk of chunks) size += chunk.length;
  const whole = new Uint8Array(size);
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

/** Calls one of the program's callbacks, and gives its outcome as a promise, or `undefined` if that is what it returned. */
function callAsPromise(callback, receiver, first, second) {
  try {
    const result = callback.call(receiver, first, second);
    return result === undefined ? undefined : Promise.resolve(result);
  } catch (error) {
    return Promise.reject(error);
  }
}

/** Like `then`, for what may be a promise. */
function whenSettled(result, onSuccess, onFailure) {
  if (result === undefined) queueMicrotask(onSuccess);
  else Promise.resolve(result).then(onSuccess, onFailure);
}

/** Makes the members of a class enumerable, and names it. `shown(instance)` gives what `util.inspect` prints. */
function defineInterface(Class, shown) {
  const { name, prototype } = Class;
  for (const key of Object.getOwnPropertyNames(prototype)) {
    if (key !== 'constructor') Object.defineProperty(prototype, key, { enumerable: true });
  }
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name, configurable: true });
  function describe(depth, options) {
    if (!(this instanceof Class)) throw invalidThis(name);
    if (depth < 0) return `[${name}]`;
    const inner = { ...options, depth: options?.depth == null ? null : options.depth - 1 };
    return `${name} ${require('internal/inspect').inspect(shown(this), inner)}`;
  }
  Object.defineProperty(prototype, Symbol.for('nodejs.util.inspect.custom'), { value: describe, writable: true, configurable: true });
}

/** For `defineInterface`: shows the properties whose `names` have spaces between them. */
const showing = (names) => (instance) => Object.fromEntries(names.split(' ').map((name) => [name, instance[name]]));

/** Gives a class of pairs its iterators. `pairsOf(instance)` is asked at each step, so they see changes. */
function definePairIterators(Class, pairsOf) {
  const iterators = Object.create(Iterator.prototype, { [Symbol.toStringTag]: { value: `${Class.name} Iterator`, configurable: true } });
  function iterate(instance, pick) {
    let index = 0;
    const next = () => {
      const pairs = pairsOf(instance);
      return index < pairs.length ? { value: pick(pairs[index++]), done: false } : { value: undefined, done: true };
    };
    return { __proto__: iterators, next };
  }
  Object.assign(Class.prototype, {
    keys() {
      return iterate(this, (pair) => pair[0]);
    },
    values() {
      return iterate(this, (pair) => pair[1]);
    },
    entries() {
      return iterate(this, (pair) => [pair[0], pair[1]]);
    },
    forEach(callback, receiver = undefined) {
      toCallback(callback ?? null, 'callback');
      for (const pair of iterate(this, (each) => each)) callback.call(receiver, pair[1], pair[0], this);
    },
  });
  Object.defineProperty(Class.prototype, Symbol.iterator, { value: Class.prototype.entries, writable: true, configurable: true });
}

module.exports = {
  INTERNAL, bytesOf, callAsPromise, checkCount, checkInternal, defineInterface, definePairIterators, ignore, invalidState, isObject,
  joinBytes, showing, toCallback, toDictionary, whenSettled,
};
