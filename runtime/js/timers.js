// Timers and immediates. The loop keeps their order; a handle here holds the loop's token while it is active.
'use strict';

const loop = binding('loop');
const { apply } = Reflect;

const MAX_DELAY = 2 ** 31 - 1;
/** The timers that have been converted to numbers. */
const timersById = new Map();
let lastId = 0;
/** The timer whose callback is running. The loop has let go of it, but it is still an active resource. */
let firing;

function checkCallback(callback) {
  if (typeof callback !== 'function') require('internal/errors').checkType(callback, 'callback', 'function');
  return callback;
}

const warnedOf = new Set();

function warnOfDelay(delay) {
  const [name, problem] = delay > 0 ? ['Overflow', 'does not fit into a 32-bit signed integer'] : delay < 0 ? ['Negative', 'is a negative number'] : ['NaN', 'is not a number'];
  if (warnedOf.has(name) && name !== 'Overflow') return;
  warnedOf.add(name);
  require('process').emitWarning(`${delay} ${problem}.\nTimeout duration was set to 1.`, `Timeout${name}Warning`);
}

class Handle {
  #token;
  #referenced = true;

  static started(handle, token) {
    handle.#token = token;
    if (!handle.#referenced) loop.setReferenced(token, false);
  }

  /** The loop has freed the token of a callback that it runs. */
  static fired(handle) {
    handle.#token = undefined;
  }

  static stop(handle) {
    if (handle.#token !== undefined) loop.cancel(handle.#token);
    handle.#token = undefined;
  }

  static isActive(handle) {
    return handle.#token !== undefined;
  }

  #setReferenced(referenced) {
    this.#referenced = referenced;
    if (this.#token !== undefined) loop.setReferenced(this.#token, referenced);
    return this;
  }

  ref() {
    return this.#setReferenced(true);
  }

  unref() {
    return this.#setReferenced(false);
  }

  hasRef() {
    return this.#referenced;
  }

  [Symbol.dispose]() {
    this.close();
  }
}

class Timeout extends Handle {
  #arguments;
  #id;

  constructor(callback, delay, args, repeats) {
    super();
    this._onTimeout = checkCallback(callback);
    delay = delay === undefined ? 1 : delay * 1;
    if (!(delay >= 0 && delay <= MAX_DELAY)) warnOfDelay(delay);
    this._idleTimeout = delay >= 1 && delay <= MAX_DELAY ? delay : 1;
    this._repeat = repeats ? this._idleTimeout : null;
    this._destroyed = false;
    this.#arguments = args;
    this.#start(loop.now());
  }

  #start(now) {
    Handle.stop(this);
    Handle.started(this, loop.startTimer(now + Math.trunc(this._idleTimeout), this.#fire, this));
  }

  #fire() {
    Handle.fired(this);
    if (this._onTimeout == null || this._idleTimeout < 0) return this.#end();
    const start = this._repeat === null ? undefined : loop.now();
    firing = this;
    try {
      return apply(this._onTimeout, this, this.#arguments);
    } finally {
      firing = undefined;
      if (this._repeat !== null && this._onTimeout !== null) this.#start(start ?? loop.now());
      else if (!Handle.isActive(this)) this.#end();
    }
  }

  #end() {
    this._destroyed = true;
    if (this.#id !== undefined) timersById.delete(this.#id);
  }

  refresh() {
    if (this._onTimeout === null) return this;
    this._destroyed = false;
    this.#start(loop.now());
    return this;
  }

  close() {
    this._onTimeout = null;
    Handle.stop(this);
    this.#end();
    return this;
  }

  [Symbol.toPrimitive]() {
    this.#id ??= ++lastId;
    if (!this._destroyed) timersById.set(this.#id, this);
    return this.#id;
  }
}

class Immediate extends Handle {
  _destroyed = false;

  constructor(callback, args) {
    super();
    Handle.started(this, loop.queueCheck(this.#fire, this, checkCallback(callback), args));
  }

  #fire(callback, args) {
    Handle.fired(this);
    this._destroyed = true;
    this.unref();
    apply(callback, this, args);
  }

  close() {
    this._destroyed = true;
    Handle.stop(this);
    this.unref();
  }
}

function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === 'number' || typeof timer === 'string') timersById.get(Number(timer))?.close();
}

module.exports = {
  setTimeout: (callback, delay, ...args) => new Timeout(callback, delay, args, false),
  setInterval: (callback, delay, ...args) => new Timeout(callback, delay, args, true),
  setImmediate: (callback, ...args) => new Immediate(callback, args),
  clearTimeout,
  clearInterval: (timer) => clearTimeout(timer),
  clearImmediate(immediate) {
    if (immediate instanceof Immediate) immediate.close();
  },
  get promises() {
    return require('timers/promises');
  },
};

/** For `process.getActiveResourcesInfo`. */
Object.defineProperty(module.exports, '_firing', { get: () => (firing?.hasRef() && !firing._destroyed && !Handle.isActive(firing) ? [firing] : []) });

for (const name of ['setTimeout', 'setImmediate']) {
  const get = () => require('timers/promises')[name];
  Object.defineProperty(module.exports[name], Symbol.for('nodejs.util.promisify.custom'), { get });
}
