// `WritableStream`, its writer and its controller.
'use strict';

const { coded, invalidType } = require('internal/errors');
const { INTERNAL, callAsPromise, checkInternal, defineInterface, invalidState, isObject, showing, toCallback } = require('internal/web/idl');
const { readStrategy } = require('internal/web/streams/strategies');
const { WritableCore, WriteLock } = require('internal/web/streams/writable-core');

/** The core of a `WritableStream`, or `undefined` for any other value. */
let writableCoreOf;

const locked = () => Promise.reject(invalidState('WritableStream is locked'));
const unbound = () => invalidState('Writer is not bound to a WritableStream');

class WritableStreamDefaultController {
  #core;

  constructor(permit = undefined, core = undefined) {
    checkInternal(permit);
    this.#core = core;
  }

  get signal() {
    return this.#core.abortion.signal;
  }

  error(reason = undefined) {
    this.#core.fail(reason);
  }
}
defineInterface(WritableStreamDefaultController, () => ({}));

/** From the program's underlying sink. */
function createCore(sink, strategy) {
  if (!isObject(sink)) throw invalidType('sink', 'of type object', sink);
  const { abort, close, start, type, write } = sink;
  if (type !== undefined) throw coded(RangeError, 'ERR_INVALID_ARG_VALUE', "The property 'sink.type' is invalid");
  const steps = {
    start: toCallback(start, 'sink.start') && (() => start.call(sink, controller)),
    write: toCallback(write, 'sink.write') && ((chunk) => callAsPromise(write, sink, chunk, controller)),
    close: toCallback(close, 'sink.close') && (() => callAsPromise(close, sink)),
    abort: toCallback(abort, 'sink.abort') && ((reason) => callAsPromise(abort, sink, reason)),
  };
  const core = new WritableCore(steps, readStrategy(strategy, 1));
  const controller = new WritableStreamDefaultController(INTERNAL, core);
  return core;
}

class WritableStream {
  #core;

  static {
    writableCoreOf = (value) => (isObject(value) && #core in value ? value.#core : undefined);
  }

  constructor(sink = {}, strategy = undefined) {
    this.#core = (sink === INTERNAL ? strategy : createCore(sink, strategy)).start();
  }

  get locked() {
    return this.#core.lock !== undefined;
  }

  abort(reason = undefined) {
    return this.#core.lock === undefined ? this.#core.abort(reason) : locked();
  }

  close() {
    return this.#core.lock === undefined ? this.#core.close() : locked();
  }

  getWriter() {
    return new WritableStreamDefaultWriter(this);
  }
}
defineInterface(WritableStream, (stream) => ({ locked: writableCoreOf(stream) && stream.locked, state: writableCoreOf(stream)?.state }));

class WritableStreamDefaultWriter {
  #lock;

  constructor(stream) {
    const core = writableCoreOf(stream);
    if (core === undefined) throw invalidType('stream', 'an instance of WritableStream', stream);
    this.#lock = new WriteLock(core);
  }

  get closed() {
    return this.#lock.closed.promise;
  }

  get desiredSize() {
    if (this.#lock.stream === undefined) throw unbound();
    return this.#lock.stream.desiredSize;
  }

  get ready() {
    return this.#lock.ready.promise;
  }

  abort(reason = undefined) {
    return this.#lock.stream?.abort(reason) ?? Promise.reject(unbound());
  }

  close() {
    return this.#lock.stream?.close() ?? Promise.reject(unbound());
  }

  releaseLock() {
    this.#lock.release();
  }

  write(chunk = undefined) {
    const lock = this.#lock;
    const size = lock.stream?.measure(chunk);
    if (lock.stream === undefined) return Promise.reject(unbound());
    const request = Promise.withResolvers();
    lock.stream.write(chunk, size, request);
    return request.promise;
  }
}
defineInterface(WritableStreamDefaultWriter, showing('closed ready'));

/** Starts one of the library's own cores. */
const toWritableStream = (core) => new WritableStream(INTERNAL, core);

module.exports = { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter, toWritableStream, writableCoreOf };
