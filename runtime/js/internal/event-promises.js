// `events.once` and `events.on`: events as a promise, and as an async iterator.
'use strict';

const { AbortError, checkInteger, checkOptions, checkSignal, invalidType, onAbort } = require('internal/errors');

/** An option of `on`, for the library: each value is an event's first argument, and not all of them. */
const firstOnly = Symbol.for('upshift.firstArgument');

/** Listens to an emitter or an EventTarget for `name`, errors and the signal. Returns a function that stops this. */
function subscribe(source, name, signal, listener, fail) {
  const isEmitter = typeof source?.on === 'function';
  if (checkSignal(signal)?.aborted) throw new AbortError(signal);
  if (!isEmitter && typeof source?.addEventListener !== 'function') throw invalidType('emitter', 'an instance of EventEmitter', source);
  const listeners = isEmitter && name !== 'error' ? [[name, listener], ['error', fail]] : [[name, listener]];
  const forget = onAbort(signal, fail);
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
    throw(error) {
      if (!(error instanceof Error)) throw invalidType('EventEmitter.AsyncIterator', 'an instance of Error', error);
      end(() => Promise.reject(error));
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

module.exports = { on, once };
