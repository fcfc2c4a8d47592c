// Each cipher gives the same bytes however its input is cut, takes them back, and refuses what was tampered with.
const crypto = require('crypto');
const outcome = require('./fixtures/outcome');

const bytes = (length, seed) => Buffer.from(Array.from({ length }, (_, index) => index * seed + 1));
const short = (data) => crypto.hash('sha256', data).slice(0, 16);
const text = Buffer.alloc(17001, bytes(251, 7));

function inPieces(cipher, data, sizes) {
  const parts = [];
  for (let at = 0, turn = 0; at < data.length; turn++) parts.push(cipher.update(data.subarray(at, (at += sizes[turn % sizes.length]))));
  return Buffer.concat([...parts, cipher.final()]);
}

const modes = ['ecb', 'cbc', 'cfb', 'ofb', 'ctr', 'gcm'];
for (const name of [...[128, 192, 256].flatMap((bits) => modes.map((mode) => `aes-${bits}-${mode}`)), 'des-ede3-cbc', 'chacha20-poly1305']) {
  const { keyLength, ivLength = 0 } = crypto.getCipherInfo(name);
  const args = [name, bytes(keyLength, 3), bytes(ivLength, 5)];
  const isAuthenticated = /gcm|poly/.test(name);
  const results = [[Infinity], [1, 15, 16, 0, 17, 4099]].map((sizes) => {
    const cipher = crypto.createCipheriv(...args);
    const decipher = crypto.createDecipheriv(...args);
    if (isAuthenticated) for (const each of [cipher, decipher]) each.setAAD(bytes(5, 9)).setAAD(bytes(30, 2));
    const encrypted = inPieces(cipher, text, sizes);
    if (isAuthenticated) decipher.setAuthTag(cipher.getAuthTag());
    return `${short(encrypted)} ${isAuthenticated ? cipher.getAuthTag().toString('hex') : ''} ${inPieces(decipher, encrypted, sizes).equals(text)}`;
  });
  console.log(name, results[0], results[0] === results[1]);
}

const key = bytes(32, 3);
for (const length of [1, 8, 16, 60]) {
  const cipher = crypto.createCipheriv('aes-256-gcm', key, bytes(length, 255), { authTagLength: 12 });
  console.log(length, cipher.update('héllo', 'utf8', 'base64') + cipher.final('base64'), cipher.getAuthTag().toString('hex'));
}

for (const name of ['aes-256-gcm', 'chacha20-poly1305']) {
  const cipher = crypto.createCipheriv(name, key, bytes(12, 1));
  const encrypted = inPieces(cipher, bytes(20, 1), [20]);
  const open = (data, tag, associated = '') => () => inPieces(crypto.createDecipheriv(name, key, bytes(12, 1)).setAuthTag(tag).setAAD(Buffer.from(associated)), data, [7]).length;
  outcome('as it was', open(encrypted, cipher.getAuthTag()));
  outcome('other text', open(encrypted.subarray(1), cipher.getAuthTag()));
  outcome('other tag', open(encrypted, bytes(16, 1)));
  outcome('other data', open(encrypted, cipher.getAuthTag(), 'x'));
  outcome('short tag', open(encrypted, cipher.getAuthTag().subarray(0, 4)));
}
outcome('no tag', () => crypto.createDecipheriv('aes-256-gcm', key, bytes(12, 1)).final());
outcome('bad padding', () => inPieces(crypto.createDecipheriv('aes-256-ecb', key, null), bytes(16, 1), [16]));
outcome('part of a block', () => inPieces(crypto.createCipheriv('aes-256-ecb', key, null).setAutoPadding(false), bytes(15, 1), [16]));
outcome('short key', () => crypto.createCipheriv('aes-256-cbc', 'short', bytes(16, 1)));
outcome('short iv', () => crypto.createCipheriv('aes-256-cbc', key, 'short'));
outcome('no such cipher', () => crypto.createCipheriv('rot13', key, null));
outcome('wrapped', () => crypto.createCipheriv('aes256-wrap', key, Buffer.alloc(8, 0xa6)).update(bytes(24, 1)).toString('hex'));

const stream = crypto.createCipheriv('aes-256-cbc', crypto.createSecretKey(key), bytes(16, 1));
stream.end(text).toArray().then((parts) => console.log('as a stream', short(Buffer.concat(parts))));
