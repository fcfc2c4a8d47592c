// `BroadcastChannel`: each message goes to every other channel of that name in the process.
'use strict';

const native = binding('port');
const { serialize } = require('internal/clone');
const { missingArguments } = require('internal/errors');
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
    this.#handle = native.joinGroup(this.#name);
    this.#port = wrap(this.#handle).on('message', (data) => this.dispatchEvent(messageEvent(data)));
  }

  [portOf]() {
    return this.#port;
  }

  get name() {
    return this.#name;
  }

  postMessage(message) {
    if (arguments.length === 0) throw missingArguments('message');
    if (this.#handle === undefined) throw new (require('internal/dom-exception').DOMException)('BroadcastChannel is closed.', 'InvalidStateError');
    native.post(this.#handle, serialize(message));
  }

  close() {
    this.#handle = undefined;
    this.#port.removeAllListeners('message').close();
  }

  ref() {
    this.#port.ref();
    return this;
  }

  unref() {
    this.#port.unref();
    return this;
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    return depth < 0 ? 'BroadcastChannel' : `BroadcastChannel ${inspect({ name: this.#name, active: this.#handle !== undefined }, options)}`;
  }
}
defineHandler(BroadcastChannel, 'message');
defineHandler(BroadcastChannel, 'messageerror');

exports.BroadcastChannel = BroadcastChannel;
