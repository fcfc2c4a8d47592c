// Timers and immediates. The loop keeps their order; a handle here holds the loop's token while it is active.
'use strict';

const loop = binding('loop');
const { apply } = Reflect;

const MAX_DELAY = 2 ** 31 - 1;
/** The timers that have been converted to numbers. */
const timersById = new Map();
let lastId = 0;

function checkCallback(callback) {
  if (typeof callback !== 'function') require('internal/errors').checkType(callback, 'callback', 'function');
  return callback;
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
    delay *= 1;
    if (delay > MAX_DELAY) {
      const message = `${delay} does not fit into a 32-bit signed integer.\nTimeout duration was set to 1.`;
      require('process').emitWarning(message, 'TimeoutOverflowWarning');
    }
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
    const start = this._repeat === null ? 0 : loop.now();
    try {
      apply(this._onTimeout, this, this.#arguments);
    } finally {
      if (this._repeat !== null && this._onTimeout !== null) this.#start(start);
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
  constructor(callback, args) {
    super();
    Handle.started(this, loop.queueCheck(this.#fire, this, checkCallback(callback), args));
  }

  #fire(callback, args) {
    Handle.fired(this);
    this.unref();
    apply(callback, this, args);
  }

  close() {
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

for (const name of ['setTimeout', 'setImmediate']) {
  const get = () => require('timers/promises')[name];
  Object.defineProperty(module.exports[name], Symbol.for('nodejs.util.promisify.custom'), { get });
}
