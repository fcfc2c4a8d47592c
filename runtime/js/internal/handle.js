// A descriptor on the loop. The loop reports only changes, so a handle remembers that there may be more to read.
'use strict';

const descriptors = binding('descriptors');
const loop = binding('loop');
const net = binding('net');
const { systemError } = require('internal/system-errors');

/** The bits of `Readiness`. */
const [READABLE, WRITABLE, BOUNDARY] = [1, 2, 4];

/**
 * While it is reading, `onReadable()` is called once in each turn until it says `drained()`. After `awaitWritable(then)`,
 * `then` is called once.
 */
exports.Handle = class Handle {
  fd;
  onReadable;
  isReading = false;
  /** A short read may have left more: the end of the stream, or what follows TCP's urgent mark. */
  hasBoundary = false;
  #token;
  #mayHaveData = false;
  #isQueued = false;
  #onWritable;
  #isReferenced = true;
  #keepsAlive = true;

  constructor(fd, onReadable) {
    this.fd = fd;
    this.onReadable = onReadable;
    this.#token = descriptors.watch(fd, this.#onEvent, this);
    if (this.#token < 0) {
      descriptors.close(fd);
      throw systemError(this.#token, 'epoll_ctl');
    }
    this.#update();
  }

  /** As in libuv, a handle that waits for nothing lets the process end, and a write holds it in any case. */
  #update() {
    const keepsAlive = (this.isReading && this.#isReferenced) || this.#onWritable !== undefined;
    if (this.fd >= 0 && keepsAlive !== this.#keepsAlive) loop.setReferenced(this.#token, (this.#keepsAlive = keepsAlive));
  }

  #onEvent(ready) {
    if (ready & READABLE) this.#mayHaveData = true;
    if (ready & BOUNDARY) this.hasBoundary = true;
    const then = ready & WRITABLE ? this.#onWritable : undefined;
    if (then === undefined) return this.#read();
    this.#onWritable = undefined;
    this.#update();
    this.#readLater();
    return then();
  }

  #read() {
    try {
      if (this.isReading && this.#mayHaveData) this.onReadable();
    } finally {
      this.#readLater();
    }
  }

  #readLater() {
    if (!this.isReading || !this.#mayHaveData || this.#isQueued) return;
    this.#isQueued = true;
    loop.queuePending(this.#resume, this);
  }

  #resume() {
    this.#isQueued = false;
    this.#read();
  }

  drained() {
    this.#mayHaveData = false;
  }

  setReading(isReading) {
    if (this.isReading === isReading || this.fd < 0) return;
    this.isReading = isReading;
    this.#update();
    this.#readLater();
  }

  /** Reads again although nothing has changed, as after a lack of descriptors. */
  retry() {
    this.#mayHaveData = true;
    this.#readLater();
  }

  awaitWritable(then) {
    this.#onWritable = then;
    this.#update();
  }

  setReferenced(isReferenced) {
    this.#isReferenced = isReferenced;
    this.#update();
  }

  /** Ends the writing side. As in libuv, `then` is put off to a pending phase. Closing the handle first cancels it. */
  shutdown(then) {
    net.shutdown(this.fd);
    loop.queuePending(() => this.fd >= 0 && then(), undefined);
  }

  /** `then` runs in the close phase. */
  close(then) {
    if (this.fd >= 0) {
      loop.cancel(this.#token);
      descriptors.close(this.fd);
    }
    this.fd = -1;
    this.isReading = false;
    if (then) loop.queueClose(then, undefined);
  }
};
