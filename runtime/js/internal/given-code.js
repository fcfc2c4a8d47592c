// A program that is no file: the code of `-e`, of standard input, or of a worker with `eval`.
'use strict';

const script = binding('script');
const { option } = binding('process');
const Module = require('module');
const path = require('path');
const resolver = require('internal/resolve');

/** Makes each module of the library a global, which loads it when it is first read. */
exports.defineLibrary = (global) => {
  const define = (key, descriptor) => Object.defineProperty(global, key, { configurable: true, ...descriptor });
  for (const key of Module.builtinModules.filter((each) => !/^_|[/:]/.test(each) && !(each in globalThis && global === globalThis) && !Object.hasOwn(global, each))) {
    define(key, { get: () => Module._load(key), set: (value) => define(key, { value, writable: true, enumerable: true }) });
  }
};

/** The variables of a CommonJS module that would lie in the current folder. */
exports.moduleVariables = (name) => {
  const filename = path.join(resolver.currentFolder(), name);
  const main = Object.assign(new Module(name), { filename, paths: Module._nodeModulePaths(path.dirname(filename)) });
  return { module: main, require: Module.createRequire(filename) };
};

/** `undefined` if it is an ES module. Code that is no JavaScript may be TypeScript. */
function compile(code, name, format) {
  if (format?.endsWith('typescript')) [format, code] = require('internal/loader/typescript').toJavaScript(format, code, name);
  if (format === 'module') return { code };
  try {
    return { code, run: script.compileScript(code, name) };
  } catch (error) {
    if (format === undefined && script.isModuleSyntax(code)) return { code };
    const stripped = format === undefined && option('strip-types') ? binding('typescript').strip(code) : code;
    if (typeof stripped !== 'string' || stripped === code) throw error;
    return compile(stripped, name, undefined);
  }
}

exports.run = (given, name, printsResult) => {
  if (option('check')) return require('internal/startup').check(given, name, option('input-type'));
  const { code, run } = compile(given, name, option('input-type'));
  exports.defineLibrary(globalThis);
  if (run === undefined) {
    if (printsResult) throw require('internal/errors').coded(Error, 'ERR_EVAL_ESM_CANNOT_PRINT', '--print cannot be used with ESM input');
    return require('internal/esm').start(path.join(resolver.currentFolder(), name), code);
  }
  const variables = exports.moduleVariables(name);
  Object.assign(globalThis, variables, { exports: variables.module.exports, __filename: name, __dirname: '.' });
  // As in Node, `crypto` is here the module, which has all the members of the web's object too.
  if (name === '[eval]' && /(?<![.\w])crypto\./.test(code)) globalThis.crypto = Module._load('crypto');
  const result = run.call(globalThis);
  const print = () => require('console').log(result);
  // A promise is shown as it is at the end.
  if (printsResult && result instanceof Promise) require('process').once('exit', print);
  else if (printsResult) print();
  return undefined;
};
