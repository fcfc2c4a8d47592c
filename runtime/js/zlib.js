// Deflate, as streams and as single calls.
'use strict';

const native = binding('zlib');
const { Buffer } = require('buffer');
const { checkInteger, checkType, coded, defineMissing, inherit, invalidType } = require('internal/errors');
const { toBuffer } = require('internal/streams/base');
const { Transform } = require('internal/streams/duplex');
const { Codec, KINDS, NOTHING, codes, constants } = require('internal/zlib-codec');

const { Z_BLOCK, Z_FIXED, Z_FULL_FLUSH, Z_SYNC_FLUSH } = constants;
/** A single call has no use for small pieces. */
const WHOLE_CHUNK_SIZE = 262144;

/** Runs the steps on the pool. Before each, `whenReady` may have it wait. */
function drive(steps, whenReady, callback) {
  const resume = (error, result) => {
    let step;
    try {
      step = error ? steps.throw(error) : steps.next(result);
    } catch (problem) {
      return callback(problem);
    }
    return step.done ? callback() : whenReady(() => native.step(resume, ...step.value));
  };
  resume();
}

function driveNow(steps) {
  for (let step = steps.next(); !step.done; ) step = steps.next(native.step(undefined, ...step.value));
}

function run(stream, input, flush, callback) {
  let isFull = false;
  const steps = stream._codec.process(input, flush, (output) => (isFull = !stream.push(output)));
  drive(steps, (go) => stream.destroyed || (isFull && !stream._readableState.reading ? (stream._waiting = go) : go()), callback);
}

function changeParameters(stream, parameters, callback) {
  const codec = stream._codec;
  const change = (error) => {
    try {
      if (!error) codec.setParameters(...parameters);
    } catch (refusal) {
      return callback(refusal);
    }
    return callback(error);
  };
  return codec.compresses && codec.hasBegun ? run(stream, NOTHING, Z_SYNC_FLUSH, change) : change();
}

const members = {
  /** Node does not document this or `_handle`, but packages such as tar compress synchronously through them. */
  _processChunk(chunk, flush) {
    const parts = [];
    driveNow(this._codec.process(chunk, flush, (output) => parts.push(output)));
    return Buffer.concat(parts);
  },
  _transform(chunk, _, callback) {
    const codec = this._codec;
    if (chunk.parameters) return changeParameters(this, chunk.parameters, callback);
    return run(this, chunk, chunk.flushKind ?? codec.flush, (error) => {
      // What follows the compressed data is not ours, so the output ends here.
      if (!error && codec.hasLeftovers) this.push(null);
      callback(error);
    });
  },
  get bytesWritten() {
    return this._codec.taken;
  },
  params(level, strategy, callback) {
    const parameters = [checkInteger(level, 'level', -1, 9), checkInteger(strategy, 'strategy', 0, Z_FIXED)];
    this.write(Object.assign(Buffer.alloc(0), { parameters }), callback);
  },
  _flush(callback) {
    run(this, NOTHING, this._codec.finishFlush, callback);
  },
  _read(size) {
    const go = this._waiting;
    this._waiting = undefined;
    return go ? void go() : Transform.prototype._read.call(this, size);
  },
  flush(kind, callback) {
    if (typeof kind === 'function') [kind, callback] = [undefined, kind];
    kind = checkInteger(kind ?? Z_FULL_FLUSH, 'kind', 0, Z_BLOCK);
    if (!this.writableEnded) this.write(Object.assign(Buffer.alloc(0), { flushKind: kind }), callback);
    else if (callback && this.writableFinished) binding('loop').nextTick(callback);
    else if (callback) this.once('end', callback);
  },
  reset() {
    this._codec.reset();
  },
  close(callback) {
    if (callback) this.once('close', callback);
    this.destroy();
  },
};

/** The steps of a single call, and a function that gives its result after them. */
function whole(kind, data, options) {
  const input = binding('values').brandOf(data)?.endsWith('ArrayBuffer') ? Buffer.from(data) : toBuffer(data);
  const engine = options?.info ? new exports[kind](options) : undefined;
  const codec = engine?._codec ?? new Codec(kind, options, WHOLE_CHUNK_SIZE);
  const parts = [];
  if (!input) throw invalidType('buffer', 'of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer', data);
  let size = 0;
  const keep = (output) => {
    if ((size += output.length) > codec.maxOutputLength) throw coded(RangeError, 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${codec.maxOutputLength} bytes`);
    parts.push(output);
  };
  return [codec.process(input, codec.finishFlush, keep), () => (engine ? { buffer: Buffer.concat(parts), engine } : Buffer.concat(parts))];
}

for (const kind of Object.keys(KINDS)) {
  const Class = Object.defineProperty(function (options) {
    if (!(this instanceof Class)) return new Class(options);
    Transform.call(this, { ...options, flush: undefined, encoding: undefined, objectMode: false, writableObjectMode: false });
    Object.assign(this, { _codec: new Codec(kind, options), _waiting: undefined });
    this._handle = { close() {} };
  }, 'name', { value: kind });
  inherit(Class, Transform, members);
  const name = kind[0].toLowerCase() + kind.slice(1);
  Object.assign(exports, {
    [kind]: Class,
    [`create${kind}`]: (options) => new Class(options),
    [name](data, options, callback = options) {
      const [steps, result] = whole(kind, data, checkType(callback, 'callback', 'function') === options ? undefined : options);
      drive(steps, (go) => go(), (error) => (error ? callback(error) : callback(null, result())));
    },
    [`${name}Sync`](data, options) {
      const [steps, result] = whole(kind, data, options);
      driveNow(steps);
      return result();
    },
  });
}

function crc32(data, value = 0) {
  const bytes = toBuffer(data);
  if (!bytes) throw invalidType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
  return native.crc32(bytes, checkInteger(value, 'value', 0, 2 ** 32 - 1));
}

Object.assign(exports, constants, { constants, crc32, codes: { ...codes } });
for (const [name, number] of Object.entries(codes)) exports.codes[number] = name;
defineMissing(exports, 'zlib', `BrotliCompress BrotliDecompress ZstdCompress ZstdDecompress
  brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync createBrotliCompress
  createBrotliDecompress zstdCompress zstdCompressSync zstdDecompress zstdDecompressSync createZstdCompress createZstdDecompress
  ZipBuffer ZipEntry ZipFile createZipArchive createZipArchiveSync zipFiles`);
