// Runs a file again and again. `upshiftLab.body` is its text as a function, as a CommonJS module's is.
/* global upshiftLab */
(() => {
  const { body, file, folder, iterations } = upshiftLab;
  const own = typeof require === "function" ? require("module").createRequire(file) : undefined;
  for (let iteration = 0; iteration < iterations; iteration++) {
    const [start, target] = [upshiftLab.now(), { exports: {} }];
    if (own) own.main = target;
    body.call(target.exports, target.exports, own, target, file, folder);
    upshiftLab.lap(start);
  }
  upshiftLab.report();
})();
