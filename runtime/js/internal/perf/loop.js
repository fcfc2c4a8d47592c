// How the event loop has spent its time.
'use strict';

const loop = binding('loop');
const { now } = binding('process');
const { OWN, PerformanceEntry } = require('internal/perf/entries');

function measure() {
  const [start, idle] = loop.times();
  return start < 0 ? { idle: 0, active: 0 } : { idle, active: now() - start - idle };
}

exports.utilization = (first, second) => {
  const later = second ? first : measure();
  const earlier = second ?? first ?? { idle: 0, active: 0 };
  const idle = later.idle - earlier.idle;
  const active = later.active - earlier.active;
  return { idle, active, utilization: active / (idle + active) || 0 };
};

let loopExit = -1;

/** The clock starts with the engine, and nothing is prepared before the program: so those milestones are all 0. */
class PerformanceNodeTiming extends PerformanceEntry {
  nodeStart = 0;
  v8Start = 0;
  environment = 0;
  bootstrapComplete = 0;

  get duration() {
    return now();
  }

  get loopStart() {
    return loop.times()[0];
  }

  get loopExit() {
    if (loopExit < 0 && require('process')._exiting) loopExit = now();
    return loopExit;
  }

  get idleTime() {
    return loop.times()[1];
  }

  get uvMetricsInfo() {
    const [loopCount, events, eventsWaiting] = loop.pollCounts();
    return { loopCount, events, eventsWaiting };
  }

  toJSON() {
    return { ...super.toJSON(), ...this, loopStart: this.loopStart, loopExit: this.loopExit, idleTime: this.idleTime };
  }
}

exports.nodeTiming = new PerformanceNodeTiming(OWN, 'node', 'node', 0, 0);
