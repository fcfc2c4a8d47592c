// What the benchmarks share. A benchmark is a function that does a fixed amount of work and returns a digest of it.
"use strict";

// A linear congruential generator, so that every engine sees the same input. `next(n)` is an integer below n.
exports.seeded = function (state) {
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return (state >>> 8) % bound;
  };
};

// Folds an integer into a 32-bit digest.
const mix = (digest, value) => (Math.imul(digest, 31) + value) | 0;
exports.mix = mix;

exports.hashText = function (text) {
  let digest = 0;
  for (let i = 0; i < text.length; i++) digest = mix(digest, text.charCodeAt(i));
  return digest;
};

// Runs `work` `rounds` times, or as often as the command line says, checks each result, and prints the time.
// Warm-up is part of that time.
exports.benchmark = async function ({ name, rounds, expected }, work) {
  const count = Number(process.argv[2] ?? rounds);
  if (!Number.isInteger(count) || count < 1) throw new RangeError(`not a number of rounds: ${process.argv[2]}`);
  const start = performance.now();
  for (let round = 1; round <= count; round++) {
    const actual = await work();
    if (actual !== expected) throw new Error(`${name}, round ${round}: expected ${expected}, got ${actual}`);
  }
  console.log(`${name} ${(performance.now() - start).toFixed(0)} ms`);
};
