// `Writable`: a queue before a sink that takes one write at a time.
'use strict';

const { nextTick } = binding('loop');
const { encodingNumber } = require('internal/encodings');
const { AbortError, inherit } = require('internal/errors');
const { State, Stream, capturing, construct, destroy, errorOrDestroy, exposeState, invalidChunk, streamError, toBuffer } = require('internal/streams/base');

const METHODS = ['write', 'writev', 'final', 'destroy', 'construct'];

class WritableState extends State {
  buffered = [];
  bufferedIndex = 0;
  corked = 0;
  needDrain = false;
  isFlushing = false;
  /** The write that is under way: whether there is one, its size and its callback. */
  writing = false;
  writelen = 0;
  writecb;
  /** Callbacks that must run before `finish`. */
  pendingcb = 0;
  ending = false;
  finalCalled = false;
  prefinished = false;
  finished = false;
  onFinished = [];

  constructor(stream, options, isDuplex) {
    super(options, 'writable', isDuplex);
    this.decodeStrings = options?.decodeStrings !== false;
    this.onwrite = (error) => written(stream, this, error);
  }

  get bufferedRequestCount() {
    return this.buffered.length - this.bufferedIndex;
  }

  getBuffer() {
    return this.buffered.slice(this.bufferedIndex);
  }
}

function Writable(options) {
  if (!(this instanceof Writable)) return new Writable(options);
  Stream.call(this, options);
  initialize(this, options, false);
  construct(this, options, METHODS, afterConstruct);
}

// A Duplex inherits only from Readable.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(object) {
    return this.prototype.isPrototypeOf(object) || (this === Writable && object?._writableState instanceof WritableState);
  },
});

function initialize(stream, options, isDuplex) {
  stream._writableState = new WritableState(stream, options, isDuplex);
}

function afterConstruct(stream) {
  flush(stream, stream._writableState);
  finishIfDone(stream, stream._writableState, false);
}

function start(stream, state, size, callback, chunk, encoding) {
  state.writelen = size;
  state.writecb = callback;
  state.writing = state.sync = true;
  if (encoding === null) stream._writev(chunk, state.onwrite);
  else stream._write(chunk, encoding, state.onwrite);
  state.sync = false;
}

/** Returns whether there is room for more, or the error. */
function write(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  if (chunk === null) throw streamError('ERR_STREAM_NULL_VALUES');
  if (typeof encoding !== 'string' || encoding === '') encoding = state.defaultEncoding;
  if (!state.objectMode && (typeof chunk !== 'string' || state.decodeStrings)) {
    const bytes = toBuffer(chunk, encoding);
    if (bytes === undefined) throw invalidChunk(chunk);
    chunk = bytes;
    encoding = 'buffer';
  } else if (!state.objectMode) {
    encodingNumber(encoding);
  }
  if (state.ending || state.destroyed) {
    const error = streamError(state.ending ? 'ERR_STREAM_WRITE_AFTER_END' : 'ERR_STREAM_DESTROYED', 'write');
    if (callback) nextTick(callback, error);
    errorOrDestroy(stream, error, true);
    return error;
  }
  const size = state.objectMode ? 1 : chunk.length;
  state.pendingcb++;
  state.length += size;
  if (state.writing || state.corked > 0 || state.errored || !state.constructed) state.buffered.push({ chunk, encoding, callback });
  else start(stream, state, size, callback, chunk, encoding);
  const hasRoom = state.length < state.highWaterMark || state.length === 0;
  if (!hasRoom) state.needDrain = true;
  return hasRoom && !state.errored && !state.destroyed;
}

function written(stream, state, error) {
  if (!state.writing) return errorOrDestroy(stream, streamError('ERR_MULTIPLE_CALLBACK'));
  const { sync, writecb: callback } = state;
  state.writing = false;
  state.writecb = undefined;
  state.length -= state.writelen;
  if (error) {
    state.errored ??= error;
    if (stream._readableState) stream._readableState.errored ??= error;
    return sync ? nextTick(afterFailure, stream, state, error, callback) : afterFailure(stream, state, error, callback);
  }
  flush(stream, state);
  if (!sync) return afterWrite(stream, state, callback);
  if (callback || state.needDrain || state.ending || state.destroyed) return nextTick(afterWrite, stream, state, callback);
  return void state.pendingcb--;
}

function afterFailure(stream, state, error, callback) {
  state.pendingcb--;
  callback?.(error);
  failQueue(state);
  errorOrDestroy(stream, error);
}

function afterWrite(stream, state, callback) {
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit('drain');
  }
  state.pendingcb--;
  callback?.(state.errored);
  if (state.destroyed) failQueue(state);
  finishIfDone(stream, state, false);
}

function failQueue(state) {
  if (state.writing) return;
  const queued = state.getBuffer();
  Object.assign(state, { buffered: [], bufferedIndex: 0, length: 0 });
  for (const { callback } of queued) callback?.(state.errored ?? streamError('ERR_STREAM_DESTROYED', 'write'));
  for (const callback of state.onFinished.splice(0)) callback(state.errored ?? streamError('ERR_STREAM_DESTROYED', 'end'));
}

function flush(stream, state) {
  if (state.buffered.length === 0 || state.corked > 0 || state.isFlushing || state.destroyed || !state.constructed) return;
  state.isFlushing = true;
  while (!state.writing && !state.errored && state.bufferedIndex < state.buffered.length) {
    if (stream._writev && state.buffered.length - state.bufferedIndex > 1) {
      const batch = state.getBuffer();
      state.bufferedIndex = state.buffered.length;
      state.pendingcb -= batch.length - 1;
      start(stream, state, state.length, (error) => batch.forEach((entry) => entry.callback?.(error)), batch, null);
    } else {
      const { chunk, encoding, callback } = state.buffered[state.bufferedIndex];
      state.buffered[state.bufferedIndex++] = undefined;
      start(stream, state, state.objectMode ? 1 : chunk.length, callback, chunk, encoding);
    }
  }
  if (state.bufferedIndex * 2 >= state.buffered.length) {
    state.buffered = state.getBuffer();
    state.bufferedIndex = 0;
  }
  state.isFlushing = false;
}

const isDone = (state) => state.ending && !state.destroyed && state.constructed && state.length === 0 && !state.errored &&
  state.buffered.length === 0 && !state.finished && !state.writing;

function finishIfDone(stream, state, isSync) {
  if (!isDone(state)) return;
  if (!state.finalCalled) {
    state.finalCalled = true;
    if (typeof stream._final === 'function') return callFinal(stream, state);
    state.prefinished = true;
    stream.emit('prefinish');
  }
  if (state.pendingcb > 0) return;
  state.pendingcb++;
  if (isSync) nextTick(finishIfAlive, stream, state);
  else finish(stream, state);
}

function finishIfAlive(stream, state) {
  if (isDone(state)) finish(stream, state);
  else state.pendingcb--;
}

function callFinal(stream, state) {
  let isCalled = false;
  const done = (error) => {
    if (isCalled) return errorOrDestroy(stream, error ?? streamError('ERR_MULTIPLE_CALLBACK'));
    isCalled = true;
    state.pendingcb--;
    if (error) {
      for (const callback of state.onFinished.splice(0)) callback(error);
      return errorOrDestroy(stream, error, state.sync);
    }
    if (!isDone(state)) return undefined;
    state.prefinished = true;
    stream.emit('prefinish');
    state.pendingcb++;
    return nextTick(finish, stream, state);
  };
  state.pendingcb++;
  state.sync = true;
  try {
    stream._final(done);
  } catch (error) {
    done(error);
  }
  state.sync = false;
}

function finish(stream, state) {
  state.pendingcb--;
  if (state.finished) return;
  state.finished = true;
  for (const callback of state.onFinished.splice(0)) callback(null);
  stream.emit('finish');
  const reading = stream._readableState;
  if (state.autoDestroy && (reading === undefined || (reading.autoDestroy && (reading.endEmitted || !reading.enabled)))) stream.destroy();
}

inherit(Writable, Stream, capturing, {
  _write(chunk, encoding, callback) {
    if (!this._writev) throw streamError('ERR_METHOD_NOT_IMPLEMENTED', '_write()');
    this._writev([{ chunk, encoding }], callback);
  },
  _writev: null,
  _destroy: (error, callback) => callback(error),
  write(chunk, encoding, callback) {
    if (typeof encoding === 'function') callback = encoding;
    return write(this, chunk, encoding, typeof callback === 'function' ? callback : undefined) === true;
  },
  end(chunk, encoding, callback) {
    if (typeof chunk === 'function') [chunk, callback] = [null, chunk];
    else if (typeof encoding === 'function') callback = encoding;
    const state = this._writableState;
    let error = chunk == null ? undefined : write(this, chunk, encoding, undefined);
    if (!(error instanceof Error)) error = undefined;
    if (state.corked > 0) {
      state.corked = 1;
      this.uncork();
    }
    if (!error && !state.ending && !state.errored) {
      state.ending = true;
      finishIfDone(this, state, true);
      state.ended = true;
    }
    if (typeof callback !== 'function') return this;
    error ??= state.errored;
    if (state.finished || state.destroyed) error ??= streamError(state.finished ? 'ERR_STREAM_ALREADY_FINISHED' : 'ERR_STREAM_DESTROYED', 'end');
    if (error) nextTick(callback, error);
    else state.onFinished.push(callback);
    return this;
  },
  cork() {
    this._writableState.corked++;
  },
  uncork() {
    const state = this._writableState;
    if (state.corked > 0 && --state.corked === 0) flush(this, state);
  },
  setDefaultEncoding(encoding) {
    encodingNumber(encoding);
    this._writableState.defaultEncoding = typeof encoding === 'string' ? encoding.toLowerCase() : encoding;
    return this;
  },
  destroy(error, callback) {
    const state = this._writableState;
    if (!state.destroyed && (state.buffered.length > 0 || state.onFinished.length > 0)) nextTick(failQueue, state);
    return destroy(this, error, callback);
  },
  pipe() {
    errorOrDestroy(this, streamError('ERR_STREAM_CANNOT_PIPE'));
  },
  async [Symbol.asyncDispose]() {
    this.destroy(this.writableFinished ? null : new AbortError());
    await new Promise((resolve) => require('internal/streams/finished')(this, resolve));
  },

  get writable() {
    const state = this._writableState;
    return state !== undefined && state.enabled && !state.destroyed && !state.errored && !state.ending && !state.ended;
  },
  set writable(value) {
    if (this._writableState) this._writableState.enabled = Boolean(value);
  },
  get destroyed() {
    return this._writableState?.destroyed ?? false;
  },
  set destroyed(value) {
    if (this._writableState) this._writableState.destroyed = value;
  },
  get writableNeedDrain() {
    const state = this._writableState;
    return state.needDrain && !state.destroyed && !state.ending;
  },
  get writableAborted() {
    const state = this._writableState;
    return state.enabled && Boolean(state.destroyed || state.errored) && !state.finished;
  },
  get writableBuffer() {
    return this._writableState?.getBuffer();
  },
});
exposeState(Writable, '_writableState', {
  writableHighWaterMark: 'highWaterMark', writableLength: 'length', writableObjectMode: 'objectMode', writableEnded: 'ending',
  writableFinished: 'finished', writableCorked: 'corked', errored: 'errored', closed: 'closed',
});
Writable.WritableState = WritableState;

module.exports = { METHODS, Writable, afterConstruct, initialize };
