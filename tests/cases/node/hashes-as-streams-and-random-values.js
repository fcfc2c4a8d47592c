// A hash becomes a stream only when it is used as one.
const crypto = require('node:crypto');
const { Readable, Transform } = require('node:stream');
const { pipeline } = require('node:stream/promises');

const hash = () => crypto.createHash('sha256');
console.log(hash() instanceof Transform, hash().writable, hash().end('a').read().toString('hex') === crypto.hash('sha256', 'a'));
console.log(crypto.hash('SHA-1', Buffer.from('a'), 'base64'), crypto.hash('md5', 'é', 'buffer'));

const uuids = Array.from({ length: 200 }, () => crypto.randomUUID());
console.log(new Set(uuids).size, uuids.every((uuid) => /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(uuid)));
console.log([...new Set(Array.from({ length: 500 }, () => crypto.randomInt(-1, 2)))].sort());
const filled = crypto.randomFillSync(Buffer.alloc(64), 16, 32);
console.log([0, 16, 32, 48].map((start) => filled.subarray(start, start + 16).some(Boolean)));

const listened = hash().on('data', (digest) => console.log(digest.toString('hex')));
pipeline(Readable.from(['a', 'b']), listened).then(() => console.log('done'));
