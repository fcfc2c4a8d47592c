// One compressing or decompressing stream with its options, as steps that `zlib.js` runs at once or on the pool.
'use strict';

const native = binding('zlib');
const { kMaxLength } = require('buffer');
const { checkOptions, coded, notImplemented } = require('internal/errors');
const { constants } = require('internal/zlib/constants');
const { Deflate, KINDS, NOTHING, checkSetting } = require('internal/zlib/formats');

const { Z_BUF_ERROR, Z_DEFAULT_CHUNK, Z_DEFAULT_STRATEGY, Z_MIN_CHUNK, Z_STREAM_ERROR } = constants;
const NO_FLUSH = 0;
const MOST_INPUT = 2 ** 20;
const MOST_ROOM = 2 ** 30;
/** In a single call, the pieces of output grow up to this. */
const MOST_WHOLE_ROOM = 2 ** 20;

const failure = (code, errno, message) => Object.assign(new Error(message), { errno, code });

class Codec {
  /** How many bytes of input it has used. */
  taken = 0;
  /** The stream has ended, and something else came after it. */
  hasLeftovers = false;
  #stream;
  #hasEnded = false;
  #grows;

  /** `isWhole` is for a single call, which has no use for small pieces. */
  constructor(kind, given, isWhole = false) {
    const options = checkOptions(typeof given === 'object' && given !== null ? given : undefined, { rejectGarbageAfterEnd: 'boolean' });
    const setting = (name, ...bounds) => checkSetting(options[name], `options.${name}`, ...bounds);
    const [Format, compresses, wrapping] = KINDS[kind];
    this.format = new Format(options, compresses, wrapping);
    const { finish, most } = this.format.flushes;
    this.flush = setting('flush', 0, most, NO_FLUSH);
    this.finishFlush = setting('finishFlush', 0, most, finish);
    this.room = Math.min(setting('chunkSize', Z_MIN_CHUNK, Infinity, Z_DEFAULT_CHUNK), MOST_ROOM);
    this.maxOutputLength = setting('maxOutputLength', 1, kMaxLength, kMaxLength);
    this.rejectsLeftovers = options.rejectGarbageAfterEnd;
    this.#grows = isWhole;
    // Only the library knows which parameters it takes.
    if (Format !== Deflate) this.#begin(NOTHING);
  }

  get hasBegun() {
    return this.#stream !== undefined;
  }

  reset() {
    this.#stream = undefined;
    this.#hasEnded = false;
    this.hasLeftovers = false;
  }

  /** A stream that has begun must have been flushed. */
  setParameters(level, strategy) {
    const { format } = this;
    if (format.compresses && this.hasBegun && (level !== format.level || strategy !== format.strategy)) {
      if (strategy !== Z_DEFAULT_STRATEGY) throw notImplemented('params() with a strategy other than the default one, after the first write,');
      native.setLevel(this.#stream, level);
    }
    format.level = level;
    format.strategy = strategy;
  }

  #begin(input) {
    const stream = this.format.begin(input);
    if (Array.isArray(stream)) throw coded(Error, stream[0], stream[2]);
    this.#stream = stream;
  }

  #startsAgain(input) {
    if (input.length === 0) return false;
    if (this.format.compresses) throw failure('Z_STREAM_ERROR', Z_STREAM_ERROR, 'write after the stream was finished');
    if (this.rejectsLeftovers) throw coded(TypeError, 'ERR_TRAILING_JUNK_AFTER_STREAM_END', 'Trailing junk found after the end of the compressed stream');
    this.hasLeftovers ||= !this.format.goesOnWith(input);
    return !this.hasLeftovers;
  }

  /** Yields the arguments of each step, and gives each piece of output to `emit`. */
  *process(input, flush, emit) {
    for (let isFull = true; input.length > 0 || isFull; ) {
      if (this.#hasEnded) {
        if (!this.#startsAgain(input)) return;
        this.#stream = undefined;
      }
      if (!this.hasBegun) this.#begin(input);
      if (!this.hasBegun) break;
      // Each step copies its input, so it is given about as much as its room for output will take.
      const piece = input.subarray(0, Math.min(this.format.compresses ? 4 * this.room : this.room, MOST_INPUT));
      const [taken, output, state] = yield [this.#stream, piece, piece.length < input.length ? NO_FLUSH : flush, this.room];
      if (Array.isArray(state)) throw failure(...state);
      this.taken += taken;
      this.#hasEnded = state === 1;
      if (output.length > 0) emit(output);
      input = input.subarray(taken);
      isFull = output.length >= this.room;
      if (this.#grows && this.room < MOST_WHOLE_ROOM) this.room *= 4;
    }
    if (flush === this.format.flushes.finish && !this.#hasEnded) throw failure('Z_BUF_ERROR', Z_BUF_ERROR, 'unexpected end of file');
  }
}

exports.Codec = Codec;
