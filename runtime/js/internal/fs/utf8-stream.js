// `fs.Utf8Stream`: a light writer for logs, which gathers small writes into larger ones.
'use strict';

const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const EventEmitter = require('events');
const fs = require('fs');
const { dirname } = require('path');
const timers = require('timers');
const { checkInteger, checkObject, checkOneOf, checkOptions, checkType, coded, invalidType, invalidValue } = require('internal/errors');

const USUAL_MOST_WRITTEN = 16384;
const LEAST_HIGH_WATER_MARK = 16387;
const RETRY_DELAY_MS = 100;
const TYPES = { sync: 'boolean', append: 'boolean', mkdir: 'boolean', fsync: 'boolean', retryEAGAIN: 'function' };
const CALLS = ['write', 'writeSync', 'fsync', 'fsyncSync', 'close', 'open', 'openSync', 'mkdir', 'mkdirSync'];

/** The event of a write that has ended, with no other after it. */
const idle = Symbol('idle');
const sleep = () => binding('descriptors').wait([], [], RETRY_DELAY_MS);

/** What is left of a piece after so many bytes. Text stays text unless the cut is inside a character. */
function restOf(piece, count) {
  if (!(count < Buffer.byteLength(piece))) return '';
  const rest = Buffer.from(piece).subarray(count);
  return typeof piece === 'string' && (rest[0] & 0xc0) !== 0x80 ? rest.toString() : rest;
}

class Utf8Stream extends EventEmitter {
  #settings;
  #calls;
  #fd = -1;
  #file;
  /** The piece that is being written, or that failed, and those after it. `#length` counts them all. */
  #current = '';
  #queue = [];
  #length = 0;
  #isWriting = false;
  #isOpening = false;
  #isReopening = false;
  #isEnding = false;
  #isDestroyed = false;
  #isFlushing = false;
  #drainsSoon = false;
  #timer;

  constructor(options = {}) {
    super();
    const { fd, dest, sync = false, append = true, mkdir = false, fsync = false, mode, contentMode = 'utf8', retryEAGAIN = () => true } = checkOptions(options, TYPES);
    const count = (name, usual) => checkInteger(options[name] || usual, `options.${name}`, 0, 2 ** 32 - 1);
    const minLength = count('minLength', 0);
    const maxWrite = count('maxWrite', USUAL_MOST_WRITTEN);
    const periodicFlush = count('periodicFlush', 0);
    if (minLength >= maxWrite) throw invalidValue('minLength', minLength, `should be smaller than maxWrite (${maxWrite})`);
    checkOneOf(contentMode, 'options.contentMode', ['buffer', 'utf8']);
    this.#settings = { sync, append, mkdir, fsync, mode, contentMode, retryEAGAIN, minLength, maxWrite, periodicFlush, maxLength: count('maxLength', 0) };
    const given = checkObject(options.fs ?? {}, 'options.fs');
    this.#calls = Object.fromEntries(CALLS.map((name) => [name, checkType(given[name] ?? fs[name], `options.fs.${name}`, 'function')]));
    const target = fd ?? dest;
    if (typeof target === 'number') {
      this.#fd = target;
      nextTick(() => this.emit('ready'));
    } else if (typeof target === 'string') {
      this.#open(target);
    } else {
      throw invalidType('fd', 'one of type number or string', target);
    }
    if (periodicFlush > 0) this.#timer = timers.setInterval(() => this.flush(), periodicFlush).unref();
  }

  static {
    for (const name of ['append', 'contentMode', 'fsync', 'maxLength', 'minLength', 'mkdir', 'mode', 'periodicFlush', 'sync']) {
      Object.defineProperty(this.prototype, name, { configurable: true, get() { return this.#settings[name]; } });
    }
  }

  get fd() {
    return this.#fd;
  }

  get file() {
    return this.#file;
  }

  get writing() {
    return this.#isWriting;
  }

  #checkAlive() {
    if (this.#isDestroyed) throw coded(Error, 'ERR_INVALID_STATE', 'Invalid state: Utf8Stream is destroyed');
  }

  #open(file) {
    const { sync, append, mkdir, mode } = this.#settings;
    const calls = this.#calls;
    const flags = append ? 'a' : 'w';
    this.#file = file;
    this.#isOpening = true;
    if (!sync) {
      const open = (error) => (error ? this.#opened(error) : calls.open(file, flags, mode, (failure, fd) => this.#opened(failure, fd)));
      return mkdir ? calls.mkdir(dirname(file), { recursive: true }, open) : open();
    }
    let fd;
    try {
      if (mkdir) calls.mkdirSync(dirname(file), { recursive: true });
      fd = calls.openSync(file, flags, mode);
    } catch (error) {
      this.#opened(error);
      throw error;
    }
    return this.#opened(null, fd);
  }

  #opened(error, fd) {
    const { sync, minLength } = this.#settings;
    const wasReopening = this.#isReopening;
    this.#isOpening = this.#isReopening = false;
    if (error) return sync ? nextTick(() => this.listenerCount('error') > 0 && this.emit('error', error)) : this.emit('error', error);
    if (this.#fd !== -1) this.#calls.close(this.#fd, (failure) => failure && this.emit('error', failure));
    this.#fd = fd;
    if (sync) nextTick(() => this.emit('ready'));
    else this.emit('ready');
    if (this.#isWriting || this.#isOpening || this.#isDestroyed) return undefined;
    if (this.#length > minLength || this.#isFlushing || this.#isEnding) return this.#pump();
    return wasReopening && this.#drainSoon();
  }

  #drainSoon() {
    if (this.#drainsSoon) return;
    this.#drainsSoon = true;
    nextTick(() => {
      this.#drainsSoon = false;
      this.emit('drain');
    });
  }

  #mayRetry(error, piece) {
    return (error.code === 'EAGAIN' || error.code === 'EBUSY') && this.#settings.retryEAGAIN(error, piece.length, this.#length - piece.length);
  }

  /** Writes the current piece, or the next, and goes on for as long as there is reason to. */
  #pump() {
    this.#isWriting = true;
    for (let goesOn = true; goesOn; ) {
      if (this.#current.length === 0) this.#current = this.#queue.shift() ?? '';
      const args = [this.#fd, this.#current];
      if (!this.#settings.sync) return this.#calls.write(...args, (error, count) => this.#wrote(error, count) && this.#pump());
      let count;
      let failure;
      try {
        count = this.#calls.writeSync(...args);
      } catch (error) {
        failure = error;
      }
      goesOn = this.#wrote(failure, count);
    }
    return undefined;
  }

  /** Returns whether to write again at once. */
  #wrote(error, count) {
    const { sync, fsync, minLength } = this.#settings;
    if (error && !this.#isDestroyed && this.#mayRetry(error, this.#current)) {
      if (sync) sleep();
      else timers.setTimeout(() => this.#pump(), RETRY_DELAY_MS);
      return sync;
    }
    if (!error) {
      this.emit('write', count);
      const rest = restOf(this.#current, count);
      this.#length -= this.#current.length - rest.length;
      this.#current = rest;
      if (rest.length > 0) return true;
      if (fsync) this.#calls.fsyncSync(this.#fd);
      const wantsAll = this.#isEnding || this.#isFlushing;
      if (!this.#isReopening && !this.#isDestroyed && this.#length > (wantsAll ? 0 : minLength)) return true;
    }
    this.#isWriting = false;
    if (error) this.emit('error', error);
    else if (this.#isReopening && !this.#isDestroyed) this.#open(this.#file);
    else if (this.#isEnding) this.destroy();
    else if (sync) this.#drainSoon();
    else this.emit('drain');
    this.emit(idle);
    return false;
  }

  write(data) {
    const { contentMode, maxLength, maxWrite, minLength } = this.#settings;
    this.#checkAlive();
    if (contentMode === 'utf8') checkType(data, 'data', 'string');
    else if (!Buffer.isBuffer(data)) throw invalidType('data', 'an instance of Buffer', data);
    const queue = this.#queue;
    if (maxLength > 0 && this.#length + data.length > maxLength) {
      this.emit('drop', data);
    } else {
      const last = queue.length - 1;
      if (last < 0 || queue[last].length + data.length > maxWrite) queue.push(data);
      else queue[last] = typeof data === 'string' && typeof queue[last] === 'string' ? queue[last] + data : Buffer.concat([queue[last], data].map((part) => Buffer.from(part)));
      this.#length += data.length;
      if (!this.#isWriting && !this.#isOpening && this.#length >= minLength) this.#pump();
    }
    return this.#length < Math.max(minLength, LEAST_HIGH_WATER_MARK);
  }

  flush(callback) {
    if (callback != null) checkType(callback, 'cb', 'function');
    try {
      this.#checkAlive();
    } catch (error) {
      if (!callback) throw error;
      return callback(error);
    }
    const done = (error) => {
      this.#isFlushing = false;
      this.off('drain', drained).off('error', done);
      callback?.(error?.code === 'EBADF' ? undefined : error);
    };
    const drained = () => (this.#settings.fsync || !callback ? done() : this.#calls.fsync(this.#fd, done));
    this.#isFlushing = true;
    this.once('drain', drained);
    if (callback) this.once('error', done);
    return void (this.#isWriting || this.#isOpening || this.#pump());
  }

  flushSync() {
    this.#checkAlive();
    if (this.#fd === -1) throw coded(Error, 'ERR_INVALID_STATE', 'Invalid state: Invalid file descriptor');
    const queue = this.#queue;
    if (!this.#isWriting && this.#current.length > 0) {
      queue.unshift(this.#current);
      this.#current = '';
    }
    while (queue.length > 0) {
      const [piece] = queue;
      try {
        queue[0] = restOf(piece, this.#calls.writeSync(this.#fd, piece));
      } catch (error) {
        if (!this.#mayRetry(error, piece)) throw error;
        sleep();
      }
      this.#length -= piece.length - queue[0].length;
      if (queue[0].length === 0) queue.shift();
    }
  }

  reopen(file) {
    this.#checkAlive();
    if (this.#isOpening) return void this.once('ready', () => this.reopen(file));
    if (this.#isEnding) return undefined;
    if (this.#file === undefined) throw coded(Error, 'ERR_OPERATION_FAILED', 'Operation failed: a stream that was given a descriptor cannot reopen it');
    this.#file = file || this.#file;
    this.#isReopening = true;
    return void (this.#isWriting || this.#open(this.#file));
  }

  end() {
    this.#checkAlive();
    if (this.#isOpening) return void this.once('ready', () => this.#isDestroyed || this.end());
    if (this.#isEnding) return undefined;
    this.#isEnding = true;
    if (this.#isWriting) return undefined;
    return void (this.#length > 0 && this.#fd !== -1 ? this.#pump() : this.destroy());
  }

  destroy() {
    if (this.#isDestroyed) return;
    this.#isDestroyed = true;
    this.#timer?.close();
    // The descriptor must outlive the call that uses it.
    if (this.#isOpening) this.once('ready', () => this.#close());
    else if (this.#isWriting) this.once(idle, () => this.#close());
    else this.#close();
  }

  #close() {
    const fd = this.#fd;
    const closed = (error) => {
      if (error) return this.emit('error', error);
      if (this.#isEnding) this.emit('finish');
      return this.emit('close');
    };
    const close = () => (fd === 1 || fd === 2 ? closed() : this.#calls.close(fd, closed));
    if (fd === -1) nextTick(closed);
    else if (this.#settings.fsync) nextTick(close);
    else this.#calls.fsync(fd, close);
  }

  [Symbol.dispose]() {
    this.destroy();
  }
}

exports.Utf8Stream = Utf8Stream;
