// What Node's options ask for before the program runs. With no such option, this is not loaded.
'use strict';

const { option } = binding('process');
const Module = require('module');
const path = require('path');

/** Runs `start` once the modules of `--require` and `--import` have loaded. */
exports.preload = (start) => {
  Module._preloadModules(option('require'));
  const imports = option('import');
  if (imports.length === 0) return start();
  const importAll = async () => {
    for (const specifier of imports) await require('internal/esm').importFrom(specifier, path.resolve('[preload]'));
  };
  return binding('script').awaitStart(importAll().then(start));
};

/** `--check`: throws the SyntaxError of a file, or of standard input. */
exports.check = (source, filename) => {
  const type = path.isAbsolute(filename) ? require('internal/resolve').declaredType(filename) : option('input-type');
  if (type === 'module') binding('script').checkModule(source, filename);
  else binding('script').compileCommonJs(source, filename, type !== 'commonjs');
};
