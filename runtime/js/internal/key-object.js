// `crypto.KeyObject`, for secret keys only.
'use strict';

const { Buffer } = require('buffer');
const { checkOneOf, invalidType } = require('internal/errors');

class KeyObject {
  #bytes;

  constructor(bytes) {
    this.#bytes = bytes;
  }

  get type() {
    return 'secret';
  }

  get [Symbol.toStringTag]() {
    return 'KeyObject';
  }

  get symmetricKeySize() {
    return this.#bytes.length;
  }

  export({ format } = {}) {
    checkOneOf(format, 'options.format', [undefined, 'buffer', 'jwk']);
    return format === 'jwk' ? { kty: 'oct', k: this.#bytes.toString('base64url') } : Buffer.from(this.#bytes);
  }

  equals(other) {
    if (!(other instanceof KeyObject)) throw invalidType('otherKeyObject', 'an instance of KeyObject', other);
    return other.symmetricKeySize === this.#bytes.length && binding('crypto').equalInConstantTime(this.#bytes, other.#bytes);
  }
}

exports.KeyObject = KeyObject;
