// Signing and verifying, and the encryption of RSA.
'use strict';

const hashing = binding('crypto');
const native = binding('keys');
const { Buffer } = require('buffer');
const { NOTHING, checkCallback, checkData, checkHash, failure, findHash, inputNumber, isBytes, shown, toBytes } = require('internal/crypto/common');
const { readKey } = require('internal/crypto/key-formats');
const { checkType, coded, inherit, invalidType, invalidValue, notImplemented } = require('internal/errors');
const { isRsa, typeOfKind } = require('internal/key-object');
const { Writable } = require('internal/streams/writable');
const { RSA_NO_PADDING, RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PADDING, RSA_PKCS1_PSS_PADDING, RSA_PSS_SALTLEN_AUTO } = require('internal/crypto/constants');

/** A message up to this size is kept whole, for the faster of the libraries. A longer one is hashed as it comes. */
const MOST_KEPT = 2 ** 20;
const message = Symbol('message');
const illegalPadding = () => failure('ERR_OSSL_ILLEGAL_OR_UNSUPPORTED_PADDING_MODE', 'illegal or unsupported padding mode');

function integerOption(options, name) {
  const value = options[name];
  if (value !== undefined && value !== value >> 0) throw invalidValue(`options.${name}`, value);
  return value;
}

/** The arguments of the binding that come after the hash. */
function schemeOf(options, { kind }) {
  const padding = integerOption(options, 'padding');
  const saltLength = integerOption(options, 'saltLength');
  const { dsaEncoding = 'der' } = options;
  if (dsaEncoding !== 'der' && dsaEncoding !== 'ieee-p1363') throw invalidValue('options.dsaEncoding', dsaEncoding);
  if (options.context !== undefined && toBytes(options.context, 'options.context').length > 0) throw notImplemented('A signature with a context');
  const isAllowed = padding === undefined || padding === RSA_PKCS1_PSS_PADDING || (padding === RSA_PKCS1_PADDING && kind === 'rsa');
  if (isRsa(kind) && !isAllowed) throw illegalPadding();
  return [padding === RSA_PKCS1_PSS_PADDING, saltLength ?? RSA_PSS_SALTLEN_AUTO, dsaEncoding === 'der'];
}

function checkSigner(key) {
  if (!key) throw coded(Error, 'ERR_CRYPTO_SIGN_KEY_REQUIRED', 'No key provided to sign');
  return key;
}

class Message {
  #pieces = [];
  #length = 0;
  #hashing;
  #isTaken = false;

  constructor(algorithm) {
    this.hash = checkHash(algorithm, 'algorithm');
  }

  add(data, encoding) {
    const number = inputNumber(data, encoding);
    this.#checkOpen();
    this.#length += data.byteLength ?? data.length;
    if (this.#length <= MOST_KEPT) {
      this.#pieces.push(typeof data === 'string' ? binding('text').encode(data, number) : Buffer.from(toBytes(data)));
      return;
    }
    this.#hashing ??= hashing.createHash(this.hash.name);
    for (const piece of this.#pieces.splice(0)) hashing.update(this.#hashing, piece, 0);
    hashing.update(this.#hashing, data, number);
  }

  #checkOpen() {
    if (this.#isTaken) throw coded(Error, 'ERR_CRYPTO_INVALID_STATE', 'Not initialised');
  }

  /** The arguments of the binding, as far as the signature. */
  take(options, type) {
    const key = readKey(options, type);
    const scheme = schemeOf(options, key);
    this.#checkOpen();
    this.#isTaken = true;
    if (!isRsa(key.kind) && typeOfKind(key.kind) !== 'ec') throw coded(Error, 'ERR_CRYPTO_UNSUPPORTED_OPERATION', 'Unsupported crypto operation');
    const bytes = this.#hashing ? hashing.digest(this.#hashing, undefined, this.hash.size) : Buffer.concat(this.#pieces);
    return [undefined, key.handle, bytes, this.#hashing !== undefined, this.hash.name, ...scheme];
  }
}

const updating = {
  update(data, encoding) {
    this[message].add(data, encoding);
    return this;
  },
  _write(chunk, encoding, callback) {
    this.update(chunk, encoding);
    callback();
  },
};

function Sign(algorithm, options) {
  if (!(this instanceof Sign)) return new Sign(algorithm, options);
  this[message] = new Message(algorithm);
  Writable.call(this, options);
}

inherit(Sign, Writable, updating, {
  sign(key, encoding) {
    return shown(native.sign(...this[message].take(checkSigner(key), 'private')), encoding);
  },
});

function Verify(algorithm, options) {
  if (!(this instanceof Verify)) return new Verify(algorithm, options);
  this[message] = new Message(algorithm);
  Writable.call(this, options);
}

inherit(Verify, Writable, updating, {
  verify(key, signature, encoding) {
    const bytes = toBytes(signature, 'signature', encoding);
    return native.verify(...this[message].take(key, 'public'), bytes);
  },
});

/** The arguments of the binding, as far as the signature. */
function oneShot(algorithm, data, options, type, callback) {
  const hash = algorithm == null ? undefined : checkHash(algorithm, 'algorithm');
  if (callback !== undefined) checkCallback(callback);
  checkData(data, 'data');
  const key = readKey(type === 'private' ? checkSigner(options) : options, type);
  return [callback, key.handle, data, false, hash?.name, ...schemeOf(options, key)];
}

function verify(algorithm, data, key, signature, callback) {
  const args = oneShot(algorithm, data, key, 'public', callback);
  if (!isBytes(signature)) throw invalidType('signature', 'an instance of Buffer, TypedArray, or DataView', signature);
  return native.verify(...args, signature);
}

const rsaOperation = (name, type, usualPadding) => (options, data) => {
  const key = readKey(options, type);
  const { oaepHash = 'sha1', oaepLabel, encoding } = options;
  const padding = options.padding || usualPadding;
  const hash = findHash(checkType(oaepHash, 'key.oaepHash', 'string'));
  const label = oaepLabel === undefined ? NOTHING : toBytes(oaepLabel, 'key.oaepLabel', encoding);
  if (hash === undefined) throw failure('ERR_OSSL_EVP_INVALID_DIGEST', 'Invalid digest used');
  if (![RSA_PKCS1_PADDING, RSA_NO_PADDING, RSA_PKCS1_OAEP_PADDING].includes(padding)) throw illegalPadding();
  return native[name](undefined, key.handle, type === 'private', toBytes(data, 'buffer', encoding), padding, hash.name, label);
};

module.exports = {
  Sign, Verify, verify,
  sign: (algorithm, data, key, callback) => native.sign(...oneShot(algorithm, data, key, 'private', callback)),
  createSign: (algorithm, options) => new Sign(algorithm, options),
  createVerify: (algorithm, options) => new Verify(algorithm, options),
  publicEncrypt: rsaOperation('encrypt', 'public', RSA_PKCS1_OAEP_PADDING),
  privateDecrypt: rsaOperation('decrypt', 'private', RSA_PKCS1_OAEP_PADDING),
  privateEncrypt: rsaOperation('encrypt', 'private', RSA_PKCS1_PADDING),
  publicDecrypt: rsaOperation('decrypt', 'public', RSA_PKCS1_PADDING),
};
