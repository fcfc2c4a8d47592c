// Starting the program. `node.rs` calls these.
'use strict';

const script = binding('script');
const { getEnv, hasOptions, option } = binding('process');
const Module = require('module');
const path = require('path');

// A worker of a cluster reports to its primary, whatever its program does.
if (getEnv('NODE_UNIQUE_ID') !== undefined) require('cluster');

const afterPreloads = (start) => (hasOptions() ? require('internal/startup').preload(start) : start());

function load(filename) {
  if (option('check')) require('internal/startup').check(script.readSource(filename), filename);
  else Module._load(filename, null, true);
}

/** Returns false if there is no such file. What is preloaded may change that, so then it throws instead. */
exports.runFile = (file) => {
  if (hasOptions()) return afterPreloads(() => load(Module._resolveFilename(file, null, true)));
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

exports.runRepl = () => afterPreloads(() => require('internal/repl').start());

exports.runCode = (code, name, printsResult) => afterPreloads(() => {
  if (option('check')) require('internal/startup').check(code, name);
  else if (option('input-type') === 'module') require('internal/esm').runCode(code, name, printsResult);
  else runScript(code, name, printsResult);
});

/** The code of `-e`, or of standard input, is a script to which the module's variables and the library are globals. */
function runScript(code, name, printsResult) {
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
}
