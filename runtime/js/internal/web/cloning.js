// The web's classes in a structured clone. A blob is copied. The others have private state that would be lost, and are refused.
'use strict';

const { DOMException } = require('internal/dom-exception');
const { File, blobOf, joinParts, partsOf } = require('internal/web/blob');

const REFUSED = ['FormData', 'Headers', 'ReadableStream', 'Request', 'Response', 'TransformStream', 'WritableStream'];

/** The fields that stand for a blob, or `undefined` if the value is none. */
exports.describeBlob = (value) => {
  const tag = value[Symbol.toStringTag];
  if (REFUSED.includes(tag) && !Object.hasOwn(value, 'constructor')) throw new DOMException(`#<${tag}> could not be cloned.`, 'DataCloneError');
  const parts = partsOf(value);
  return parts && [joinParts(parts).buffer, value.type, ...(value instanceof File ? [value.name, value.lastModified] : [undefined])];
};

/** `next()` gives each of those fields. */
exports.makeBlob = (next) => {
  const blob = blobOf([new Uint8Array(next())], next());
  const name = next();
  return name === undefined ? blob : new File([blob], name, { type: blob.type, lastModified: next() });
};
