// Errors with Node's `code`, and the checks of arguments that throw them.
'use strict';

const inspect = (value, options) => require('internal/inspect').inspect(value, options);

const MOST_SHOWN = 128;

function toString() {
  return `${this.name} [${this.code}]: ${this.message}`;
}

function coded(Type, code, message) {
  const error = new Type(message);
  // The text of a stack is made at its first read. Only there does the name carry the code.
  error.name = `${error.name} [${code}]`;
  void error.stack;
  delete error.name;
  error.code = code;
  return Object.defineProperty(error, 'toString', { value: toString, writable: true, configurable: true });
}

function received(value) {
  if (value == null) return `Received ${value}`;
  if (typeof value === 'function') return `Received function ${value.name}`;
  if (typeof value === 'object') {
    const name = value.constructor?.name;
    return name ? `Received an instance of ${name}` : `Received ${inspect(value, { depth: -1 })}`;
  }
  const shown = typeof value === 'string' && value.length > 28 ? `${value.slice(0, 25)}...` : value;
  return `Received type ${typeof value} (${inspect(shown)})`;
}

const role = (name) => (name.includes('.') ? 'property' : 'argument');

/** `expected` completes "must be", as in "of type string". */
function invalidType(name, expected, value) {
  const subject = name.endsWith(' argument') ? name : `"${name}" ${role(name)}`;
  return coded(TypeError, 'ERR_INVALID_ARG_TYPE', `The ${subject} must be ${expected}. ${received(value)}`);
}

function invalidValue(name, value, reason = 'is invalid') {
  const text = inspect(value);
  const shown = text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}...` : text;
  return coded(TypeError, 'ERR_INVALID_ARG_VALUE', `The ${role(name)} '${name}' ${reason}. Received ${shown}`);
}

function invalidReturn(expected, name, value) {
  const got = received(value).slice('Received '.length);
  return coded(TypeError, 'ERR_INVALID_RETURN_VALUE', `Expected ${expected} to be returned from the "${name}" function but got ${got}.`);
}

const invalidThis = (className) => coded(TypeError, 'ERR_INVALID_THIS', `Value of "this" must be of type ${className}`);

function missingArguments(...names) {
  const quoted = names.map((name) => `"${name}"`);
  const list = names.length > 2 ? `${quoted.slice(0, -1).join(', ')}, and ${quoted.at(-1)}` : quoted.join(' and ');
  return coded(TypeError, 'ERR_MISSING_ARGS', `The ${list} argument${names.length > 1 ? 's' : ''} must be specified`);
}

function outOfRange(name, range, value) {
  const shown = inspect(value, { numericSeparator: value > 2 ** 32 || value < -(2 ** 32) });
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`;
  return coded(RangeError, 'ERR_OUT_OF_RANGE', message);
}

function checkType(value, name, type) {
  if (typeof value !== type || value === null) throw invalidType(name, `of type ${type}`, value);
  return value;
}

/** An array is no object here. */
function checkObject(value, name) {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw invalidType(name, 'of type object', value);
  return value;
}

function checkArray(value, name) {
  if (!Array.isArray(value)) throw invalidType(name, 'an instance of Array', value);
  return value;
}

/** It may have a fraction. */
function checkNumber(value, name, min, max = Infinity) {
  if (checkType(value, name, 'number') >= min && value <= max) return value;
  throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} && <= ${max}`, value);
}

function checkInteger(value, name, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER) {
  if (typeof value !== 'number' || Math.trunc(value) !== value || value < min || value > max || value === Infinity) throw notInteger(value, name, min, max);
  return value;
}

function notInteger(value, name, min, max) {
  if (typeof value !== 'number') return invalidType(name, 'of type number', value);
  return outOfRange(name, Number.isInteger(value) ? `>= ${min} && <= ${max}` : 'an integer', value);
}

/** Checks the type of each option that is given. `types` has them by name. Returns the options, or none. */
function checkOptions(options = {}, types = undefined) {
  checkObject(options, 'options');
  if (types === undefined) return options;
  for (const name of Object.keys(types)) if (options[name] !== undefined) checkType(options[name], `options.${name}`, types[name]);
  return options;
}

function checkOneOf(value, name, choices) {
  if (!choices.includes(value)) throw invalidValue(name, value, `must be one of: ${choices.map((choice) => inspect(choice)).join(', ')}`);
  return value;
}

/** Permission bits, as a number or in octal. */
function checkMode(mode, name = 'mode') {
  if (typeof mode === 'string' && !/^[0-7]+$/.test(mode)) throw invalidValue(name, mode, 'must be a 32-bit unsigned integer or an octal string');
  return checkInteger(typeof mode === 'string' ? parseInt(mode, 8) : mode, name, 0, 2 ** 32 - 1);
}

function checkSignal(signal) {
  if (signal !== undefined && typeof signal?.aborted !== 'boolean') throw invalidType('options.signal', 'an instance of AbortSignal', signal);
  return signal;
}

class AbortError extends Error {
  constructor(signal) {
    super('The operation was aborted', signal && { cause: signal.reason });
    this.code = 'ABORT_ERR';
    this.name = 'AbortError';
  }
}

/** An option of `addEventListener`, for the library: `stopImmediatePropagation` does not keep this listener from its call. */
const unstoppable = Symbol('unstoppable');

/** Calls `abort` with an AbortError when the signal fires, or now if it has. Returns a function that stops this. */
function onAbort(signal, abort) {
  if (checkSignal(signal) === undefined) return () => {};
  const listener = () => abort(new AbortError(signal));
  if (signal.aborted) listener();
  else signal.addEventListener('abort', listener, { once: true, [unstoppable]: true });
  return () => signal.removeEventListener('abort', listener);
}

const notImplemented = (name) => coded(Error, 'ERR_NOT_IMPLEMENTED', `${name} is not implemented`);

/** Gives `target` a function that throws for each of the `names`, which have spaces between them. */
function defineMissing(target, prefix, names) {
  for (const name of names.trim().split(/\s+/)) {
    const value = function () {
      throw notImplemented(`${prefix}.${name}`);
    };
    Object.defineProperty(target, name, { value, writable: true, enumerable: true, configurable: true });
  }
}

/** What an assignment would do, if the accessor that stands in for a plain property were one. Returns the value. */
function assignOwn(holder, name, value) {
  Reflect.defineProperty(holder, name, { value, writable: true, enumerable: true, configurable: true });
  return value;
}

/** Gives `target` properties whose values are computed when they are first read. */
function defineLazy(target, computations) {
  for (const name of Object.keys(computations)) {
    Object.defineProperty(target, name, {
      enumerable: true,
      configurable: true,
      get: () => assignOwn(target, name, computations[name]()),
      set(value) {
        assignOwn(this, name, value);
      },
    });
  }
}

/** For the constructors that cannot be classes. Each of `members` is an object of methods and accessors. */
function inherit(Child, Parent, ...members) {
  Object.setPrototypeOf(Child, Parent);
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
  for (const each of members) Object.defineProperties(Child.prototype, Object.getOwnPropertyDescriptors(each));
}

/** Gives a class of the web what WebIDL asks: its tag, and members that are enumerable. */
function defineInterface(Class, tag = Class.name) {
  for (const holder of [Class, Class.prototype]) {
    for (const name of Object.getOwnPropertyNames(holder)) {
      if (!['constructor', 'length', 'name', 'prototype'].includes(name)) Object.defineProperty(holder, name, { enumerable: true });
    }
  }
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: tag, configurable: true });
}

module.exports = {
  AbortError, checkInteger, checkType, coded, defineLazy, defineMissing, inherit, invalidType, invalidValue,
  assignOwn, notImplemented, onAbort, outOfRange,
  checkArray, checkNumber, checkObject, defineInterface, invalidReturn, invalidThis, missingArguments, unstoppable,
  checkMode, checkOneOf, checkOptions, checkSignal,
};
