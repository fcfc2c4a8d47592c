// Marks and measures. A measure is an event of the event stream too.
'use strict';

const system = binding('process');
const { checkType, coded, defineMissing, invalidValue, notImplemented } = require('internal/errors');

/** Node has entries of these types, and we make none. */
const MISSING_TYPES = ['dns', 'function', 'gc', 'http', 'http2', 'net', 'quic', 'resource'];

const observers = new Set();
let entries = [];

class PerformanceEntry {
  constructor(name, entryType, startTime, duration, detail = null) {
    Object.assign(this, { name: `${name}`, entryType, startTime, duration });
    this.detail = detail === null ? null : require('internal/clone').structuredClone(detail);
  }

  toJSON() {
    return { ...this };
  }
}

const listOf = (all) => ({
  getEntries: () => all().toSorted((a, b) => a.startTime - b.startTime),
  getEntriesByType: (type) => listOf(all).getEntries().filter((entry) => entry.entryType === type),
  getEntriesByName: (name, type) => listOf(all).getEntries().filter((entry) => entry.name === name && (type ?? entry.entryType) === entry.entryType),
});

class PerformanceObserver {
  static supportedEntryTypes = ['mark', 'measure'];
  #callback;
  #types = [];
  #records = [];

  constructor(callback) {
    this.#callback = checkType(callback, 'callback', 'function');
  }

  observe({ entryTypes, type, buffered }) {
    if (entryTypes === undefined && type === undefined) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "options.entryTypes" and "options.type" arguments must be specified');
    if (entryTypes !== undefined && type !== undefined) throw invalidValue('options.entryTypes', entryTypes, 'can not be set together with options.type');
    const missing = (entryTypes ?? [type]).find((each) => MISSING_TYPES.includes(each));
    if (missing) throw notImplemented(`Observing entries of the type '${missing}'`);
    this.#types = entryTypes ?? [...this.#types, type];
    observers.add(this);
    if (buffered) for (const entry of entries) if (entry.entryType === type) this._notice(entry);
  }

  _notice(entry) {
    if (!this.#types.includes(entry.entryType) || this.#records.push(entry) > 1) return;
    require('timers').setImmediate(() => {
      const records = this.takeRecords();
      if (records.length > 0) this.#callback(listOf(() => records), this);
    });
  }

  takeRecords() {
    return this.#records.splice(0);
  }

  disconnect() {
    observers.delete(this);
    this.takeRecords();
  }
}

function add(...fields) {
  const entry = new PerformanceEntry(...fields);
  entries.push(entry);
  for (const observer of observers) observer._notice(entry);
  return entry;
}

function checkTime(time) {
  if (checkType(time, 'startTime', 'number') < 0) throw coded(TypeError, 'ERR_PERFORMANCE_INVALID_TIMESTAMP', `${time} is not a valid timestamp`);
  return time;
}

function timeOf(mark) {
  if (typeof mark === 'number') return checkTime(mark);
  const time = typeof mark === 'string' ? entries.findLast((entry) => entry.entryType === 'mark' && entry.name === mark)?.startTime : mark;
  if (time !== undefined || mark === undefined) return time;
  throw new (require('internal/dom-exception').DOMException)(`The "${mark}" performance mark has not been set`, 'SyntaxError');
}

const clear = (type) => (name) => void (entries = entries.filter((entry) => entry.entryType !== type || (name ?? entry.name) !== entry.name));

const performance = {
  now: system.now,
  timeOrigin: Date.now() - system.now(),
  ...listOf(() => entries),
  clearMarks: clear('mark'),
  clearMeasures: clear('measure'),
  mark: (name, options) => add(name, 'mark', checkTime(options?.startTime ?? system.now()), 0, options?.detail),
  measure(name, first, last) {
    const { start, end = last, duration, detail } = typeof first === 'object' ? (first ?? {}) : { start: first };
    if (start !== undefined && end !== undefined && duration !== undefined) {
      throw coded(TypeError, 'ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS', 'Must not have options.start, options.end, and options.duration specified');
    }
    const to = timeOf(end) ?? (start !== undefined && duration !== undefined ? timeOf(start) + duration : system.now());
    const from = timeOf(start) ?? (duration === undefined ? 0 : to - duration);
    system.measure(name, to - from);
    return add(name, 'measure', from, to - from, detail);
  },
};
defineMissing(performance, 'performance', 'eventLoopUtilization timerify');

module.exports = { PerformanceEntry, PerformanceObserver, performance };
defineMissing(module.exports, 'perf_hooks', 'createHistogram eventLoopUtilization monitorEventLoopDelay timerify');
