// `TransformStream`: a writable side whose writes wait until its readable side has room.
'use strict';

const { coded, invalidType } = require('internal/errors');
const { INTERNAL, callAsPromise, checkInternal, defineInterface, invalidState, isObject, showing, toCallback, whenSettled } = require('internal/web/idl');
const { DefaultSource } = require('internal/web/streams/default-source');
const { toReadableStream } = require('internal/web/streams/readable');
const { Status } = require('internal/web/streams/status');
const { readStrategy } = require('internal/web/streams/strategies');
const { toWritableStream } = require('internal/web/streams/writable');
const { WritableCore } = require('internal/web/streams/writable-core');

/** `steps` has `transform(chunk)`, `flush()` and `cancel(reason)`, which may give promises. */
class TransformCore {
  source;
  sink;
  #steps;
  #hasBackpressure = true;
  /** It is resolved when `#hasBackpressure` changes. */
  #change = new Status();
  /** Of the flush or the cancellation, whichever came first. */
  #finished;
  #rethrow = (error) => {
    this.fail(error);
    throw error;
  };

  constructor(steps, started, writableStrategy, readableStrategy) {
    const start = () => started;
    this.#steps = steps;
    this.sink = new WritableCore({ start, write: (chunk) => this.#write(chunk), close: () => this.#close(), abort: (reason) => this.#abort(reason) }, writableStrategy);
    this.source = new DefaultSource({ start, pull: () => this.#pull(), cancel: (reason) => this.#cancel(reason) }, readableStrategy);
  }

  #setBackpressure(hasBackpressure) {
    this.#change.resolve();
    this.#change.renew();
    this.#hasBackpressure = hasBackpressure;
  }

  #pull() {
    this.#setBackpressure(false);
    return this.#change.promise;
  }

  #write(chunk) {
    if (!this.#hasBackpressure) return this.#transform(chunk);
    return this.#change.promise.then(() => {
      if (this.sink.state === 'erroring') throw this.sink.error;
      return this.#transform(chunk);
    });
  }

  #transform(chunk) {
    return Promise.resolve(this.#steps.transform(chunk)).then(undefined, this.#rethrow);
  }

  /** `step` is the program's last word. Then the `other` side is closed, by `end`, or gets the error, by `fail`. */
  #finish(step, other, end, fail) {
    if (this.#finished !== undefined) return this.#finished.promise;
    const { promise, resolve, reject } = (this.#finished = Promise.withResolvers());
    const succeeded = () => {
      if (other.state === 'errored') return reject(other.error);
      end();
      resolve();
    };
    const failed = (error) => {
      fail(error);
      reject(error);
    };
    whenSettled(step(), succeeded, failed);
    return promise;
  }

  #close() {
    const { source } = this;
    return this.#finish(() => this.#steps.flush(), source.stream, () => source.close(), (error) => source.fail(error));
  }

  #abort(reason) {
    const { source } = this;
    return this.#finish(() => this.#steps.cancel(reason), source.stream, () => source.fail(reason), (error) => source.fail(error));
  }

  #cancel(reason) {
    return this.#finish(() => this.#steps.cancel(reason), this.sink, () => this.#failSink(reason), (error) => this.#failSink(error));
  }

  #failSink(error) {
    this.sink.fail(error);
    if (this.#hasBackpressure) this.#setBackpressure(false);
  }

  enqueue(chunk) {
    const { source } = this;
    if (!source.isOpen) throw invalidState('Unable to enqueue');
    try {
      source.enqueue(chunk);
    } catch (error) {
      this.#failSink(error);
      throw source.stream.error;
    }
    if (!source.wantsChunks && !this.#hasBackpressure) this.#setBackpressure(true);
  }

  fail(error) {
    this.source.fail(error);
    this.#failSink(error);
  }

  terminate() {
    this.source.close();
    this.#failSink(invalidState('TransformStream has been terminated'));
  }
}

class TransformStreamDefaultController {
  #core;

  constructor(permit = undefined, core = undefined) {
    checkInternal(permit);
    this.#core = core;
  }

  get desiredSize() {
    return this.#core.source.desiredSize;
  }

  enqueue(chunk = undefined) {
    this.#core.enqueue(chunk);
  }

  error(reason = undefined) {
    this.#core.fail(reason);
  }

  terminate() {
    this.#core.terminate();
  }
}
defineInterface(TransformStreamDefaultController, () => ({}));

const passOn = (chunk, controller) => controller.enqueue(chunk);

class TransformStream {
  #readable;
  #writable;

  constructor(transformer = {}, writableStrategy = undefined, readableStrategy = undefined) {
    if (!isObject(transformer)) throw invalidType('transformer', 'of type object', transformer);
    const { cancel, flush, readableType, start, transform = passOn, writableType } = transformer;
    for (const [name, callback] of Object.entries({ cancel, flush, start, transform })) toCallback(callback, `transformer.${name}`);
    if (readableType !== undefined || writableType !== undefined) throw coded(RangeError, 'ERR_INVALID_ARG_VALUE', 'A transformer has no readableType or writableType');
    const steps = {
      transform: (chunk) => callAsPromise(transform, transformer, chunk, controller),
      flush: () => flush && callAsPromise(flush, transformer, controller),
      cancel: (reason) => cancel && callAsPromise(cancel, transformer, reason),
    };
    const started = Promise.withResolvers();
    const core = new TransformCore(steps, started.promise, readStrategy(writableStrategy, 1, 'writableStrategy'), readStrategy(readableStrategy, 0, 'readableStrategy'));
    const controller = new TransformStreamDefaultController(INTERNAL, core);
    this.#writable = toWritableStream(core.sink);
    this.#readable = toReadableStream(core.source);
    started.resolve(start?.call(transformer, controller));
  }

  get readable() {
    return this.#readable;
  }

  get writable() {
    return this.#writable;
  }
}
defineInterface(TransformStream, showing('readable writable'));

module.exports = { TransformStream, TransformStreamDefaultController };
