// Files as streams.
'use strict';

const { nextTick } = binding('loop');
const fs = require('fs');
const { Buffer } = require('buffer');
const { checkInteger, checkSignal, checkType, coded, inherit, invalidThis, outOfRange } = require('internal/errors');
const { toOptions, toPath } = require('internal/fs/operations');
const { errorOrDestroy } = require('internal/streams/base');
const { Readable, Writable, finished } = require('stream');

/** What waits for the read or write that is under way. The file is not closed under it. */
const busy = Symbol('busy');
/** The functions by which it reaches the file: those of `fs`, or of the option `fs`. */
const calls = Symbol('calls');
const syncs = Symbol('syncs');
/** A write that takes nothing is tried again so many times. */
const MOST_RETRIES = 5;

/** Through a FileHandle, so that no call outlives its descriptor, whose number may then be another file's. */
function callsOn(handle, stream) {
  const giveBack = handle._lendTo(stream);
  const settle = (promise, callback, field) => promise.then((result) => nextTick(callback, null, result?.[field]), (error) => nextTick(callback, error));
  return {
    read: (_, bytes, offset, length, position, callback) => settle(handle.read(bytes, offset, length, position), callback, 'bytesRead'),
    write: (_, bytes, offset, length, position, callback) => settle(handle.write(bytes, offset, length, position), callback, 'bytesWritten'),
    fsync: (_, callback) => settle(handle.sync(), callback),
    close(_, callback) {
      giveBack();
      settle(handle.close(), callback);
    },
  };
}

/** `needed` names the functions that the stream calls while it is open. */
function prepare(stream, path, options, flags, needed) {
  const fd = options.fd?.fd ?? options.fd ?? null;
  const autoClose = options.autoClose ?? true;
  if (fd === null) Object.assign(stream, { path: toPath(path), flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  else checkInteger(fd, 'options.fd', 0, 2 ** 31 - 1);
  if (options.fs) {
    if (fd !== (options.fd ?? null)) throw coded(Error, 'ERR_METHOD_NOT_IMPLEMENTED', 'The FileHandle with fs method is not implemented');
    for (const name of [fd === null && 'open', autoClose && 'close', ...needed].filter(Boolean)) checkType(options.fs[name], `options.fs.${name}`, 'function');
  }
  const start = options.start === undefined ? undefined : checkInteger(options.start, 'start', 0);
  Object.assign(stream, { fd, start, pos: start, [busy]: undefined, [calls]: options.fs || fs });
  checkSignal(options.signal);
  const all = {};
  // Inherited options count too.
  for (const name in options) all[name] = options[name];
  return Object.assign(all, { autoDestroy: autoClose });
}

/** This comes last, since a handle would wait for ever for a stream whose constructor has thrown. */
function borrow(stream, { fd }) {
  if (fd?._lendTo) stream[calls] = callsOn(fd, stream);
}

function transfer(stream, method, bytes, then) {
  const waiting = (stream[busy] = []);
  const done = (error, count) => {
    stream[busy] = undefined;
    if (!error && stream.pos !== undefined) stream.pos += count;
    then(error, count);
    waiting[0]?.();
  };
  if (method === 'writev') stream[calls].writev(stream.fd, [bytes], stream.pos, done);
  else stream[calls][method](stream.fd, bytes, 0, bytes.length, stream.pos, done);
}

/** The functions of the option `fs` by which a stream may write. */
const writersIn = (functions) => (functions?.writev ? ['writev', functions.write && 'write'] : ['write']);

/** For a stream whose `open` the program has replaced, as graceful-fs does. That one tells its outcome by an event. */
function openByProgram(stream, callback) {
  const { emit } = stream;
  stream.emit = (name, ...args) => {
    if (name !== 'open' && name !== 'error') return emit.call(stream, name, ...args);
    stream.emit = emit;
    if (name === 'error') return callback(args[0]);
    callback();
    return stream.emit(name, ...args);
  };
  stream.open();
}

function write(stream, bytes, method, callback, retries = 0) {
  transfer(stream, method, bytes, (error, written) => {
    if (error && error.code !== 'EAGAIN') return callback(error);
    const count = error ? 0 : written;
    stream.bytesWritten += count;
    if (count === bytes.length || stream.destroyed) return callback();
    if (count === 0 && retries === MOST_RETRIES) return callback(error ?? coded(Error, 'ERR_SYSTEM_ERROR', 'write failed'));
    return write(stream, bytes.subarray(count), method, callback, count === 0 ? retries + 1 : 0);
  });
}

const shared = {
  /** The stream opens its file by itself. */
  open() {},
  _construct(callback) {
    if (this.fd !== null) return callback();
    if (this.open !== shared.open) return openByProgram(this, callback);
    return this[calls].open(this.path, this.flags, this.mode, (error, fd) => {
      if (error) return callback(error);
      this.fd = fd;
      callback();
      this.emit('open', fd);
      return this.emit('ready');
    });
  },
  _destroy(error, callback) {
    if (this[busy]) return void this[busy].push(() => this._destroy(error, callback));
    const { fd } = this;
    if (fd === null) return callback(error);
    const close = (earlier) => {
      this[calls].close(fd, (failure) => callback(error ?? earlier ?? failure));
      this.fd = null;
    };
    return this[syncs] ? this[calls].fsync(fd, close) : close();
  },
  get autoClose() {
    const state = this._writableState ?? this._readableState;
    if (state === undefined) throw invalidThis(this.constructor.name);
    return state.autoDestroy;
  },
  set autoClose(closes) {
    const state = this._writableState ?? this._readableState;
    if (state) state.autoDestroy = closes;
  },
  get pending() {
    return this.fd === null;
  },
};

function ReadStream(path, given) {
  if (!(this instanceof ReadStream)) return new ReadStream(path, given);
  const options = prepare(this, path, toOptions(given), 'r', ['read']);
  this.end = options.end === undefined || options.end === Infinity ? Infinity : checkInteger(options.end, 'end', 0);
  if (this.start > this.end) throw outOfRange('start', `<= "end" (here: ${this.end})`, this.start);
  this.bytesRead = 0;
  Readable.call(this, options);
  borrow(this, options);
}

inherit(ReadStream, Readable, shared, {
  _read(size) {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1)));
    if (buffer.length === 0) return void this.push(null);
    return transfer(this, 'read', buffer, (error, count) => {
      if (error) return errorOrDestroy(this, error);
      this.bytesRead += count;
      return this.push(count === 0 ? null : count === buffer.length ? buffer : Buffer.from(buffer.subarray(0, count)));
    });
  },
  close(callback) {
    if (callback) finished(this, callback);
    this.destroy();
  },
});

function WriteStream(path, given) {
  if (!(this instanceof WriteStream)) return new WriteStream(path, given);
  const settings = toOptions(given);
  this[syncs] = checkType(settings.flush ?? false, 'options.flush', 'boolean');
  const options = prepare(this, path, settings, 'w', [...writersIn(settings.fs), this[syncs] && 'fsync']);
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true, defaultEncoding: options.encoding ?? options.defaultEncoding });
  borrow(this, options);
}

inherit(WriteStream, Writable, shared, {
  _write(bytes, encoding, callback) {
    write(this, bytes, this[calls].write ? 'write' : 'writev', callback);
  },
  _writev(entries, callback) {
    write(this, Buffer.concat(entries.map((entry) => entry.chunk)), this[calls].writev ? 'writev' : 'write', callback);
  },
  close(callback) {
    if (callback && this.closed) return nextTick(callback);
    if (callback) this.once('close', callback);
    if (!this.autoClose) finished(this, () => this.destroy());
    return void this.end();
  },
  destroySoon: Writable.prototype.end,
});

module.exports = { ReadStream, WriteStream };
