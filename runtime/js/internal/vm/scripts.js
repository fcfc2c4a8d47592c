// What the scripts, functions and modules of `vm` have in common: where their text comes from, and how they are run.
'use strict';

const native = binding('context');
const { checkInteger, checkType, coded, invalidType } = require('internal/errors');

/**
 * By sandbox, a function of its realm, which is how the binding is told of that realm.
 * @type {WeakMap<object, Function>}
 */
const realms = new WeakMap();

const constants = Object.freeze({
  __proto__: null,
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol('vm_dynamic_import_main_context_default'),
  DONT_CONTEXTIFY: Symbol('vm_context_no_contextify'),
});

/**
 * @typedef {object} Origin A text, and where it is said to come from.
 * @property {string} code
 * @property {string} filename
 * @property {Function | undefined} importer
 * @property {number} lineOffset
 * @property {number} columnOffset
 */

/** An option of that type, or `fallback` if it is not given. */
function option(options, name, type, fallback, prefix = 'options') {
  return options[name] === undefined ? fallback : checkType(options[name], `${prefix}.${name}`, type);
}

/** `undefined` stands for the usual loader. */
function importerOf({ importModuleDynamically: importer }) {
  if (importer === undefined || importer === constants.USE_MAIN_CONTEXT_DEFAULT_LOADER) return undefined;
  return checkType(importer, 'options.importModuleDynamically', 'function');
}

const offset = (value, name) => (value === undefined ? 0 : checkInteger(value, name, -(2 ** 31), 2 ** 31 - 1));

/** @returns {Origin} */
function originOf(code, options, defaultName) {
  const importer = importerOf(options);
  const filename = option(options, 'filename', 'string', defaultName);
  return { code, filename, importer, lineOffset: offset(options.lineOffset, 'options.lineOffset'), columnOffset: offset(options.columnOffset, 'options.columnOffset') };
}

/** There is no code cache. Node lets an engine reject one, or fail to produce one, if it says so. */
function reportOnCache(compiled, options) {
  const { cachedData } = options;
  if (cachedData !== undefined) {
    if (!ArrayBuffer.isView(cachedData)) {
      throw invalidType('options.cachedData', 'an instance of Buffer, TypedArray, or DataView', cachedData);
    }
    compiled.cachedDataRejected = true;
  }
  if (option(options, 'produceCachedData', 'boolean', false)) compiled.cachedDataProduced = false;
  return compiled;
}

/** Calls `body` within the time limit of the options, and then runs the microtasks that wait in the realm. */
function runFunction(body, realm, options) {
  const { timeout } = options;
  if (timeout !== undefined) checkInteger(timeout, 'options.timeout', 1, 2 ** 32 - 1);
  const stop = (wasInterrupted) => {
    if (wasInterrupted) throw coded(Error, 'ERR_SCRIPT_EXECUTION_INTERRUPTED', 'Script execution was interrupted by `SIGINT`');
    throw coded(Error, 'ERR_SCRIPT_EXECUTION_TIMEOUT', `Script execution timed out after ${timeout}ms`);
  };
  return native.run(body, timeout, stop, realm, option(options, 'breakOnSigint', 'boolean', false));
}

module.exports = { constants, importerOf, option, originOf, realms, reportOnCache, runFunction };
