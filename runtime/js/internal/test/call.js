// One call of a test's function or of a hook. It ends once: by its result, or by whatever stops it first.
'use strict';

const { AsyncLocalStorage } = require('async_hooks');
// A test may replace these with mocks.
const { clearTimeout, setTimeout } = require('timers');
const { failure } = require('internal/test/failure');

/** The call that has led to the code that is running. */
const calls = new AsyncLocalStorage();
/** Those that have not ended, oldest first. */
const pending = new Set();

class Call {
  #resolve;
  #timer;
  #stopListening;

  /** `origin` is the test or the hook: it has a `timeout`, a `signal`, a `location` and a `label`. */
  constructor(test, origin) {
    this.test = test;
    this.origin = origin;
    /** Gives the failure, or `undefined`. */
    this.outcome = new Promise((resolve) => (this.#resolve = resolve));
  }

  get isPending() {
    return pending.has(this);
  }

  /** A function that takes one more argument than `context` gets a callback. `rest()` may wait for more before the call ends. */
  start(body, context, rest) {
    const { signal, timeout } = this.origin;
    pending.add(this);
    if (timeout < Infinity) this.#timer = setTimeout(() => this.end(failure(`test timed out after ${timeout}ms`, 'testTimeoutFailure')), timeout).unref();
    const abort = () => this.end(failure(signal.reason, 'testAborted'));
    signal?.addEventListener('abort', abort);
    this.#stopListening = () => signal?.removeEventListener('abort', abort);
    if (signal?.aborted) abort();
    else calls.run(this, () => this.#invoke(body, context)).then(rest).then(() => this.end(), (error) => this.end(failure(error, 'testCodeFailure')));
    return this.outcome;
  }

  async #invoke(body, context) {
    if (body.length !== 2) return body.call(context, context);
    const { promise, resolve, reject } = Promise.withResolvers();
    let isCalled = false;
    const done = (error) => {
      if (isCalled) throw failure('callback invoked multiple times', 'multipleCallbackInvocations');
      isCalled = true;
      if (error) reject(error);
      else resolve();
    };
    const result = body.call(context, context, done);
    if (result instanceof Promise) {
      this.end(failure('passed a callback but also returned a Promise', 'callbackAndPromisePresent'));
      return Promise.allSettled([result, promise]);
    }
    return promise;
  }

  end(error) {
    if (!pending.delete(this)) return;
    clearTimeout(this.#timer);
    this.#stopListening();
    this.#resolve(error);
  }
}

module.exports = { Call, calls, pending };
