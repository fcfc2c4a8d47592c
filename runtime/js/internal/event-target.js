// `Event` and `EventTarget`. There is no tree, so an event has only its target phase.
'use strict';

const { nextTick } = binding('loop');
const { now } = binding('process');
const { checkObject, coded, defineInterface, invalidType, missingArguments, unstoppable } = require('internal/errors');

const FIELDS = 'type bubbles cancelable composed timeStamp isTrusted defaultPrevented target currentTarget eventPhase'.split(' ');
const inspectSymbol = Symbol.for('nodejs.util.inspect.custom');
const NONE = 0;
const AT_TARGET = 2;

/** What dispatching changes in an event. */
let stateOf;

class Event {
  #state;

  static {
    stateOf = (event) => event.#state;
  }

  constructor(type, options = undefined) {
    if (arguments.length === 0) throw missingArguments('type');
    if (options != null) checkObject(options, 'options');
    this.#state = {
      type: `${type}`, bubbles: !!options?.bubbles, cancelable: !!options?.cancelable, composed: !!options?.composed,
      timeStamp: now(), isTrusted: false, defaultPrevented: false, cancelBubble: false, target: null, currentTarget: null,
      eventPhase: NONE, isPassive: false, isStopped: false,
    };
  }

  preventDefault() {
    if (!this.#state.isPassive) this.#state.defaultPrevented = this.#state.cancelable;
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

  initEvent(type, bubbles = false, cancelable = false) {
    if (arguments.length === 0) throw missingArguments('type');
    if (this.#state.eventPhase === NONE) Object.assign(this.#state, { type: `${type}`, bubbles: !!bubbles, cancelable: !!cancelable });
  }

  get srcElement() {
    return this.#state.target;
  }

  get returnValue() {
    return !this.#state.defaultPrevented;
  }

  get cancelBubble() {
    return this.#state.cancelBubble;
  }

  set cancelBubble(value) {
    this.#state.cancelBubble ||= Boolean(value);
  }

  [inspectSymbol](depth, options, inspect) {
    const { type, defaultPrevented, cancelable, timeStamp } = this.#state;
    return depth < 0 ? this.constructor.name : `${this.constructor.name} ${inspect({ type, defaultPrevented, cancelable, timeStamp }, { ...options, depth })}`;
  }
}

for (const name of FIELDS) {
  Object.defineProperty(Event.prototype, name, { enumerable: true, configurable: true, get() { return stateOf(this)[name]; } });
}
for (const [name, value] of Object.entries({ NONE, CAPTURING_PHASE: 1, AT_TARGET, BUBBLING_PHASE: 3 })) Object.defineProperty(Event, name, { value, enumerable: true });

class CustomEvent extends Event {
  #detail;

  constructor(type, options = undefined) {
    if (arguments.length === 0) throw missingArguments('type');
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
  hasWarned = false;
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
let isEventTarget;
let getLimit;
let setLimit;
/** A method that a target may have, which hears how many listeners a type has after each change. */
const onListeners = Symbol('onListeners');
/** No limit is checked below this many listeners, unless the target has its own. */
const USUAL_LIMIT = 10;

function warnOfLeak(source, type, count, limit) {
  const isTarget = isEventTarget(source);
  const message = `Possible ${isTarget ? 'EventTarget' : 'EventEmitter'} memory leak detected. ${count} ${String(type)} listeners added to ` +
    `${require('internal/inspect').inspect(source, { depth: -1 })}. MaxListeners is ${limit}. ` +
    `Use ${isTarget ? 'events' : 'emitter'}.setMaxListeners() to increase limit`;
  const details = { name: 'MaxListenersExceededWarning', [isTarget ? 'target' : 'emitter']: source, type, count };
  require('process').emitWarning(Object.assign(new Error(message), details));
}

class EventTarget {
  /** The `Listeners` by type, once there are any. */
  #types;
  #limit;

  static {
    isEventTarget = (value) => typeof value === 'object' && value !== null && #types in value;
    getLimit = (target) => target.#limit ?? require('events').defaultMaxListeners;
    setLimit = (target, count) => (target.#limit = count);
    listenersFor = (target, type) => target.#types?.get(type);
  }

  addEventListener(type, listener, options = undefined) {
    if (arguments.length < 2) throw missingArguments('type', 'listener');
    const signal = options?.signal;
    const once = !!options?.once;
    const passive = !!options?.passive;
    if (signal !== undefined && typeof signal?.aborted !== 'boolean') throw invalidType('options.signal', 'an instance of AbortSignal', signal);
    if (listener == null || signal?.aborted) return;
    if (typeof listener !== 'function' && typeof listener !== 'object') throw invalidType('listener', 'an instance of EventListener', listener);
    const name = `${type}`;
    const capture = captures(options);
    let listeners = this.#types?.get(name);
    if (listeners === undefined) (this.#types ??= new Map()).set(name, (listeners = new Listeners()));
    else if (listeners.find(listener, capture)) return;
    const onAbort = signal && (() => this.removeEventListener(name, listener, capture));
    listeners.add({ listener, capture, once, passive, isUnstoppable: options?.[unstoppable] === true, isRemoved: false, signal, onAbort });
    signal?.addEventListener('abort', onAbort, { once: true, [unstoppable]: true });
    this[onListeners]?.(name, listeners.count);
    if (listeners.count > (this.#limit ?? USUAL_LIMIT) && this.#limit !== 0) this.#checkLimit(name, listeners);
  }

  #checkLimit(type, listeners) {
    const limit = getLimit(this);
    if (listeners.hasWarned || limit === 0 || listeners.count <= limit) return;
    listeners.hasWarned = true;
    warnOfLeak(this, type, listeners.count, limit);
  }

  removeEventListener(type, listener, options = undefined) {
    if (arguments.length < 2) throw missingArguments('type', 'listener');
    const name = `${type}`;
    const listeners = this.#types?.get(name);
    const entry = listeners?.find(listener, captures(options));
    if (entry === undefined) return;
    listeners.remove(entry);
    if (listeners.count === 0) this.#types.delete(name);
    this[onListeners]?.(name, listeners.count);
  }

  dispatchEvent(event) {
    if (arguments.length === 0) throw missingArguments('event');
    if (!(event instanceof Event)) throw invalidType('event', 'an instance of Event', event);
    const state = stateOf(event);
    const { type } = event;
    const entries = this.#types?.get(type)?.entries;
    if (state.eventPhase !== NONE) throw coded(Error, 'ERR_EVENT_RECURSION', `The event "${type}" is already being dispatched`);
    state.target = state.currentTarget = this;
    state.eventPhase = AT_TARGET;
    state.isStopped = false;
    for (let index = 0, count = entries?.length ?? 0; index < count; index++) {
      const { listener, capture, once, passive, isRemoved, isUnstoppable } = entries[index];
      if (isRemoved || (state.isStopped && !isUnstoppable)) continue;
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

  [inspectSymbol](depth) {
    return depth < 0 ? this.constructor.name : this;
  }
}

for (const Class of [Event, CustomEvent, EventTarget]) defineInterface(Class);

/** An event that the library itself sends. */
function trusted(event) {
  stateOf(event).isTrusted = true;
  return event;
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

module.exports = { CustomEvent, Event, EventTarget, countListeners, defineHandler, getLimit, isEventTarget, listenersOf, onListeners, setLimit, trusted, warnOfLeak };
