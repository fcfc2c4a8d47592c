// Turns a stream of bytes into strings, keeping back the start of a character that the next chunk will finish.
'use strict';

const { Buffer } = require('buffer');
const { encodingName } = require('internal/encodings');
const { invalidType } = require('internal/errors');

const NOTHING = Buffer.alloc(0);
const kept = Symbol('kept');

/** How many bytes at the end are unfinished. */
const UNFINISHED = {
  utf8(bytes) {
    for (let count = 1; count <= Math.min(3, bytes.length); count++) {
      const byte = bytes[bytes.length - count];
      if ((byte & 0xc0) !== 0x80) return byte < 0xf8 && count < Math.clz32(~byte << 24) ? count : 0;
    }
    return 0;
  },
  utf16le(bytes) {
    const odd = bytes.length % 2;
    return (bytes[bytes.length - odd - 1] & 0xfc) === 0xd8 ? odd + 2 : odd;
  },
  base64: (bytes) => bytes.length % 3,
  base64url: (bytes) => bytes.length % 3,
};

// Not a class, since older code inherits with `StringDecoder.call(this)`.
function StringDecoder(encoding) {
  this.encoding = encodingName(encoding);
  this[kept] = NOTHING;
}

Object.assign(StringDecoder.prototype, {
  write(chunk) {
    if (typeof chunk === 'string') return chunk;
    if (!ArrayBuffer.isView(chunk)) throw invalidType('buf', 'an instance of Buffer, TypedArray, or DataView', chunk);
    let bytes = chunk instanceof Buffer ? chunk : Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    if (this[kept].length > 0) bytes = Buffer.concat([this[kept], bytes]);
    const end = bytes.length - (UNFINISHED[this.encoding]?.(bytes) ?? 0);
    this[kept] = end === bytes.length ? NOTHING : Buffer.from(bytes.subarray(end));
    return bytes.toString(this.encoding, 0, end);
  },
  end(chunk) {
    const text = chunk === undefined ? '' : this.write(chunk);
    const rest = this[kept];
    this[kept] = NOTHING;
    return rest.length > 0 ? text + rest.toString(this.encoding) : text;
  },
});

exports.StringDecoder = StringDecoder;
