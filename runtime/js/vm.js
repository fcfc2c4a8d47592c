// Running text as code, here or in a realm of its own.
'use strict';

const native = binding('script');
const { checkType, invalidType, notImplemented } = require('internal/errors');

/** By sandbox: its realm's `global`, `run`, and the properties as they were last copied. */
const contexts = new WeakMap();
const DONT_CONTEXTIFY = Symbol('vm_context_no_contextify');

function nameOf(options) {
  if (options?.timeout !== undefined) throw notImplemented("The option 'timeout' of vm");
  return (typeof options === 'string' ? options : options?.filename) ?? 'evalmachine.<anonymous>';
}

function createContext(sandbox = {}) {
  if (contexts.has(sandbox)) return sandbox;
  const [global, run] = native.createRealm();
  const context = sandbox === DONT_CONTEXTIFY ? global : checkType(sandbox, 'contextObject', 'object');
  contexts.set(context, { global, run, copied: new Set() });
  return context;
}

/** A sandbox is not its realm's global object, so their properties are copied before and after each run. */
function runInContext(code, sandbox, options) {
  if (!contexts.has(sandbox)) throw invalidType('contextifiedObject', 'an vm.Context', sandbox);
  const { global, run, copied } = contexts.get(sandbox);
  const copy = (from, to, keys) => {
    for (const key of copied) if (!(key in from) && copied.delete(key)) delete to[key];
    for (const key of keys) {
      const descriptor = Object.getOwnPropertyDescriptor(from, key) ?? { value: from[key], writable: true, enumerable: true };
      if (!Reflect.defineProperty(to, key, { ...descriptor, configurable: true })) Reflect.set(to, key, from[key]);
      copied.add(key);
    }
  };
  if (sandbox !== global) copy(sandbox, global, Reflect.ownKeys(sandbox));
  try {
    return run(checkType(code, 'code', 'string'), nameOf(options));
  } finally {
    if (sandbox !== global) copy(global, sandbox, new Set([...Object.keys(global), ...copied].filter((key) => key in global)));
  }
}

class Script {
  #code;
  #name;

  constructor(code, options) {
    [this.#code, this.#name] = [`${code}`, nameOf(options)];
    native.compileScript(this.#code, this.#name);
  }

  runInThisContext(options) {
    return nameOf(options) && native.compileScript(this.#code, this.#name).call(globalThis);
  }

  runInContext(sandbox, options) {
    return runInContext(this.#code, sandbox, { ...options, filename: this.#name });
  }

  runInNewContext(sandbox, options) {
    return this.runInContext(createContext(sandbox), options);
  }
}

module.exports = {
  Script, createContext, runInContext,
  constants: { DONT_CONTEXTIFY },
  createScript: (code, options) => new Script(code, options),
  isContext: (object) => contexts.has(object),
  runInThisContext: (code, options) => native.compileScript(code, nameOf(options)).call(globalThis),
  runInNewContext: (code, sandbox, options) => runInContext(code, createContext(sandbox), options),
  compileFunction(code, parameters = [], options = {}) {
    if (options.parsingContext || options.contextExtensions?.length) throw notImplemented('vm.compileFunction in another context');
    return native.compileFunction(code, nameOf(options), [...parameters]);
  },
};
