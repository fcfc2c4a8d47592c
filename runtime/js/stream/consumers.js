// All of a stream at once.
'use strict';

const { Buffer } = require('buffer');
const { toBuffer } = require('internal/streams/base');

const bytesOf = (chunk) => toBuffer(chunk) ?? (binding('values').isArrayBuffer(chunk) ? Buffer.from(chunk) : undefined);
const gather = async (stream, convert) => Buffer.concat(await Array.fromAsync(stream, convert));

function checkText(chunk) {
  const bytes = bytesOf(chunk);
  if (bytes === undefined) throw require('internal/errors').invalidType('input', 'of type string or an instance of ArrayBuffer or ArrayBufferView', chunk);
  return bytes;
}

exports.buffer = (stream) => gather(stream, (chunk) => bytesOf(chunk) ?? Buffer.from(`${chunk}`));
exports.arrayBuffer = async (stream) => (await exports.buffer(stream)).buffer;
exports.bytes = async (stream) => new Uint8Array(await exports.arrayBuffer(stream));
exports.text = async (stream) => (await gather(stream, checkText)).toString().replace(/^\ufeff/, '');
exports.json = async (stream) => JSON.parse(await exports.text(stream));
exports.blob = async (stream) => new (require('internal/web/blob').Blob)(await Array.fromAsync(stream));
