// Diffie-Hellman modulo a prime.
'use strict';

const native = binding('crypto');
const { Buffer } = require('buffer');
const { MAX_SIZE, failure, fromBigInt, isBytes, shown, toBigInt, toBytes } = require('internal/crypto/common');
const { checkInteger, coded, invalidType } = require('internal/errors');
const { DH_CHECK_P_NOT_PRIME, DH_CHECK_P_NOT_SAFE_PRIME, DH_NOT_SUITABLE_GENERATOR } = require('internal/crypto/constants');

const LEAST_BITS = 512;
const MODULUS_TOO_SMALL = 0x80;
/**
 * RFC 2409 and 3526 define each prime by its size, the digits of pi, and a number to add. Last are the bits of a private key,
 * which from `modp5` on are as many as OpenSSL takes.
 */
const GROUPS = {
  __proto__: null,
  modp1: [768, 149686, 256], modp2: [1024, 129093, 256], modp5: [1536, 741804, 200], modp14: [2048, 124476, 225],
  modp15: [3072, 1690314, 275], modp16: [4096, 240904, 325], modp17: [6144, 929484, 375], modp18: [8192, 4743158, 400],
};
const primes = new Map();
const state = Symbol('state');

/** Pi times two to the power of `bits`, by Machin's formula. */
function scaledPi(bits) {
  const GUARD_BITS = 64n;
  const arctanOfInverse = (x) => {
    let sum = 0n;
    let power = (1n << (bits + GUARD_BITS)) / x;
    for (let divisor = 1n; power !== 0n; divisor += 2n) {
      sum += power / divisor;
      power /= -x * x;
    }
    return sum;
  };
  return (16n * arctanOfInverse(5n) - 4n * arctanOfInverse(239n)) >> GUARD_BITS;
}

function primeOfGroup(bits, addend) {
  return 2n ** bits - 2n ** (bits - 64n) - 1n + 2n ** 64n * (scaledPi(bits - 130n) + addend);
}

function newPrime(bits) {
  if (checkInteger(bits, 'sizeOrKey', -MAX_SIZE - 1, MAX_SIZE) < LEAST_BITS) throw failure('ERR_OSSL_DH_MODULUS_TOO_SMALL', 'modulus too small');
  return toBigInt(native.randomPrime(undefined, bits, true));
}

function toGenerator(given, encoding) {
  if (typeof given !== 'number' && typeof given !== 'string' && !isBytes(given)) {
    throw invalidType('generator', 'one of type number or string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView', given);
  }
  const generator = typeof given === 'number' ? BigInt(checkInteger(given, 'generator', -MAX_SIZE - 1, MAX_SIZE)) : toBigInt(toBytes(given, 'generator', encoding));
  if (generator < 2n) throw failure('ERR_OSSL_DH_BAD_GENERATOR', 'bad generator');
  return generator;
}

function DiffieHellman(sizeOrKey, keyEncoding, generator, generatorEncoding) {
  if (!(this instanceof DiffieHellman)) return new DiffieHellman(sizeOrKey, keyEncoding, generator, generatorEncoding);
  if (keyEncoding && keyEncoding !== 'buffer' && !Buffer.isEncoding(keyEncoding)) return DiffieHellman.call(this, sizeOrKey, undefined, keyEncoding, generator);
  const base = toGenerator(generator || 2, generatorEncoding);
  const isNew = typeof sizeOrKey === 'number';
  const prime = isNew ? newPrime(sizeOrKey) : toBigInt(toBytes(sizeOrKey, 'sizeOrKey', keyEncoding || undefined));
  this[state] = { prime, generator: base, secretBits: prime.toString(2).length - 1, faults: isNew ? 0 : undefined };
}

function DiffieHellmanGroup(name) {
  if (!(this instanceof DiffieHellmanGroup)) return new DiffieHellmanGroup(name);
  const group = GROUPS[`${name}`.toLowerCase()];
  if (group === undefined) throw coded(Error, 'ERR_CRYPTO_UNKNOWN_DH_GROUP', 'Unknown DH group');
  this[state] = { prime: primes.getOrInsertComputed(group, () => primeOfGroup(BigInt(group[0]), BigInt(group[1]))), generator: 2n, secretBits: group[2], faults: 0 };
}

function faultsOf({ prime, generator }) {
  const digits = fromBigInt(prime);
  const unsafe = () => (native.isPrime(undefined, digits, false) ? DH_CHECK_P_NOT_SAFE_PRIME : DH_CHECK_P_NOT_PRIME);
  return (native.isPrime(undefined, digits, true) ? 0 : unsafe()) | (generator >= prime - 1n ? DH_NOT_SUITABLE_GENERATOR : 0) |
    (digits.length * 8 < LEAST_BITS ? MODULUS_TOO_SMALL : 0);
}

function known(key, type) {
  if (key === undefined) throw coded(Error, 'ERR_CRYPTO_INVALID_STATE', `No ${type} key - did you forget to generate one?`);
  return Buffer.from(key);
}

const shared = {
  get verifyError() {
    return (this[state].faults ??= faultsOf(this[state]));
  },
  generateKeys(encoding) {
    const own = this[state];
    const { prime, generator, secretBits } = own;
    if (prime < 2n ** BigInt(LEAST_BITS - 1)) throw failure('ERR_CRYPTO_OPERATION_FAILED', 'Key generation failed');
    own.privateKey ??= fromBigInt(BigInt.asUintN(secretBits, toBigInt(native.random(undefined, (secretBits >> 3) + 1))) | (1n << BigInt(secretBits - 1)));
    own.publicKey = native.power(fromBigInt(generator), own.privateKey, fromBigInt(prime));
    return this.getPublicKey(encoding);
  },
  computeSecret(key, inputEncoding, outputEncoding) {
    const bytes = toBytes(key, 'key', inputEncoding);
    const { prime, privateKey } = this[state];
    const other = toBigInt(bytes);
    if (other < 2n || other > prime - 2n) throw failure('ERR_CRYPTO_INVALID_KEYLEN', `Supplied key is too ${other < 2n ? 'small' : 'large'}`);
    if (privateKey === undefined) throw coded(Error, 'ERR_CRYPTO_INVALID_STATE', 'Cannot compute shared secret without a private key');
    return shown(native.power(bytes, privateKey, fromBigInt(prime)), outputEncoding);
  },
  getPrime(encoding) {
    return shown(fromBigInt(this[state].prime), encoding);
  },
  getGenerator(encoding) {
    return shown(fromBigInt(this[state].generator), encoding);
  },
  getPublicKey(encoding) {
    return shown(known(this[state].publicKey, 'public'), encoding);
  },
  getPrivateKey(encoding) {
    return shown(known(this[state].privateKey, 'private'), encoding);
  },
};
for (const Class of [DiffieHellman, DiffieHellmanGroup]) Object.defineProperties(Class.prototype, Object.getOwnPropertyDescriptors(shared));

for (const [method, field] of [['setPublicKey', 'publicKey'], ['setPrivateKey', 'privateKey']]) {
  DiffieHellman.prototype[method] = function (key, encoding) {
    this[state][field] = Buffer.from(toBytes(key, 'key', encoding));
    return this;
  };
}

const getDiffieHellman = (name) => new DiffieHellmanGroup(name);

module.exports = {
  DiffieHellman, DiffieHellmanGroup, getDiffieHellman,
  createDiffieHellman: (...args) => new DiffieHellman(...args),
  createDiffieHellmanGroup: getDiffieHellman,
};
