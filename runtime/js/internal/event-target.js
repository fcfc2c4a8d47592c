// `Event` and `EventTarget`. There is no tree, so an event has only its target phase.
'use strict';

const { nextTick } = binding('loop');
const { now } = binding('process');
const { coded, invalidType } = require('internal/errors');

const FIELDS = 'type bubbles cancelable composed timeStamp isTrusted defaultPrevented cancelBubble target currentTarget eventPhase'.split(' ');
const NONE = 0;
const AT_TARGET = 2;

/** What dispatching changes in an event. */
let stateOf;

class Event {
  #state;

  static {
    stateOf = (event) => event.#state;
  }

  constructor(type, options) {
    if (arguments.length === 0) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "type" argument must be specified');
    this.#state = {
      type: `${type}`, bubbles: !!options?.bubbles, cancelable: !!options?.cancelable, composed: !!options?.composed,
      timeStamp: now(), isTrusted: false, defaultPrevented: false, cancelBubble: false, target: null, currentTarget: null,
      eventPhase: NONE, isPassive: false, isStopped: false,
    };
  }

  preventDefault() {
    if (!this.#state.isPassive) this.#state.defaultPrevented = this.cancelable;
  }

  stopPropagation() {
    this.#state.cancelBubble = true;
  }

  stopImmediatePropagation() {
    this.#state.cancelBubble = this.#state.isStopped = true;
  }

  composedPath() {
    return this.currentTarget ? [this.currentTarget] : [];
  }
}

for (const name of FIELDS) {
  Object.defineProperty(Event.prototype, name, { enumerable: true, configurable: true, get() { return stateOf(this)[name]; } });
}
Object.assign(Event, { NONE, CAPTURING_PHASE: 1, AT_TARGET, BUBBLING_PHASE: 3 });

class CustomEvent extends Event {
  #detail;

  constructor(type, options) {
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

/** More entries than this are found by an index. */
const MOST_SEARCHED = 8;

/** The listeners for one type. The array only grows at its end or is replaced, so a dispatch needs no copy of it. */
class Listeners {
  entries = [];
  count = 0;
  /** By listener, the entries that bubble and those that capture. */
  #index;

  find(listener, capture) {
    if (this.#index) return this.#index[+capture].get(listener);
    return this.entries.find((entry) => entry.listener === listener && entry.capture === capture && !entry.isRemoved);
  }

  add(entry) {
    this.entries.push(entry);
    this.count++;
    if (this.#index) {
      this.#index[+entry.capture].set(entry.listener, entry);
    } else if (this.entries.length > MOST_SEARCHED) {
      this.#index = [new Map(), new Map()];
      for (const each of this.live()) this.#index[+each.capture].set(each.listener, each);
    }
  }

  remove(entry) {
    entry.isRemoved = true;
    entry.signal?.removeEventListener('abort', entry.onAbort);
    this.#index?.[+entry.capture].delete(entry.listener);
    // The entry may stay in the array for a while.
    entry.listener = entry.signal = entry.onAbort = undefined;
    if (--this.count > 0 && this.count < this.entries.length / 2) this.entries = this.live();
  }

  live() {
    return this.entries.filter((entry) => !entry.isRemoved);
  }
}

const captures = (options) => Boolean(typeof options === 'object' ? options?.capture : options);
const report = (error) => nextTick(() => { throw error; });
let listenersFor;

class EventTarget {
  /** The `Listeners` by type, once there are any. */
  #types;

  static {
    listenersFor = (target, type) => target.#types?.get(type);
  }

  addEventListener(type, listener, options) {
    const signal = options?.signal;
    if (listener == null || signal?.aborted) return;
    if (typeof listener !== 'function' && typeof listener !== 'object') throw invalidType('listener', 'an instance of EventListener', listener);
    const name = `${type}`;
    const capture = captures(options);
    let listeners = this.#types?.get(name);
    if (listeners === undefined) (this.#types ??= new Map()).set(name, (listeners = new Listeners()));
    else if (listeners.find(listener, capture)) return;
    const onAbort = signal && (() => this.removeEventListener(name, listener, capture));
    listeners.add({ listener, capture, once: !!options?.once, passive: !!options?.passive, isRemoved: false, signal, onAbort });
    signal?.addEventListener('abort', onAbort, { once: true });
  }

  removeEventListener(type, listener, options) {
    const name = `${type}`;
    const listeners = this.#types?.get(name);
    const entry = listeners?.find(listener, captures(options));
    if (entry === undefined) return;
    listeners.remove(entry);
    if (listeners.count === 0) this.#types.delete(name);
  }

  dispatchEvent(event) {
    if (!(event instanceof Event)) throw invalidType('event', 'an instance of Event', event);
    const state = stateOf(event);
    const { type } = event;
    const entries = this.#types?.get(type)?.entries;
    state.target = state.currentTarget = this;
    state.eventPhase = AT_TARGET;
    state.isStopped = false;
    for (let index = 0, count = entries?.length ?? 0; index < count && !state.isStopped; index++) {
      const { listener, capture, once, passive, isRemoved } = entries[index];
      if (isRemoved) continue;
      if (once) this.removeEventListener(type, listener, capture);
      state.isPassive = passive;
      try {
        const result = typeof listener === 'function' ? listener.call(this, event) : listener.handleEvent?.(event);
        if (result instanceof Promise) result.catch(report);
      } catch (error) {
        report(error);
      }
    }
    state.currentTarget = null;
    state.eventPhase = NONE;
    state.isPassive = false;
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

const listenersOf = (target, type) => listenersFor(target, type)?.live().map((entry) => entry.listener) ?? [];
const countListeners = (target, type) => listenersFor(target, type)?.count ?? 0;

module.exports = { CustomEvent, Event, EventTarget, countListeners, defineHandler, listenersOf };
