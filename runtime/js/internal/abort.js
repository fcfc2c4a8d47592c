// `AbortController` and `AbortSignal`.
'use strict';

const { DOMException } = require('internal/dom-exception');
const { checkInteger, coded } = require('internal/errors');
const { Event, EventTarget, defineHandler } = require('internal/event-target');

const permit = Symbol('permit');
let abort;

class AbortSignal extends EventTarget {
  #aborted = false;
  #reason;
  /** The signals of `any` that follow this one, and those that this one follows. */
  #followers;
  #sources;

  static {
    abort = (signal, reason = new DOMException('This operation was aborted', 'AbortError')) => {
      const affected = signal.#aborted ? [] : [signal];
      signal.#aborted = true;
      for (const each of affected) {
        each.#reason = reason;
        each.#sources?.forEach((source) => source.#followers.delete(each));
        each.#followers?.forEach((follower) => {
          if (!follower.#aborted) affected.push(follower);
          follower.#aborted = true;
        });
      }
      for (const each of affected) each.dispatchEvent(new Event('abort'));
      return signal;
    };
  }

  constructor(given) {
    if (given !== permit) throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    super();
  }

  static abort(reason) {
    return abort(new AbortSignal(permit), reason);
  }

  static timeout(delay) {
    const signal = new AbortSignal(permit);
    const expire = () => abort(signal, new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    require('timers').setTimeout(expire, checkInteger(delay, 'delay', 0, 2 ** 32 - 1)).unref();
    return signal;
  }

  static any(signals) {
    const [signal, sources] = [new AbortSignal(permit), [...signals]];
    const first = sources.find((source) => source.#aborted);
    if (first) return abort(signal, first.#reason);
    for (const source of (signal.#sources = sources)) (source.#followers ??= new Set()).add(signal);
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

  [Symbol.for('nodejs.util.inspect.custom')]() {
    return `AbortSignal { aborted: ${this.aborted} }`;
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
}

module.exports = { AbortController, AbortSignal };
