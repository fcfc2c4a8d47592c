// Making, importing and exporting the keys of `crypto.subtle`. `row` is an algorithm, as `subtle.js` describes.
'use strict';

const native = binding('keys');
const { Buffer } = require('buffer');
const { toArrayBuffer } = require('internal/crypto/common');
const { readJwk, webNameOf } = require('internal/crypto/jwk');
const { createKey, materialOf, toMaterial } = require('internal/key-object');
const { createCryptoKey, refusal } = require('internal/webcrypto/key');
const { onPool } = require('internal/webcrypto/symmetric');

const DER_TYPES = { __proto__: null, spki: 'public', pkcs8: 'private' };

function checkUsages(row, usages, types) {
  const allowed = types.flatMap((type) => row.usages[type]);
  if (!usages.every((usage) => allowed.includes(usage))) throw refusal('Syntax', `Unsupported key usage for ${row.name} key`);
}

/** It keeps those of the usages that suit its type. */
function toCryptoKey(row, parameters, key, extractable, usages) {
  const algorithm = row.describe(parameters, key);
  const own = usages.filter((usage) => row.usages[key.type].includes(usage));
  if (row.isOnlyImported && extractable) throw refusal('Syntax', `${row.name} keys are not extractable`);
  if (own.length === 0 && key.type !== 'public') throw refusal('Syntax', `Usages cannot be empty when importing a ${key.type} key.`);
  return createCryptoKey(key, algorithm, extractable, own);
}

async function generate(row, parameters, extractable, usages) {
  checkUsages(row, usages, Object.keys(row.usages));
  if (row.usages.secret) {
    const bytes = binding('crypto').random(undefined, Math.ceil(row.length(parameters) / 8));
    if (usages.length === 0) throw refusal('Syntax', 'Usages cannot be empty when creating a key.');
    return toCryptoKey(row, parameters, createKey('secret', bytes), extractable, usages);
  }
  const material = toMaterial(await onPool(native.generate, row.kind(parameters), ...(row.recipe?.(parameters) ?? [])));
  if (!usages.some((usage) => row.usages.private.includes(usage))) throw refusal('Syntax', 'Usages cannot be empty when creating a key.');
  return {
    publicKey: toCryptoKey(row, parameters, createKey('public', material), true, usages),
    privateKey: toCryptoKey(row, parameters, createKey('private', material), extractable, usages),
  };
}

/** The type of key that a format holds for an algorithm, if it holds any. */
function typeIn(format, row) {
  if (row.usages.secret) return format === 'raw-secret' || (format === 'raw' && !row.hasNoPlainRaw) ? 'secret' : undefined;
  return (format === 'raw' || format === 'raw-public') && row.kty !== 'RSA' ? 'public' : DER_TYPES[format];
}

function checkJwk(row, parameters, jwk, extractable, usages) {
  const wrong = (message) => refusal('Data', message);
  if (jwk.kty === undefined) throw wrong('Invalid keyData');
  if (jwk.kty !== (row.kty ?? 'oct')) throw wrong('Invalid JWK "kty" Parameter');
  if (row.kty && row.kty !== 'RSA' && jwk.crv !== webNameOf(row.kind(parameters))) {
    throw wrong(row.kty === 'EC' ? 'JWK "crv" does not match the requested algorithm' : 'JWK "crv" Parameter and algorithm name mismatch');
  }
  if (usages.length > 0 && jwk.use !== undefined && jwk.use !== (row.sign ? 'sig' : 'enc')) throw wrong('Invalid JWK "use" Parameter');
  if (jwk.key_ops !== undefined) {
    const operations = Array.from(jwk.key_ops);
    if (new Set(operations).size < operations.length) throw wrong('Duplicate key operation');
    if (!usages.every((usage) => operations.includes(usage))) throw wrong('Key operations and usage mismatch');
  }
  if (jwk.ext === false && extractable) throw wrong('JWK "ext" Parameter and extractable mismatch');
}

function read(format, data, type, row, parameters) {
  if (type === 'secret') return format === 'jwk' ? Buffer.from(data.k, 'base64url') : data;
  if (format === 'jwk') return readJwk(data, type === 'private');
  return toMaterial(format in DER_TYPES ? native.decode(`${type.toUpperCase()} KEY`, data) : native.fromParts(row.kind(parameters), [data]));
}

function importKey(format, data, row, parameters, extractable, usages) {
  const isJwk = format === 'jwk' && !row.isOnlyImported;
  const type = isJwk ? (row.usages.secret ? 'secret' : data.d === undefined ? 'public' : 'private') : typeIn(format, row);
  if (type === undefined) throw refusal('NotSupported', `Unable to import ${row.name} using ${format} format`);
  checkUsages(row, usages, [type]);
  if (isJwk) checkJwk(row, parameters, data, extractable, usages);
  let key;
  try {
    key = createKey(type, read(format, data, type, row, parameters));
  } catch (error) {
    throw refusal('Data', 'Invalid keyData', error);
  }
  if (isJwk && data.alg !== undefined) {
    const algorithm = row.describe(parameters, key);
    const accepted = row.acceptedJwkAlgorithms?.(algorithm) ?? [row.jwkAlgorithm?.(algorithm) ?? data.alg];
    if (!accepted.includes(data.alg)) throw refusal('Data', 'JWK "alg" does not match the requested algorithm');
  }
  return toCryptoKey(row, parameters, key, extractable, usages);
}

function exportKey(format, row, { keyObject, algorithm, extractable, usages }) {
  if (row.isOnlyImported) throw refusal('NotSupported', `${row.name} key export is not supported`);
  if (!extractable) throw refusal('InvalidAccess', 'key is not extractable');
  const { type } = keyObject;
  if (format === 'jwk') {
    const alg = row.jwkAlgorithm?.(algorithm);
    return { key_ops: [...usages], ext: true, ...(alg && { alg }), ...keyObject.export({ format }) };
  }
  if (typeIn(format, row) !== type) {
    throw refusal(typeIn(format, row) ? 'InvalidAccess' : 'NotSupported', `Unable to export ${row.name} ${type} key using ${format} format`);
  }
  if (format in DER_TYPES) return toArrayBuffer(keyObject.export({ format: 'der', type: format }));
  return toArrayBuffer(type === 'secret' ? materialOf(keyObject) : materialOf(keyObject).parts[0]);
}

function adopt(key, row, parameters, extractable, usages) {
  if (!row.usages[key.type]) throw refusal('NotSupported', 'Unrecognized algorithm name');
  checkUsages(row, usages, [key.type]);
  return toCryptoKey(row, parameters, key, extractable, usages);
}

module.exports = { adopt, exportKey, generate, importKey };
