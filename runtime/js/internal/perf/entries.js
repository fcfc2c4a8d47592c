// The entries of the performance timeline, and lists of them.
'use strict';

const { now } = binding('process');
const { checkObject, checkType, coded, missingArguments } = require('internal/errors');

/** Only with this as its first argument does a constructor work. */
const OWN = Symbol('own');

function checkOwn(key) {
  if (key !== OWN) throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
}

function checkTime(time) {
  if (checkType(time, 'startTime', 'number') < 0) throw coded(TypeError, 'ERR_PERFORMANCE_INVALID_TIMESTAMP', `${time} is not a valid timestamp`);
  return time;
}

const cloneDetail = (detail) => (detail == null ? null : require('internal/clone').structuredClone(detail));

class PerformanceEntry {
  #name;
  #entryType;
  #startTime;
  #duration;

  constructor(key, name, entryType, startTime, duration) {
    checkOwn(key);
    this.#name = name;
    this.#entryType = entryType;
    this.#startTime = startTime;
    this.#duration = duration;
  }

  get name() {
    return this.#name;
  }

  get entryType() {
    return this.#entryType;
  }

  get startTime() {
    return this.#startTime;
  }

  get duration() {
    return this.#duration;
  }

  toJSON() {
    return { name: this.name, entryType: this.entryType, startTime: this.startTime, duration: this.duration };
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    return depth < 0 ? this : `${this.constructor.name} ${inspect(this.toJSON(), { ...options, depth: options.depth && options.depth - 1 })}`;
  }
}

class PerformanceNodeEntry extends PerformanceEntry {
  #detail;

  constructor(key, name, entryType, startTime, duration, detail) {
    super(key, name, entryType, startTime, duration);
    this.#detail = detail;
  }

  get detail() {
    return this.#detail;
  }

  toJSON() {
    return { ...super.toJSON(), detail: this.detail };
  }
}

class PerformanceMeasure extends PerformanceNodeEntry {}

class PerformanceMark extends PerformanceNodeEntry {
  constructor(name, options) {
    if (arguments.length === 0) throw missingArguments('name');
    if (options != null) checkObject(options, 'options');
    super(OWN, `${name}`, 'mark', checkTime(options?.startTime ?? now()), 0, cloneDetail(options?.detail));
  }
}

class PerformanceObserverEntryList {
  #all;

  /** `all` gives the entries as they are then. */
  constructor(key, all) {
    checkOwn(key);
    this.#all = all;
  }

  #where(test) {
    return this.#all().filter(test).sort((a, b) => a.startTime - b.startTime);
  }

  getEntries() {
    return this.#where(() => true);
  }

  getEntriesByType(type) {
    if (arguments.length === 0) throw missingArguments('type');
    return this.#where((entry) => entry.entryType === `${type}`);
  }

  getEntriesByName(name, type) {
    if (arguments.length === 0) throw missingArguments('name');
    return this.#where((entry) => entry.name === `${name}` && (type === undefined || `${type}` === entry.entryType));
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    return `PerformanceObserverEntryList ${inspect(this.getEntries(), options)}`;
  }
}

function setTag(Class) {
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: Class.name, configurable: true });
}
[PerformanceMark, PerformanceMeasure, PerformanceObserverEntryList].forEach(setTag);

module.exports = {
  OWN, PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformanceNodeEntry, PerformanceObserverEntryList, checkOwn, checkTime, cloneDetail, setTag,
};
