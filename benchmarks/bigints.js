// BigInt: 64-bit hashing, primality by modular powers, and digits of e.
"use strict";
const { benchmark, hashText, mix } = require("./harness.js");

function scramble(state) {
  state = BigInt.asUintN(64, state ^ (state << 13n));
  state ^= state >> 7n;
  return BigInt.asUintN(64, state ^ (state << 17n));
}

function power(base, exponent, modulus) {
  let result = 1n;
  for (; exponent > 0n; exponent >>= 1n) {
    if (exponent & 1n) result = (result * base) % modulus;
    base = (base * base) % modulus;
  }
  return result;
}

const isProbablePrime = (n) => [2n, 3n, 5n].every((base) => power(base, n - 1n, n) === 1n);

function digitsOfE(count) {
  let sum = 0n;
  for (let term = 10n ** BigInt(count + 10), k = 1n; term > 0n; term /= k++) sum += term;
  return sum.toString().slice(0, count);
}

benchmark({ name: "bigints", rounds: 30, expected: -47015771 }, () => {
  let state = 88172645463325252n;
  for (let i = 0; i < 20000; i++) state = scramble(state);
  let candidate = (state << 192n) | 1n;
  let digest = 0;
  for (let i = 0; i < 100; i++, candidate += 2n) digest = mix(digest, Number(isProbablePrime(candidate)) + Number(candidate % 251n));
  return mix(digest, hashText(digitsOfE(4000)));
});
