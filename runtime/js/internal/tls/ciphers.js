// Which versions, cipher suites and key exchanges a program's options allow, of those that rustls has.
//
// The result is never wider than what OpenSSL would make of the same options. It may be narrower, since rustls has no
// TLS 1.0 or 1.1, no CBC and no key exchange but ECDHE.
'use strict';

const { option } = binding('process');
const { checkInteger, checkType, coded, invalidValue, notImplemented } = require('internal/errors');
const constants = require('internal/tls/constants');

const VERSIONS = ['TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'];
const [TLS_1_2, TLS_1_3] = [2, 3];
const METHOD = /^(TLS|SSLv23|TLSv1|TLSv1_1|TLSv1_2)(?:_client|_server)?_method$/;
/** Each cipher's names in OpenSSL and in the standard, its strength, and the words of a cipher list that stand for it. */
const CIPHERS = [
  ['AES256-GCM-SHA384', 'AES_256_GCM_SHA384', 256, ['AES', 'AES256', 'AESGCM', 'FIPS']],
  ['CHACHA20-POLY1305', 'CHACHA20_POLY1305_SHA256', 256, ['CHACHA20']],
  ['AES128-GCM-SHA256', 'AES_128_GCM_SHA256', 128, ['AES', 'AES128', 'AESGCM', 'FIPS']],
];
const COMMON_WORDS = ['ALL', 'DEFAULT', 'HIGH', 'TLSv1.2', 'ECDH', 'ECDHE', 'EECDH', 'kECDHE', 'kEECDH'];
const SUITES_1_3 = CIPHERS.map(([, cipher]) => ({ name: `TLS_${cipher}`, standardName: `TLS_${cipher}`, id: `TLS13_${cipher}` }));
const SUITES_1_2 = CIPHERS.flatMap(([short, cipher, bits, words]) => [['ECDSA', 'aECDSA', 'ECDSA'], ['RSA', 'aRSA']].map(([key, ...keyWords]) => {
  const name = `ECDHE-${key}-${short}`;
  const id = `TLS_ECDHE_${key}_WITH_${cipher}`;
  return { name, standardName: id, id, bits, words: [name, id, ...words, ...keyWords, ...COMMON_WORDS] };
}));
const SUITES = [...SUITES_1_3, ...SUITES_1_2];
/** A word that OpenSSL knows, for suites that are not here. */
const OTHER_CIPHER = /^(k?(RSA|DHE?|EDH|PSK|SRP)|ECDHE-|AECDH|ADH|AES|ARIA|CAMELLIA|SHA|CBC|TLSv1|SSLv3|MEDIUM|TLS_AES_128_CCM)/;
const GROUPS = { __proto__: null, x25519: 'X25519', prime256v1: 'secp256r1', secp256r1: 'secp256r1', 'p-256': 'secp256r1', secp384r1: 'secp384r1', 'p-384': 'secp384r1' };
const OTHER_GROUP = /^(x448|p-\d+|sec[pt]\d|prime\d|brainpool|ffdhe|.*mlkem)/;
/** These forbid what is never done here, or work around faults in what is never used. */
const HARMLESS_OPTIONS = Object.entries(constants).filter(([name]) => /^SSL_OP_(NO_|ALL$|LEGACY|CIPHER)/.test(name)).reduce((all, [, bit]) => all | bit, 0);
const ALL_CIPHERS = SUITES.map((suite) => suite.name).join(':');

const defaults = {
  DEFAULT_MIN_VERSION: VERSIONS.find((_, minor) => option(`tls-min-v1.${minor}`)) ?? 'TLSv1.2',
  DEFAULT_MAX_VERSION: option('tls-max-v1.2') && !option('tls-max-v1.3') ? 'TLSv1.2' : 'TLSv1.3',
  DEFAULT_ECDH_CURVE: 'auto',
  DEFAULT_CIPHERS: option('tls-cipher-list') ?? ALL_CIPHERS,
};

function toVersion(name, which) {
  if (!VERSIONS.includes(name)) throw coded(TypeError, 'ERR_TLS_INVALID_PROTOCOL_VERSION', `${JSON.stringify(name)} is not a valid ${which} TLS protocol version`);
  return VERSIONS.indexOf(name);
}

/** The oldest and the newest, as indices of `VERSIONS`. */
function readVersions({ minVersion, maxVersion, secureProtocol }) {
  const oldest = toVersion(minVersion ?? defaults.DEFAULT_MIN_VERSION, 'minimum');
  const newest = toVersion(maxVersion ?? defaults.DEFAULT_MAX_VERSION, 'maximum');
  if (!secureProtocol) return [oldest, newest];
  if ((minVersion ?? maxVersion) != null) {
    throw coded(TypeError, 'ERR_TLS_PROTOCOL_VERSION_CONFLICT', `TLS protocol version "${minVersion ?? maxVersion}" conflicts with secureProtocol "${secureProtocol}"`);
  }
  const method = METHOD.exec(secureProtocol)?.[1];
  if (!method) throw coded(TypeError, 'ERR_TLS_INVALID_PROTOCOL_METHOD', /^SSLv[23]_/.test(secureProtocol) ? `${secureProtocol.slice(0, 5)} methods disabled` : `Unknown method: ${secureProtocol}`);
  if (method === 'TLS') return [0, TLS_1_3];
  if (method === 'SSLv23') return [oldest, TLS_1_2];
  const only = VERSIONS.indexOf(method.replace('_', '.'));
  return [only, only];
}

/** The suites of TLS 1.2 that the `rules` of a cipher list leave, the most wanted first. */
function applyRules(rules) {
  let chosen = [];
  let allowed = SUITES_1_2;
  for (const rule of rules) {
    if (rule === '@STRENGTH') {
      chosen.sort((a, b) => b.bits - a.bits);
      continue;
    }
    // Up to level 2, OpenSSL asks no more of keys and suites than rustls always does.
    if (/^(@(?!SECLEVEL=[012]$)|SUITEB)/.test(rule)) throw notImplemented(`'${rule}' in a list of ciphers`);
    const [, action, words] = /^([!+-]?)(.*)$/s.exec(rule);
    const matches = (suite) => words.split('+').every((word) => suite.words.includes(word));
    const others = chosen.filter((suite) => !matches(suite));
    if (action === '!') allowed = allowed.filter((suite) => !matches(suite));
    if (action === '') chosen = [...new Set([...chosen, ...allowed.filter(matches)])];
    else chosen = action === '+' ? [...others, ...chosen.filter(matches)] : others;
  }
  return chosen;
}

/** As in Node, a list that names no suite of TLS 1.3 leaves them all, and one that names only those turns TLS 1.2 off. */
function readCiphers(list) {
  const entries = list.split(':').filter(Boolean);
  if (entries.length === 0) throw invalidValue('options.ciphers', list);
  const isNew = (entry) => /^!?TLS_/.test(entry);
  const names = entries.filter(isNew);
  const rules = entries.filter((entry) => !isNew(entry)).flatMap((entry) => entry.split(/[ ,;]+|(?=@)|(?<=\w)(?=!)/));
  const named = names.flatMap((name) => SUITES_1_3.filter((suite) => suite.name === name));
  const wanted = names.some((name) => name[0] !== '!') ? named : SUITES_1_3;
  const newer = wanted.filter((suite) => !names.includes(`!${suite.name}`));
  const older = applyRules(rules);
  for (const [words, found] of [[names, newer], [rules, older]]) {
    const isNonsense = words.length > 0 && found.length === 0 && !words.some((word) => OTHER_CIPHER.test(word));
    if (isNonsense) throw coded(Error, 'ERR_SSL_NO_CIPHER_MATCH', 'no cipher match');
  }
  return { newer, older };
}

function readGroups(list) {
  if (list === 'auto') return [...new Set(Object.values(GROUPS))];
  const names = list.toLowerCase().split(/[:/]/).map((name) => name.replace(/^[*?]+/, ''));
  if (!names.every((name) => name in GROUPS || OTHER_GROUP.test(name))) throw coded(Error, 'ERR_CRYPTO_OPERATION_FAILED', 'Failed to set ECDH curve');
  const groups = [...new Set(names.flatMap((name) => GROUPS[name] ?? []))];
  if (groups.length === 0) throw notImplemented(`The ecdhCurve '${list}'`);
  return groups;
}

/** The settings of a connection that a context decides. If no suite is left, `obstacle` makes the error of every handshake. */
function readRestrictions(options) {
  const [oldest, newest] = readVersions(options);
  const bits = checkInteger(options.secureOptions || 0, 'options.secureOptions');
  if (bits & ~HARMLESS_OPTIONS) throw notImplemented(`The bit 0x${((bits & ~HARMLESS_OPTIONS) >>> 0).toString(16)} of secureOptions`);
  const { newer, older } = readCiphers(checkType(options.ciphers ?? '', 'options.ciphers', 'string') || defaults.DEFAULT_CIPHERS);
  const allows = (version, bit) => oldest <= version && version <= newest && !(bits & bit);
  const allowsNewer = allows(TLS_1_3, constants.SSL_OP_NO_TLSv1_3);
  const allowsOlder = allows(TLS_1_2, constants.SSL_OP_NO_TLSv1_2);
  const suites = [...(allowsNewer ? newer : []), ...(allowsOlder ? older : [])];
  const obstacle = () => {
    if (allowsNewer || allowsOlder) return notImplemented(`A TLS suite among '${options.ciphers}'`);
    return oldest <= newest && oldest < TLS_1_2 ? notImplemented('TLS before 1.2') : coded(Error, 'ERR_SSL_NO_PROTOCOLS_AVAILABLE', 'no protocols available');
  };
  return {
    suites: suites.map((suite) => suite.id),
    groups: readGroups(checkType(options.ecdhCurve ?? defaults.DEFAULT_ECDH_CURVE, 'options.ecdhCurve', 'string')),
    honorsOwnOrder: Boolean(options.honorCipherOrder || bits & constants.SSL_OP_CIPHER_SERVER_PREFERENCE),
    obstacle: suites.length === 0 ? obstacle : undefined,
  };
}

module.exports = { ALL_CIPHERS, SUITES, defaults, readRestrictions };
