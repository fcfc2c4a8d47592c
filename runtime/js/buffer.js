// `Buffer`: a Uint8Array with encodings.
'use strict';

const bytes = binding('bytes');
const { brandOf } = binding('values');
const { encodingNumber, isEncoding } = require('internal/encodings');
const { checkInteger, checkType, coded, defineMissing, invalidType, invalidValue, outOfRange } = require('internal/errors');

const MAX_LENGTH = 2 ** 40;
const MAX_STRING_LENGTH = 2 ** 29 - 24;
const INSPECT_MAX_BYTES = 50;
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

const isArrayBuffer = (value) => brandOf(value)?.endsWith('ArrayBuffer');
const outOfBounds = (what) => coded(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', what);

/** Gives the bytes of any view. */
function checkBytes(value, name) {
  if (value instanceof Uint8Array) return value;
  if (!ArrayBuffer.isView(value)) throw invalidType(name, BYTES, value);
  return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

function allocate(size) {
  if (!(checkType(size, 'size', 'number') >= 0 && size <= MAX_LENGTH)) throw outOfRange('size', `>= 0 && <= ${MAX_LENGTH}`, size);
  return new Bytes(size);
}

function fromObject(value, offset, length) {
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
  const text = value[Symbol.toPrimitive]?.('string');
  return typeof text === 'string' ? Buffer.from(text, offset) : undefined;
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
    if (typeof value === 'string') return bytes.encode(value, typeof encodingOrOffset === 'string' ? encodingNumber(encodingOrOffset) : 0);
    const buffer = typeof value === 'object' && value !== null ? fromObject(value, encodingOrOffset, length) : undefined;
    if (buffer !== undefined) return buffer;
    throw invalidType('first argument', 'of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object', value);
  },
  copyBytesFrom(view, offset = 0, length = view.length) {
    const part = view.subarray(offset, offset + length);
    return new Bytes(new Uint8Array(part.buffer, part.byteOffset, part.byteLength));
  },
  byteLength(value, encoding) {
    if (typeof value === 'string') return bytes.byteLength(value, isEncoding(encoding) ? encodingNumber(encoding) : 0);
    if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return value.byteLength;
    throw invalidType('string', 'of type string or an instance of Buffer or ArrayBuffer', value);
  },
  concat(list, length) {
    if (!Array.isArray(list)) throw invalidType('list', 'an instance of Array', list);
    let total = 0;
    for (let i = 0; i < list.length; i++) {
      if (!(list[i] instanceof Uint8Array) && list[i]?.[Symbol.toStringTag] !== 'Uint8Array') throw invalidType(`list[${i}]`, BYTES, list[i]);
      total += list[i].length;
    }
    const whole = new Bytes(length === undefined || list.length === 0 ? total : checkInteger(length, 'length', 0));
    for (let i = 0, at = 0; i < list.length && at < whole.length; at += list[i++].length) {
      whole.set(at + list[i].length > whole.length ? list[i].subarray(0, whole.length - at) : list[i], at);
    }
    return whole;
  },
});

function search(buffer, value, start, encoding, backwards) {
  if (typeof start === 'string') [start, encoding] = [undefined, start];
  start = Math.trunc(start);
  if (Number.isNaN(start)) start = backwards ? buffer.length : 0;
  if (start < 0) start += buffer.length;
  if (typeof value === 'number') value = Uint8Array.of(value);
  else if (typeof value === 'string') value = Buffer.from(value, encoding);
  else if (!ArrayBuffer.isView(value)) throw invalidType('value', `one of type number or string or ${BYTES}`, value);
  let found = start < 0 && backwards ? -1 : bytes.find(buffer, value, start, backwards);
  // In UTF-16, text starts only at an even place.
  if (encoding !== undefined && value.length > 1 && encodingNumber(encoding) === encodingNumber('utf16le')) {
    while (found > 0 && found % 2 !== 0) found = bytes.find(buffer, value, found + (backwards ? -1 : 1), backwards);
  }
  return found;
}

function swap(buffer, size) {
  if (buffer.length % size !== 0) throw coded(RangeError, 'ERR_INVALID_BUFFER_SIZE', `Buffer size must be a multiple of ${size * 8}-bits`);
  for (let at = 0; at < buffer.length; at += size) {
    for (let low = at, high = at + size - 1; low < high; low++, high--) [buffer[low], buffer[high]] = [buffer[high], buffer[low]];
  }
  return buffer;
}

const { fill, subarray } = Uint8Array.prototype;
const index = (value, name, fallback, max = MAX_LENGTH) => (value === undefined ? fallback : checkInteger(value, name, 0, max));

Object.assign(Buffer.prototype, {
  toString(encoding, start = 0, end = this.length) {
    return bytes.decode(this, encodingNumber(encoding), start, end);
  },
  toLocaleString(...args) {
    return this.toString(...args);
  },
  toJSON() {
    return { type: 'Buffer', data: Array.from(this) };
  },
  slice(start, end) {
    return subarray.call(this, start, end);
  },
  equals(other) {
    return bytes.compare(this, checkBytes(other, 'otherBuffer')) === 0;
  },
  compare(target, targetStart, targetEnd, sourceStart, sourceEnd) {
    target = checkBytes(target, 'target');
    const { length } = target;
    const own = this.subarray(index(sourceStart, 'sourceStart', 0), index(sourceEnd, 'sourceEnd', this.length, this.length));
    return bytes.compare(own, target.subarray(index(targetStart, 'targetStart', 0), index(targetEnd, 'targetEnd', length, length)));
  },
  copy(target, targetStart = 0, sourceStart = 0, sourceEnd = this.length) {
    target = checkBytes(target, 'target');
    if (targetStart < 0) throw outOfRange('targetStart', '>= 0', targetStart);
    if (sourceStart < 0 || sourceStart > this.length) throw outOfRange('sourceStart', `>= 0 && <= ${this.length}`, sourceStart);
    if (sourceEnd < 0) throw outOfRange('sourceEnd', '>= 0', sourceEnd);
    const [at, start] = [Math.trunc(targetStart) || 0, Math.trunc(sourceStart) || 0];
    const count = Math.max(0, Math.min(Math.min(Math.trunc(sourceEnd) || 0, this.length) - start, target.length - at));
    if (count > 0) target.set(count === this.length ? this : subarray.call(this, start, start + count), at);
    return count;
  },
  write(string, offset, length, encoding) {
    if (typeof offset === 'string') [offset, length, encoding] = [0, undefined, offset];
    else if (typeof length === 'string') [length, encoding] = [undefined, length];
    const [at, number] = [index(offset, 'offset', 0, this.length), encodingNumber(encoding)];
    const source = bytes.encode(checkType(string, 'argument', 'string'), number);
    let count = Math.min(source.length, this.length - at, index(length, 'length', Infinity, this.length));
    // No part of a character is written.
    if (number === 0) while (count > 0 && (source[count] & 0xc0) === 0x80) count--;
    else if (number === encodingNumber('utf16le')) count -= count % 2;
    this.set(count === source.length ? source : source.subarray(0, count), at);
    return count;
  },
  fill(value, offset, end, encoding) {
    if (typeof offset === 'string') [offset, end, encoding] = [0, undefined, offset];
    else if (typeof end === 'string') [end, encoding] = [undefined, end];
    const [from, to] = [index(offset, 'offset', 0), index(end, 'end', this.length, this.length)];
    if (value === '' || (typeof value !== 'string' && !ArrayBuffer.isView(value))) return fill.call(this, value, from, to);
    const pattern = typeof value === 'string' ? Buffer.from(value, encoding) : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    if (pattern.length === 0) throw invalidValue('value', value);
    if (from < to) this.set(pattern.subarray(0, to - from), from);
    for (let done = pattern.length; from + done < to; done *= 2) this.copyWithin(from + done, from, Math.min(from + done, to - done));
    return this;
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
    return bytes.decode(this, encodingNumber(name), start, end);
  };
  Buffer.prototype[`${name}Write`] = function (string, offset = 0, length = this.length) {
    return Buffer.prototype.write.call(this, string, offset, Math.min(length, this.length), name);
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
  isUtf8: (input) => bytes.isUtf8(input),
  isAscii: (input) => new Uint8Array(input.buffer ?? input, input.byteOffset, input.byteLength).every((byte) => byte < 128),
  btoa(text) {
    if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter('Invalid character');
    return Buffer.from(`${text}`, 'latin1').toString('base64');
  },
  atob(text) {
    try {
      return Buffer.prototype.toString.call(Uint8Array.fromBase64(`${text}`), 'latin1');
    } catch {
      throw invalidCharacter('The string to be decoded is not correctly encoded.');
    }
  },
});
defineMissing(exports, 'buffer', 'transcode resolveObjectURL');
require('internal/errors').defineLazy(exports, {
  Blob: () => require('internal/missing-globals').Blob,
  File: () => require('internal/missing-globals').File,
});
