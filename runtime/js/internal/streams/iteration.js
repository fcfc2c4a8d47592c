// Between Readables and iterators.
'use strict';

const { nextTick } = binding('loop');
const { AbortError, checkType, coded, invalidType } = require('internal/errors');
const { streamError } = require('internal/streams/base');
const finished = require('internal/streams/finished');
const { Readable } = require('internal/streams/readable');

async function* iterate(stream, options) {
  let wake;
  /** `null` after a clean end. */
  let outcome;
  const notice = () => wake?.();
  stream.on('readable', notice);
  const stopWatching = finished(stream, { writable: false }, (error) => {
    outcome = error ?? null;
    notice();
  });
  try {
    for (;;) {
      const chunk = stream.destroyed ? null : stream.read();
      if (chunk !== null) yield chunk;
      else if (outcome) throw outcome;
      else if (outcome === null) return;
      else await new Promise((resolve) => (wake = resolve));
    }
  } finally {
    if (options?.destroyOnReturn !== false && (outcome === undefined || stream._readableState.autoDestroy)) {
      finished.abandon(stream, null);
    } else {
      stream.off('readable', notice);
      stopWatching();
    }
  }
}

function from(source, options) {
  const items = typeof source === 'string' || source instanceof require('buffer').Buffer ? [source] : source;
  const isAsync = items?.[Symbol.asyncIterator] !== undefined;
  if (!isAsync && !items?.[Symbol.iterator]) throw invalidType('iterable', 'an instance of Iterable', source);
  const iterator = isAsync ? items[Symbol.asyncIterator]() : items[Symbol.iterator]();
  let isPulling = false;
  async function pull(stream) {
    for (isPulling = true; !stream.destroyed; ) {
      const { done, value } = isAsync ? await iterator.next() : iterator.next();
      if (done) return void stream.push(null);
      const chunk = typeof value?.then === 'function' ? await value : value;
      if (chunk === null) throw streamError('ERR_STREAM_NULL_VALUES');
      if (!stream.push(chunk)) break;
    }
    isPulling = false;
  }
  async function close(error) {
    if (error && iterator.throw && (await iterator.throw(error)).done) return;
    await iterator.return?.();
  }
  return new Readable({
    objectMode: true,
    highWaterMark: 1,
    ...options,
    read() {
      if (!isPulling) pull(this).catch((error) => this.destroy(error));
    },
    destroy: (error, callback) => close(error).then(() => nextTick(callback, error), (failure) => nextTick(callback, failure ?? error)),
  });
}

const SKIPPED = Symbol('skipped');

/** Up to `concurrency` calls are under way, and their results keep their order. */
async function* mapped(stream, convert, { concurrency = 1, signal } = {}) {
  const [pending, details] = [[], { signal: signal ?? new (require('internal/abort').AbortController)().signal }];
  async function* release(most) {
    while (pending.length > most) {
      const value = await pending.shift();
      if (value !== SKIPPED) yield value;
    }
  }
  for await (const chunk of stream) {
    if (signal?.aborted) throw new AbortError(signal);
    pending.push(Promise.try(convert, chunk, details));
    pending.at(-1).catch(() => {});
    yield* release(concurrency - 1);
  }
  yield* release(0);
}

const kept = (stream, test, options) => mapped(stream, async (chunk, details) => ((await test(chunk, details)) ? chunk : SKIPPED), options);
const firstKept = (stream, test, options) => Array.fromAsync(STREAMING.take(kept(stream, test, options), 1));

const STREAMING = {
  map: mapped,
  filter: kept,
  async *flatMap(stream, convert, options) {
    for await (const items of mapped(stream, convert, options)) yield* items;
  },
  async *drop(stream, count) {
    for await (const chunk of stream) if (count-- <= 0) yield chunk;
  },
  async *take(stream, count) {
    if (count <= 0) return;
    for await (const chunk of stream) {
      yield chunk;
      if (--count <= 0) return;
    }
  },
};

const CONSUMING = {
  toArray: (stream) => Array.fromAsync(stream),
  forEach: async (stream, visit, options) => void (await firstKept(stream, async (...args) => void (await visit(...args)), options)),
  every: async (stream, test, options) => (await firstKept(stream, async (...args) => !(await test(...args)), options)).length === 0,
  some: async (stream, test, options) => (await firstKept(stream, test, options)).length > 0,
  find: async (stream, test, options) => (await firstKept(stream, test, options))[0],
  async reduce(stream, combine, ...total) {
    for await (const chunk of stream) total[0] = total.length > 0 ? await combine(total[0], chunk) : chunk;
    if (total.length === 0) throw coded(TypeError, 'ERR_MISSING_ARGS', 'Reduce of an empty stream requires an initial value');
    return total[0];
  },
};

function operate(name, stream, args) {
  if (!['drop', 'take', 'toArray'].includes(name)) checkType(args[0], 'fn', 'function');
  return name in STREAMING ? from(STREAMING[name](stream, ...args)) : CONSUMING[name](stream, ...args);
}

module.exports = { from, iterate, operate };
