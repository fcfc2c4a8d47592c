// Finding and testing primes.
'use strict';

const native = binding('crypto');
const { MAX_SIZE, checkCallback, converting, fromBigInt, isBytes, toArrayBuffer, toBigInt } = require('internal/crypto/common');
const { checkInteger, checkOptions, invalidType, notImplemented, outOfRange } = require('internal/errors');

function toDigits(number, name) {
  if (isBytes(number)) return number;
  if (typeof number !== 'bigint') throw invalidType(name, 'of type bigint or an instance of ArrayBuffer, TypedArray, Buffer, or DataView', number);
  if (number < 0n) throw outOfRange(name, '>= 0', number);
  return fromBigInt(number);
}

function generate(callback, size, options) {
  const { safe, bigint, add, rem } = checkOptions(options, { safe: 'boolean', bigint: 'boolean' });
  if (rem !== undefined) toDigits(rem, 'options.rem');
  if (add !== undefined && toDigits(add, 'options.add')) throw notImplemented('The option add of crypto.generatePrime');
  return converting(callback, bigint ? toBigInt : toArrayBuffer, native.randomPrime, size, safe);
}

/** The test is Baillie-PSW, which no known composite passes, so there is no number of rounds to choose. */
function check(callback, digits, options) {
  checkInteger(checkOptions(options).checks ?? 0, 'options.checks', 0, MAX_SIZE);
  return native.isPrime(callback, digits, false);
}

const checkSize = (size) => checkInteger(size, 'size', 1, MAX_SIZE);

module.exports = {
  generatePrimeSync: (size, options) => generate(undefined, checkSize(size), options),
  generatePrime(size, options, callback = options) {
    checkSize(size);
    generate(checkCallback(callback), size, callback === options ? undefined : options);
  },
  checkPrimeSync: (candidate, options) => check(undefined, toDigits(candidate, 'candidate'), options),
  checkPrime(candidate, options, callback = options) {
    const digits = toDigits(candidate, 'candidate');
    check(checkCallback(callback), digits, callback === options ? undefined : options);
  },
};
