// The streams that have both sides.
'use strict';

const { inherit, invalidReturn, invalidType } = require('internal/errors');
const { Stream, construct, fromAnyWeb, isStream, streamError } = require('internal/streams/base');
const readable = require('internal/streams/readable');
const writable = require('internal/streams/writable');

const METHODS = [...readable.METHODS, ...writable.METHODS];

function Duplex(options) {
  if (!(this instanceof Duplex)) return new Duplex(options);
  Stream.call(this, options);
  readable.initialize(this, options, true);
  writable.initialize(this, options, true);
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) Object.assign(this._readableState, { enabled: false, ended: true, endEmitted: true });
  if (options?.writable === false) Object.assign(this._writableState, { enabled: false, ending: true, ended: true, finished: true });
  construct(this, options, METHODS, (stream) => {
    readable.afterConstruct(stream);
    writable.afterConstruct(stream);
  });
}

inherit(Duplex, readable.Readable, { destroy: writable.Writable.prototype.destroy });
for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(writable.Writable.prototype))) {
  if (!(name in Duplex.prototype)) Object.defineProperty(Duplex.prototype, name, descriptor);
}

/** The callback of a write that waits for the reader. */
const held = Symbol('held');

function Transform(options) {
  if (!(this instanceof Transform)) return new Transform(options);
  Duplex.call(this, options);
  this._readableState.sync = false;
  this[held] = undefined;
  if (typeof options?.transform === 'function') this._transform = options.transform;
  if (typeof options?.flush === 'function') this._flush = options.flush;
  this.on('prefinish', () => this._final === flush || flush.call(this));
}

function flush(callback) {
  const done = (error, chunk) => {
    if (error) return callback ? callback(error) : this.destroy(error);
    if (chunk != null) this.push(chunk);
    this.push(null);
    return callback?.();
  };
  if (typeof this._flush === 'function' && !this.destroyed) this._flush(done);
  else done();
}

inherit(Transform, Duplex, {
  _final: flush,
  _transform() {
    throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_transform()');
  },
  _write(chunk, encoding, callback) {
    const [reading, before] = [this._readableState, this._readableState.length];
    this._transform(chunk, encoding, (error, result) => {
      if (error) return callback(error);
      if (result != null) this.push(result);
      // A transform that has ended its output must not draw all of its source at once.
      if (reading.ended) return binding('loop').nextTick(callback);
      const hasRoom = reading.length === before || reading.length < reading.highWaterMark;
      if (hasRoom || this._writableState.ended) return callback();
      return void (this[held] = callback);
    });
  },
  _read() {
    const callback = this[held];
    this[held] = undefined;
    callback?.();
  },
});

function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new PassThrough(options);
  Transform.call(this, options);
}

inherit(PassThrough, Transform, { _transform: (chunk, _, callback) => callback(null, chunk) });

/** A stream that writes to `first` and reads from `last`. Either may be missing. */
function join(first, last) {
  const joined = new Duplex({
    writable: Boolean(first),
    readable: Boolean(last),
    writableObjectMode: first?.writableObjectMode,
    readableObjectMode: last?.readableObjectMode,
    write: (chunk, encoding, callback) => (first.write(chunk, encoding) ? callback() : first.once('drain', callback)),
    final: (callback) => require('internal/streams/finished')(first.end(), { readable: false }, callback),
    read: () => void last.resume(),
    destroy(error, callback) {
      for (const stream of [first, last]) stream?.destroy(error);
      callback(error);
    },
  });
  for (const stream of [first, last]) stream?.on('error', (error) => joined.destroy(error));
  last?.on('data', (chunk) => joined.push(chunk) || last.pause()).on('end', () => joined.push(null));
  return joined;
}

function fromPromise(promise) {
  const duplex = new Duplex({ objectMode: true, writable: false, read() {} });
  const deliver = (value) => {
    if (value != null) duplex.push(value);
    duplex.push(null);
  };
  promise.then(deliver, (error) => duplex.destroy(error));
  return duplex;
}

const isIterable = (value) => Boolean(value?.[Symbol.asyncIterator] ?? value?.[Symbol.iterator]);

Duplex.from = (given) => {
  const source = fromAnyWeb(given);
  if (typeof source === 'function') {
    const input = new PassThrough({ objectMode: true });
    const stopping = new (require('internal/abort').AbortController)();
    input.on('error', () => stopping.abort()).on('close', () => input.readableEnded || stopping.abort());
    const result = source(input.iterator({ destroyOnReturn: false }), { signal: stopping.signal });
    if (isIterable(result)) return join(input, readable.Readable.from(result));
    if (typeof result?.then !== 'function') throw invalidReturn('Iterable, AsyncIterable or AsyncFunction', 'body', result);
    const sink = join(input, undefined);
    sink._final = (callback) => input.end() && result.then(() => callback(), () => {});
    result.then(undefined, (error) => sink.destroy(error));
    return sink;
  }
  if (source instanceof Duplex) return source;
  if (source instanceof Stream) return source.writable ? join(source, undefined) : join(undefined, source);
  const sides = [source?.writable, source?.readable].map(fromAnyWeb);
  if (sides.some(isStream)) return join(...sides);
  if (source?.[Symbol.toStringTag] === 'Blob') return Duplex.from(source.stream());
  if (typeof source?.then === 'function') return fromPromise(source);
  if (!isIterable(source)) throw invalidType('body', 'a stream, an iterable, a function, a promise, a Blob or a { readable, writable } pair', source);
  return join(undefined, readable.Readable.from(source));
};

module.exports = { Duplex, PassThrough, Transform, join };
