// `module.registerHooks` and `module.register`. Loading this makes it `resolver.hooks`, through which both loaders then go.
//
// The hooks of `register` may await, and the engine loads modules at once. So they run on a thread of their own, as in
// Node, and this one waits for each answer. They come after the others in each chain, and `require` skips them.
'use strict';

const { checkType } = require('internal/errors');
const esm = require('internal/esm');
const { defaults, runChain, textOf } = require('internal/loader/chain');
const resolver = require('internal/resolve');

let registered = [];
let thread;

const atOnce = (compute, use) => use(compute());
const run = (kind, last, subject, context) => runChain(kind, registered.map((hooks) => hooks[kind]).filter(Boolean), last, atOnce, subject, context);
const conditionsOf = (condition) => [condition, ...resolver.CONDITIONS.filter((each) => each !== 'default')];
const endOfImport = (kind) => (subject, context) => (thread ? thread.ask(kind, subject, context) : defaults[kind](subject, context));

exports.registerHooks = ({ resolve, load }) => {
  if (resolve !== undefined) checkType(resolve, 'hooks.resolve', 'function');
  if (load !== undefined) checkType(load, 'hooks.load', 'function');
  const hooks = Object.freeze({
    resolve,
    load,
    deregister() {
      registered = registered.filter((each) => each !== hooks);
    },
    [Symbol.dispose]: () => hooks.deregister(),
  });
  registered = [...registered, hooks];
  return hooks;
};

exports.register = (specifier, parent, given) => {
  const isOptions = typeof parent === 'object' && parent !== null && typeof parent.href !== 'string';
  const { parentURL = isOptions ? undefined : parent, data, transferList } = (isOptions ? parent : given) ?? {};
  thread ??= new (require('internal/loader/thread').HookThread)();
  thread.ask('register', `${specifier}`, { parentURL: `${parentURL ?? 'data:'}`, conditions: conditionsOf('import'), importAttributes: {}, data }, transferList);
};

exports.resolveImport = (specifier, parentURL, importAttributes) => {
  const context = { conditions: conditionsOf('import'), importAttributes, parentURL };
  return { importAttributes, ...run('resolve', endOfImport('resolve'), specifier, context) };
};

exports.loadImport = (url, hint, importAttributes) => {
  const { format, source } = run('load', endOfImport('load'), url, { conditions: conditionsOf('import'), format: hint, importAttributes });
  return { format, source: textOf(source) };
};

/** By file: the URL and the format that it was resolved to. */
const resolutions = new Map();

/** `resolve(specifier, conditions)` is what `require` would do. Gives a file, `node:NAME` or a hook's own URL. */
exports.resolveRequire = (specifier, parent, resolve) => {
  const last = (given, { conditions }) => {
    const found = resolve(given, conditions);
    return { url: resolver.isBuiltin(found) && !found.startsWith('node:') ? `node:${found}` : esm.urlOf(found) };
  };
  const parentURL = parent?.filename ? esm.urlOf(parent.filename) : undefined;
  const { url, format } = run('resolve', last, specifier, { conditions: conditionsOf('require'), importAttributes: {}, parentURL });
  const [file] = esm.nameOf(url).split('\0');
  resolutions.set(file, { url, format });
  return file;
};

/** Gives the `format` and the `source` of what `require` has found. */
exports.loadRequire = (file, declared) => {
  const { url = esm.urlOf(file), format: hint = declared } = resolutions.get(file) ?? {};
  const last = (given, { format }) => ({ format, source: given.startsWith('node:') ? null : binding('script').readSource(esm.nameOf(given).split('\0')[0]) });
  const { format, source } = run('load', last, url, { conditions: conditionsOf('require'), format: hint, importAttributes: {} });
  return { format, source: textOf(source) };
};

resolver.hooks = exports;
