// Hashes, HMAC, PBKDF2 and randomness.
'use strict';

const native = binding('crypto');
const { Buffer } = require('buffer');
const { encodingNumber } = require('internal/encodings');
const { checkInteger, checkType, coded, defineMissing, invalidType, outOfRange } = require('internal/errors');
const { KeyObject } = require('internal/key-object');
const { Transform } = require('internal/streams/duplex');

const MAX_SIZE = 2 ** 31 - 1;
const RANDOM_BITS = 2 ** 48;

function checkData(data, name) {
  if (typeof data === 'string' || ArrayBuffer.isView(data) || data instanceof ArrayBuffer) return data;
  throw invalidType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', data);
}

function toBytes(data, name) {
  if (data instanceof KeyObject) return data.export();
  return typeof data === 'string' ? Buffer.from(data) : checkData(data, name);
}

const nameOf = (algorithm) => checkType(algorithm, 'algorithm', 'string').toLowerCase().replace(/^rsa-/, '').replace(/^sha-/, 'sha').replace('/', '-');
const shown = (bytes, encoding) => (encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes);

class Digest extends Transform {
  constructor(state) {
    super();
    this._state = state;
  }

  _open() {
    if (!this._state) throw coded(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
    return this._state;
  }

  update(data, encoding) {
    native.update(this._open(), checkData(data, 'data'), encodingNumber(encoding));
    return this;
  }

  digest(encoding) {
    const bytes = native.digest(this._open());
    this._state = undefined;
    return shown(bytes, encoding);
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
  constructor(algorithm) {
    super(algorithm instanceof Hash ? native.copy(algorithm._open()) : native.createHash(nameOf(algorithm)));
  }

  copy() {
    return new Hash(this);
  }
}

class Hmac extends Digest {
  constructor(algorithm, key) {
    super(native.createHash(nameOf(algorithm), toBytes(key, 'key')));
  }
}

function derive(callback, password, salt, rounds, length, digest) {
  if (!native.algorithms().includes(nameOf(digest))) throw coded(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${digest}`);
  const sizes = [checkInteger(rounds, 'iterations', 1, MAX_SIZE), checkInteger(length, 'keylen', 0, MAX_SIZE)];
  return native.pbkdf2(callback, nameOf(digest), toBytes(password, 'password'), toBytes(salt, 'salt'), ...sizes);
}

const randomBytes = (size, callback) => native.random(callback, checkInteger(size, 'size', 0, MAX_SIZE));

function rangeOf(target, offset = 0, size = undefined) {
  const unit = target.BYTES_PER_ELEMENT ?? 1;
  const start = checkInteger(offset * unit, 'offset', 0, checkData(target, 'buf').byteLength);
  const length = checkInteger(size === undefined ? target.byteLength - start : size * unit, 'size', 0, target.byteLength - start);
  return new Uint8Array(target.buffer ?? target, (target.byteOffset ?? 0) + start, length);
}

function randomFillSync(target, offset, size) {
  const range = rangeOf(target, offset, size);
  range.set(randomBytes(range.length));
  return target;
}

function randomUUID() {
  const bytes = randomBytes(16);
  [bytes[6], bytes[8]] = [(bytes[6] & 0x0f) | 0x40, (bytes[8] & 0x3f) | 0x80];
  return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

const getRandomValues = (target) => randomFillSync(target);

module.exports = {
  Hash, Hmac, KeyObject, randomBytes, randomFillSync, randomUUID, getRandomValues,
  webcrypto: { getRandomValues, randomUUID },
  constants: require('internal/tls/constants'),
  getHashes: () => native.algorithms(),
  getFips: () => 0,
  createHash: (algorithm) => new Hash(algorithm),
  createHmac: (algorithm, key) => new Hmac(algorithm, key),
  pseudoRandomBytes: randomBytes,
  createSecretKey: (key, encoding) => new KeyObject(Buffer.from(typeof key === 'string' ? key : rangeOf(checkData(key, 'key')), encoding)),
  hash: (algorithm, data, encoding = 'hex') => new Hash(algorithm).update(data).digest(encoding),
  pbkdf2: (password, salt, rounds, length, digest, callback) => derive(checkType(callback, 'callback', 'function'), password, salt, rounds, length, digest),
  pbkdf2Sync: (password, salt, rounds, length, digest) => derive(undefined, password, salt, rounds, length, digest),
  randomFill(target, ...args) {
    const [callback, range] = [checkType(args.pop(), 'callback', 'function'), rangeOf(target, ...args)];
    randomBytes(range.length, (error, bytes) => (error ? callback(error) : (range.set(bytes), callback(null, target))));
  },
  randomInt(...args) {
    const callback = typeof args.at(-1) === 'function' ? args.pop() : undefined;
    const [min, max] = args.length > 1 ? args : [0, args[0]];
    const range = checkInteger(max, 'max') - checkInteger(min, 'min');
    if (range <= 0 || range >= RANDOM_BITS) throw outOfRange('max', `greater than the value of "min" (${min}), by less than 2 ** 48`, max);
    let bits;
    do bits = randomBytes(6).readUIntBE(0, 6);
    while (bits >= RANDOM_BITS - (RANDOM_BITS % range));
    return callback ? binding('loop').nextTick(callback, undefined, min + (bits % range)) : min + (bits % range);
  },
  timingSafeEqual(first, second) {
    if (first?.byteLength === second?.byteLength) return native.equalInConstantTime(first, second);
    throw coded(RangeError, 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length');
  },
};
defineMissing(module.exports, 'crypto', `Certificate Cipheriv Decipheriv DiffieHellman Sign Verify X509Certificate argon2 argon2Sync
  checkPrime checkPrimeSync createCipheriv createDecipheriv createDiffieHellman createECDH createPrivateKey createPublicKey createSign
  createVerify diffieHellman generateKey generateKeySync generateKeyPair generateKeyPairSync generatePrime generatePrimeSync getCipherInfo
  getCiphers getCurves getDiffieHellman hkdf hkdfSync privateDecrypt privateEncrypt publicDecrypt publicEncrypt randomUUIDv7 scrypt
  scryptSync setEngine setFips sign verify`);
