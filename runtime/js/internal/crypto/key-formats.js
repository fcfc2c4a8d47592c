// From the ways in which a program gives an asymmetric key to its material, and back.
'use strict';

const native = binding('keys');
const { Buffer } = require('buffer');
const { findCipher } = require('internal/crypto/cipher-names');
const { NOTHING, failure, isBytes, toBytes } = require('internal/crypto/common');
const { checkCurve, pointAs, readJwk, writeJwk } = require('internal/crypto/jwk');
const { readPem, writePem } = require('internal/crypto/pem');
const { checkObject, checkOneOf, checkType, coded, invalidType, invalidValue } = require('internal/errors');
const { isKeyObject, isRsa, materialOf, toMaterial, typeOfKind, unwrap, wrongKeyType } = require('internal/key-object');

/** Each structure's label in PEM. */
const LABELS = {
  public: { __proto__: null, spki: 'PUBLIC KEY', pkcs1: 'RSA PUBLIC KEY' },
  private: { __proto__: null, pkcs8: 'PRIVATE KEY', pkcs1: 'RSA PRIVATE KEY', sec1: 'EC PRIVATE KEY' },
};
const LOCKED = 'ENCRYPTED PRIVATE KEY';
const isData = (value) => typeof value === 'string' || isBytes(value);
const incompatible = (subject, problem) => coded(Error, 'ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS', `The selected key encoding ${subject} ${problem}.`);

function decode(label, der, passphrase) {
  if (label === 'CERTIFICATE') return decode(LABELS.public.spki, native.keyOfCertificate(der));
  const isLocked = label === LOCKED || (label === LABELS.private.pkcs8 && native.isLocked(der));
  return toMaterial(isLocked ? native.decode(LABELS.private.pkcs8, native.unlock(der, passphrase())) : native.decode(label, der));
}

/** A public key is taken from a private one only if there is nothing else. */
function readFromPem(bytes, type, passphrase) {
  const blocks = readPem(bytes.toString('latin1'));
  const find = (pattern) => blocks.find(({ label }) => pattern.test(label));
  const block = (type === 'public' ? (find(/PUBLIC KEY$/) ?? find(/^CERTIFICATE$/)) : undefined) ?? find(/PRIVATE KEY$/);
  if (block === undefined) throw failure('ERR_OSSL_UNSUPPORTED', 'unsupported');
  return decode(block.label, block.read(passphrase), passphrase);
}

function readFromDer(bytes, type, structure, passphrase) {
  const labels = (type === 'public' ? [LABELS.public, LABELS.private] : [LABELS.private]).map((table) => table[structure]).filter(Boolean);
  if (labels.length === 0) throw invalidValue('options.type', structure);
  try {
    return decode(labels[0], bytes, passphrase);
  } catch (error) {
    if (labels.length === 1) throw error;
    return decode(labels[1], bytes, passphrase);
  }
}

function readRaw(bytes, type, { format, asymmetricKeyType, namedCurve }) {
  if (type === 'private' && format === 'raw-public') throw invalidValue('format', format);
  checkOneOf(checkType(asymmetricKeyType, 'key.asymmetricKeyType', 'string'), 'key.asymmetricKeyType', ['ec', 'ed25519', 'x25519']);
  const kind = asymmetricKeyType === 'ec' ? checkCurve(checkType(namedCurve, 'key.namedCurve', 'string')) : asymmetricKeyType;
  return toMaterial(native.fromParts(kind, format === 'raw-public' ? [bytes] : [NOTHING, bytes]));
}

function fromKeyObject(key, type, isForNewKey) {
  if (isForNewKey && type === 'private') throw invalidType('key', 'of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView', key);
  const takesPublic = type === 'public' && !isForNewKey;
  if (key.type !== 'private' && !(takesPublic && key.type === 'public')) throw wrongKeyType(key, takesPublic ? 'private or public' : 'private');
  return materialOf(key);
}

/** `type` is the kind of key that is needed. A private key serves as a public one. */
function readKey(given, type, isForNewKey = false) {
  const isBare = isData(given) || isKeyObject(unwrap(given)) || typeof given !== 'object' || given === null;
  const options = isBare ? { key: given } : given;
  const key = unwrap(options.key);
  const name = isBare ? 'key' : 'key.key';
  const { format = 'pem', encoding, passphrase } = options;
  if (isKeyObject(key)) return fromKeyObject(key, type, isForNewKey);
  if (format === 'jwk') return readJwk(checkObject(key, name), type === 'private');
  if (!isData(key)) throw invalidType(name, 'of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey', key);
  const bytes = toBytes(key, name, encoding);
  if (format === 'raw-public' || format === 'raw-private') return readRaw(bytes, type, options);
  if (format !== 'pem' && format !== 'der') throw invalidValue('options.format', format);
  if (passphrase !== undefined && !isData(passphrase)) throw invalidValue('options.passphrase', passphrase);
  const askPassphrase = () => {
    if (passphrase !== undefined) return toBytes(passphrase, 'key.passphrase', encoding);
    if (format === 'der') throw coded(TypeError, 'ERR_MISSING_PASSPHRASE', 'Passphrase required for encrypted key');
    throw failure('ERR_OSSL_CRYPTO_INTERRUPTED_OR_CANCELLED', 'interrupted or cancelled');
  };
  return format === 'pem' ? readFromPem(bytes, type, askPassphrase) : readFromDer(bytes, type, options.type, askPassphrase);
}

function writeRaw({ kind, parts }, type, { format, type: form }) {
  if (isRsa(kind)) throw incompatible(format, 'cannot be used for RSA keys');
  return type === 'public' && typeOfKind(kind) === 'ec' ? pointAs(parts[0], form) : Buffer.from(parts[type === 'public' ? 0 : 1]);
}

/** Checks how a key is to be written, before there need be a key. It gives a function that writes its material. */
function writerOf(options, type, keyType, name) {
  const { format, type: structure, cipher: cipherName, passphrase, encoding } = checkObject(options, name);
  if (format === `raw-${type}`) return (material) => writeRaw(material, type, options);
  if (format === 'jwk') {
    if (passphrase !== undefined && type === 'private') throw incompatible('jwk', 'does not support encryption');
    return (material) => writeJwk(material, type === 'private');
  }
  if (format !== 'pem' && format !== 'der') throw invalidValue(`${name}.format`, format);
  const label = typeof structure === 'string' && LABELS[type][structure];
  if (!label) throw invalidValue(`${name}.type`, structure);
  if (structure === 'pkcs1' && keyType !== 'rsa') throw incompatible('pkcs1', 'can only be used for RSA keys');
  if (structure === 'sec1' && keyType !== 'ec') throw incompatible('sec1', 'can only be used for EC keys');
  let cipher;
  let secret;
  if (type === 'private' && (cipherName != null || passphrase !== undefined)) {
    if (typeof cipherName !== 'string') throw invalidValue(`${name}.cipher`, cipherName);
    if (format === 'der' && structure !== 'pkcs8') throw incompatible(structure, 'does not support encryption');
    if (!isData(passphrase)) throw invalidValue(`${name}.passphrase`, passphrase);
    cipher = findCipher(cipherName);
    secret = toBytes(passphrase, 'passphrase', encoding);
    if (cipher === undefined) throw failure('ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
  }
  return (material) => {
    const der = native.encode(material.handle, label);
    if (cipher === undefined || structure !== 'pkcs8') return format === 'der' ? der : writePem(label, der, cipher, secret);
    const locked = native.lock(der, cipher.name, secret);
    return format === 'der' ? locked : writePem(LOCKED, locked);
  };
}

module.exports = { readKey, writerOf };
