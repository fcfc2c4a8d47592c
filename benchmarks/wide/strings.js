// Strings, URIs and JSON.
'use strict';

const { cyrillic, names, on, prose, sized, users } = require('../inputs.js');

const json = (size) => JSON.stringify(users(size));

module.exports = {
  ...sized({
    'includes': on(prose, (text) => text.includes('oak') + text.lastIndexOf('ash0')),
    'includes-wide': on(cyrillic, (text) => +text.includes('жoak')),
    'split-lines': on((size) => names(size).join('\n'), (text) => text.split('\n').length),
    'split-characters': on(prose, (text) => text.split('').reverse().join('').length),
    'spread-string': on(cyrillic, (text) => [...text].length),
    'lower-case': on(prose, (text) => text.toLowerCase().length),
    'upper-case-wide': on(cyrillic, (text) => text.toUpperCase().length),
    'trim': on((size) => `  ${prose(size)}\n`, (text) => text.trim().length + text.trimEnd().length),
    'repeat': (size) => (i) => '-='.repeat(size).charCodeAt(i & 7),
    'replace-first': on(prose, (text) => text.replace('ash4', 'oak').charCodeAt(3)),
    'char-codes': on(cyrillic, (text) => {
      let hash = 0;
      for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 33) + text.charCodeAt(at)) | 0;
      return hash;
    }),
    'build-by-character': on(prose, (text) => {
      let copy = '';
      for (let at = 0; at < text.length; at++) copy += text[at] === ' ' ? '_' : text[at];
      return copy.charCodeAt(4);
    }),
    'from-char-codes': on((size) => Buffer.from(prose(size)), (codes) => String.fromCharCode.apply(null, codes).length),
    'equal-content': on((size) => [prose(size), prose(size)], ([a, b]) => (a === b) + (a <= b)),
    'well-formed': on(cyrillic, (text) => text.isWellFormed() + text.normalize().length),
    'encode-uri': on(cyrillic, (text) => encodeURIComponent(text).length),
    'decode-uri': on((size) => encodeURIComponent(cyrillic(size)), (text) => decodeURIComponent(text).length),
    'json-read': on(json, (text) => JSON.parse(text).length),
    'json-revive': on(json, (text) => JSON.parse(text, (key, value) => (key === 'id' ? -value : value)).length),
    'json-write': on(users, (all) => JSON.stringify(all).length),
    'json-indent': on(users, (all) => JSON.stringify(all, null, 2).length),
    'json-replace': on(users, (all) => JSON.stringify(all, (key, value) => (key === 'tags' ? undefined : value)).length),
  }),
  'pad': () => (i) => String(i & 1023).padStart(6, '0').padEnd(9).length,
  'capitalize': on(() => names(8), (words, i) => (words[i & 7].charAt(0).toUpperCase() + words[i & 7].slice(1)).length),
  'substring': on(() => prose(8), (text, i) => text.substring(i & 7, 30).length + text.substr(-4).length + text.at(-1).length),
  'string-raw': () => (i) => String.raw`a\n${i}`.length,
  'locale-compare': on(() => names(8), (words, i) => words[i & 7].localeCompare(words[2])),
};
