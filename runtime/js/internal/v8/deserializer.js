// `v8.Deserializer`. The bytes may be anything, so each length is checked before it is used.
'use strict';

const { Buffer } = require('buffer');
const { invalidType } = require('internal/errors');
const { ERROR_KINDS, ERROR_PARTS, HOST_VIEWS, REGEXP_FLAGS, TAGS, VERSION, VIEW_KINDS } = require('internal/v8/format');

const OLDEST_VERSION = 13;
/** Keys come again and again. The latest for each hash of its bytes is kept, which spares making it and looking it up. */
const MOST_KEPT_LETTERS = 24;
const keptTexts = Array.from({ length: 1024 }, () => '');
const double = new Float64Array(1);
const doubleBytes = new Uint8Array(double.buffer);

const broken = () => new Error('Unable to deserialize cloned data.');
const keyOf = (table, code) => Object.keys(table).find((name) => table[name] === code);
const define = (object, key, value, enumerable) => Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });

class Deserializer {
  #bytes;
  #at = 0;
  #version = 0;
  #objects = [];
  #moved;

  constructor(buffer) {
    if (!ArrayBuffer.isView(buffer)) throw invalidType('buffer', 'a TypedArray or a DataView', buffer);
    this.buffer = buffer;
    this.#bytes = Buffer.isBuffer(buffer) ? buffer : Buffer.from(buffer.buffer, buffer.byteOffset, buffer.byteLength);
  }

  /** Passes that many bytes, and gives the place of the first. */
  #skip(count) {
    const at = this.#at;
    if (!(at + count <= this.#bytes.length)) throw broken();
    this.#at = at + count;
    return at;
  }

  #byte() {
    return this.#bytes[this.#skip(1)];
  }

  #varint() {
    let byte = this.#byte();
    let number = byte & 127;
    for (let shift = 7; byte > 127; shift += 7) {
      byte = this.#byte();
      if (shift < 32) number |= (byte & 127) << shift;
    }
    return number >>> 0;
  }

  #raw(count) {
    return this.#bytes.subarray(this.#skip(count), this.#at);
  }

  #double() {
    const at = this.#skip(8);
    for (let index = 0; index < 8; index++) doubleBytes[index] = this.#bytes[at + index];
    return double[0];
  }

  #bigint() {
    const bits = this.#varint();
    const size = BigInt(`0x0${Buffer.from(this.#raw(bits >>> 1)).reverse().toString('hex')}`);
    return bits & 1 ? -size : size;
  }

  #text(encoding) {
    return this.#bytes.toString(encoding, this.#skip(this.#varint()), this.#at);
  }

  #key() {
    const bytes = this.#bytes;
    const length = bytes[this.#at + 1];
    if (bytes[this.#at] !== TAGS.LATIN1 || !(length > 0 && length <= MOST_KEPT_LETTERS)) {
      const key = this.#value();
      if (typeof key !== 'string' && typeof key !== 'number') throw broken();
      return key;
    }
    const start = this.#skip(length + 2) + 2;
    const slot = (length * 97 + bytes[start] * 31 + bytes[start + (length >> 1)] * 7 + bytes[start + length - 1]) % keptTexts.length;
    const kept = keptTexts[slot];
    let same = 0;
    if (kept.length === length) while (same < length && kept.charCodeAt(same) === bytes[start + same]) same++;
    if (same === length) return kept;
    const key = bytes.latin1Slice(start, start + length);
    // An assignment would meet what is inherited, so such a key is never kept, and comes as an object.
    if (key in Array.prototype) return { key };
    return (keptTexts[slot] = key);
  }

  /** Passes the tag if it is next. */
  #meets(tag) {
    while (this.#bytes[this.#at] === TAGS.PADDING) this.#at++;
    if (this.#bytes[this.#at] !== tag) return false;
    this.#at++;
    return true;
  }

  #made(object) {
    this.#objects.push(object);
    return object;
  }

  /** For an object that can be made only after its parts. */
  #after(make) {
    const number = this.#objects.push(undefined) - 1;
    return (this.#objects[number] = make());
  }

  #properties(object, endTag) {
    let count = 0;
    for (; !this.#meets(endTag); count++) {
      const isShort = this.#bytes[this.#at] === TAGS.LATIN1 && this.#bytes[this.#at + 1] <= MOST_KEPT_LETTERS;
      const key = this.#key();
      if (typeof key === 'object') define(object, key.key, this.#value(), true);
      else if (isShort || typeof key === 'number') object[key] = this.#value();
      else define(object, key, this.#value(), true);
    }
    if (this.#varint() !== count) throw broken();
    return object;
  }

  #array(isDense) {
    const length = this.#varint();
    const array = this.#made([]);
    for (let index = 0; isDense && index < length; index++) {
      if (this.#meets(TAGS.HOLE)) array.length++;
      else array.push(this.#value());
    }
    if (!isDense) array.length = length;
    this.#properties(array, isDense ? TAGS.DENSE_END : TAGS.SPARSE_END);
    if (this.#varint() !== length) throw broken();
    return array;
  }

  #collection(collection, endTag, add) {
    this.#made(collection);
    while (!this.#meets(endTag)) add(collection);
    this.#varint();
    return collection;
  }

  #error() {
    const kind = keyOf(ERROR_KINDS, this.#bytes[this.#at]);
    if (kind) this.#at++;
    const error = this.#made(new globalThis[kind ?? 'Error']());
    error.stack = undefined;
    for (let part; (part = keyOf(ERROR_PARTS, this.#byte())) !== 'end'; ) {
      if (part === undefined) throw broken();
      if (part === 'stack') error.stack = this.#value();
      else define(error, part, this.#value(), false);
    }
    return error;
  }

  #buffer(isResizable) {
    const length = this.#varint();
    const options = isResizable ? { maxByteLength: this.#varint() } : undefined;
    const bytes = this.#raw(length);
    const buffer = new ArrayBuffer(length, options);
    new Uint8Array(buffer).set(bytes);
    return this.#made(buffer);
  }

  /** A view follows its buffer. */
  #orView(buffer) {
    if (!(buffer instanceof ArrayBuffer) || !this.#meets(TAGS.VIEW)) return buffer;
    const View = globalThis[keyOf(VIEW_KINDS, this.#varint())];
    const offset = this.#varint();
    const size = this.#varint();
    if (this.#version > OLDEST_VERSION) this.#varint();
    if (View === undefined || offset + size > buffer.byteLength) throw broken();
    return this.#made(new View(buffer, offset, size / (View.BYTES_PER_ELEMENT ?? 1)));
  }

  #value() {
    const tag = this.#byte();
    if (tag === TAGS.INT32) {
      const bits = this.#varint();
      return (bits >>> 1) ^ -(bits & 1);
    }
    if (tag === TAGS.LATIN1) return this.#bytes.latin1Slice(this.#skip(this.#varint()), this.#at);
    if (tag === TAGS.OBJECT) return this.#properties(this.#made({}), TAGS.OBJECT_END);
    if (tag === TAGS.DOUBLE) return this.#double();
    if (tag === TAGS.DENSE) return this.#array(true);
    if (tag === TAGS.TRUE || tag === TAGS.FALSE) return tag === TAGS.TRUE;
    return this.#rareValue(tag);
  }

  #rareValue(tag) {
    switch (tag) {
      case TAGS.NULL:
        return null;
      case TAGS.UNDEFINED:
        return undefined;
      case TAGS.PADDING:
        return this.#value();
      case TAGS.UINT32:
        return this.#varint();
      case TAGS.BIGINT:
        return this.#bigint();
      case TAGS.UTF8:
      case TAGS.UTF16:
        return this.#text(tag === TAGS.UTF8 ? 'utf8' : 'utf16le');
      case TAGS.AGAIN:
      case TAGS.MOVED_BUFFER: {
        const object = tag === TAGS.AGAIN ? this.#objects[this.#varint()] : this.#made(this.#moved?.get(this.#varint()));
        if (object === undefined) throw broken();
        return this.#orView(object);
      }
      case TAGS.SPARSE:
        return this.#array(false);
      case TAGS.DATE:
        return this.#made(new Date(this.#double()));
      case TAGS.TRUE_BOX:
      case TAGS.FALSE_BOX:
        return this.#made(Object(tag === TAGS.TRUE_BOX));
      case TAGS.NUMBER_BOX:
        return this.#made(Object(this.#double()));
      case TAGS.BIGINT_BOX:
        return this.#made(Object(this.#bigint()));
      case TAGS.STRING_BOX:
        return this.#after(() => Object(`${this.#value()}`));
      case TAGS.REGEXP:
        return this.#after(() => {
          const source = this.#value();
          const bits = this.#varint();
          return new RegExp(source, [...REGEXP_FLAGS].filter((_, bit) => bits & (1 << bit)).join(''));
        });
      case TAGS.MAP:
        return this.#collection(new Map(), TAGS.MAP_END, (map) => map.set(this.#value(), this.#value()));
      case TAGS.SET:
        return this.#collection(new Set(), TAGS.SET_END, (set) => set.add(this.#value()));
      case TAGS.ERROR:
        return this.#error();
      case TAGS.BUFFER:
      case TAGS.RESIZABLE_BUFFER:
        return this.#orView(this.#buffer(tag === TAGS.RESIZABLE_BUFFER));
      case TAGS.HOST:
        return this.#after(() => this._readHostObject());
      default:
        throw broken();
    }
  }

  readHeader() {
    if (this.#meets(TAGS.VERSION)) this.#version = this.#varint();
    if (this.#version < OLDEST_VERSION || this.#version > VERSION) throw new Error('Unable to deserialize cloned data due to invalid or unsupported version.');
    return true;
  }

  getWireFormatVersion() {
    return this.#version;
  }

  readValue() {
    return this.#value();
  }

  readUint32() {
    return this.#varint();
  }

  readUint64() {
    let number = 0n;
    for (let shift = 0n, byte = 128; byte > 127; shift += 7n) {
      byte = this.#byte();
      if (shift < 64n) number |= BigInt(byte & 127) << shift;
    }
    return [Number(BigInt.asUintN(32, number >> 32n)), Number(BigInt.asUintN(32, number))];
  }

  readDouble() {
    return this.#double();
  }

  readRawBytes(length) {
    return this.#raw(length >>> 0);
  }

  transferArrayBuffer(id, buffer) {
    if (!binding('values').isArrayBuffer(buffer)) throw invalidType('arrayBuffer', 'an ArrayBuffer or SharedArrayBuffer', buffer);
    (this.#moved ??= new Map()).set(id, buffer);
  }

  _readHostObject() {
    throw broken();
  }
}

class DefaultDeserializer extends Deserializer {
  _readHostObject() {
    const kind = HOST_VIEWS[this.readUint32()];
    const bytes = this.readRawBytes(this.readUint32());
    if (kind === undefined) throw broken();
    if (kind === 'Buffer') return bytes;
    const size = globalThis[kind].BYTES_PER_ELEMENT ?? 1;
    const aligned = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes);
    return new globalThis[kind](aligned.buffer, aligned.byteOffset, bytes.length / size);
  }
}

module.exports = { DefaultDeserializer, Deserializer };
