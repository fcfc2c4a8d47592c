// `EventEmitter`. Packages read `_events`, so it is as in Node: a listener, or an array of them, for each name.
'use strict';

const { checkInteger, checkOptions, checkType, coded, defineMissing, onAbort, outOfRange } = require('internal/errors');
const { nextTick } = binding('loop');
const { apply } = Reflect;

const errorMonitor = Symbol('events.errorMonitor');
const captureRejectionSymbol = Symbol.for('nodejs.rejection');
const captures = Symbol('captures');
/** An option of `on`, for the library: each value is an event's first argument, and not all of them. */
const firstOnly = Symbol.for('upshift.firstArgument');

// Not a class, since older code inherits with `EventEmitter.call(this)`.
function EventEmitter(options) {
  if (this._events === undefined || this._events === Object.getPrototypeOf(this)._events) {
    this._events = { __proto__: null };
    this._eventsCount = 0;
  }
  this._maxListeners ??= undefined;
  if (options?.captureRejections ?? EventEmitter.captureRejections) this[captures] = true;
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
  const limit = emitter._maxListeners ?? EventEmitter.defaultMaxListeners;
  if (limit > 0 && list.length === limit + 1) {
    const message = `Possible EventEmitter memory leak detected. ${list.length} ${String(name)} listeners added to ` +
      `[${emitter.constructor?.name}]. MaxListeners is ${limit}. Use emitter.setMaxListeners() to increase limit`;
    const details = { name: 'MaxListenersExceededWarning', emitter, type: name, count: list.length };
    require('process').emitWarning(Object.assign(new Error(message), details));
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
  if (name === 'error') return;
  result?.then?.(undefined, (error) => nextTick(() => {
    if (emitter[captureRejectionSymbol]) emitter[captureRejectionSymbol](error, name, ...args);
    else emitter.emit('error', error);
  }));
}

function unhandled(error) {
  if (error instanceof Error) return error;
  const message = `Unhandled error. (${require('internal/inspect').inspect(error)})`;
  return Object.assign(coded(Error, 'ERR_UNHANDLED_ERROR', message), { context: error });
}

Object.assign(EventEmitter.prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
  setMaxListeners(count) {
    if (!(checkType(count, 'setMaxListeners', 'number') >= 0)) throw outOfRange('setMaxListeners', '>= 0', count);
    this._maxListeners = count;
    return this;
  },
  getMaxListeners() {
    return this._maxListeners ?? EventEmitter.defaultMaxListeners;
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

/** Listens to an emitter or an EventTarget for `name`, errors and the signal. Returns a function that stops this. */
function subscribe(source, name, signal, listener, fail) {
  const isEmitter = typeof source.on === 'function';
  const listeners = isEmitter && name !== 'error' ? [[name, listener], ['error', fail]] : [[name, listener]];
  const forget = onAbort(signal, (error) => nextTick(fail, error));
  for (const each of listeners) source[isEmitter ? 'on' : 'addEventListener'](...each);
  return () => {
    forget();
    for (const each of listeners) source[isEmitter ? 'removeListener' : 'removeEventListener'](...each);
  };
}

function once(source, name, options) {
  return new Promise((resolve, reject) => {
    const settle = (how, value) => {
      stop();
      how(value);
    };
    const stop = subscribe(source, name, checkOptions(options).signal, (...args) => settle(resolve, args), (e) => settle(reject, e));
  });
}

function on(source, name, options) {
  const { signal, close = [] } = checkOptions(options);
  // Node takes both spellings.
  const most = checkInteger(options?.highWaterMark ?? options?.highWatermark ?? Number.MAX_SAFE_INTEGER, 'options.highWaterMark', 1);
  const least = checkInteger(options?.lowWaterMark ?? options?.lowWatermark ?? 1, 'options.lowWaterMark', 1);
  const takesFirst = options?.[firstOnly];
  let isPaused = false;
  const ready = [];
  const waiting = [];
  let ending;
  const end = (result) => {
    stop();
    for (const each of close) source.removeListener(each, finish);
    ending ??= result;
    while (waiting.length > 0) waiting.shift()(takeEnding());
  };
  const finish = () => end(async () => ({ value: undefined, done: true }));
  const takeEnding = () => {
    const result = ending();
    ending = undefined;
    finish();
    return result;
  };
  const arrive = (...args) => {
    const value = takesFirst ? args[0] : args;
    if (waiting.length > 0) {
      waiting.shift()({ value, done: false });
    } else if (ready.push(value) > most && !isPaused) {
      isPaused = true;
      source.pause();
    }
  };
  const stop = subscribe(source, name, signal, arrive, (error) => end(() => Promise.reject(error)));
  for (const each of close) source.on(each, finish);
  return {
    next() {
      if (ready.length === 0) return ending ? takeEnding() : new Promise((resolve) => waiting.push(resolve));
      const value = ready.shift();
      if (isPaused && ready.length < least) {
        isPaused = false;
        source.resume();
      }
      return Promise.resolve({ value, done: false });
    },
    async return() {
      finish();
      return { value: undefined, done: true };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

module.exports = Object.assign(EventEmitter, {
  EventEmitter, once, on, errorMonitor, captureRejectionSymbol,
  captureRejections: false,
  defaultMaxListeners: 10,
  listenerCount: (emitter, name) => emitter.listenerCount(name),
  getEventListeners: (source, name) => source.listeners?.(name) ?? require('internal/event-target').listenersOf(source, name),
  getMaxListeners: (source) => source.getMaxListeners?.() ?? 0,
  setMaxListeners(count, ...sources) {
    if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
    for (const source of sources) source.setMaxListeners?.(count);
  },
  addAbortListener: (signal, listener) => ({ [Symbol.dispose]: onAbort(signal, () => listener()) }),
});
defineMissing(EventEmitter, 'events', 'EventEmitterAsyncResource');
