// Hashes and HMAC.
'use strict';

const native = binding('crypto');
const { HASHES, MAX_SIZE, NOTHING, checkData, checkHash, failure, findHash, inputNumber, shown } = require('internal/crypto/common');
const { LazyTransform } = require('internal/crypto/lazy-transform');
const { encodingNumber, isEncoding } = require('internal/encodings');
const { checkInteger, checkOptions, checkType, coded, inherit, invalidValue } = require('internal/errors');

/** None stands for a Buffer, and so does a name that is unknown. */
function outputNumber(encoding) {
  if (encoding === undefined) return undefined;
  const name = `${encoding}`;
  return isEncoding(name) ? encodingNumber(name) : undefined;
}

const finalized = () => coded(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');

function algorithmOf(name) {
  const algorithm = findHash(checkType(name, 'algorithm', 'string'));
  if (algorithm === undefined) throw Object.assign(new Error(`Digest method ${name} is not supported`), { code: 'ERR_OSSL_EVP_UNSUPPORTED' });
  return algorithm;
}

function lengthOf({ name, size, isExtendable }, asked) {
  if (asked === undefined) return size;
  if (checkInteger(asked, 'options.outputLength', 0, MAX_SIZE) === size || isExtendable) return asked;
  throw failure('ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH', `Output length ${asked} is invalid for ${name}, which does not support XOF`);
}

const digesting = {
  update(data, encoding) {
    if (this._isDone) throw finalized();
    native.update(this._state, data, inputNumber(data, encoding));
    return this;
  },
  _transform(chunk, encoding, callback) {
    native.update(this._state, chunk, inputNumber(chunk, encoding));
    callback();
  },
  _flush(callback) {
    callback(null, native.digest(this._state, undefined, this._length));
  },
};

function Hash(algorithm, options) {
  if (!(this instanceof Hash)) return new Hash(algorithm, options);
  const isCopy = algorithm instanceof Hash;
  this._options = options;
  this._algorithm = isCopy ? algorithm._algorithm : algorithmOf(algorithm);
  this._length = lengthOf(this._algorithm, options?.outputLength);
  this._state = isCopy ? native.copy(algorithm._state) : native.createHash(this._algorithm.name);
  this._isDone = false;
}

inherit(Hash, LazyTransform, digesting, {
  copy(options) {
    if (this._isDone) throw finalized();
    return new Hash(this, options);
  },
  digest(encoding) {
    if (this._isDone) throw finalized();
    const result = native.digest(this._state, outputNumber(encoding), this._length);
    this._isDone = true;
    return result;
  },
});

function Hmac(algorithm, key, options) {
  if (!(this instanceof Hmac)) return new Hmac(algorithm, key, options);
  checkType(algorithm, 'hmac', 'string');
  const isPlain = typeof key === 'string' ? options?.encoding === undefined : ArrayBuffer.isView(key);
  const secret = isPlain ? key : require('internal/key-object').toSecret(key, options?.encoding);
  this._options = options;
  this._state = native.createHmac(checkHash(algorithm).name, secret);
  this._isDone = false;
}

inherit(Hmac, LazyTransform, digesting, {
  digest(encoding) {
    if (this._isDone) return shown(NOTHING, encoding);
    const result = native.digest(this._state, outputNumber(encoding));
    this._isDone = true;
    return result;
  },
});

function hash(name, data, options) {
  const algorithm = algorithmOf(name);
  const { outputEncoding = 'hex', outputLength } = typeof options === 'string' ? { outputEncoding: options } : checkOptions(options);
  if (!isEncoding(outputEncoding) && checkType(outputEncoding, 'outputEncoding', 'string').toLowerCase() !== 'buffer') {
    throw invalidValue('outputEncoding', outputEncoding);
  }
  if (outputLength === undefined) return native.hash(algorithm.name, checkData(data, 'input'), outputNumber(outputEncoding));
  return new Hash(name, { outputLength }).update(data).digest(outputEncoding);
}

/** OpenSSL also lists some by the signatures that use them. */
function getHashes() {
  const names = [...HASHES.keys()];
  const signing = names.filter((name) => !/^(blake|shake)/.test(name));
  return [...signing.map((name) => `RSA-${name.toUpperCase().replace('512-', '512/')}`), ...names].sort();
}

module.exports = {
  Hash, Hmac, getHashes, hash,
  createHash: (algorithm, options) => new Hash(algorithm, options),
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
};
