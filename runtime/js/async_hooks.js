// Values that follow a program from a callback to those that it queues. The engine carries one context, which is a Map
// that is never changed, into each timer, tick, I/O callback and promise job.
'use strict';

const { getContext, setContext } = binding('loop');
const { checkObject, checkType, coded, notImplemented } = require('internal/errors');
const tracker = require('internal/async-tracker');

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

  constructor(options = {}) {
    this.name = `${checkObject(options, 'options').name ?? ''}`;
    this.#defaultValue = options.defaultValue;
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
    const outer = getContext();
    const inner = new Map(outer).set(this.#key, store);
    setContext(inner);
    try {
      return body(...args);
    } finally {
      setContext(getContext() === inner ? outer : this.#restored(outer));
    }
  }

  /** What other storages have entered meanwhile stays. */
  #restored(outer) {
    const context = new Map(getContext());
    if (outer?.has(this.#key)) return context.set(this.#key, outer.get(this.#key));
    context.delete(this.#key);
    return context;
  }

  exit(body, ...args) {
    return this.run(undefined, body, ...args);
  }

  enterWith(store) {
    setContext(new Map(getContext()).set(this.#key, store));
  }

  withScope(store) {
    const before = this.getStore();
    let isOpen = true;
    const dispose = () => {
      if (isOpen) this.enterWith(before);
      isOpen = false;
    };
    this.enterWith(store);
    return { dispose, [Symbol.dispose]: dispose };
  }

  disable() {
    this.#key = {};
  }
}

let collected;

class AsyncResource {
  #context = getContext();
  #record;

  constructor(type, options = {}) {
    checkType(type, 'type', 'string');
    const { triggerAsyncId: trigger, requireManualDestroy } = typeof options === 'number' ? { triggerAsyncId: options } : options;
    if (trigger !== undefined && !(Number.isSafeInteger(trigger) && trigger >= -1)) throw coded(RangeError, 'ERR_INVALID_ASYNC_ID', `Invalid triggerAsyncId value: ${trigger}`);
    if (type === '' && tracker.hasHooks()) throw coded(TypeError, 'ERR_ASYNC_TYPE', `Invalid name for async "type": ${type}`);
    this.#record = tracker.allot(this, trigger);
    tracker.announce(type, this.#record);
    if (!requireManualDestroy && tracker.wants('destroy')) (collected ??= new FinalizationRegistry(tracker.end)).register(this, { id: this.#record.id }, this);
  }

  static bind(body, type, self) {
    return new AsyncResource(type || checkType(body, 'fn', 'function').name || 'bound-anonymous-fn').bind(body, self);
  }

  runInAsyncScope(body, self, ...args) {
    tracker.enter(this.#record);
    try {
      return within(this.#context, body, self, args);
    } finally {
      tracker.leave(this.#record);
    }
  }

  bind(body, self) {
    const run = (receiver, args) => this.runInAsyncScope(body, self === undefined ? receiver : self, ...args);
    function bound(...args) {
      return run(this, args);
    }
    return Object.defineProperty(bound, 'length', { value: checkType(body, 'fn', 'function').length });
  }

  asyncId() {
    return this.#record.id;
  }

  triggerAsyncId() {
    return this.#record.trigger;
  }

  emitDestroy() {
    collected?.unregister(this);
    tracker.end(this.#record);
    return this;
  }
}

class AsyncHook {
  #callbacks;

  constructor({ init, before, after, destroy, promiseResolve, trackPromises = true }) {
    this.#callbacks = { init, before, after, destroy, trackPromises: checkType(trackPromises, 'trackPromises', 'boolean') };
    for (const [name, callback] of Object.entries({ init, before, after, destroy, promiseResolve })) {
      if (callback !== undefined && typeof callback !== 'function') throw coded(TypeError, 'ERR_ASYNC_CALLBACK', `hook.${name} must be a function`);
    }
    if (promiseResolve) throw notImplemented("The hook 'promiseResolve'");
  }

  enable() {
    tracker.setEnabled(this, this.#callbacks, true);
    return this;
  }

  disable() {
    tracker.setEnabled(this, this.#callbacks, false);
    return this;
  }
}

module.exports = {
  AsyncLocalStorage, AsyncResource,
  createHook: (callbacks) => new AsyncHook(callbacks),
  executionAsyncId: () => tracker.ask().id,
  executionAsyncResource: () => tracker.ask().resource,
  triggerAsyncId: () => tracker.ask().trigger,
};
