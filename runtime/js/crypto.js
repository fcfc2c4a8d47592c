// Hashes, HMAC, PBKDF2 and randomness.
'use strict';

const native = binding('crypto');
const { brandOf, isArrayBuffer } = binding('values');
const { Buffer } = require('buffer');
const { encodingName, encodingNumber } = require('internal/encodings');
const { checkInteger, checkOptions, checkType, coded, defineMissing, inherit, invalidType, invalidValue, outOfRange } = require('internal/errors');
const { KeyObject } = require('internal/key-object');
const { Transform } = require('internal/streams/duplex');

const MAX_SIZE = 2 ** 31 - 1;
const MAX_RANDOM_RANGE = 2 ** 48 - 1;
const ALGORITHMS = new Set(native.algorithms());

function checkData(data, name) {
  if (typeof data === 'string' || ArrayBuffer.isView(data) || isArrayBuffer(data)) return data;
  throw invalidType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', data);
}

function toBytes(data, name, encoding) {
  if (data instanceof KeyObject) return data.export();
  return typeof data === 'string' ? Buffer.from(data, encoding) : checkData(data, name);
}

function nameOf(algorithm) {
  if (ALGORITHMS.has(algorithm)) return algorithm;
  return checkType(algorithm, 'algorithm', 'string').toLowerCase().replace(/^rsa-/, '').replace(/^sha-/, 'sha').replace('/', '-');
}

/** None stands for a Buffer. */
const outputNumber = (encoding) => (encoding && encoding !== 'buffer' ? encodingNumber(encoding) : undefined);

/** Few hashes are used as streams, so each becomes one only when its state as a stream is first asked for. */
function LazyTransform(options) {
  this._options = options;
}
inherit(LazyTransform, Transform);

for (const name of ['_readableState', '_writableState']) {
  Object.defineProperty(LazyTransform.prototype, name, {
    configurable: true,
    get() {
      if (!Object.hasOwn(this, '_options')) return undefined;
      this._readableState = this._writableState = undefined;
      Transform.call(this, this._options);
      return this[name];
    },
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
  });
}

class Digest extends LazyTransform {
  constructor(state, options) {
    super(options);
    this._state = state;
  }

  _open() {
    if (!this._state) throw coded(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
    return this._state;
  }

  update(data, encoding) {
    if (typeof checkData(data, 'data') === 'string' && encoding !== undefined && data.length % 2 !== 0 && encodingName(encoding) === 'hex') {
      throw invalidValue('encoding', encoding, `is invalid for data of length ${data.length}`);
    }
    native.update(this._open(), data, encodingNumber(encoding));
    return this;
  }

  digest(encoding) {
    const result = native.digest(this._open(), outputNumber(encoding));
    this._state = undefined;
    return result;
  }

  _transform(chunk, encoding, callback) {
    this.update(chunk, encoding);
    callback();
  }

  _flush(callback) {
    callback(null, native.digest(this._open()));
  }
}

class Hash extends Digest {
  constructor(algorithm, options) {
    super(algorithm instanceof Hash ? native.copy(algorithm._open()) : native.createHash(nameOf(algorithm)), options);
    // None of the algorithms has an output of variable length.
    const length = options?.outputLength;
    if (length !== undefined && checkInteger(length, 'options.outputLength', 0) !== native.digest(this._state).length) {
      throw coded(Error, 'ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH', `Output length ${length} is invalid for a digest that does not support XOF`);
    }
  }

  copy(options) {
    return new Hash(this, options);
  }
}

class Hmac extends Digest {
  constructor(algorithm, key, options) {
    super(native.createHash(nameOf(algorithm), toBytes(key, 'key', options?.encoding)), options);
  }
}

function hash(algorithm, data, options) {
  const { outputEncoding = 'hex', outputLength } = typeof options === 'string' ? { outputEncoding: options } : checkOptions(options);
  if (outputEncoding !== 'buffer' && !Buffer.isEncoding(outputEncoding)) throw invalidValue('outputEncoding', outputEncoding);
  if (outputLength === undefined) return native.hash(nameOf(algorithm), checkData(data, 'data'), outputNumber(outputEncoding));
  return new Hash(algorithm, { outputLength }).update(data).digest(outputEncoding);
}

function derive(callback, password, salt, rounds, length, digest) {
  if (!ALGORITHMS.has(nameOf(digest))) throw coded(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${digest}`);
  const sizes = [checkInteger(rounds, 'iterations', 1, MAX_SIZE), checkInteger(length, 'keylen', 0, MAX_SIZE)];
  return native.pbkdf2(callback, nameOf(digest), toBytes(password, 'password'), toBytes(salt, 'salt'), ...sizes);
}

function randomBytes(size, callback) {
  if (callback !== undefined) checkType(callback, 'callback', 'function');
  return native.random(callback, checkInteger(size, 'size', 0, MAX_SIZE));
}

function rangeOf(target, offset = 0, size = undefined) {
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const start = checkInteger(checkType(offset, 'offset', 'number') * unit, 'offset', 0, checkBytes(target, 'buf').byteLength);
  const length = checkInteger(size === undefined ? target.byteLength - start : checkType(size, 'size', 'number') * unit, 'size', 0, target.byteLength - start);
  return new Uint8Array(target.buffer ?? target, (target.byteOffset ?? 0) + start, length);
}

function randomFillSync(target, offset, size) {
  native.randomFill(offset === undefined && size === undefined ? checkBytes(target, 'buf') : rangeOf(target, offset, size));
  return target;
}

/** There is no cache of UUIDs to disable. */
function randomUUID(options) {
  if (options !== undefined) checkOptions(options, { disableEntropyCache: 'boolean' });
  return native.randomUuid();
}

function getRandomValues(target) {
  const refusal = (message, name) => new (require('internal/dom-exception').DOMException)(message, name);
  if (brandOf(target) !== 'TypedArray' || target[Symbol.toStringTag].startsWith('Float')) {
    throw refusal('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
  }
  if (target.byteLength > 65536) throw refusal('The requested length exceeds 65,536 bytes', 'QuotaExceededError');
  return randomFillSync(target);
}

function checkBytes(data, name) {
  if (typeof data === 'string') throw invalidType(name, 'an instance of ArrayBuffer, Buffer, TypedArray, or DataView', data);
  return checkData(data, name);
}

module.exports = {
  Hash, Hmac, KeyObject, hash, randomBytes, randomFillSync, randomUUID, getRandomValues,
  webcrypto: { getRandomValues, randomUUID },
  constants: require('internal/tls/constants'),
  getHashes: () => native.algorithms(),
  getFips: () => 0,
  createHash: (algorithm, options) => new Hash(algorithm, options),
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
  pseudoRandomBytes: randomBytes,
  createSecretKey: (key, encoding) => new KeyObject(Buffer.from(typeof key === 'string' ? key : rangeOf(checkData(key, 'key')), encoding)),
  pbkdf2: (password, salt, rounds, length, digest, callback) => derive(checkType(callback, 'callback', 'function'), password, salt, rounds, length, digest),
  pbkdf2Sync: (password, salt, rounds, length, digest) => derive(undefined, password, salt, rounds, length, digest),
  randomFill(target, ...args) {
    const [callback, range] = [checkType(args.pop(), 'callback', 'function'), rangeOf(target, ...args)];
    randomBytes(range.length, (error, bytes) => (error ? callback(error) : (range.set(bytes), callback(null, target))));
  },
  randomInt(...args) {
    const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
    const [min, max] = args[1] !== undefined ? args : [0, args[0]];
    const range = checkInteger(max, 'max') - checkInteger(min, 'min');
    if (range <= 0 || range > MAX_RANDOM_RANGE) throw outOfRange('max', `greater than the value of "min" (${min}), by less than 2 ** 48`, max);
    const number = min + native.randomBelow(range);
    return callback ? binding('loop').nextTick(callback, undefined, number) : number;
  },
  timingSafeEqual(first, second) {
    if (checkBytes(first, 'buf1').byteLength === checkBytes(second, 'buf2').byteLength) return native.equalInConstantTime(first, second);
    throw coded(RangeError, 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length');
  },
};
defineMissing(module.exports, 'crypto', `Certificate Cipheriv Decipheriv DiffieHellman Sign Verify argon2 argon2Sync
  checkPrime checkPrimeSync createCipheriv createDecipheriv createDiffieHellman createECDH createPrivateKey createPublicKey createSign
  createVerify diffieHellman generateKey generateKeySync generateKeyPair generateKeyPairSync generatePrime generatePrimeSync getCipherInfo
  getCiphers getCurves getDiffieHellman hkdf hkdfSync privateDecrypt privateEncrypt publicDecrypt publicEncrypt randomUUIDv7 scrypt
  scryptSync setEngine setFips sign verify DiffieHellmanGroup ECDH createDiffieHellmanGroup createMac decapsulate encapsulate getMacs
  parsePKCS12 secureHeapUsed`);
require('internal/errors').defineLazy(module.exports, { X509Certificate: () => require('internal/tls/x509').X509Certificate });
