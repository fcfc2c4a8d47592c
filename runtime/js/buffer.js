// `Buffer`: a Uint8Array with encodings.
'use strict';

const bytes = binding('bytes');
const text = binding('text');
const { brandOf, indexlessKeys, isArrayBuffer, isPlainArray } = binding('values');
const { encodingNumber, isEncoding, unknownEncoding } = require('internal/encodings');
const { checkInteger, checkNumber, checkType, coded, invalidType, invalidValue, missingArguments, outOfRange } = require('internal/errors');

const MAX_LENGTH = 2 ** 40;
const MAX_STRING_LENGTH = 2 ** 29 - 24;
const UTF16 = encodingNumber('utf16le');
const BYTES = 'an instance of Buffer or Uint8Array';

let mostInspected = 50;

class Bytes extends Uint8Array {}

// Not a class, since older code calls it without `new`.
function Buffer(value, encodingOrOffset, length) {
  require('internal/deprecations').warnOutsidePackages('DEP0005');
  if (typeof value !== 'number') return Buffer.from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === 'string') throw invalidType('string', 'of type string', value);
  return Buffer.alloc(value);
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
  copyBytesFrom(view, offset = 0, length = undefined) {
    if (brandOf(view) !== 'TypedArray') throw invalidType('view', 'an instance of TypedArray', view);
    const part = view.subarray(checkInteger(offset, 'offset', 0), length === undefined ? undefined : offset + checkInteger(length, 'length', 0));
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
      total += list[i].byteLength;
    }
    return bytes.concat(list, length === undefined || list.length === 0 ? total : checkInteger(length, 'length', 0, MAX_LENGTH));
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
  if (number === UTF16 && typeof value !== 'string' && value.byteLength % 2 !== 0) {
    return value.byteLength === 1 ? -1 : search(buffer, checkBytes(value).subarray(0, -1), start, encoding, backwards);
  }
  if (number === UTF16 && start > 0 && value.length !== 0) start -= start % 2;
  let found = start < 0 && backwards && value.length !== 0 ? -1 : bytes.find(buffer, value, number, start, backwards);
  // In UTF-16, text starts only at an even place.
  if (number === UTF16 && Buffer.byteLength(value, encoding) > 1) {
    while (found > 0 && found % 2 !== 0) found = bytes.find(buffer, value, number, found + (backwards ? -1 : 1), backwards);
  }
  return found;
}

function swap(buffer, size) {
  if (buffer.length % size !== 0) throw coded(RangeError, 'ERR_INVALID_BUFFER_SIZE', `Buffer size must be a multiple of ${size * 8}-bits`);
  if (buffer instanceof Uint8Array || buffer.length >= (size === 2 ? 128 : 192)) return bytes.swap(buffer, size);
  // Node reverses the elements of any other short array, and not its bytes.
  for (let start = 0; start < buffer.length; start += size) buffer.subarray(start, start + size).reverse();
  return buffer;
}

function write(buffer, string, offset, length, encoding) {
  const start = index(offset, 'offset', 0, buffer.length);
  const end = start + index(length, 'length', buffer.length, buffer.length);
  return text.write(buffer, checkType(string, 'argument', 'string'), encodingNumber(encoding), start, end);
}

function fill(buffer, value, offset, end, encoding) {
  const from = index(offset, 'offset', 0);
  const to = index(end, 'end', buffer.length, buffer.length);
  if (typeof value === 'string' && encoding != null) checkType(encoding, 'encoding', 'string');
  if (value === '' || (typeof value !== 'string' && !ArrayBuffer.isView(value))) return fillWithNumber.call(buffer, value, from, to);
  if (!bytes.fill(buffer, from, to, value, typeof value === 'string' ? encodingNumber(encoding) : 0) && from < to) throw invalidValue('value', value);
  return buffer;
}

function copy(source, target, targetStart, sourceStart, sourceEnd) {
  if (targetStart < 0) throw outOfRange('targetStart', '>= 0', targetStart);
  if (sourceStart < 0 || sourceStart > source.byteLength) throw outOfRange('sourceStart', `>= 0 && <= ${source.byteLength}`, sourceStart);
  if (sourceEnd < 0) throw outOfRange('sourceEnd', '>= 0', sourceEnd);
  return bytes.copy(source, sourceStart, sourceEnd, target, targetStart);
}

/** What is no safe integer counts as zero. */
function toPlace(value) {
  if (typeof value === 'number' && (value | 0) === value) return value;
  const number = Math.floor(value);
  return Number.isSafeInteger(number) ? number : 0;
}

function decodeLong(buffer, number, start, end) {
  try {
    return text.decode(buffer, number, start, end);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw coded(Error, 'ERR_STRING_TOO_LONG', `Cannot create a string longer than 0x${MAX_STRING_LENGTH.toString(16)} characters`);
  }
}

function show(depth, options, inspect) {
  const left = this.length - mostInspected;
  const shown = text.decode(this, encodingNumber('hex'), 0, mostInspected).replace(/..(?!$)/g, '$& ');
  const parts = this.length === 0 ? [] : [`${shown}${left > 0 ? ` ... ${left} more byte${left > 1 ? 's' : ''}` : ''}`];
  const keys = inspect ? indexlessKeys(this).filter((key) => options.showHidden || Object.prototype.propertyIsEnumerable.call(this, key)) : [];
  if (keys.length > 0) {
    const properties = Object.fromEntries(keys.map((key) => [key, this[key]]));
    parts.push(inspect(properties, { ...options, breakLength: Infinity, compact: true }).slice('{ '.length, -' }'.length));
  }
  return `<${this.constructor?.name ?? 'Buffer'} ${parts.join(', ')}>`;
}

const { fill: fillWithNumber } = Uint8Array.prototype;
const index = (value, name, fallback, max = MAX_LENGTH) => (value === undefined ? fallback : checkInteger(value, name, 0, max));

Object.assign(Buffer.prototype, {
  toString(encoding, start = 0, end = this.length) {
    if (encoding === null || encoding === '') throw unknownEncoding(encoding);
    if (end > MAX_STRING_LENGTH / 2) return decodeLong(this, encodingNumber(encoding), start, end);
    return text.decode(this, encodingNumber(encoding), start, end);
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
    const own = bytes.subarray(this, index(sourceStart, 'sourceStart', 0), index(sourceEnd, 'sourceEnd', this.length, this.length));
    return bytes.compare(own, target.subarray(index(targetStart, 'targetStart', 0), index(targetEnd, 'targetEnd', length, length)));
  },
  copy(target, targetStart = 0, sourceStart = 0, sourceEnd = undefined) {
    const source = checkBytes(this, 'source');
    const end = sourceEnd === undefined ? source.length : toPlace(sourceEnd);
    return copy(source, checkBytes(target, 'target'), toPlace(targetStart), toPlace(sourceStart), end);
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
  inspect: show,
  [Symbol.for('nodejs.util.inspect.custom')]: show,
});
Buffer.prototype.toLocaleString = Buffer.prototype.toString;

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
  const isStrict = name === 'utf8' || name === 'latin1' || name === 'ascii';
  Buffer.prototype[`${name}Slice`] = function (start = 0, end = this.length) {
    return text.decode(this, encodingNumber(name), start, end);
  };
  Buffer.prototype[`${name}Write`] = function (string, offset = 0, length = this.length - offset) {
    if (offset < 0 || offset > this.length) throw outOfBounds('"offset" is outside of buffer bounds');
    if (length < 0 || (length > this.length - offset && isStrict)) throw outOfBounds('"length" is outside of buffer bounds');
    return write(this, string, offset, Math.min(length, this.length), name);
  };
}

require('internal/buffer-numbers').defineOn(Buffer.prototype);

const invalidCharacter = (message) => new (require('internal/dom-exception').DOMException)(message, 'InvalidCharacterError');

function checkInput(input) {
  if (brandOf(input) === 'TypedArray' || isArrayBuffer(input)) return input;
  throw invalidType('input', 'an instance of ArrayBuffer, Buffer, or TypedArray', input);
}

Object.assign(exports, {
  Buffer,
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  isUtf8: (input) => text.isUtf8(checkInput(input)),
  isAscii: (input) => text.isAscii(checkInput(input)),
  transcode: (source, from, to) => require('internal/transcode')(source, from, to),
  btoa(data) {
    if (arguments.length === 0) throw missingArguments('input');
    const digits = text.toBase64(data);
    if (digits === undefined) throw invalidCharacter('Invalid character');
    return digits;
  },
  atob(digits) {
    if (arguments.length === 0) throw missingArguments('input');
    const data = text.fromBase64(digits);
    if (data === undefined) throw invalidCharacter('The string to be decoded is not correctly encoded.');
    return data;
  },
});
Object.defineProperty(exports, 'INSPECT_MAX_BYTES', {
  enumerable: true,
  configurable: true,
  get: () => mostInspected,
  set(count) {
    mostInspected = checkNumber(count, 'INSPECT_MAX_BYTES', 0);
  },
});
require('internal/errors').defineLazy(exports, {
  Blob: () => require('internal/web/blob').Blob,
  resolveObjectURL: () => require('internal/web/object-urls').resolveObjectURL,
  File: () => require('internal/web/blob').File,
});
