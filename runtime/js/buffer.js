// `Buffer`: a Uint8Array with encodings.
'use strict';

const bytes = binding('bytes');
const text = binding('text');
const { isArrayBuffer, isPlainArray } = binding('values');
const { encodingNumber, isEncoding } = require('internal/encodings');
const { checkInteger, checkType, coded, defineMissing, invalidType, invalidValue, outOfRange } = require('internal/errors');

const MAX_LENGTH = 2 ** 40;
const MAX_STRING_LENGTH = 2 ** 29 - 24;
const INSPECT_MAX_BYTES = 50;
const UTF16 = encodingNumber('utf16le');
const BYTES = 'an instance of Buffer or Uint8Array';

class Bytes extends Uint8Array {}

// Not a class, since older code calls it without `new`.
function Buffer(value, encodingOrOffset, length) {
  return typeof value === 'number' ? Buffer.alloc(value) : Buffer.from(value, encodingOrOffset, length);
}
Object.setPrototypeOf(Buffer, Uint8Array);
Buffer.prototype = Bytes.prototype;
Object.defineProperty(Buffer.prototype, 'constructor', { value: Buffer });
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

const outOfBounds = (what) => coded(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', what);

/** Gives the bytes of any view. */
function checkBytes(value, name) {
  if (value instanceof Uint8Array) return value;
  if (!ArrayBuffer.isView(value)) throw invalidType(name, BYTES, value);
  return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

function allocate(size) {
  if (!(checkType(size, 'size', 'number') >= 0 && size <= MAX_LENGTH)) throw outOfRange('size', `>= 0 && <= ${MAX_LENGTH}`, size);
  return bytes.allocate(size);
}

function fromObject(value, offset, length) {
  if (value instanceof Uint8Array) return bytes.clone(value);
  if (isArrayBuffer(value)) {
    offset = Math.trunc(offset) || 0;
    if (offset < 0 || offset > value.byteLength) throw outOfBounds('"offset" is outside of buffer bounds');
    if (length > value.byteLength - offset) throw outOfBounds('"length" is outside of buffer bounds');
    return new Bytes(value, offset, length === undefined ? undefined : Math.max(0, length) || 0);
  }
  const primitive = value.valueOf?.();
  if (primitive != null && primitive !== value && (typeof primitive === 'string' || typeof primitive === 'object')) {
    return Buffer.from(primitive, offset, length);
  }
  if (value.length !== undefined || isArrayBuffer(value.buffer)) return new Bytes(typeof value.length === 'number' ? value : 0);
  if (value.type === 'Buffer' && Array.isArray(value.data)) return new Bytes(value.data);
  const string = value[Symbol.toPrimitive]?.('string');
  return typeof string === 'string' ? Buffer.from(string, offset) : undefined;
}

Object.assign(Buffer, {
  poolSize: 8192,
  isEncoding,
  isBuffer: (value) => value instanceof Buffer,
  allocUnsafe: allocate,
  allocUnsafeSlow: allocate,
  alloc: (size, fill, encoding) => (fill === undefined || size === 0 ? allocate(size) : allocate(size).fill(fill, 0, size, encoding)),
  of: (...items) => new Bytes(items),
  compare: (first, second) => bytes.compare(checkBytes(first, 'buf1'), checkBytes(second, 'buf2')),
  from(value, encodingOrOffset, length) {
    if (typeof value === 'string') return text.encode(value, typeof encodingOrOffset === 'string' ? encodingNumber(encodingOrOffset) : 0);
    const buffer = typeof value === 'object' && value !== null ? fromObject(value, encodingOrOffset, length) : undefined;
    if (buffer !== undefined) return buffer;
    throw invalidType('first argument', 'of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object', value);
  },
  copyBytesFrom(view, offset = 0, length = view.length) {
    const part = view.subarray(offset, offset + length);
    return new Bytes(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
  },
  byteLength(value, encoding) {
    if (typeof value === 'string') return text.byteLength(value, encoding !== undefined && isEncoding(encoding) ? encodingNumber(encoding) : 0);
    if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return value.byteLength;
    throw invalidType('string', 'of type string or an instance of Buffer or ArrayBuffer', value);
  },
  concat(list, length) {
    if (!Array.isArray(list)) throw invalidType('list', 'an instance of Array', list);
    if (!isPlainArray(list)) list = Array.from(list);
    let total = 0;
    for (let i = 0; i < list.length; i++) {
      if (!(list[i] instanceof Uint8Array) && list[i]?.[Symbol.toStringTag] !== 'Uint8Array') throw invalidType(`list[${i}]`, BYTES, list[i]);
      total += list[i].length;
    }
    return bytes.concat(list, length === undefined || list.length === 0 ? total : checkInteger(length, 'length', 0));
  },
});

function search(buffer, value, start, encoding, backwards) {
  if (typeof start === 'string') return search(buffer, value, undefined, start, backwards);
  start = start === undefined ? NaN : Math.trunc(start);
  if (Number.isNaN(start)) start = backwards ? buffer.length : 0;
  if (start < 0) start += buffer.length;
  if (typeof value === 'number') return start < 0 && backwards ? -1 : bytes.find(buffer, value & 0xff, 0, start, backwards);
  if (typeof value !== 'string' && !ArrayBuffer.isView(value)) throw invalidType('value', `one of type number or string or ${BYTES}`, value);
  const isNamed = typeof encoding === 'string' && (typeof value === 'string' || isEncoding(encoding));
  const number = isNamed ? encodingNumber(encoding) : 0;
  let found = start < 0 && backwards && value.length !== 0 ? -1 : bytes.find(buffer, value, number, start, backwards);
  // In UTF-16, text starts only at an even place.
  if (number === UTF16 && Buffer.byteLength(value, encoding) > 1) {
    while (found > 0 && found % 2 !== 0) found = bytes.find(buffer, value, number, found + (backwards ? -1 : 1), backwards);
  }
  return found;
}

function swap(buffer, size) {
  if (buffer.length % size !== 0) throw coded(RangeError, 'ERR_INVALID_BUFFER_SIZE', `Buffer size must be a multiple of ${size * 8}-bits`);
  return bytes.swap(buffer, size);
}

function write(buffer, string, offset, length, encoding) {
  const start = index(offset, 'offset', 0, buffer.length);
  const end = start + index(length, 'length', buffer.length, buffer.length);
  return text.write(buffer, checkType(string, 'argument', 'string'), encodingNumber(encoding), start, end);
}

function fill(buffer, value, offset, end, encoding) {
  const from = index(offset, 'offset', 0);
  const to = index(end, 'end', buffer.length, buffer.length);
  if (value === '' || (typeof value !== 'string' && !ArrayBuffer.isView(value))) return fillWithNumber.call(buffer, value, from, to);
  if (!bytes.fill(buffer, from, to, value, typeof value === 'string' ? encodingNumber(encoding) : 0)) throw invalidValue('value', value);
  return buffer;
}

const { fill: fillWithNumber } = Uint8Array.prototype;
const index = (value, name, fallback, max = MAX_LENGTH) => (value === undefined ? fallback : checkInteger(value, name, 0, max));

Object.assign(Buffer.prototype, {
  toString(encoding, start = 0, end = this.length) {
    return text.decode(this, encodingNumber(encoding), start, end);
  },
  toLocaleString(...args) {
    return this.toString(...args);
  },
  toJSON() {
    return { type: 'Buffer', data: Array.from(this) };
  },
  slice(start, end) {
    return this.subarray(start, end);
  },
  subarray(start, end) {
    return bytes.subarray(this, start, end);
  },
  equals(other) {
    return bytes.compare(this, checkBytes(other, 'otherBuffer')) === 0;
  },
  compare(target, targetStart, targetEnd, sourceStart, sourceEnd) {
    target = checkBytes(target, 'target');
    if (arguments.length === 1) return bytes.compare(this, target);
    const { length } = target;
    const own = this.subarray(index(sourceStart, 'sourceStart', 0), index(sourceEnd, 'sourceEnd', this.length, this.length));
    return bytes.compare(own, target.subarray(index(targetStart, 'targetStart', 0), index(targetEnd, 'targetEnd', length, length)));
  },
  copy(target, targetStart = 0, sourceStart = 0, sourceEnd = this.length) {
    target = checkBytes(target, 'target');
    if (targetStart < 0) throw outOfRange('targetStart', '>= 0', targetStart);
    if (sourceStart < 0 || sourceStart > this.length) throw outOfRange('sourceStart', `>= 0 && <= ${this.length}`, sourceStart);
    if (sourceEnd < 0) throw outOfRange('sourceEnd', '>= 0', sourceEnd);
    return bytes.copy(this, +sourceStart, +sourceEnd, target, +targetStart);
  },
  write(string, offset, length, encoding) {
    if (typeof offset === 'string') return write(this, string, 0, undefined, offset);
    return typeof length === 'string' ? write(this, string, offset, undefined, length) : write(this, string, offset, length, encoding);
  },
  fill(value, offset, end, encoding) {
    if (typeof offset === 'string') return fill(this, value, 0, undefined, offset);
    return typeof end === 'string' ? fill(this, value, offset, undefined, end) : fill(this, value, offset, end, encoding);
  },
  indexOf(value, start, encoding) {
    return search(this, value, start, encoding, false);
  },
  lastIndexOf(value, start, encoding) {
    return search(this, value, start, encoding, true);
  },
  includes(value, start, encoding) {
    return search(this, value, start, encoding, false) !== -1;
  },
  [Symbol.for('nodejs.util.inspect.custom')]() {
    const left = this.length - exports.INSPECT_MAX_BYTES;
    const shown = this.toString('hex', 0, exports.INSPECT_MAX_BYTES).replace(/..(?!$)/g, '$& ');
    return `<Buffer ${shown}${left > 0 ? ` ... ${left} more byte${left > 1 ? 's' : ''}` : ''}>`;
  },
});

for (const [name, field] of [['parent', 'buffer'], ['offset', 'byteOffset']]) {
  Object.defineProperty(Buffer.prototype, name, {
    enumerable: true,
    get() {
      return this instanceof Buffer ? this[field] : undefined;
    },
  });
}

for (const size of [2, 4, 8]) {
  Buffer.prototype[`swap${size * 8}`] = function () {
    return swap(this, size);
  };
}

for (const name of ['utf8', 'latin1', 'ascii', 'ucs2', 'hex', 'base64', 'base64url']) {
  Buffer.prototype[`${name}Slice`] = function (start = 0, end = this.length) {
    return text.decode(this, encodingNumber(name), start, end);
  };
  Buffer.prototype[`${name}Write`] = function (string, offset = 0, length = this.length) {
    return write(this, string, offset, Math.min(length, this.length), name);
  };
}

require('internal/buffer-numbers').defineOn(Buffer.prototype);

const invalidCharacter = (message) => new (require('internal/dom-exception').DOMException)(message, 'InvalidCharacterError');

Object.assign(exports, {
  Buffer,
  INSPECT_MAX_BYTES,
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  isUtf8: (input) => text.isUtf8(input),
  isAscii: (input) => text.isAscii(input),
  btoa(data) {
    const digits = text.toBase64(data);
    if (digits === undefined) throw invalidCharacter('Invalid character');
    return digits;
  },
  atob(digits) {
    const data = text.fromBase64(digits);
    if (data === undefined) throw invalidCharacter('The string to be decoded is not correctly encoded.');
    return data;
  },
});
defineMissing(exports, 'buffer', 'transcode');
require('internal/errors').defineLazy(exports, {
  Blob: () => require('internal/web/blob').Blob,
  resolveObjectURL: () => require('internal/web/object-urls').resolveObjectURL,
  File: () => require('internal/web/blob').File,
});
