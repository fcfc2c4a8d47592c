// What a driver needs on any engine: a clock, and the lines by which it reports its iterations to the lab.
globalThis.print ??= console.log;
globalThis.console ??= { log: globalThis.print };

globalThis.upshiftLab = ((write, clock) => {
  const lines = [];
  return {
    now: () => clock.now(),
    /** An iteration that began at `start` has just ended. It is reported as `scale` times as long. */
    lap: (start, scale = 1) => lines.push(`@lap ${start} ${(clock.now() - start) * scale}`),
    // The program may have left a line open.
    report: () => write(`\n${lines.join("\n")}`),
  };
})(globalThis.print, globalThis.performance ?? Date);
