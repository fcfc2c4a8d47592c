// Each family of the algorithms of `crypto.subtle`, and the uses of a key that it refuses.
import { KeyObject } from 'node:crypto';
import keys from './fixtures/keys.json' with { type: 'json' };

const { subtle } = crypto;
const bytes = (length, seed) => Uint8Array.from({ length }, (_, index) => index * seed + 1);
const hex = (data) => Buffer.from(data).toString('hex');
const der = (name) => Buffer.from(keys[name].pem.replace(/-.*-/g, ''), 'base64');
const refusal = async (label, promise) => console.log(label, await promise.then(() => 'is accepted', (error) => error.name));
const data = bytes(40, 3);

console.log(hex(await subtle.digest('sha-384', data)));
const counter = new Uint8Array(16).fill(255);
for (const algorithm of [{ name: 'AES-CBC', iv: counter }, { name: 'AES-CTR', counter, length: 4 }, { name: 'aes-gcm', iv: bytes(12, 1), additionalData: data, tagLength: 96 }]) {
  const key = await subtle.importKey('raw', bytes(16, 7), algorithm.name, true, ['decrypt', 'encrypt']);
  const encrypted = await subtle.encrypt(algorithm, key, data);
  console.log(key.algorithm, hex(encrypted), hex(await subtle.decrypt(algorithm, key, encrypted)) === hex(data), (await subtle.exportKey('jwk', key)).alg);
  await refusal('cut short', subtle.decrypt(algorithm, key, encrypted.slice(1)));
}

const password = await subtle.importKey('raw', data, 'PBKDF2', false, ['deriveKey']);
const mac = await subtle.deriveKey({ name: 'PBKDF2', hash: 'SHA-1', salt: data, iterations: 3 }, password, { name: 'HMAC', hash: 'SHA-256' }, false, ['sign', 'verify']);
const tag = await subtle.sign('HMAC', structuredClone(mac), data);
console.log(mac.algorithm.length, hex(tag), await subtle.verify('HMAC', mac, tag, data), await subtle.verify('HMAC', mac, tag.slice(1), data), KeyObject.from(mac).type);
await refusal('export', subtle.exportKey('raw', mac));
await refusal('another usage', subtle.deriveBits({ name: 'PBKDF2', hash: 'SHA-1', salt: data, iterations: 3 }, password, 8));
await refusal('another algorithm', subtle.sign('Ed25519', mac, data));
await refusal('no algorithm', subtle.digest('MD5', data));
await refusal('no usages', subtle.generateKey({ name: 'AES-GCM', length: 128 }, true, []));
await refusal('no data', subtle.digest('SHA-1', 'text'));
await refusal('another curve', subtle.importKey('pkcs8', der('p256'), { name: 'ECDSA', namedCurve: 'P-384' }, true, ['sign']));

const signers = {
  rsa: { name: 'RSA-PSS', hash: 'SHA-256', saltLength: 20 }, 'rsa-small': { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-512' },
  p384: { name: 'ECDSA', namedCurve: 'P-384', hash: 'SHA-256' }, ed25519: { name: 'Ed25519' },
};
for (const [name, algorithm] of Object.entries(signers)) {
  const key = await subtle.importKey('pkcs8', der(name), algorithm, true, ['sign']);
  const jwk = await subtle.exportKey('jwk', key);
  const open = await subtle.importKey('jwk', { ...jwk, d: undefined, key_ops: undefined }, algorithm, true, ['verify']);
  const signature = await subtle.sign(algorithm, key, data);
  console.log(name, jwk.alg, signature.byteLength, await subtle.verify(algorithm, open, signature, data), await subtle.verify(algorithm, open, signature, tag));
}

const agreement = { name: 'ECDH', namedCurve: 'P-256' };
const [alice, bob] = await Promise.all([0, 1].map(() => subtle.generateKey(agreement, false, ['deriveKey'])));
const wrapperOf = async (own, other) => {
  const open = await subtle.importKey('raw', await subtle.exportKey('raw', other.publicKey), agreement, true, []);
  return subtle.deriveKey({ name: 'ECDH', public: open }, own.privateKey, { name: 'AES-KW', length: 192 }, false, ['wrapKey', 'unwrapKey']);
};
const wrapped = await subtle.wrapKey('jwk', await subtle.importKey('raw', bytes(16, 1), 'AES-GCM', true, ['encrypt']), await wrapperOf(alice, bob), 'AES-KW');
console.log(hex(await subtle.exportKey('raw', await subtle.unwrapKey('jwk', wrapped, await wrapperOf(bob, alice), 'AES-KW', 'AES-GCM', true, ['encrypt']))));
