// The entries that are kept, and the marks and measures among them. A measure is an event of the event stream too.
'use strict';

const system = binding('process');
const { checkType, coded, missingArguments } = require('internal/errors');
const { OWN, PerformanceMark, PerformanceMeasure, PerformanceObserverEntryList, checkTime, cloneDetail } = require('internal/perf/entries');

const MILESTONES = ['nodeStart', 'v8Start', 'environment', 'loopStart', 'loopExit', 'bootstrapComplete'];

const kept = { __proto__: null, mark: [], measure: [], resource: [] };
/** By name, the time of the latest mark. */
const markTimes = new Map();
/** The function with which each observer hears of an entry. */
const listeners = new Set();

function announce(entry) {
  if (listeners.size > 0) for (const listener of listeners) listener(entry);
  return entry;
}

function mark(...args) {
  const entry = new PerformanceMark(...args);
  markTimes.set(entry.name, entry.startTime);
  kept.mark.push(entry);
  return announce(entry);
}

function timeOf(given) {
  if (given === undefined || typeof given === 'number') return given && checkTime(given);
  const name = `${given}`;
  const time = markTimes.get(name) ?? (MILESTONES.includes(name) ? require('internal/perf/loop').nodeTiming[name] : undefined);
  if (time !== undefined) return time;
  throw new (require('internal/dom-exception').DOMException)(`The "${name}" performance mark has not been set`, 'SyntaxError');
}

function measure(name, first, last) {
  if (arguments.length === 0) throw missingArguments('name');
  checkType(name, 'name', 'string');
  const refuse = (problem) => coded(TypeError, 'ERR_PERFORMANCE_MEASURE_INVALID_OPTIONS', problem);
  const { start, end = last, duration, detail } = typeof first === 'object' ? (first ?? {}) : { start: first };
  if (last !== undefined && (first?.start !== undefined || first?.end !== undefined)) throw refuse('endMark must not be specified');
  if (start !== undefined && end !== undefined && duration !== undefined) throw refuse('Must not have options.start, options.end, and options.duration specified');
  const to = timeOf(end) ?? (start !== undefined && duration !== undefined ? timeOf(start) + duration : system.now());
  const from = timeOf(start) ?? (duration === undefined ? 0 : to - duration);
  if (system.isMeasuring()) system.measure(name, to - from);
  const entry = new PerformanceMeasure(OWN, name, 'measure', from, to - from, cloneDetail(detail));
  kept.measure.push(entry);
  return announce(entry);
}

function clear(type, given) {
  const name = given === undefined ? undefined : `${given}`;
  kept[type] = name === undefined ? [] : kept[type].filter((entry) => entry.name !== name);
  if (type === 'mark' && name === undefined) markTimes.clear();
  else if (type === 'mark') markTimes.delete(name);
}

const list = new PerformanceObserverEntryList(OWN, () => kept.mark.concat(kept.measure, kept.resource));

module.exports = { announce, clear, kept, list, listeners, mark, measure };
