// Named channels. One that has no subscribers lives only while the program holds it.
'use strict';

const { nextTick } = binding('loop');
const { activeChannels } = require('internal/diagnostics/active');
const { checkType, invalidType } = require('internal/errors');

/** Weak references, by name. */
const known = new Map();
const collected = new FinalizationRegistry((name) => known.get(name)?.deref() ?? known.delete(name));

/** What a subscriber throws is an uncaught error, and does not reach the publisher. */
function throwLater(error) {
  nextTick(() => {
    throw error;
  });
}

class Channel {
  #subscribers = [];
  #stores = new Map();

  constructor(name) {
    this.name = name;
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  #update() {
    if (this.hasSubscribers) activeChannels.set(this.name, this);
    else activeChannels.delete(this.name);
  }

  subscribe(subscriber) {
    this.#subscribers = [...this.#subscribers, checkType(subscriber, 'subscription', 'function')];
    this.#update();
  }

  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    this.#update();
    return index >= 0;
  }

  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        throwLater(error);
      }
    }
  }

  bindStore(store, transform = (message) => message) {
    this.#stores.set(store, transform);
    this.#update();
  }

  unbindStore(store) {
    const wasBound = this.#stores.delete(store);
    this.#update();
    return wasBound;
  }

  /** Each bound store, with its value for `message`. */
  #valuesFor(message) {
    return [...this.#stores].flatMap(([store, transform]) => {
      try {
        return { store, value: transform(message) };
      } catch (error) {
        throwLater(error);
        return [];
      }
    });
  }

  runStores(message, body, receiver, ...args) {
    const innermost = () => {
      this.publish(message);
      return Reflect.apply(body, receiver, args);
    };
    if (this.#stores.size === 0) return innermost();
    return this.#valuesFor(message).reduce((inner, { store, value }) => () => store.run(value, inner), innermost)();
  }

  withStoreScope(message) {
    const scopes = new DisposableStack();
    for (const { store, value } of this.#valuesFor(message)) scopes.use(store.withScope(value));
    this.publish(message);
    return scopes;
  }
}

function channel(name) {
  const old = known.get(name)?.deref();
  if (old !== undefined) return old;
  if (typeof name !== 'string' && typeof name !== 'symbol') throw invalidType('channel', 'one of type string or symbol', name);
  const created = new Channel(name);
  known.set(name, new WeakRef(created));
  collected.register(created, name);
  return created;
}

module.exports = { Channel, channel };
