// `punycode`: RFC 3492 alone, without the mappings of IDNA that `url` applies. Older packages for URLs and cookies use it.
'use strict';

const native = binding('url');

const PREFIX = 'xn--';
const NOT_ASCII = /\P{ASCII}/u;

function checked(result) {
  if (result === undefined) throw new RangeError('Invalid input');
  return result;
}

const encode = (text) => checked(native.toPunycode(text));
const decode = (text) => checked(native.fromPunycode(text));

/** Of an address for mail, only the domain is converted. */
function mapLabels(name, convert) {
  const start = name.indexOf('@') + 1;
  return name.slice(0, start) + name.slice(start).split(/[.\u3002\uff0e\uff61]/).map(convert).join('.');
}

module.exports = {
  decode, encode,
  toASCII: (name) => mapLabels(name, (label) => (NOT_ASCII.test(label) ? PREFIX + encode(label) : label)),
  toUnicode: (name) => mapLabels(name, (label) => (label.startsWith(PREFIX) ? decode(label.slice(PREFIX.length).toLowerCase()) : label)),
  ucs2: {
    decode: (text) => Array.from(text, (character) => character.codePointAt(0)),
    encode: (points) => points.map((point) => String.fromCodePoint(point)).join(''),
  },
  version: '2.1.0',
};
