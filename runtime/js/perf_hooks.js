// `performance`. Reading its clock loads nothing else.
'use strict';

const system = binding('process');
const { coded, defineLazy, defineMissing } = require('internal/errors');
const { EventTarget, defineHandler } = require('internal/event-target');

const timeline = () => require('internal/perf/timeline');
const resources = () => require('internal/perf/resources');
const timeOrigin = Date.now() - system.now();
let isMade = false;

class Performance extends EventTarget {
  constructor() {
    if (isMade) throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
    super();
    isMade = true;
  }

  get timeOrigin() {
    return timeOrigin;
  }

  get nodeTiming() {
    return require('internal/perf/loop').nodeTiming;
  }

  toJSON() {
    return { nodeTiming: this.nodeTiming, timeOrigin, eventLoopUtilization: this.eventLoopUtilization() };
  }
}

const eventLoopUtilization = (later, earlier) => require('internal/perf/loop').utilization(later, earlier);
const timerify = (timed, options) => require('internal/perf/timerify').timerify(timed, options);

Object.assign(Performance.prototype, {
  now: system.now,
  eventLoopUtilization,
  timerify,
  mark: (...args) => timeline().mark(...args),
  measure: (...args) => timeline().measure(...args),
  clearMarks: (name) => timeline().clear('mark', name),
  clearMeasures: (name) => timeline().clear('measure', name),
  getEntries: () => timeline().list.getEntries(),
  getEntriesByName: (...args) => timeline().list.getEntriesByName(...args),
  getEntriesByType: (...args) => timeline().list.getEntriesByType(...args),
  markResourceTiming: (...args) => resources().mark(...args),
  clearResourceTimings: (name) => timeline().clear('resource', name),
  setResourceTimingBufferSize: (size) => resources().setLimit(size),
});
Object.defineProperty(Performance.prototype, Symbol.toStringTag, { value: 'Performance', configurable: true });
defineHandler(Performance, 'resourcetimingbufferfull');

Object.assign(exports, {
  Performance, eventLoopUtilization, timerify,
  performance: new Performance(),
  createHistogram: (options) => require('internal/perf/histogram').createHistogram(options),
  monitorEventLoopDelay: (options) => require('internal/perf/histogram').monitorEventLoopDelay(options),
  constants: {
    NODE_PERFORMANCE_GC_MAJOR: 4,
    NODE_PERFORMANCE_GC_MINOR: 1,
    NODE_PERFORMANCE_GC_MINOR_MARK_SWEEP: 2,
    NODE_PERFORMANCE_GC_INCREMENTAL: 8,
    NODE_PERFORMANCE_GC_WEAKCB: 16,
    NODE_PERFORMANCE_GC_FLAGS_NO: 0,
    NODE_PERFORMANCE_GC_FLAGS_CONSTRUCT_RETAINED: 2,
    NODE_PERFORMANCE_GC_FLAGS_FORCED: 4,
    NODE_PERFORMANCE_GC_FLAGS_SYNCHRONOUS_PHANTOM_PROCESSING: 8,
    NODE_PERFORMANCE_GC_FLAGS_ALL_AVAILABLE_GARBAGE: 16,
    NODE_PERFORMANCE_GC_FLAGS_ALL_EXTERNAL_MEMORY: 32,
    NODE_PERFORMANCE_GC_FLAGS_SCHEDULE_IDLE: 64,
  },
});
defineLazy(exports, {
  PerformanceEntry: () => require('internal/perf/entries').PerformanceEntry,
  PerformanceMark: () => require('internal/perf/entries').PerformanceMark,
  PerformanceMeasure: () => require('internal/perf/entries').PerformanceMeasure,
  PerformanceObserverEntryList: () => require('internal/perf/entries').PerformanceObserverEntryList,
  PerformanceObserver: () => require('internal/perf/observer').PerformanceObserver,
  PerformanceResourceTiming: () => resources().PerformanceResourceTiming,
});
defineMissing(exports, 'perf_hooks', 'createSlidingWindowHistogram importHistogram');
