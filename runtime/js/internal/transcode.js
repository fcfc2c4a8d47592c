// `buffer.transcode`.
'use strict';

const text = binding('text');
const { encodingName, encodingNumber, isEncoding } = require('internal/encodings');
const { invalidType } = require('internal/errors');

/** What each encoding cannot hold. */
const MISFITS = { utf8: undefined, utf16le: undefined, latin1: /[\u{100}-\u{10ffff}]/gu, ascii: /[\x80-\u{10ffff}]/gu };

module.exports = (source, from, to) => {
  if (!(source instanceof Uint8Array)) throw invalidType('source', 'an instance of Buffer or Uint8Array', source);
  if (![from, to].every((name) => isEncoding(name) && encodingName(name) in MISFITS)) {
    throw Object.assign(new Error('Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]'), { code: 'U_ILLEGAL_ARGUMENT_ERROR', errno: 1 });
  }
  const decoded = text.decode(source, encodingNumber(from), 0, source.length);
  const misfits = MISFITS[encodingName(to)];
  return text.encode(misfits ? decoded.replace(misfits, '?') : decoded, encodingNumber(to));
};
