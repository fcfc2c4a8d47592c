// The one inotify instance that a thread's watchers share, since a user may have only a few.
'use strict';

const descriptors = binding('descriptors');
const { nextTick } = binding('loop');
const native = binding('fs');
const { Handle } = require('internal/handle');

const EVENT_SIZE = 16;
/** The system has ended the watch. */
const IGNORED = 0x8000;

let handle;
/** The listeners of each watch. The system gives one file the same number however often it is added. */
const watches = new Map();

function read() {
  const events = descriptors.read(handle.fd);
  if (typeof events === 'number') return handle.drained();
  for (let at = 0; at < events.length; ) {
    const number = events.readInt32LE(at);
    const bits = events.readUInt32LE(at + 4);
    const padded = events.subarray(at + EVENT_SIZE, at + EVENT_SIZE + events.readUInt32LE(at + 12));
    at += EVENT_SIZE + padded.length;
    const name = padded.toString('latin1').split('\0')[0];
    const listeners = watches.get(number) ?? [];
    // Each has a tick of its own, so that one that throws costs the others nothing.
    if (bits & IGNORED) watches.delete(number);
    else for (const listener of listeners) nextTick(() => listeners.has(listener) && listener(bits, name));
  }
  return undefined;
}

/** Calls `listener(bits, raw name)` for each event. Returns a function that stops this. */
exports.subscribe = (file, listener) => {
  if (!handle) {
    handle = new Handle(native.createWatcher(), read);
    handle.setReferenced(false);
    handle.setReading(true);
  }
  const number = native.addWatch(handle.fd, file);
  const listeners = watches.getOrInsertComputed(number, () => new Set()).add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0 || watches.get(number) !== listeners) return;
    watches.delete(number);
    native.removeWatch(handle.fd, number);
  };
};

const holders = new Set();

/** The process stays alive while any watcher asks for it. */
exports.setReferenced = (watcher, isReferenced) => {
  if (isReferenced) holders.add(watcher);
  else holders.delete(watcher);
  handle?.setReferenced(holders.size > 0);
};
