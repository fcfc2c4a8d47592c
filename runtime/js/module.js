// CommonJS modules. Tools replace `_load`, `_resolveFilename`, `_extensions` and `_compile`, so all calls go through them.
'use strict';

const script = binding('script');
const path = require('path');
const resolver = require('internal/resolve');

const errors = () => require('internal/errors');
let mainModule;

function Module(id = '', parent = undefined) {
  this.id = id;
  this.path = path.dirname(id);
  this.exports = {};
  this.filename = null;
  this.loaded = false;
  this.children = [];
  this.paths = [];
  Object.defineProperty(this, 'parent', { value: parent, writable: true, configurable: true });
  parent?.children?.push(this);
}

/** A module that only serves as a place from which to require. */
function placeholder(filename) {
  return Object.assign(new Module(filename), { filename, paths: resolver.moduleFolders(path.dirname(filename)) });
}

function createRequire(parent) {
  const required = function require(id) {
    return parent.require(id);
  };
  const resolve = (request, options) => Module._resolveFilename(request, parent, false, options);
  resolve.paths = (request) => (resolver.isBuiltin(request) ? null : resolver.isPath(request) ? [parent.path] : parent.paths);
  return Object.assign(required, { resolve, main: mainModule, extensions: Module._extensions, cache: Module._cache });
}

function notFound(request, parent) {
  const requireStack = [];
  for (let each = parent; each; each = each.parent) requireStack.push(each.filename ?? each.id);
  const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join('\n- ')}` : '';
  return Object.assign(new Error(`Cannot find module '${request}'${trail}`), { code: 'MODULE_NOT_FOUND', requireStack });
}

function requireEsModule(target) {
  const namespace = script.evaluateModule(target.filename);
  if (namespace === undefined) {
    const message = `require() cannot be used on an ESM graph with top-level await. Use import() for ${target.filename}`;
    throw errors().coded(Error, 'ERR_REQUIRE_ASYNC_MODULE', message);
  }
  if ('module.exports' in namespace) target.exports = namespace['module.exports'];
  else target.exports = 'default' in namespace && !('__esModule' in namespace) ? markedAsEsModule(target.filename) : namespace;
}

/** Transpiled code takes `default` for the default export only beside `__esModule`. */
function markedAsEsModule(filename) {
  const from = JSON.stringify(require('url').pathToFileURL(filename).href);
  const facade = `export * from ${from}; export { default } from ${from}; export const __esModule = true;`;
  return script.evaluateModule(`data:text/javascript,${encodeURIComponent(facade)}`);
}

/** What each folder's requests resolved to. */
const resolved = new Map();
/** As in Node, a file that has been found is not looked for again. The key is the request and where it was sought. */
const found = new Map();

Object.assign(Module, {
  Module,
  builtinModules: resolver.builtins,
  isBuiltin: resolver.isBuiltin,
  globalPaths: (binding('process').getEnv('NODE_PATH') ?? '').split(':').filter(Boolean),
  _cache: { __proto__: null },
  _nodeModulePaths: (folder) => resolver.moduleFolders(path.resolve(folder)),

  _preloadModules(requests) {
    const parent = placeholder(path.join(script.realpath('.'), '[preload]'));
    for (const request of requests) parent.require(request);
  },

  _extensions: {
    __proto__: null,
    '.js': (target, filename) => target._compile(script.readSource(filename), filename, resolver.declaredType(filename)),
    '.json'(target, filename) {
      try {
        target.exports = JSON.parse(script.readSource(filename));
      } catch (error) {
        error.message = `${filename}: ${error.message}`;
        throw error;
      }
    },
    '.node'() {
      throw errors().notImplemented('Loading a native add-on');
    },
  },

  _resolveFilename(request, parent, isMain, options) {
    if (resolver.isBuiltin(request)) return request;
    for (const start of options?.paths ?? [parent?.filename ? path.dirname(parent.filename) : '.']) {
      const folder = start[0] === '/' ? start : path.resolve(script.realpath('.'), start);
      const folders = ((!options?.paths && parent?.paths) || resolver.moduleFolders(folder)).concat(Module.globalPaths);
      const key = `${request}\0${folder}\0${resolver.isPath(request) ? '' : folders.join('\0')}`;
      const file = found.get(key) ?? resolver.resolve(request, folder, { condition: 'require', extensions: Object.keys(Module._extensions), folders });
      if (file) return found.getOrInsert(key, file);
    }
    throw notFound(request, parent);
  },

  _load(request, parent, isMain) {
    const key = `${parent?.path}\0${request}`;
    const known = resolved.get(key);
    const filename = known !== undefined && known in Module._cache ? known : Module._resolveFilename(request, parent, isMain);
    if (filename in Module._cache) return Module._cache[filename].exports;
    if (filename[0] !== '/') return resolver.requireBuiltin(filename);
    resolved.set(key, filename);
    const target = (Module._cache[filename] = new Module(filename, parent));
    if (isMain) (mainModule = target).id = '.';
    // Not a catch: a rethrown error would be reported from here.
    try {
      target.load(filename);
    } finally {
      if (!target.loaded) delete Module._cache[filename];
      if (!target.loaded && parent?.children) parent.children = parent.children.filter((child) => child !== target);
    }
    return target.exports;
  },

  createRequire(place) {
    const filename = String(place).startsWith('file:') ? require('url').fileURLToPath(place) : place;
    if (typeof filename !== 'string' || filename[0] !== '/') {
      throw errors().invalidValue('filename', place, 'must be a file URL object, file URL string, or absolute path string');
    }
    return createRequire(placeholder(filename.endsWith('/') ? `${filename}noop.js` : filename));
  },

  wrapper: ['(function (exports, require, module, __filename, __dirname) { ', '\n});'],
  wrap: (source) => Module.wrapper[0] + source + Module.wrapper[1],
  // There is no cache of compiled code, which Node's status 3 says, and no source map is read.
  enableCompileCache: () => ({ status: 3 }),
  getCompileCacheDir: () => undefined,
  findSourceMap: () => undefined,
});

for (const name of ['register', 'registerHooks', 'syncBuiltinESMExports', 'findPackageJSON', 'stripTypeScriptTypes', 'SourceMap']) {
  Module[name] = function () {
    throw errors().notImplemented(`module.${name}`);
  };
}

Object.assign(Module.prototype, {
  require(id) {
    if (typeof id !== 'string') errors().checkType(id, 'id', 'string');
    if (id === '') throw errors().invalidValue('id', id, 'must be a non-empty string');
    return Module._load(id, this, false);
  },

  load(filename) {
    this.filename = filename;
    this.paths = resolver.moduleFolders(path.dirname(filename));
    (Module._extensions[path.extname(filename)] ?? Module._extensions['.js'])(this, filename);
    this.loaded = true;
  },

  _compile(source, filename, type) {
    const body = type === 'module' ? undefined : script.compileCommonJs(source, filename, type !== 'commonjs');
    if (body) return body.call(this.exports, this.exports, createRequire(this), this, filename, path.dirname(filename));
    if (this !== mainModule) return requireEsModule(this);
    mainModule = undefined;
    delete Module._cache[filename];
    return script.startModule(filename);
  },
});

module.exports = Module;
