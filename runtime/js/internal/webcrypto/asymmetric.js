// The algorithms of `crypto.subtle` whose keys come in pairs. `subtle.js` describes a row.
'use strict';

const native = binding('keys');
const { NOTHING, toBigInt } = require('internal/crypto/common');
const { KINDS } = require('internal/crypto/jwk');
const { materialOf } = require('internal/key-object');
const { RSA_PKCS1_OAEP_PADDING } = require('internal/crypto/constants');
const { refusal, slotsOf } = require('internal/webcrypto/key');
const { bytes, hash, key: cryptoKey, optional, text, unsigned } = require('internal/webcrypto/parameters');
const { hashName, onPool } = require('internal/webcrypto/symmetric');

const SIGNING = { public: ['verify'], private: ['sign'] };
const AGREEING = { public: [], private: ['deriveKey', 'deriveBits'] };
/** The JWK of ECDSA names the size of its usual hash. */
const CURVES = { __proto__: null, 'P-256': 'ES256', 'P-384': 'ES384', 'P-521': 'ES512' };

/** `schemeOf(parameters, the key's algorithm)` gives the hash, and for PSS the length of the salt. */
function signing(schemeOf) {
  const argumentsOf = (parameters, key, data, algorithm) => {
    const [digest, saltLength] = schemeOf(parameters, algorithm);
    if (saltLength >= 2 ** 31) throw refusal('Operation', 'The salt is too long');
    return [materialOf(key).handle, data, false, digest && hashName(digest), saltLength !== undefined, saltLength, false];
  };
  return {
    usages: SIGNING,
    sign: (...args) => onPool(native.sign, ...argumentsOf(...args)),
    verify: (parameters, key, data, algorithm, signature) => onPool(native.verify, ...argumentsOf(parameters, key, data, algorithm), signature),
  };
}

const agreeing = {
  usages: AGREEING,
  async deriveBits(parameters, key, length, algorithm) {
    const other = slotsOf(parameters.public);
    if (other.keyObject.type !== 'public') throw refusal('InvalidAccess', 'algorithm.public must be a public key');
    if (other.algorithm.name !== algorithm.name) throw refusal('InvalidAccess', 'key algorithm mismatch');
    if (other.algorithm.namedCurve !== algorithm.namedCurve) throw refusal('InvalidAccess', 'Named curve mismatch');
    const secret = await onPool(native.agree, materialOf(key).handle, materialOf(other.keyObject).handle);
    if (length === null) return secret;
    if (length > secret.length * 8) throw refusal('Operation', 'derived bit length is too small');
    if (length % 8 !== 0) secret[length >> 3] &= 0xff00 >> length % 8;
    return secret.subarray(0, Math.ceil(length / 8));
  },
};

function checkKind(key, kind) {
  if (materialOf(key).kind !== kind) throw refusal('Data', 'Invalid key type');
}

const rsa = (name, jwkName, fields, operations) => ({
  name,
  kty: 'RSA',
  fields: { generateKey: { hash, modulusLength: unsigned(32), publicExponent: bytes }, importKey: { hash }, ...fields },
  kind: () => 'rsa',
  recipe({ modulusLength, publicExponent }) {
    const exponent = toBigInt(publicExponent);
    if (exponent >= 2n ** 32n) throw refusal('Operation', 'The publicExponent must be equivalent to an unsigned 32-bit value');
    return [undefined, modulusLength, Number(exponent)];
  },
  jwkAlgorithm: (algorithm) => (algorithm.hash.name.startsWith('SHA3') ? undefined : jwkName(algorithm.hash.name.slice('SHA-'.length))),
  describe(parameters, key) {
    checkKind(key, 'rsa');
    return { name, modulusLength: key.asymmetricKeyDetails.modulusLength, publicExponent: new Uint8Array(materialOf(key).parts[1]), hash: parameters.hash };
  },
  ...operations,
});

const oaep = (job) => ({ label = NOTHING }, key, data, algorithm) => {
  return onPool(job, materialOf(key).handle, key.type === 'private', data, RSA_PKCS1_OAEP_PADDING, hashName(algorithm.hash), label);
};

function namedCurve(value) {
  if (!(text(value) in CURVES)) throw refusal('NotSupported', 'Unrecognized namedCurve');
  return text(value);
}

const elliptic = (name, fields, operations) => ({
  name,
  kty: 'EC',
  fields: { generateKey: { namedCurve }, importKey: { namedCurve }, ...fields },
  kind: (parameters) => KINDS[parameters.namedCurve],
  acceptedJwkAlgorithms: (algorithm) => (name === 'ECDSA' ? [CURVES[algorithm.namedCurve]] : undefined),
  describe(parameters, key) {
    if (key.asymmetricKeyType !== 'ec') throw refusal('Data', 'Invalid key type');
    if (materialOf(key).kind !== KINDS[parameters.namedCurve]) throw refusal('Data', 'Named curve mismatch');
    return { name, namedCurve: parameters.namedCurve };
  },
  ...operations,
});

const octetPair = (name, fields, operations) => ({
  name,
  kty: 'OKP',
  fields,
  kind: () => KINDS[name],
  describe(_, key) {
    checkKind(key, KINDS[name]);
    return { name };
  },
  ...operations,
});

const bothWays = (fields) => ({ sign: fields, verify: fields });
const LABELLED = { label: optional(bytes) };
const WITH_PUBLIC = { deriveBits: { public: cryptoKey } };

exports.ROWS = [
  rsa('RSASSA-PKCS1-v1_5', (bits) => `RS${bits}`, {}, signing((_, algorithm) => [algorithm.hash])),
  rsa('RSA-PSS', (bits) => `PS${bits}`, bothWays({ saltLength: unsigned(32) }), signing(({ saltLength }, algorithm) => [algorithm.hash, saltLength])),
  rsa('RSA-OAEP', (bits) => (bits === '1' ? 'RSA-OAEP' : `RSA-OAEP-${bits}`), { encrypt: LABELLED, decrypt: LABELLED }, {
    usages: { public: ['encrypt', 'wrapKey'], private: ['decrypt', 'unwrapKey'] },
    encrypt: oaep(native.encrypt),
    decrypt: oaep(native.decrypt),
  }),
  elliptic('ECDSA', bothWays({ hash }), signing((parameters) => [parameters.hash])),
  elliptic('ECDH', WITH_PUBLIC, agreeing),
  octetPair('Ed25519', {}, { ...signing(() => []), jwkAlgorithm: () => 'Ed25519', acceptedJwkAlgorithms: () => ['Ed25519', 'EdDSA'] }),
  octetPair('X25519', WITH_PUBLIC, agreeing),
];
