// `CompressionStream` and `DecompressionStream`, over `zlib`.
'use strict';

const { coded, invalidType, invalidValue } = require('internal/errors');
const { bytesOf, defineInterface, showing } = require('internal/web/idl');
const { sinkOf, sourceOf } = require('internal/web/streams/from-node');
const { toReadableStream } = require('internal/web/streams/readable');
const { toWritableStream } = require('internal/web/streams/writable');

function toChunk(chunk) {
  if (chunk === null) throw require('internal/streams/base').streamError('ERR_STREAM_NULL_VALUES');
  const bytes = typeof chunk === 'string' ? chunk : bytesOf(chunk);
  if (bytes === undefined || bytes.buffer instanceof SharedArrayBuffer) throw invalidType('chunk', 'an instance of ArrayBuffer, TypedArray, or DataView', chunk);
  return bytes;
}

/** The web has a TypeError for data that cannot be read. */
function toError(error) {
  return error?.errno === undefined ? error : Object.assign(new TypeError(error.message, { cause: error }), { code: error.code });
}

/** `creators` has the name of a function of `zlib` for each format. */
function defineCodecStream(name, creators) {
  class CodecStream {
    #readable;
    #writable;

    constructor(format) {
      if (!Object.hasOwn(creators, format)) throw invalidValue('format', format);
      const codec = require('zlib')[creators[format]]({ chunkSize: 65536 });
      refuseTrailingBytes(codec);
      this.#readable = toReadableStream(sourceOf(codec, { isBytes: false, toError }));
      this.#writable = toWritableStream(sinkOf(codec, { toChunk, toError }));
    }

    get readable() {
      return this.#readable;
    }

    get writable() {
      return this.#writable;
    }
  }
  Object.defineProperty(CodecStream, 'name', { value: name });
  defineInterface(CodecStream, showing('readable writable'));
  return CodecStream;
}

/** `zlib` ends its output early where bytes follow the end of the data. On the web, that is an error. */
function refuseTrailingBytes(codec) {
  const { push, write } = codec;
  let given = 0;
  codec.write = (chunk, ...rest) => {
    given += typeof chunk === 'string' ? require('buffer').Buffer.byteLength(chunk) : chunk.length;
    return write.call(codec, chunk, ...rest);
  };
  codec.push = (chunk) => {
    if (chunk !== null || codec.bytesWritten >= given) return push.call(codec, chunk);
    codec.destroy(coded(TypeError, 'ERR_TRAILING_JUNK_AFTER_STREAM_END', 'Trailing junk found after the end of the compressed stream'));
    return false;
  };
}

exports.CompressionStream = defineCodecStream('CompressionStream', {
  'deflate': 'createDeflate', 'deflate-raw': 'createDeflateRaw', 'gzip': 'createGzip', 'brotli': 'createBrotliCompress',
});
exports.DecompressionStream = defineCodecStream('DecompressionStream', {
  'deflate': 'createInflate', 'deflate-raw': 'createInflateRaw', 'gzip': 'createGunzip', 'brotli': 'createBrotliDecompress',
});
