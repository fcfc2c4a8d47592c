// `net.Socket`: a descriptor as a stream. Pipes and terminals are sockets too.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const native = binding('net');
const { Buffer } = require('buffer');
const { Deadline } = require('internal/deadline');
const { encodingNumber } = require('internal/encodings');
const { checkType, coded, inherit, onAbort } = require('internal/errors');
const { Handle } = require('internal/handle');
const { Duplex } = require('internal/streams/duplex');
const { AGAIN, errno, systemError } = require('internal/system-errors');

/** A read that gives less has emptied the system's buffer. */
const FULL_READ = 65536;

function checkPort(port, name = 'Port') {
  const isNumeral = typeof port === 'number' || (typeof port === 'string' && port.trim() !== '');
  if (isNumeral && Number.isInteger(+port) && port >= 0 && port <= 65535) return +port;
  throw coded(RangeError, 'ERR_SOCKET_BAD_PORT', `${name} should be >= 0 and < 65536. Received ${port}.`);
}

/** `(options)`, `(path)` or `(port, host)`, and then perhaps a callback, as options and that callback. */
function toOptions(args) {
  const [first, second] = args;
  const callback = args.findLast((argument) => typeof argument === 'function');
  if (typeof first === 'object' && first !== null) return [{ ...first }, callback];
  if (typeof first === 'string' && !(Number(first) >= 0)) return [{ path: first }, callback];
  return [{ port: first === callback ? undefined : first, host: typeof second === 'string' ? second : undefined }, callback];
}

/** The option `ownFd` is a descriptor that the engine has already, and `fd` one of the program's. */
function Socket(options = {}) {
  if (!(this instanceof Socket)) return new Socket(options);
  const { readable, writable, highWaterMark, signal, allowHalfOpen = false } = options;
  Duplex.call(this, { readable, writable, highWaterMark, signal, allowHalfOpen, emitClose: false, decodeStrings: false });
  this.connecting = false;
  this.bytesRead = 0;
  this.timeout = undefined;
  this.server = this._server = this._handle = null;
  this._bytesDispatched = 0;
  this._isReferenced = true;
  this._idleness = undefined;
  /** The callback of a write that the system has not taken whole. */
  this._unfinished = undefined;
  /** What is to be set once there is a connection. */
  this._settings = [];
  this._addresses = {};
  const fd = options.ownFd ?? (options.fd === undefined ? undefined : descriptors.reopen(options.fd));
  if (fd < 0) throw systemError(fd, 'open');
  if (fd !== undefined) attach(this, fd);
  if (options.noDelay) this.setNoDelay(true);
  if (options.keepAlive) this.setKeepAlive(true, options.keepAliveInitialDelay);
  if (options.pauseOnCreate) this._readableState.flowing = false;
  else if (fd !== undefined && readable !== false && !options.manualStart) this.read(0);
}

function attach(socket, fd) {
  socket._handle = new Handle(fd, () => receive(socket));
  socket._handle.setReferenced(socket._isReferenced);
}

function receive(socket) {
  const handle = socket._handle;
  const bytes = descriptors.read(handle.fd);
  if (typeof bytes === 'number') return bytes === AGAIN ? handle.drained() : socket.destroy(systemError(bytes, 'read'));
  if (bytes.length === 0) {
    handle.setReading(false);
    socket.push(null);
    return socket.read(0);
  }
  // A terminal gives a line at a time.
  if (bytes.length < FULL_READ && !handle.hasEnded && !socket.isTTY) handle.drained();
  socket.bytesRead += bytes.length;
  socket._touch();
  return socket.push(bytes) || handle.setReading(false);
}

/** `pieces` alternates data and the number of its encoding. */
function send(socket, pieces, callback) {
  if (socket.connecting) {
    socket._unfinished = callback;
    return void socket.once('connect', () => socket.destroyed || send(socket, pieces, callback));
  }
  socket._unfinished = undefined;
  if (!socket._handle) return callback(coded(Error, 'ERR_SOCKET_CLOSED', 'Socket is closed'));
  const result = descriptors.write(socket._handle.fd, pieces);
  if (typeof result === 'number' && result < 0) return callback(systemError(result, 'write'));
  socket._touch();
  socket._bytesDispatched += typeof result === 'number' ? result : result[0];
  if (typeof result === 'number') return callback();
  const rest = [];
  for (let index = 0, sent = result[0]; index < pieces.length; index += 2) {
    const bytes = typeof pieces[index] === 'string' ? binding('bytes').encode(pieces[index], pieces[index + 1]) : pieces[index];
    if (sent < bytes.length) rest.push(bytes.subarray(sent), 0);
    sent = Math.max(0, sent - bytes.length);
  }
  socket._unfinished = callback;
  return socket._handle.awaitWritable(() => send(socket, rest, callback));
}

/** Tries each of `targets` in turn. A target is an `address` with a `port`, unless it is a path. */
function dial(socket, targets, options, errors = []) {
  if (socket.destroyed) return undefined;
  const target = targets[errors.length];
  const fail = (status, syscall = 'connect') => {
    socket._handle?.close();
    socket._handle = null;
    errors.push(systemError(status, syscall, target));
    if (errors.length < targets.length) dial(socket, targets, options, errors);
    else socket.destroy(errors.length === 1 ? errors[0] : Object.assign(new AggregateError(errors, ''), { code: errors[0].code }));
  };
  const family = target.port === undefined ? 0 : native.family(target.address);
  const fd = native.create(family, false);
  if (fd < 0) return nextTick(fail, fd);
  const { localAddress, localPort } = options;
  const bound = localAddress || localPort ? native.bind(fd, localAddress ?? (family === 4 ? '0.0.0.0' : '::'), localPort ?? 0) : 0;
  const status = bound || native.connect(fd, target.address, target.port);
  attach(socket, fd);
  if (status < 0 && status !== -errno.EINPROGRESS) return nextTick(fail, status, bound ? 'bind' : 'connect');
  return socket._handle.awaitWritable(() => {
    const outcome = native.takeError(fd);
    if (outcome < 0) return fail(outcome);
    socket.connecting = false;
    for (const [name, value] of socket._settings.splice(0)) native.setOption(fd, name, value);
    socket._touch();
    socket.emit('connect');
    socket.emit('ready');
    return socket.isPaused() || socket.read(0);
  });
}

function setOption(socket, name, value) {
  if (socket._inner) setOption(socket._inner, name, value);
  else if (socket._handle && !socket.connecting) native.setOption(socket._handle.fd, name, value);
  else socket._settings?.push([name, value]);
  return socket;
}

/** A TLS socket has the addresses of its `_inner` one. */
function addressOf(socket, side) {
  if (socket._handle && !socket.connecting) socket._addresses[side] ??= native[`${side}Address`](socket._handle.fd);
  return socket._inner ? addressOf(socket._inner, side) : socket._addresses?.[side];
}

function setReferenced(socket, isReferenced) {
  socket._isReferenced = isReferenced;
  (socket._inner ?? socket)._handle?.setReferenced(isReferenced);
  return socket;
}

inherit(Socket, Duplex, {
  connect(...args) {
    const [options, callback] = toOptions(args);
    const { path, lookup = require('dns').lookup } = options;
    if (!path && options.port === undefined) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "options" or "port" or "path" argument must be specified');
    const [host, port] = [options.host || 'localhost', path ? undefined : checkPort(options.port)];
    if (this.destroyed) {
      require('internal/streams/readable').initialize(this, { emitClose: false }, true);
      require('internal/streams/writable').initialize(this, { emitClose: false, decodeStrings: false }, true);
      this._addresses = {};
      if (this.listenerCount('data') > 0) this.resume();
    }
    if (callback) this.once('connect', callback);
    this.connecting = true;
    if (path || native.family(host)) {
      nextTick(dial, this, [path ? { address: path } : { address: host, port }], options);
      return this;
    }
    lookup(host, { family: options.family ?? 0, all: true }, (error, found, family) => {
      const all = Array.isArray(found) ? found : [{ address: found, family }];
      this.emit('lookup', error, all[0].address, all[0].family, host);
      if (error) this.destroy(error);
      else dial(this, all.map(({ address }) => ({ address, port })), options);
    });
    return this;
  },

  _touch() {
    this._idleness?.set(this.timeout);
  },
  _read() {
    if (this.connecting) this.once('connect', () => this._read());
    else this._handle?.setReading(true);
  },
  _write(chunk, encoding, callback) {
    send(this, [chunk, encodingNumber(encoding)], callback);
  },
  _writev(entries, callback) {
    const pieces = [];
    for (const { chunk, encoding } of entries) pieces.push(chunk, encodingNumber(encoding));
    send(this, pieces, callback);
  },
  _final(callback) {
    if (this.connecting) return void this.once('connect', () => this._final(callback));
    if (this._handle) native.shutdown(this._handle.fd);
    return callback();
  },
  _destroy(error, callback) {
    const [handle, unfinished, closed] = [this._handle, this._unfinished, () => this.emit('close', Boolean(error))];
    Object.assign(this, { connecting: false, _handle: null, _unfinished: undefined });
    this._idleness?.stop();
    handle?.close(closed);
    callback(error);
    if (unfinished) nextTick(unfinished, error ?? systemError(-errno.ECANCELED, 'write'));
    if (!handle) nextTick(closed);
    this._server?._release();
  },

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', () => this.destroy());
  },
  resetAndDestroy() {
    return setOption(this, 'resetOnClose', 1).destroy();
  },
  setTimeout(delay, callback) {
    this.timeout = checkType(delay, 'msecs', 'number');
    if (this.destroyed) return this;
    if (delay > 0) this._idleness ??= new Deadline(() => this.emit('timeout'));
    this._touch();
    return callback ? this[delay > 0 ? 'once' : 'off']('timeout', callback) : this;
  },
  setNoDelay(enable = true) {
    return setOption(this, 'noDelay', Boolean(enable));
  },
  setKeepAlive(enable = false, delay = 0) {
    return enable && delay >= 1000 ? setOption(this, 'keepAliveSeconds', delay / 1000) : setOption(this, 'keepAlive', Boolean(enable));
  },
  ref() {
    return setReferenced(this, true);
  },
  unref() {
    return setReferenced(this, false);
  },
  address() {
    return addressOf(this, 'local') ?? {};
  },

  get bytesWritten() {
    return this.writableBuffer.reduce((total, { chunk, encoding }) => total + Buffer.byteLength(chunk, encoding), this._bytesDispatched);
  },
  get bufferSize() {
    return this.writableLength;
  },
  get pending() {
    return !(this._inner ?? this._handle) || this.connecting;
  },
  get readyState() {
    if (this.connecting) return 'opening';
    return this.readable ? (this.writable ? 'open' : 'readOnly') : this.writable ? 'writeOnly' : 'closed';
  },
});

for (const side of ['local', 'remote']) {
  for (const part of ['Address', 'Port', 'Family']) {
    Object.defineProperty(Socket.prototype, side + part, { configurable: true, get() { return addressOf(this, side)?.[part.toLowerCase()]; } });
  }
}

function connect(...args) {
  const [options, callback] = toOptions(args);
  const socket = new Socket({ ...options, signal: undefined });
  if (options.signal) socket.once('close', onAbort(options.signal, (error) => nextTick(() => socket.destroy(error))));
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(options, callback);
}

module.exports = { Socket, checkPort, connect, toOptions };
