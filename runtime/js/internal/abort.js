// `AbortController` and `AbortSignal`.
//
// A signal of `any` or `timeout` is held only weakly by what will abort it, so that a long-lived source does not keep all
// that ever followed it. While it has listeners, it is kept here.
'use strict';

const { DOMException } = require('internal/dom-exception');
const { checkInteger, coded, defineInterface, invalidType } = require('internal/errors');
const { Event, EventTarget, defineHandler, onListeners, setLimit, trusted } = require('internal/event-target');

const permit = Symbol('permit');
const inspectSymbol = Symbol.for('nodejs.util.inspect.custom');
const listenedTo = new Set();
const cleanUps = new FinalizationRegistry((cleanUp) => cleanUp());
let abort;

const expire = (reference) => reference.deref() && abort(reference.deref(), new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
// These two are made apart from the signal, which they must not hold.
const closing = (timer) => () => timer.close();
const leaving = (sets, reference) => () => sets.forEach((followers) => followers.delete(reference));

class AbortSignal extends EventTarget {
  #aborted = false;
  #reason;
  /** Weak references to the signals of `any` that follow this one. */
  #followers;
  /** For a signal of `any`: those that it follows, none of which is of `any`. */
  #sources;
  /** Lets go of what would abort it, if that holds it weakly. */
  #release;

  static {
    abort = (signal, reason = new DOMException('This operation was aborted', 'AbortError')) => {
      if (signal.#aborted) return signal;
      const affected = [signal];
      for (const reference of signal.#followers ?? []) if (reference.deref()) affected.push(reference.deref());
      for (const each of affected) {
        each.#aborted = true;
        each.#reason = reason;
        each.#release?.();
        each.#release = each.#sources = undefined;
        listenedTo.delete(each);
      }
      for (const each of affected) each.dispatchEvent(trusted(new Event('abort')));
      return signal;
    };
  }

  constructor(given) {
    if (given !== permit) throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    super();
    setLimit(this, 0);
  }

  static abort(reason) {
    return abort(new AbortSignal(permit), reason);
  }

  static timeout(delay) {
    const signal = new AbortSignal(permit);
    signal.#release = closing(require('timers').setTimeout(expire, checkInteger(delay, 'delay', 0, 2 ** 32 - 1), new WeakRef(signal)).unref());
    cleanUps.register(signal, signal.#release);
    return signal;
  }

  static any(signals) {
    if (typeof signals !== 'object' || !signals?.[Symbol.iterator]) throw invalidType('signals', 'an instance of Array', signals);
    const given = [...signals];
    given.forEach((source, index) => {
      if (Object(source) !== source || !(#aborted in source)) throw invalidType(`signals[${index}]`, 'an instance of AbortSignal', source);
    });
    const signal = new AbortSignal(permit);
    const first = given.find((source) => source.#aborted);
    if (first) return abort(signal, first.#reason);
    const reference = new WeakRef(signal);
    signal.#sources = given.flatMap((source) => source.#sources ?? source);
    signal.#release = leaving(signal.#sources.map((source) => (source.#followers ??= new Set()).add(reference)), reference);
    cleanUps.register(signal, signal.#release);
    return signal;
  }

  get aborted() {
    return this.#aborted;
  }

  get reason() {
    return this.#reason;
  }

  throwIfAborted() {
    if (this.#aborted) throw this.#reason;
  }

  [onListeners](type, count) {
    if (this.#release === undefined || type !== 'abort') return;
    if (count > 0) listenedTo.add(this);
    else listenedTo.delete(this);
  }

  [inspectSymbol](depth) {
    return depth <= 0 ? '[AbortSignal]' : `AbortSignal { aborted: ${this.aborted} }`;
  }
}
defineHandler(AbortSignal, 'abort');

class AbortController {
  #signal = new AbortSignal(permit);

  get signal() {
    return this.#signal;
  }

  abort(reason) {
    abort(this.#signal, reason);
  }

  [inspectSymbol](depth, options, inspect) {
    return depth < 0 ? this : `AbortController ${inspect({ signal: this.#signal }, { ...options, depth })}`;
  }
}
for (const Class of [AbortSignal, AbortController]) defineInterface(Class);

module.exports = { AbortController, AbortSignal };
