// The three ways in which a program reads a stream: two readers and an iterator.
'use strict';

const { invalidType, invalidValue, outOfRange } = require('internal/errors');
const { defineInterface, invalidState, showing, toDictionary } = require('internal/web/idl');
const { PromisedRead, ReadLock } = require('internal/web/streams/readable-core');

const detached = () => Promise.reject(invalidState('The reader is not attached to a stream'));
const cancel = (lock, reason) => lock.stream?.cancel(reason) ?? detached();

function coreOf(stream) {
  const core = require('internal/web/streams/readable').readableCoreOf(stream);
  if (core === undefined) throw invalidType('stream', 'an instance of ReadableStream', stream);
  return core;
}

class ReadableStreamDefaultReader {
  #lock;

  constructor(stream) {
    this.#lock = new ReadLock(coreOf(stream));
  }

  read() {
    if (this.#lock.stream === undefined) return detached();
    const request = new PromisedRead();
    this.#lock.read(request);
    return request.toPromise();
  }

  releaseLock() {
    this.#lock.release();
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  cancel(reason = undefined) {
    return cancel(this.#lock, reason);
  }
}
defineInterface(ReadableStreamDefaultReader, showing('closed'));

/** Returns the fewest elements that the read is to get. */
function checkReadInto(view, options) {
  require('internal/web/streams/byte-controller').checkView(view, 'view');
  if (view.byteLength === 0) throw invalidState('View or Viewed ArrayBuffer is zero-length or detached');
  const { min = 1 } = toDictionary(options, 'options');
  const least = Math.trunc(min);
  if (!(least >= 1)) throw invalidValue('options.min', min, 'must be greater than 0');
  if (least > (view.length ?? view.byteLength)) throw outOfRange('options.min', '<= view.length', min);
  return least;
}

class ReadableStreamBYOBReader {
  #lock;

  constructor(stream) {
    const core = coreOf(stream);
    if (core.source.readInto === undefined) throw invalidValue('stream', stream, 'must be a byte stream');
    this.#lock = new ReadLock(core, true);
  }

  read(view, options = undefined) {
    try {
      const least = checkReadInto(view, options);
      if (this.#lock.stream === undefined) return detached();
      const request = new PromisedRead();
      this.#lock.readInto(view, least, request);
      return request.toPromise();
    } catch (error) {
      return Promise.reject(error);
    }
  }

  releaseLock() {
    this.#lock.release();
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  cancel(reason = undefined) {
    return cancel(this.#lock, reason);
  }
}
defineInterface(ReadableStreamBYOBReader, showing('closed'));

/** A read that gives up the lock when the stream is over. */
class IteratorRead extends PromisedRead {
  #lock;
  isSettled = false;

  constructor(lock) {
    super();
    this.#lock = lock;
  }

  onChunk(value) {
    this.isSettled = true;
    super.onChunk(value);
  }

  onClose() {
    this.#lock.release();
    super.onClose(undefined);
  }

  onError(error) {
    this.#lock.release();
    super.onError(error);
  }
}

/** Each call waits for the one before it. */
class ChunkIterator {
  #lock;
  #cancels;
  /** The last call: its `promise`, and whether it `isSettled`. */
  #last = { isSettled: true };

  constructor(stream, cancels) {
    this.#lock = new ReadLock(stream);
    this.#cancels = cancels;
  }

  #afterLast(step) {
    const begin = () => step().promise.finally(() => (call.isSettled = true));
    const call = { promise: this.#last.promise.then(begin, begin), isSettled: false };
    return call;
  }

  #read() {
    const request = new IteratorRead(this.#lock);
    if (this.#lock.stream === undefined) request.onClose();
    else this.#lock.read(request);
    request.toPromise();
    return request;
  }

  #stop(value) {
    const cancelled = this.#cancels ? this.#lock.stream?.cancel(value) : undefined;
    this.#lock.release();
    return { promise: Promise.resolve(cancelled).then(() => ({ done: true, value })), isSettled: false };
  }

  next() {
    this.#last = this.#last.isSettled ? this.#read() : this.#afterLast(() => this.#read());
    return this.#last.promise;
  }

  return(value) {
    this.#last = this.#last.isSettled ? this.#stop(value) : this.#afterLast(() => this.#stop(value));
    return this.#last.promise;
  }
}
Object.setPrototypeOf(ChunkIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}).prototype));
Object.defineProperty(ChunkIterator.prototype, Symbol.toStringTag, { value: 'ReadableStream AsyncIterator', configurable: true });

module.exports = { ChunkIterator, ReadableStreamBYOBReader, ReadableStreamDefaultReader };
