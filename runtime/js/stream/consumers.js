// All of a stream at once.
'use strict';

const { Buffer } = require('buffer');

exports.buffer = async (stream) => Buffer.concat(await Array.fromAsync(stream, (chunk) => Buffer.from(chunk)));
exports.arrayBuffer = async (stream) => (await exports.buffer(stream)).buffer;
exports.bytes = async (stream) => new Uint8Array(await exports.arrayBuffer(stream));
exports.text = async (stream) => (await exports.buffer(stream)).toString().replace(/^\ufeff/, '');
exports.json = async (stream) => JSON.parse(await exports.text(stream));
exports.blob = async (stream) => new (require('internal/web/blob').Blob)(await Array.fromAsync(stream));
