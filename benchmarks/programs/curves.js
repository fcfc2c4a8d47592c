const { report, scaled } = require('./lib.cjs');
const { ed25519 } = require('@noble/curves/ed25519');
let valid = 0;
for (let i = 0, count = scaled(300); i < count; i++) {
  const [key, message] = [new Uint8Array(32).fill(i), new Uint8Array(64).fill(i * 3)];
  valid += ed25519.verify(ed25519.sign(message, key), message, ed25519.getPublicKey(key));
}
report(valid);
