// UDP sockets.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const native = binding('net');
const { Buffer } = require('buffer');
const EventEmitter = require('events');
const { activeChannels } = require('internal/diagnostics/active');
const { checkInteger, checkType, coded, defineMissing, invalidType, notImplemented, onAbort } = require('internal/errors');
const { Handle } = require('internal/handle');
const { blockedError, checkBlockList, checkPort, isBlocked } = require('internal/net/dial');
const { openDatagram } = require('internal/net/listener');
const { toBuffer } = require('internal/streams/base');
const { AGAIN, errno, systemError } = require('internal/system-errors');

const ANY = { 4: '0.0.0.0', 6: '::' };
const LOOPBACK = { 4: '127.0.0.1', 6: '::1' };
const MOST_HOPS = 255;
const alreadyConnected = () => coded(Error, 'ERR_SOCKET_DGRAM_IS_CONNECTED', 'Already connected');
const outOfBounds = (name) => coded(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', `"${name}" is outside of buffer bounds`);

function toMessage(data) {
  const parts = (Array.isArray(data) ? data : [data]).map((part) => toBuffer(part));
  if (parts.includes(undefined)) throw invalidType(Array.isArray(data) ? 'buffer list arguments' : 'buffer', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
  return parts.length === 1 ? parts[0] : Buffer.concat(parts);
}

function slice(message, offset, length) {
  if (offset >>> 0 > message.length) throw outOfBounds('offset');
  if ((offset >>> 0) + (length >>> 0) > message.length) throw outOfBounds('length');
  return message.subarray(offset >>> 0, (offset >>> 0) + (length >>> 0));
}

function checkStatus(status, syscall) {
  if (status < 0) throw systemError(status, syscall);
  return status;
}

class Socket extends EventEmitter {
  #options;
  #family;
  #handle;
  #state = 'unbound';
  /** `none`, `connecting` or `connected`. */
  #peer = 'none';
  #isReferenced = true;
  /** What waits for the socket to be bound, and the sends that wait for room. */
  #afterBind = [];
  #outbox = [];

  constructor(options, listener) {
    super();
    this.#options = typeof options === 'object' && options !== null ? { ...options } : { type: options };
    const { type, lookup, signal } = this.#options;
    if (type !== 'udp4' && type !== 'udp6') throw coded(TypeError, 'ERR_SOCKET_BAD_TYPE', 'Bad socket type specified. Valid types are: udp4, udp6');
    if (lookup !== undefined) checkType(lookup, 'lookup', 'function');
    for (const name of ['recvBufferSize', 'sendBufferSize']) checkInteger(this.#options[name] ?? 0, `options.${name}`, 0, 2 ** 32 - 1);
    for (const name of ['receiveBlockList', 'sendBlockList']) checkBlockList(this.#options[name], `options.${name}`);
    this.type = type;
    this.#family = Number(type[3]);
    if (listener) this.on('message', listener);
    if (signal) this.once('close', onAbort(signal, () => nextTick(() => this.#state === 'closed' || this.close())));
    activeChannels.get('udp.socket')?.publish({ socket: this });
  }

  #check() {
    if (this.#state === 'closed') throw coded(Error, 'ERR_SOCKET_DGRAM_NOT_RUNNING', 'Not running');
    return this;
  }

  get #fd() {
    return this.#check().#handle?.fd;
  }

  #lookup(host, then) {
    const lookup = this.#options.lookup ?? require('dns').lookup;
    lookup(host, this.#family, (...args) => this.#state === 'closed' || then(...args));
  }

  /** Finds where to send to. An address that is blocked is an error. */
  #findPeer(host, then) {
    if (host != null) checkType(host, 'address', 'string');
    this.#whenBound(() => this.#lookup(host || LOOPBACK[this.#family], (error, address) => {
      then(error || (isBlocked(this.#options.sendBlockList, address) ? blockedError(address) : null), address);
    }));
  }

  #whenBound(action) {
    if (this.#check().#state === 'bound') return action();
    if (this.#state === 'unbound') this.bind({ port: 0, exclusive: true });
    return this.#state === 'bound' ? action() : void this.#afterBind.push(action);
  }

  #place(host, port, fd) {
    const { type, reuseAddr, reusePort, ipv6Only } = this.#options;
    return { type, host, port, fd, reuseAddress: reuseAddr, reusePort, ipv6Only };
  }

  /** For sending it to another process. */
  get _descriptor() {
    return this.#handle?.fd;
  }

  bind(...args) {
    if (this.#check().#state !== 'unbound') throw coded(Error, 'ERR_SOCKET_ALREADY_BOUND', 'Socket is already bound');
    if (typeof args.at(-1) === 'function') this.once('listening', args.pop());
    const { port, address, exclusive, fd } = typeof args[0] === 'object' && args[0] !== null ? args[0] : { port: args[0], address: args[1] };
    const number = checkPort(port ?? 0);
    this.#state = 'binding';
    this.#lookup(address || ANY[this.#family], (error, host) => {
      if (error) return this.#onBound(error);
      const place = this.#place(host, number, fd);
      const cluster = !exclusive && !place.reusePort && binding('process').isLoaded('cluster') ? require('cluster') : undefined;
      if (cluster?.isWorker) return cluster._listen(place, this, undefined, (failure, share) => this.#onBound(failure, share));
      let own;
      try {
        own = openDatagram(place);
      } catch (failure) {
        return this.#onBound(failure);
      }
      return this.#onBound(null, { fd: own });
    });
    return this;
  }

  /** `leave` tells a cluster's primary that this socket no longer shares the descriptor. */
  #onBound(error, { fd, leave } = {}) {
    if (this.#state === 'closed') {
      descriptors.close(fd);
      return leave?.();
    }
    const waiting = this.#afterBind.splice(0);
    this.#state = error ? 'unbound' : 'bound';
    if (error) return this.emit('error', error);
    if (leave) this.prependOnceListener('close', leave);
    this.#handle = new Handle(fd, () => this.#receive());
    this.#handle.setReferenced(this.#isReferenced);
    this.#handle.setReading(true);
    if (this.#options.recvBufferSize) this.setRecvBufferSize(this.#options.recvBufferSize);
    if (this.#options.sendBufferSize) this.setSendBufferSize(this.#options.sendBufferSize);
    this.emit('listening');
    return waiting.forEach((action) => action());
  }

  #receive() {
    const [message, sender] = native.receiveFrom(this.#handle.fd);
    if (message === AGAIN) this.#handle.drained();
    else if (typeof message === 'number') this.emit('error', systemError(message, 'recvmsg'));
    else if (!isBlocked(this.#options.receiveBlockList, sender?.address)) this.emit('message', message, { ...sender, size: message.length });
  }

  connect(port, host, callback) {
    if (typeof host === 'function') [host, callback] = [undefined, host];
    checkPort(port, 'Port', 1);
    if (this.#peer !== 'none') throw alreadyConnected();
    this.#peer = 'connecting';
    this.#findPeer(host, (error, address) => {
      const status = error ? 0 : native.connect(this.#fd, address, port);
      if (status < 0) error = systemError(status, 'connect', { address, port });
      this.#peer = error ? 'none' : 'connected';
      if (error) return callback ? callback(error) : this.emit('error', error);
      if (callback) this.once('connect', callback);
      return this.emit('connect');
    });
  }

  #checkConnected() {
    if (this.#check().#peer !== 'connected') throw coded(Error, 'ERR_SOCKET_DGRAM_NOT_CONNECTED', 'Not connected');
    return this;
  }

  disconnect() {
    checkStatus(native.disconnect(this.#checkConnected().#fd), 'connect');
    this.#peer = 'none';
  }

  /** `(data[, offset, length][, port, host][, callback])` */
  send(data, ...args) {
    const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
    const hasRange = typeof args[1] === 'number' && (this.#peer === 'connected' || args.length > 2);
    const message = hasRange ? slice(toMessage(data), args[0], args[1]) : toMessage(data);
    const [port, host] = hasRange ? args.slice(2) : args;
    const enqueue = (address) => this.#outbox.push({ message, address, port, callback }) === 1 && this.#flush();
    if (this.#check().#peer === 'connected') {
      if (port || host) throw alreadyConnected();
      return void enqueue(undefined);
    }
    checkPort(port, 'Port', 1);
    return this.#findPeer(host, (error, address) => {
      if (!error) enqueue(address);
      else if (callback) callback(error);
      else if (error.code !== 'ERR_IP_BLOCKED') this.emit('error', error);
    });
  }

  sendto(data, offset, length, port, host, callback) {
    for (const [name, value] of Object.entries({ offset, length, port })) checkType(value, name, 'number');
    this.send(data, offset, length, port, checkType(host, 'address', 'string'), callback);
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
    if (typeof callback === 'function') this.once('close', callback);
    // What was sent before the socket was bound still goes out.
    if (this.#check().#afterBind.length > 0) return this.#afterBind.push(() => nextTick(() => this.close())) && this;
    this.#state = 'closed';
    this.#handle?.close();
    nextTick(() => this.emit('close'));
    return this;
  }

  async [Symbol.asyncDispose]() {
    if (this.#state !== 'closed') await new Promise((resolve) => this.close(resolve));
  }

  address() {
    const address = native.localAddress(this.#fd);
    if (!address) throw systemError(-errno.EBADF, 'getsockname');
    return address;
  }

  remoteAddress() {
    return native.remoteAddress(this.#checkConnected().#fd);
  }

  setBroadcast(isOn) {
    checkStatus(native.setOption(this.#fd, 'broadcast', Boolean(isOn)), 'setBroadcast');
  }

  setMulticastLoopback(isOn) {
    checkStatus(native.setOption(this.#fd, 'multicastLoopback', Boolean(isOn)), 'setMulticastLoopback');
    return isOn;
  }

  #setHops(name, hops, least, syscall) {
    const fits = checkType(hops, 'ttl', 'number') >= least && hops <= MOST_HOPS;
    checkStatus(fits ? native.setOption(this.#fd, name, hops) : -errno.EINVAL, syscall);
    return hops;
  }

  setTTL(hops) {
    return this.#setHops('ttl', hops, 1, 'setTTL');
  }

  setMulticastTTL(hops) {
    return this.#setHops('multicastTtl', hops, 0, 'setMulticastTTL');
  }

  static {
    const sized = (status) => {
      if (status >= 0) return status;
      throw coded(Error, 'ERR_SOCKET_BUFFER_SIZE', `Could not get or set buffer size: ${systemError(status, 'setsockopt').message}`);
    };
    for (const [side, name] of [['Recv', 'receiveBufferSize'], ['Send', 'sendBufferSize']]) {
      this.prototype[`get${side}BufferSize`] = function () {
        return sized(native.getOption(this.#fd, name));
      };
      this.prototype[`set${side}BufferSize`] = function (size) {
        if (size >>> 0 !== size) throw coded(TypeError, 'ERR_SOCKET_BAD_BUFFER_SIZE', 'Buffer size must be a positive integer');
        sized(native.setOption(this.#fd, name, size));
      };
    }
  }

  getSendQueueCount() {
    return this.#outbox.length;
  }

  getSendQueueSize() {
    return this.#outbox.reduce((total, { message }) => total + message.length, 0);
  }

  setMulticastInterface(own) {
    checkStatus(native.multicast(this.#fd, 'sendFrom', checkType(own, 'interfaceAddress', 'string')), 'setMulticastInterface');
  }

  #changeMembership(syscall, action, own, group, source) {
    if (!group) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "multicastAddress" argument must be specified');
    if (source !== undefined && native.family(group) === 6) throw notImplemented(`dgram.Socket.${syscall} for IPv6`);
    if (this.#check().#state === 'unbound') this.#onBound(null, { fd: openDatagram(this.#place(ANY[this.#family], 0)) });
    const change = () => checkStatus(native.multicast(this.#fd, action, own ?? ANY[native.family(group)], group, source), syscall);
    this.#whenBound(change);
  }

  addMembership(group, own) {
    this.#changeMembership('addMembership', 'join', own, group);
  }

  dropMembership(group, own) {
    this.#changeMembership('dropMembership', 'leave', own, group);
  }

  addSourceSpecificMembership(source, group, own) {
    this.#changeMembership('addSourceSpecificMembership', 'joinSource', own, group, checkType(source, 'sourceAddress', 'string'));
  }

  dropSourceSpecificMembership(source, group, own) {
    this.#changeMembership('dropSourceSpecificMembership', 'leaveSource', own, group, checkType(source, 'sourceAddress', 'string'));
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
defineMissing(Socket.prototype, 'dgram.Socket', 'bindSync connectSync');

module.exports = { Socket, createSocket: (options, listener) => new Socket(options, listener) };
