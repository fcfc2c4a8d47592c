// `v8.Serializer`. Objects are numbered as they are first met, and are that number from then on.
'use strict';

const { brandOf, isPlainArray, unwrap } = binding('values');
const { Buffer } = require('buffer');
const { invalidType } = require('internal/errors');
const { ERROR_KINDS, ERROR_PARTS, HOST_VIEWS, REGEXP_FLAGS, TAGS, VERSION, VIEW_KINDS } = require('internal/v8/format');

/** Up to this length, a loop copies a string sooner than a call does. */
const SHORT_TEXT = 64;
const WIDE = /[^\0-\xff]/;
const double = new Float64Array(1);
const doubleBytes = new Uint8Array(double.buffer);

const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
const kindOf = (view) => (brandOf(view) === 'DataView' ? 'DataView' : view[Symbol.toStringTag]);

/** A key that is an index is written as a number. */
function keyValue(key) {
  const first = key.charCodeAt(0);
  return first >= 0x30 && first <= 0x39 && `${key >>> 0}` === key && key !== '4294967295' ? +key : key;
}

class Serializer {
  #bytes = Buffer.allocUnsafe(64);
  #size = 0;
  #numbers = new Map();
  #moved;
  #viewsAreHostObjects = false;

  #reserve(count) {
    if (this.#size + count > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(Math.max(4 * this.#bytes.length, this.#size + count));
      this.#bytes.copy(larger, 0, 0, this.#size);
      this.#bytes = larger;
    }
    return this.#bytes;
  }

  #byte(byte) {
    this.#reserve(1)[this.#size++] = byte;
  }

  /** Seven bits at a time, the lowest first. */
  #varint(number) {
    const bytes = this.#reserve(5);
    let at = this.#size;
    let rest = number >>> 0;
    for (; rest > 127; rest >>>= 7) bytes[at++] = rest | 128;
    bytes[at] = rest;
    this.#size = at + 1;
  }

  #tagged(tag, number) {
    this.#byte(tag);
    this.#varint(number);
  }

  #raw(bytes) {
    this.#reserve(bytes.length).set(bytes, this.#size);
    this.#size += bytes.length;
  }

  #double(number) {
    const bytes = this.#reserve(8);
    double[0] = number;
    for (let index = 0; index < 8; index++) bytes[this.#size + index] = doubleBytes[index];
    this.#size += 8;
  }

  #bigint(value) {
    const digits = value === 0n ? '' : (value < 0n ? -value : value).toString(16);
    const bytes = Buffer.from(digits.padStart(Math.ceil(digits.length / 16) * 16, '0'), 'hex').reverse();
    this.#varint(bytes.length * 2 + (value < 0n ? 1 : 0));
    this.#raw(bytes);
  }

  /** Returns false, with nothing written, if it has a character beyond Latin-1. */
  #shortText(text) {
    const { length } = text;
    const bytes = this.#reserve(length + 2);
    const start = this.#size + 2;
    let all = 0;
    for (let index = 0; index < length; index++) {
      const code = text.charCodeAt(index);
      bytes[start + index] = code;
      all |= code;
    }
    if (all > 255) return false;
    bytes[start - 2] = TAGS.LATIN1;
    bytes[start - 1] = length;
    this.#size = start + length;
    return true;
  }

  #text(text) {
    if (text.length <= SHORT_TEXT && this.#shortText(text)) return;
    const isWide = !binding('heap').isOneByte(text) && WIDE.test(text);
    const size = isWide ? 2 * text.length : text.length;
    // Its units begin at an even place.
    if (isWide && (this.#size + 1 + Math.ceil((32 - Math.clz32(size)) / 7)) % 2 === 1) this.#byte(TAGS.PADDING);
    this.#tagged(isWide ? TAGS.UTF16 : TAGS.LATIN1, size);
    this.#reserve(size).write(text, this.#size, size, isWide ? 'utf16le' : 'latin1');
    this.#size += size;
  }

  #refuse(value) {
    const name = typeof value === 'object' ? `#<${brandOf(value) === 'Proxy' ? 'Object' : brandOf(value)}>` : String(value);
    return this._getDataCloneError(`${name} could not be cloned.`);
  }

  #value(value) {
    if (typeof value === 'string') return this.#text(value);
    if (typeof value === 'number') {
      if (Object.is(value | 0, value)) return this.#tagged(TAGS.INT32, (value << 1) ^ (value >> 31));
      this.#byte(TAGS.DOUBLE);
      return this.#double(value);
    }
    if (typeof value === 'object') return value === null ? this.#byte(TAGS.NULL) : this.#object(value);
    if (typeof value === 'boolean') return this.#byte(value ? TAGS.TRUE : TAGS.FALSE);
    if (value === undefined) return this.#byte(TAGS.UNDEFINED);
    if (typeof value !== 'bigint') throw this.#refuse(value);
    this.#byte(TAGS.BIGINT);
    return this.#bigint(value);
  }

  #properties(object, keys, endTag) {
    for (let index = 0; index < keys.length; index++) {
      this.#value(keyValue(keys[index]));
      this.#value(object[keys[index]]);
    }
    this.#tagged(endTag, keys.length);
  }

  #array(array) {
    const { length } = array;
    const keys = isPlainArray(array) ? undefined : Object.keys(array);
    const isDense = keys === undefined || length === 0 || keys[length - 1] === `${length - 1}`;
    this.#tagged(isDense ? TAGS.DENSE : TAGS.SPARSE, length);
    if (isDense) for (let index = 0; index < length; index++) this.#value(array[index]);
    if (keys === undefined) this.#tagged(TAGS.DENSE_END, 0);
    else this.#properties(array, isDense ? keys.slice(length) : keys, isDense ? TAGS.DENSE_END : TAGS.SPARSE_END);
    this.#varint(length);
  }

  #object(value) {
    const brand = brandOf(value);
    const isView = brand === 'TypedArray' || brand === 'DataView';
    // A view's buffer comes before it.
    if (isView && !this.#viewsAreHostObjects && !this.#numbers.has(value)) this.#object(value.buffer);
    const count = this.#numbers.size;
    const number = this.#numbers.getOrInsert(value, count);
    if (number < count) return this.#tagged(TAGS.AGAIN, number);
    if (brand === 'Array') return this.#array(value);
    if (brand !== 'Object') return isView ? this.#view(value) : this.#instance(value, brand);
    this.#byte(TAGS.OBJECT);
    return this.#properties(value, Object.keys(value), TAGS.OBJECT_END);
  }

  #view(view) {
    this.#byte(this.#viewsAreHostObjects ? TAGS.HOST : TAGS.VIEW);
    if (this.#viewsAreHostObjects) this._writeHostObject(view);
    else for (const number of [VIEW_KINDS[kindOf(view)], view.byteOffset, view.byteLength, 0]) this.#varint(number);
  }

  #list(tag, values, endTag) {
    this.#byte(tag);
    for (const value of values) this.#value(value);
    this.#tagged(endTag, values.length);
  }

  #error(error) {
    this.#byte(TAGS.ERROR);
    if (Object.hasOwn(ERROR_KINDS, error.name)) this.#byte(ERROR_KINDS[error.name]);
    for (const part of ['message', 'stack', 'cause']) {
      if (!Object.hasOwn(error, part) || (part === 'stack' && typeof error.stack !== 'string')) continue;
      this.#byte(ERROR_PARTS[part]);
      this.#value(part === 'cause' ? error.cause : `${error[part]}`);
    }
    this.#byte(ERROR_PARTS.end);
  }

  #buffer(buffer) {
    if (this.#moved?.has(buffer)) return this.#tagged(TAGS.MOVED_BUFFER, this.#moved.get(buffer));
    if (buffer.detached) throw this._getDataCloneError('An ArrayBuffer is detached and could not be cloned.');
    this.#tagged(buffer.resizable ? TAGS.RESIZABLE_BUFFER : TAGS.BUFFER, buffer.byteLength);
    if (buffer.resizable) this.#varint(buffer.maxByteLength);
    return this.#raw(new Uint8Array(buffer));
  }

  #instance(value, brand) {
    switch (brand) {
      case 'Date':
      case 'Number':
        this.#byte(brand === 'Date' ? TAGS.DATE : TAGS.NUMBER_BOX);
        return this.#double(brand === 'Date' ? Date.prototype.getTime.call(value) : unwrap(value));
      case 'Boolean':
        return this.#byte(unwrap(value) ? TAGS.TRUE_BOX : TAGS.FALSE_BOX);
      case 'String':
        this.#byte(TAGS.STRING_BOX);
        return this.#text(unwrap(value));
      case 'BigInt':
        this.#byte(TAGS.BIGINT_BOX);
        return this.#bigint(unwrap(value));
      case 'RegExp':
        this.#byte(TAGS.REGEXP);
        this.#text(value.source);
        return this.#varint([...value.flags].reduce((bits, flag) => bits | (1 << REGEXP_FLAGS.indexOf(flag)), 0));
      case 'Map': {
        const entries = [];
        Map.prototype.forEach.call(value, (item, key) => entries.push(key, item));
        return this.#list(TAGS.MAP, entries, TAGS.MAP_END);
      }
      case 'Set':
        return this.#list(TAGS.SET, [...Set.prototype.values.call(value)], TAGS.SET_END);
      case 'Error':
        return this.#error(value);
      case 'ArrayBuffer':
        return this.#buffer(value);
      default:
        throw this.#refuse(value);
    }
  }

  writeHeader() {
    this.#tagged(TAGS.VERSION, VERSION);
  }

  writeValue(value) {
    this.#value(value);
    return true;
  }

  writeUint32(number) {
    this.#varint(number);
  }

  writeUint64(high, low) {
    let rest = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    for (; rest > 127n; rest >>= 7n) this.#byte(Number(rest & 127n) | 128);
    this.#byte(Number(rest));
  }

  writeDouble(number) {
    this.#double(+number);
  }

  writeRawBytes(source) {
    if (!ArrayBuffer.isView(source)) throw invalidType('source', 'a TypedArray or a DataView', source);
    this.#raw(bytesOf(source));
  }

  transferArrayBuffer(id, buffer) {
    if (brandOf(buffer) !== 'ArrayBuffer') throw invalidType('arrayBuffer', 'an ArrayBuffer', buffer);
    (this.#moved ??= new Map()).set(buffer, id);
  }

  releaseBuffer() {
    const written = this.#bytes.subarray(0, this.#size);
    this.#bytes = this.#bytes.subarray(0, 0);
    this.#size = 0;
    return written;
  }

  _setTreatArrayBufferViewsAsHostObjects(areHostObjects) {
    this.#viewsAreHostObjects = areHostObjects;
  }

  _writeHostObject(object) {
    throw this.#refuse(object);
  }
}
Serializer.prototype._getDataCloneError = Error;

class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  _writeHostObject(view) {
    this.writeUint32(HOST_VIEWS.indexOf(view.constructor === Buffer ? 'Buffer' : kindOf(view)));
    this.writeUint32(view.byteLength);
    this.writeRawBytes(view);
  }
}

module.exports = { DefaultSerializer, Serializer };
