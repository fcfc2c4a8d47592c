// Stands in for Node's `require`, and for `benchmark` of benchmarks/harness.js, whose exports follow.
/* global upshiftLab */
globalThis.exports = {};
globalThis.require = () => ({
  ...globalThis.exports,
  async benchmark({ name, rounds, expected }, work) {
    for (let round = 1; round <= (upshiftLab.iterations ?? rounds); round++) {
      const start = upshiftLab.now();
      const actual = await work();
      upshiftLab.lap(start);
      if (actual !== expected) throw new Error(`${name}, round ${round}: expected ${expected}, got ${actual}`);
    }
    upshiftLab.report();
  },
});
