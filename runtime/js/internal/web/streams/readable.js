// `ReadableStream`.
'use strict';

const { checkSignal, coded, invalidType, invalidValue } = require('internal/errors');
const { INTERNAL, callAsPromise, defineInterface, ignore, invalidState, isObject, toCallback, toDictionary } = require('internal/web/idl');
const { DefaultSource, ReadableStreamDefaultController } = require('internal/web/streams/default-source');
const { ChunkIterator, ReadableStreamBYOBReader, ReadableStreamDefaultReader } = require('internal/web/streams/readers');
const { readStrategy } = require('internal/web/streams/strategies');

/** The core of a `ReadableStream`, or `undefined` for any other value. */
let readableCoreOf;

function createByteSource(steps, strategy, autoAllocateChunkSize) {
  const { highWaterMark, size } = readStrategy(strategy, 0);
  if (size !== undefined) throw coded(RangeError, 'ERR_INVALID_ARG_VALUE', "The property 'strategy.size' is invalid for a byte stream");
  const chunkSize = autoAllocateChunkSize === undefined ? undefined : Math.trunc(autoAllocateChunkSize);
  if (chunkSize !== undefined && !(chunkSize > 0 && chunkSize < Infinity)) throw invalidValue('source.autoAllocateChunkSize', autoAllocateChunkSize);
  return new (require('internal/web/streams/byte-source').ByteSource)(steps, highWaterMark, chunkSize);
}

/** From the program's underlying source. */
function createSource(given, strategy) {
  if (!isObject(given)) throw invalidType('source', 'of type object', given);
  const { autoAllocateChunkSize, cancel, pull, start, type } = given;
  if (type !== undefined && `${type}` !== 'bytes') throw invalidValue('source.type', type);
  const steps = {
    start: toCallback(start, 'source.start') && (() => start.call(given, controller)),
    pull: toCallback(pull, 'source.pull') && (() => callAsPromise(pull, given, controller)),
    cancel: toCallback(cancel, 'source.cancel') && ((reason) => callAsPromise(cancel, given, reason)),
  };
  const isBytes = type !== undefined;
  const source = isBytes ? createByteSource(steps, strategy, autoAllocateChunkSize) : new DefaultSource(steps, readStrategy(strategy, 1));
  const Controller = isBytes ? require('internal/web/streams/byte-controller').ReadableByteStreamController : ReadableStreamDefaultController;
  const controller = new Controller(INTERNAL, source);
  return source;
}

function startPipe(from, destination, options, name) {
  const to = require('internal/web/streams/writable').writableCoreOf(destination);
  if (to === undefined) throw invalidType(name, 'an instance of WritableStream', destination);
  const { preventAbort, preventCancel, preventClose, signal } = toDictionary(options, 'options');
  checkSignal(signal);
  if (from.lock !== undefined) throw invalidState('The ReadableStream is locked');
  if (to.lock !== undefined) throw invalidState('The WritableStream is locked');
  return require('internal/web/streams/pipe').pipe(from, to, { preventAbort, preventCancel, preventClose, signal });
}

function checkResult(result) {
  if (!isObject(result)) throw invalidState('The promise returned by the iterator must fulfill with an object');
  return result;
}

function sourceFromIterable(iterable) {
  const isAsync = iterable?.[Symbol.asyncIterator] != null;
  const open = iterable?.[isAsync ? Symbol.asyncIterator : Symbol.iterator];
  if (typeof open !== 'function') throw coded(TypeError, 'ERR_ARG_NOT_ITERABLE', `${String(iterable)} must be iterable`);
  const iterator = open.call(iterable);
  if (!isObject(iterator)) throw invalidState('The iterator method must return an object');
  const { next } = iterator;
  const steps = {
    async pull(source) {
      const result = checkResult(await next.call(iterator));
      if (result.done) source.close();
      else source.enqueue(isAsync ? result.value : await result.value);
    },
    async cancel(reason) {
      if (iterator.return != null) checkResult(await iterator.return(reason));
    },
  };
  return new DefaultSource(steps, { highWaterMark: 0 });
}

class ReadableStream {
  #core;

  static {
    readableCoreOf = (value) => (isObject(value) && #core in value ? value.#core : undefined);
  }

  constructor(source = {}, strategy = undefined) {
    this.#core = (source === INTERNAL ? strategy : createSource(source, strategy)).start().stream;
  }

  static from(iterable) {
    return toReadableStream(sourceFromIterable(iterable));
  }

  get locked() {
    return this.#core.lock !== undefined;
  }

  cancel(reason = undefined) {
    return this.#core.lock === undefined ? this.#core.cancel(reason) : Promise.reject(invalidState('ReadableStream is locked'));
  }

  getReader(options = undefined) {
    const { mode } = toDictionary(options, 'options');
    if (mode === undefined) return new ReadableStreamDefaultReader(this);
    if (`${mode}` !== 'byob') throw invalidValue('options.mode', mode);
    return new ReadableStreamBYOBReader(this);
  }

  pipeThrough(transform, options = undefined) {
    const readable = transform?.readable;
    if (readableCoreOf(readable) === undefined) throw invalidType('transform.readable', 'an instance of ReadableStream', readable);
    startPipe(this.#core, transform.writable, options, 'transform.writable').catch(ignore);
    return readable;
  }

  pipeTo(destination, options = undefined) {
    try {
      return startPipe(this.#core, destination, options, 'destination');
    } catch (error) {
      return Promise.reject(error);
    }
  }

  tee() {
    return require('internal/web/streams/tee').tee(this.#core).map(toReadableStream);
  }

  values(options = undefined) {
    return new ChunkIterator(this.#core, !toDictionary(options, 'options').preventCancel);
  }
}
Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, { value: ReadableStream.prototype.values, writable: true, configurable: true });
defineInterface(ReadableStream, (stream) => {
  const { state, source } = readableCoreOf(stream) ?? {};
  return { locked: state && stream.locked, state, supportsBYOB: source?.readInto !== undefined };
});

/** Starts one of the library's own sources. */
const toReadableStream = (source) => new ReadableStream(INTERNAL, source);

module.exports = { ReadableStream, readableCoreOf, toReadableStream };
