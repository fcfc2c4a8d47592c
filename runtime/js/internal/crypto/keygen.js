// New keys.
'use strict';

const native = binding('keys');
const { MAX_SIZE, checkCallback, checkHash, converting } = require('internal/crypto/common');
const { checkCurve } = require('internal/crypto/jwk');
const { writerOf } = require('internal/crypto/key-formats');
const { checkInteger, checkObject, checkOneOf, checkType, invalidValue, notImplemented } = require('internal/errors');
const { createKey, toMaterial } = require('internal/key-object');

const MAX_UINT32 = 2 ** 32 - 1;
const MOST_SALT = 255;
const OTHER_TYPES = /^(dsa|dh|ed448|x448|ml-dsa-\d+|ml-kem-\d+|slh-dsa-.*)$/;

function restrictionsOf({ hashAlgorithm, mgf1HashAlgorithm, saltLength }) {
  if (hashAlgorithm === undefined && mgf1HashAlgorithm === undefined && saltLength === undefined) return undefined;
  if (saltLength !== undefined) checkInteger(saltLength, 'options.saltLength', 0, MAX_SIZE);
  if (saltLength > MOST_SALT) throw notImplemented(`A key of RSA-PSS whose salt has over ${MOST_SALT} bytes`);
  const hash = checkHash(hashAlgorithm === undefined ? 'sha1' : hashAlgorithm, 'options.hashAlgorithm');
  const maskHash = mgf1HashAlgorithm === undefined ? hash : checkHash(mgf1HashAlgorithm, 'options.mgf1HashAlgorithm');
  return [hash.name, maskHash.name, saltLength ?? hash.size];
}

/** The arguments of the binding. */
function recipeOf(type, options) {
  if (type === 'ed25519' || type === 'x25519') return [type];
  if (type === 'rsa' || type === 'rsa-pss') {
    const bits = checkInteger(checkObject(options, 'options').modulusLength, 'options.modulusLength', 0, MAX_UINT32);
    const exponent = checkInteger(options.publicExponent ?? 0x10001, 'options.publicExponent', 0, MAX_UINT32);
    return [type, type === 'rsa' ? undefined : restrictionsOf(options), bits, exponent];
  }
  if (type !== 'ec') throw OTHER_TYPES.test(type) ? notImplemented(`The type of key '${type}'`) : invalidValue('type', type, 'must be a supported key type');
  const curve = checkType(checkObject(options, 'options').namedCurve, 'options.namedCurve', 'string');
  const { paramEncoding } = options;
  if (paramEncoding === 'explicit') throw notImplemented('A key with the explicit parameters of its curve');
  if (paramEncoding != null && paramEncoding !== 'named') throw invalidValue('options.paramEncoding', paramEncoding);
  return [checkCurve(curve)];
}

function generatePair(callback, type, options) {
  checkType(type, 'type', 'string');
  if (options !== undefined) checkObject(options, 'options');
  const [writePublic, writePrivate] = ['public', 'private'].map((side) => {
    const name = `options.${side}KeyEncoding`;
    const encoding = options?.[`${side}KeyEncoding`];
    if (encoding == null) return (material) => createKey(side, material);
    if (typeof encoding !== 'object') throw invalidValue(name, encoding);
    return writerOf(encoding, side, type, name);
  });
  const write = (made) => {
    const material = toMaterial(made);
    return { publicKey: writePublic(material), privateKey: writePrivate(material) };
  };
  return converting(callback, write, native.generate, ...recipeOf(type, options));
}

function generateKeyPair(type, options, callback = options) {
  checkCallback(callback);
  generatePair((error, pair) => (error ? callback(error) : callback(null, pair.publicKey, pair.privateKey)), type, callback === options ? undefined : options);
}

generateKeyPair[Symbol.for('nodejs.util.promisify.custom')] = (type, options) => new Promise((resolve, reject) => {
  generatePair((error, pair) => (error ? reject(error) : resolve(pair)), type, options);
});

function generateSecret(callback, type, options) {
  checkType(type, 'type', 'string');
  const { length } = checkObject(options, 'options');
  if (type === 'hmac') checkInteger(length, 'options.length', 8, MAX_SIZE);
  else if (type === 'aes') checkOneOf(length, 'options.length', [128, 192, 256]);
  else throw invalidValue('type', type, 'must be a supported key type');
  return converting(callback, (bytes) => createKey('secret', bytes), binding('crypto').random, length >> 3);
}

module.exports = {
  generateKeyPair,
  generateKeyPairSync: (type, options) => generatePair(undefined, type, options),
  generateKey: (type, options, callback = options) => generateSecret(checkCallback(callback), type, callback === options ? undefined : options),
  generateKeySync: (type, options) => generateSecret(undefined, type, options),
};
