// Hashes, the derivations of keys, and primes.
const crypto = require('crypto');
const outcome = require('./fixtures/outcome');

for (const name of ['SHA-256', 'RSA-SHA512/256', 'sha3-384', 'blake2b512', 'blake2s256', 'rmd160']) {
  console.log(name, crypto.hash(name, 'abc').slice(0, 24), crypto.createHmac(name, 'key').update('abc').digest('base64').slice(0, 16));
}
console.log(crypto.createHash('shake256', { outputLength: 5 }).update('abc').digest('hex'));
outcome('an unknown encoding gives a Buffer', () => crypto.createHash('md5').digest('nope'));
outcome('an unknown encoding of input is UTF-8', () => crypto.createHash('md5').update('é', 'nope').digest('hex'));

outcome('hkdf', () => Buffer.from(crypto.hkdfSync('sha256', 'key', 'salt', 'info', 40)).toString('hex'));
outcome('hkdf too long', () => crypto.hkdfSync('sha1', 'key', '', '', 5101));
outcome('pbkdf2', () => crypto.pbkdf2Sync('word', 'salt', 10, 20, 'sha3-256').toString('hex'));
outcome('scrypt', () => crypto.scryptSync('word', 'salt', 20, { N: 64, r: 2, p: 3 }).toString('hex'));
outcome('scrypt over its memory', () => crypto.scryptSync('word', 'salt', 20, { N: 2 ** 20 }));
for (const variant of ['argon2d', 'argon2i', 'argon2id']) {
  const parameters = { message: 'word', nonce: 'some salt', parallelism: 2, tagLength: 16, memory: 32, passes: 2, secret: 's', associatedData: 'a' };
  outcome(variant, () => crypto.argon2Sync(variant, parameters).toString('hex'));
}

console.log([0n, 1n, 2n, 561n, 2n ** 127n - 1n, 2n ** 128n + 1n].map((number) => crypto.checkPrimeSync(number)));
const prime = crypto.generatePrimeSync(64, { bigint: true, safe: true });
console.log(prime.toString(2).length, crypto.checkPrimeSync(prime / 2n));
console.log(/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab]/.test(crypto.randomUUIDv7()));
crypto.scrypt('word', 'salt', 8, { N: 16 }, (error, key) => console.log(error, key));
