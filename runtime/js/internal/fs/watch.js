// Watching files: by inotify, or by asking again and again.
'use strict';

const { nextTick } = binding('loop');
const { brandOf } = binding('values');
const EventEmitter = require('events');
const fs = require('fs');
const path = require('path');
const timers = require('timers');
const { AbortError, checkInteger, checkOneOf, checkOptions, checkType, coded, invalidType, invalidValue, onAbort } = require('internal/errors');
const { toStats } = require('internal/fs/entries');
const inotify = require('internal/fs/inotify');
const { encoded, toOptions, toPath } = require('internal/fs/operations');
const { fromRaw, isWithin, toRaw } = require('internal/fs/trees');

// The bits of inotify's events.
const CHANGED = 0x6;
const APPEARED = 0x180;
const VANISHED = 0x240;
const IS_FOLDER = 0x40000000;

/** One entry of the option `ignore`, as a function of a name. */
function toTest(rule) {
  if (typeof rule === 'function') return rule;
  if (brandOf(rule) === 'RegExp') return (name) => name.search(rule) >= 0;
  if (typeof rule !== 'string') throw invalidType('options.ignore', 'of type string or function or an instance of RegExp', rule);
  if (rule === '') throw invalidValue('options.ignore', rule, 'must be a non-empty string');
  return require('internal/glob').compileGlob(rule, true);
}

/** Its paths are raw: see `trees.js`. */
class FSWatcher extends EventEmitter {
  /** How to stop each watch, by its path under the root. It is `undefined` once the watcher is closed. */
  #watches = new Map();
  #root;
  #options;
  #ignored;

  constructor(root, options) {
    super();
    this.#root = toRaw(root);
    this.#options = checkOptions(options, { persistent: 'boolean' });
    this.#ignored = [options.ignore ?? []].flat().map(toTest);
    checkType(options.recursive ?? false, 'options.recursive', 'boolean');
    try {
      this.#add('');
    } catch (error) {
      this.#remove('');
      throw error;
    }
    if (options.persistent ?? true) this.ref();
    this.once('close', onAbort(options.signal ?? undefined, () => nextTick(() => this.close())));
  }

  #ignores(name) {
    return this.#ignored.some((test) => test(`${fromRaw(name)}`));
  }

  /** What a new folder holds may have come before it was watched, so it is added to `missed`. */
  #add(folder, missed = undefined) {
    if (this.#watches.has(folder)) return;
    const whole = fromRaw(folder ? `${this.#root}/${folder}` : this.#root);
    this.#watches.set(folder, inotify.subscribe(whole, (bits, name) => this.#notice(folder, bits, name)));
    if (!this.#options.recursive || !fs.statSync(whole).isDirectory()) return;
    for (const entry of fs.readdirSync(whole, { withFileTypes: true, encoding: 'latin1' })) {
      const name = path.join(folder, entry.name);
      if (this.#ignores(name)) continue;
      missed?.push(name);
      if (entry.isDirectory()) this.#add(name, missed);
    }
  }

  /** Stops watching a folder and all under it. */
  #remove(folder) {
    for (const [name, stop] of this.#watches) {
      if (folder && !isWithin(name, folder)) continue;
      stop();
      this.#watches.delete(name);
    }
  }

  #notice(folder, bits, own) {
    // What happens to an inner folder itself is reported by its parent.
    if (folder && !own) return;
    const name = own ? path.join(folder, own) : path.basename(this.#root);
    if (this.#ignores(name)) return;
    const missed = [];
    try {
      if (this.#options.recursive && bits & IS_FOLDER) {
        if (bits & (APPEARED | VANISHED)) this.#remove(name);
        if (bits & APPEARED) this.#add(name, missed);
      }
    } catch (error) {
      if (error.code !== 'ENOENT') this.emit('error', error);
    }
    this.emit('change', bits & CHANGED ? 'change' : 'rename', encoded(fromRaw(name), this.#options.encoding));
    for (const each of missed) if (this.#watches) this.emit('change', 'rename', encoded(fromRaw(each), this.#options.encoding));
  }

  close() {
    if (!this.#watches) return;
    this.#remove('');
    this.#watches = undefined;
    this.unref();
    nextTick(() => this.emit('close'));
  }

  ref() {
    inotify.setReferenced(this, this.#watches !== undefined);
    return this;
  }

  unref() {
    inotify.setReferenced(this, false);
    return this;
  }
}

exports.watch = (target, options, listener) => {
  if (typeof options === 'function') [options, listener] = [undefined, options];
  const watcher = new FSWatcher(toPath(target), toOptions(options));
  return listener ? watcher.on('change', listener) : watcher;
};

/** `watch` of `fs/promises`. */
exports.changesOf = async function* (target, options) {
  const { maxQueue = 2048, overflow = 'ignore', signal } = toOptions(options);
  checkInteger(maxQueue, 'options.maxQueue', 1);
  checkOneOf(overflow, 'options.overflow', ['ignore', 'error', 'throw']);
  const queue = [];
  let failure;
  let wake;
  const fail = (error) => {
    failure ??= error;
    wake?.();
  };
  const watcher = exports.watch(target, options, (eventType, filename) => {
    if (queue.length < maxQueue) queue.push({ eventType, filename });
    else if (overflow === 'ignore') require('process').emitWarning('fs.watch maxQueue exceeded');
    else fail(coded(Error, 'ERR_FS_WATCH_QUEUE_OVERFLOW', `fs.watch() queued more than ${maxQueue} events`));
    wake?.();
  });
  watcher.on('error', fail).on('close', () => fail(new AbortError(signal)));
  try {
    while (!failure) {
      if (queue.length > 0) yield queue.shift();
      else await new Promise((resolve) => (wake = resolve));
    }
    throw failure;
  } finally {
    watcher.close();
  }
};

const polled = new Map();

exports.watchFile = (target, options, listener) => {
  if (typeof options === 'function') [options, listener] = [undefined, options];
  const file = path.resolve(`${toPath(target)}`);
  if (polled.has(file)) return polled.get(file).on('change', listener);
  checkType(listener, 'listener', 'function');
  const { bigint, interval = 5007 } = options ?? {};
  const watcher = new EventEmitter();
  const absent = toStats(Array.from({ length: 14 }, () => (bigint ? '0' : 0)));
  let previous;
  const look = () => fs.stat(file, { bigint }, (_, current = absent) => {
    const differs = (field) => current[field] !== previous[field];
    if (previous ? ['mtimeMs', 'ctimeMs', 'size', 'ino'].some(differs) : current === absent) watcher.emit('change', current, previous ?? absent);
    previous = current;
  });
  const timer = timers.setInterval(look, checkInteger(interval, 'interval', 0, 2 ** 32 - 1));
  if (options?.persistent === false) timer.unref();
  look();
  const stop = () => {
    if (polled.get(file) !== watcher) return;
    polled.delete(file);
    timer.close();
    nextTick(() => watcher.emit('stop'));
  };
  polled.set(file, Object.assign(watcher, { ref: () => timer.ref() && watcher, unref: () => timer.unref() && watcher, stop }));
  return watcher.on('change', listener);
};

exports.unwatchFile = (target, listener) => {
  const file = path.resolve(`${toPath(target)}`);
  const watcher = listener ? polled.get(file)?.off('change', listener) : polled.get(file)?.removeAllListeners('change');
  if (watcher?.listenerCount('change') === 0) watcher.stop();
};
