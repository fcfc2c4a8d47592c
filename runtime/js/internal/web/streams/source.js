// What both kinds of source share: starting, and pulling one time at once while the queue has room.
'use strict';

const { whenSettled } = require('internal/web/idl');
const { ReadableCore } = require('internal/web/streams/readable-core');

/**
 * `steps` may have `start(source)`, `pull(source)` and `cancel(reason)`, each of which may give a promise. Only `start` may throw.
 * A subclass has `queuedSize` and `clearQueue()`.
 */
exports.Source = class Source {
  stream = new ReadableCore();
  isClosing = false;
  #steps;
  #highWaterMark;
  #isStarted = false;
  #isPulling = false;
  #pullsAgain = false;
  #fail = (error) => this.fail(error);
  #pulled = () => {
    this.#isPulling = false;
    if (!this.#pullsAgain) return;
    this.#pullsAgain = false;
    this.pullIfNeeded();
  };

  constructor(steps, highWaterMark) {
    this.#steps = steps;
    this.#highWaterMark = highWaterMark;
    this.stream.source = this;
  }

  start() {
    const started = () => {
      this.#isStarted = true;
      this.pullIfNeeded();
    };
    const result = this.#steps.start?.(this);
    (result === undefined ? Promise.resolve() : new Promise((resolve) => resolve(result))).then(started, this.#fail);
    return this;
  }

  get isOpen() {
    return !this.isClosing && this.stream.state === 'readable';
  }

  get desiredSize() {
    const { state } = this.stream;
    if (state === 'readable') return this.#highWaterMark - this.queuedSize;
    return state === 'closed' ? 0 : null;
  }

  get wantsChunks() {
    return this.isOpen && this.#isStarted && (this.stream.hasRequests || this.#highWaterMark > this.queuedSize);
  }

  pullIfNeeded() {
    if (!this.wantsChunks || this.#steps.pull === undefined) return;
    if (this.#isPulling) {
      this.#pullsAgain = true;
      return;
    }
    this.#isPulling = true;
    whenSettled(this.#steps.pull(this), this.#pulled, this.#fail);
  }

  /** The queue is empty, and nothing more will come. */
  finish() {
    this.#steps = undefined;
    this.stream.close();
  }

  fail(error) {
    if (this.stream.state !== 'readable') return;
    this.clearQueue();
    this.#steps = undefined;
    this.stream.fail(error);
  }

  cancel(reason) {
    const steps = this.#steps;
    this.clearQueue();
    this.#steps = undefined;
    return Promise.resolve(steps.cancel?.(reason));
  }

  /** The stream's lock is going. */
  release() {}
};
