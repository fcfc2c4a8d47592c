// Deflate, as streams and as single calls.
'use strict';

const native = binding('zlib');
const { Buffer } = require('buffer');
const { checkInteger, checkType, coded, defineMissing, inherit, invalidType } = require('internal/errors');
const { toBuffer } = require('internal/streams/base');
const { Transform } = require('internal/streams/duplex');

const constants = {
  Z_NO_FLUSH: 0, Z_PARTIAL_FLUSH: 1, Z_SYNC_FLUSH: 2, Z_FULL_FLUSH: 3, Z_FINISH: 4, Z_BLOCK: 5, Z_OK: 0, Z_STREAM_END: 1,
  Z_DATA_ERROR: -3, Z_BUF_ERROR: -5, Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1,
  Z_DEFAULT_STRATEGY: 0, Z_DEFAULT_WINDOWBITS: 15, Z_DEFAULT_CHUNK: 16384, Z_DEFAULT_MEMLEVEL: 8,
};
const { Z_FINISH, Z_FULL_FLUSH, Z_NO_FLUSH } = constants;
/** Each class's wrapping, if that is known, and whether it compresses. */
const KINDS = {
  Deflate: ['zlib', true], Inflate: ['zlib', false], Gzip: ['gzip', true], Gunzip: ['gzip', false], DeflateRaw: ['raw', true],
  InflateRaw: ['raw', false], Unzip: [undefined, false],
};
const [NOTHING, GZIP_MAGIC, USUAL_LEVEL, MOST_INPUT] = [Buffer.alloc(0), 0x1f, 6, 65536];
const failure = (message, code) => Object.assign(new Error(message), { errno: constants[code], code });

class Codec {
  #stream;
  #hasEnded = false;

  constructor(kind, options) {
    const { level = -1, windowBits, chunkSize = constants.Z_DEFAULT_CHUNK, dictionary = NOTHING, finishFlush = Z_FINISH } = options ?? {};
    [this.wrapping, this.compresses] = KINDS[kind];
    Object.assign(this, { windowBits: windowBits || 15, dictionary, finishFlush, room: checkInteger(chunkSize, 'options.chunkSize', 64) });
    this.level = checkInteger(level, 'options.level', -1, 9) < 0 ? USUAL_LEVEL : level;
  }

  reset() {
    [this.#stream, this.#hasEnded] = [undefined, false];
  }

  /** Yields the arguments of each step, and gives each piece of output to `emit`. */
  *process(input, flush, emit) {
    for (let isFull = true; input.length > 0 || isFull; ) {
      // A gzip file may be several in a row. Anything else after the end is ignored.
      if (this.#hasEnded && !(this.wrapping === 'gzip' && !this.compresses && input[0] === GZIP_MAGIC)) return;
      if (this.#hasEnded) this.reset();
      if (this.wrapping === undefined && input.length === 0) break;
      this.wrapping ??= input[0] === GZIP_MAGIC ? 'gzip' : 'zlib';
      this.#stream ??= native.create(this.wrapping, this.compresses, this.level, this.windowBits, this.dictionary);
      const [taken, output, state] = yield [this.#stream, input.subarray(0, MOST_INPUT), input.length > MOST_INPUT ? Z_NO_FLUSH : flush, this.room];
      if (typeof state === 'string') throw failure(state, 'Z_DATA_ERROR');
      if (output.length > 0) emit(output);
      [input, isFull, this.#hasEnded] = [input.subarray(taken), output.length >= this.room, state === 1];
    }
    if (flush === Z_FINISH && !this.#hasEnded) throw failure('unexpected end of file', 'Z_BUF_ERROR');
  }
}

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

const members = {
  /** Node does not document this or `_handle`, but packages such as tar compress synchronously through them. */
  _processChunk(chunk, flush) {
    const parts = [];
    driveNow(this._codec.process(chunk, flush, (output) => parts.push(output)));
    return Buffer.concat(parts);
  },
  _transform(chunk, _, callback) {
    this.bytesWritten += chunk.length;
    run(this, chunk, chunk.flushKind ?? this._usualFlush, callback);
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
    if (typeof kind !== 'number') [kind, callback] = [Z_FULL_FLUSH, kind];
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
  const [input, codec, parts] = [data instanceof ArrayBuffer ? Buffer.from(data) : toBuffer(data), new Codec(kind, { chunkSize: 262144, ...options }), []];
  if (!input) throw invalidType('buffer', 'of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer', data);
  let size = 0;
  const keep = (output) => {
    if ((size += output.length) > options?.maxOutputLength) throw coded(RangeError, 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${options.maxOutputLength} bytes`);
    parts.push(output);
  };
  return [codec.process(input, codec.finishFlush, keep), () => Buffer.concat(parts)];
}

for (const kind of Object.keys(KINDS)) {
  const Class = Object.defineProperty(function (options) {
    if (!(this instanceof Class)) return new Class(options);
    Transform.call(this, { ...options, flush: undefined, encoding: undefined });
    Object.assign(this, { _codec: new Codec(kind, options), _usualFlush: options?.flush ?? Z_NO_FLUSH, _waiting: undefined, bytesWritten: 0 });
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

Object.assign(exports, constants, { constants, crc32: (data, value = 0) => native.crc32(toBuffer(data), value) });
defineMissing(exports, 'zlib', `BrotliCompress BrotliDecompress ZstdCompress ZstdDecompress
  brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync createBrotliCompress
  createBrotliDecompress zstdCompress zstdCompressSync zstdDecompress zstdDecompressSync createZstdCompress createZstdDecompress`);
