// The source of a stream of bytes, which can fill a reader's own buffer.
//
// A buffer has one owner at a time: whoever hands one over finds it detached. Each read that brought a buffer is a `Target`, and
// they are filled in order. While there is a target that a reader waits for, the queue is empty.
'use strict';

const { invalidState } = require('internal/web/idl');
const { Queue } = require('internal/web/streams/queue');
const { Source } = require('internal/web/streams/source');

/** Takes over the buffer under a view. */
function takeBytes({ buffer, byteOffset, byteLength }) {
  return new Uint8Array(buffer.transferToFixedLength(), byteOffset, byteLength);
}

class Target {
  filled = 0;
  /** Its reader has gone, so what it gets goes to the queue. */
  isOrphan = false;

  /** `bytes` becomes a view of the class `View` once it has `least` of its elements. */
  constructor(bytes, View, least) {
    this.bytes = bytes;
    this.View = View;
    this.elementSize = View.BYTES_PER_ELEMENT ?? 1;
    this.leastBytes = least * this.elementSize;
    // The program may detach the buffer, which then has no sizes.
    this.offset = bytes.byteOffset;
    this.length = bytes.length;
    this.bufferSize = bytes.buffer.byteLength;
  }

  /** Goes on in `buffer`, which nobody else can then write to. */
  moveTo(buffer) {
    this.bytes = new Uint8Array(buffer.transferToFixedLength(), this.offset, this.length);
  }

  toView() {
    return new this.View(this.bytes.buffer, this.offset, this.filled / this.elementSize);
  }
}

class ByteSource extends Source {
  queuedSize = 0;
  targets = new Queue();
  /** What the controller has shown of the first target. Its `target` is taken away when it is outdated. */
  offer;
  #queue = new Queue();
  /** How much of the first chunk has been read. */
  #skipped = 0;
  #chunkSize;

  /** With a `chunkSize`, a read that brings no buffer is given one. */
  constructor(steps, highWaterMark, chunkSize) {
    super(steps, highWaterMark);
    this.#chunkSize = chunkSize;
  }

  clearQueue() {
    this.#withdrawOffer();
    this.targets.takeAll();
    this.#queue.takeAll();
    this.queuedSize = 0;
  }

  #withdrawOffer() {
    if (this.offer !== undefined) this.offer.target = undefined;
    this.offer = undefined;
  }

  #keep(bytes) {
    this.#queue.push(bytes);
    this.queuedSize += bytes.length;
  }

  /** Up to `most` bytes from the first chunk. */
  #take(most) {
    const chunk = this.#queue.first;
    const start = this.#skipped;
    const end = Math.min(chunk.length, start + most);
    this.queuedSize -= end - start;
    this.#skipped = end < chunk.length ? end : 0;
    if (end === chunk.length) this.#queue.shift();
    return end - start === chunk.length ? chunk : chunk.subarray(start, end);
  }

  /** `bytes` is a Uint8Array that nobody else has. */
  enqueue(bytes) {
    if (!this.isOpen) return;
    const target = this.targets.first;
    if (target !== undefined) {
      if (target.bytes.buffer.detached) throw invalidState('Destination ArrayBuffer is detached');
      this.#withdrawOffer();
      target.moveTo(target.bytes.buffer);
      if (target.isOrphan) this.#requeueOrphan();
    }
    this.#keep(bytes);
    this.#serve();
    this.pullIfNeeded();
  }

  #requeueOrphan() {
    const { bytes, filled } = this.targets.shift();
    if (filled > 0) this.#keep(bytes.slice(0, filled));
  }

  /** Answers what requests the queue can. */
  #serve() {
    const { stream } = this;
    if (stream.lock?.isByob) return this.#takeFilledTargets().forEach((target) => this.#deliver(target));
    while (stream.hasRequests && this.queuedSize > 0) {
      // The request needs the buffer that was made for it no more.
      if (this.targets.length > 0) this.targets.shift();
      this.#answerFromQueue(stream.lock.requests.shift());
    }
  }

  /** All are taken before any is delivered, since delivering may run the program's code. */
  #takeFilledTargets() {
    const filled = [];
    while (this.targets.length > 0 && this.queuedSize > 0 && this.#fill(this.targets.first)) filled.push(this.targets.shift());
    return filled;
  }

  /** Returns whether the target has enough. Then it has whole elements. */
  #fill(target) {
    const most = Math.min(target.filled + this.queuedSize, target.length);
    const whole = most - (most % target.elementSize);
    const isEnough = whole >= target.leastBytes;
    const end = isEnough ? whole : most;
    while (target.filled < end) {
      const piece = this.#take(end - target.filled);
      target.bytes.set(piece, target.filled);
      target.filled += piece.length;
    }
    return isEnough;
  }

  #deliver(target) {
    const { stream } = this;
    if (!stream.hasRequests) return;
    const request = stream.lock.requests.shift();
    if (stream.state === 'closed') request.onClose(target.toView());
    else request.onChunk(target.toView());
  }

  #afterTaking() {
    if (this.queuedSize === 0 && this.isClosing) this.finish();
    else this.pullIfNeeded();
  }

  #answerFromQueue(request) {
    const bytes = this.#take(Infinity);
    this.#afterTaking();
    request.onChunk(bytes);
  }

  close() {
    if (!this.isOpen) return;
    if (this.queuedSize > 0) {
      this.isClosing = true;
      return;
    }
    const target = this.targets.first;
    if (target !== undefined && target.filled % target.elementSize !== 0) {
      const error = invalidState('Partial read');
      this.fail(error);
      throw error;
    }
    this.finish();
  }

  /** Closes, and gives back the buffer of a read that waits, as a program's source must do by itself. */
  end() {
    try {
      this.close();
    } catch {
      // The stream has the error.
    }
    if (this.stream.state === 'closed' && this.targets.length > 0) this.respond(0, this.targets.first.bytes.buffer);
  }

  read(request) {
    if (this.queuedSize > 0) return this.#answerFromQueue(request);
    try {
      if (this.#chunkSize !== undefined) this.targets.push(new Target(new Uint8Array(this.#chunkSize), Uint8Array, 1));
    } catch (error) {
      return request.onError(error);
    }
    this.stream.lock.requests.push(request);
    this.pullIfNeeded();
  }

  readInto(view, least, request) {
    const { stream } = this;
    let target;
    try {
      target = new Target(takeBytes(view), globalThis[view[Symbol.toStringTag]], least);
    } catch (error) {
      return request.onError(error);
    }
    const isFirst = this.targets.length === 0;
    if (isFirst && stream.state === 'closed') return request.onClose(target.toView());
    if (isFirst && this.queuedSize > 0) {
      if (this.#fill(target)) {
        this.#afterTaking();
        return request.onChunk(target.toView());
      }
      if (this.isClosing) {
        this.fail(invalidState('Partial read'));
        return request.onError(stream.error);
      }
    }
    this.targets.push(target);
    stream.lock.requests.push(request);
    if (isFirst) this.pullIfNeeded();
  }

  /** The program has written `count` bytes to the first target, whose buffer is now `buffer`. */
  respond(count, buffer) {
    const { stream, targets } = this;
    const target = targets.first;
    target.moveTo(buffer);
    this.#withdrawOffer();
    if (stream.state === 'closed') {
      if (target.isOrphan) targets.shift();
      while (stream.hasRequests) this.#deliver(targets.shift());
      return;
    }
    target.filled += count;
    if (target.isOrphan) {
      this.#requeueOrphan();
      this.#serve();
    } else if (target.filled >= target.leastBytes) {
      targets.shift();
      const whole = target.filled - (target.filled % target.elementSize);
      if (whole < target.filled) this.#keep(target.bytes.slice(whole, target.filled));
      target.filled = whole;
      for (const each of [target, ...this.#takeFilledTargets()]) this.#deliver(each);
    }
    this.pullIfNeeded();
  }

  /** The program may be writing to the first target, so that stays. */
  release() {
    const [first] = this.targets.takeAll();
    if (first === undefined) return;
    first.isOrphan = true;
    this.targets.push(first);
  }
}

module.exports = { ByteSource, takeBytes };
