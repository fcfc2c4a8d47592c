// The global `crypto`.
'use strict';

const { getRandomValues, randomUUID } = require('internal/crypto/random');
const { coded, defineInterface, invalidThis, missingArguments } = require('internal/errors');

function checkReceiver(receiver) {
  if (receiver !== webcrypto) throw invalidThis('Crypto');
}

class Crypto {
  constructor() {
    throw coded(TypeError, 'ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
  }

  get subtle() {
    checkReceiver(this);
    return require('internal/webcrypto/subtle').subtle;
  }

  get CryptoKey() {
    return require('internal/webcrypto/key').CryptoKey;
  }

  getRandomValues(target) {
    checkReceiver(this);
    if (arguments.length === 0) throw missingArguments('array');
    return getRandomValues(target);
  }

  randomUUID() {
    checkReceiver(this);
    return randomUUID();
  }
}
defineInterface(Crypto);
const webcrypto = Object.create(Crypto.prototype);

module.exports = { Crypto, webcrypto };
