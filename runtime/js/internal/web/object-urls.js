// The blobs that `URL.createObjectURL` has named.
'use strict';

const { invalidType } = require('internal/errors');
const { blobOf, partsOf } = require('internal/web/blob');

const blobs = new Map();
const keyOf = (url) => `${url}`.split('#')[0];

exports.createObjectURL = (blob) => {
  if (partsOf(blob) === undefined) throw invalidType('obj', 'an instance of Blob', blob);
  const url = `blob:nodedata:${require('crypto').randomUUID()}`;
  blobs.set(url, blob);
  return url;
};

exports.revokeObjectURL = (url) => void blobs.delete(keyOf(url));

exports.resolveObjectURL = (url) => {
  const blob = blobs.get(keyOf(url));
  return blob && blobOf(partsOf(blob), blob.type);
};
