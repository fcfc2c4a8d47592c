// Starting the program. `node.rs` calls these.
'use strict';

const script = binding('script');
const Module = require('module');
const path = require('path');

// A worker of a cluster reports to its primary, whatever its program does.
if (binding('process').getEnv('NODE_UNIQUE_ID') !== undefined) require('cluster');

/** Returns false if there is no such file. */
exports.runFile = (file) => {
  let filename;
  try {
    filename = Module._resolveFilename(file, null, true);
  } catch (error) {
    if (error.code === 'MODULE_NOT_FOUND') return false;
    throw error;
  }
  Module._load(filename, null, true);
  return true;
};

/** The code of `-e`, or of standard input, is a script to which the module's variables and the library are globals. */
exports.runCode = (code, name, printsResult) => {
  const define = (key, descriptor) => Object.defineProperty(globalThis, key, { configurable: true, ...descriptor });
  for (const key of Module.builtinModules.filter((each) => !each.includes('/') && !(each in globalThis))) {
    define(key, { get: () => main.require(key), set: (value) => define(key, { value, writable: true }) });
  }
  const filename = path.join(script.realpath('.'), name);
  const main = Object.assign(new Module(name), { filename, paths: Module._nodeModulePaths(path.dirname(filename)) });
  const variables = { module: main, exports: main.exports, __filename: name, __dirname: '.' };
  Object.assign(globalThis, variables, { require: Module.createRequire(filename) });
  const result = script.compileScript(code, name).call(globalThis);
  if (printsResult) require('console').log(result);
};
