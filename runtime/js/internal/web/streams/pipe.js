// A pipe from a readable core to a writable one. It carries the end and the errors of each to the other.
'use strict';

const { queueMicrotask } = binding('loop');
const { ignore, invalidState } = require('internal/web/idl');
const { ReadLock } = require('internal/web/streams/readable-core');
const { WriteLock } = require('internal/web/streams/writable-core');

/** It is the request of each of its reads and writes. */
class Pipe {
  result = Promise.withResolvers();
  #from;
  #to;
  #reader;
  #writer;
  #options;
  #isReading = false;
  #isStopping = false;
  /** The chunk that has been read, until the next microtask. */
  #chunk;
  /** Chunks that were read and whose writes have not finished, and what waits for them. */
  #unwritten = 0;
  #whenWritten;

  constructor(from, to, options) {
    this.#from = from;
    this.#to = to;
    this.#options = options;
    this.#reader = new ReadLock(from);
    this.#writer = new WriteLock(to);
    from.isDisturbed = true;
  }

  start() {
    const from = this.#from;
    const to = this.#to;
    const { signal } = this.#options;
    if (signal?.aborted) return this.#onAbort();
    signal?.addEventListener('abort', this.#onAbort);
    if (from.state === 'errored') return this.#onSourceError(from.error);
    if (to.state === 'errored') return this.#onSinkError(to.error);
    if (from.state === 'closed') return this.#onSourceEnd();
    if (to.isClosing || to.state === 'closed') return this.#onSinkError(invalidState('Destination WritableStream is closed'));
    this.#reader.closed.promise.then(() => this.#onSourceEnd(), (error) => this.#onSourceError(error));
    this.#writer.closed.promise.catch((error) => this.#onSinkError(error));
    this.#writer.onReady = () => this.#read();
    queueMicrotask(this.#writer.onReady);
  }

  #read() {
    if (this.#isReading || this.#isStopping || this.#to.hasBackpressure || this.#to.state !== 'writable') return;
    this.#isReading = true;
    this.#reader.read(this);
  }

  /** The sink must not run inside the source's `enqueue`. */
  onChunk(chunk) {
    this.#chunk = chunk;
    this.#unwritten++;
    queueMicrotask(this.#write);
  }

  onClose() {}

  onError() {}

  #write = () => {
    const chunk = this.#chunk;
    this.#chunk = undefined;
    this.#isReading = false;
    this.#to.write(chunk, this.#to.measure(chunk), this);
    this.#read();
  };

  resolve() {
    if (--this.#unwritten === 0 && this.#whenWritten !== undefined) queueMicrotask(this.#whenWritten);
  }

  reject() {
    this.resolve();
  }

  #onAbort = () => {
    const { preventAbort, preventCancel, signal } = this.#options;
    const error = signal.reason;
    const abort = () => !preventAbort && this.#to.state === 'writable' && this.#to.abort(error);
    const cancel = () => !preventCancel && this.#from.state === 'readable' && this.#from.cancel(error);
    this.#stop(() => Promise.all([abort(), cancel()]), { error });
  };

  #onSourceError(error) {
    this.#stop(this.#options.preventAbort ? ignore : () => this.#to.abort(error), { error });
  }

  #onSinkError(error) {
    this.#stop(this.#options.preventCancel ? ignore : () => this.#from.cancel(error), { error });
  }

  #onSourceEnd() {
    const to = this.#to;
    const close = () => {
      if (to.isClosing || to.state === 'closed') return undefined;
      return to.state === 'errored' ? Promise.reject(to.error) : to.close();
    };
    this.#stop(this.#options.preventClose ? ignore : close, undefined);
  }

  /** Lets the writes finish, and then does `action`. `failure` has the `error` that has stopped the pipe, if one has. */
  #stop(action, failure) {
    if (this.#isStopping) return;
    this.#isStopping = true;
    const act = () => {
      if (this.#unwritten > 0) return;
      this.#whenWritten = undefined;
      Promise.resolve(action()).then(() => this.#finish(failure), (error) => this.#finish({ error }));
    };
    this.#whenWritten = act;
    act();
  }

  #finish(failure) {
    this.#writer.release();
    this.#reader.release();
    this.#options.signal?.removeEventListener('abort', this.#onAbort);
    if (failure) this.result.reject(failure.error);
    else this.result.resolve();
  }
}

exports.pipe = (from, to, options) => {
  const pipe = new Pipe(from, to, options);
  pipe.start();
  return pipe.result.promise;
};
