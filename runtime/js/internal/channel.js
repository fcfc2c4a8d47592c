// The channel between a process and one that it has forked: lines of JSON, some with a descriptor beside them.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const { StringDecoder } = require('string_decoder');
const { checkOptions, coded, invalidType } = require('internal/errors');
const { Handle } = require('internal/handle');
const { AGAIN, systemError } = require('internal/system-errors');

/** What comes of a descriptor, by the type that it was sent as. */
const RECEIVERS = {
  descriptor: (fd) => fd,
  socket: (fd) => new (require('net').Socket)({ ownFd: fd }),
};

class Channel {
  #handle;
  #target;
  #onClose;
  #decoder = new StringDecoder();
  #partial = '';
  #passed = [];
  #outbox = [];
  /** Messages that came before the first listener. */
  #early = [];

  constructor(target, fd, onClose) {
    [this.#target, this.#onClose, this.#handle] = [target, onClose, new Handle(fd, () => this.#receive())];
    this.#handle.setReading(true);
    target.on('newListener', (name) => name === 'message' && nextTick(() => this.#early.splice(0).forEach((args) => this.#deliver(...args))));
  }

  #receive() {
    const [bytes, fd] = descriptors.receiveWithDescriptor(this.#handle.fd);
    if (bytes === AGAIN) return this.#handle.drained();
    if (!(bytes.length > 0)) return this.close();
    if (fd !== undefined) this.#passed.push(fd);
    const lines = this.#decoder.write(bytes).split('\n');
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop();
    for (const message of lines.map((line) => JSON.parse(line))) {
      const args = message?.cmd === 'NODE_HANDLE' ? [message.msg, RECEIVERS[message.type](this.#passed.shift())] : [message, undefined];
      nextTick(() => this.#deliver(...args));
    }
    return undefined;
  }

  #deliver(message, handle) {
    if (`${message?.cmd}`.startsWith('NODE_')) this.#target.emit('internalMessage', message, handle);
    else if (this.#early.length > 0 || !this.#target.emit('message', message, handle)) this.#early.push([message, handle]);
  }

  /** `handle` is a socket, which is closed here once it has gone unless it is to be kept open, or a descriptor. */
  send(message, handle, keepOpen, callback) {
    const fd = typeof handle === 'number' ? handle : handle?._handle?.fd;
    if (handle != null && (fd === undefined || handle.listening)) throw coded(TypeError, 'ERR_INVALID_HANDLE_TYPE', 'Only a connected net.Socket can be sent');
    const text = JSON.stringify(fd === undefined ? message : { cmd: 'NODE_HANDLE', type: fd === handle ? 'descriptor' : 'socket', msg: message });
    if (text === undefined) throw invalidType('message', 'one of type string, object, number, or boolean', message);
    if (!keepOpen) handle?._handle?.setReading(false);
    if (this.#outbox.push({ bytes: Buffer.from(`${text}\n`), fd, handle: keepOpen ? undefined : handle, callback }) === 1) this.#flush();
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

  ref() {
    this.#handle.setReferenced(true);
  }

  unref() {
    this.#handle.setReferenced(false);
  }
}

/** Gives `target` the methods `send` and `disconnect`. */
exports.attach = (target, fd, onClose) => {
  const channel = new Channel(target, fd, onClose);
  Object.assign(target, {
    channel,
    connected: true,
    send(message, ...rest) {
      const callback = typeof rest.at(-1) === 'function' ? rest.pop() : undefined;
      if (target.connected) return channel.send(message, rest[0], checkOptions(rest[1]).keepOpen, callback);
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
exports.attachToParent = (process, fd) => {
  exports.attach(process, descriptors.reopen(fd));
  binding('fs').close(undefined, fd);
  const update = () => process.channel?.[process.listenerCount('message') + process.listenerCount('disconnect') > 0 ? 'ref' : 'unref']();
  for (const change of ['newListener', 'removeListener']) process.on(change, (name) => ['message', 'disconnect'].includes(name) && nextTick(update));
  update();
};
