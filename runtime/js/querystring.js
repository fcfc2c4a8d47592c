// Query strings, in their older form.
'use strict';

const formats = binding('formats');

/** What is not a valid escape stays as it is. */
const unescape = (text) => formats.unescape(text);

/** Each name and then its value, as `splitQuery` gives them for the usual marks. */
function split(text, separator, equals, limit, decode) {
  const forgiving = (part) => {
    try {
      return decode(part);
    } catch {
      return unescape(part);
    }
  };
  return (separator === '' ? [text] : text.split(separator, limit < Infinity ? limit : undefined)).filter(Boolean).flatMap((pair) => {
    const at = pair.indexOf(equals);
    return (at < 0 ? [pair, ''] : [pair.slice(0, at), pair.slice(at + equals.length)]).map((part) => forgiving(part.replaceAll('+', ' ')));
  });
}

function parse(text, separator, equals, options) {
  const maxKeys = typeof options?.maxKeys === 'number' ? options.maxKeys : 1000;
  const decode = options?.decodeURIComponent ?? exports.unescape;
  const fields = { __proto__: null };
  if (typeof text !== 'string') return fields;
  const limit = maxKeys > 0 ? maxKeys : Infinity;
  separator = `${separator || '&'}`;
  equals = `${equals || '='}`;
  const isUsual = separator === '&' && equals === '=' && decode === unescape;
  const parts = isUsual ? formats.splitQuery(text, limit) : split(text, separator, equals, limit, decode);
  for (let at = 0; at < parts.length; at += 2) {
    const known = fields[parts[at]];
    if (Array.isArray(known)) known.push(parts[at + 1]);
    else fields[parts[at]] = known === undefined ? parts[at + 1] : [known, parts[at + 1]];
  }
  return fields;
}

function escape(value) {
  const text = `${value}`;
  if (text.isWellFormed()) return encodeURIComponent(text);
  // As in Node, a lone surrogate takes whatever follows it for its other half.
  const paired = text.replace(/[\ud800-\udfff][^]?/g, (pair) => {
    if (pair.length === 1) throw require('internal/errors').coded(URIError, 'ERR_INVALID_URI', 'URI malformed');
    return String.fromCharCode(0xd800 | (pair.charCodeAt(0) & 0x3ff), 0xdc00 | (pair.charCodeAt(1) & 0x3ff));
  });
  return encodeURIComponent(paired);
}

function unescapeBuffer(text, decodesSpaces) {
  const spaced = decodesSpaces ? text.replaceAll('+', ' ') : text;
  return require('buffer').Buffer.from(spaced.replace(/%([\da-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16))), 'latin1');
}

function show(value, encode) {
  const type = typeof value;
  return type === 'string' || type === 'bigint' || type === 'boolean' || Number.isFinite(value) ? encode(`${value}`) : '';
}

function stringify(fields, separator, equals, options) {
  if (typeof fields !== 'object' || fields === null) return '';
  const encode = options?.encodeURIComponent ?? exports.escape;
  let text = '';
  let gap = '';
  for (const key of Object.keys(fields)) {
    const head = show(key, encode) + (equals || '=');
    const given = fields[key];
    for (const value of Array.isArray(given) ? given : [given]) {
      text += gap + head + show(value, encode);
      gap = separator || '&';
    }
  }
  return text;
}

Object.assign(exports, { parse, stringify, unescape, decode: parse, encode: stringify, escape, unescapeBuffer });
