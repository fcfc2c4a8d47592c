// A certificate as a program sees it, and the check of a host's name against it.
'use strict';

const { canonical, family } = binding('net');
const native = binding('tls');
const { coded } = require('internal/errors');

/** Where OpenSSL's name for a part of a subject is not the standard's short one in capitals. */
const ATTRIBUTES = {
  __proto__: null,
  email: 'emailAddress', serialnumber: 'serialNumber', street: 'street', title: 'title', postalcode: 'postalCode', description: 'description',
  businesscategory: 'businessCategory',
};
const ACCESS_METHODS = { __proto__: null, '1.3.6.1.5.5.7.48.1': 'OCSP', '1.3.6.1.5.5.7.48.2': 'CA Issuers' };
const CURVES = {
  '1.2.840.10045.3.1.7': { bits: 256, asn1Curve: 'prime256v1', nistCurve: 'P-256' },
  '1.3.132.0.34': { bits: 384, asn1Curve: 'secp384r1', nistCurve: 'P-384' },
  '1.3.132.0.35': { bits: 521, asn1Curve: 'secp521r1', nistCurve: 'P-521' },
};
/** An entry of `subjectaltname`, whose value is quoted as JSON if it could pass for more than one. */
const ENTRY = /(?:^|, )([^:,"]+):("(?:[^"\\]|\\.)*"|[^,]*)/gy;

const hex = (bytes) => bytes.toString('hex').toUpperCase();
const quoted = (text) => (/[,"'\\]|[^ -~]/.test(text) ? JSON.stringify(text).replaceAll(',', '\\u002c') : text);

const withLongNames = (pairs) => pairs.map(([short, value]) => [ATTRIBUTES[short.toLowerCase()] ?? short.toUpperCase(), value]);

function toFields(pairs) {
  const fields = { __proto__: null };
  for (const [name, value] of withLongNames(pairs)) fields[name] = name in fields ? [fields[name], value].flat() : value;
  return fields;
}

function toDate(time) {
  const [, day, month, year, clock] = new Date(time).toUTCString().split(' ');
  return `${month} ${day.replace(/^0/, ' ')} ${clock} ${year} GMT`;
}

function toAccess(entries) {
  const access = { __proto__: null };
  for (const [method, [kind, text]] of entries) (access[`${ACCESS_METHODS[method] ?? method} - ${kind}`] ??= []).push(text);
  return access;
}

/** Gives the `certificate` as `getPeerCertificate` has it, and the facts that `X509Certificate` needs besides. */
function readCertificate(raw) {
  const [isRoot, subject, issuer, names, access, isAuthority, from, to, serial, usages, pubkey, curve, [modulus, exponent], signing] = native.readCertificate(raw);
  const [algorithm, signed, signature, ownKey] = signing;
  const digest = (hash) => require('crypto').hash(hash, raw).toUpperCase().replace(/..(?!$)/g, '$&:');
  const certificate = {
    subject: toFields(subject),
    issuer: toFields(issuer),
    subjectaltname: names.map(([kind, text]) => `${kind}:${quoted(text)}`).join(', ') || undefined,
    infoAccess: access.length > 0 ? toAccess(access) : undefined,
    ca: isAuthority === 1,
    modulus: modulus && hex(modulus),
    exponent: exponent && `0x${hex(exponent).replace(/^0/, '')}`,
    pubkey: modulus || curve ? pubkey : undefined,
    bits: modulus ? 8 * (modulus.length - 1) + 32 - Math.clz32(modulus[0]) : CURVES[curve]?.bits,
    valid_from: toDate(from),
    valid_to: toDate(to),
    fingerprint: digest('sha1'),
    fingerprint256: digest('sha256'),
    fingerprint512: digest('sha512'),
    ext_key_usage: usages,
    serialNumber: hex(serial).replace(/^00(?=.)/, ''),
    raw,
    asn1Curve: CURVES[curve]?.asn1Curve,
    nistCurve: CURVES[curve]?.nistCurve,
  };
  return {
    certificate, isRoot, names, from, to,
    subject: withLongNames(subject),
    issuer: withLongNames(issuer),
    accessLines: access.map(([method, [kind, text]]) => `${ACCESS_METHODS[method] ?? method} - ${kind}:${quoted(text)}`).join('\n') || undefined,
    signing: { algorithm, signed, signature, ownKey },
  };
}

/** `path` has the bytes of a certificate and of its issuers. With `isLinked`, each has its `issuerCertificate`. */
function describePath(path, isLinked) {
  const all = path.slice(0, isLinked ? undefined : 1).map(readCertificate);
  for (const [index, { certificate, isRoot }] of isLinked ? all.entries() : []) {
    const issuer = isRoot ? certificate : all[index + 1]?.certificate;
    if (issuer) certificate.issuerCertificate = issuer;
  }
  return all[0]?.certificate ?? {};
}

const labelsOf = (name) => name.replace(/\.$/, '').replace(/[A-Z]/g, (letter) => letter.toLowerCase()).split('.');

/** One star may stand for a part of the first label, of a pattern that has three labels or more. */
function matches(hostLabels, pattern) {
  const [first, ...rest] = labelsOf(pattern);
  const isWellFormed = /^[!-~]+$/.test(pattern) && first !== '' && !rest.includes('');
  if (!isWellFormed || rest.length + 1 !== hostLabels.length || rest.some((label, index) => label !== hostLabels[index + 1])) return false;
  const [label] = hostLabels;
  const [prefix, suffix, ...more] = first.split('*');
  if (suffix === undefined || first.includes('xn--')) return label === first;
  const fits = label !== '' && label.length >= prefix.length + suffix.length;
  return more.length === 0 && rest.length >= 2 && fits && label.startsWith(prefix) && label.endsWith(suffix);
}

/** Why the certificate is not for `host`, or nothing. */
function findMismatch(host, { subjectaltname = '', subject }) {
  const entries = Array.from(subjectaltname.matchAll(ENTRY), ([, kind, value]) => [kind, value[0] === '"' ? JSON.parse(value) : value]);
  const valuesOf = (wanted) => entries.filter(([kind]) => kind === wanted).map(([, value]) => value);
  if (family(host)) {
    const addresses = valuesOf('IP Address').map((address) => canonical(address));
    return addresses.includes(canonical(host)) ? undefined : `IP: ${host} is not in the cert's list: ${addresses.join(', ')}`;
  }
  // The system looks a name up in this form, in which other characters than the dot may part labels.
  const labels = labelsOf(/[^ -~]/.test(host) ? binding('url').domainToAscii(host) : host);
  const isNamed = (names) => names.some((name) => matches(labels, name));
  if (valuesOf('DNS').length > 0) return isNamed(valuesOf('DNS')) ? undefined : `Host: ${host}. is not in the cert's altnames: ${subjectaltname}`;
  if (subject?.CN) return isNamed([subject.CN].flat()) ? undefined : `Host: ${host}. is not cert's CN: ${subject.CN}`;
  return 'Cert does not contain a DNS name';
}

function checkServerIdentity(hostname, certificate) {
  const host = `${hostname}`.replace(/\.$/, '');
  const reason = findMismatch(host, certificate);
  if (reason === undefined) return undefined;
  const error = coded(Error, 'ERR_TLS_CERT_ALTNAME_INVALID', `Hostname/IP does not match certificate's altnames: ${reason}`);
  return Object.assign(error, { reason, host, cert: certificate });
}

module.exports = { checkServerIdentity, describePath, readCertificate };
