// Diffie-Hellman on elliptic curves: the class `ECDH`, and `diffieHellman` of two keys.
'use strict';

const native = binding('keys');
const { Buffer } = require('buffer');
const { NOTHING, checkCallback, failure, fromBigInt, shown, toBigInt, toBytes } = require('internal/crypto/common');
const { checkCurve, pointAs } = require('internal/crypto/jwk');
const { readKey } = require('internal/crypto/key-formats');
const { checkObject, checkType, coded, invalidValue } = require('internal/errors');
const { toMaterial, typeOfKind } = require('internal/key-object');

const curve = Symbol('curve');
const own = Symbol('own');
/** The point that `setPublicKey` has put in place of the key's. */
const stated = Symbol('stated');
const failed = (message) => failure('ERR_CRYPTO_OPERATION_FAILED', message);

/** It is `undefined` if the parts are no key. */
function tryKey(kind, parts) {
  try {
    return toMaterial(native.fromParts(kind, parts));
  } catch {
    return undefined;
  }
}

/** The hybrid form is the uncompressed one under another first byte. */
function tryPoint(kind, bytes) {
  const isHybrid = bytes[0] === (6 | (bytes.at(-1) & 1));
  return tryKey(kind, [isHybrid ? Buffer.concat([Buffer.of(4), bytes.subarray(1)]) : bytes]);
}

function toPoint(kind, bytes) {
  const key = tryPoint(kind, bytes);
  if (key === undefined) throw failed('Failed to convert Buffer to EC_POINT');
  return key.parts[0];
}

function ECDH(name) {
  if (!(this instanceof ECDH)) return new ECDH(name);
  this[curve] = checkCurve(checkType(name, 'curve', 'string'));
}

ECDH.convertKey = (key, name, inputEncoding, outputEncoding, form) => {
  const bytes = toBytes(key, 'key', inputEncoding);
  return shown(pointAs(toPoint(checkCurve(checkType(name, 'curve', 'string')), bytes), form || undefined), outputEncoding);
};

Object.assign(ECDH.prototype, {
  generateKeys(encoding, form) {
    this[own] = toMaterial(native.generate(undefined, this[curve]));
    this[stated] = undefined;
    return this.getPublicKey(encoding, form);
  },
  getPublicKey(encoding, form) {
    const point = this[stated] ?? this[own]?.parts[0];
    if (point === undefined) throw failed('Failed to get ECDH public key');
    return shown(pointAs(point, form || undefined), encoding);
  },
  getPrivateKey(encoding) {
    if (this[own] === undefined) throw failed('Failed to get ECDH private key');
    return shown(fromBigInt(toBigInt(this[own].parts[1])), encoding);
  },
  setPrivateKey(bytes, encoding) {
    const key = tryKey(this[curve], [NOTHING, toBytes(bytes, 'key', encoding)]);
    if (key === undefined) throw failure('ERR_CRYPTO_INVALID_KEYTYPE', 'Private key is not valid for specified curve.');
    this[own] = key;
    this[stated] = undefined;
    return this;
  },
  setPublicKey: require('util').deprecate(function (bytes, encoding) {
    this[stated] = toPoint(this[curve], toBytes(bytes, 'key', encoding));
    return this;
  }, 'ecdh.setPublicKey() is deprecated.', 'DEP0031'),
  computeSecret(point, inputEncoding, outputEncoding) {
    const other = tryPoint(this[curve], toBytes(point, 'key', inputEncoding));
    if (this[own] === undefined || this[stated]?.equals(this[own].parts[0]) === false) throw failure('ERR_CRYPTO_INVALID_KEYPAIR', 'Invalid key pair');
    if (other === undefined) throw coded(Error, 'ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY', 'Public key is not valid for specified curve');
    return shown(native.agree(undefined, this[own].handle, other.handle), outputEncoding);
  },
});

function diffieHellman(options, callback) {
  checkObject(options, 'options');
  if (callback !== undefined) checkCallback(callback);
  const keys = ['private', 'public'].map((type) => {
    const key = options[`${type}Key`];
    if (key == null) throw invalidValue(`options.${type}Key`, key);
    return readKey(key, type);
  });
  const [first, second] = keys.map(({ kind }) => typeOfKind(kind));
  if (first !== second || (first !== 'ec' && first !== 'x25519')) {
    throw coded(Error, 'ERR_CRYPTO_INCOMPATIBLE_KEY', `Incompatible key types for Diffie-Hellman: ${first} and ${second}`);
  }
  return native.agree(callback, keys[0].handle, keys[1].handle);
}

module.exports = { ECDH, diffieHellman, createECDH: (name) => new ECDH(name) };
