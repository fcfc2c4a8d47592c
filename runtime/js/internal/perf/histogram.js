// Histograms of whole numbers, and the one that samples the delay of the event loop.
'use strict';

const native = binding('histogram');
const { nanoseconds } = binding('process');
const { checkInteger, checkObject, checkType, defineMissing, invalidType, invalidValue, outOfRange } = require('internal/errors');
const { OWN, checkOwn } = require('internal/perf/entries');

const LARGEST = 2n ** 63n - 1n;

function checkValue(value, name) {
  if (typeof value !== 'bigint') return checkInteger(value, name, 1);
  if (value < 1n || value > LARGEST) throw outOfRange(name, `>= 1 && <= ${LARGEST}`, value);
  return value;
}

let record;
let add;

class Histogram {
  #handle;
  #exceeds = 0;

  static {
    record = (histogram, value) => native.record(histogram.#handle, value) || histogram.#exceeds++;
    add = (histogram, other) => (histogram.#exceeds += other.#exceeds + native.add(histogram.#handle, other.#handle));
  }

  constructor(key, lowest, highest, figures) {
    checkOwn(key);
    this.#handle = native.create(lowest, highest, figures);
  }

  get count() {
    return native.count(this.#handle);
  }

  get countBigInt() {
    return BigInt(this.count);
  }

  get min() {
    return Number(this.minBigInt);
  }

  get minBigInt() {
    return this.count === 0 ? LARGEST : native.min(this.#handle);
  }

  get max() {
    return Number(this.maxBigInt);
  }

  get maxBigInt() {
    return native.max(this.#handle);
  }

  get mean() {
    return this.count === 0 ? NaN : native.mean(this.#handle);
  }

  get stddev() {
    return this.count === 0 ? NaN : native.stddev(this.#handle);
  }

  get exceeds() {
    return this.#exceeds;
  }

  get exceedsBigInt() {
    return BigInt(this.#exceeds);
  }

  percentile(percent) {
    return Number(this.percentileBigInt(percent));
  }

  percentileBigInt(percent) {
    if (!(checkType(percent, 'percentile', 'number') > 0 && percent <= 100)) throw outOfRange('percentile', '> 0 && <= 100', percent);
    return native.percentile(this.#handle, percent);
  }

  get percentiles() {
    return new Map(Array.from(this.percentilesBigInt, ([percent, value]) => [percent, Number(value)]));
  }

  get percentilesBigInt() {
    return new Map(this.count === 0 ? [[100, 0n]] : native.percentiles(this.#handle));
  }

  reset() {
    native.reset(this.#handle);
    this.#exceeds = 0;
  }

  toJSON() {
    const { count, min, max, mean, exceeds, stddev, percentiles } = this;
    return { count, min, max, mean, exceeds, stddev, percentiles: Object.fromEntries(percentiles) };
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    return depth < 0 ? `[${this.constructor.name}]` : `Histogram ${inspect({ ...this.toJSON(), percentiles: this.percentiles }, options)}`;
  }
}
defineMissing(Histogram.prototype, 'histogram', `burnRate ccdf cdf cliffsD cohensD countAt export ksTest linearBuckets logBuckets mannWhitneyTest
  meanCI percentileCI percentilesAt qrde welchTest`);

class RecordableHistogram extends Histogram {
  #last;

  record(value) {
    record(this, checkValue(value, 'val'));
  }

  recordDelta() {
    const now = nanoseconds();
    if (this.#last !== undefined) record(this, Number(now - this.#last));
    this.#last = now;
  }

  add(other) {
    if (!(other instanceof RecordableHistogram)) throw invalidType('other', 'an instance of RecordableHistogram', other);
    add(this, other);
  }

  reset() {
    super.reset();
    this.#last = undefined;
  }
}
defineMissing(RecordableHistogram.prototype, 'histogram', 'recordCorrected subtract');

/** It holds the times between the calls of a timer. */
class ELDHistogram extends Histogram {
  #resolution;
  #timer;

  constructor(key, resolution) {
    super(key, 1000, LARGEST, 3);
    this.#resolution = resolution;
  }

  enable() {
    if (this.#timer) return false;
    let last;
    const sample = () => {
      const now = nanoseconds();
      if (last !== undefined) record(this, Number(now - last));
      last = now;
    };
    this.#timer = require('timers').setInterval(sample, this.#resolution).unref();
    return true;
  }

  disable() {
    const timer = this.#timer;
    this.#timer = undefined;
    return timer?.close() !== undefined;
  }

  [Symbol.dispose]() {
    this.disable();
  }
}

exports.createHistogram = (options = {}) => {
  const { lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3 } = checkObject(options, 'options');
  checkValue(lowest, 'options.lowest');
  if (checkValue(highest, 'options.highest') < 2n * BigInt(lowest)) throw invalidValue('options.highest', highest, 'must be at least twice options.lowest');
  return new RecordableHistogram(OWN, lowest, highest, checkInteger(figures, 'options.figures', 1, 5));
};

exports.monitorEventLoopDelay = (options = {}) => {
  const { resolution = 10 } = checkObject(options, 'options');
  return new ELDHistogram(OWN, checkInteger(resolution, 'options.resolution', 1));
};
