// Between Readables and iterators.
'use strict';

const { nextTick } = binding('loop');
const { AbortError, checkInteger, checkOptions, checkSignal, checkType, coded, invalidType, onAbort, outOfRange } = require('internal/errors');
const { streamError } = require('internal/streams/base');
const finished = require('internal/streams/finished');
const { Readable } = require('internal/streams/readable');

/** For a stream that only emits `data` and `end`. */
function fromOld(source) {
  const destroy = (error, callback) => {
    (source.destroy ?? source.close)?.call(source);
    callback(error);
  };
  return new Readable({ objectMode: true, destroy }).wrap(source);
}

async function* chunksIn(stream, options) {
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

const iterate = (stream, options) => chunksIn(typeof stream.read === 'function' ? stream : fromOld(stream), options);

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
    await (await iterator.return?.())?.value;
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

/** The chunks of a stream, which the signal destroys. */
async function* chunksOf(stream, options) {
  const signal = options?.signal;
  const forget = onAbort(signal, (error) => stream.destroy(error));
  try {
    for await (const chunk of stream) {
      if (signal?.aborted) break;
      yield chunk;
    }
    if (signal?.aborted) throw new AbortError(signal);
  } finally {
    forget();
  }
}

/** Up to `concurrency` calls are under way, `highWaterMark` more results may wait, and all keep their order. */
async function* mapped(stream, convert, options) {
  const { concurrency = 1, highWaterMark = concurrency - 1, signal } = options ?? {};
  const { AbortController, AbortSignal } = require('internal/abort');
  const stopping = new AbortController();
  const details = { signal: signal ? AbortSignal.any([signal, stopping.signal]) : stopping.signal };
  const results = [];
  const abortion = Promise.withResolvers();
  const forget = onAbort(signal, abortion.resolve);
  let running = 0;
  let hasFailed = false;
  let hasEnded = false;
  let change = Promise.withResolvers();
  const announce = () => {
    change.resolve();
    change = Promise.withResolvers();
  };
  const start = (work, ...args) => {
    running++;
    results.push(Promise.try(work, ...args));
    results.at(-1).catch(() => (hasFailed = true)).then(() => {
      running--;
      announce();
    });
    announce();
  };
  const isStopped = () => hasFailed || stopping.signal.aborted;
  async function feed() {
    for await (const chunk of chunksOf(stream, options)) {
      if (isStopped()) return;
      start(convert, chunk, details);
      while (!isStopped() && (running >= concurrency || results.length >= concurrency + highWaterMark)) await change.promise;
      if (isStopped()) return;
    }
  }
  feed().catch((error) => start(() => Promise.reject(error))).then(() => {
    hasEnded = true;
    announce();
  });
  try {
    while (results.length > 0 || !hasEnded) {
      if (results.length === 0) {
        await change.promise;
        continue;
      }
      const value = await (signal ? Promise.race([results[0], abortion.promise]) : results[0]);
      if (signal?.aborted) throw new AbortError(signal);
      if (value !== SKIPPED) yield value;
      results.shift();
      announce();
    }
  } finally {
    forget();
    stopping.abort();
    if (!hasEnded) finished.abandon(stream);
    announce();
  }
}

const kept = (stream, test, options) => mapped(stream, async (chunk, details) => ((await test(chunk, details)) ? chunk : SKIPPED), options);
const firstKept = (stream, test, options) => Array.fromAsync(STREAMING.take(kept(stream, test, options), 1));

const STREAMING = {
  map: mapped,
  filter: kept,
  async *flatMap(stream, convert, options) {
    for await (const items of mapped(stream, convert, options)) yield* items;
  },
  async *drop(stream, count, options) {
    for await (const chunk of chunksOf(stream, options)) if (count-- <= 0) yield chunk;
  },
  async *take(stream, count, options) {
    if (count <= 0) return;
    for await (const chunk of chunksOf(stream, options)) {
      yield chunk;
      if (--count <= 0) return;
    }
  },
};

const CONSUMING = {
  toArray: (stream, options) => Array.fromAsync(chunksOf(stream, options)),
  forEach: async (stream, visit, options) => void (await firstKept(stream, async (...args) => void (await visit(...args)), options)),
  every: async (stream, test, options) => (await firstKept(stream, async (...args) => !(await test(...args)), options)).length === 0,
  some: async (stream, test, options) => (await firstKept(stream, test, options)).length > 0,
  find: async (stream, test, options) => (await firstKept(stream, test, options))[0],
  async reduce(stream, combine, ...rest) {
    const total = rest.slice(0, 1);
    const details = { signal: rest[1]?.signal ?? new (require('internal/abort').AbortController)().signal };
    for await (const chunk of chunksOf(stream, rest[1])) total[0] = total.length > 0 ? await combine(total[0], chunk, details) : chunk;
    if (total.length === 0) throw coded(TypeError, 'ERR_MISSING_ARGS', 'Reduce of an empty stream requires an initial value');
    return total[0];
  },
};

function checkArguments(name, args) {
  if (!['drop', 'take', 'toArray'].includes(name)) checkType(args[0], 'fn', 'function');
  if (['drop', 'take'].includes(name) && (args[0] = Number(args[0]) || 0) < 0) throw outOfRange('number', '>= 0', args[0]);
  const { concurrency, highWaterMark, signal } = checkOptions(args[{ toArray: 0, reduce: 2 }[name] ?? 1] ?? undefined);
  checkInteger(Math.floor(concurrency ?? 1), 'options.concurrency', 1);
  checkInteger(Math.floor(highWaterMark ?? 0), 'options.highWaterMark', 0);
  checkSignal(signal);
  return args;
}

function operate(name, stream, args) {
  if (name in STREAMING) return from(STREAMING[name](stream, ...checkArguments(name, args)));
  return Promise.try(() => CONSUMING[name](stream, ...checkArguments(name, args)));
}

module.exports = { from, iterate, operate };
