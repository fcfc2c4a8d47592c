// `crypto.KeyObject`, for secret keys only.
'use strict';

const { Buffer } = require('buffer');

class KeyObject {
  #bytes;

  constructor(bytes) {
    this.#bytes = bytes;
  }

  get type() {
    return 'secret';
  }

  get symmetricKeySize() {
    return this.#bytes.length;
  }

  export({ format } = {}) {
    return format === 'jwk' ? { kty: 'oct', k: this.#bytes.toString('base64url') } : Buffer.from(this.#bytes);
  }

  equals(other) {
    return other.symmetricKeySize === this.#bytes.length && binding('crypto').equalInConstantTime(this.#bytes, other.#bytes);
  }
}

exports.KeyObject = KeyObject;
