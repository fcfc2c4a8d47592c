// UDP sockets.
'use strict';

const { nextTick } = binding('loop');
const native = binding('net');
const { Buffer } = require('buffer');
const EventEmitter = require('events');
const { coded, defineMissing, invalidType, onAbort } = require('internal/errors');
const { Handle } = require('internal/handle');
const { checkPort } = require('internal/net/socket');
const { toBuffer } = require('internal/streams/base');
const { AGAIN, errno, systemError } = require('internal/system-errors');

const OPTIONS = {
  setBroadcast: 'broadcast', setTTL: 'ttl', setMulticastTTL: 'multicastTtl', setMulticastLoopback: 'multicastLoopback',
  addMembership: 'join', dropMembership: 'leave', setRecvBufferSize: 'receiveBufferSize', setSendBufferSize: 'sendBufferSize',
};

function toMessage(data) {
  const parts = (Array.isArray(data) ? data : [data]).map((part) => toBuffer(part));
  if (parts.includes(undefined)) throw invalidType('buffer', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
  return parts.length === 1 ? parts[0] : Buffer.concat(parts);
}

class Socket extends EventEmitter {
  #options;
  #family;
  #handle;
  #state = 'unbound';
  #isConnected = false;
  #isReferenced = true;
  /** What waits for the socket to be bound, and the sends that wait for room. */
  #afterBind = [];
  #outbox = [];

  constructor(options, listener) {
    super();
    this.#options = typeof options === 'object' && options !== null ? options : { type: options };
    this.type = this.#options.type;
    if (this.type !== 'udp4' && this.type !== 'udp6') throw coded(TypeError, 'ERR_SOCKET_BAD_TYPE', 'Bad socket type specified. Valid types are: udp4, udp6');
    this.#family = Number(this.type[3]);
    if (listener) this.on('message', listener);
    if (this.#options.signal) this.once('close', onAbort(this.#options.signal, () => nextTick(() => this.#state === 'closed' || this.close())));
  }

  static {
    for (const [method, name] of Object.entries(OPTIONS)) {
      this.prototype[method] = function (value) {
        const status = native.setOption(this.#check().#handle?.fd, name, value);
        if (status < 0) throw systemError(status, method);
      };
    }
  }

  #check() {
    if (this.#state === 'closed') throw coded(Error, 'ERR_SOCKET_DGRAM_NOT_RUNNING', 'Not running');
    return this;
  }

  #lookup(host, then) {
    const lookup = this.#options.lookup ?? require('dns').lookup;
    lookup(host || (this.#family === 4 ? '127.0.0.1' : '::1'), this.#family, (...args) => this.#state === 'closed' || then(...args));
  }

  #whenBound(action) {
    if (this.#check().#state === 'bound') return action();
    if (this.#state === 'unbound') this.bind(0);
    return void this.#afterBind.push(action);
  }

  bind(...args) {
    if (this.#check().#state !== 'unbound') throw coded(Error, 'ERR_SOCKET_ALREADY_BOUND', 'Socket is already bound');
    if (typeof args.at(-1) === 'function') this.once('listening', args.pop());
    const { port, address: host } = typeof args[0] === 'object' && args[0] !== null ? args[0] : { port: args[0], address: args[1] };
    const number = checkPort(port ?? 0);
    this.#state = 'binding';
    this.#lookup(host || (this.#family === 4 ? '0.0.0.0' : '::'), (error, address) => {
      const fd = error ? -1 : native.create(this.#family, true);
      const { reuseAddr, reusePort, ipv6Only } = this.#options;
      for (const [name, value] of Object.entries({ reuseAddress: reuseAddr, reusePort, ipv6Only })) if (value) native.setOption(fd, name, 1);
      const [status, waiting] = [fd < 0 ? fd : native.bind(fd, address, number), this.#afterBind.splice(0)];
      this.#state = status < 0 ? 'unbound' : 'bound';
      if (status < 0) {
        binding('descriptors').close(fd);
        return this.emit('error', error ?? systemError(status, 'bind', { address, port: number }));
      }
      this.#handle = new Handle(fd, () => this.#receive());
      this.#handle.setReferenced(this.#isReferenced);
      this.#handle.setReading(true);
      this.emit('listening');
      return waiting.forEach((action) => action());
    });
    return this;
  }

  #receive() {
    const [message, sender] = native.receiveFrom(this.#handle.fd);
    if (message === AGAIN) this.#handle.drained();
    else if (typeof message === 'number') this.emit('error', systemError(message, 'recvmsg'));
    else this.emit('message', message, { ...sender, size: message.length });
  }

  connect(port, host, callback) {
    if (typeof host === 'function') [host, callback] = [undefined, host];
    if (this.#isConnected) throw coded(Error, 'ERR_SOCKET_DGRAM_IS_CONNECTED', 'Already connected');
    checkPort(port);
    this.#whenBound(() => this.#lookup(host, (error, address) => {
      const status = error ? 0 : native.connect(this.#handle.fd, address, port);
      if (status < 0) error = systemError(status, 'connect', { address, port });
      if (error) return callback ? callback(error) : this.emit('error', error);
      this.#isConnected = true;
      if (callback) this.once('connect', callback);
      return this.emit('connect');
    }));
  }

  /** `(data[, offset, length][, port, host][, callback])` */
  send(data, ...args) {
    const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
    const hasRange = typeof args[1] === 'number';
    const message = hasRange ? toMessage(data).subarray(args[0], args[0] + args[1]) : toMessage(data);
    const [port, host] = hasRange ? args.slice(2) : args;
    const enqueue = (address) => this.#outbox.push({ message, address, port, callback }) === 1 && this.#flush();
    if (this.#check().#isConnected) return void enqueue(undefined);
    checkPort(port);
    return this.#whenBound(() => this.#lookup(host, (error, address) => {
      if (!error) enqueue(address);
      else if (callback) callback(error);
      else this.emit('error', error);
    }));
  }

  #flush() {
    for (; this.#outbox.length > 0; this.#outbox.shift()) {
      const { message, address, port, callback } = this.#outbox[0];
      const sent = native.sendTo(this.#handle.fd, address, port, message);
      if (sent === AGAIN) return this.#handle.awaitWritable(() => this.#flush());
      if (callback && sent < 0) nextTick(callback, systemError(sent, 'send', { address, port }));
      else if (callback) nextTick(callback, null, sent);
    }
    return undefined;
  }

  close(callback) {
    if (callback) this.once('close', callback);
    // What was sent before the socket was bound still goes out.
    if (this.#check().#afterBind.length > 0) return this.#afterBind.push(() => nextTick(() => this.close())) && this;
    this.#state = 'closed';
    this.#handle?.close();
    nextTick(() => this.emit('close'));
    return this;
  }

  address() {
    const address = native.localAddress(this.#check().#handle?.fd);
    if (!address) throw systemError(-errno.EBADF, 'getsockname');
    return address;
  }

  remoteAddress() {
    if (!this.#isConnected) throw coded(Error, 'ERR_SOCKET_DGRAM_NOT_CONNECTED', 'Not connected');
    return native.remoteAddress(this.#check().#handle.fd);
  }

  ref() {
    this.#handle?.setReferenced(true);
    this.#isReferenced = true;
    return this;
  }

  unref() {
    this.#handle?.setReferenced(false);
    this.#isReferenced = false;
    return this;
  }
}
defineMissing(Socket.prototype, 'dgram.Socket', 'disconnect setMulticastInterface getRecvBufferSize getSendBufferSize');

module.exports = { Socket, createSocket: (options, listener) => new Socket(options, listener) };
