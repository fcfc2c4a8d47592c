// Named channels. The library itself publishes on none.
'use strict';

const channels = new Map();

class Channel {
  #subscribers = [];
  #stores = new Map();

  constructor(name) {
    this.name = name;
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  subscribe(subscriber) {
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        binding('loop').nextTick(() => {
          throw error;
        });
      }
    }
  }

  bindStore(store, transform = (message) => message) {
    this.#stores.set(store, transform);
  }

  unbindStore(store) {
    return this.#stores.delete(store);
  }

  runStores(message, body, receiver, ...args) {
    const innermost = () => {
      this.publish(message);
      return Reflect.apply(body, receiver, args);
    };
    return [...this.#stores].reduce((inner, [store, transform]) => () => store.run(transform(message), inner), innermost)();
  }
}

const channel = (name) => channels.get(name) ?? channels.set(name, new Channel(name)).get(name);

const STEPS = ['start', 'end', 'asyncStart', 'asyncEnd', 'error'];

/** A channel for each step of an operation. */
class TracingChannel {
  constructor(source) {
    for (const step of STEPS) this[step] = typeof source === 'string' ? channel(`tracing:${source}:${step}`) : source[step];
  }

  get hasSubscribers() {
    return STEPS.some((step) => this[step].hasSubscribers);
  }

  subscribe(subscribers) {
    for (const step of STEPS) if (subscribers[step]) this[step].subscribe(subscribers[step]);
  }

  unsubscribe(subscribers) {
    return STEPS.map((step) => !subscribers[step] || this[step].unsubscribe(subscribers[step])).every(Boolean);
  }

  #fail(context, error) {
    context.error = error;
    this.error.publish(context);
  }

  #trace(context, body) {
    return this.start.runStores(context, () => {
      try {
        return body();
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.end.publish(context);
      }
    });
  }

  traceSync(body, context = {}, receiver, ...args) {
    const call = () => Reflect.apply(body, receiver, args);
    return this.hasSubscribers ? this.#trace(context, () => (context.result = call())) : call();
  }

  tracePromise(body, context = {}, receiver, ...args) {
    const call = () => Reflect.apply(body, receiver, args);
    const settle = async (promise) => {
      try {
        return (context.result = await promise);
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.asyncStart.publish(context);
        this.asyncEnd.publish(context);
      }
    };
    return this.hasSubscribers ? this.#trace(context, () => settle(call())) : call();
  }

  traceCallback(body, position = -1, context = {}, receiver, ...args) {
    if (!this.hasSubscribers) return Reflect.apply(body, receiver, args);
    const [tracing, callback] = [this, args.at(position)];
    args.splice(position, 1, function (error, result) {
      if (error) tracing.#fail(context, error);
      else context.result = result;
      return tracing.asyncStart.runStores(context, () => {
        try {
          return Reflect.apply(callback, this, arguments);
        } finally {
          tracing.asyncEnd.publish(context);
        }
      });
    });
    return this.#trace(context, () => Reflect.apply(body, receiver, args));
  }
}

module.exports = {
  Channel, channel,
  tracingChannel: (source) => new TracingChannel(source),
  hasSubscribers: (name) => channel(name).hasSubscribers,
  subscribe: (name, subscriber) => channel(name).subscribe(subscriber),
  unsubscribe: (name, subscriber) => channel(name).unsubscribe(subscriber),
};
