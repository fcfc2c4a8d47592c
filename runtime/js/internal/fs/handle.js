// `FileHandle`.
'use strict';

const EventEmitter = require('events');
const fs = require('fs');
const { operations, runAsPromise, setTracked } = require('internal/fs/operations');

const ON_DESCRIPTORS = { stat: 'fstat', chmod: 'fchmod', chown: 'fchown', utimes: 'futimes', truncate: 'ftruncate', sync: 'fsync', datasync: 'fdatasync' };
const TRANSFERS = ['read', 'write', 'readv', 'writev'];

class FileHandle extends EventEmitter {
  /** The calls that must end before it closes. */
  #pending = new Set();
  /** The streams that must end before it closes, each with a promise of that. */
  #streams = new Map();
  #closing;
  #hasWebStream = false;

  constructor(fd) {
    super();
    this.fd = fd;
  }

  static {
    const define = (name, call) => {
      this.prototype[name] = function (...args) {
        if (this.fd === -1) return Promise.reject(Object.assign(new Error('file closed'), { code: 'EBADF', syscall: ON_DESCRIPTORS[name] ?? name }));
        const result = call(this.fd, ...args).finally(() => this.#pending.delete(result));
        this.#pending.add(result);
        return result;
      };
    };
    for (const [name, operation] of Object.entries(ON_DESCRIPTORS)) define(name, (...args) => runAsPromise(() => operations[operation](...args)));
    for (const name of ['readFile', 'writeFile', 'appendFile']) define(name, (...args) => fs.promises[name](...args));
    for (const name of TRANSFERS) define(name, fs[name][Symbol.for('nodejs.util.promisify.custom')]);
  }

  /** The stream is closed before the handle. Returns a function by which it says that it needs the handle no more. */
  _lendTo(stream) {
    const { promise, resolve } = Promise.withResolvers();
    this.#streams.set(stream, promise);
    return () => {
      this.#streams.delete(stream);
      resolve();
    };
  }

  /** These three are for a transfer to another thread. */
  get _isBusy() {
    return this.fd === -1 || this.#closing !== undefined || this.#pending.size + this.#streams.size > 0 || this.#hasWebStream;
  }

  _giveUp() {
    const { fd } = this;
    setTracked(fd, false);
    this.fd = -1;
    this.#closing = Promise.resolve();
    return fd;
  }

  static _adopt(fd) {
    setTracked(fd, true);
    return new FileHandle(fd);
  }

  close() {
    return (this.#closing ??= this.#close());
  }

  async #close() {
    if (this.#streams.size > 0) {
      // By then, a stream that closes the handle in turn finds that under way.
      await undefined;
      for (const stream of this.#streams.keys()) stream.close();
      await Promise.all(this.#streams.values());
    }
    const { fd } = this;
    this.fd = -1;
    await Promise.allSettled(this.#pending);
    await runAsPromise(() => operations.close(fd));
    this.emit('close');
  }

  createReadStream(options) {
    return fs.createReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options) {
    return fs.createWriteStream(undefined, { ...options, fd: this });
  }

  readableWebStream(options) {
    this.#hasWebStream = true;
    return require('internal/web/streams/file').streamOfFile(this, options);
  }

  readLines(options) {
    return require('readline').createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

module.exports = { FileHandle, ON_DESCRIPTORS, TRANSFERS };
