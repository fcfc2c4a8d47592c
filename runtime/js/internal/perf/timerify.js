// `timerify`: a function whose calls become entries.
'use strict';

const { now } = binding('process');
const { checkObject, checkType, invalidType } = require('internal/errors');
const { OWN, PerformanceNodeEntry } = require('internal/perf/entries');
const { announce, listeners } = require('internal/perf/timeline');

exports.timerify = (timed, options = {}) => {
  checkType(timed, 'fn', 'function');
  const { histogram } = checkObject(options, 'options');
  if (histogram !== undefined && typeof histogram?.record !== 'function') throw invalidType('options.histogram', 'an instance of RecordableHistogram', histogram);
  function report(start, args) {
    const duration = now() - start;
    histogram?.record(Math.max(1, Math.ceil(duration * 1e6)));
    if (listeners.size > 0) announce(Object.assign(new PerformanceNodeEntry(OWN, timed.name, 'function', start, duration, args), args));
  }
  function timerified(...args) {
    const start = now();
    const result = new.target ? Reflect.construct(timed, args) : Reflect.apply(timed, this, args);
    if (!new.target && typeof result?.finally === 'function') return result.finally(() => report(start, args));
    report(start, args);
    return result;
  }
  return Object.defineProperties(timerified, { length: { value: timed.length }, name: { value: `timerified ${timed.name}` } });
};
