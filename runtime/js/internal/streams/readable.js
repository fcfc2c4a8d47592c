// `Readable`: a buffer between a source that pushes and a consumer that pulls or lets it flow.
'use strict';

const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const { AbortError, checkOptions, inherit, outOfRange } = require('internal/errors');
const { State, Stream, capturing, construct, destroy, errorOrDestroy, exposeState, invalidChunk, streamError, toBuffer } = require('internal/streams/base');

const METHODS = ['read', 'destroy', 'construct'];
/** Chunks that were read are cut off the buffer this many at a time. */
const COMPACTION = 1024;

class ReadableState extends State {
  buffer = [];
  bufferIndex = 0;
  pipes = [];
  /** `null` until a consumer appears. */
  flowing = null;
  isPaused = false;
  endEmitted = false;
  dataEmitted = false;
  /** `_read` was called, and has not pushed yet. */
  reading = false;
  readingMore = false;
  needReadable = false;
  emittedReadable = false;
  readableListening = false;
  resumeScheduled = false;
  decoder = null;
  encoding = null;

  constructor(options, isDuplex) {
    super(options, 'readable', isDuplex);
  }
}

function Readable(options) {
  if (!(this instanceof Readable)) return new Readable(options);
  Stream.call(this, options);
  initialize(this, options, false);
  construct(this, options, METHODS, afterConstruct);
}

function initialize(stream, options, isDuplex) {
  stream._readableState = new ReadableState(options, isDuplex);
  if (options?.encoding) Readable.prototype.setEncoding.call(stream, options.encoding);
}

function afterConstruct(stream) {
  if (stream._readableState.needReadable) readMoreSoon(stream, stream._readableState);
}

function add(stream, state, chunk, atFront) {
  if (state.flowing && state.length === 0 && !state.sync && stream._events.data !== undefined) {
    state.dataEmitted = true;
    stream.emit('data', chunk);
  } else {
    state.length += state.objectMode ? 1 : chunk.length;
    if (atFront) state.buffer.splice(state.bufferIndex, 0, chunk);
    else state.buffer.push(chunk);
    if (state.needReadable) announceSoon(stream, state);
  }
  readMoreSoon(stream, state);
}

function end(stream, state) {
  state.reading = false;
  if (state.ended) return false;
  const rest = state.objectMode ? '' : state.decoder?.end();
  if (rest) {
    state.buffer.push(rest);
    state.length += rest.length;
  }
  state.ended = true;
  if (state.sync) {
    announceSoon(stream, state);
  } else {
    state.needReadable = false;
    state.emittedReadable = true;
    announce(stream, state);
  }
  return false;
}

/** The chunk as the buffer holds it, or `undefined` if it is none. */
function admit(state, chunk, encoding, atFront) {
  if (typeof chunk === 'string' && state.encoding === (encoding || state.defaultEncoding)) return chunk;
  const bytes = chunk instanceof Buffer ? chunk : toBuffer(chunk === undefined ? '' : chunk, encoding || state.defaultEncoding);
  if (bytes === undefined || !state.decoder) return bytes;
  // What the decoder keeps back belongs at the other end.
  return atFront ? bytes.toString(state.encoding) : state.decoder.write(bytes);
}

function put(stream, given, encoding, atFront) {
  const state = stream._readableState;
  if (given === null) return end(stream, state);
  const chunk = state.objectMode && (atFront || !state.decoder) ? given : admit(state, given, encoding, atFront);
  if (!state.objectMode && chunk === undefined) {
    errorOrDestroy(stream, invalidChunk(given));
  } else if (!state.objectMode && chunk.length === 0) {
    if (atFront) return !state.ended;
    state.reading = false;
    readMoreSoon(stream, state);
  } else if (atFront ? state.endEmitted : state.ended) {
    errorOrDestroy(stream, streamError(atFront ? 'ERR_STREAM_UNSHIFT_AFTER_END_EVENT' : 'ERR_STREAM_PUSH_AFTER_EOF'));
  } else if (state.destroyed || state.errored) {
    return false;
  } else {
    if (!atFront) state.reading = false;
    add(stream, state, chunk, atFront);
  }
  return !state.ended && (state.length < state.highWaterMark || state.length === 0);
}

function announceSoon(stream, state) {
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  nextTick(announce, stream, state);
}

function announce(stream, state) {
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit('readable');
    state.emittedReadable = false;
  }
  state.needReadable = !state.flowing && !state.ended && state.length <= state.highWaterMark;
  flow(stream, state);
}

function flow(stream, state) {
  while (state.flowing && stream.read() !== null);
}

function readMoreSoon(stream, state) {
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  nextTick(readMore, stream, state);
}

function readMore(stream, state) {
  while (!state.ended && !state.reading && (state.length < state.highWaterMark || (state.flowing && state.length === 0))) {
    const before = state.length;
    stream.read(0);
    if (state.length === before) break;
  }
  state.readingMore = false;
}

function markFor(wanted) {
  if (wanted > 2 ** 30) throw outOfRange('size', '<= 1GiB', wanted);
  return 2 ** Math.ceil(Math.log2(wanted));
}

/** How much a `read` of `wanted` can give now. */
function available(wanted, state) {
  if (wanted <= 0 || state.length === 0) return 0;
  if (state.objectMode) return 1;
  if (Number.isNaN(wanted)) return state.flowing ? state.buffer[state.bufferIndex].length : state.length;
  return wanted <= state.length ? wanted : state.ended ? state.length : 0;
}

function shift(state) {
  const chunk = state.buffer[state.bufferIndex];
  state.buffer[state.bufferIndex++] = undefined;
  if (state.bufferIndex === state.buffer.length || state.bufferIndex > Math.max(COMPACTION, state.buffer.length / 2)) {
    state.buffer = state.buffer.slice(state.bufferIndex);
    state.bufferIndex = 0;
  }
  return chunk;
}

function take(state, count) {
  state.length -= count;
  if (state.objectMode || state.buffer[state.bufferIndex].length === count) return shift(state);
  const parts = [];
  for (let left = count; left > 0; left -= parts.at(-1).length) {
    const first = state.buffer[state.bufferIndex];
    parts.push(first.length <= left ? shift(state) : first.slice(0, left));
    if (first.length > left) state.buffer[state.bufferIndex] = first.slice(left);
  }
  if (parts.length === 1) return parts[0];
  return state.decoder ? parts.join('') : Buffer.concat(parts);
}

function endSoon(stream, state) {
  if (!state.endEmitted) nextTick(emitEnd, stream, state);
}

function emitEnd(stream, state) {
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit('end');
  const writing = stream._writableState;
  if (writing !== undefined && stream.writable && stream.allowHalfOpen === false) {
    nextTick(() => stream.writable && stream.end());
  } else if (state.autoDestroy && (writing === undefined || (writing.autoDestroy && (writing.finished || !writing.enabled)))) {
    stream.destroy();
  }
}

function fill(stream, state) {
  state.reading = state.sync = true;
  if (state.length === 0) state.needReadable = true;
  try {
    const result = stream._read(state.highWaterMark);
    if (result instanceof Promise) result.catch((error) => errorOrDestroy(stream, error));
  } catch (error) {
    errorOrDestroy(stream, error);
  }
  state.sync = false;
}

function startFlowing(stream, state) {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit('resume');
  flow(stream, state);
  if (state.flowing && !state.reading) stream.read(0);
}

/** A listener for `readable` stops the flow, so taking the last away may start it. */
function reconsider(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount('readable') > 0;
  if (state.resumeScheduled && !state.isPaused) state.flowing = true;
  else if (stream.listenerCount('data') > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

inherit(Readable, Stream, capturing, {
  _read() {
    throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_read()');
  },
  _destroy: (error, callback) => callback(error),
  destroy(error, callback) {
    return destroy(this, error, callback);
  },
  push(chunk, encoding) {
    return put(this, chunk, encoding, false);
  },
  unshift(chunk, encoding) {
    return put(this, chunk, encoding, true);
  },

  read(size) {
    const state = this._readableState;
    const wanted = size === undefined ? NaN : Math.trunc(size);
    if (wanted > state.highWaterMark) state.highWaterMark = markFor(wanted);
    if (wanted !== 0) state.emittedReadable = false;
    if (wanted === 0 && state.needReadable && (state.ended || state.length >= Math.max(state.highWaterMark, 1))) {
      if (state.length === 0) endSoon(this, state);
      else announceSoon(this, state);
      return null;
    }
    let count = available(wanted, state);
    if (count === 0 && state.ended) {
      if (state.length === 0) endSoon(this, state);
      return null;
    }
    const isLow = state.needReadable || state.length === 0 || state.length - count < state.highWaterMark;
    if (isLow && !state.ended && !state.reading && !state.destroyed && !state.errored && state.constructed) {
      fill(this, state);
      if (!state.reading) count = available(wanted, state);
    }
    const chunk = count > 0 ? take(state, count) : null;
    if (chunk === null) state.needReadable = state.length <= state.highWaterMark;
    if (state.length === 0 && !state.ended) state.needReadable = true;
    if (state.length === 0 && state.ended && wanted !== count) endSoon(this, state);
    if (chunk !== null && !state.errorEmitted && !state.closeEmitted) {
      state.dataEmitted = true;
      this.emit('data', chunk);
    }
    return chunk;
  },

  setEncoding(encoding) {
    const state = this._readableState;
    state.decoder = new (require('string_decoder').StringDecoder)(encoding);
    state.encoding = state.decoder.encoding;
    if (state.objectMode) return this;
    const text = state.buffer.slice(state.bufferIndex).map((chunk) => state.decoder.write(chunk)).join('');
    Object.assign(state, { buffer: text ? [text] : [], bufferIndex: 0, length: text.length });
    return this;
  },

  on(name, listener) {
    Stream.prototype.on.call(this, name, listener);
    const state = this._readableState;
    if (name === 'data') {
      state.readableListening = this._events.readable !== undefined;
      if (state.flowing !== false) this.resume();
    } else if (name === 'readable' && !state.endEmitted && !state.readableListening) {
      state.readableListening = state.needReadable = true;
      state.flowing = state.emittedReadable = false;
      if (state.length > 0) announceSoon(this, state);
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  },
  removeListener(name, listener) {
    if (name === 'readable') nextTick(reconsider, this);
    return Stream.prototype.removeListener.call(this, name, listener);
  },
  removeAllListeners(...names) {
    if (names[0] === 'readable' || names[0] === undefined) nextTick(reconsider, this);
    return Stream.prototype.removeAllListeners.apply(this, names);
  },

  resume() {
    const state = this._readableState;
    if (!state.flowing) {
      state.flowing = !state.readableListening;
      if (!state.resumeScheduled) nextTick(startFlowing, this, state);
      state.resumeScheduled = true;
    }
    state.isPaused = false;
    return this;
  },
  pause() {
    const state = this._readableState;
    state.isPaused = true;
    if (state.flowing === false) return this;
    state.flowing = false;
    this.emit('pause');
    return this;
  },
  isPaused() {
    return this._readableState.isPaused || this._readableState.flowing === false;
  },

  pipe(target, options) {
    return require('internal/streams/pipe').pipe(this, target, options);
  },
  unpipe(target) {
    return require('internal/streams/pipe').unpipe(this, target);
  },
  wrap(source) {
    source.on('data', (chunk) => this.push(chunk) || source.pause?.()).on('end', () => this.push(null));
    source.on('error', (error) => errorOrDestroy(this, error)).on('close', () => this.destroy());
    this._read = () => source.resume?.();
    return this;
  },
  iterator(options) {
    return require('internal/streams/iteration').iterate(this, checkOptions(options));
  },
  [Symbol.asyncIterator]() {
    return require('internal/streams/iteration').iterate(this);
  },
  async [Symbol.asyncDispose]() {
    this.destroy(this.readableEnded ? null : new AbortError());
    await new Promise((resolve) => require('internal/streams/finished')(this, resolve));
  },

  get readable() {
    const state = this._readableState;
    return state !== undefined && state.enabled && !state.destroyed && !state.errorEmitted && !state.endEmitted;
  },
  set readable(value) {
    if (this._readableState) this._readableState.enabled = Boolean(value);
  },
  get destroyed() {
    return this._readableState?.destroyed ?? false;
  },
  set destroyed(value) {
    for (const state of [this._readableState, this._writableState]) if (state) state.destroyed = value;
  },
  get readableFlowing() {
    return this._readableState.flowing;
  },
  set readableFlowing(value) {
    this._readableState.flowing = value;
  },
  get readableAborted() {
    const state = this._readableState;
    return state.enabled && Boolean(state.destroyed || state.errored) && !state.endEmitted;
  },
});
Object.assign(Readable.prototype, { addListener: Readable.prototype.on, off: Readable.prototype.removeListener });
exposeState(Readable, '_readableState', {
  readableHighWaterMark: 'highWaterMark', readableLength: 'length', readableObjectMode: 'objectMode',
  readableEncoding: 'encoding', readableEnded: 'endEmitted', readableDidRead: 'dataEmitted', readableBuffer: 'buffer',
  errored: 'errored', closed: 'closed',
});

Readable.from = (source, options) => require('internal/streams/iteration').from(source, options);
for (const name of ['map', 'filter', 'flatMap', 'drop', 'take', 'toArray', 'forEach', 'some', 'every', 'find', 'reduce']) {
  const { [name]: value } = {
    [name](...args) {
      return require('internal/streams/iteration').operate(name, this, args);
    },
  };
  Object.defineProperty(value, 'length', { value: name === 'reduce' ? 3 : 1 });
  Object.defineProperty(Readable.prototype, name, { value, writable: true, configurable: true });
}
Readable.ReadableState = ReadableState;

module.exports = { METHODS, Readable, afterConstruct, initialize };
