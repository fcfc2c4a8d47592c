// `BroadcastChannel`: each message goes to every other channel of that name in the process.
'use strict';

const native = binding('port');
const { serialize } = require('internal/clone');
const { invalidThis, missingArguments } = require('internal/errors');
const { EventTarget, defineHandler } = require('internal/event-target');
const { messageEvent, portOf, wrap } = require('internal/port');

class BroadcastChannel extends EventTarget {
  #name;
  #handle;
  #port;

  constructor(name) {
    if (arguments.length === 0) throw missingArguments('name');
    super();
    this.#name = `${name}`;
    this.#handle = native.joinGroup(`channel ${this.#name}`);
    this.#port = wrap(this.#handle).on('message', (data) => this.dispatchEvent(messageEvent(data)));
  }

  static #check(channel) {
    if (Object(channel) !== channel || !(#name in channel)) throw invalidThis('BroadcastChannel');
    return channel;
  }

  [portOf]() {
    return this.#port;
  }

  get name() {
    return BroadcastChannel.#check(this).#name;
  }

  postMessage(message) {
    BroadcastChannel.#check(this);
    if (arguments.length === 0) throw missingArguments('message');
    if (this.#handle === undefined) throw new (require('internal/dom-exception').DOMException)('BroadcastChannel is closed.', 'InvalidStateError');
    native.post(this.#handle, serialize(message));
  }

  close() {
    BroadcastChannel.#check(this).#handle = undefined;
    this.#port.removeAllListeners('message').close();
  }

  ref() {
    BroadcastChannel.#check(this).#port.ref();
    return this;
  }

  unref() {
    BroadcastChannel.#check(this).#port.unref();
    return this;
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    BroadcastChannel.#check(this);
    return depth < 0 ? 'BroadcastChannel' : `BroadcastChannel ${inspect({ name: this.#name, active: this.#handle !== undefined }, options)}`;
  }
}
defineHandler(BroadcastChannel, 'message');
defineHandler(BroadcastChannel, 'messageerror');

exports.BroadcastChannel = BroadcastChannel;
