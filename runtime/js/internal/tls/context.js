// `tls.SecureContext`: an identity, the authorities to trust, and the restrictions on a handshake.
'use strict';

const native = binding('tls');
const { Buffer } = require('buffer');
const { checkInteger, checkType, coded, invalidType, invalidValue, notImplemented, outOfRange } = require('internal/errors');
const { chooseAuthorities, toText } = require('internal/tls/authorities');
const { readRestrictions } = require('internal/tls/ciphers');

const ENGINE_OPTIONS = ['clientCertEngine', 'privateKeyEngine', 'privateKeyIdentifier'];
const MISSING_OF_CONTEXT = ['crl', 'sigalgs', 'dhparam', 'ticketKeys', 'certificateCompression', ...ENGINE_OPTIONS];
const MISSING_OF_CONNECTION = ['pskCallback', 'pskIdentityHint', 'session', 'requestOCSP', 'enableTrace'];
/** Every option that bears on whom a connection trusts, what it shows or how it is protected. */
const SECURITY_OPTIONS = [
  'ca', 'cert', 'key', 'pfx', 'passphrase', 'allowPartialTrustChain', 'minVersion', 'maxVersion', 'secureProtocol', 'secureOptions', 'ciphers',
  'ecdhCurve', 'secureContext', 'servername', 'checkServerIdentity', 'ALPNProtocols', ...MISSING_OF_CONTEXT, ...MISSING_OF_CONNECTION,
];
const FAILURES = {
  ERR_OSSL_PEM_BAD_BASE64_DECODE: 'bad base64 decode',
  ERR_OSSL_PEM_NO_START_LINE: 'no start line',
  ERR_OSSL_ASN1_WRONG_TAG: 'the certificate cannot be read',
  ERR_OSSL_UNSUPPORTED: 'the private key cannot be read',
  ERR_OSSL_X509_KEY_VALUES_MISMATCH: 'error:05800074:x509 certificate routines::key values mismatch',
  ERR_NOT_IMPLEMENTED: 'A key other than RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519 is not implemented',
};
const LONGEST_PROTOCOL = 255;

function refuse(options, names) {
  const name = names.find((each) => options[each] && !(Array.isArray(options[each]) && options[each].length === 0));
  if (name) throw notImplemented(`The TLS option '${name}'`);
}

/** A key is PEM, or in a list an object with its `pem` and its own `passphrase`. */
function readKeys({ key, passphrase }) {
  const entries = Array.isArray(key) ? key.map((part) => (part?.pem === undefined ? { pem: part } : part)) : [{ pem: key }];
  return entries.map((entry) => {
    const pem = toText(entry.pem, 'options.key');
    const secret = entry.passphrase ?? passphrase;
    if (secret != null) checkType(secret, 'options.passphrase', 'string');
    if (!/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(pem)) return pem;
    return require('crypto').createPrivateKey({ key: pem, passphrase: secret ?? '' }).export({ type: 'pkcs8', format: 'pem' });
  });
}

/** `pfx` is an archive, or a list of them in which each may be an object with its `buf` and its own `passphrase`. */
function readArchives({ pfx, passphrase }) {
  return [pfx || []].flat().map((entry) => {
    const secret = checkType(entry?.passphrase ?? passphrase ?? '', 'options.passphrase', 'string');
    return require('internal/tls/pkcs12').readPfx(Buffer.from(toText(entry?.buf ?? entry, 'options.pfx'), 'latin1'), secret);
  });
}

class SecureContext {
  #keys;
  #chains;
  #authorities;
  #allowsPartialChain;

  constructor(options) {
    for (const name of ENGINE_OPTIONS) if (options[name] != null) checkType(options[name], `options.${name}`, 'string');
    refuse(options, MISSING_OF_CONTEXT);
    // No session outlives its connection, so these two limits on their reuse always hold.
    checkInteger(options.sessionTimeout ?? 0, 'options.sessionTimeout', 0, 2 ** 31 - 1);
    checkType(options.sessionIdContext ?? '', 'options.sessionIdContext', 'string');
    this._restrictions = readRestrictions(options);
    this.#chains = [options.cert || []].flat().map((part) => toText(part, 'options.cert'));
    this.#keys = options.key ? readKeys(options) : [];
    this.#authorities = chooseAuthorities(options.ca);
    for (const { key, own, others } of readArchives(options)) {
      this.#keys.push(key);
      this.#chains.push([own, ...others].join('\n'));
      // As in Node, the authorities that come with an identity are trusted too.
      this.#authorities.lists.push(native.readAuthorities(others.join('\n')));
    }
    this.#allowsPartialChain = options.allowPartialTrustChain === true;
    this.#build();
  }

  #build() {
    const { lists, withBundled } = this.#authorities;
    this._native = native.createContext(this.#keys, this.#chains, lists, withBundled, this.#allowsPartialChain);
    if (typeof this._native === 'string') throw Object.assign(new Error(FAILURES[this._native]), { code: this._native });
  }

  /** Programs call this through `context`, to trust one more authority besides the default ones. */
  addCACert(certificate) {
    this.#authorities.lists.push(native.readAuthorities(toText(certificate, 'cert')));
    this.#build();
  }

  /** Older programs give this to the callback of `SNICallback`. */
  get context() {
    return this;
  }
}

const toContext = (given) => (given instanceof SecureContext ? given : new SecureContext(given ?? {}));

/** The context of a connection or a server. */
function contextOf(options) {
  refuse(options, MISSING_OF_CONNECTION);
  if (!options.secureContext) return new SecureContext(options);
  if (!(options.secureContext instanceof SecureContext)) throw coded(TypeError, 'ERR_TLS_INVALID_CONTEXT', 'context must be a SecureContext');
  return options.secureContext;
}

/** `ALPNProtocols` is a list of names, or their bytes, each after its length. */
function readProtocols({ ALPNProtocols: given, ALPNCallback }) {
  if (!given) return [];
  if (ALPNCallback) throw coded(TypeError, 'ERR_TLS_ALPN_CALLBACK_WITH_PROTOCOLS', 'The ALPNCallback and ALPNProtocols TLS options are mutually exclusive');
  const names = Array.isArray(given) ? given.map((name) => Buffer.from(name)) : [];
  if (ArrayBuffer.isView(given)) {
    const bytes = Buffer.from(given.buffer, given.byteOffset, given.byteLength);
    for (let at = 0; at < bytes.length; at += 1 + bytes[at]) {
      if (at + bytes[at] >= bytes.length) throw invalidValue('options.ALPNProtocols', given);
      names.push(Buffer.from(bytes.subarray(at + 1, at + 1 + bytes[at])));
    }
  } else if (!Array.isArray(given)) {
    throw invalidType('options.ALPNProtocols', 'an instance of Array, Buffer, TypedArray, or DataView', given);
  }
  const misfit = names.find((name) => name.length === 0 || name.length > LONGEST_PROTOCOL);
  if (misfit) throw outOfRange('the byte length of a protocol', `>= 1 && <= ${LONGEST_PROTOCOL}`, misfit.length);
  return names;
}

/** Only `false` turns the check off. The variable counts for a client whose options do not have the name at all. */
function rejectsUnauthorized(options) {
  if (options.isServer || 'rejectUnauthorized' in options) return options.rejectUnauthorized !== false;
  return binding('process').getEnv('NODE_TLS_REJECT_UNAUTHORIZED') !== '0';
}

module.exports = { SECURITY_OPTIONS, SecureContext, contextOf, readProtocols, rejectsUnauthorized, toContext };
