// WebIDL's conversions of what the methods of `crypto.subtle` are given. Bytes are copied, as the standard asks.
'use strict';

const { brandOf } = binding('values');
const { Buffer } = require('buffer');
const { asBuffer, isBytes } = require('internal/crypto/common');
const { coded } = require('internal/errors');
const { isCryptoKey, refusal } = require('internal/webcrypto/key');

const USAGES = ['encrypt', 'decrypt', 'sign', 'verify', 'deriveKey', 'deriveBits', 'wrapKey', 'unwrapKey'];
const KEM_USAGES = ['encapsulateBits', 'decapsulateBits', 'encapsulateKey', 'decapsulateKey'];
const FORMATS = ['raw', 'raw-public', 'raw-seed', 'raw-secret', 'raw-private', 'pkcs8', 'spki', 'jwk'];
const HASH_NAMES = ['SHA-1', 'SHA-256', 'SHA-384', 'SHA-512', 'SHA3-256', 'SHA3-384', 'SHA3-512'];

const wrongType = (name, problem, code = 'ERR_INVALID_ARG_TYPE') => coded(TypeError, code, `${name} ${problem}.`);
const unrecognized = () => refusal('NotSupported', 'Unrecognized algorithm name');

function bytes(value, name) {
  if (!isBytes(value)) throw wrongType(name, 'is not instance of ArrayBuffer, Buffer, TypedArray, or DataView');
  if (brandOf(value.buffer ?? value) === 'SharedArrayBuffer') throw wrongType(name, 'is a view on a SharedArrayBuffer, which is not allowed');
  return value.byteLength === 0 ? Buffer.alloc(0) : Buffer.from(asBuffer(value));
}

const unsigned = (bits) => (value, name) => {
  const number = Math.trunc(+value);
  if (!Number.isFinite(number)) throw wrongType(name, 'is not a finite number');
  if (number < 0 || number >= 2 ** bits) throw wrongType(name, `is outside the expected range of 0 to ${2 ** bits - 1}`, 'ERR_OUT_OF_RANGE');
  return number + 0;
};

function key(value, name) {
  if (!isCryptoKey(value)) throw wrongType(name, 'is not of type CryptoKey');
  return value;
}

const oneOf = (choices, type) => (value, name) => {
  const text = `${value}`;
  if (!choices.includes(text)) throw wrongType(name, `'${text}' is not a valid enum value of type ${type}`, 'ERR_INVALID_ARG_VALUE');
  return text;
};

function usages(value, name) {
  if (typeof value !== 'object' || !value?.[Symbol.iterator]) throw wrongType(name, 'cannot be converted to sequence');
  const all = [...USAGES, ...KEM_USAGES];
  const given = Array.from(value, (usage) => oneOf(all, 'KeyUsage')(usage, name));
  return all.filter((usage) => given.includes(usage));
}

/** The name of an algorithm, in capitals. */
function nameOf(algorithm) {
  if (Object(algorithm) !== algorithm) return `${algorithm}`.toUpperCase();
  const { name } = algorithm;
  if (name === undefined) throw wrongType('The algorithm', "cannot be converted to 'Algorithm' because 'name' is required", 'ERR_MISSING_OPTION');
  return `${name}`.toUpperCase();
}

function hash(value) {
  const name = nameOf(value);
  if (!HASH_NAMES.includes(name)) throw unrecognized();
  return { name };
}

const optional = (convert) => Object.assign((value, name) => convert(value, name), { isOptional: true });

/** Converts the members that `fields` names, each with its function. */
function convertFields(algorithm, name, fields = {}) {
  const converted = { name };
  for (const field of Object.keys(fields)) {
    const value = Object(algorithm) === algorithm ? algorithm[field] : undefined;
    if (value !== undefined) converted[field] = fields[field](value, `algorithm.${field}`);
    else if (!fields[field].isOptional) throw wrongType('The algorithm', `cannot be converted, because '${field}' is required in '${name}'`, 'ERR_MISSING_OPTION');
  }
  return converted;
}

module.exports = {
  HASH_NAMES, bytes, convertFields, hash, key, nameOf, optional, unrecognized, unsigned, usages, wrongType,
  format: oneOf(FORMATS, 'KeyFormat'),
  text: (value) => `${value}`,
};
