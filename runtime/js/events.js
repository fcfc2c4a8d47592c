// `EventEmitter`. Packages read `_events`, so it is as in Node: a listener, or an array of them, for each name.
'use strict';

const { checkNumber, checkType, coded, defineLazy, invalidType, unstoppable } = require('internal/errors');
const { nextTick } = binding('loop');
const { apply } = Reflect;

const errorMonitor = Symbol('events.errorMonitor');
const captureRejectionSymbol = Symbol.for('nodejs.rejection');
const captures = Symbol('captures');
let usualLimit = 10;

// Not a class, since older code inherits with `EventEmitter.call(this)`.
function EventEmitter(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
    this._events = { __proto__: null };
    this._eventsCount = 0;
  }
  this._maxListeners ??= undefined;
  if (options?.captureRejections) this[captures] = checkType(options.captureRejections, 'options.captureRejections', 'boolean');
  else if (EventEmitter.prototype[captures]) this[captures] = true;
}

function listenersOf(emitter, name) {
  const entry = emitter._events?.[name];
  return entry === undefined ? [] : typeof entry === 'function' ? [entry] : entry;
}

/** An array of listeners only ever grows at its end, so `emit` needs no copy of it. */
function add(emitter, name, listener, atFront) {
  checkType(listener, 'listener', 'function');
  if (emitter._events === undefined) EventEmitter.call(emitter);
  if (emitter._events.newListener !== undefined) emitter.emit('newListener', name, listener.listener ?? listener);
  const old = emitter._events[name];
  if (old === undefined) {
    emitter._events[name] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  const list = (emitter._events[name] = atFront ? [listener].concat(old) : typeof old === 'function' ? [old] : old);
  if (!atFront) list.push(listener);
  if (atFront && old.warned) list.warned = true;
  const limit = emitter._maxListeners ?? usualLimit;
  if (limit > 0 && list.length > limit && !list.warned) {
    list.warned = true;
    require('internal/event-target').warnOfLeak(emitter, name, list.length, limit);
  }
  return emitter;
}

function forgetName(emitter, name) {
  if (--emitter._eventsCount === 0) emitter._events = { __proto__: null };
  else delete emitter._events[name];
}

function onlyOnce(emitter, name, listener) {
  checkType(listener, 'listener', 'function');
  let fired = false;
  const wrapper = (...args) => {
    if (fired) return undefined;
    fired = true;
    emitter.removeListener(name, wrapper);
    return apply(listener, emitter, args);
  };
  wrapper.listener = listener;
  return wrapper;
}

/** What a listener has returned may be a promise. */
function capture(emitter, result, name, ...args) {
  const report = (error) => {
    if (typeof emitter[captureRejectionSymbol] === 'function') return emitter[captureRejectionSymbol](error, name, ...args);
    // A listener for errors that fails too would be called for ever.
    emitter[captures] = false;
    try {
      return emitter.emit('error', error);
    } finally {
      emitter[captures] = true;
    }
  };
  try {
    const then = result?.then;
    if (typeof then === 'function') then.call(result, undefined, (error) => nextTick(report, error));
  } catch (error) {
    emitter.emit('error', error);
  }
}

function unhandled(error) {
  if (error instanceof Error) return error;
  let shown;
  try {
    shown = require('internal/inspect').inspect(error);
  } catch {
    shown = error;
  }
  return Object.assign(coded(Error, 'ERR_UNHANDLED_ERROR', `Unhandled error. (${shown})`), { context: error });
}

Object.assign(EventEmitter.prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
  [captures]: false,
  setMaxListeners(count) {
    this._maxListeners = checkNumber(count, 'setMaxListeners', 0);
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? usualLimit;
  },
  emit(name, ...args) {
    if (name === 'error' && this._events?.[errorMonitor]) this.emit(errorMonitor, ...args);
    const entry = this._events?.[name];
    if (entry === undefined) {
      if (name === 'error') throw unhandled(args[0]);
      return false;
    }
    const count = typeof entry === 'function' ? 1 : entry.length;
    for (let index = 0; index < count; index++) {
      const result = apply(typeof entry === 'function' ? entry : entry[index], this, args);
      if (result !== undefined && this[captures]) capture(this, result, name, ...args);
    }
    return true;
  },
  addListener(name, listener) {
    return add(this, name, listener, false);
  },
  prependListener(name, listener) {
    return add(this, name, listener, true);
  },
  once(name, listener) {
    this.on(name, onlyOnce(this, name, listener));
    return this;
  },
  prependOnceListener(name, listener) {
    this.prependListener(name, onlyOnce(this, name, listener));
    return this;
  },
  removeListener(name, listener) {
    checkType(listener, 'listener', 'function');
    const list = listenersOf(this, name);
    let index = list.length - 1;
    while (index >= 0 && list[index] !== listener && list[index].listener !== listener) index--;
    if (index < 0) return this;
    if (list.length > 1) this._events[name] = list.length === 2 ? list[1 - index] : list.toSpliced(index, 1);
    else forgetName(this, name);
    if (list.warned && list.length > 2) this._events[name].warned = true;
    if (this._events.removeListener !== undefined) this.emit('removeListener', name, listener.listener ?? listener);
    return this;
  },
  removeAllListeners(...names) {
    const all = () => [...this.eventNames().filter((name) => name !== 'removeListener'), 'removeListener'];
    for (const name of names.length > 0 ? [names[0]] : all()) {
      if (this._events?.[name] === undefined) continue;
      if (this._events.removeListener === undefined) forgetName(this, name);
      else for (const listener of listenersOf(this, name).toReversed()) this.removeListener(name, listener);
    }
    return this;
  },
  listeners(name) {
    return listenersOf(this, name).map((listener) => listener.listener ?? listener);
  },
  rawListeners(name) {
    return listenersOf(this, name).slice();
  },
  listenerCount(name, listener) {
    const list = listenersOf(this, name);
    return listener ? list.filter((each) => each === listener || each.listener === listener).length : list.length;
  },
  eventNames() {
    return Reflect.ownKeys(this._events ?? {}).filter((name) => this._events[name] !== undefined);
  },
});
EventEmitter.prototype.on = EventEmitter.prototype.addListener;
EventEmitter.prototype.off = EventEmitter.prototype.removeListener;

const targets = () => require('internal/event-target');

/** Calls the method of an emitter, or the function for an EventTarget. */
function ask(source, method, counterpart, ...args) {
  if (typeof source?.[method] === 'function') return source[method](...args);
  if (targets().isEventTarget(source)) return targets()[counterpart](source, ...args);
  throw invalidType('emitter', 'an instance of EventEmitter or EventTarget', source);
}

function addAbortListener(signal, listener) {
  if (typeof signal?.aborted !== 'boolean') throw invalidType('signal', 'an instance of AbortSignal', signal);
  checkType(listener, 'listener', 'function');
  if (signal.aborted) Promise.resolve().then(() => listener());
  else signal.addEventListener('abort', listener, { once: true, [unstoppable]: true });
  return { __proto__: null, [Symbol.dispose]: () => signal.removeEventListener('abort', listener) };
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter, addAbortListener, errorMonitor, captureRejectionSymbol,
  usingDomains: false,
  once: (source, name, options) => require('internal/event-promises').once(source, name, options),
  on: (source, name, options) => require('internal/event-promises').on(source, name, options),
  listenerCount: (source, name) => ask(source, 'listenerCount', 'countListeners', name),
  getEventListeners: (source, name) => ask(source, 'listeners', 'listenersOf', name),
  getMaxListeners: (source) => ask(source, 'getMaxListeners', 'getLimit'),
  setMaxListeners(count = usualLimit, ...sources) {
    checkNumber(count, 'setMaxListeners', 0);
    if (sources.length === 0) usualLimit = count;
    for (const source of sources) ask(source, 'setMaxListeners', 'setLimit', count);
  },
});
Object.defineProperties(EventEmitter, {
  defaultMaxListeners: {
    enumerable: true,
    get: () => usualLimit,
    set(count) {
      usualLimit = checkNumber(count, 'defaultMaxListeners', 0);
    },
  },
  captureRejections: {
    enumerable: true,
    get: () => EventEmitter.prototype[captures],
    set(value) {
      EventEmitter.prototype[captures] = checkType(value, 'EventEmitter.captureRejections', 'boolean');
    },
  },
});
defineLazy(EventEmitter, { EventEmitterAsyncResource: () => require('internal/async-emitter') });
