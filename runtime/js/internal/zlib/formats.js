// The options of each format, and how its stream begins.
'use strict';

const native = binding('zlib');
const { Buffer } = require('buffer');
const { checkInteger, checkType, coded, invalidType, notImplemented, outOfRange } = require('internal/errors');
const { constants } = require('internal/zlib/constants');

const { Z_BLOCK, Z_DEFAULT_MEMLEVEL, Z_DEFAULT_STRATEGY, Z_FINISH, Z_FIXED, Z_FULL_FLUSH } = constants;
const NOTHING = Buffer.alloc(0);
const GZIP_MAGIC = 0x1f;

/** NaN stands for the usual value. */
function checkSetting(value, name, min, max, usual) {
  if (value === undefined || Number.isNaN(value)) return usual;
  if (!Number.isFinite(checkType(value, name, 'number'))) throw outOfRange(name, 'a finite number', value);
  if (value < min || value > max) throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return Math.trunc(value);
}

function dictionaryOf({ dictionary = NOTHING }) {
  if (ArrayBuffer.isView(dictionary) || binding('values').isArrayBuffer(dictionary)) return dictionary;
  throw invalidType('options.dictionary', 'an instance of Buffer, TypedArray, DataView, or ArrayBuffer', dictionary);
}

class Deflate {
  /** The numbers of the ways to flush. */
  flushes = { full: Z_FULL_FLUSH, finish: Z_FINISH, most: Z_BLOCK };

  /** Without a wrapping, the input tells it. */
  constructor(options, compresses, wrapping) {
    const setting = (name, ...bounds) => checkSetting(options[name], `options.${name}`, ...bounds);
    this.compresses = compresses;
    this.given = wrapping;
    // To an inflater, no size means any that the header gives.
    const takesAnyWindow = !compresses && wrapping !== 'raw' && (options.windowBits === 0 || options.windowBits === null);
    this.windowBits = takesAnyWindow ? 15 : setting('windowBits', compresses && wrapping === 'gzip' ? 9 : 8, 15, 15);
    this.level = setting('level', -1, 9, -1);
    this.memLevel = setting('memLevel', 1, 9, Z_DEFAULT_MEMLEVEL);
    this.strategy = setting('strategy', 0, Z_FIXED, Z_DEFAULT_STRATEGY);
    this.dictionary = dictionaryOf(options);
  }

  /** It is `undefined` while there is no input to tell the wrapping by. */
  begin(input) {
    if (this.given === undefined && input.length === 0) return undefined;
    this.wrapping = this.given ?? (input[0] === GZIP_MAGIC ? 'gzip' : 'zlib');
    const format = [this.wrapping, this.windowBits, this.dictionary];
    return this.compresses ? native.createDeflater(...format, this.level, this.memLevel, this.strategy) : native.createInflater(...format);
  }

  /** Whether input after the end starts another stream. A gzip file may be several in a row, and then zeros. */
  goesOnWith(input) {
    return this.wrapping === 'gzip' && input[0] !== 0 && (this.given !== undefined || input[0] === GZIP_MAGIC);
  }
}

/** Each number and then its value. */
function parametersOf({ params }, most, code, name) {
  return Object.entries(params ?? {}).flatMap(([key, value]) => {
    if (!/^(0|[1-9]\d*)$/.test(key) || key > most) throw coded(RangeError, code, `${key} is not a valid ${name} parameter`);
    if (typeof value !== 'number' && typeof value !== 'boolean') throw invalidType('options.params[key]', 'of type number', value);
    return [Number(key), Number(value)];
  });
}

class Brotli {
  flushes = { full: constants.BROTLI_OPERATION_FLUSH, finish: constants.BROTLI_OPERATION_FINISH, most: constants.BROTLI_OPERATION_EMIT_METADATA };

  constructor(options, compresses) {
    const { BROTLI_PARAM_NDIRECT, BROTLI_PARAM_NPOSTFIX } = constants;
    this.compresses = compresses;
    this.parameters = parametersOf(options, BROTLI_PARAM_NDIRECT, 'ERR_BROTLI_INVALID_PARAM', 'Brotli');
    this.dictionary = dictionaryOf(options);
    if (this.parameters.some((number, index) => index % 2 === 0 && number >= BROTLI_PARAM_NPOSTFIX)) throw notImplemented('Choosing the distance codes of Brotli');
  }

  begin() {
    return native.createBrotli(this.compresses, this.parameters, this.dictionary);
  }

  goesOnWith() {
    return false;
  }
}

const ZSTD_MAGIC = Buffer.of(0x28, 0xb5, 0x2f, 0xfd);
const SKIPPABLE_FRAME = 0x50;

class Zstd {
  flushes = { full: constants.ZSTD_e_flush, finish: constants.ZSTD_e_end, most: constants.ZSTD_e_end };

  constructor(options, compresses) {
    this.compresses = compresses;
    this.parameters = parametersOf(options, compresses ? constants.ZSTD_c_overlapLog : constants.ZSTD_d_windowLogMax, 'ERR_ZSTD_INVALID_PARAM', 'zstd');
    this.dictionary = dictionaryOf(options);
    this.size = options.pledgedSrcSize === undefined ? undefined : checkInteger(options.pledgedSrcSize, 'options.pledgedSrcSize', 0);
  }

  begin() {
    return native.createZstd(this.compresses, this.parameters, this.dictionary, this.size);
  }

  /** A file may be several frames in a row. */
  goesOnWith(input) {
    return (input[0] & 0xf0) === SKIPPABLE_FRAME || input.subarray(0, ZSTD_MAGIC.length).every((byte, index) => byte === ZSTD_MAGIC[index]);
  }
}

/** Each class's format, whether it compresses, and its wrapping. */
const KINDS = {
  Deflate: [Deflate, true, 'zlib'], Inflate: [Deflate, false, 'zlib'], Gzip: [Deflate, true, 'gzip'], Gunzip: [Deflate, false, 'gzip'],
  DeflateRaw: [Deflate, true, 'raw'], InflateRaw: [Deflate, false, 'raw'], Unzip: [Deflate, false],
  BrotliCompress: [Brotli, true], BrotliDecompress: [Brotli, false], ZstdCompress: [Zstd, true], ZstdDecompress: [Zstd, false],
};

module.exports = { Deflate, KINDS, NOTHING, checkSetting };
