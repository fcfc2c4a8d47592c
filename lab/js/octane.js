// Runs one of Octane's programs for a fixed amount of work, which its own deterministic mode sets.
/* global BenchmarkSuite, upshiftLab */
(() => {
  const MOST_ITERATIONS = 20;
  const parts = BenchmarkSuite.suites.flatMap((suite) => suite.benchmarks);
  const usual = Math.min(MOST_ITERATIONS, ...parts.map((part) => part.deterministicIterations));
  BenchmarkSuite.ResetRNG();
  for (const part of parts) part.Setup();
  for (let iteration = 0; iteration < (upshiftLab.iterations ?? usual); iteration++) {
    const start = upshiftLab.now();
    for (const part of parts) for (let i = 0; i < part.deterministicIterations / usual; i++) part.run();
    upshiftLab.lap(start);
  }
  for (const part of parts.toReversed()) part.TearDown();
  upshiftLab.report();
})();
