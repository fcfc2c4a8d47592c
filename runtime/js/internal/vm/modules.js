// The ES modules of `vm`, which the program links itself.
'use strict';

const records = binding('moduleRecords');
const { checkArray, checkObject, checkType, coded, invalidThis, invalidType, invalidValue, notImplemented } = require('internal/errors');
const { attributesOf } = require('internal/esm');
const { originOf, realms, reportOnCache, runFunction } = require('internal/vm/scripts');
const { setImporter } = require('internal/vm/importers');

/**
 * By module: its `record`, `identifier`, `context` and `requests`; its `dependencies` once those are known; and while
 * `link` is at work or after it has failed, the `status` and the `error` that stand for the record's.
 */
const states = new WeakMap();
/** By context, how many of its modules have been given a name. */
const counts = new WeakMap();

function stateOf(module) {
  if (!states.has(module)) throw invalidThis('Module');
  return states.get(module);
}

const statusOf = (state) => state.status ?? records.status(state.record);
const badStatus = (rule) => coded(Error, 'ERR_VM_MODULE_STATUS', `Module status ${rule}`);

function checkModule(value) {
  if (!states.has(value)) throw coded(Error, 'ERR_VM_MODULE_NOT_MODULE', 'Provided module is not an instance of Module');
  return value;
}

function checkDependency(state, dependency) {
  if (checkModule(dependency).context !== state.context) throw coded(Error, 'ERR_VM_MODULE_DIFFERENT_CONTEXT', 'Linked modules must use the same context');
  return dependency;
}

function setDependencies(state, modules) {
  state.dependencies ??= modules.map(stateOf);
  records.resolve(state.record, state.dependencies.map((each) => each.record));
}

/** The states of a module and of all that it leads to. */
function graphOf(root) {
  const graph = new Set([root]);
  for (const state of graph) for (const dependency of state.dependencies ?? []) graph.add(dependency);
  return [...graph];
}

function instantiate(root) {
  const open = graphOf(root).find((state) => !state.dependencies && (state === root || state.requests.length > 0));
  if (open) {
    const problem = open.requests.length > 0 ? `request for '${open.requests[0].specifier}' can not be resolved on module '${open.identifier}' that` : 'the module';
    throw coded(Error, 'ERR_VM_MODULE_LINK_FAILURE', `${problem} is not linked`);
  }
  records.link(root.record);
}

/** Asks `linker` for the requests of each module that has not been asked. Each is asked once, whichever graphs it is in. */
async function resolveGraph(module, linker, seen) {
  const state = stateOf(module);
  if (seen.has(state) || state.dependencies) return;
  seen.add(state);
  state.status = 'linking';
  const find = async ({ specifier, attributes }) => {
    const dependency = checkDependency(state, await linker(specifier, module, { ...attributes, attributes, assert: attributes }));
    if (dependency.status !== 'errored') return dependency;
    const error = coded(Error, 'ERR_VM_MODULE_LINK_FAILURE', `request for '${specifier}' resolved to an errored module`);
    throw Object.assign(error, { cause: dependency.error });
  };
  try {
    const dependencies = await (state.answers ??= Promise.all(state.requests.map(find)));
    await Promise.all(dependencies.map((dependency) => resolveGraph(dependency, linker, seen)));
    setDependencies(state, dependencies);
    state.status = undefined;
  } catch (error) {
    Object.assign(state, { status: 'errored', error });
    throw error;
  }
}

function begin(module, options) {
  const { context, identifier } = checkObject(options, 'options');
  if (context !== undefined && !realms.has(checkObject(context, 'context'))) throw invalidType('options.context', 'an vm.Context', context);
  const count = counts.get(context ?? globalThis) ?? 0;
  if (identifier === undefined) counts.set(context ?? globalThis, count + 1);
  const state = { context, identifier: identifier === undefined ? `vm:module(${count})` : checkType(identifier, 'options.identifier', 'string'), requests: [] };
  states.set(module, state);
  return state;
}

class Module {
  constructor() {
    if (new.target === Module) throw new TypeError('Module is not a constructor');
  }

  get identifier() {
    return stateOf(this).identifier;
  }

  get context() {
    return stateOf(this).context;
  }

  get status() {
    return statusOf(stateOf(this));
  }

  get namespace() {
    const namespace = records.namespace(stateOf(this).record);
    if (namespace === undefined) throw badStatus('must not be unlinked or linking');
    return namespace;
  }

  get error() {
    const state = stateOf(this);
    if (statusOf(state) !== 'errored') throw badStatus('must be errored');
    return state.status ? state.error : records.error(state.record);
  }

  async link(linker) {
    const state = stateOf(this);
    checkType(linker, 'linker', 'function');
    if (statusOf(state) === 'linked') throw coded(Error, 'ERR_VM_MODULE_ALREADY_LINKED', 'Module has already been linked');
    if (statusOf(state) !== 'unlinked') throw badStatus('must be unlinked');
    await resolveGraph(this, linker, new Set());
    records.link(state.record);
  }

  evaluate(options = {}) {
    try {
      const state = stateOf(this);
      const canRun = ['linked', 'evaluated', 'errored'].includes(statusOf(state));
      const promise = runFunction(() => (canRun ? records.evaluate(state.record) : undefined), realms.get(state.context), checkObject(options, 'options'));
      if (promise === undefined) throw state.error ?? badStatus('must be one of linked, evaluated, or errored');
      return promise;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  [Symbol.for('nodejs.util.inspect.custom')](depth, options, inspect) {
    const { identifier, context } = stateOf(this);
    const { name } = this.constructor;
    const fields = Object.entries({ status: this.status, identifier, context }).map(([key, value]) => `  ${key}: ${inspect(value, options)}`);
    return depth < 0 ? `[${name}]` : `${name} {\n${fields.join(',\n')}\n}`;
  }
}

class SourceTextModule extends Module {
  #specifiers;

  constructor(code, options = {}) {
    checkType(code, 'sourceText', 'string');
    super();
    const state = begin(this, options);
    const { initializeImportMeta = () => {} } = options;
    checkType(initializeImportMeta, 'options.initializeImportMeta', 'function');
    const origin = { ...originOf(code, options, ''), filename: state.identifier };
    reportOnCache({}, options);
    if (options.cachedData !== undefined) throw coded(Error, 'ERR_VM_MODULE_CACHED_DATA_REJECTED', 'cachedData buffer was rejected');
    const realm = realms.get(state.context);
    state.record = records.parse(realm, code, origin.filename, origin.lineOffset, origin.columnOffset, (meta) => initializeImportMeta(meta, this));
    const describe = (request) => Object.freeze({ __proto__: null, specifier: request[0], attributes: Object.freeze(attributesOf(request)), phase: 'evaluation' });
    state.requests = Object.freeze(records.requests(state.record).map(describe));
    if (origin.importer || options.importModuleDynamically === undefined) setImporter(realm, origin, this);
  }

  get moduleRequests() {
    return stateOf(this).requests;
  }

  get dependencySpecifiers() {
    return (this.#specifiers ??= Object.freeze(this.moduleRequests.map((request) => request.specifier)));
  }

  linkRequests(modules) {
    const state = stateOf(this);
    if (statusOf(state) !== 'unlinked') throw badStatus('must be unlinked');
    const dependencies = checkArray(modules, 'modules').map((module) => checkDependency(state, module));
    if (dependencies.length !== state.requests.length) throw coded(TypeError, 'ERR_MODULE_LINK_MISMATCH', `The module has ${state.requests.length} requests, and ${dependencies.length} modules were given`);
    setDependencies(state, dependencies);
  }

  instantiate() {
    instantiate(stateOf(this));
  }

  hasTopLevelAwait() {
    return records.hasTopLevelAwait(stateOf(this).record);
  }

  hasAsyncGraph() {
    if (['unlinked', 'linking'].includes(this.status)) throw badStatus('must be instantiated');
    return graphOf(stateOf(this)).some((state) => records.hasTopLevelAwait(state.record));
  }

  createCachedData() {
    throw notImplemented('module.createCachedData');
  }
}

class SyntheticModule extends Module {
  constructor(names, steps, options = {}) {
    if (!Array.isArray(names) || names.some((name) => typeof name !== 'string')) throw invalidType('exportNames', 'an Array of unique strings', names);
    const values = { __proto__: null };
    for (const name of names) {
      if (name in values) throw invalidValue(`exportNames.${name}`, name, 'is duplicated');
      values[name] = undefined;
    }
    checkType(steps, 'evaluateCallback', 'function');
    super();
    const state = begin(this, options);
    state.dependencies = [];
    state.record = records.synthesize(state.identifier, values, () => steps.call(this));
    records.link(state.record);
  }

  /** It is linked from the start. */
  link() {}

  setExport(name, value) {
    if (!records.setExport(stateOf(this).record, checkType(name, 'name', 'string'), value)) throw new ReferenceError(`Export '${name}' is not defined in module`);
  }
}

function namespaceOf(module) {
  if (checkModule(module).status === 'errored') throw module.error;
  return module.namespace;
}

module.exports = { Module, SourceTextModule, SyntheticModule, namespaceOf };
