// The names of encodings, and the numbers by which `codec/mod.rs` knows them.
'use strict';

const NAMES = ['utf8', 'latin1', 'ascii', 'utf16le', 'hex', 'base64', 'base64url'];
const numbers = new Map(NAMES.map((name, number) => [name, number]));
for (const [alias, number] of [['utf-8', 0], ['binary', 1], ['utf-16le', 3], ['ucs2', 3], ['ucs-2', 3]]) numbers.set(alias, number);

const find = (name) => numbers.get(name) ?? numbers.get(`${name}`.toLowerCase());

/** No name means UTF-8, and so does `buffer`, which streams give to what has no encoding. */
function encodingNumber(name) {
  return name === undefined || name === 'utf8' ? 0 : otherNumber(name);
}

function unknownEncoding(name) {
  const shown = typeof name === 'object' ? require('internal/inspect').inspect(name) : String(name);
  return require('internal/errors').coded(TypeError, 'ERR_UNKNOWN_ENCODING', `Unknown encoding: ${shown}`);
}

function otherNumber(name) {
  const number = name === 'buffer' || name === null || name === '' ? 0 : find(name);
  if (number === undefined) throw unknownEncoding(name);
  return number;
}

module.exports = {
  encodingNumber, unknownEncoding,
  encodingName: (name) => NAMES[encodingNumber(name)],
  isEncoding: (name) => typeof name === 'string' && find(name) !== undefined,
};
