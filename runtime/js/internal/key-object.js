// `crypto.KeyObject`.
//
// What one holds is its material. That of a secret key is its bytes. That of the others is `{ handle, kind, parts,
// restrictions }`, as `runtime/crypto/src/key.rs` describes. A public key may share the material of its private one.
'use strict';

const { equalInConstantTime } = binding('crypto');
const { isLoaded } = binding('process');
const { Buffer } = require('buffer');
const { isBytes, toBigInt, toBytes } = require('internal/crypto/common');
const { checkOneOf, checkOptions, coded, invalidType, invalidValue } = require('internal/errors');

const formats = () => require('internal/crypto/key-formats');
let materialOf;
let isKeyObject;

class KeyObject {
  #type;
  #material;

  static {
    materialOf = (key) => key.#material;
    isKeyObject = (value) => typeof value === 'object' && value !== null && #type in value;
  }

  constructor(type, material) {
    if (type !== 'secret' && type !== 'public' && type !== 'private') throw invalidValue('type', type);
    if (typeof material !== 'object' || material === null) throw invalidType('handle', 'of type object', material);
    this.#type = type;
    this.#material = material;
  }

  static from(key) {
    if (!isCryptoKey(key)) throw invalidType('key', 'an instance of CryptoKey', key);
    return unwrap(key);
  }

  get type() {
    return this.#type;
  }

  equals(other) {
    if (!isKeyObject(other)) throw invalidType('otherKeyObject', 'an instance of KeyObject', other);
    const own = flatten(this);
    const theirs = flatten(other);
    return this.#type === other.#type && own.length === theirs.length && equalInConstantTime(own, theirs);
  }

  toCryptoKey(algorithm, isExtractable, usages) {
    return require('internal/webcrypto/subtle').fromKeyObject(this, algorithm, isExtractable, usages);
  }
}
Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, { value: 'KeyObject', configurable: true });

class SecretKeyObject extends KeyObject {
  get symmetricKeySize() {
    return materialOf(this).length;
  }

  export(options) {
    const format = checkOneOf(checkOptions(options).format, 'options.format', [undefined, 'buffer', 'jwk']);
    return format === 'jwk' ? { kty: 'oct', k: materialOf(this).toString('base64url') } : Buffer.from(materialOf(this));
  }
}

const isRsa = (kind) => kind === 'rsa' || kind === 'rsa-pss';
/** A curve of ECDSA is a kind of its own. */
const typeOfKind = (kind) => (isRsa(kind) || kind.endsWith('25519') ? kind : 'ec');

class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType() {
    return typeOfKind(materialOf(this).kind);
  }

  get asymmetricKeyDetails() {
    const { kind, parts, restrictions } = materialOf(this);
    if (!isRsa(kind)) return typeOfKind(kind) === 'ec' ? { namedCurve: kind } : {};
    const details = { modulusLength: parts[0].length * 8 + 24 - Math.clz32(parts[0][0]), publicExponent: toBigInt(parts[1]) };
    return restrictions ? { ...details, hashAlgorithm: restrictions[0], mgf1HashAlgorithm: restrictions[1], saltLength: restrictions[2] } : details;
  }

  export(options) {
    return formats().writerOf(options, this.type, this.asymmetricKeyType, 'options')(materialOf(this));
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

const CLASSES = { secret: SecretKeyObject, public: PublicKeyObject, private: PrivateKeyObject };
const createKey = (type, material) => new CLASSES[type](type, material);
const toMaterial = ([handle, kind, parts, restrictions]) => ({ handle, kind, parts, restrictions });

const isCryptoKey = (value) => isLoaded('internal/webcrypto/key') && require('internal/webcrypto/key').isCryptoKey(value);
/** The KeyObject inside a CryptoKey. Anything else stays as it is. */
const unwrap = (key) => (isCryptoKey(key) ? require('internal/webcrypto/key').slotsOf(key).keyObject : key);

function wrongKeyType(key, expected) {
  return coded(TypeError, 'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE', `Invalid key object type ${key.type}, expected ${expected}.`);
}

function toSecret(given, encoding, name = 'key') {
  if (typeof given === 'string' || isBytes(given)) return toBytes(given, name, encoding);
  const key = unwrap(given);
  if (!isKeyObject(key)) throw invalidType(name, 'of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey', key);
  if (key.type !== 'secret') throw wrongKeyType(key, 'secret');
  return materialOf(key);
}

const labelOf = (type) => `${type.toUpperCase()} KEY`;
/** All of a key, as bytes. */
const flatten = (key) => (key.type === 'secret' ? materialOf(key) : binding('keys').encode(materialOf(key).handle, labelOf(key.type)));

/** Plain data from which `revive` makes the same KeyObject or CryptoKey. */
function describe(given) {
  const key = unwrap(given);
  const web = key === given ? undefined : require('internal/webcrypto/key').slotsOf(given);
  return [key.type, flatten(key).toString('latin1'), web && [web.algorithm, web.extractable, web.usages]];
}

function revive([type, text, web]) {
  const bytes = Buffer.from(text, 'latin1');
  const key = createKey(type, type === 'secret' ? bytes : toMaterial(binding('keys').decode(labelOf(type), bytes)));
  return web ? require('internal/webcrypto/key').createCryptoKey(key, ...web) : key;
}

module.exports = {
  KeyObject, createKey, describe, isCryptoKey, isKeyObject, isRsa, materialOf, revive, toMaterial, toSecret, typeOfKind, unwrap, wrongKeyType,
  createSecretKey: (key, encoding) => createKey('secret', Buffer.from(toBytes(key, 'key', encoding))),
  createPublicKey: (key) => createKey('public', formats().readKey(key, 'public', true)),
  createPrivateKey: (key) => createKey('private', formats().readKey(key, 'private', true)),
};
