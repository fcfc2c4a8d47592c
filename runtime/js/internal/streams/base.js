// What all streams share: their ancestor, their errors, and how they are constructed and destroyed.
'use strict';

const { nextTick } = binding('loop');
const EventEmitter = require('events');
const { encodingNumber } = require('internal/encodings');
const { coded, inherit, invalidType, invalidValue, onAbort } = require('internal/errors');

const highWaterMarks = { bytes: 65536, objects: 16 };

const MESSAGES = {
  ERR_METHOD_NOT_IMPLEMENTED: (name) => `The ${name} method is not implemented`,
  ERR_MULTIPLE_CALLBACK: () => 'Callback called multiple times',
  ERR_STREAM_ALREADY_FINISHED: (name) => `Cannot call ${name} after a stream was finished`,
  ERR_STREAM_CANNOT_PIPE: () => 'Cannot pipe, not readable',
  ERR_STREAM_DESTROYED: (name) => `Cannot call ${name} after a stream was destroyed`,
  ERR_STREAM_NULL_VALUES: () => 'May not write null values to stream',
  ERR_STREAM_PREMATURE_CLOSE: () => 'Premature close',
  ERR_STREAM_PUSH_AFTER_EOF: () => 'stream.push() after EOF',
  ERR_STREAM_UNSHIFT_AFTER_END_EVENT: () => 'stream.unshift() after end event',
  ERR_STREAM_WRITE_AFTER_END: () => 'write after end',
};

const streamError = (code, detail) => coded(code === 'ERR_STREAM_NULL_VALUES' ? TypeError : Error, code, MESSAGES[code](detail));
const invalidChunk = (chunk) => invalidType('chunk', 'of type string or an instance of Buffer, TypedArray, or DataView', chunk);

// No stream is a class, since older code inherits with `Readable.call(this)`.
function Stream(options) {
  EventEmitter.call(this, options);
}

inherit(Stream, EventEmitter, {
  pipe(target, options) {
    return require('internal/streams/pipe').pipeOld(this, target, options);
  },
});

/** Fills in what both sides of a stream have. `side` is `readable` or `writable`. */
class State {
  constructor(options, side, isDuplex) {
    this.objectMode = Boolean(options?.objectMode || (isDuplex && options?.[`${side}ObjectMode`]));
    const mark = options?.highWaterMark ?? (isDuplex ? options?.[`${side}HighWaterMark`] : undefined);
    const usual = this.objectMode ? highWaterMarks.objects : highWaterMarks.bytes;
    if (mark != null && !(Number.isInteger(mark) && mark >= 0)) {
      throw invalidValue(options.highWaterMark == null ? `options.${side}HighWaterMark` : 'options.highWaterMark', mark);
    }
    this.highWaterMark = mark ?? usual;
    this.length = 0;
    this.defaultEncoding = options?.defaultEncoding ?? 'utf8';
    if (this.defaultEncoding !== 'utf8') encodingNumber(this.defaultEncoding);
    this.emitClose = options?.emitClose !== false;
    this.autoDestroy = options?.autoDestroy !== false;
    this.constructed = true;
    this.sync = true;
    this.ended = false;
    this.destroyed = false;
    this.errored = null;
    this.errorEmitted = false;
    this.closed = false;
    this.closeEmitted = false;
    /** What the program has assigned to `readable` or `writable`. */
    this.enabled = true;
  }
}

function markErrored(stream, error) {
  if (!error) return;
  if (stream._readableState) stream._readableState.errored ??= error;
  if (stream._writableState) stream._writableState.errored ??= error;
}

function emitError(stream, error) {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading?.errorEmitted || writing?.errorEmitted) return;
  if (reading) reading.errorEmitted = true;
  if (writing) writing.errorEmitted = true;
  stream.emit('error', error);
}

function emitClose(stream, error) {
  if (error) emitError(stream, error);
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading) reading.closeEmitted = true;
  if (writing) writing.closeEmitted = true;
  if ((writing ?? reading).emitClose) stream.emit('close');
}

function release(stream, error, callback) {
  let isDone = false;
  const done = (failure) => {
    if (isDone) return;
    isDone = true;
    markErrored(stream, failure);
    if (stream._readableState) stream._readableState.closed = true;
    if (stream._writableState) stream._writableState.closed = true;
    if (typeof callback === 'function') callback(failure);
    nextTick(emitClose, stream, failure);
  };
  try {
    stream._destroy(error ?? null, done);
  } catch (failure) {
    done(failure);
  }
}

function destroy(stream, error, callback) {
  const { _readableState: reading, _writableState: writing } = stream;
  if (reading?.destroyed || writing?.destroyed) {
    if (typeof callback === 'function') callback();
    return stream;
  }
  markErrored(stream, error);
  if (reading) reading.destroyed = true;
  if (writing) writing.destroyed = true;
  const state = writing ?? reading;
  if (state.constructed) release(stream, error, callback);
  else state.onConstructed = (failure) => release(stream, error ?? failure, callback);
  return stream;
}

function errorOrDestroy(stream, error, isSync) {
  const state = stream._writableState ?? stream._readableState;
  if (state.destroyed) return;
  if (state.autoDestroy) return void stream.destroy(error);
  markErrored(stream, error);
  if (isSync) nextTick(emitError, stream, error);
  else emitError(stream, error);
}

/** Takes the methods and the signal in `options`, and then calls `_construct`, and after it `then`. */
function construct(stream, options, methods, then) {
  if (options) {
    for (const name of methods) if (typeof options[name] === 'function') stream[`_${name}`] = options[name];
    if (options.signal) stream.once('close', onAbort(options.signal, (error) => stream.destroy(error)));
  }
  if (typeof stream._construct !== 'function') return;
  const states = [stream._writableState, stream._readableState].filter(Boolean);
  for (const state of states) state.constructed = false;
  const done = (error) => {
    if (states[0].constructed) return errorOrDestroy(stream, error ?? streamError('ERR_MULTIPLE_CALLBACK'));
    for (const state of states) state.constructed = true;
    if (states[0].destroyed) return states[0].onConstructed?.(error);
    return error ? errorOrDestroy(stream, error, true) : then(stream);
  };
  nextTick(() => {
    try {
      stream._construct((error) => nextTick(done, error));
    } catch (error) {
      nextTick(done, error);
    }
  });
}

/** Getters of `stream[property]`, by their names and those of the fields that they read. */
function exposeState(Class, property, fields) {
  for (const [name, field] of Object.entries(fields)) {
    Object.defineProperty(Class.prototype, name, { configurable: true, get() { return this[property]?.[field]; } });
  }
}

/** A Buffer, from a string or any view. */
function toBuffer(chunk, encoding) {
  const { Buffer } = require('buffer');
  if (typeof chunk === 'string') return Buffer.from(chunk, encoding);
  if (chunk instanceof Buffer) return chunk;
  return ArrayBuffer.isView(chunk) ? Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength) : undefined;
}

const isStream = (value) => Boolean(value?._readableState ?? value?._writableState) ||
  (typeof value?.on === 'function' && (typeof value.write === 'function' || typeof value.pipe === 'function'));

/** With `captureRejections`, a listener that fails destroys its stream. */
const capturing = {
  [EventEmitter.captureRejectionSymbol](error) {
    this.destroy(error);
  },
};

/** The core of a readable or a writable stream of the web's, or `undefined` for any other value. */
const webCoreOf = (value) => (typeof value?.locked === 'boolean' ? require('internal/web/streams/to-node').coreOf(value) : undefined);

/** A stream of the web's, or a pair of them, as one of Node's. Any other value stays as it is. */
function fromAnyWeb(value) {
  const isWeb = webCoreOf(value) || (webCoreOf(value?.readable) && webCoreOf(value.writable));
  return isWeb ? require('internal/web/streams/to-node').fromWeb(value) : value;
}

module.exports = {
  capturing, fromAnyWeb, isStream, webCoreOf,
  State, Stream, construct, destroy, errorOrDestroy, exposeState, highWaterMarks, invalidChunk, streamError, toBuffer,
};
