// Watching files: by inotify, or by asking again and again.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const native = binding('fs');
const EventEmitter = require('events');
const fs = require('fs');
const path = require('path');
const timers = require('timers');
const { onAbort } = require('internal/errors');
const { toOptions, toPath } = require('internal/fs/operations');
const { Handle } = require('internal/handle');

/** Of inotify's events. */
const [CHANGED, APPEARED, IGNORED, IS_FOLDER, EVENT_SIZE] = [0x6, 0x180, 0x8000, 0x40000000, 16];

class FSWatcher extends EventEmitter {
  #handle = new Handle(native.createWatcher(), () => this.#read());
  /** Paths under the root, by the number of their watch. */
  #folders = new Map();
  #root;
  #options;

  constructor(root, options) {
    super();
    [this.#root, this.#options] = [root, options];
    try {
      this.#add('');
    } catch (error) {
      this.#handle.close();
      throw error;
    }
    this.#handle.setReferenced(options.persistent ?? true);
    this.#handle.setReading(true);
    this.once('close', onAbort(options.signal, () => nextTick(() => this.close())));
  }

  #add(folder) {
    const whole = folder ? path.join(this.#root, folder) : this.#root;
    this.#folders.set(native.addWatch(this.#handle.fd, whole), folder);
    if (!this.#options.recursive || !fs.statSync(whole).isDirectory()) return;
    for (const entry of fs.readdirSync(whole, { withFileTypes: true })) if (entry.isDirectory()) this.#add(path.join(folder, entry.name));
  }

  #read() {
    const events = descriptors.read(this.#handle.fd);
    if (typeof events === 'number') this.#handle.drained();
    for (let at = 0; at < events.length && this.#handle.fd >= 0; ) {
      const [folder, bits] = [this.#folders.get(events.readInt32LE(at)), events.readUInt32LE(at + 4)];
      const own = events.toString('utf8', at + EVENT_SIZE, (at += EVENT_SIZE + events.readUInt32LE(at + 12))).split('\0')[0];
      if (folder === undefined || bits & IGNORED || (folder && !own)) continue;
      const name = own ? path.join(folder, own) : path.basename(this.#root);
      try {
        if (this.#options.recursive && bits & IS_FOLDER && bits & APPEARED) this.#add(name);
      } catch (error) {
        if (error.code !== 'ENOENT') this.emit('error', error);
      }
      this.emit('change', bits & CHANGED ? 'change' : 'rename', this.#options.encoding === 'buffer' ? require('buffer').Buffer.from(name) : name);
    }
  }

  close() {
    if (this.#handle.fd >= 0) nextTick(() => this.emit('close'));
    this.#handle.close();
  }

  ref() {
    this.#handle.setReferenced(true);
    return this;
  }

  unref() {
    this.#handle.setReferenced(false);
    return this;
  }
}

exports.watch = (target, options, listener) => {
  if (typeof options === 'function') [options, listener] = [undefined, options];
  const watcher = new FSWatcher(`${toPath(target)}`, toOptions(options));
  return listener ? watcher.on('change', listener) : watcher;
};

const polled = new Map();

exports.watchFile = (target, options, listener) => {
  if (typeof options === 'function') [options, listener] = [undefined, options];
  const file = path.resolve(`${toPath(target)}`);
  if (polled.has(file)) return polled.get(file).on('change', listener);
  const [watcher, absent] = [new EventEmitter(), new fs.Stats(...Array.from({ length: 14 }, () => 0))];
  let previous;
  const look = () => fs.stat(file, (_, current = absent) => {
    const differs = (field) => current[field] !== previous[field];
    if (previous ? ['mtimeMs', 'ctimeMs', 'size', 'ino'].some(differs) : current === absent) watcher.emit('change', current, previous ?? absent);
    previous = current;
  });
  const timer = timers.setInterval(look, options?.interval ?? 5007);
  if (options?.persistent === false) timer.unref();
  look();
  polled.set(file, Object.assign(watcher, { ref: () => timer.ref() && watcher, unref: () => timer.unref() && watcher, stop: () => timer.close() }));
  return watcher.on('change', listener);
};

exports.unwatchFile = (target, listener) => {
  const file = path.resolve(`${toPath(target)}`);
  const watcher = listener ? polled.get(file)?.off('change', listener) : polled.get(file)?.removeAllListeners('change');
  if (watcher?.listenerCount('change') !== 0) return;
  watcher.stop();
  polled.delete(file);
};
