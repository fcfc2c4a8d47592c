// Groups of channels, one for each step of an operation.
'use strict';

const { Channel, channel } = require('internal/diagnostics/channel');
const { checkType, invalidType } = require('internal/errors');

class Steps {
  #names;

  /** `source` is the operation's name, or has a channel for each of the `names`. */
  constructor(source, names) {
    if (typeof source !== 'string' && typeof source !== 'object') throw invalidType('nameOrChannels', 'of type string or an instance of TracingChannel or Object', source);
    this.#names = names;
    for (const name of names) {
      this[name] = typeof source === 'string' ? channel(`tracing:${source}:${name}`) : source[name];
      if (!(this[name] instanceof Channel)) throw invalidType(`nameOrChannels.${name}`, 'an instance of Channel', this[name]);
    }
  }

  get hasSubscribers() {
    return this.#names.some((name) => this[name].hasSubscribers);
  }

  subscribe(subscribers) {
    for (const name of this.#names) if (subscribers[name]) this[name].subscribe(subscribers[name]);
  }

  unsubscribe(subscribers) {
    return this.#names.map((name) => !subscribers[name] || this[name].unsubscribe(subscribers[name])).every(Boolean);
  }
}

class BoundedChannel extends Steps {
  constructor(source) {
    super(source, ['start', 'end']);
  }

  run(context, body, receiver, ...args) {
    return this.start.runStores(context, () => {
      try {
        return Reflect.apply(body, receiver, args);
      } finally {
        this.end.publish(context);
      }
    });
  }

  withScope(context = {}) {
    const scope = this.start.withStoreScope(context);
    scope.defer(() => this.end.publish(context));
    return scope;
  }
}

class TracingChannel extends Steps {
  constructor(source) {
    super(source, ['start', 'end', 'asyncStart', 'asyncEnd', 'error']);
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
    const tracing = this;
    const callback = checkType(args.at(position), 'callback', 'function');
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

module.exports = { BoundedChannel, TracingChannel };
