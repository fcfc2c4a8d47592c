// Buffers, text codecs, hashes and compression.
'use strict';

const crypto = require('node:crypto');
const { StringDecoder } = require('node:string_decoder');
const zlib = require('node:zlib');
const { accented, bytes, cyrillic, on, prose, range, sized } = require('../inputs.js');

const encode = (make, encoding) => on(make, (text) => Buffer.from(text, encoding).length);
const decode = (make, encoding) => on(make, (buffer) => buffer.toString(encoding).length);
const utf8 = (make) => (size) => Buffer.from(make(size));
const as = (encoding) => (size) => bytes(size).toString(encoding);
const encrypt = (name, ivLength) => on(bytes, (buffer) => {
  const cipher = crypto.createCipheriv(name, KEY, KEY.subarray(0, ivLength));
  return cipher.update(buffer).length + cipher.final().length;
});
const signer = () => crypto.generateKeyPairSync('ed25519').privateKey;
const KEY = Buffer.alloc(32, 'key');
const QUICK_BROTLI = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } };
const encoder = new TextEncoder();
const decoder = new TextDecoder();

module.exports = {
  ...sized({
    'from-ascii': encode(prose),
    'from-accented': encode(accented),
    'from-cyrillic': encode(cyrillic),
    'from-latin1': encode(accented, 'latin1'),
    'from-utf16': encode(cyrillic, 'utf16le'),
    'from-hex': encode(as('hex'), 'hex'),
    'from-base64': encode(as('base64'), 'base64'),
    'to-ascii': decode(utf8(prose)),
    'to-accented': decode(utf8(accented)),
    'to-cyrillic': decode(utf8(cyrillic)),
    'to-latin1': decode(bytes, 'latin1'),
    'to-hex': decode(bytes, 'hex'),
    'to-base64url': decode(bytes, 'base64url'),
    'byte-length': on(cyrillic, (text) => Buffer.byteLength(text)),
    'btoa-atob': on(accented, (text) => atob(btoa(text)).length),
    'encoder': on(cyrillic, (text) => encoder.encode(text).length),
    'encode-into': on((size) => [cyrillic(size), new Uint8Array(size * 16)], ([text, target]) => encoder.encodeInto(text, target).written),
    'decoder': on(utf8(cyrillic), (buffer) => decoder.decode(buffer).length),
    'string-decoder': on(utf8(cyrillic), (buffer) => {
      const pieces = new StringDecoder('utf8');
      return (pieces.write(buffer.subarray(0, 6)) + pieces.end(buffer.subarray(6))).length;
    }),
    'buffer-alloc': (size) => () => Buffer.alloc(size * 8).length,
    'buffer-alloc-unsafe': (size) => () => Buffer.allocUnsafe(size * 8).length,
    'buffer-clone': on(bytes, (buffer) => Buffer.from(buffer).length),
    'buffer-concat': on((size) => range(4, () => bytes(size)), (parts) => Buffer.concat(parts).length),
    'buffer-copy': on((size) => [bytes(size), bytes(size)], ([from, to]) => from.copy(to, 4, 8)),
    'buffer-compare': on((size) => [bytes(size), bytes(size)], ([a, b]) => a.equals(b) + a.compare(b)),
    'buffer-search': on(utf8(prose), (buffer) => buffer.indexOf('\r\n') + buffer.indexOf(10)),
    'buffer-write': on((size) => [prose(size), bytes(size * 2)], ([text, buffer]) => buffer.write(text, 2)),
    'buffer-fill': on(bytes, (buffer, i) => buffer.fill(i & 255)[1] + buffer.fill('ab').swap16()[1]),
    'sha256-hex': on(prose, (text) => crypto.createHash('sha256').update(text).digest('hex').charCodeAt(0)),
    'md5': on(bytes, (buffer) => crypto.createHash('md5').update(buffer).digest()[0]),
    'sha1-one-shot': on(prose, (text) => crypto.hash('sha1', text).charCodeAt(0)),
    'hmac-sha512': on(prose, (text) => crypto.createHmac('sha512', 'key').update(text).digest('base64').charCodeAt(0)),
    'random-bytes': (size) => () => crypto.randomBytes(size * 2).length,
    'gzip': on(utf8(prose), (buffer) => zlib.gzipSync(buffer)[0]),
    'inflate': on((size) => zlib.deflateSync(prose(size)), (packed) => zlib.inflateSync(packed).length),
    'aes-gcm': encrypt('aes-256-gcm', 12),
    'aes-cbc': encrypt('aes-256-cbc', 16),
    'chacha20-poly1305': encrypt('chacha20-poly1305', 12),
    'sign-ed25519': on((size) => [bytes(size), signer()], ([buffer, key]) => crypto.sign(null, buffer, key).length),
    'brotli': on(utf8(prose), (buffer) => +(zlib.brotliCompressSync(buffer, QUICK_BROTLI).length > 0)),
    'unbrotli': on((size) => zlib.brotliCompressSync(prose(size), QUICK_BROTLI), (packed) => zlib.brotliDecompressSync(packed).length),
    'zstd': on(utf8(prose), (buffer) => zlib.zstdCompressSync(buffer)[0]),
    'unzstd': on((size) => zlib.zstdCompressSync(prose(size)), (packed) => zlib.zstdDecompressSync(packed).length),
    'crc32': on(bytes, (buffer) => zlib.crc32(buffer)),
  }),
  'buffer-slice': on(() => bytes(8), (buffer, i) => buffer.subarray(i & 7, 40).length + buffer.slice(4).length),
  'buffer-integers': on(() => bytes(8), (buffer, i) => buffer.writeUInt32BE(i, i & 31) + buffer.readInt16LE(i & 15) + buffer.readUInt8(3)),
  'buffer-doubles': on(() => bytes(8), (buffer, i) => buffer.writeDoubleLE(i / 4, 8) + buffer.readDoubleLE(8)),
  'buffer-bigints': on(() => bytes(8), (buffer, i) => buffer.writeBigUInt64BE(BigInt(i), 8) + Number(buffer.readBigUInt64BE(8))),
  'random-uuid': () => () => crypto.randomUUID().length,
  'random-int': () => () => +(crypto.randomInt(100) < 100),
  'pbkdf2': () => () => crypto.pbkdf2Sync('secret', 'salt', 100, 32, 'sha256')[0],
};
