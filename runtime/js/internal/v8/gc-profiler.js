// `v8.GCProfiler`. The engine notes the heap's use after each collection. Its use before one is that after the last, with all
// that was allocated in between, which counts as the young space's.
'use strict';

const heap = binding('heap');
const { setListening } = require('internal/perf/collections');
const { ofHeap, ofSpaces } = require('internal/v8/statistics');

const TYPES = { 1: 'Scavenge', 4: 'MarkSweepCompact', 8: 'IncrementalMarking' };

const camelCased = (fields) => Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.replace(/_(.)/g, (_, letter) => letter.toUpperCase()), value]));
const describe = (usage) => ({ heapStatistics: camelCased(ofHeap(usage)), heapSpaceStatistics: ofSpaces(usage).map(camelCased) });

function usageBefore(afterLast, after) {
  const [youngThen, old, large, committedThen, allocatedThen] = afterLast;
  const [allocated, ...rest] = after.slice(4);
  const young = youngThen + allocated - allocatedThen;
  return [young, old, large, Math.max(committedThen, young + old + large), allocated, ...rest];
}

exports.GCProfiler = class GCProfiler {
  #profile;
  #lastUsage;

  #note = ({ kind, duration, usage }) => {
    this.#profile.statistics.push({ gcType: TYPES[kind], beforeGC: describe(usageBefore(this.#lastUsage, usage)), cost: duration * 1000, afterGC: describe(usage) });
    this.#lastUsage = usage;
  };

  start() {
    if (this.#profile !== undefined) return;
    this.#profile = { version: 1, startTime: Date.now(), statistics: [] };
    setListening(this.#note, true);
    this.#lastUsage = heap.usage();
  }

  stop() {
    setListening(this.#note, false);
    const profile = this.#profile;
    this.#profile = undefined;
    return profile && { ...profile, endTime: Date.now() };
  }

  [Symbol.dispose]() {
    this.stop();
  }
};
