// `PerformanceObserver`.
'use strict';

const { checkArray, checkObject, checkType, coded, invalidValue, notImplemented } = require('internal/errors');
const { OWN, PerformanceNodeEntry, PerformanceObserverEntryList, setTag } = require('internal/perf/entries');
const { announce, kept, listeners } = require('internal/perf/timeline');

const TYPES = Object.freeze(['function', 'gc', 'http', 'mark', 'measure', 'net', 'resource']);
/** Node has entries of these types, and we make none. */
const MISSING_TYPES = ['dns', 'http2', 'quic'];
const FORCED = 4;

function announceCollection({ kind, isForced, start, duration }) {
  announce(new PerformanceNodeEntry(OWN, 'gc', 'gc', start, duration, { kind, flags: isForced ? FORCED : 0 }));
}

/** The types whose entries are made only on demand, each with its observers. */
const demands = { gc: new Set(), http: new Set(), net: new Set() };

function setDemands(observer, types) {
  for (const [type, observers] of Object.entries(demands)) {
    const wasWanted = observers.size > 0;
    observers[types.includes(type) ? 'add' : 'delete'](observer);
    if (observers.size > 0 === wasWanted) continue;
    if (type === 'gc') require('internal/perf/collections').setListening(announceCollection, !wasWanted);
    else require('internal/perf/network').setMaking(type, !wasWanted);
  }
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
    setDemands(this, types);
    if (buffered) kept[type]?.forEach(this.#notice);
  }

  takeRecords() {
    return this.#records.splice(0);
  }

  disconnect() {
    listeners.delete(this.#notice);
    setDemands(this, []);
    this.#types = [];
    this.#takesLists = undefined;
    this.takeRecords();
  }
}
setTag(PerformanceObserver);

exports.PerformanceObserver = PerformanceObserver;
