// The state of a writable stream, which follows the Streams Standard: a queue before a sink that does one thing at a time.
//
// An error first makes the stream `erroring`. It is `errored` once the sink has finished what it was doing. A request to write or
// to close has `resolve()` and `reject(error)`.
'use strict';

const { ignore, invalidState, whenSettled } = require('internal/web/idl');
const { Queue, SizedQueue } = require('internal/web/streams/queue');
const { Status } = require('internal/web/streams/status');

/** In the queue, after the last chunk. */
const CLOSE = Symbol('close');

/** `steps` may have `start()`, `write(chunk)`, `close()` and `abort(reason)`, each of which may give a promise. Only `start` may throw. */
class WritableCore {
  /** `writable`, `erroring`, `errored` or `closed`. */
  state = 'writable';
  error;
  lock;
  hasBackpressure;
  /** Like a lock's `closed`, for those who watch without writing. */
  ended = new Status();
  #steps;
  #highWaterMark;
  #size;
  #queue = new SizedQueue();
  #writeRequests = new Queue();
  #closeRequest;
  #abortRequest;
  /** The request that the sink is working on. */
  #inFlight;
  #isStarted = false;
  #abortion;
  #afterWrite = () => this.#written();
  #afterFailure = (error) => this.#sinkFailed(error);

  constructor(steps, { highWaterMark, size }) {
    this.#steps = steps;
    this.#highWaterMark = highWaterMark;
    this.#size = size;
    this.hasBackpressure = highWaterMark <= 0;
  }

  start() {
    const result = this.#steps.start?.();
    const started = () => {
      this.#isStarted = true;
      this.#advance();
    };
    const failed = (error) => {
      this.#isStarted = true;
      this.#reject(error);
    };
    new Promise((resolve) => resolve(result)).then(started, failed);
    return this;
  }

  get isClosing() {
    return this.#closeRequest !== undefined;
  }

  get isOver() {
    return this.state === 'closed' || this.state === 'errored';
  }

  get desiredSize() {
    if (this.state === 'writable') return this.#highWaterMark - this.#queue.total;
    return this.state === 'closed' ? 0 : null;
  }

  /** Its signal tells the sink of an abort at once. */
  get abortion() {
    return (this.#abortion ??= new (require('internal/abort').AbortController)());
  }

  /** This runs the program's code, which may do anything to the stream. */
  measure(chunk) {
    const size = this.#size;
    try {
      return size === undefined ? 1 : size(chunk);
    } catch (error) {
      this.fail(error);
      return 1;
    }
  }

  write(chunk, size, request) {
    if (this.state === 'errored') return request.reject(this.error);
    if (this.isClosing || this.state === 'closed') return request.reject(invalidState('WritableStream is closed'));
    if (this.state === 'erroring') return request.reject(this.error);
    this.#writeRequests.push(request);
    try {
      this.#queue.push(chunk, size);
    } catch (error) {
      return this.fail(error);
    }
    this.#updateBackpressure();
    this.#advance();
  }

  close() {
    if (this.isOver) return Promise.reject(invalidState('WritableStream is closed'));
    if (this.isClosing) return Promise.reject(invalidState('Failure to close WritableStream'));
    const request = Promise.withResolvers();
    this.#closeRequest = request;
    if (this.hasBackpressure && this.state === 'writable') this.lock?.ready.resolve();
    this.#queue.push(CLOSE, 0);
    this.#advance();
    return request.promise;
  }

  abort(reason) {
    if (!this.isOver) this.abortion.abort(reason);
    if (this.isOver) return Promise.resolve();
    if (this.#abortRequest !== undefined) return this.#abortRequest.promise;
    const request = { ...Promise.withResolvers(), reason, isLate: this.state === 'erroring' };
    this.#abortRequest = request;
    this.fail(reason);
    return request.promise;
  }

  fail(error) {
    if (this.state !== 'writable') return;
    this.state = 'erroring';
    this.error = error;
    this.lock?.ready.reject(error);
    this.#advance();
  }

  #reject(error) {
    if (this.state === 'writable') this.fail(error);
    else this.#finishErroring();
  }

  #updateBackpressure() {
    if (this.isClosing || this.state !== 'writable') return;
    const hasBackpressure = this.#highWaterMark <= this.#queue.total;
    if (hasBackpressure === this.hasBackpressure) return;
    this.hasBackpressure = hasBackpressure;
    if (hasBackpressure) this.lock?.ready.renew();
    else this.lock?.becomeReady();
  }

  #advance() {
    if (!this.#isStarted || this.#inFlight !== undefined) return;
    if (this.state === 'erroring') return this.#finishErroring();
    if (this.#queue.isEmpty) return;
    if (this.#queue.first === CLOSE) {
      this.#queue.shift();
      this.#inFlight = this.#closeRequest;
      whenSettled(this.#steps.close?.(), () => this.#closed(), this.#afterFailure);
    } else {
      this.#inFlight = this.#writeRequests.shift();
      whenSettled(this.#steps.write?.(this.#queue.first), this.#afterWrite, this.#afterFailure);
    }
  }

  #written() {
    this.#inFlight.resolve();
    this.#inFlight = undefined;
    this.#queue.shift();
    this.#updateBackpressure();
    this.#advance();
  }

  /** A close that succeeds wins over an error that came meanwhile. */
  #closed() {
    this.#inFlight.resolve();
    this.#abortRequest?.resolve();
    this.#inFlight = this.#closeRequest = this.#abortRequest = this.#steps = this.error = undefined;
    this.state = 'closed';
    this.lock?.closed.resolve();
    this.ended.resolve();
  }

  #sinkFailed(error) {
    this.#inFlight.reject(error);
    if (this.#inFlight === this.#closeRequest) {
      this.#abortRequest?.reject(error);
      this.#closeRequest = this.#abortRequest = undefined;
    }
    this.#inFlight = undefined;
    this.#reject(error);
  }

  #finishErroring() {
    const steps = this.#steps;
    const request = this.#abortRequest;
    this.#steps = this.#abortRequest = undefined;
    this.state = 'errored';
    this.#queue.clear();
    for (const write of this.#writeRequests.takeAll()) write.reject(this.error);
    if (request === undefined || request.isLate) {
      request?.reject(this.error);
      return this.#announceError();
    }
    const settle = (outcome) => (value) => {
      outcome(value);
      this.#announceError();
    };
    whenSettled(steps.abort?.(request.reason), settle(() => request.resolve()), settle(request.reject));
  }

  #announceError() {
    this.#closeRequest?.reject(this.error);
    this.#closeRequest = undefined;
    if (this.lock?.closed.isPending) this.lock.closed.reject(this.error);
    this.ended.reject(this.error);
  }
}

/** The core of a writer. */
class WriteLock {
  ready = new Status();
  closed = new Status();
  /** A pipe's way to learn what `ready` says, without a promise. */
  onReady = ignore;

  constructor(stream) {
    if (stream.lock !== undefined) throw invalidState('WritableStream is locked');
    this.stream = stream;
    stream.lock = this;
    const { state, error } = stream;
    if (state === 'erroring' || state === 'errored') this.ready.reject(error);
    else if (state === 'closed' || stream.isClosing || !stream.hasBackpressure) this.ready.resolve();
    if (state === 'closed') this.closed.resolve();
    if (state === 'errored') this.closed.reject(error);
  }

  becomeReady() {
    this.ready.resolve();
    this.onReady();
  }

  release() {
    if (this.stream === undefined) return;
    let error;
    const released = () => (error ??= invalidState('Writer has been released'));
    this.ready.rejectWith(released);
    this.closed.rejectWith(released);
    this.stream.lock = undefined;
    this.stream = undefined;
  }
}

module.exports = { WritableCore, WriteLock };
