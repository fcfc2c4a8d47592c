// `net.Server`, and the listening descriptor under it.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const native = binding('net');
const system = binding('process');
const EventEmitter = require('events');
const { coded, inherit, onAbort } = require('internal/errors');
const { Handle } = require('internal/handle');
const { Socket, checkPort, toOptions } = require('internal/net/socket');
const { AGAIN, errno, systemError } = require('internal/system-errors');

const BACKLOG = 4096;
/** A storm of connections must not starve those that are open. */
const ACCEPTS_PER_TURN = 64;
const RETRY_MS = 10;

/** A descriptor that is given up, when there are no others, to take a connection and close it. */
let spare = -1;

/** Listens on a `path`, or on a `port` of a numeric `host`; it throws if it cannot. It gives each descriptor to `accept`. */
class Listener {
  #handle;
  #accept;
  #path;

  constructor({ path, host, port, backlog, ipv6Only, reusePort, fd }, accept) {
    const attempt = (address) => {
      const own = native.create(path ? 0 : native.family(address), false);
      if (own < 0) return own;
      const settings = path ? {} : { reuseAddress: true, ipv6Only: Boolean(ipv6Only), reusePort: Boolean(reusePort) };
      for (const name of Object.keys(settings)) native.setOption(own, name, settings[name]);
      const status = native.bind(own, address, port) || native.listen(own, backlog || BACKLOG);
      if (status < 0) descriptors.close(own);
      return status || own;
    };
    let address = path ?? host ?? '::';
    let own = fd === undefined ? attempt(address) : descriptors.reopen(fd);
    if (!path && !host && (own === -errno.EAFNOSUPPORT || own === -errno.EADDRNOTAVAIL)) own = attempt((address = '0.0.0.0'));
    if (own < 0) throw systemError(own, 'listen', { address, port: port ?? -1 });
    if (spare < 0) spare = native.create(0, true);
    [this.#accept, this.#path, this.address] = [accept, path, path ?? native.localAddress(own)];
    this.#handle = new Handle(own, () => this.#acceptSome());
    this.#handle.setReading(true);
  }

  #acceptSome() {
    const handle = this.#handle;
    for (let count = 0; count < ACCEPTS_PER_TURN && handle.fd >= 0; count++) {
      const fd = native.accept(handle.fd);
      if (fd >= 0) {
        this.#accept(fd);
      } else if (fd === AGAIN) {
        return handle.drained();
      } else if (fd !== -errno.ECONNABORTED) {
        descriptors.close(spare);
        const refused = native.accept(handle.fd);
        descriptors.close(refused);
        spare = native.create(0, true);
        if (refused >= 0) continue;
        if (refused !== AGAIN) require('timers').setTimeout(() => handle.retry(), RETRY_MS).unref();
        return handle.drained();
      }
    }
    return undefined;
  }

  setReferenced(isReferenced) {
    this.#handle.setReferenced(isReferenced);
  }

  close() {
    this.#handle.close();
    if (this.#path && this.#path[0] !== '\0') require('fs').rmSync(this.#path, { force: true });
  }
}

function Server(options, onConnection) {
  if (!(this instanceof Server)) return new Server(options, onConnection);
  EventEmitter.call(this);
  if (typeof options === 'function') [options, onConnection] = [undefined, options];
  const { allowHalfOpen = false, pauseOnConnect = false, noDelay = false, keepAlive = false, keepAliveInitialDelay, highWaterMark } = options ?? {};
  Object.assign(this, { allowHalfOpen, pauseOnConnect, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
  Object.assign(this, { _handle: null, _connections: 0, _isReferenced: true, _attempt: undefined });
  if (onConnection) this.on('connection', onConnection);
}

function accept(server, fd) {
  if (server._connections >= server.maxConnections) {
    const { address: remoteAddress, port: remotePort, family: remoteFamily } = native.remoteAddress(fd) ?? {};
    descriptors.close(fd);
    return server.emit('drop', { remoteAddress, remotePort, remoteFamily });
  }
  const { allowHalfOpen, pauseOnConnect: pauseOnCreate, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark } = server;
  const socket = new Socket({ ownFd: fd, allowHalfOpen, pauseOnCreate, noDelay, keepAlive, keepAliveInitialDelay, highWaterMark });
  server._connections++;
  socket.server = socket._server = server;
  return server.emit('connection', socket);
}

function start(server, options) {
  const attempt = (server._attempt = {});
  const done = (error, listener) => {
    if (server._attempt !== attempt) return listener?.close();
    if (error) return nextTick(() => server.emit('error', error));
    (server._handle = listener).setReferenced(server._isReferenced);
    return nextTick(() => server._handle && server.emit('listening'));
  };
  const open = (host) => {
    const [where, take] = [{ ...options, host, signal: undefined }, (fd) => accept(server, fd)];
    const cluster = !options.exclusive && system.isLoaded('cluster') ? require('cluster') : undefined;
    if (cluster?.isWorker) return cluster._listen(where, server, take, done);
    try {
      return done(null, new Listener(where, take));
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
    const [options, callback] = toOptions(args);
    options.backlog ??= args.slice(1).find((argument) => typeof argument === 'number');
    if (options.port != null || !options.path) Object.assign(options, { port: checkPort(options.port ?? 0, 'options.port'), path: undefined });
    if (callback) this.once('listening', callback);
    if (options.signal) this.once('close', onAbort(options.signal, () => nextTick(() => this.close())));
    start(this, options);
    return this;
  },
  close(callback) {
    const errors = this._handle ? [] : [coded(Error, 'ERR_SERVER_NOT_RUNNING', 'Server is not running.')];
    if (callback) this.once('close', () => callback.apply(this, errors));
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
  async [Symbol.asyncDispose]() {
    if (this._handle) await new Promise((resolve) => this.close(resolve));
  },
});

module.exports = { Listener, Server };
