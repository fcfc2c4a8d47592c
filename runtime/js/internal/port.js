// `MessageChannel`. A port is an EventTarget that has an emitter's methods too.
'use strict';

const loop = binding('loop');
const native = binding('port');
const { deserialize, detach, isDetached, serialize, transferList } = require('internal/clone');
const { coded, invalidType } = require('internal/errors');
const { CustomEvent, Event, EventTarget, countListeners, defineHandler, listenersOf } = require('internal/event-target');

/** The method that gives the port on which a channel receives. */
const portOf = Symbol('portOf');
const OWN = Symbol('own');

function checkPort(port, name) {
  if (!(port instanceof MessagePort)) throw invalidType(name, 'an instance of MessagePort', port);
  return port;
}

class MessageEvent extends Event {
  #fields;

  static {
    for (const name of ['data', 'origin', 'lastEventId', 'source', 'ports']) {
      Object.defineProperty(this.prototype, name, { enumerable: true, configurable: true, get() { return this.#fields[name]; } });
    }
  }

  /** A message that was really sent may be `undefined`. */
  constructor(type, options, key) {
    super(type, key === OWN ? undefined : options);
    this.#fields = key === OWN ? options : {
      data: options?.data ?? null,
      origin: `${options?.origin ?? ''}`,
      lastEventId: `${options?.lastEventId ?? ''}`,
      source: options?.source == null ? null : checkPort(options.source, 'init.source'),
      ports: [...(options?.ports ?? [])].map((port) => checkPort(port, 'init.ports')),
    };
  }
}

const messageEvent = (data, ports = [], origin = '') => new MessageEvent('message', { data, origin, lastEventId: '', source: null, ports }, OWN);

/** The second argument of `postMessage` is a list, or options that have one. */
function listOf(given) {
  if (given == null) return undefined;
  if (Object(given) !== given || Symbol.iterator in given) return transferList(given, 'Optional transferList');
  return given.transfer === undefined ? undefined : transferList(given.transfer, 'Optional options.transfer');
}

let receive;

class MessagePort extends EventTarget {
  #handle;
  #token;
  #isStarted = false;
  #isReferenced = false;
  #isQueued = false;
  #isDelivering = false;
  /** The listeners of `on`, by type, and what stands in for each. */
  #adapters = new Map();

  static {
    /** `{ message }`, if there is one. */
    receive = (port) => {
      const list = port.#take();
      return list ? { message: deserialize(list) } : undefined;
    };
  }

  constructor(key, handle) {
    if (key !== OWN) throw coded(TypeError, 'ERR_CONSTRUCT_CALL_INVALID', 'Constructor cannot be called');
    super();
    this.#handle = handle;
    this.#token = native.listen(handle, this.#wake, this);
    this.unref();
  }

  #wake() {
    if (native.acknowledge(this.#handle)) this.close();
    else this.#deliver();
  }

  /** Each message is a callback of its own. */
  #deliver() {
    const list = this.#isStarted ? this.#take() : undefined;
    if (!list) return;
    this.#deliverLater();
    this.#dispatch(list);
  }

  #take() {
    const list = this.#handle && native.receive(this.#handle);
    if (list === null) this.close();
    return list;
  }

  #dispatch(list) {
    const ports = [];
    const event = messageEvent(deserialize(list, ports), ports);
    this.#isDelivering = true;
    this.dispatchEvent(event);
    this.#isDelivering = false;
  }

  #deliverLater() {
    if (this.#isQueued) return;
    this.#isQueued = true;
    loop.queuePending(() => {
      this.#isQueued = false;
      this.#deliver();
    });
  }

  [portOf]() {
    return this;
  }

  get [isDetached]() {
    return this.#handle === undefined;
  }

  [detach]() {
    const handle = this.#handle;
    this.#handle = undefined;
    loop.cancel(this.#token);
    loop.queueClose(() => this.dispatchEvent(new Event('close')));
    return handle;
  }

  postMessage(value, transfer) {
    if (arguments.length === 0) throw coded(TypeError, 'ERR_MISSING_ARGS', 'Not enough arguments to MessagePort.postMessage');
    const moved = listOf(transfer);
    if (moved?.includes(this)) throw new (require('internal/dom-exception').DOMException)('Transfer list contains source port', 'DataCloneError');
    const list = serialize(value, moved);
    if (this.#handle) native.post(this.#handle, list);
  }

  start() {
    this.#isStarted = true;
    this.#deliverLater();
  }

  close(callback) {
    if (typeof callback === 'function') this.once('close', callback);
    if (this.#handle === undefined) return;
    // As in Node, a listener that closes its port still gets the messages that have arrived.
    if (this.#isDelivering) for (let list; (list = native.receive(this.#handle)); ) loop.nextTick((each) => this.#dispatch(each), list);
    native.close(this[detach]());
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
    return this.#isReferenced && this.#handle !== undefined;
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
    if (!adapters.has(listener)) adapters.set(listener, (event) => listener.call(this, event instanceof MessageEvent ? event.data : (event.detail ?? event)));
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

  emit(type, value) {
    const hasListeners = this.listenerCount(type) > 0;
    this.dispatchEvent(type === 'message' ? messageEvent(value) : new CustomEvent(type, { detail: value }));
    return hasListeners;
  }

  removeAllListeners(type = 'message') {
    for (const listener of listenersOf(this, type)) this.removeEventListener(type, listener);
    return this;
  }

  listenerCount(type) {
    return countListeners(this, type);
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    return `MessagePort [EventTarget] ${inspect({ active: this.#handle !== undefined, refed: this.hasRef() }, options)}`;
  }
}
Object.assign(MessagePort.prototype, { addListener: MessagePort.prototype.on, removeListener: MessagePort.prototype.off });
defineHandler(MessagePort, 'message');
defineHandler(MessagePort, 'messageerror');

const wrap = (handle) => new MessagePort(OWN, handle);

class MessageChannel {
  constructor() {
    [this.port1, this.port2] = native.createPair().map(wrap);
  }
}

module.exports = { MessageChannel, MessageEvent, MessagePort, messageEvent, portOf, receive, wrap };
