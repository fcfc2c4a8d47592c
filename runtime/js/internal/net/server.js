// `net.Server`.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const native = binding('net');
const system = binding('process');
const EventEmitter = require('events');
const { activeChannels } = require('internal/diagnostics/active');
const { checkType, coded, inherit, invalidValue, notImplemented, onAbort } = require('internal/errors');
const { checkBlockList, checkPort, isBlocked } = require('internal/net/dial');
const { Listener, openListening } = require('internal/net/listener');
const { Socket, toOptions } = require('internal/net/socket');

function Server(options, onConnection) {
  if (!(this instanceof Server)) return new Server(options, onConnection);
  EventEmitter.call(this);
  if (typeof options === 'function') [options, onConnection] = [undefined, options];
  const { allowHalfOpen = false, pauseOnConnect = false, noDelay = false, keepAlive = false } = checkType(options ?? {}, 'options', 'object');
  Object.assign(this, { allowHalfOpen, pauseOnConnect, noDelay, keepAlive, highWaterMark: options?.highWaterMark });
  this.keepAliveInitialDelay = checkType(options?.keepAliveInitialDelay ?? 0, 'options.keepAliveInitialDelay', 'number');
  this.blockList = checkBlockList(options?.blockList, 'options.blockList');
  Object.assign(this, { _handle: null, _connections: 0, _isReferenced: true, _attempt: undefined });
  if (onConnection) this.on('connection', onConnection);
}

function drop(server, fd) {
  const ends = {};
  for (const side of ['local', 'remote']) {
    const { address, port, family } = native[`${side}Address`](fd) ?? {};
    Object.assign(ends, { [`${side}Address`]: address, [`${side}Port`]: port, [`${side}Family`]: family });
  }
  descriptors.close(fd);
  server.emit('drop', ends.localAddress && ends);
}

function accept(server, fd) {
  if (server._connections >= (server.maxConnections ?? Infinity)) return drop(server, fd);
  const isTcp = typeof server._handle?.address === 'object';
  const isPath = typeof server._handle?.address === 'string';
  if (server.blockList && !isPath && isBlocked(server.blockList, native.remoteAddress(fd)?.address)) return descriptors.close(fd);
  const { allowHalfOpen, pauseOnConnect: pauseOnCreate, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark } = server;
  const socket = new Socket({ ownFd: fd, allowHalfOpen, pauseOnCreate, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
  socket._isTcp = isTcp;
  server._connections++;
  socket.server = socket._server = server;
  server.emit('connection', socket);
  return activeChannels.get('net.server.socket')?.publish({ socket });
}

/** The arguments of `listen` as options that name one place: an `fd`, a `path` or a `port`. */
function toPlace(args) {
  const [options, callback] = toOptions(args);
  const { backlog, host, ipv6Only, reusePort, readableAll, writableAll, signal, path } = options;
  if (typeof path === 'string' && path[0] === '\0' && (readableAll || writableAll)) throw invalidValue('options', options, 'cannot set readableAll or writableAll for an abstract socket');
  if (options.handle) throw notImplemented("The option 'handle' of listen");
  const place = { backlog: backlog ?? args.slice(1).find((argument) => typeof argument === 'number'), exclusive: options.exclusive || reusePort };
  const port = options.port ?? 0;
  const fd = args[0]?._handle?.fd ?? args[0]?.fd;
  if (typeof fd === 'number' && fd >= 0) Object.assign(place, { fd, isBorrowed: args[0]._handle !== undefined });
  else if (typeof path === 'string' && path && options.port == null) Object.assign(place, { path, readableAll, writableAll });
  else if ('port' in options && ['number', 'string'].includes(typeof port)) Object.assign(place, { port: checkPort(port, 'options.port'), host, ipv6Only, reusePort });
  else throw invalidValue('options', options, 'port' in options || 'path' in options ? undefined : 'must have the property "port" or "path"');
  return { options, place, signal, callback };
}

function start(server, options) {
  const attempt = (server._attempt = {});
  const done = (error, listener) => {
    if (server._attempt !== attempt) return listener?.close();
    activeChannels.get(`tracing:net.server.listen:${error ? 'error' : 'asyncEnd'}`)?.publish(error ? { server, error } : { server });
    if (error) return nextTick(() => server.emit('error', error));
    (server._handle = listener).setReferenced(server._isReferenced);
    return nextTick(() => server._handle && server.emit('listening'));
  };
  const open = (host) => {
    const where = { ...options, host };
    const take = (fd) => accept(server, fd);
    const cluster = !options.exclusive && !options.isBorrowed && system.isLoaded('cluster') ? require('cluster') : undefined;
    if (cluster?.isWorker) return cluster._listen(where, server, take, done);
    try {
      return done(null, new Listener(openListening(where), where.path, take));
    } catch (error) {
      return done(error);
    }
  };
  // With a host, Node listens only after a look-up, which always takes a tick.
  if (!options.host) open(undefined);
  else require('dns').lookup(options.host, (error, address) => (error ? done(error) : open(address)));
}

inherit(Server, EventEmitter, {
  listen(...args) {
    if (this._handle) throw coded(Error, 'ERR_SERVER_ALREADY_LISTEN', 'Listen method has been called more than once without closing.');
    const { options, place, signal, callback } = toPlace(args);
    activeChannels.get('tracing:net.server.listen:asyncStart')?.publish({ server: this, options });
    if (callback) this.once('listening', callback);
    if (signal) this.once('close', onAbort(signal, () => nextTick(() => this.close())));
    start(this, place);
    return this;
  },
  close(callback) {
    const errors = this._handle ? [] : [coded(Error, 'ERR_SERVER_NOT_RUNNING', 'Server is not running.')];
    if (typeof callback === 'function') this.once('close', () => callback.apply(this, errors));
    this._handle?.close();
    Object.assign(this, { _handle: null, _attempt: undefined });
    this._connections++;
    this._release();
    return this;
  },
  /** A connection has ended. */
  _release() {
    if (--this._connections === 0 && !this._handle) nextTick(() => this.emit('close'));
  },
  address() {
    const address = this._handle?.address ?? null;
    return typeof address === 'object' && address ? { ...address } : address;
  },
  getConnections(callback) {
    nextTick(callback, null, this._connections);
    return this;
  },
  ref() {
    this._isReferenced = true;
    this._handle?.setReferenced(true);
    return this;
  },
  unref() {
    this._isReferenced = false;
    this._handle?.setReferenced(false);
    return this;
  },
  get listening() {
    return this._handle !== null;
  },
  [Symbol.for('nodejs.rejection')](error, event, socket) {
    if (event === 'connection' || event === 'secureConnection') socket.destroy(error);
    else this.emit('error', error);
  },
  async [Symbol.asyncDispose]() {
    if (this._handle) await new Promise((resolve) => this.close(resolve));
  },
});

module.exports = { Server };
