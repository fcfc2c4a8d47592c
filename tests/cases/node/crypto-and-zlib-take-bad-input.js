// Damaged keys and data, and settings at their limits, give a result or an error. None ends the process.
const crypto = require('crypto');
const zlib = require('zlib');
const keys = require('./fixtures/keys.json');

let state = Number(process.argv[2] ?? 1);
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
const pick = (choices) => choices[below(choices.length)];

function attempt(body) {
  try {
    body();
  } catch (error) {
    if (!(error instanceof Error)) console.log('not an error', error);
  }
}

function damaged(bytes) {
  const copy = Buffer.from(bytes);
  copy[below(copy.length)] = pick([0, 1, 0x80, 0xff, below(256)]);
  return below(8) === 0 ? copy.subarray(0, below(copy.length)) : copy;
}

function use(key) {
  const hash = pick(['sha1', 'sha512', 'md5', null]);
  const options = { key, padding: pick([1, 3, 4, 6, undefined]), saltLength: pick([0, -1, -2, 200, 2 ** 31 - 1]), oaepHash: hash ?? 'sha1' };
  const data = Buffer.alloc(pick([0, 1, 64, 128, 129]), pick([0, 1, 255]));
  for (const name of ['publicEncrypt', 'publicDecrypt', 'privateEncrypt', 'privateDecrypt']) attempt(() => crypto[name](options, data));
  attempt(() => crypto.sign(hash, data, options));
  attempt(() => crypto.verify(hash, data, options, data));
  attempt(() => key.export({ format: 'jwk' }));
}

const rounds = Number(process.argv[3] ?? 4);
for (const name of ['rsa-small', 'rsa-pss', 'p256', 'k256', 'ed25519', 'x25519']) {
  const key = crypto.createPrivateKey(keys[name].pem);
  const der = key.export({ type: 'pkcs8', format: 'der' });
  const spki = crypto.createPublicKey(key).export({ type: 'spki', format: 'der' });
  for (let round = 0; round < rounds; round++) {
    attempt(() => use(key));
    attempt(() => use(crypto.createPrivateKey({ key: damaged(der), type: 'pkcs8', format: 'der' })));
    attempt(() => use(crypto.createPublicKey({ key: damaged(spki), type: 'spki', format: 'der' })));
    attempt(() => {
      const jwk = key.export({ format: 'jwk' });
      jwk[pick(Object.keys(jwk))] = pick(['', 'AA', 'AQ', 'Ag', 'Aw', jwk.n, jwk.p, jwk.x, '_'.repeat(400)]);
      use(pick([crypto.createPrivateKey, crypto.createPublicKey])({ key: jwk, format: 'jwk' }));
    });
  }
}

const text = Buffer.from(keys['rsa-small'].pem);
for (let round = 0; round < rounds * 6; round++) {
  const dictionary = pick([undefined, text, text.subarray(0, 1)]);
  const value = pick([0, 1, 5, 9, 12, 17, 31, -1, 2 ** 32, NaN]);
  attempt(() => zlib.brotliCompressSync(text, { dictionary, params: { 1: pick([0, 1, 2, 5]), [pick([0, 2, 3, 4, 5, 6])]: value }, finishFlush: below(4) }));
  attempt(() => zlib.zstdCompressSync(text, { dictionary, params: { [pick([100, 105, 107, 160, 200, 400])]: value }, pledgedSrcSize: pick([undefined, 1]) }));
  for (const name of ['brotli', 'zstd']) attempt(() => zlib[`${name}DecompressSync`](damaged(zlib[`${name}CompressSync`](text, { params: name === 'brotli' ? { 1: 2 } : {} })), { dictionary }));
  attempt(() => crypto.createDecipheriv(pick(['aes128-wrap', 'aes128-wrap-pad']), text.subarray(0, 16), Buffer.from(pick(['a6a6a6a6a6a6a6a6', 'a65959a6']), 'hex')).update(text.subarray(0, below(40))));
  attempt(() => crypto.createDiffieHellman(Buffer.of(pick([0, 1, 2, 3, 23]))).generateKeys());
  attempt(() => crypto.generatePrimeSync(below(12), { safe: below(2) === 0 }));
}
console.log('survived');
