// The queues of the web's streams.
'use strict';

const { coded } = require('internal/errors');

/** First in, first out, in a ring whose size is a power of two. */
class Queue {
  length = 0;
  #items = [undefined, undefined];
  #start = 0;

  get first() {
    return this.#items[this.#start];
  }

  push(item) {
    if (this.length === this.#items.length) this.#grow();
    this.#items[(this.#start + this.length++) & (this.#items.length - 1)] = item;
  }

  #grow() {
    const items = this.#items.slice(this.#start).concat(this.#items.slice(0, this.#start));
    for (let count = 0; count < this.length; count++) items.push(undefined);
    this.#items = items;
    this.#start = 0;
  }

  shift() {
    const item = this.#items[this.#start];
    this.#items[this.#start] = undefined;
    this.#start = (this.#start + 1) & (this.#items.length - 1);
    this.length--;
    return item;
  }

  takeAll() {
    const items = [];
    while (this.length > 0) items.push(this.shift());
    return items;
  }
}

/** Chunks, each with the size that a strategy has given it. */
class SizedQueue {
  total = 0;
  /** Each chunk is followed by its size. */
  #entries = new Queue();

  get isEmpty() {
    return this.#entries.length === 0;
  }

  get first() {
    return this.#entries.first;
  }

  push(chunk, given) {
    const size = +given;
    if (!(size >= 0 && size < Infinity)) throw coded(RangeError, 'ERR_INVALID_ARG_VALUE', `The argument 'size' is invalid. Received ${size}`);
    this.#entries.push(chunk);
    this.#entries.push(size);
    this.total += size;
  }

  shift() {
    const chunk = this.#entries.shift();
    // Rounding may take it below zero.
    this.total = Math.max(0, this.total - this.#entries.shift());
    return chunk;
  }

  clear() {
    this.#entries.takeAll();
    this.total = 0;
  }
}

module.exports = { Queue, SizedQueue };
