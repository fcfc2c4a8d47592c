// The source of a stream of any values, and its `ReadableStreamDefaultController`.
'use strict';

const { checkInternal, defineInterface, invalidState } = require('internal/web/idl');
const { SizedQueue } = require('internal/web/streams/queue');
const { Source } = require('internal/web/streams/source');

class DefaultSource extends Source {
  #queue = new SizedQueue();
  #size;

  constructor(steps, { highWaterMark, size }) {
    super(steps, highWaterMark);
    this.#size = size;
  }

  get queuedSize() {
    return this.#queue.total;
  }

  clearQueue() {
    this.#queue.clear();
  }

  enqueue(chunk) {
    if (!this.isOpen) return;
    if (this.stream.hasRequests) this.stream.lock.requests.shift().onChunk(chunk);
    else this.#keep(chunk);
    this.pullIfNeeded();
  }

  #keep(chunk) {
    const size = this.#size;
    try {
      this.#queue.push(chunk, size === undefined ? 1 : size(chunk));
    } catch (error) {
      this.fail(error);
      throw error;
    }
  }

  close() {
    if (!this.isOpen) return;
    this.isClosing = true;
    if (this.#queue.isEmpty) this.finish();
  }

  read(request) {
    if (this.#queue.isEmpty) {
      this.stream.lock.requests.push(request);
      this.pullIfNeeded();
      return;
    }
    const chunk = this.#queue.shift();
    if (this.isClosing && this.#queue.isEmpty) this.finish();
    else this.pullIfNeeded();
    request.onChunk(chunk);
  }
}

class ReadableStreamDefaultController {
  #source;

  constructor(permit = undefined, source = undefined) {
    checkInternal(permit);
    this.#source = source;
  }

  get desiredSize() {
    return this.#source.desiredSize;
  }

  close() {
    if (!this.#source.isOpen) throw invalidState('Controller is already closed');
    this.#source.close();
  }

  enqueue(chunk = undefined) {
    if (!this.#source.isOpen) throw invalidState('Controller is already closed');
    this.#source.enqueue(chunk);
  }

  error(error = undefined) {
    this.#source.fail(error);
  }
}
defineInterface(ReadableStreamDefaultController, () => ({}));

module.exports = { DefaultSource, ReadableStreamDefaultController };
