// Running text as code, here or in a realm of its own.
'use strict';

const native = binding('context');
const {
  checkInteger, checkType, coded, defineMissing, invalidType, invalidValue, notImplemented,
} = require('internal/errors');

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
 * @property {number} lineOffset
 * @property {number} columnOffset
 */

/** An option of that type, or `fallback` if it is not given. */
function option(options, name, type, fallback, prefix = 'options') {
  return options[name] === undefined ? fallback : checkType(options[name], `${prefix}.${name}`, type);
}

/** A string stands for the file's name. */
function optionsOf(options = {}) {
  return typeof options === 'string' ? { filename: options } : checkType(options, 'options', 'object');
}

function checkLoader({ importModuleDynamically: loader }) {
  if (loader === undefined || loader === constants.USE_MAIN_CONTEXT_DEFAULT_LOADER) return;
  checkType(loader, 'options.importModuleDynamically', 'function');
  throw notImplemented("A function for the option 'importModuleDynamically' of vm");
}

const offset = (value, name) => (value === undefined ? 0 : checkInteger(value, name, -(2 ** 31), 2 ** 31 - 1));

/** @returns {Origin} */
function originOf(code, options, defaultName) {
  checkLoader(options);
  const filename = option(options, 'filename', 'string', defaultName);
  return { code, filename, lineOffset: offset(options.lineOffset, 'options.lineOffset'), columnOffset: offset(options.columnOffset, 'options.columnOffset') };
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

function isContext(object) {
  return realms.has(checkType(object, 'object', 'object'));
}

function realmOf(sandbox) {
  if (!isContext(sandbox)) throw invalidType('contextifiedObject', 'an vm.Context', sandbox);
  return realms.get(sandbox);
}

function createContext(sandbox = {}, options = {}) {
  const isPlain = sandbox === constants.DONT_CONTEXTIFY;
  if (!isPlain && isContext(sandbox)) return sandbox;
  checkType(options, 'options', 'object');
  // Only a debugger would show these two.
  option(options, 'name', 'string');
  option(options, 'origin', 'string');
  checkLoader(options);
  const generation = option(options, 'codeGeneration', 'object', {});
  const compilesStrings = option(generation, 'strings', 'boolean', true, 'options.codeGeneration');
  // There is no WebAssembly to forbid.
  option(generation, 'wasm', 'boolean', true, 'options.codeGeneration');
  const { microtaskMode } = options;
  if (microtaskMode !== undefined && microtaskMode !== 'afterEvaluate') {
    throw invalidValue('options.microtaskMode', microtaskMode, "must be one of: 'afterEvaluate', undefined");
  }
  const [global, realm] = native.create(isPlain ? undefined : sandbox, compilesStrings, microtaskMode !== undefined);
  const context = isPlain ? global : sandbox;
  realms.set(context, realm);
  return context;
}

/** The options of `createContext`, from those of a function that makes a context and runs code in it. */
function contextOptionsOf(options) {
  return {
    name: option(options, 'contextName', 'string'),
    origin: option(options, 'contextOrigin', 'string'),
    codeGeneration: option(options, 'contextCodeGeneration', 'object'),
    microtaskMode: options.microtaskMode,
  };
}

/**
 * @param {Origin} origin
 * @param {Function | undefined} realm
 */
function compile({ code, filename, lineOffset, columnOffset }, realm, displayErrors = true) {
  try {
    return native.compileScript(realm, code, filename, lineOffset, columnOffset);
  } catch (error) {
    // The stack of a syntax error begins with the line of source.
    if (!displayErrors) error.stack = error.stack.replace(/^.*\n.*\n[ \t]*\^+\n\n/, '');
    throw error;
  }
}

/**
 * @param {Origin} origin
 * @param {Function | undefined} realm
 */
function run(origin, realm, options) {
  const { timeout } = options;
  if (timeout !== undefined) checkInteger(timeout, 'options.timeout', 1, 2 ** 32 - 1);
  if (option(options, 'breakOnSigint', 'boolean', false)) throw notImplemented("The option 'breakOnSigint' of vm");
  return native.run(compile(origin, realm, option(options, 'displayErrors', 'boolean', true)), timeout, () => {
    throw coded(Error, 'ERR_SCRIPT_EXECUTION_TIMEOUT', `Script execution timed out after ${timeout}ms`);
  });
}

const scriptOrigin = (code, options) => originOf(`${code}`, options, 'evalmachine.<anonymous>');

class Script {
  /** @type {Origin} */
  #origin;

  constructor(code, given) {
    const options = optionsOf(given);
    this.#origin = scriptOrigin(code, options);
    compile(this.#origin, undefined, option(options, 'displayErrors', 'boolean', true));
    this.sourceMapURL = [...this.#origin.code.matchAll(/\/\/[#@] sourceMappingURL=(\S+)\s*$/gm)].at(-1)?.[1];
    reportOnCache(this, options);
  }

  runInThisContext(options = {}) {
    return run(this.#origin, undefined, checkType(options, 'options', 'object'));
  }

  runInContext(sandbox, options = {}) {
    return run(this.#origin, realmOf(sandbox), checkType(options, 'options', 'object'));
  }

  runInNewContext(sandbox, options = {}) {
    return this.runInContext(createContext(sandbox, contextOptionsOf(checkType(options, 'options', 'object'))), options);
  }

  createCachedData() {
    throw notImplemented('script.createCachedData');
  }
}

function runInRealm(code, realm, given) {
  const options = optionsOf(given);
  return run(scriptOrigin(code, options), realm, options);
}

function checkArray(value, name) {
  if (!Array.isArray(value)) throw invalidType(name, 'an instance of Array', value);
  return value;
}

function compileFunction(code, parameters = [], options = {}) {
  checkType(code, 'code', 'string');
  const names = checkArray(parameters, 'params').map((name, index) => checkType(name, `params[${index}]`, 'string'));
  const { parsingContext, contextExtensions = [] } = checkType(options, 'options', 'object');
  if (parsingContext !== undefined && !realms.has(parsingContext)) {
    throw invalidType('options.parsingContext', 'an instance of Context', parsingContext);
  }
  if (checkArray(contextExtensions, 'options.contextExtensions').length > 0) {
    throw notImplemented("The option 'contextExtensions' of vm.compileFunction");
  }
  const { filename, lineOffset, columnOffset } = originOf(code, options, '');
  const compiled = native.compileFunction(realms.get(parsingContext), code, filename, lineOffset, columnOffset, names);
  return reportOnCache(compiled, options);
}

module.exports = {
  Script, compileFunction, constants, createContext, isContext,
  createScript: (code, options) => new Script(code, options),
  runInThisContext: (code, options) => runInRealm(code, undefined, options),
  runInContext: (code, sandbox, options) => runInRealm(code, realmOf(sandbox), options),
  runInNewContext(code, sandbox, options) {
    return runInRealm(code, realmOf(createContext(sandbox, contextOptionsOf(optionsOf(options)))), options);
  },
};
defineMissing(module.exports, 'vm', 'measureMemory');
