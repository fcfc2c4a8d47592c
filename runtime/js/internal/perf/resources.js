// Entries for what an HTTP client has fetched, from the timing information of the Fetch standard.
'use strict';

const { OWN, PerformanceEntry, setTag } = require('internal/perf/entries');
const { announce, kept } = require('internal/perf/timeline');

/** The standard counts this many bytes for the headers. */
const HEADER_BYTES = 300;

const FIELDS = {
  initiatorType: ({ initiatorType }) => initiatorType,
  nextHopProtocol: ({ connection }) => connection?.ALPNNegotiatedProtocol,
  workerStart: ({ timing }) => timing.finalServiceWorkerStartTime,
  redirectStart: ({ timing }) => timing.redirectStartTime,
  redirectEnd: ({ timing }) => timing.redirectEndTime,
  fetchStart: ({ timing }) => timing.postRedirectStartTime,
  domainLookupStart: ({ connection }) => connection?.domainLookupStartTime,
  domainLookupEnd: ({ connection }) => connection?.domainLookupEndTime,
  connectStart: ({ connection }) => connection?.connectionStartTime,
  connectEnd: ({ connection }) => connection?.connectionEndTime,
  secureConnectionStart: ({ connection }) => connection?.secureConnectionStartTime,
  requestStart: ({ timing }) => timing.finalNetworkRequestStartTime,
  responseStart: ({ timing }) => timing.finalNetworkResponseStartTime,
  responseEnd: ({ timing }) => timing.endTime,
  transferSize: ({ timing, cacheMode }) => (cacheMode === 'local' ? 0 : HEADER_BYTES + (cacheMode === 'validated' ? 0 : timing.encodedBodySize)),
  encodedBodySize: ({ timing }) => timing.encodedBodySize,
  decodedBodySize: ({ timing }) => timing.decodedBodySize,
  deliveryType: ({ deliveryType }) => deliveryType,
  responseStatus: ({ responseStatus }) => responseStatus,
};

class PerformanceResourceTiming extends PerformanceEntry {
  #facts;

  static {
    for (const [name, read] of Object.entries(FIELDS)) {
      Object.defineProperty(this.prototype, name, { enumerable: true, configurable: true, get() { return read(this.#facts); } });
    }
  }

  constructor(key, url, facts) {
    super(key, url, 'resource', facts?.timing.startTime, facts?.timing.endTime - facts?.timing.startTime);
    this.#facts = facts;
  }

  toJSON() {
    return { ...super.toJSON(), ...Object.fromEntries(Object.keys(FIELDS).map((name) => [name, this[name]])) };
  }
}
setTag(PerformanceResourceTiming);

let limit = 250;
/** Those that did not fit. The listeners of `resourcetimingbufferfull` may make room for them. */
const waiting = [];

function offerRoom() {
  const { Event } = require('internal/event-target');
  while (waiting.length > 0) {
    if (kept.resource.length >= limit) require('perf_hooks').performance.dispatchEvent(new Event('resourcetimingbufferfull'));
    const room = limit - kept.resource.length;
    if (room <= 0) waiting.length = 0;
    kept.resource.push(...waiting.splice(0, room));
  }
}

exports.mark = (timing, url, initiatorType, global, cacheMode, body, responseStatus, deliveryType = '') => {
  const facts = { timing, connection: timing.finalConnectionTimingInfo, initiatorType, cacheMode, responseStatus, deliveryType };
  const entry = new PerformanceResourceTiming(OWN, url, facts);
  if (waiting.length === 0 && kept.resource.length < limit) kept.resource.push(entry);
  else if (waiting.push(entry) === 1) require('timers').setImmediate(offerRoom);
  return announce(entry);
};

exports.setLimit = (size) => {
  limit = +size >>> 0;
};

exports.PerformanceResourceTiming = PerformanceResourceTiming;
