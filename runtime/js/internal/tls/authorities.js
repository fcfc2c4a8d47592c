// The authorities that a context trusts when it names none.
'use strict';

const native = binding('tls');
const { Buffer } = require('buffer');
const { checkType, coded, invalidType, invalidValue, notImplemented } = require('internal/errors');

/** Those of NODE_EXTRA_CA_CERTS, and those that `setDefaultCACertificates` has put in the place of all others. */
let extra;
let replacement;

function toText(part, name) {
  if (typeof part === 'string') return part;
  if (!ArrayBuffer.isView(part)) throw invalidType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', part);
  return Buffer.from(part.buffer, part.byteOffset, part.byteLength).toString('latin1');
}

function readExtra() {
  const path = binding('process').getEnv('NODE_EXTRA_CA_CERTS');
  try {
    return native.readAuthorities(path ? require('fs').readFileSync(path, 'latin1') : '');
  } catch (error) {
    require('process').emitWarning(`Ignoring extra certs from \`${path}\`, load failed: ${error.message}`);
    return native.readAuthorities('');
  }
}

const extraAuthorities = () => (extra ??= readExtra());

/** For the option `ca`: the `lists` that are trusted, and whether the bundled authorities are too. An empty `ca` trusts none. */
function chooseAuthorities(ca) {
  if (ca) return { lists: [ca].flat().map((part) => native.readAuthorities(toText(part, 'options.ca'))), withBundled: false };
  return { lists: [replacement ?? extraAuthorities()], withBundled: replacement === undefined };
}

const toPem = (bytes) => `-----BEGIN CERTIFICATE-----\n${bytes.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----`;
const list = (authorities) => native.listAuthorities(authorities).map(toPem);

function getCACertificates(type = 'default') {
  if (checkType(type, 'type', 'string') === 'system') throw notImplemented("tls.getCACertificates('system')");
  if (type === 'bundled') return Object.freeze(list(undefined));
  if (type === 'extra') return Object.freeze(list(extraAuthorities()));
  if (type !== 'default') throw invalidValue('type', type);
  return Object.freeze([...new Set(replacement ? list(replacement) : [...list(undefined), ...list(extraAuthorities())])]);
}

function setDefaultCACertificates(certificates) {
  if (!Array.isArray(certificates)) throw invalidType('certs', 'an instance of Array', certificates);
  const authorities = native.readAuthorities(certificates.map((part, index) => toText(part, `certs[${index}]`)).join('\n'));
  if (certificates.length > 0 && list(authorities).length === 0) {
    throw coded(Error, 'ERR_CRYPTO_OPERATION_FAILED', 'No valid certificates found in the provided array');
  }
  replacement = authorities;
}

module.exports = { chooseAuthorities, getCACertificates, setDefaultCACertificates, toText };
