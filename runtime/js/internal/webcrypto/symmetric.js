// The algorithms of `crypto.subtle` whose keys are secret, or that have none. `subtle.js` describes a row.
'use strict';

const native = binding('crypto');
const { Buffer } = require('buffer');
const { findHash } = require('internal/crypto/common');
const { materialOf } = require('internal/key-object');
const { refusal } = require('internal/webcrypto/key');
const { HASH_NAMES, bytes, hash, optional, unsigned } = require('internal/webcrypto/parameters');

const CIPHER_USAGES = ['encrypt', 'decrypt', 'wrapKey', 'unwrapKey'];
const AES_LENGTHS = [128, 192, 256];
const GCM_TAGS = [32, 64, 96, 104, 112, 120, 128];
const HMAC_BLOCK_BITS = { 'SHA-1': 512, 'SHA-256': 512, 'SHA-384': 1024, 'SHA-512': 1024 };
const WRAPPING_IV = Buffer.alloc(8, 0xa6);

const onPool = (job, ...args) => new Promise((resolve, reject) => job((error, result) => (error ? reject(error) : resolve(result)), ...args));
const hashName = ({ name }) => findHash(name).name;

function run(cipher, key, iv, data, encrypts) {
  const work = new (require('internal/crypto/cipher').Work)(cipher, key, iv, undefined, encrypts);
  return Buffer.concat([work.update(data), work.finish()]);
}

function runAuthenticated(cipher, { iv, additionalData, tagLength = 128 }, key, data, encrypts) {
  const work = new (require('internal/crypto/cipher').Work)(cipher, key, iv, { authTagLength: tagLength / 8 }, encrypts);
  if (additionalData) binding('ciphers').addAssociated(work.state, additionalData);
  const end = encrypts ? data.length : data.length - tagLength / 8;
  if (end < 0) throw refusal('Operation', 'The provided data is too small.');
  if (!encrypts) work.tag = data.subarray(end);
  const text = work.update(data.subarray(0, end));
  work.finish();
  return encrypts ? Buffer.concat([text, work.tag]) : text;
}

/** Only the last `length` bits count, so the counter may come round to zero once. */
function runCounter(cipher, { counter, length }, key, data) {
  const size = 1n << BigInt(length);
  const whole = BigInt(`0x${counter.toString('hex')}`);
  if (Math.ceil(data.length / 16) > size) throw refusal('Operation', 'The counter is too short for the data');
  const split = Number(size - (whole % size)) * 16;
  const first = run(cipher, key, counter, data.subarray(0, split), true);
  if (split >= data.length) return first;
  const zeroed = Buffer.from((whole - (whole % size)).toString(16).padStart(32, '0'), 'hex');
  return Buffer.concat([first, run(cipher, key, zeroed, data.subarray(split), true)]);
}

function checkSize(value, name, size) {
  if (value.length !== size) throw refusal('Operation', `algorithm.${name} must contain exactly ${size} bytes`);
}

function aesLength({ length }) {
  if (!AES_LENGTHS.includes(length)) throw refusal('Operation', 'AES key length must be 128, 192, or 256 bits');
  return length;
}

/** `crypt(cipher, parameters, key, data, encrypts)` */
function aes(mode, fields, crypt) {
  const operation = (encrypts) => (parameters, key, data) => {
    return crypt(`aes-${key.symmetricKeySize * 8}-${mode === 'KW' ? 'wrap' : mode.toLowerCase()}`, parameters, materialOf(key), data, encrypts);
  };
  const wrapsOnly = mode === 'KW';
  return {
    name: `AES-${mode}`,
    usages: { secret: wrapsOnly ? ['wrapKey', 'unwrapKey'] : CIPHER_USAGES },
    fields: { generateKey: { length: unsigned(16) }, length: { length: unsigned(16) }, encrypt: fields, decrypt: fields },
    length: aesLength,
    jwkAlgorithm: ({ length }) => `A${length}${mode}`,
    describe({ name }, key) {
      if (!AES_LENGTHS.includes(key.symmetricKeySize * 8)) throw refusal('Data', 'Invalid key length');
      return { name, length: key.symmetricKeySize * 8 };
    },
    [wrapsOnly ? 'wrapKey' : 'encrypt']: operation(true),
    [wrapsOnly ? 'unwrapKey' : 'decrypt']: operation(false),
  };
}

const AEAD_FIELDS = { iv: bytes, tagLength: optional(unsigned(8)), additionalData: optional(bytes) };
const HMAC_FIELDS = { hash, length: optional(unsigned(32)) };

function runChaCha(parameters, key, data, encrypts) {
  checkSize(parameters.iv, 'iv', 12);
  if ((parameters.tagLength ?? 128) !== 128) throw refusal('Operation', `${parameters.tagLength} is not a valid ChaCha20-Poly1305 tag length`);
  return runAuthenticated('chacha20-poly1305', parameters, materialOf(key), data, encrypts);
}

const ARGON2_FIELDS = {
  nonce: bytes, parallelism: unsigned(32), memory: unsigned(32), passes: unsigned(32), version: optional(unsigned(8)),
  secretValue: optional(bytes), associatedData: optional(bytes),
};

function runArgon2({ name, version = 0x13, secretValue, ...parameters }, message, tagLength) {
  if (version !== 0x13) throw refusal('Operation', `${version} is not a valid Argon2 version`);
  const derive = (callback) => require('internal/crypto/kdf').argon2(name.toLowerCase(), { ...parameters, message, tagLength, secret: secretValue }, callback);
  return onPool(derive);
}

const hmacOf = (key, data, algorithm) => onPool(native.hashOnPool, hashName(algorithm.hash), data, 0, materialOf(key));

/** `derive(parameters, secret, length in bytes)` */
const derivation = (name, fields, derive) => ({
  name,
  usages: { secret: ['deriveKey', 'deriveBits'] },
  fields: { deriveBits: fields },
  length: () => null,
  isOnlyImported: true,
  describe: () => ({ name }),
  deriveBits(parameters, key, length) {
    if (length === null) throw refusal('Operation', 'length cannot be null');
    if (length % 8 !== 0) throw refusal('Operation', 'length must be a multiple of 8');
    return derive(parameters, materialOf(key), length / 8);
  },
});

const ROWS = [
  ...HASH_NAMES.map((name) => ({ name, digest: (parameters, data) => onPool(native.hashOnPool, hashName(parameters), data, 0) })),
  aes('CBC', { iv: bytes }, (cipher, { iv }, key, data, encrypts) => {
    checkSize(iv, 'iv', 16);
    return run(cipher, key, iv, data, encrypts);
  }),
  aes('CTR', { counter: bytes, length: unsigned(8) }, (cipher, parameters, key, data) => {
    checkSize(parameters.counter, 'counter', 16);
    if (parameters.length === 0 || parameters.length > 128) throw refusal('Operation', 'AES-CTR algorithm.length must be between 1 and 128');
    return runCounter(cipher, parameters, key, data);
  }),
  aes('GCM', AEAD_FIELDS, (cipher, parameters, ...rest) => {
    if (!GCM_TAGS.includes(parameters.tagLength ?? 128)) throw refusal('Operation', `${parameters.tagLength} is not a valid AES-GCM tag length`);
    return runAuthenticated(cipher, parameters, ...rest);
  }),
  aes('KW', undefined, (cipher, _, key, data, encrypts) => run(cipher, key, WRAPPING_IV, data, encrypts)),
  {
    name: 'ChaCha20-Poly1305',
    usages: { secret: CIPHER_USAGES },
    fields: { encrypt: AEAD_FIELDS, decrypt: AEAD_FIELDS },
    hasNoPlainRaw: true,
    length: () => 256,
    jwkAlgorithm: () => 'C20P',
    describe({ name }, key) {
      if (key.symmetricKeySize !== 32) throw refusal('Data', 'Invalid key length');
      return { name };
    },
    encrypt: (parameters, key, data) => runChaCha(parameters, key, data, true),
    decrypt: (parameters, key, data) => runChaCha(parameters, key, data, false),
  },
  {
    name: 'HMAC',
    usages: { secret: ['sign', 'verify'] },
    fields: { generateKey: HMAC_FIELDS, importKey: HMAC_FIELDS, length: HMAC_FIELDS },
    length({ hash: { name }, length = HMAC_BLOCK_BITS[name] }) {
      if (length === undefined) throw refusal('NotSupported', 'Explicit algorithm length member is required');
      if (length === 0) throw refusal('Operation', 'Zero-length key is not supported');
      return length;
    },
    jwkAlgorithm: ({ hash: { name } }) => (name in HMAC_BLOCK_BITS ? `HS${name.slice('SHA-'.length)}` : undefined),
    describe(parameters, key) {
      const { name, length = key.symmetricKeySize * 8 } = parameters;
      if (length === 0) throw refusal('Data', 'Zero-length key is not supported');
      if (length % 8 !== 0) throw refusal('NotSupported', 'Unsupported algorithm.length');
      if (length !== key.symmetricKeySize * 8) throw refusal('Data', 'Invalid key length');
      return { name, hash: parameters.hash, length };
    },
    sign: (_, key, data, algorithm) => hmacOf(key, data, algorithm),
    async verify(_, key, data, algorithm, signature) {
      const expected = await hmacOf(key, data, algorithm);
      return expected.length === signature.length && native.equalInConstantTime(expected, signature);
    },
  },
  derivation('HKDF', { hash, salt: bytes, info: bytes }, (parameters, secret, length) => {
    return onPool(native.hkdf, length, secret, parameters.salt, hashName(parameters.hash), parameters.info);
  }),
  derivation('PBKDF2', { hash, iterations: unsigned(32), salt: bytes }, (parameters, secret, length) => {
    if (parameters.iterations === 0) throw refusal('Operation', 'iterations cannot be zero');
    return onPool(native.pbkdf2, length, secret, parameters.salt, hashName(parameters.hash), parameters.iterations);
  }),
  ...['Argon2d', 'Argon2i', 'Argon2id'].map((name) => ({ ...derivation(name, ARGON2_FIELDS, runArgon2), hasNoPlainRaw: true })),
];

module.exports = { CIPHER_USAGES, ROWS, hashName, onPool };
