// Mocks of functions, methods and properties, and the tracker that undoes them.
'use strict';

const { checkInteger, checkObject, checkType, defineMissing, invalidType, invalidValue } = require('internal/errors');

/** What a mock has recorded, and what it is to give: usually, and on certain uses. */
class Script {
  records = [];
  #once = new Map();

  constructor(usual) {
    this.usual = usual;
  }

  planOnce(value, index, name) {
    this.#once.set(checkInteger(index ?? this.records.length, name, this.records.length), value);
  }

  next() {
    const index = this.records.length;
    const value = this.#once.has(index) ? this.#once.get(index) : this.usual;
    this.#once.delete(index);
    return value;
  }
}

class MockFunctionContext {
  #script;
  #restore;

  constructor(script, restore) {
    this.#script = script;
    this.#restore = restore;
  }

  get calls() {
    return this.#script.records.slice();
  }

  callCount() {
    return this.#script.records.length;
  }

  mockImplementation(implementation) {
    this.#script.usual = checkType(implementation, 'implementation', 'function');
  }

  mockImplementationOnce(implementation, onCall) {
    this.#script.planOnce(checkType(implementation, 'implementation', 'function'), onCall, 'onCall');
  }

  restore() {
    this.#restore();
  }

  resetCalls() {
    this.#script.records = [];
  }
}

class MockPropertyContext {
  #script;
  #restore;
  #set;

  constructor(script, restore, set) {
    this.#set = set;
    this.#script = script;
    this.#restore = restore;
  }

  get accesses() {
    return this.#script.records.slice();
  }

  accessCount() {
    return this.#script.records.length;
  }

  mockImplementation(value) {
    this.#set(value);
  }

  mockImplementationOnce(value, onAccess) {
    this.#script.planOnce(value, onAccess, 'onAccess');
  }

  resetAccesses() {
    this.#script.records = [];
  }

  restore() {
    this.#restore();
  }
}

const withMock = (context, traps) => ({ ...traps, get: (target, key, receiver) => (key === 'mock' ? context : Reflect.get(target, key, receiver)) });

/** After `times` calls, and when it is restored, it goes back to `original`. `undo` takes it away from where it was put. */
function mockFunction(original, implementation, times, undo) {
  if (times !== Infinity) checkInteger(times, 'options.times', 1);
  const script = new Script(implementation);
  const context = new MockFunctionContext(script, undo ?? (() => (script.usual = original)));
  function record(fields, perform) {
    const body = script.next();
    if (script.records.length + 1 === times) context.restore();
    const call = { __proto__: null, error: undefined, result: undefined, stack: new Error(), ...fields };
    try {
      return (call.result = perform(body, call));
    } catch (error) {
      call.error = error;
      throw error;
    } finally {
      script.records.push(call);
    }
  }
  const mock = new Proxy(original, withMock(context, {
    apply: (_, receiver, args) => record({ arguments: args, target: undefined, this: receiver }, (body) => Reflect.apply(body, receiver, args)),
    construct: (target, args, newTarget) => record({ arguments: args, target, this: undefined }, (body, call) => (call.this = Reflect.construct(body, args, newTarget))),
  }));
  return { mock, context };
}

function checkKey(object, key, name) {
  if (typeof object !== 'function') checkType(object, 'object', 'object');
  if (typeof key !== 'string' && typeof key !== 'symbol') throw invalidType(name, 'one of type string or symbol', key);
}

function findDescriptor(object, key) {
  return object === null ? undefined : (Object.getOwnPropertyDescriptor(object, key) ?? findDescriptor(Object.getPrototypeOf(object), key));
}

/** Gives a function that makes the property what it is now. */
function keeper(object, key) {
  const own = Object.getOwnPropertyDescriptor(object, key);
  return () => void (own ? Object.defineProperty(object, key, own) : delete object[key]);
}

/** The arguments after the first ones are any of an implementation and options. */
function splitRest(implementation, options = {}) {
  if (typeof implementation === 'object' && implementation !== null) return { options: implementation };
  return { implementation: implementation === undefined ? undefined : checkType(implementation, 'implementation', 'function'), options: checkObject(options, 'options') };
}

class MockTracker {
  #contexts = [];
  #timers;

  get timers() {
    return (this.#timers ??= new (require('internal/test/mock/timers').MockTimers)());
  }

  fn(original = function () {}, ...rest) {
    if (typeof original === 'object' && original !== null) return this.fn(undefined, original);
    checkType(original, 'original', 'function');
    const { implementation = original, options: { times = Infinity } } = splitRest(...rest);
    const { mock, context } = mockFunction(original, implementation, times);
    this.#contexts.push(context);
    return mock;
  }

  method(object, methodName, ...rest) {
    checkKey(object, methodName, 'methodName');
    const { implementation, options: { getter = false, setter = false, times = Infinity } } = splitRest(...rest);
    checkType(getter, 'options.getter', 'boolean');
    if (checkType(setter, 'options.setter', 'boolean') && getter) throw invalidValue('options.setter', setter, "cannot be used with 'options.getter'");
    const part = getter ? 'get' : setter ? 'set' : 'value';
    // Reading one of the library's lazy properties makes it a plain one.
    if (part === 'value' && findDescriptor(object, methodName)?.get) void object[methodName];
    const descriptor = findDescriptor(object, methodName);
    const original = descriptor?.[part];
    if (typeof original !== 'function') throw invalidValue('methodName', original, 'must be a method');
    const put = (body) => void Object.defineProperty(object, methodName, { ...descriptor, [part]: body });
    const { mock, context } = mockFunction(original, implementation ?? original, times, () => put(original));
    put(mock);
    this.#contexts.push(context);
    return mock;
  }

  #accessor(kind, object, methodName, rest) {
    const { implementation, options } = splitRest(...rest);
    if (options[kind] === false) throw invalidValue(`options.${kind}`, false, 'cannot be false');
    return this.method(object, methodName, implementation, { ...options, [kind]: true });
  }

  getter(object, methodName, ...rest) {
    return this.#accessor('getter', object, methodName, rest);
  }

  setter(object, methodName, ...rest) {
    return this.#accessor('setter', object, methodName, rest);
  }

  property(object, propertyName, ...given) {
    checkKey(object, propertyName, 'propertyName');
    const descriptor = Object.getOwnPropertyDescriptor(object, propertyName);
    if (descriptor === undefined) throw invalidValue('propertyName', propertyName, 'is not a property of the object');
    const script = new Script(given.length > 0 ? given[0] : object[propertyName]);
    const context = new MockPropertyContext(script, keeper(object, propertyName), set);
    const record = (type, value) => {
      script.records.push({ __proto__: null, type, value, stack: new Error() });
      return value;
    };
    function set(value) {
      if (descriptor.writable === false) throw invalidValue('propertyName', propertyName, 'cannot be set');
      script.usual = value;
      script.usual = record('set', script.next());
    }
    Object.defineProperty(object, propertyName, { configurable: descriptor.configurable, enumerable: descriptor.enumerable, get: () => record('get', script.next()), set });
    this.#contexts.push(context);
    return new Proxy(object, withMock(context));
  }

  /** The newest comes first, so that what was mocked twice ends as it began. */
  restoreAll() {
    for (const context of this.#contexts.toReversed()) context.restore();
  }

  reset() {
    this.restoreAll();
    this.#contexts = [];
    this.#timers?.reset();
  }
}
defineMissing(MockTracker.prototype, 'mock', 'module');

module.exports = { MockTracker, keeper };
