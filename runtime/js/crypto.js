// Cryptography. Its parts are in `internal/crypto`. All but hashes and random values are loaded when they are first used.
'use strict';

const { checkBytes } = require('internal/crypto/common');
const { coded, defineLazy, defineMissing, notImplemented } = require('internal/errors');

const PARTS = {
  'crypto/primes': 'checkPrime checkPrimeSync generatePrime generatePrimeSync',
  'crypto/kdf': 'argon2 argon2Sync hkdf hkdfSync pbkdf2 pbkdf2Sync scrypt scryptSync',
  'crypto/cipher': 'Cipheriv Decipheriv createCipheriv createDecipheriv',
  'crypto/cipher-names': 'getCipherInfo getCiphers',
  'crypto/jwk': 'getCurves',
  'crypto/keygen': 'generateKey generateKeyPair generateKeyPairSync generateKeySync',
  'crypto/signature': 'Sign Verify createSign createVerify privateDecrypt privateEncrypt publicDecrypt publicEncrypt sign verify',
  'crypto/dh': 'DiffieHellman DiffieHellmanGroup createDiffieHellman createDiffieHellmanGroup getDiffieHellman',
  'crypto/ecdh': 'ECDH createECDH diffieHellman',
  'key-object': 'KeyObject createPrivateKey createPublicKey createSecretKey',
  'tls/x509': 'X509Certificate',
  'webcrypto/crypto': 'webcrypto',
  'webcrypto/subtle': 'subtle',
};

/** These need to be the values themselves. The others are plain functions from the start, which a test can stub. */
const NOT_FORWARDED = /^([A-Z]|webcrypto$|subtle$|generateKeyPair$)/;

Object.assign(exports, require('internal/crypto/hash'), require('internal/crypto/random'));
for (const [part, names] of Object.entries(PARTS)) {
  const file = `internal/${part}`;
  for (const name of names.split(' ')) {
    if (NOT_FORWARDED.test(name)) defineLazy(exports, { [name]: () => require(file)[name] });
    else Object.assign(exports, { [name]: (...args) => require(file)[name](...args) });
  }
}
defineLazy(exports, { constants: () => require('internal/crypto/constants') });
for (const name of ['pseudoRandomBytes', 'prng', 'rng']) {
  Object.defineProperty(exports, name, { value: exports.randomBytes, writable: true, configurable: true });
}

Object.assign(exports, {
  getFips: () => 0,
  setFips(isOn) {
    if (isOn) throw notImplemented('FIPS mode');
  },
  timingSafeEqual(first, second) {
    if (checkBytes(first, 'buf1').byteLength === checkBytes(second, 'buf2').byteLength) return binding('crypto').equalInConstantTime(first, second);
    throw coded(RangeError, 'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH', 'Input buffers must have the same byte length');
  },
});
defineMissing(exports, 'crypto', 'Certificate createMac decapsulate encapsulate getMacs parsePKCS12 secureHeapUsed setEngine');
