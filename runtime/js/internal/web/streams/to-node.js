// The web's streams as Node's: `Readable.fromWeb` and its kin, and what lets `stream`'s functions take them.
'use strict';

const { nextTick } = binding('loop');
const { checkOptions, invalidType, invalidValue, onAbort } = require('internal/errors');
const { streamError } = require('internal/streams/base');
const { Duplex } = require('internal/streams/duplex');
const { Readable } = require('internal/streams/readable');
const { Writable } = require('internal/streams/writable');
const { ignore } = require('internal/web/idl');
const { readableCoreOf } = require('internal/web/streams/readable');
const { writableCoreOf } = require('internal/web/streams/writable');

/** What a callback throws must be an uncaught error, and no rejection. */
const thenCall = (promise, callback) => void promise.then(() => nextTick(callback), (error) => nextTick(callback, error));

/** A side has the `methods` of a Node stream, `watch(stream)`, and `stop(error)`, which gives a promise. */
function readingSide(web, name) {
  const core = readableCoreOf(web);
  if (core === undefined) throw invalidType(name, 'an instance of ReadableStream', web);
  const reader = web.getReader();
  function read() {
    reader.read().then(({ done, value }) => this.push(done ? null : value)).catch((error) => this.destroy(error));
  }
  return {
    methods: { read },
    watch: (stream) => reader.closed.catch((error) => stream.destroy(error)),
    stop: (error) => core.state === 'readable' && reader.cancel(error),
  };
}

function writingSide(web, name) {
  const core = writableCoreOf(web);
  if (core === undefined) throw invalidType(name, 'an instance of WritableStream', web);
  const writer = web.getWriter();
  return {
    methods: {
      write: (chunk, _, callback) => thenCall(writer.ready.then(() => writer.write(chunk)), callback),
      final: (callback) => (core.isOver ? callback() : thenCall(writer.close(), callback)),
    },
    watch(stream) {
      const closed = () => stream.writableEnded || stream.destroy(streamError('ERR_STREAM_PREMATURE_CLOSE'));
      writer.closed.then(closed, (error) => stream.destroy(error));
    },
    stop: (error) => !core.isOver && (error ? writer.abort(error) : writer.close()),
  };
}

function assemble(Class, sides, options) {
  const destroy = (error, callback) => thenCall(Promise.allSettled(sides.map((side) => side.stop(error))), () => callback(error));
  const stream = new Class(Object.assign({ ...options, destroy }, ...sides.map((side) => side.methods)));
  for (const side of sides) side.watch(stream);
  return stream;
}

function readOptions(options) {
  const { allowHalfOpen = false, decodeStrings, encoding, highWaterMark, objectMode, signal } = checkOptions(options, { objectMode: 'boolean', decodeStrings: 'boolean' });
  if (encoding !== undefined && !require('buffer').Buffer.isEncoding(encoding)) throw invalidValue('options.encoding', encoding);
  return { allowHalfOpen, decodeStrings, encoding, highWaterMark, objectMode, signal };
}

function readableFromWeb(web, options) {
  const settings = readOptions(options);
  return assemble(Readable, [readingSide(web, 'readableStream')], settings);
}

function writableFromWeb(web, options) {
  const settings = readOptions(options);
  return assemble(Writable, [writingSide(web, 'writableStream')], settings);
}

function duplexFromWeb(pair, options) {
  const settings = readOptions(options);
  if (typeof pair !== 'object' || pair === null) throw invalidType('pair', 'of type object', pair);
  return assemble(Duplex, [readingSide(pair.readable, 'pair.readable'), writingSide(pair.writable, 'pair.writable')], settings);
}

/** Any stream of the web's, or a pair of them, as a Node stream of the same chunks. */
function fromWeb(web) {
  if (readableCoreOf(web)) return readableFromWeb(web, { objectMode: true });
  return writableCoreOf(web) ? writableFromWeb(web, { objectMode: true }) : duplexFromWeb(web, { objectMode: true, allowHalfOpen: true });
}

const coreOf = (web) => readableCoreOf(web) ?? writableCoreOf(web);

/** `stream.finished`, which takes no lock. */
function whenFinished(web, options, callback) {
  let isDone = false;
  let forget = ignore;
  const done = (...errors) => {
    if (isDone) return;
    stop();
    nextTick(() => callback.apply(web, errors));
  };
  const stop = () => {
    isDone = true;
    forget();
  };
  forget = onAbort(options?.signal, done);
  coreOf(web).ended.promise.then(() => done(), done);
  return stop;
}

/** Errors a stream from outside, as its controller could. */
function fail(web, error) {
  (readableCoreOf(web)?.source ?? writableCoreOf(web)).fail(error);
}

module.exports = { coreOf, duplexFromWeb, fail, fromWeb, readableFromWeb, whenFinished, writableFromWeb };
