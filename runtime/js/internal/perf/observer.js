// `PerformanceObserver`. The collector notes its pauses only while one of them wants those.
'use strict';

const heap = binding('heap');
const loop = binding('loop');
const { checkArray, checkObject, checkType, coded, invalidValue, notImplemented } = require('internal/errors');
const { OWN, PerformanceNodeEntry, PerformanceObserverEntryList, setTag } = require('internal/perf/entries');
const { announce, kept, listeners } = require('internal/perf/timeline');

const TYPES = Object.freeze(['function', 'gc', 'mark', 'measure', 'resource']);
/** Node has entries of these types, and we make none. */
const MISSING_TYPES = ['dns', 'http', 'http2', 'net', 'quic'];
const FORCED = 4;

const observersOfCollections = new Set();
let token;

function announceCollections() {
  for (const [kind, isForced, start, duration] of heap.takeCollections()) {
    announce(new PerformanceNodeEntry(OWN, 'gc', 'gc', start, duration, { kind, flags: isForced ? FORCED : 0 }));
  }
}

function setWantsCollections(observer, wants) {
  observersOfCollections[wants ? 'add' : 'delete'](observer);
  if (observersOfCollections.size > 0 === (token !== undefined)) return;
  if (token !== undefined) loop.cancel(token);
  token = heap.watchCollections(wants ? announceCollections : undefined);
  if (wants) loop.setReferenced(token, false);
}

class PerformanceObserver {
  #callback;
  #types = [];
  /** Whether it was given `entryTypes`, once it has been given either. */
  #takesLists;
  #records = [];

  constructor(callback) {
    this.#callback = checkType(callback, 'callback', 'function');
  }

  static get supportedEntryTypes() {
    return TYPES;
  }

  #notice = (entry) => {
    if (!this.#types.includes(entry.entryType) || this.#records.push(entry) > 1) return;
    require('timers').setImmediate(() => {
      const records = this.takeRecords();
      if (records.length > 0) this.#callback(new PerformanceObserverEntryList(OWN, () => records), this);
    });
  };

  observe(options = {}) {
    const { entryTypes, type, buffered } = checkObject(options, 'options');
    if (entryTypes === undefined && type === undefined) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "options.entryTypes" and "options.type" arguments must be specified');
    if (entryTypes !== undefined && type !== undefined) throw invalidValue('options.entryTypes', entryTypes, 'can not be set together with options.type');
    const isList = entryTypes !== undefined;
    const types = isList ? [...checkArray(entryTypes, 'options.entryTypes')] : [...this.#types, type];
    const missing = types.find((each) => MISSING_TYPES.includes(each));
    if (missing) throw notImplemented(`Observing entries of the type '${missing}'`);
    if ((this.#takesLists ??= isList) !== isList) {
      throw new (require('internal/dom-exception').DOMException)('An observer cannot change between type and entryTypes', 'InvalidModificationError');
    }
    this.#types = types;
    listeners.add(this.#notice);
    setWantsCollections(this, types.includes('gc'));
    if (buffered) kept[type]?.forEach(this.#notice);
  }

  takeRecords() {
    return this.#records.splice(0);
  }

  disconnect() {
    listeners.delete(this.#notice);
    setWantsCollections(this, false);
    this.#types = [];
    this.#takesLists = undefined;
    this.takeRecords();
  }
}
setTag(PerformanceObserver);

exports.PerformanceObserver = PerformanceObserver;
