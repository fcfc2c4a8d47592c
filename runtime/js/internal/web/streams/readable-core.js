// The state of a readable stream, which follows the Streams Standard.
//
// Each class that a program sees is a thin cover over a core that only the library can reach. Pipes, tees and bodies work on
// cores, so they need no promise for each chunk, and no change to a prototype can affect them.
//
// A core gets its chunks from a `source` (`default-source.js` or `byte-source.js`), and gives them to the requests of its `lock`.
// A request has `onChunk(chunk)`, `onClose(view)` and `onError(error)`, of which exactly one is called.
'use strict';

const { ignore, invalidState } = require('internal/web/idl');
const { Queue } = require('internal/web/streams/queue');
const { Status } = require('internal/web/streams/status');

class ReadableCore {
  /** `readable`, `closed` or `errored`. */
  state = 'readable';
  error;
  isDisturbed = false;
  source;
  lock;
  /** Like a lock's `closed`, for those who watch without reading. */
  ended = new Status();

  get hasRequests() {
    return this.lock !== undefined && this.lock.requests.length > 0;
  }

  close() {
    this.state = 'closed';
    this.ended.resolve();
    this.lock?.closed.resolve();
    if (this.lock?.isByob === false) this.#closeRequests();
  }

  #closeRequests() {
    for (const request of this.lock.requests.takeAll()) request.onClose(undefined);
  }

  fail(error) {
    this.state = 'errored';
    this.error = error;
    this.ended.reject(error);
    if (this.lock === undefined) return;
    this.lock.closed.reject(error);
    for (const request of this.lock.requests.takeAll()) request.onError(error);
  }

  cancel(reason) {
    this.isDisturbed = true;
    if (this.state === 'closed') return Promise.resolve();
    if (this.state === 'errored') return Promise.reject(this.error);
    this.close();
    if (this.lock?.isByob) this.#closeRequests();
    return this.source.cancel(reason).then(ignore);
  }
}

/** The core of a reader. A `byob` one brings its own buffers. */
class ReadLock {
  requests = new Queue();
  closed = new Status();

  constructor(stream, isByob = false) {
    if (stream.lock !== undefined) throw invalidState('ReadableStream is locked');
    this.stream = stream;
    this.isByob = isByob;
    stream.lock = this;
    if (stream.state === 'closed') this.closed.resolve();
    if (stream.state === 'errored') this.closed.reject(stream.error);
  }

  read(request) {
    const { stream } = this;
    stream.isDisturbed = true;
    if (stream.state === 'readable') stream.source.read(request);
    else if (stream.state === 'closed') request.onClose(undefined);
    else request.onError(stream.error);
  }

  /** `least` is a number of the view's elements. */
  readInto(view, least, request) {
    const { stream } = this;
    stream.isDisturbed = true;
    if (stream.state === 'errored') request.onError(stream.error);
    else stream.source.readInto(view, least, request);
  }

  release() {
    const { stream } = this;
    if (stream === undefined) return;
    this.closed.rejectWith(() => invalidState('Reader released'));
    stream.source.release();
    stream.lock = undefined;
    this.stream = undefined;
    for (const request of this.requests.takeAll()) request.onError(invalidState('Releasing reader'));
  }
}

/** A request that gives what a reader's `read` does. One that is answered at once needs no resolving functions. */
class PromisedRead {
  promise;
  #resolve;
  #reject;

  /** To be called once the request has been made. */
  toPromise() {
    return (this.promise ??= new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    }));
  }

  #give(result) {
    if (this.promise === undefined) this.promise = Promise.resolve(result);
    else this.#resolve(result);
  }

  onChunk(value) {
    this.#give({ done: false, value });
  }

  onClose(value) {
    this.#give({ done: true, value });
  }

  onError(error) {
    if (this.promise === undefined) this.promise = Promise.reject(error);
    else this.#reject(error);
  }
}

module.exports = { PromisedRead, ReadLock, ReadableCore };
