// `TextEncoder` and `TextDecoder`.
'use strict';

const bytes = binding('bytes');
const { Buffer } = require('buffer');
const { coded, invalidType } = require('internal/errors');

class TextEncoder {
  get encoding() {
    return 'utf-8';
  }

  encode(text = '') {
    return new Uint8Array(bytes.encode(`${text}`, 0));
  }

  encodeInto(text, target) {
    const view = Buffer.from(target.buffer, target.byteOffset, target.byteLength);
    const written = view.write(text);
    return { read: view.toString('utf8', 0, written).length, written };
  }
}

class TextDecoder {
  #encoding;
  #fatal;
  #ignoreBOM;
  #decoder;

  constructor(label = 'utf-8', options) {
    this.#encoding = bytes.encodingName(label);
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
    if (typeof input?.byteLength !== 'number') throw invalidType('input', 'an instance of ArrayBuffer or ArrayBufferView', input);
    const decoder = this.#decoder ?? bytes.createDecoder(this.#encoding, this.#ignoreBOM);
    const text = bytes.runDecoder(decoder, input, !options?.stream, this.#fatal);
    this.#decoder = options?.stream && text !== undefined ? decoder : undefined;
    if (text !== undefined) return text;
    throw coded(TypeError, 'ERR_ENCODING_INVALID_ENCODED_DATA', `The encoded data was not valid for encoding ${this.#encoding}`);
  }
}

module.exports = { TextDecoder, TextEncoder };
