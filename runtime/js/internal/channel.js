// The channel between a process and one that it has forked: messages, some with a descriptor beside them.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const { checkOptions, coded, invalidType, missingArguments } = require('internal/errors');
const { Handle } = require('internal/handle');
const { AGAIN, systemError } = require('internal/system-errors');

/** What comes of a descriptor, by the type that it was sent as. */
const RECEIVERS = {
  descriptor: (fd) => fd,
  socket: (fd) => new (require('net').Socket)({ ownFd: fd }),
  // These two take a copy of it.
  server(fd) {
    const server = require('net').createServer().listen({ fd, exclusive: true });
    descriptors.close(fd);
    return server;
  },
  udp4: (fd) => receiveDatagrams('udp4', fd),
  udp6: (fd) => receiveDatagrams('udp6', fd),
};

function receiveDatagrams(type, fd) {
  return require('dgram').createSocket(type).bind({ fd, exclusive: true }, () => descriptors.close(fd));
}

/** The `type` and the `fd` of what is sent beside a message. A socket that has gone already has no `fd`. */
function describe(handle) {
  if (typeof handle === 'number') return { type: 'descriptor', fd: handle };
  if (handle instanceof require('net').Socket) return { type: 'socket', fd: handle._handle?.fd };
  if (handle instanceof require('net').Server && handle._handle?.fd >= 0) return { type: 'server', fd: handle._handle.fd };
  if (handle instanceof require('dgram').Socket) return { type: handle.type, fd: handle._descriptor };
  throw coded(TypeError, 'ERR_INVALID_HANDLE_TYPE', 'This handle type cannot be sent');
}

class Channel {
  #handle;
  #target;
  #onClose;
  #framing;
  #decoder;
  #passed = [];
  #outbox = [];
  /** Messages that came before the first listener. */
  #early = [];
  /** What keeps the process alive: `ref()`, and each of a cluster's servers. */
  #holds = new Set([this]);

  constructor(target, fd, serialization, onClose) {
    this.#target = target;
    this.#onClose = onClose;
    this.#framing = require('internal/channel-framing')[serialization === 'advanced' ? serialization : 'json'];
    this.#decoder = new this.#framing.Decoder();
    this.#handle = new Handle(fd, () => this.#receive());
    this.#handle.setReading(true);
    target.on('newListener', (name) => name === 'message' && nextTick(() => this.#early.splice(0).forEach((args) => this.#deliver(...args))));
  }

  #receive() {
    const [bytes, fd] = descriptors.receiveWithDescriptor(this.#handle.fd);
    if (bytes === AGAIN) return this.#handle.drained();
    if (!(bytes.length > 0)) return this.close();
    if (fd !== undefined) this.#passed.push(fd);
    for (const message of this.#decoder.take(bytes)) {
      const args = message?.cmd === 'NODE_HANDLE' ? [message.msg, RECEIVERS[message.type](this.#passed.shift())] : [message, undefined];
      nextTick(() => this.#deliver(...args));
    }
    return undefined;
  }

  #deliver(message, handle) {
    if (`${message?.cmd}`.startsWith('NODE_')) this.#target.emit('internalMessage', message, handle);
    else if (this.#early.length > 0 || !this.#target.emit('message', message, handle)) this.#early.push([message, handle]);
  }

  /** A socket is closed here once it has gone, unless it is to be kept open. */
  send(message, handle, keepOpen, callback) {
    const { type, fd } = handle ? describe(handle) : {};
    const bytes = this.#framing.encode(fd === undefined ? message : { cmd: 'NODE_HANDLE', type, msg: message });
    const given = type === 'socket' && !keepOpen ? handle : undefined;
    given?._handle?.setReading(false);
    if (this.#outbox.push({ bytes, fd, handle: given, callback }) === 1) this.#flush();
    return this.#outbox.length === 0;
  }

  #flush() {
    for (let entry; (entry = this.#outbox[0]); ) {
      const { fd } = this.#handle;
      const result = entry.fd === undefined ? descriptors.write(fd, [entry.bytes, 0]) : descriptors.sendWithDescriptor(fd, entry.bytes, entry.fd);
      const written = result === AGAIN ? 0 : (result[0] ?? result);
      if (written > 0) entry.fd = undefined;
      if (written >= 0 && (entry.bytes = entry.bytes.subarray(written)).length > 0) return this.#handle.awaitWritable(() => this.#flush());
      this.#outbox.shift();
      entry.handle?.destroy?.();
      if (entry.callback) nextTick(entry.callback, written < 0 ? systemError(written, 'write') : null);
    }
    return this.#target.connected || this.close();
  }

  disconnect() {
    this.#target.connected = false;
    if (this.#outbox.length === 0) nextTick(() => this.close());
  }

  close() {
    if (this.#handle.fd < 0) return;
    this.#handle.close();
    Object.assign(this.#target, { connected: false, channel: null });
    nextTick(() => {
      this.#target.emit('disconnect');
      this.#onClose?.();
    });
  }

  get fd() {
    return this.#handle.fd;
  }

  setHeld(holder, isHeld) {
    this.#holds[isHeld ? 'add' : 'delete'](holder);
    this.#handle.setReferenced(this.#holds.size > 0);
  }

  ref() {
    this.setHeld(this, true);
  }

  unref() {
    this.setHeld(this, false);
  }
}

/** Gives `target` the methods `send` and `disconnect`. */
exports.attach = (target, fd, serialization, onClose) => {
  const channel = new Channel(target, fd, serialization, onClose);
  Object.assign(target, {
    channel,
    connected: true,
    send(message, ...rest) {
      const callback = typeof rest.at(-1) === 'function' ? rest.pop() : undefined;
      const { keepOpen } = checkOptions(rest[1]);
      if (message === undefined) throw missingArguments('message');
      if (!['string', 'object', 'number', 'boolean'].includes(typeof message)) throw invalidType('message', 'one of type string, object, number, or boolean', message);
      if (target.connected) return channel.send(message, rest[0], keepOpen, callback);
      nextTick(callback ?? ((error) => target.emit('error', error)), coded(Error, 'ERR_IPC_CHANNEL_CLOSED', 'Channel closed'));
      return false;
    },
    disconnect() {
      if (target.connected) channel.disconnect();
      else target.emit('error', coded(Error, 'ERR_IPC_DISCONNECTED', 'IPC channel is already disconnected'));
    },
  });
  return null;
};

/** A child's channel keeps it alive only while it listens. */
exports.attachToParent = (process, fd, serialization) => {
  exports.attach(process, descriptors.reopen(fd), serialization);
  // A standard stream's number must stay taken.
  if (fd > 2) binding('fs').close(undefined, fd);
  const update = () => process.channel?.[process.listenerCount('message') + process.listenerCount('disconnect') > 0 ? 'ref' : 'unref']();
  for (const change of ['newListener', 'removeListener']) process.on(change, (name) => ['message', 'disconnect'].includes(name) && nextTick(update));
  update();
};
