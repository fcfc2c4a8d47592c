// What the parts of `crypto` share: checks of data, the names of hashes, and errors.
'use strict';

const { isArrayBuffer } = binding('values');
const { Buffer } = require('buffer');
const { encodingName, encodingNumber, isEncoding } = require('internal/encodings');
const { checkType, coded, invalidType, invalidValue, notImplemented } = require('internal/errors');

const MAX_SIZE = 2 ** 31 - 1;
const NOTHING = Buffer.alloc(0);
const HASHES = new Map(binding('crypto').algorithms().map(([name, size, isExtendable]) => [name, { name, size, isExtendable }]));
const HASH_ALIASES = { __proto__: null, rmd160: 'ripemd160', ripemd: 'ripemd160', 'ssl3-md5': 'md5', 'ssl3-sha1': 'sha1', 'sha1-2': 'sha1' };
/** The number and the library of OpenSSL's best-known errors. Programs look for them in the message. */
const ORIGINS = {
  ERR_OSSL_BAD_DECRYPT: ['1C800064', 'Provider routines'],
  ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH: ['1C80006B', 'Provider routines'],
  ERR_OSSL_CRYPTO_INTERRUPTED_OR_CANCELLED: ['07880109', 'common libcrypto routines'],
  ERR_OSSL_UNSUPPORTED: ['1E08010C', 'DECODER routines'],
  ERR_OSSL_RSA_OAEP_DECODING_ERROR: ['02000079', 'rsa routines'],
  ERR_OSSL_RSA_DATA_TOO_LARGE_FOR_KEY_SIZE: ['0200006E', 'rsa routines'],
  ERR_OSSL_RSA_DIGEST_TOO_BIG_FOR_RSA_KEY: ['02000070', 'rsa routines'],
};
const RANGE_ERRORS = ['ERR_CRYPTO_INVALID_KEYLEN', 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS', 'ERR_CRYPTO_INVALID_MESSAGELEN', 'ERR_CRYPTO_INVALID_KEYTYPE', 'ERR_CRYPTO_INVALID_KEYPAIR'];

/** An error as the bindings describe it. */
function failure(code, reason) {
  if (code === '') return new Error(reason);
  if (code === 'ERR_NOT_IMPLEMENTED') return notImplemented(reason);
  if (!code.startsWith('ERR_OSSL_')) return Object.assign(new (RANGE_ERRORS.includes(code) ? RangeError : Error)(reason), { code });
  const [number, library] = ORIGINS[code] ?? [];
  return Object.assign(new Error(number ? `error:${number}:${library}::${reason}` : reason), library && { library }, { reason, code });
}

const invalidState = (operation) => coded(Error, 'ERR_CRYPTO_INVALID_STATE', operation ? `Invalid state for operation ${operation}` : 'Invalid state');

/** By any of OpenSSL's spellings. */
function findHash(name) {
  const known = HASHES.get(name);
  if (known !== undefined) return known;
  const plain = name.toLowerCase().replace(/^rsa-|withrsa(encryption)?$|^id-rsassa-pkcs1-v1_5-with-/g, '').replace(/^sha2?-/, 'sha').replace('/', '-');
  return HASHES.get(HASH_ALIASES[plain] ?? plain.replace('shake-', 'shake'));
}

function checkHash(name, role = 'digest') {
  const hash = findHash(checkType(name, role, 'string'));
  if (hash === undefined) throw coded(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', `Invalid digest: ${name}`);
  return hash;
}

const isBytes = (data) => ArrayBuffer.isView(data) || isArrayBuffer(data);

/** A Buffer over the same memory. */
function asBuffer(data) {
  if (data instanceof Buffer) return data;
  return ArrayBuffer.isView(data) ? Buffer.from(data.buffer, data.byteOffset, data.byteLength) : Buffer.from(data);
}

function checkBytes(data, name) {
  if (!isBytes(data)) throw invalidType(name, 'an instance of ArrayBuffer, Buffer, TypedArray, or DataView', data);
  return data;
}

function toBytes(data, name, encoding) {
  if (typeof data === 'string') return Buffer.from(data, encoding);
  if (!isBytes(data)) throw invalidType(name, 'of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView', data);
  return asBuffer(data);
}

function checkData(data, name) {
  if (typeof data === 'string' || isBytes(data)) return data;
  throw invalidType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', data);
}

/** The number of the encoding of what `update` is given. A name that is unknown means UTF-8. */
function inputNumber(data, encoding) {
  if (typeof checkData(data, 'data') !== 'string' || encoding === undefined || !isEncoding(encoding)) return 0;
  if (data.length % 2 !== 0 && encodingName(encoding) === 'hex') throw invalidValue('encoding', encoding, `is invalid for data of length ${data.length}`);
  return encodingNumber(encoding);
}

const shown = (bytes, encoding) => (encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes);
const toBigInt = (bytes) => BigInt(`0x0${bytes.toString('hex')}`);

function fromBigInt(number) {
  const digits = number.toString(16);
  return Buffer.from(digits.length % 2 === 0 ? digits : `0${digits}`, 'hex');
}

const toArrayBuffer = (bytes) => bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.length);

/** Runs a job of the bindings at once, or on the pool if there is a callback, and converts its result. */
function converting(callback, convert, job, ...args) {
  if (callback === undefined) return convert(job(undefined, ...args));
  return job((error, result) => {
    if (error) return callback(error);
    let converted;
    try {
      converted = convert(result);
    } catch (problem) {
      return callback(problem);
    }
    return callback(null, converted);
  }, ...args);
}

const checkCallback = (callback) => checkType(callback, 'callback', 'function');

module.exports = {
  HASHES, MAX_SIZE, NOTHING, asBuffer, checkBytes, checkCallback, checkData, checkHash, converting, failure, findHash, fromBigInt, inputNumber,
  invalidState, isBytes, shown, toArrayBuffer, toBigInt, toBytes,
};
