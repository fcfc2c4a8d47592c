// The authorities that a context trusts when it names none.
'use strict';

const native = binding('tls');
const { getEnv, option } = binding('process');
const { Buffer } = require('buffer');
const { checkType, coded, invalidType, invalidValue } = require('internal/errors');

/** Those of NODE_EXTRA_CA_CERTS, and those that `setDefaultCACertificates` has put in the place of all others. */
let extra;
let replacement;
let system;
/** What `getCACertificates` has given, by type. */
const listed = new Map();

function toText(part, name) {
  if (typeof part === 'string') return part;
  if (!ArrayBuffer.isView(part)) throw invalidType(name, 'of type string or an instance of Buffer, TypedArray, or DataView', part);
  return Buffer.from(part.buffer, part.byteOffset, part.byteLength).toString('latin1');
}

function readExtra() {
  const path = getEnv('NODE_EXTRA_CA_CERTS');
  try {
    return native.readAuthorities(path ? require('fs').readFileSync(path, 'latin1') : '');
  } catch (error) {
    require('process').emitWarning(`Ignoring extra certs from \`${path}\`, load failed: ${error.message}`);
    return native.readAuthorities('');
  }
}

const extraAuthorities = () => (extra ??= readExtra());

const systemAuthorities = () => (system ??= native.readSystemAuthorities());
const usesSystem = () => option('use-system-ca') || (getEnv('NODE_USE_SYSTEM_CA') === '1' && !require('process').execArgv.includes('--no-use-system-ca'));

/** For the option `ca`: the `lists` that are trusted, and whether the bundled authorities are too. An empty `ca` trusts none. */
function chooseAuthorities(ca) {
  if (ca) return { lists: [ca].flat().map((part) => native.readAuthorities(toText(part, 'options.ca'))), withBundled: false };
  if (replacement !== undefined) return { lists: [replacement], withBundled: false };
  return { lists: usesSystem() ? [systemAuthorities(), extraAuthorities()] : [extraAuthorities()], withBundled: true };
}

const toPem = (bytes) => `-----BEGIN CERTIFICATE-----\n${bytes.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----`;
const list = (authorities) => native.listAuthorities(authorities).map(toPem);

const LISTERS = {
  __proto__: null,
  bundled: () => list(undefined),
  extra: () => list(extraAuthorities()).map((pem) => `${pem}\n`),
  system: () => list(systemAuthorities()).map((pem) => `${pem}\n`),
  default() {
    if (replacement !== undefined) return [...new Set(list(replacement))];
    return ['bundled', ...(usesSystem() ? ['system'] : []), 'extra'].flatMap((type) => getCACertificates(type));
  },
};

function getCACertificates(type = 'default') {
  if (!(checkType(type, 'type', 'string') in LISTERS)) throw invalidValue('type', type);
  if (!listed.has(type)) listed.set(type, Object.freeze(LISTERS[type]()));
  return listed.get(type);
}

function setDefaultCACertificates(certificates) {
  if (!Array.isArray(certificates)) throw invalidType('certs', 'an instance of Array', certificates);
  const texts = certificates.map((part, index) => {
    if (typeof part !== 'string' && !ArrayBuffer.isView(part)) throw invalidType(`certs[${index}]`, 'of type string or an instance of ArrayBufferView', part);
    return toText(part);
  });
  const pem = texts.join('\n');
  const authorities = native.readAuthorities(pem);
  const count = native.listAuthorities(authorities).length;
  if (count < pem.split('-----BEGIN CERTIFICATE-----').length - 1) throw coded(Error, 'ERR_OSSL_PEM_ASN1_LIB', 'One of the certificates cannot be read');
  if (certificates.length > 0 && count === 0) throw coded(Error, 'ERR_CRYPTO_OPERATION_FAILED', 'No valid certificates found in the provided array');
  replacement = authorities;
  listed.delete('default');
}

module.exports = { chooseAuthorities, getCACertificates, setDefaultCACertificates, toPem, toText };
