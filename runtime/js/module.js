// CommonJS modules. Tools replace `_load`, `_resolveFilename`, `_extensions` and `_compile`, so all calls go through them.
'use strict';

const script = binding('script');
const { getEnv, isLoaded, option } = binding('process');
const path = require('path');
const resolver = require('internal/resolve');

const errors = () => require('internal/errors');
const WRAPPER = ['(function (exports, require, module, __filename, __dirname) { ', '\n});'];
const wrap = (source) => Module.wrapper[0] + source + Module.wrapper[1];

const parents = new WeakMap();

function Module(id = '', parent = undefined) {
  this.id = id;
  this.path = path.dirname(id);
  this.exports = {};
  this.filename = null;
  this.loaded = false;
  this.children = [];
  this.paths = [];
  parents.set(this, parent);
  parent?.children?.push(this);
}

/** A module that only serves as a place from which to require. */
function placeholder(filename) {
  return Object.assign(new Module(filename), { filename, paths: resolver.moduleFolders(path.dirname(filename)) });
}

const checkRequest = (request) => (typeof request === 'string' ? request : errors().checkType(request, 'request', 'string'));

function resolveThroughHooks(request, parent, isMain, options) {
  if (!resolver.hooks) return Module._resolveFilename(request, parent, isMain, options);
  return resolver.hooks.resolveRequire(request, parent, (specifier, conditions) => Module._resolveFilename(specifier, parent, isMain, { ...options, conditions }));
}

function createRequire(parent) {
  const required = function require(id) {
    return parent.require(id);
  };
  const resolve = (request, options) => (resolver.isBuiltin(checkRequest(request)) ? request : resolveThroughHooks(request, parent, false, options));
  resolve.paths = (request) => Module._resolveLookupPaths(checkRequest(request), parent);
  return Object.assign(required, { resolve, main: resolver.mainModule, extensions: Module._extensions, cache: Module._cache });
}

function notFound(request, parent) {
  const requireStack = [];
  for (let each = parent; each; each = parents.get(each)) requireStack.push(each.filename ?? each.id);
  const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join('\n- ')}` : '';
  return Object.assign(new Error(`Cannot find module '${request}'${trail}`), { code: 'MODULE_NOT_FOUND', requireStack });
}

function requireEsModule(target, source, filename) {
  if (!option('require-module')) {
    const message = `require() of ES Module ${filename} not supported. Instead change it to a dynamic import() which is available in all CommonJS modules.`;
    throw errors().coded(Error, 'ERR_REQUIRE_ESM', message);
  }
  const esm = require('internal/esm');
  const namespace = esm.evaluate(filename, source);
  if (namespace === undefined) {
    const message = `require() cannot be used on an ESM graph with top-level await, or one that is still being evaluated. Use import() for ${filename}`;
    throw errors().coded(Error, 'ERR_REQUIRE_ASYNC_MODULE', message);
  }
  if ('module.exports' in namespace) return void (target.exports = namespace['module.exports']);
  if (!('default' in namespace) || '__esModule' in namespace) return void (target.exports = namespace);
  // Transpiled code takes `default` for the default export only beside `__esModule`.
  const from = JSON.stringify(esm.urlOf(filename));
  target.exports = esm.evaluate(`require:${from}`, `export * from ${from}; export { default } from ${from}; export const __esModule = true;`);
  return undefined;
}

/** The `format` and the `source` of a file. */
function read(filename) {
  const format = resolver.declaredFormat(filename);
  const imported = resolver.sources.get(filename);
  if (resolver.sources.delete(filename)) return { format: 'commonjs', source: imported };
  return resolver.hooks ? resolver.hooks.loadRequire(filename, format) : { format, source: script.readSource(filename) };
}

function evaluate(target, filename, { format, source }) {
  if (format === 'json') target.exports = resolver.parseJson(source, filename);
  else target._compile(source, filename, format);
}

function loadBuiltin(name, parent) {
  const replaced = resolver.hooks?.loadRequire(name, 'builtin');
  if (replaced === undefined || replaced.format === 'builtin') return resolver.requireBuiltin(name);
  const target = (Module._cache[name] = new Module(name, parent));
  evaluate(target, name, replaced);
  return target.exports;
}

/** What each folder's requests resolved to. */
const resolved = new Map();

Object.assign(Module, {
  Module,
  builtinModules: resolver.builtins,
  isBuiltin: resolver.isBuiltin,
  _cache: { __proto__: null },
  /** As in Node, a file that has been found is not looked for again. The key is the request and where it was sought. */
  _pathCache: { __proto__: null },
  _nodeModulePaths: (folder) => resolver.moduleFolders(path.resolve(folder)),

  _initPaths() {
    const home = getEnv('HOME');
    const listed = (getEnv('NODE_PATH') ?? '').split(':').filter(Boolean);
    Module.globalPaths = option('global-search-paths') ? listed.concat(home ? [`${home}/.node_modules`, `${home}/.node_libraries`] : []) : [];
  },

  _preloadModules(requests) {
    for (const request of requests ?? []) placeholder(path.join(resolver.currentFolder(), '[preload]')).require(request);
  },

  _extensions: {
    __proto__: null,
    '.js': (target, filename) => evaluate(target, filename, read(filename)),
    '.json': (target, filename) => evaluate(target, filename, { ...read(filename), format: 'json' }),
    '.node': (target, filename) => require('process').dlopen(target, filename),
  },

  _resolveLookupPaths(request, parent) {
    if (resolver.isBuiltin(request)) return null;
    if (/^\.\.?(\/|$)/.test(request)) return [parent?.filename ? path.dirname(parent.filename) : '.'];
    return (parent?.paths ?? []).concat(Module.globalPaths);
  },

  _resolveFilename(request, parent, isMain, options) {
    if (resolver.isBuiltin(request)) return request;
    const paths = options?.paths;
    if (paths !== undefined && !Array.isArray(paths)) throw errors().invalidValue('options.paths', paths);
    for (const start of paths ?? [parent?.filename ? path.dirname(parent.filename) : '.']) {
      if (typeof start !== 'string') throw errors().invalidType('paths', 'array of strings', paths);
      const folder = start[0] === '/' || request[0] === '/' ? start : path.resolve(script.realpath('.'), start);
      const folders = resolver.isPath(request) ? [] : ((!paths && parent?.paths) || resolver.moduleFolders(folder)).concat(Module.globalPaths);
      const conditions = options?.conditions && [...options.conditions];
      const key = `${request}\0${folder}\0${folders.join('\0')}\0${conditions}`;
      const extensions = Object.keys(Module._extensions);
      const file = Module._pathCache[key] ?? resolver.resolve(request, folder, { condition: 'require', conditions, extensions, folders, isMain });
      if (file) return (Module._pathCache[key] = file);
    }
    throw notFound(request, parent);
  },

  _load(request, parent, isMain) {
    if (request.startsWith('node:') && !resolver.hooks && !resolver.isBuiltin(request)) throw errors().coded(Error, 'ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${request}`);
    const key = `${parent?.path}\0${request}`;
    const known = resolved.get(key);
    const filename = known !== undefined && known in Module._cache ? known : resolveThroughHooks(request, parent, isMain);
    const cached = request.startsWith('node:') && !resolver.hooks ? undefined : Module._cache[filename];
    if (cached !== undefined) {
      if (parent?.children?.includes(cached) === false) parent.children.push(cached);
      return cached.exports;
    }
    if (filename[0] !== '/' && resolver.isBuiltin(filename)) return loadBuiltin(filename, parent);
    resolved.set(key, filename);
    const target = (Module._cache[filename] = new Module(filename, parent));
    if (isMain) (resolver.mainModule = target).id = '.';
    // Not a catch: a rethrown error would be reported from here.
    try {
      target.load(filename);
    } finally {
      if (!target.loaded) delete Module._cache[filename];
      if (!target.loaded && parent?.children) parent.children = parent.children.filter((child) => child !== target);
    }
    return target.exports;
  },

  runMain: (file = require('process').argv[1]) => require('internal/main').loadMain(path.resolve(file)),

  createRequire(place) {
    const filename = String(place).startsWith('file:') ? require('url').fileURLToPath(place) : place;
    if (typeof filename !== 'string' || filename[0] !== '/') {
      throw errors().invalidValue('filename', place, 'must be a file URL object, file URL string, or absolute path string');
    }
    return createRequire(placeholder(filename.endsWith('/') ? `${filename}noop.js` : filename));
  },

  wrapper: [...WRAPPER],
  wrap,
  // There is no cache of compiled code.
  constants: { compileCacheStatus: { FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 } },
  enableCompileCache(options) {
    if (options !== undefined && typeof options !== 'string') errors().checkObject(options, 'options');
    return { status: Module.constants.compileCacheStatus.DISABLED };
  },
  flushCompileCache() {},
  getCompileCacheDir: () => undefined,
});
Module._initPaths();

/** The other members, by the file of `internal/loader` that has each. */
const ELSEWHERE = {
  register: 'hooks', registerHooks: 'hooks', stripTypeScriptTypes: 'typescript',
  _findPath: 'lookups', _stat: 'lookups', findPackageJSON: 'lookups', syncBuiltinESMExports: 'lookups',
  findSourceMap: 'source-maps', getSourceMapsSupport: 'source-maps', setSourceMapsSupport: 'source-maps',
};
for (const name in ELSEWHERE) Module[name] = (...args) => require(`internal/loader/${ELSEWHERE[name]}`)[name](...args);
// `defineLazy` would load `internal/errors` at every start.
Object.defineProperty(Module, 'SourceMap', {
  enumerable: true,
  configurable: true,
  get: () => require('internal/loader/source-map').SourceMap,
  set(value) {
    errors().assignOwn(this, 'SourceMap', value);
  },
});

/** The longest that has a handler, such as `.test.js`. */
function extensionOf(filename) {
  for (let dot = filename.lastIndexOf('/') + 1; (dot = filename.indexOf('.', dot + 1)) >= 0; ) {
    if (Module._extensions[filename.slice(dot)]) return filename.slice(dot);
  }
  return '.js';
}

function compile(source, filename, format) {
  if (format === 'module') return undefined;
  const isWrapperReplaced = Module.wrap !== wrap || Module.wrapper[0] !== WRAPPER[0] || Module.wrapper[1] !== WRAPPER[1];
  if (isWrapperReplaced) return script.compileScript(Module.wrap(source.replace(/^#!/, '//')), filename)();
  return script.compileCommonJs(source, filename, format !== 'commonjs');
}

/** The tracing channel `module.require`, once a program may have subscribed to it. */
let requires;

Object.assign(Module.prototype, {
  require(id) {
    if (typeof id !== 'string') errors().checkType(id, 'id', 'string');
    if (id === '') throw errors().invalidValue('id', id, 'must be a non-empty string');
    if (!isLoaded('internal/diagnostics/tracing')) return Module._load(id, this, false);
    requires ??= new (require('internal/diagnostics/tracing').TracingChannel)('module.require');
    return requires.traceSync(Module._load, { parentFilename: this.filename, id }, Module, id, this, false);
  },

  load(filename) {
    resolver.onLoad?.(filename);
    this.filename = filename;
    this.paths = resolver.moduleFolders(path.dirname(filename));
    Module._extensions[extensionOf(filename)](this, filename);
    this.loaded = true;
  },

  _compile(source, filename, format) {
    if (format?.endsWith('typescript')) [format, source] = require('internal/loader/typescript').toJavaScript(format, source, filename);
    const body = compile(source, filename, format);
    if (body) return body.call(this.exports, this.exports, createRequire(this), this, filename, path.dirname(filename));
    if (this !== resolver.mainModule) return requireEsModule(this, source, filename);
    resolver.mainModule = undefined;
    delete Module._cache[filename];
    return require('internal/esm').start(filename, source);
  },
});
Object.defineProperty(Module.prototype, 'parent', {
  configurable: true,
  get() {
    if (option('pending-deprecation')) require('internal/deprecations').warnIfPending('DEP0144');
    return parents.get(this);
  },
  set(parent) {
    parents.set(this, parent);
  },
});
Object.defineProperty(Module.prototype, 'isPreloading', { get: () => resolver.isPreloading });

module.exports = Module;
