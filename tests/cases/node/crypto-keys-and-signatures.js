// Keys that Node made are read, written again in each form, and used. Signatures that Node made verify.
const crypto = require('crypto');
const outcome = require('./fixtures/outcome');
const keys = require('./fixtures/keys.json');

const message = Buffer.from('message');
const short = (data) => crypto.hash('sha256', data).slice(0, 16);

for (const [name, { pem, hash, signatures }] of Object.entries(keys)) {
  const key = crypto.createPrivateKey(pem);
  const open = crypto.createPublicKey(key);
  console.log(name, key.asymmetricKeyType, key.asymmetricKeyDetails, key.export({ type: 'pkcs8', format: 'pem' }) === pem);
  console.log(' ', short(open.export({ type: 'spki', format: 'der' })), structuredClone(key).equals(key), open.equals(crypto.createPublicKey(pem)));
  outcome('  jwk', () => [short(JSON.stringify(Object.entries(key.export({ format: 'jwk' })).sort())), crypto.createPrivateKey({ key: key.export({ format: 'jwk' }), format: 'jwk' }).equals(key)]);
  if (!signatures) continue;
  const all = [...signatures.map((each) => Buffer.from(each, 'base64')), crypto.sign(hash, message, key)];
  console.log('  verify', all.every((each) => crypto.verify(hash, message, open, each)), all.some((each) => crypto.verify(hash, Buffer.from('other'), open, each)));
  console.log('  garbage', [0, 64, all[0].length].map((length) => crypto.verify(hash, message, open, Buffer.alloc(length))));
}

const rsa = keys.rsa.pem;
const long = Buffer.alloc(3 << 19, 'long');
console.log(short(crypto.createSign('RSA-SHA256').update('mes').update(Buffer.from('sage')).sign(rsa)), short(crypto.sign('sha256', message, rsa)));
console.log(short(crypto.createSign('sha512').update('a').update(long).sign(rsa)), short(crypto.sign('sha512', Buffer.concat([Buffer.from('a'), long]), rsa)));
const { RSA_PKCS1_PSS_PADDING: padding } = crypto.constants;
for (const saltLength of [0, 32, undefined]) {
  const signature = crypto.sign('sha256', message, { key: rsa, padding, saltLength });
  console.log('salt', saltLength, [0, 32, undefined].map((asked) => crypto.verify('sha256', message, { key: rsa, padding, saltLength: asked }, signature)));
}
console.log(crypto.sign('sha256', message, { key: keys.p521.pem, dsaEncoding: 'ieee-p1363' }).length);

const encrypted = Buffer.from(keys.rsa.encrypted, 'base64');
outcome('oaep', () => `${crypto.privateDecrypt({ key: rsa, oaepHash: 'sha256', oaepLabel: Buffer.from('label') }, encrypted)}`);
outcome('other label', () => crypto.privateDecrypt({ key: rsa, oaepHash: 'sha256' }, encrypted));
outcome('private first', () => `${crypto.publicDecrypt(rsa, crypto.privateEncrypt(rsa, message))}`);
outcome('too long', () => crypto.publicEncrypt(rsa, Buffer.alloc(215)));

const p256 = crypto.createPrivateKey(keys.p256.pem);
const relocked = ['pkcs8', 'sec1'].map((type) => p256.export({ type, format: 'pem', cipher: 'aes-128-cbc', passphrase: 'open' }));
for (const key of [...keys.p256.locked, ...relocked]) outcome('unlocked', () => crypto.createPrivateKey({ key, passphrase: 'open' }).equals(p256));
outcome('no passphrase', () => crypto.createPrivateKey(keys.p256.locked[0]));
outcome('wrong passphrase', () => crypto.createPrivateKey({ key: keys.p256.locked[0], passphrase: 'shut' }));
outcome('as Windows saves it', () => crypto.createPrivateKey(`\ufeff${keys.p256.pem.replaceAll('\n', '\r\n')}`).equals(p256));
outcome('no key', () => crypto.createPublicKey('nothing'));
outcome('public as private', () => crypto.sign('sha256', message, crypto.createPublicKey(p256)));

for (const name of ['p256', 'p521', 'x25519']) {
  const privateKey = crypto.createPrivateKey(keys[name].pem);
  console.log(name, short(crypto.diffieHellman({ privateKey, publicKey: crypto.createPublicKey(privateKey) })));
}
const ecdh = crypto.createECDH('secp256k1');
ecdh.setPrivateKey('beef', 'hex');
console.log(ecdh.getPublicKey('hex', 'compressed'), short(ecdh.computeSecret(ecdh.getPublicKey(null, 'compressed'))));
outcome('off the curve', () => ecdh.computeSecret(Buffer.alloc(65, 4)));
console.log([1, 2, 5, 14, 15, 16, 17, 18].map((number) => short(crypto.getDiffieHellman(`modp${number}`).getPrime())).join(' '));
const [first, second] = [0, 1].map(() => crypto.getDiffieHellman('modp14'));
const offers = [first.generateKeys(), second.generateKeys()];
console.log(first.computeSecret(offers[1]).equals(second.computeSecret(offers[0])));

crypto.generateKeyPair('ed25519', (error, publicKey, privateKey) => {
  crypto.sign(null, message, privateKey, (_, signature) => console.log('on the pool', error, crypto.verify(null, message, publicKey, signature)));
});
