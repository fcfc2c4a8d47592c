// Files as streams.
'use strict';

const fs = require('fs');
const { Buffer } = require('buffer');
const { checkInteger, inherit, outOfRange } = require('internal/errors');
const { toOptions, toPath } = require('internal/fs/operations');
const { Readable, Writable, finished } = require('stream');

/** What waits for the read or write that is under way. The file is not closed under it. */
const busy = Symbol('busy');
const handle = Symbol('handle');

function prepare(stream, path, options, flags) {
  const fd = options.fd?.fd ?? options.fd ?? null;
  if (fd === null) Object.assign(stream, { path: toPath(path), flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  const start = options.start === undefined ? undefined : checkInteger(options.start, 'start', 0);
  Object.assign(stream, { fd, start, pos: start, [busy]: undefined, [handle]: typeof options.fd === 'object' ? options.fd : undefined });
  return { ...options, autoDestroy: options.autoClose ?? true };
}

function transfer(stream, method, bytes, then) {
  const waiting = (stream[busy] = []);
  fs[method](stream.fd, bytes, 0, bytes.length, stream.pos, (error, count) => {
    stream[busy] = undefined;
    if (!error && stream.pos !== undefined) stream.pos += count;
    then(error, count);
    waiting[0]?.();
  });
}

const shared = {
  _construct(callback) {
    if (this.fd !== null) return callback();
    return fs.open(this.path, this.flags, this.mode, (error, fd) => {
      if (error) return callback(error);
      this.fd = fd;
      callback();
      this.emit('open', fd);
      return this.emit('ready');
    });
  },
  _destroy(error, callback) {
    if (this[busy]) return void this[busy].push(() => this._destroy(error, callback));
    const [fd, done] = [this.fd, (failure) => callback(failure ?? error)];
    this.fd = null;
    if (fd === null) return done();
    return this[handle] ? this[handle].close().then(() => done(), done) : fs.close(fd, done);
  },
  get pending() {
    return this.fd === null;
  },
};

function ReadStream(path, given) {
  if (!(this instanceof ReadStream)) return new ReadStream(path, given);
  const options = prepare(this, path, toOptions(given), 'r');
  this.end = options.end === undefined || options.end === Infinity ? Infinity : checkInteger(options.end, 'end', 0);
  if (this.start > this.end) throw outOfRange('start', `<= "end" (here: ${this.end})`, this.start);
  this.bytesRead = 0;
  Readable.call(this, options);
}

inherit(ReadStream, Readable, shared, {
  _read(size) {
    const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1)));
    if (buffer.length === 0) return void this.push(null);
    return transfer(this, 'read', buffer, (error, count) => {
      if (error) return this.destroy(error);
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
  const options = prepare(this, path, toOptions(given), 'w');
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true, defaultEncoding: options.encoding });
}

inherit(WriteStream, Writable, shared, {
  _write(bytes, encoding, callback) {
    transfer(this, 'write', bytes, (error, count) => {
      if (error) return callback(error);
      this.bytesWritten += count;
      return count < bytes.length && !this.destroyed ? this._write(bytes.subarray(count), encoding, callback) : callback();
    });
  },
  _writev(entries, callback) {
    this._write(Buffer.concat(entries.map((entry) => entry.chunk)), 'buffer', callback);
  },
  close(callback) {
    if (callback && this.closed) return binding('loop').nextTick(callback);
    if (callback) this.once('close', callback);
    if (!this._writableState.autoDestroy) this.once('finish', () => this.destroy());
    return void this.end();
  },
  destroySoon: Writable.prototype.end,
});

module.exports = { ReadStream, WriteStream };
