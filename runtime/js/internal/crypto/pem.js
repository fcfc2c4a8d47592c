// The PEM wrapping of keys, with OpenSSL's older way of encrypting one.
'use strict';

const native = binding('crypto');
const { Buffer } = require('buffer');
const { findCipher } = require('internal/crypto/cipher-names');
const { NOTHING, failure } = require('internal/crypto/common');

const BLOCK = /-----BEGIN ([A-Z0-9 ]+)-----([^-]*(?:-(?!-)[^-]*)*)-----END \1-----/g;
const ENCRYPTION = /^\s*Proc-Type: *4,ENCRYPTED\s+DEK-Info: *([\w-]+),([\da-f]+)/i;
const SALT_LENGTH = 8;

/** The key is a chain of MD5 digests of the passphrase and the start of the IV. */
function crypt(bytes, name, iv, passphrase, encrypts) {
  const length = findCipher(name)?.keyLength;
  let key = NOTHING;
  while (key.length < length) key = Buffer.concat([key, native.hash('md5', Buffer.concat([key.subarray(-16), passphrase, iv.subarray(0, SALT_LENGTH)]))]);
  const work = new (require('internal/crypto/cipher').Work)(name, key.subarray(0, length), iv, undefined, encrypts);
  return Buffer.concat([work.update(bytes), work.finish()]);
}

/** Each block's `label`, and a function that gives its DER. That calls `passphrase` only if the block is encrypted. */
function readPem(text) {
  return Array.from(text.matchAll(BLOCK), ([, label, body]) => ({
    label,
    read(passphrase) {
      const [headers = '', cipher, iv] = ENCRYPTION.exec(body) ?? [];
      const bytes = Buffer.from(body.slice(headers.length), 'base64');
      return cipher ? crypt(bytes, cipher, Buffer.from(iv, 'hex'), passphrase(), false) : bytes;
    },
  }));
}

function writePem(label, der, cipher, passphrase) {
  let headers = '';
  let bytes = der;
  if (cipher !== undefined) {
    if (cipher.mode !== 'cbc') throw failure('ERR_NOT_IMPLEMENTED', 'Encrypting a key with a cipher that is not CBC');
    const iv = native.random(undefined, cipher.ivLength);
    headers = `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${cipher.name.toUpperCase()},${iv.toString('hex').toUpperCase()}\n\n`;
    bytes = crypt(der, cipher.name, iv, passphrase, true);
  }
  return `-----BEGIN ${label}-----\n${headers}${bytes.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}

module.exports = { readPem, writePem };
