// `CryptoKey`: a KeyObject, with the one algorithm and the uses that it is for.
'use strict';

const { DOMException } = require('internal/dom-exception');
const { coded, defineInterface, invalidThis } = require('internal/errors');

const permit = Symbol('permit');
const illegalConstructor = () => coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
let slotsOf;
let isCryptoKey;

class CryptoKey {
  #slots;
  /** The program gets copies, since it may change them. */
  #algorithm;
  #usages;

  static {
    isCryptoKey = (value) => typeof value === 'object' && value !== null && #slots in value;
    slotsOf = (key) => {
      if (!isCryptoKey(key)) throw invalidThis('CryptoKey');
      return key.#slots;
    };
  }

  constructor(given, slots) {
    if (given !== permit) throw illegalConstructor();
    this.#slots = slots;
  }

  get type() {
    return slotsOf(this).keyObject.type;
  }

  get extractable() {
    return slotsOf(this).extractable;
  }

  get algorithm() {
    const { algorithm } = slotsOf(this);
    return (this.#algorithm ??= require('internal/clone').structuredClone(algorithm));
  }

  get usages() {
    const { usages } = slotsOf(this);
    return (this.#usages ??= [...usages]);
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    if (depth < 0) return this;
    const { keyObject, extractable, algorithm, usages } = this.#slots;
    return `CryptoKey ${inspect({ type: keyObject.type, extractable, algorithm, usages }, { ...options, depth })}`;
  }
}
defineInterface(CryptoKey);

module.exports = {
  CryptoKey, illegalConstructor, isCryptoKey, slotsOf,
  createCryptoKey: (keyObject, algorithm, extractable, usages) => new CryptoKey(permit, { keyObject, algorithm, extractable, usages }),
  /** The exceptions of the standard, by the start of their names. */
  refusal: (name, message, cause) => new DOMException(message, { name: `${name}Error`, ...(cause && { cause }) }),
};
