// Node's streams as the web's: `Readable.toWeb` and its kin.
'use strict';

const { AbortError, checkOneOf, checkOptions, invalidType } = require('internal/errors');
const finished = require('internal/streams/finished');
const { ignore } = require('internal/web/idl');
const { ByteSource } = require('internal/web/streams/byte-source');
const { DefaultSource } = require('internal/web/streams/default-source');
const { toReadableStream } = require('internal/web/streams/readable');
const { readStrategy } = require('internal/web/streams/strategies');
const { toWritableStream } = require('internal/web/streams/writable');
const { WritableCore } = require('internal/web/streams/writable-core');

const same = (value) => value;
const sizeOf = (chunk) => chunk?.byteLength ?? chunk?.length ?? 1;
const strategyOf = (highWaterMark, objectMode) => ({ highWaterMark, size: objectMode ? undefined : sizeOf });

function asAbort(error) {
  return error?.code === 'ERR_STREAM_PREMATURE_CLOSE' ? new AbortError({ reason: error }) : error;
}

function destroy(stream, reason) {
  stream.destroy(reason ?? new AbortError());
}

/** A source of what `stream` gives. `toError` converts its errors. */
function sourceOf(stream, { isBytes, strategy, toError = same }) {
  const { readableHighWaterMark: highWaterMark, readableObjectMode: objectMode } = stream;
  const steps = { pull: () => void stream.resume(), cancel: (reason) => destroy(stream, reason) };
  const limits = strategy === undefined ? strategyOf(highWaterMark, objectMode) : readStrategy(strategy, 1);
  const source = isBytes ? new ByteSource(steps, limits.highWaterMark) : new DefaultSource(steps, limits);
  const end = () => (isBytes ? source.end() : source.close());
  if (!stream.readable && !stream.errored) {
    end();
    return source;
  }
  stream.pause();
  stream.on('error', ignore).on('data', (chunk) => {
    // A Buffer may share its memory with others.
    if (isBytes && typeof chunk === 'string') source.enqueue(binding('text').encodePlain(chunk));
    else source.enqueue(chunk instanceof Uint8Array && (isBytes || !objectMode) ? new Uint8Array(chunk) : chunk);
    if (source.desiredSize <= 0) stream.pause();
  });
  finished(stream, { writable: false }, (error) => (error ? source.fail(toError(asAbort(error))) : end()));
  return source;
}

/** A writable core that writes to `stream`. `toChunk` converts what is written, and may throw. */
function sinkOf(stream, { toChunk = same, toError = same }) {
  /** For `drain`, and at last for the end. */
  let waiting;
  const wait = () => (waiting = Promise.withResolvers()).promise;
  const steps = {
    write(chunk) {
      try {
        return stream.write(toChunk(chunk)) ? undefined : wait();
      } catch (error) {
        stream.destroy(error);
        return Promise.reject(error);
      }
    },
    close() {
      if (stream.writableFinished) return undefined;
      stream.end();
      return wait();
    },
    abort: (reason) => destroy(stream, reason),
  };
  const core = new WritableCore(steps, strategyOf(stream.writableHighWaterMark, stream.writableObjectMode));
  if (stream.destroyed || stream.writable === false) {
    core.close().catch(ignore);
    steps.close = undefined;
    return core;
  }
  stream.on('error', ignore).on('drain', () => waiting?.resolve());
  finished(stream, { readable: false }, (error) => {
    const failure = error ? toError(asAbort(error)) : undefined;
    if (error) waiting?.reject(failure);
    else waiting?.resolve();
    if (error || !core.isClosing) core.fail(failure ?? new AbortError());
  });
  return core;
}

function readableToWeb(stream, options) {
  if (typeof stream?._readableState !== 'object') throw invalidType('streamReadable', 'an stream.Readable', stream);
  const { strategy, type } = checkOptions(options);
  checkOneOf(type, 'options.type', ['bytes', undefined]);
  return toReadableStream(sourceOf(stream, { isBytes: type === 'bytes', strategy }));
}

function writableToWeb(stream) {
  if (typeof stream?.write !== 'function' || typeof stream.on !== 'function') throw invalidType('streamWritable', 'an stream.Writable', stream);
  const toChunk = (chunk) => (chunk instanceof ArrayBuffer && !stream.writableObjectMode ? new Uint8Array(chunk) : chunk);
  return toWritableStream(sinkOf(stream, { toChunk }));
}

function duplexToWeb(stream, options) {
  if (typeof stream?._readableState !== 'object' || typeof stream._writableState !== 'object') throw invalidType('duplex', 'an stream.Duplex', stream);
  const { readableType, type } = checkOptions(options);
  return { readable: readableToWeb(stream, { type: readableType ?? type }), writable: writableToWeb(stream) };
}

module.exports = { duplexToWeb, readableToWeb, sinkOf, sourceOf, writableToWeb };
