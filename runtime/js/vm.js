// Running text as code, here or in a realm of its own.
'use strict';

const native = binding('context');
const { checkArray, checkObject, checkType, defineLazy, defineMissing, invalidType, invalidValue, notImplemented } = require('internal/errors');
const { constants, importerOf, option, originOf, realms, reportOnCache, runFunction } = require('internal/vm/scripts');

/** By realm, the `importModuleDynamically` of its context. */
const contextImporters = new WeakMap();

function noteImporter(origin, realm, referrer) {
  const fallback = origin.importer ? undefined : contextImporters.get(realm);
  if (origin.importer || fallback) require('internal/vm/importers').setImporter(realm, { ...origin, ...fallback }, fallback?.sandbox ?? referrer);
}

/** A string stands for the file's name. */
function optionsOf(options = {}) {
  return typeof options === 'string' ? { filename: options } : checkType(options, 'options', 'object');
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
  const importer = importerOf(options);
  const generation = option(options, 'codeGeneration', 'object', {});
  const compilesStrings = option(generation, 'strings', 'boolean', true, 'options.codeGeneration');
  const compilesWasm = option(generation, 'wasm', 'boolean', true, 'options.codeGeneration');
  const { microtaskMode } = options;
  if (microtaskMode !== undefined && microtaskMode !== 'afterEvaluate') {
    throw invalidValue('options.microtaskMode', microtaskMode, "must be one of: 'afterEvaluate', undefined");
  }
  const [global, realm] = native.create(isPlain ? undefined : sandbox, compilesStrings, microtaskMode !== undefined, compilesWasm);
  const context = isPlain ? global : sandbox;
  realms.set(context, realm);
  if (binding('process').option('disable-proto')) require('internal/startup').disableProto(Object.getPrototypeOf(realm));
  if (importer) contextImporters.set(realm, { importer, sandbox: context });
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
function run(origin, realm, options, script) {
  const compiled = compile(origin, realm, option(options, 'displayErrors', 'boolean', true));
  noteImporter(origin, realm, script);
  return runFunction(compiled, realm, options);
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
    return run(this.#origin, undefined, checkObject(options, 'options'), this);
  }

  runInContext(sandbox, options = {}) {
    return run(this.#origin, realmOf(sandbox), checkObject(options, 'options'), this);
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
  const origin = originOf(code, options, '');
  const { filename, lineOffset, columnOffset } = origin;
  const compiled = native.compileFunction(realms.get(parsingContext), code, filename, lineOffset, columnOffset, names);
  noteImporter(origin, realms.get(parsingContext), compiled);
  return reportOnCache(compiled, options);
}

module.exports = {
  Script, compileFunction, constants, createContext, isContext,
  createScript: (code, options) => new Script(code, options),
  runInThisContext: (code, options) => runInRealm(code, undefined, options),
  runInContext: (code, sandbox, options) => runInRealm(code, realmOf(sandbox), options),
  runInNewContext: function runInNewContext(code, sandbox, options) {
    return runInRealm(code, realmOf(createContext(sandbox, contextOptionsOf(optionsOf(options)))), options);
  },
};
defineMissing(module.exports, 'vm', 'measureMemory');
for (const name of ['Module', 'SourceTextModule', 'SyntheticModule']) defineLazy(module.exports, { [name]: () => require('internal/vm/modules')[name] });
