// `TextEncoder` and `TextDecoder`.
'use strict';

const native = binding('text');
const { checkType, coded, invalidType } = require('internal/errors');

class TextEncoder {
  get encoding() {
    return 'utf-8';
  }

  encode(text = '') {
    return native.encodePlain(text);
  }

  encodeInto(text, target) {
    if (!(target instanceof Uint8Array)) throw invalidType('dest', 'an instance of Uint8Array', target);
    const counts = native.encodeInto(checkType(text, 'src', 'string'), target);
    return { read: counts[0], written: counts[1] };
  }
}

class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  #decoder;

  constructor(label = 'utf-8', options) {
    this.#encoding = native.encodingName(label);
    if (!this.#encoding) throw coded(RangeError, 'ERR_ENCODING_NOT_SUPPORTED', `The "${label}" encoding is not supported`);
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
  }

  get encoding() {
    return this.#encoding;
  }

  get fatal() {
    return this.#fatal;
  }

  get ignoreBOM() {
    return this.#ignoreBOM;
  }

  decode(input = new Uint8Array(), options) {
    if (!ArrayBuffer.isView(input) && typeof input?.byteLength !== 'number') throw invalidType('input', 'an instance of ArrayBuffer or ArrayBufferView', input);
    const isWhole = this.#decoder === undefined && !options?.stream && this.#encoding === 'utf-8';
    return (isWhole ? native.decodeWhole(input, this.#ignoreBOM) : undefined) ?? this.#run(input, options);
  }

  #run(input, options) {
    const decoder = this.#decoder ?? native.createDecoder(this.#encoding, this.#ignoreBOM);
    const text = native.runDecoder(decoder, input, !options?.stream, this.#fatal);
    this.#decoder = options?.stream && text !== undefined ? decoder : undefined;
    if (text !== undefined) return text;
    throw coded(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', `The encoded data was not valid for encoding ${this.#encoding}`);
  }
}

module.exports = { TextDecoder, TextEncoder };
