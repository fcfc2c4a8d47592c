// One deflate stream with its options, as steps that `zlib.js` runs at once or on the pool.
'use strict';

const native = binding('zlib');
const { Buffer, kMaxLength } = require('buffer');
const { checkInteger, checkOptions, coded, invalidType, notImplemented } = require('internal/errors');

const codes = {
  Z_OK: 0, Z_STREAM_END: 1, Z_NEED_DICT: 2, Z_ERRNO: -1, Z_STREAM_ERROR: -2, Z_DATA_ERROR: -3, Z_MEM_ERROR: -4, Z_BUF_ERROR: -5,
  Z_VERSION_ERROR: -6,
};
const constants = {
  Z_NO_FLUSH: 0, Z_PARTIAL_FLUSH: 1, Z_SYNC_FLUSH: 2, Z_FULL_FLUSH: 3, Z_FINISH: 4, Z_BLOCK: 5,
  ...codes,
  Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1,
  Z_DEFAULT_STRATEGY: 0, Z_FILTERED: 1, Z_HUFFMAN_ONLY: 2, Z_RLE: 3, Z_FIXED: 4,
  Z_MIN_WINDOWBITS: 8, Z_MAX_WINDOWBITS: 15, Z_DEFAULT_WINDOWBITS: 15,
  Z_MIN_CHUNK: 64, Z_MAX_CHUNK: Infinity, Z_DEFAULT_CHUNK: 16384,
  Z_MIN_MEMLEVEL: 1, Z_MAX_MEMLEVEL: 9, Z_DEFAULT_MEMLEVEL: 8,
  Z_MIN_LEVEL: -1, Z_MAX_LEVEL: 9, Z_DEFAULT_LEVEL: -1,
};
const { Z_BLOCK, Z_DEFAULT_STRATEGY, Z_FINISH, Z_FIXED, Z_NO_FLUSH } = constants;

/** Each class's wrapping, if that is known, and whether it compresses. */
const KINDS = {
  Deflate: ['zlib', true], Inflate: ['zlib', false], Gzip: ['gzip', true], Gunzip: ['gzip', false], DeflateRaw: ['raw', true],
  InflateRaw: ['raw', false], Unzip: [undefined, false],
};
const NOTHING = Buffer.alloc(0);
const GZIP_MAGIC = 0x1f;
const MOST_INPUT = 65536;
const MOST_ROOM = 2 ** 30;

const failure = (code, message) => Object.assign(new Error(message), { errno: codes[code], code });

class Codec {
  /** How many bytes of input it has used. */
  taken = 0;
  /** The stream has ended, and something else came after it. */
  hasLeftovers = false;
  #stream;
  #hasEnded = false;
  #wrapping;

  constructor(kind, given, usualChunkSize = constants.Z_DEFAULT_CHUNK) {
    const options = checkOptions(given ?? undefined, { rejectGarbageAfterEnd: 'boolean' });
    const number = (name, min, max, usual) =>
      (options[name] === undefined || Number.isNaN(options[name]) ? usual : checkInteger(options[name], `options.${name}`, min, max));
    this.kind = kind;
    [this.#wrapping, this.compresses] = KINDS[kind];
    // To an inflater, no size means any that the header gives.
    const takesAnyWindow = !this.compresses && (options.windowBits === 0 || options.windowBits === null);
    this.windowBits = takesAnyWindow ? 15 : number('windowBits', kind === 'Gzip' ? 9 : 8, 15, 15);
    this.level = number('level', -1, 9, -1);
    this.memLevel = number('memLevel', 1, 9, constants.Z_DEFAULT_MEMLEVEL);
    this.strategy = number('strategy', 0, Z_FIXED, Z_DEFAULT_STRATEGY);
    this.flush = number('flush', 0, Z_BLOCK, Z_NO_FLUSH);
    this.finishFlush = number('finishFlush', 0, Z_BLOCK, Z_FINISH);
    this.room = Math.min(number('chunkSize', constants.Z_MIN_CHUNK, undefined, usualChunkSize), MOST_ROOM);
    this.maxOutputLength = number('maxOutputLength', 1, undefined, kMaxLength);
    this.rejectsLeftovers = options.rejectGarbageAfterEnd;
    this.dictionary = options.dictionary === undefined ? NOTHING : options.dictionary;
    if (!ArrayBuffer.isView(this.dictionary) && !(this.dictionary instanceof ArrayBuffer)) {
      throw invalidType('options.dictionary', 'an instance of Buffer, TypedArray, DataView, or ArrayBuffer', this.dictionary);
    }
  }

  get hasBegun() {
    return this.#stream !== undefined;
  }

  reset() {
    this.#stream = undefined;
    this.#hasEnded = false;
    this.hasLeftovers = false;
    [this.#wrapping] = KINDS[this.kind];
  }

  /** A stream that has begun must have been flushed. */
  setParameters(level, strategy) {
    if (this.compresses && this.hasBegun && (level !== this.level || strategy !== this.strategy)) {
      if (strategy !== Z_DEFAULT_STRATEGY) throw notImplemented('params() with a strategy other than the default one, after the first write,');
      native.setLevel(this.#stream, level);
    }
    this.level = level;
    this.strategy = strategy;
  }

  #begin(input) {
    this.#wrapping ??= input[0] === GZIP_MAGIC ? 'gzip' : 'zlib';
    const format = [this.#wrapping, this.windowBits, this.dictionary];
    return this.compresses ? native.createDeflater(...format, this.level, this.memLevel, this.strategy) : native.createInflater(...format);
  }

  /** Whether input after the end starts another stream. A gzip file may be several in a row, and then zeros. */
  #startsAgain(input) {
    if (input.length === 0) return false;
    if (this.compresses) throw failure('Z_STREAM_ERROR', 'write after the stream was finished');
    if (this.rejectsLeftovers) throw coded(TypeError, 'ERR_TRAILING_JUNK_AFTER_STREAM_END', 'Trailing junk found after the end of the compressed stream');
    this.hasLeftovers ||= this.#wrapping !== 'gzip' || input[0] === 0;
    return !this.hasLeftovers;
  }

  /** Yields the arguments of each step, and gives each piece of output to `emit`. */
  *process(input, flush, emit) {
    for (let isFull = true; input.length > 0 || isFull; ) {
      if (this.#hasEnded) {
        if (!this.#startsAgain(input)) return;
        this.#stream = undefined;
      }
      if (this.#wrapping === undefined && input.length === 0) break;
      this.#stream ??= this.#begin(input);
      const [taken, output, state] = yield [this.#stream, input.subarray(0, MOST_INPUT), input.length > MOST_INPUT ? Z_NO_FLUSH : flush, this.room];
      if (Array.isArray(state)) throw failure(...state);
      this.taken += taken;
      this.#hasEnded = state === 1;
      if (output.length > 0) emit(output);
      input = input.subarray(taken);
      isFull = output.length >= this.room;
    }
    if (flush === Z_FINISH && !this.#hasEnded) throw failure('Z_BUF_ERROR', 'unexpected end of file');
  }
}

module.exports = { Codec, KINDS, NOTHING, codes, constants };
