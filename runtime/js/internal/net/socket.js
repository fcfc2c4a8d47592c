// `net.Socket`: a descriptor as a stream. Pipes and terminals are sockets too.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const native = binding('net');
const { Buffer } = require('buffer');
const { Deadline } = require('internal/deadline');
const { activeChannels } = require('internal/diagnostics/active');
const { encodingNumber } = require('internal/encodings');
const { checkInteger, checkType, coded, inherit, invalidType, invalidValue, notImplemented, onAbort, outOfRange } = require('internal/errors');
const { Handle } = require('internal/handle');
const { Dialing, checkBlockList } = require('internal/net/dial');
const { Duplex } = require('internal/streams/duplex');
const { AGAIN, errno, systemError } = require('internal/system-errors');

/** A read from TCP that gives less has emptied the system's buffer. Other streams also stop short between their parts. */
const FULL_READ = 65536;
const LATIN1 = encodingNumber('latin1');
const NOT_DESTROYED = { destroyed: false, closed: false, closeEmitted: false, errored: null, errorEmitted: false, ended: false };

const closedEarly = () => coded(Error, 'ERR_SOCKET_CLOSED_BEFORE_CONNECTION', 'Socket closed before the connection was established');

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
  const { readable, writable, highWaterMark, readableHighWaterMark, writableHighWaterMark, encoding, allowHalfOpen = false } = options;
  for (const name of ['objectMode', 'readableObjectMode', 'writableObjectMode']) {
    if (options[name]) throw invalidValue(`options.${name}`, options[name], 'is not supported');
  }
  if (options.handle) throw notImplemented("The option 'handle' of net.Socket");
  const sizes = { highWaterMark, readableHighWaterMark, writableHighWaterMark };
  Duplex.call(this, { readable, writable, allowHalfOpen, encoding, emitClose: false, decodeStrings: false, ...sizes });
  this.connecting = false;
  this.bytesRead = 0;
  this.timeout = undefined;
  this.server = this._server = this._handle = this._host = null;
  /** What has left the stream's queue, whether or not the system has taken it. */
  this._bytesDispatched = 0;
  this._isReferenced = true;
  this._isTcp = false;
  this._idleness = this._dialing = undefined;
  this._blockList = checkBlockList(options.blockList, 'options.blockList');
  /** The callback of a write that the system has not taken whole. */
  this._unfinished = undefined;
  /** The options that are to be set once there is a connection, and what is to be done then. */
  this._settings = {};
  this._whenConnected = [];
  this._addresses = {};
  const fd = options.ownFd ?? (options.fd === undefined ? undefined : descriptors.reopen(checkInteger(options.fd, 'fd', 0, 2 ** 31 - 1)));
  if (fd < 0) throw systemError(fd, 'open');
  if (fd !== undefined) attach(this, fd);
  applyOptions(this, options);
  if (options.onread) readInto(this, options.onread);
  if (options.pauseOnCreate) this._readableState.flowing = false;
  else if (fd !== undefined && readable !== false && !options.manualStart) this.read(0);
}

/** Those that both the constructor and `connect` take. */
function applyOptions(socket, { noDelay, keepAlive, keepAliveInitialDelay = 0, typeOfService, signal }) {
  checkType(keepAliveInitialDelay, 'options.keepAliveInitialDelay', 'number');
  if (noDelay) socket.setNoDelay(true);
  if (keepAlive) socket.setKeepAlive(true, keepAliveInitialDelay);
  if (typeOfService !== undefined) socket.setTypeOfService(typeOfService);
  if (signal) socket.once('close', onAbort(signal, (error) => nextTick(() => socket.destroy(error))));
}

/** The option `onread`: what would be events of `data` goes through the program's own buffer to its callback. */
function readInto(socket, { buffer, callback }) {
  if (typeof callback !== 'function' || !(typeof buffer === 'function' || buffer instanceof Uint8Array)) return;
  const { emit } = socket;
  const nextRoom = () => (typeof buffer === 'function' ? buffer() : buffer);
  let room = nextRoom();
  socket.emit = function (name, ...args) {
    if (name !== 'data') return emit.call(this, name, ...args);
    let [rest] = args;
    while (rest.length > 0 && !this.destroyed && !this.isPaused()) {
      if (!(room?.length > 0)) return void this.destroy(systemError(-errno.ENOBUFS, 'read'));
      const count = rest.copy(room);
      rest = rest.subarray(count);
      if (callback.call(this, count, room) === false) this.pause();
      room = nextRoom();
    }
    if (rest.length > 0) this.unshift(rest);
    return true;
  };
  socket.resume();
}

function attach(socket, fd) {
  socket._handle = new Handle(fd, () => receive(socket));
  socket._handle.setReferenced(socket._isReferenced);
}

function receive(socket) {
  const handle = socket._handle;
  const bytes = descriptors.read(handle.fd, socket._isTcp);
  if (typeof bytes === 'number') return bytes === AGAIN ? handle.drained() : socket.destroy(systemError(bytes, 'read'));
  if (bytes.length === 0) {
    handle.setReading(false);
    socket.push(null);
    return socket.read(0);
  }
  if (bytes.length < FULL_READ && socket._isTcp && !handle.hasBoundary) handle.drained();
  socket.bytesRead += bytes.length;
  socket._touch();
  const state = socket._readableState;
  if (!state.flowing || state.length > 0 || state.decoder || socket._events.data === undefined) return socket.push(bytes) || handle.setReading(false);
  // The stream would pass the bytes on, and then spend a tick on asking for more.
  state.dataEmitted = true;
  return socket.emit('data', bytes);
}

/** What is left of `pieces` after `sent` bytes, as views. */
function restOf(pieces, sent) {
  const rest = [];
  for (let index = 0; index < pieces.length; index += 2) {
    const bytes = typeof pieces[index] === 'string' ? binding('text').encode(pieces[index], pieces[index + 1]) : pieces[index];
    if (sent < bytes.length) rest.push(bytes.subarray(sent));
    sent = Math.max(0, sent - bytes.length);
  }
  return rest;
}

/** Writes a `head` in Latin-1 and then `data`, past the stream's machinery. It returns false, having done nothing, if that has work to do. */
function writeAtOnce(socket, head, data, encoding, callback) {
  if (socket._isTcp !== true || socket._handle === null || socket.connecting || socket.write !== write || socket._write !== writeOne) return false;
  const state = socket._writableState;
  if (state.length > 0 || state.corked > 0 || state.ending || state.writing || state.errored) return false;
  const pieces = [head, LATIN1, data, encodingNumber(encoding)];
  const result = descriptors.write(socket._handle.fd, pieces, true);
  if (typeof result !== 'number') {
    socket._bytesDispatched += result[0];
    restOf(pieces, result[0]).forEach((bytes, index, rest) => socket.write(bytes, index === rest.length - 1 ? callback : undefined));
  } else if (result < 0) {
    socket.destroy(systemError(result, 'write'));
    if (callback) nextTick(callback, socket.errored);
  } else {
    socket._bytesDispatched += result;
    socket._touch();
    if (callback) nextTick(callback, null);
  }
  return true;
}

/** `pieces` alternates data and the number of its encoding. `isCounted` says that they are in `_bytesDispatched` already. */
function send(socket, pieces, callback, isCounted = false) {
  if (socket.connecting) {
    for (const bytes of restOf(pieces, 0)) socket._bytesDispatched += bytes.length;
    socket._unfinished = callback;
    // As in Node, the listeners that were added earlier run first. Destroying the socket meanwhile fails the write.
    return void socket.once('connect', () => socket._unfinished === callback && send(socket, pieces, callback, true));
  }
  socket._unfinished = undefined;
  if (!socket._handle) return callback(coded(Error, 'ERR_SOCKET_CLOSED', 'Socket is closed'));
  const result = descriptors.write(socket._handle.fd, pieces, socket._isTcp);
  if (typeof result === 'number' && result < 0) {
    // The peer may have answered and left while this write waited. libuv reads first, so there that answer is not lost.
    if (isCounted && socket._handle.isReading) receive(socket);
    return callback(systemError(result, 'write'));
  }
  socket._touch();
  if (typeof result === 'number') {
    if (!isCounted) socket._bytesDispatched += result;
    return callback();
  }
  const rest = restOf(pieces, result[0]);
  if (!isCounted) socket._bytesDispatched += rest.reduce((total, bytes) => total + bytes.length, result[0]);
  socket._unfinished = callback;
  return socket._handle.awaitWritable(() => send(socket, rest.flatMap((bytes) => [bytes, 0]), callback, true));
}

function writeOne(chunk, encoding, callback) {
  send(this, [chunk, encodingNumber(encoding)], callback);
}

function write(chunk, encoding, callback) {
  const hasPeerEnded = this._writableState.ending && this._readableState.endEmitted && !this.allowHalfOpen && this._readableState.enabled;
  if (!hasPeerEnded) return Duplex.prototype.write.call(this, chunk, encoding, callback);
  const error = Object.assign(new Error('This socket has been ended by the other party'), { code: 'EPIPE' });
  const then = typeof encoding === 'function' ? encoding : callback;
  if (typeof then === 'function') nextTick(then, error);
  this.destroy(error);
  return false;
}

function onConnected(socket) {
  socket.connecting = false;
  socket._dialing = undefined;
  for (const [name, value] of Object.entries(socket._settings)) native.setOption(socket._handle.fd, name, value);
  socket._touch();
  for (const action of socket._whenConnected.splice(0)) if (!socket.destroyed) action();
  socket.emit('connect');
  socket.emit('ready');
  if (!socket.isPaused()) socket.read(0);
}

/** Lets a socket that has closed connect again. It keeps its listeners, its encoding and whether it flows. */
function revive(socket) {
  const unread = { buffer: [], bufferIndex: 0, length: 0, reading: false, endEmitted: false, emittedReadable: false };
  Object.assign(socket._readableState, NOT_DESTROYED, unread);
  Object.assign(socket._writableState, NOT_DESTROYED, { ending: false, finalCalled: false, prefinished: false, finished: false });
  Object.assign(socket, { bytesRead: 0, _bytesDispatched: 0, _addresses: {}, _server: null, _host: null });
}

function setOption(socket, name, value) {
  if (socket._inner) setOption(socket._inner, name, value);
  else if (socket._handle && !socket.connecting) native.setOption(socket._handle.fd, name, value);
  else if (socket._settings) socket._settings[name] = value;
  return socket;
}

/** A TLS socket has the addresses of its `_inner` one. */
function addressOf(socket, side) {
  if (socket._handle && !socket.connecting) socket._addresses[side] ??= native[`${side}Address`](socket._handle.fd);
  return socket._inner ? addressOf(socket._inner, side) : socket._addresses?.[side];
}

function setReferenced(socket, isReferenced) {
  socket._isReferenced = isReferenced;
  if (socket._inner) socket._inner[isReferenced ? 'ref' : 'unref']?.();
  else socket._handle?.setReferenced(isReferenced);
  return socket;
}

inherit(Socket, Duplex, {
  connect(...args) {
    const [options, callback] = toOptions(args);
    const dialing = new Dialing(this, options, (fd) => attach(this, fd), () => onConnected(this));
    if (this.connecting || this._handle) {
      const error = systemError(this.connecting ? -errno.EALREADY : -errno.EISCONN, 'connect');
      nextTick(() => this.destroy(error));
      return this;
    }
    if (this.destroyed) revive(this);
    if (!options._isUnderTls) activeChannels.get('net.client.socket')?.publish({ socket: this });
    if (callback) this.once('connect', callback);
    this._blockList = checkBlockList(options.blockList, 'options.blockList') || this._blockList;
    this._isTcp = !options.path;
    this._dialing = dialing;
    this.connecting = true;
    applyOptions(this, options);
    this._touch();
    dialing.start();
    return this;
  },

  _touch() {
    this._idleness?.set(this.timeout);
  },
  _read() {
    if (this.connecting || !this._handle) this._whenConnected.push(() => this._read());
    else this._handle.setReading(true);
  },
  write,
  _write: writeOne,
  _writev(entries, callback) {
    const pieces = [];
    for (const { chunk, encoding } of entries) pieces.push(chunk, encodingNumber(encoding));
    send(this, pieces, callback);
  },
  _final(callback) {
    if (this.connecting) return void this._whenConnected.push(() => this._final(callback));
    return this._handle ? this._handle.shutdown(callback) : callback();
  },
  _destroy(error, callback) {
    const { _handle: handle, _unfinished: unfinished, connecting } = this;
    const closed = () => this.emit('close', Boolean(error));
    this._dialing?.stop();
    Object.assign(this, { connecting: false, _handle: null, _unfinished: undefined, _dialing: undefined, _whenConnected: [] });
    this._idleness?.stop();
    handle?.close(closed);
    callback(error);
    if (unfinished) nextTick(unfinished, error ?? (connecting ? closedEarly() : systemError(-errno.ECANCELED, 'write')));
    if (!handle) nextTick(closed);
    this._server?._release();
  },

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once('finish', () => this.destroy());
  },
  resetAndDestroy() {
    if (this.pending && !this.connecting) return this.destroy(coded(Error, 'ERR_SOCKET_CLOSED', 'Socket is closed'));
    return setOption(this, 'resetOnClose', 1).destroy();
  },
  setTimeout(delay, callback) {
    if (!(checkType(delay, 'msecs', 'number') >= 0 && delay < Infinity)) throw outOfRange('msecs', 'a non-negative finite number', delay);
    if (callback !== undefined) checkType(callback, 'callback', 'function');
    this.timeout = delay;
    if (this.destroyed) return this;
    if (delay > 0) this._idleness ??= new Deadline(() => this.emit('timeout'));
    this._touch();
    return callback ? this[delay > 0 ? 'once' : 'off']('timeout', callback) : this;
  },
  setNoDelay(enable = true) {
    return setOption(this, 'noDelay', Boolean(enable));
  },
  setKeepAlive(enable, initialDelay, interval, count) {
    if (typeof enable === 'object' && enable !== null) return this.setKeepAlive(enable.enable, enable.initialDelay, enable.interval, enable.count);
    if (enable && initialDelay >= 1000) setOption(this, 'keepAliveSeconds', initialDelay / 1000);
    if (enable && interval >= 1000) setOption(this, 'keepAliveInterval', interval / 1000);
    if (enable && count >= 1) setOption(this, 'keepAliveCount', count);
    // Each of those turns it on, so this comes last, even among the options that wait for a connection.
    delete (this._inner ?? this)._settings?.keepAlive;
    return setOption(this, 'keepAlive', Boolean(enable));
  },
  setTypeOfService(value) {
    if (Number.isNaN(value)) throw invalidType('tos', 'of type number', value);
    return setOption(this, 'typeOfService', checkInteger(value, 'tos', 0, 255));
  },
  getTypeOfService() {
    if (this._inner) return this._inner.getTypeOfService();
    if (!this._handle || this.connecting) return this._settings.typeOfService ?? 0;
    const value = native.getOption(this._handle.fd, 'typeOfService');
    if (value < 0) throw systemError(value, 'getTypeOfService');
    return value;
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
    return this.writableBuffer?.reduce((total, { chunk, encoding }) => total + Buffer.byteLength(chunk, encoding), this._bytesDispatched);
  },
  get bufferSize() {
    return this.destroyed ? undefined : this.writableLength;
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
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(options, callback);
}

module.exports = { Socket, connect, toOptions, writeAtOnce };
