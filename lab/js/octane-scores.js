// Runs one of Octane's programs as Octane itself does, and reports its scores.
/* global BenchmarkSuite, print */
BenchmarkSuite.RunSuites({
  NotifyResult: (name, score) => print(`@score ${score} ${name}`),
  NotifyError(name, error) {
    throw error;
  },
});
