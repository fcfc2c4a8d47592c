// `Event` and `EventTarget`. There is no tree, so an event has only its target phase.
'use strict';

const { nextTick } = binding('loop');
const { coded, invalidType } = require('internal/errors');

/** What dispatching changes in an event. */
const state = Symbol('state');

class Event {
  constructor(type, options) {
    if (arguments.length === 0) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "type" argument must be specified');
    const [bubbles, cancelable, composed] = [options?.bubbles, options?.cancelable, options?.composed].map(Boolean);
    const value = {
      type: `${type}`, bubbles, cancelable, composed, timeStamp: binding('process').now(), isTrusted: false,
      defaultPrevented: false, cancelBubble: false, target: null, currentTarget: null, eventPhase: 0,
    };
    Object.defineProperty(this, state, { value });
  }

  preventDefault() {
    if (!this[state].isPassive) this[state].defaultPrevented = this.cancelable;
  }

  stopPropagation() {
    this[state].cancelBubble = true;
  }

  stopImmediatePropagation() {
    this[state].cancelBubble = this[state].isStopped = true;
  }

  composedPath() {
    return this.currentTarget ? [this.currentTarget] : [];
  }
}

for (const name of Object.keys(new Event('')[state])) {
  Object.defineProperty(Event.prototype, name, { enumerable: true, configurable: true, get() { return this[state][name]; } });
}
Object.assign(Event, { NONE: 0, CAPTURING_PHASE: 1, AT_TARGET: 2, BUBBLING_PHASE: 3 });

class CustomEvent extends Event {
  constructor(type, options) {
    super(type, options);
    this[state].detail = options?.detail ?? null;
  }

  get detail() {
    return this[state].detail;
  }
}

const captures = (options) => Boolean(typeof options === 'object' ? options?.capture : options);
const report = (error) => nextTick(() => { throw error; });
let entrySet;
const entriesOf = (target, type) => [...(entrySet(target, type) ?? [])];

class EventTarget {
  /** By type: the entries `inOrder`, and each by its listener, among those that bubble or those that capture. */
  #types = new Map();

  static {
    entrySet = (target, type) => target.#types.get(type)?.inOrder;
  }

  addEventListener(type, listener, options) {
    if (listener == null || options?.signal?.aborted) return;
    if (Object(listener) !== listener) throw invalidType('listener', 'an instance of EventListener', listener);
    const { inOrder, byPhase } = this.#types.getOrInsertComputed(`${type}`, () => ({ inOrder: new Set(), byPhase: [new Map(), new Map()] }));
    const entry = { listener, capture: captures(options), once: Boolean(options?.once), passive: Boolean(options?.passive), isRemoved: false };
    if (byPhase[Number(entry.capture)].getOrInsert(listener, entry) !== entry) return;
    inOrder.add(entry);
    options?.signal?.addEventListener('abort', () => this.removeEventListener(type, listener, entry.capture), { once: true });
  }

  removeEventListener(type, listener, options) {
    const name = `${type}`;
    const entries = this.#types.get(name);
    const byListener = entries?.byPhase[Number(captures(options))];
    const entry = byListener?.get(listener);
    if (entry === undefined) return;
    entry.isRemoved = true;
    byListener.delete(listener);
    entries.inOrder.delete(entry);
    if (entries.inOrder.size === 0) this.#types.delete(name);
  }

  dispatchEvent(event) {
    if (!(event instanceof Event)) throw invalidType('event', 'an instance of Event', event);
    Object.assign(event[state], { target: this, currentTarget: this, eventPhase: Event.AT_TARGET, isStopped: false });
    for (const { listener, capture, once, passive, isRemoved } of entriesOf(this, event.type)) {
      if (isRemoved || event[state].isStopped) continue;
      if (once) this.removeEventListener(event.type, listener, capture);
      event[state].isPassive = passive;
      try {
        const result = typeof listener === 'function' ? listener.call(this, event) : listener.handleEvent?.(event);
        if (result instanceof Promise) result.catch(report);
      } catch (error) {
        report(error);
      }
    }
    Object.assign(event[state], { currentTarget: null, eventPhase: Event.NONE, isPassive: false });
    return !event.defaultPrevented;
  }
}

/** Gives a class the property `onTYPE`. */
function defineHandler(Class, type) {
  const handlers = new WeakMap();
  function forward(event) {
    return handlers.get(this)?.call(this, event);
  }
  Object.defineProperty(Class.prototype, `on${type}`, {
    enumerable: true,
    configurable: true,
    get() {
      return handlers.get(this) ?? null;
    },
    set(handler) {
      handlers.set(this, typeof handler === 'function' ? handler : null);
      this[handlers.get(this) ? 'addEventListener' : 'removeEventListener'](type, forward);
    },
  });
}

const listenersOf = (target, type) => entriesOf(target, type).map((entry) => entry.listener);
const countListeners = (target, type) => entrySet(target, type)?.size ?? 0;

module.exports = { CustomEvent, Event, EventTarget, countListeners, defineHandler, listenersOf };
