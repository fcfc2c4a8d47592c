// `MessageChannel`. A port is an EventTarget that has an emitter's methods too.
'use strict';

const loop = binding('loop');
const native = binding('port');
const { deserialize, detach, serialize } = require('internal/clone');
const { Event, EventTarget, countListeners, defineHandler, listenersOf } = require('internal/event-target');

class MessageEvent extends Event {
  constructor(type, options) {
    super(type, options);
    this.data = options?.data === undefined && !Object.hasOwn(options ?? {}, 'data') ? null : options.data;
    this.ports = options?.ports ?? [];
  }
}

let receive;

class MessagePort extends EventTarget {
  #handle;
  #token;
  #isStarted = false;
  #isReferenced = false;
  #isQueued = false;
  /** The listeners of `on`, by type, and what stands in for each. */
  #adapters = new Map();

  static {
    /** `{ message }`, if there is one. The ports that came with it are added to `ports`. */
    receive = (port, ports) => {
      const list = port.#handle && native.receive(port.#handle);
      if (list === null) port.close();
      return list ? { message: deserialize(list, ports) } : undefined;
    };
  }

  constructor(handle) {
    super();
    this.#handle = handle;
    this.#token = native.listen(handle, this.#deliver, this);
    this.unref();
  }

  /** Each message is a callback of its own. */
  #deliver() {
    const ports = [];
    const received = this.#isStarted ? receive(this, ports) : undefined;
    if (received === undefined) return;
    this.#deliverLater();
    this.dispatchEvent(new MessageEvent('message', { data: received.message, ports }));
  }

  #deliverLater() {
    if (this.#isQueued) return;
    this.#isQueued = true;
    loop.queuePending(() => {
      this.#isQueued = false;
      this.#deliver();
    });
  }

  [detach]() {
    const handle = this.#handle;
    if (handle === undefined) throw new (require('internal/dom-exception').DOMException)('MessagePort in transfer list is already detached', 'DataCloneError');
    this.#handle = undefined;
    loop.cancel(this.#token);
    loop.queueClose(() => this.dispatchEvent(new Event('close')));
    return handle;
  }

  postMessage(value, transfer) {
    const list = serialize(value, transfer?.[Symbol.iterator] ? transfer : transfer?.transfer);
    if (this.#handle) native.post(this.#handle, list);
  }

  start() {
    this.#isStarted = true;
    this.#deliverLater();
  }

  close(callback) {
    if (callback) this.once('close', callback);
    if (this.#handle) native.close(this[detach]());
  }

  #setReferenced(isReferenced) {
    this.#isReferenced = isReferenced;
    if (this.#handle) loop.setReferenced(this.#token, isReferenced);
  }

  ref() {
    this.#setReferenced(true);
  }

  unref() {
    this.#setReferenced(false);
  }

  hasRef() {
    return this.#isReferenced;
  }

  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
    if (type === 'message' && this.listenerCount(type) === 1) this.ref();
    if (type === 'message') this.start();
  }

  removeEventListener(type, listener, options) {
    super.removeEventListener(type, listener, options);
    if (type !== 'message' || this.listenerCount(type) > 0) return;
    this.#isStarted = false;
    this.unref();
  }

  on(type, listener, once = false) {
    const adapters = this.#adapters.get(type) ?? this.#adapters.set(type, new WeakMap()).get(type);
    if (!adapters.has(listener)) adapters.set(listener, (event) => listener.call(this, event.data));
    this.addEventListener(type, adapters.get(listener), { once });
    return this;
  }

  once(type, listener) {
    return this.on(type, listener, true);
  }

  off(type, listener) {
    this.removeEventListener(type, this.#adapters.get(type)?.get(listener));
    return this;
  }

  removeAllListeners(type = 'message') {
    for (const listener of listenersOf(this, type)) this.removeEventListener(type, listener);
    return this;
  }

  listenerCount(type) {
    return countListeners(this, type);
  }
}
Object.assign(MessagePort.prototype, { addListener: MessagePort.prototype.on, removeListener: MessagePort.prototype.off });
defineHandler(MessagePort, 'message');

const wrap = (handle) => new MessagePort(handle);

class MessageChannel {
  constructor() {
    [this.port1, this.port2] = native.createPair().map(wrap);
  }
}

module.exports = { MessageChannel, MessageEvent, MessagePort, receive, wrap };
