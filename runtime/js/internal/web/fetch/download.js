// The body of a response that `fetch` has got, decoded. Some of it is read ahead, so that a short one frees its connection.
'use strict';

const { Body } = require('internal/web/fetch/body');
const { ByteSource } = require('internal/web/streams/byte-source');
const { toReadableStream } = require('internal/web/streams/readable');

const READ_AHEAD = 65536;
/** Each coding multiplies what a few bytes can become. */
const MOST_CODINGS = 5;
const DEFLATE_METHOD = 8;

/** A stream that the program has dropped unread would hold its connection for ever. */
const dropped = new FinalizationRegistry((core) => core.lock === undefined && core.state === 'readable' && core.cancel());

/** Servers send `deflate` both with zlib's header and without. */
function createInflate(options) {
  const zlib = require('zlib');
  let inner;
  const outer = new (require('stream').Duplex)({
    write(chunk, _, callback) {
      inner ??= ((chunk[0] & 0xf) === DEFLATE_METHOD ? zlib.createInflate(options) : zlib.createInflateRaw(options))
        .on('data', (bytes) => outer.push(bytes) || inner.pause())
        .on('end', () => outer.push(null))
        .on('error', (error) => outer.destroy(error));
      inner.write(chunk, callback);
    },
    final(callback) {
      if (inner === undefined) outer.push(null);
      inner?.end();
      callback();
    },
    read: () => void inner?.resume(),
  });
  return outer;
}

/** As browsers do, they accept data that lacks its end. */
const lenient = () => ({ finishFlush: require('zlib').constants.Z_SYNC_FLUSH, chunkSize: READ_AHEAD });
const DECODERS = {
  '__proto__': null,
  'gzip': () => require('zlib').createGunzip(lenient()),
  'x-gzip': () => require('zlib').createGunzip(lenient()),
  'deflate': () => createInflate(lenient()),
  'br': () => require('zlib').createBrotliDecompress({ finishFlush: require('zlib').constants.BROTLI_OPERATION_FLUSH }),
  'zstd': () => require('zlib').createZstdDecompress(),
};

/** With a coding that is not known, the body is left as it came. */
function decodersFor(header) {
  const codings = header.toLowerCase().split(',').map((coding) => coding.trim());
  if (codings.length > MOST_CODINGS) throw new Error(`too many content-encodings in response: ${codings.length}`);
  return codings.every((coding) => coding in DECODERS) ? codings.reverse().map((coding) => DECODERS[coding]()) : [];
}

/** Nothing in here may hold the stream that the program gets, or that could never be dropped. */
function createSource(stages, signal) {
  const last = stages.reduce((from, to) => from.pipe(to));
  const stop = () => {
    signal?.removeEventListener('abort', abort);
    for (const stage of stages) stage.destroy();
  };
  const fail = (error) => {
    source.fail(error);
    stop();
  };
  const abort = () => fail(signal.reason);
  const source = new ByteSource({ pull: () => void last.resume(), cancel: stop }, READ_AHEAD);
  for (const stage of stages) stage.on('error', (cause) => fail(new TypeError('terminated', { cause })));
  last.on('data', (bytes) => {
    // A reader may detach its chunk, whose buffer the parser still needs.
    source.enqueue(new Uint8Array(bytes));
    if (source.desiredSize <= 0) last.pause();
  });
  last.on('end', () => {
    signal?.removeEventListener('abort', abort);
    source.end();
  });
  if (signal?.aborted) abort();
  else if (stages[0].errored) fail(new TypeError('terminated', { cause: stages[0].errored }));
  else signal?.addEventListener('abort', abort);
  return source;
}

exports.download = (incoming, contentEncoding, signal) => {
  let decoders;
  try {
    decoders = contentEncoding === null ? [] : decodersFor(contentEncoding);
  } catch (error) {
    incoming.destroy();
    throw error;
  }
  const source = createSource([incoming, ...decoders], signal);
  const stream = toReadableStream(source);
  if (!incoming.complete) dropped.register(stream, source.stream);
  return new Body(undefined, stream);
};
