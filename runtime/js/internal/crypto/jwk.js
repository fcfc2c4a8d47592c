// Asymmetric keys as JSON Web Keys (RFC 7518 and 8037), and the names of curves.
'use strict';

const native = binding('keys');
const { Buffer } = require('buffer');
const { checkOneOf, checkType, coded, notImplemented } = require('internal/errors');
const { toMaterial, typeOfKind } = require('internal/key-object');

const RSA_PARTS = ['n', 'e', 'd', 'p', 'q', 'dp', 'dq', 'qi'];
/** The kind of each curve, by its name on the web. */
const KINDS = { __proto__: null, 'P-256': 'prime256v1', secp256k1: 'secp256k1', 'P-384': 'secp384r1', 'P-521': 'secp521r1', Ed25519: 'ed25519', X25519: 'x25519' };
const UNCOMPRESSED = Buffer.of(4);
/** OpenSSL has these too. */
const OTHER_CURVES = /^(sec[pt]\d+[kr]\d|prime\d+v\d|brainpoolP\d+[rt]1|c2[pt]nb\d+\w\d|wap-wsg-.*|Oakley-.*|SM2|[PKB]-\d{3})$/;

const webNameOf = (kind) => Object.keys(KINDS).find((name) => KINDS[name] === kind);
const getCurves = () => Object.values(KINDS).filter((kind) => typeOfKind(kind) === 'ec').sort();

/** The kind of a curve of ECDSA, by either of its names. */
function checkCurve(name) {
  const kind = KINDS[name] ?? name;
  if (getCurves().includes(kind)) return kind;
  throw OTHER_CURVES.test(name) ? notImplemented(`The curve ${name}`) : coded(TypeError, 'ERR_CRYPTO_INVALID_CURVE', 'Invalid EC curve name');
}

function partsOf(jwk, isPrivate) {
  const part = (name) => Buffer.from(checkType(jwk[name], `key.${name}`, 'string'), 'base64url');
  if (checkOneOf(checkType(jwk.kty, 'key.kty', 'string'), 'key.kty', ['RSA', 'EC', 'OKP']) === 'RSA') {
    return ['rsa', RSA_PARTS.slice(0, isPrivate ? undefined : 2).map(part)];
  }
  if (jwk.crv === 'Ed448' || jwk.crv === 'X448') throw notImplemented(`A key of ${jwk.crv}`);
  const curves = Object.keys(KINDS).filter((name) => name.endsWith('25519') === (jwk.kty === 'OKP'));
  const kind = KINDS[checkOneOf(checkType(jwk.crv, 'key.crv', 'string'), 'key.crv', curves)];
  const point = jwk.kty === 'OKP' ? part('x') : Buffer.concat([UNCOMPRESSED, part('x'), part('y')]);
  return [kind, isPrivate ? [point, part('d')] : [point]];
}

function readJwk(jwk, isPrivate) {
  const [kind, parts] = partsOf(jwk, isPrivate);
  try {
    return toMaterial(native.fromParts(kind, parts));
  } catch {
    throw coded(TypeError, 'ERR_CRYPTO_INVALID_JWK', `Invalid JWK ${jwk.kty} key`);
  }
}

function writeJwk({ kind, parts }, isPrivate) {
  const text = (bytes) => bytes.toString('base64url');
  if (kind === 'rsa-pss') throw coded(Error, 'ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE', 'Unsupported JWK Key Type.');
  if (kind === 'rsa') return Object.fromEntries([['kty', 'RSA'], ...parts.slice(0, isPrivate ? undefined : 2).map((part, index) => [RSA_PARTS[index], text(part)])]);
  const [point] = parts;
  const secret = isPrivate && { d: text(parts[1]) };
  if (typeOfKind(kind) !== 'ec') return { crv: webNameOf(kind), ...secret, x: text(point), kty: 'OKP' };
  const middle = (point.length + 1) / 2;
  return { kty: 'EC', x: text(point.subarray(1, middle)), y: text(point.subarray(middle)), crv: webNameOf(kind), ...secret };
}

/** From an uncompressed point. The other forms tell by their first byte whether `y` is odd. */
function pointAs(point, form = 'uncompressed') {
  if (form === 'uncompressed') return Buffer.from(point);
  if (form !== 'compressed' && form !== 'hybrid') throw coded(TypeError, 'ERR_CRYPTO_ECDH_INVALID_FORMAT', `Invalid ECDH format: ${form}`);
  const bytes = Buffer.from(form === 'hybrid' ? point : point.subarray(0, (point.length + 1) / 2));
  bytes[0] = (form === 'hybrid' ? 6 : 2) | (point.at(-1) & 1);
  return bytes;
}

module.exports = { KINDS, checkCurve, getCurves, pointAs, readJwk, webNameOf, writeJwk };
