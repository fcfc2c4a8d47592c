// Repeats a CommonJS file. `upshiftLab.code` is its text as a function, which is compiled once and under the file's own name.
/* global upshiftLab */
(() => {
  const { file, code } = upshiftLab;
  if (typeof require !== "function") {
    // oxlint-disable-next-line no-eval -- every shell has it
    const body = (0, eval)(`(${code})`);
    return upshiftLab.repeat(() => {
      const main = { exports: {} };
      body.call(main.exports, main.exports, undefined, main, file, file.slice(0, file.lastIndexOf("/")));
    });
  }
  const Module = require("node:module");
  const main = new Module(file);
  Object.assign(main, { id: ".", filename: file, paths: Module._nodeModulePaths(main.path) });
  main._compile(`module.exports = [require, ${code}];`, file);
  const [ownRequire, body] = main.exports;
  ownRequire.main = main;
  process.argv[1] = file;
  upshiftLab.repeat(() => {
    main.exports = {};
    body.call(main.exports, main.exports, ownRequire, main, file, main.path);
  });
})();
