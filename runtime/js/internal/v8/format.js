// V8's format for serialized values, version 15. Each value begins with one of these tags.
'use strict';

const codesOf = (letters) => Object.fromEntries(Object.entries(letters).map(([name, letter]) => [name, letter.charCodeAt(0)]));

exports.VERSION = 15;

exports.TAGS = codesOf({
  VERSION: '\xff', PADDING: '\0', HOLE: '-', UNDEFINED: '_', NULL: '0', TRUE: 'T', FALSE: 'F', INT32: 'I', UINT32: 'U', DOUBLE: 'N',
  BIGINT: 'Z', UTF8: 'S', LATIN1: '"', UTF16: 'c', AGAIN: '^', OBJECT: 'o', OBJECT_END: '{', SPARSE: 'a', SPARSE_END: '@', DENSE: 'A',
  DENSE_END: '$', DATE: 'D', TRUE_BOX: 'y', FALSE_BOX: 'x', NUMBER_BOX: 'n', BIGINT_BOX: 'z', STRING_BOX: 's', REGEXP: 'R', MAP: ';',
  MAP_END: ':', SET: "'", SET_END: ',', BUFFER: 'B', RESIZABLE_BUFFER: '~', MOVED_BUFFER: 't', VIEW: 'V', HOST: '\\', ERROR: 'r',
});

/** What follows the tag of an error: perhaps one of its kinds, and then its parts. */
exports.ERROR_KINDS = codesOf({ EvalError: 'E', RangeError: 'R', ReferenceError: 'F', SyntaxError: 'S', TypeError: 'T', URIError: 'U' });
exports.ERROR_PARTS = codesOf({ message: 'm', stack: 's', cause: 'c', end: '.' });

exports.VIEW_KINDS = codesOf({
  Int8Array: 'b', Uint8Array: 'B', Uint8ClampedArray: 'C', Int16Array: 'w', Uint16Array: 'W', Int32Array: 'd', Uint32Array: 'D',
  Float16Array: 'h', Float32Array: 'f', Float64Array: 'F', BigInt64Array: 'q', BigUint64Array: 'Q', DataView: '?',
});

/** Node writes a view as a host's object: its place in this list, and its bytes. */
exports.HOST_VIEWS = `Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array DataView
  Buffer BigInt64Array BigUint64Array Float16Array`.split(/\s+/);

/** By bit. */
exports.REGEXP_FLAGS = 'gimyusldv';
