// `crypto.X509Certificate`.
'use strict';

const { canonical, family } = binding('net');
const native = binding('tls');
const { Buffer } = require('buffer');
const { checkOneOf, checkOptions, checkType, coded, invalidType, invalidValue, notImplemented } = require('internal/errors');
const { toPem, toText } = require('internal/tls/authorities');
const { readCertificate } = require('internal/tls/certificate');

/** By identifier: OpenSSL's name for a signature's algorithm, and its hash. */
const SIGNATURES = {
  '__proto__': null,
  '1.2.840.113549.1.1.5': ['sha1WithRSAEncryption', 'sha1'],
  '1.2.840.113549.1.1.11': ['sha256WithRSAEncryption', 'sha256'],
  '1.2.840.113549.1.1.12': ['sha384WithRSAEncryption', 'sha384'],
  '1.2.840.113549.1.1.13': ['sha512WithRSAEncryption', 'sha512'],
  '1.2.840.10045.4.1': ['ecdsa-with-SHA1', 'sha1'],
  '1.2.840.10045.4.3.2': ['ecdsa-with-SHA256', 'sha256'],
  '1.2.840.10045.4.3.3': ['ecdsa-with-SHA384', 'sha384'],
  '1.2.840.10045.4.3.4': ['ecdsa-with-SHA512', 'sha512'],
  '1.3.101.112': ['ED25519', null],
};
const CHECK_TYPES = { wildcards: 'boolean', partialWildcards: 'boolean', multiLabelWildcards: 'boolean', singleLabelSubdomains: 'boolean' };
const DER_SEQUENCE = 0x30;

/** No value can pass for another line, or for another part of a name. */
function escape(text) {
  const inHex = (character) => `\\${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return text.replace(/[,+"\\<>;]|^[# ]| $/g, '\\$&').replace(/[^ -~\x80-\uffff]/g, inHex);
}

const toLines = (pairs) => pairs.map(([name, value]) => `${name}=${escape(value)}`).join('\n') || undefined;

function toDer(given) {
  const text = toText(given, 'buffer');
  const [first] = native.listAuthorities(native.readAuthorities(text));
  if (first === undefined && text.charCodeAt(0) !== DER_SEQUENCE) throw coded(Error, 'ERR_OSSL_PEM_NO_START_LINE', 'no start line');
  return first ?? Buffer.from(text, 'latin1');
}

function checkName(name, label) {
  if (checkType(name, label, 'string').includes('\0')) throw invalidValue(label, name, 'must be a string without null bytes');
  return name;
}

/** A star stands for all or a part of the first label, of a pattern that has three or more. */
function matchesHost(pattern, host, { wildcards = true, partialWildcards = true, multiLabelWildcards = false, singleLabelSubdomains = false }) {
  if (host[0] === '.') return pattern.endsWith(host) && !(singleLabelSubdomains && pattern.slice(0, -host.length).includes('.'));
  const [, prefix, suffix, rest] = /^(?!xn--)([^.*]*)\*([^.*]*)((?:\.[^.*]+){2,})$/.exec(pattern) ?? [];
  if (!wildcards || rest === undefined || (prefix && suffix)) return pattern === host;
  const isPartial = Boolean(prefix || suffix);
  if (isPartial && (!partialWildcards || host.startsWith('xn--'))) return false;
  const star = isPartial ? '[a-z\\d-]*' : multiLabelWildcards ? '[a-z\\d.-]+' : '[a-z\\d-]+';
  return new RegExp(`^${RegExp.escape(prefix)}${star}${RegExp.escape(suffix + rest)}$`).test(host);
}

function checkKey(key, name, type) {
  if (!(key instanceof require('crypto').KeyObject)) throw invalidType(name, 'an instance of KeyObject', key);
  if (key.type !== type) throw invalidValue(name, key);
  return key;
}

/** From the bytes of a certificate and of its issuers. */
let fromPath;

class X509Certificate {
  #facts;
  #issuer;
  #publicKey;

  static {
    fromPath = (path) => path.reduceRight((issuer, raw) => {
      const certificate = new X509Certificate(raw);
      certificate.#issuer = issuer;
      return certificate;
    }, undefined);
    const legacyNames = {
      ca: 'ca', fingerprint: 'fingerprint', fingerprint256: 'fingerprint256', fingerprint512: 'fingerprint512', keyUsage: 'ext_key_usage', raw: 'raw',
      serialNumber: 'serialNumber', subjectAltName: 'subjectaltname', validFrom: 'valid_from', validTo: 'valid_to',
    };
    for (const [name, legacyName] of Object.entries(legacyNames)) {
      Object.defineProperty(this.prototype, name, { configurable: true, get() { return this.#facts.certificate[legacyName]; } });
    }
  }

  constructor(buffer) {
    this.#facts = readCertificate(toDer(buffer));
  }

  get subject() {
    return toLines(this.#facts.subject);
  }

  get issuer() {
    return toLines(this.#facts.issuer);
  }

  get infoAccess() {
    return this.#facts.accessLines;
  }

  get issuerCertificate() {
    return this.#issuer;
  }

  get validFromDate() {
    return new Date(this.#facts.from);
  }

  get validToDate() {
    return new Date(this.#facts.to);
  }

  get signatureAlgorithm() {
    return SIGNATURES[this.signatureAlgorithmOid]?.[0];
  }

  get signatureAlgorithmOid() {
    return this.#facts.signing.algorithm;
  }

  get publicKey() {
    return (this.#publicKey ??= require('crypto').createPublicKey({ key: this.#facts.signing.ownKey, format: 'der', type: 'spki' }));
  }

  /** The alternative names of a `kind`, and the subject's `attribute` where the option `subject` lets that count. */
  #names(kind, attribute, options) {
    const { subject = 'default' } = checkOptions(options, CHECK_TYPES);
    checkOneOf(checkType(subject, 'options.subject', 'string'), 'options.subject', ['default', 'always', 'never']);
    const valuesOf = (pairs, wanted) => pairs.filter(([name]) => name === wanted).map(([, value]) => value);
    const names = valuesOf(this.#facts.names, kind);
    return subject === 'always' || (subject === 'default' && names.length === 0) ? [...names, ...valuesOf(this.#facts.subject, attribute)] : names;
  }

  checkHost(name, options = {}) {
    const host = checkName(name, 'name').toLowerCase();
    return this.#names('DNS', 'CN', options).find((pattern) => matchesHost(pattern.toLowerCase(), host, options));
  }

  checkEmail(email, options = {}) {
    const normal = (address) => address.replace(/@[^@]*$/, (domain) => domain.toLowerCase());
    const wanted = normal(checkName(email, 'email'));
    return this.#names('email', 'emailAddress', options).some((each) => normal(each) === wanted) ? email : undefined;
  }

  checkIP(ip, options = {}) {
    if (!family(checkName(ip, 'ip'))) throw invalidValue('ip', ip);
    return this.#names('IP Address', undefined, options).some((each) => canonical(each) === canonical(ip)) ? ip : undefined;
  }

  checkIssued(otherCert) {
    if (!(otherCert instanceof X509Certificate)) throw invalidType('otherCert', 'an instance of X509Certificate', otherCert);
    return native.namesAsIssuer(this.raw, otherCert.raw);
  }

  checkPrivateKey(pkey) {
    return require('crypto').createPublicKey(checkKey(pkey, 'pkey', 'private')).equals(this.publicKey);
  }

  verify(pkey) {
    const { algorithm, signed, signature } = this.#facts.signing;
    checkKey(pkey, 'pkey', 'public');
    if (!(algorithm in SIGNATURES)) throw notImplemented(`Verifying a certificate's signature of the algorithm ${algorithm}`);
    const [name, hash] = SIGNATURES[algorithm];
    const kind = name.includes('RSA') ? 'rsa' : name.startsWith('ecdsa') ? 'ec' : 'ed25519';
    return pkey.asymmetricKeyType === kind && require('crypto').verify(hash, signed, pkey, signature);
  }

  toLegacyObject() {
    return readCertificate(this.raw).certificate;
  }

  toString() {
    return `${toPem(this.raw)}\n`;
  }

  toJSON() {
    return this.toString();
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options) {
    const names = 'subject subjectAltName issuer infoAccess validFrom validTo validFromDate validToDate fingerprint fingerprint256 fingerprint512 keyUsage serialNumber';
    return `X509Certificate ${require('internal/inspect').inspect(Object.fromEntries(names.split(' ').map((name) => [name, this[name]])), options)}`;
  }
}

module.exports = { X509Certificate, fromPath };
