// Values that follow a program from a callback to those that it queues. The engine carries one context, which is a Map
// that is never changed, into each timer, tick, I/O callback and promise job.
'use strict';

const { getContext, setContext } = binding('loop');
const { checkInteger, checkType, defineMissing, notImplemented } = require('internal/errors');

function within(context, body, self, args) {
  const outer = getContext();
  setContext(context);
  try {
    return Reflect.apply(body, self, args);
  } finally {
    setContext(outer);
  }
}

class AsyncLocalStorage {
  /** What stands for this storage in a context. Disabling it makes a new one. */
  #key = {};
  #defaultValue;

  constructor(options) {
    [this.name, this.#defaultValue] = [options?.name ?? '', options?.defaultValue];
  }

  static bind(body) {
    return AsyncResource.bind(body);
  }

  static snapshot() {
    return AsyncResource.bind((body, ...args) => body(...args));
  }

  getStore() {
    return getContext()?.has(this.#key) ? getContext().get(this.#key) : this.#defaultValue;
  }

  run(store, body, ...args) {
    return within(new Map(getContext()).set(this.#key, store), body, undefined, args);
  }

  exit(body, ...args) {
    return this.run(undefined, body, ...args);
  }

  enterWith(store) {
    setContext(new Map(getContext()).set(this.#key, store));
  }

  disable() {
    this.#key = {};
  }
}

let lastId = 0;

class AsyncResource {
  #context = getContext();
  #id = ++lastId;
  #trigger;

  constructor(type, options) {
    checkType(type, 'type', 'string');
    const trigger = typeof options === 'number' ? options : options?.triggerAsyncId;
    if (trigger !== undefined) this.#trigger = checkInteger(trigger, 'triggerAsyncId', -1);
  }

  static bind(body, type, self) {
    return new AsyncResource(type || 'bound').bind(body, self);
  }

  runInAsyncScope(body, self, ...args) {
    return within(this.#context, body, self, args);
  }

  bind(body, self) {
    const context = this.#context;
    function bound(...args) {
      return within(context, body, self ?? this, args);
    }
    return Object.defineProperty(bound, 'length', { value: checkType(body, 'fn', 'function').length });
  }

  asyncId() {
    return this.#id;
  }

  triggerAsyncId() {
    if (this.#trigger === undefined) throw notImplemented('The triggerAsyncId of a resource that was given none');
    return this.#trigger;
  }

  /** There are no hooks to tell. */
  emitDestroy() {
    return this;
  }
}

module.exports = { AsyncLocalStorage, AsyncResource };
defineMissing(module.exports, 'async_hooks', 'createHook executionAsyncId executionAsyncResource triggerAsyncId');
defineMissing(AsyncLocalStorage.prototype, 'AsyncLocalStorage', 'withScope');
