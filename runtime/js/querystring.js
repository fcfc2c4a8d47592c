// Query strings, in their older form.
'use strict';

/** What is not a valid escape stays as it is. */
const unescape = (text) => text.replace(/(%[0-9a-f]{2})+/gi, (run) => require('buffer').Buffer.from(run.replaceAll('%', ''), 'hex').toString());

function parse(text, separator, equals, options) {
  const { maxKeys = 1000, decodeURIComponent: chosen = exports.unescape } = options ?? {};
  const decode = (part) => {
    try {
      return chosen(part);
    } catch {
      return unescape(part);
    }
  };
  const fields = { __proto__: null };
  if (typeof text !== 'string') return fields;
  for (const pair of text.split(separator || '&', maxKeys > 0 && maxKeys < Infinity ? maxKeys : undefined).filter(Boolean)) {
    const at = pair.indexOf(equals || '=');
    const [key, value] = (at < 0 ? [pair, ''] : [pair.slice(0, at), pair.slice(at + (equals || '=').length)]).map((part) => decode(part.replaceAll('+', ' ')));
    if (Array.isArray(fields[key])) fields[key].push(value);
    else fields[key] = key in fields ? [fields[key], value] : value;
  }
  return fields;
}

function stringify(fields, separator, equals, options) {
  const { encodeURIComponent: encode = exports.escape } = options ?? {};
  const show = (value) => (['string', 'bigint', 'boolean'].includes(typeof value) || Number.isFinite(value) ? encode(`${value}`) : '');
  const pairs = Object.entries(typeof fields === 'object' ? (fields ?? {}) : {});
  return pairs.flatMap(([key, values]) => [values].flat().map((value) => show(key) + (equals || '=') + show(value))).join(separator || '&');
}

Object.assign(exports, { parse, stringify, unescape, decode: parse, encode: stringify, escape: (text) => encodeURIComponent(text) });
