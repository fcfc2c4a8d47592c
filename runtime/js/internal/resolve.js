// Node's resolution of specifiers, for `require` and for `import`.
'use strict';

const { builtinNames, entryKind, readSource, realpath } = binding('script');
const { option } = binding('process');
const path = require('path');

const error = (code, message, Type = Error) => require('internal/errors').coded(Type, code, message);

const INSPECTOR = 'DOMStorage Network NetworkResources Session close console open url waitForDebugger';
/** Modules of Node that the library lacks, with the names that an `import` may ask of each. Only using them throws. */
const MISSING = {
  __proto__: null,
  domain: 'Domain create createDomain',
  http2: 'Http2ServerRequest Http2ServerResponse connect constants createSecureServer createServer getDefaultSettings getPackedSettings getUnpackedSettings performServerHandshake sensitiveHeaders',
  inspector: INSPECTOR,
  'inspector/promises': INSPECTOR,
  trace_events: 'createTracing getEnabledCategories',
  wasi: 'WASI',
  'node:sqlite': 'DatabaseSync Session StatementSync backup constants',
};
const ALIASES = {
  __proto__: null,
  'assert/strict': () => require('assert').strict,
  constants: () => ({ ...require('fs').constants, ...require('os').constants.errno, ...require('os').constants.signals }),
  'dns/promises': () => require('dns').promises,
  'path/posix': () => require('path'),
  'stream/promises': () => require('stream').promises,
  // A package may have the name `sea` or `test`.
  'node:sea': () => require('internal/sea'),
  'node:test': () => require('internal/test/index'),
  'node:test/reporters': () => require('internal/test/reporters/index'),
  sys: () => require('util'),
};
const builtins = builtinNames().concat(Object.keys(ALIASES), Object.keys(MISSING));

function missing(module) {
  const refusal = (name) => function () {
    throw require('internal/errors').notImplemented(`${name} of the module 'node:${withoutScheme(module)}'`);
  };
  const named = Object.fromEntries(MISSING[module].split(' ').map((name) => [name, refusal(name)]));
  // Tools ask this to learn whether a debugger is attached, and none ever is.
  if (MISSING[module] === INSPECTOR) named.url = () => undefined;
  const isOwn = (name) => typeof name === 'symbol' || name in named || name === 'then' || name === '__esModule';
  return new Proxy(named, { get: (_, name) => (isOwn(name) ? named[name] : refusal(name)) });
}

const withoutScheme = (name) => (name.startsWith('node:') ? name.slice('node:'.length) : name);
const isBuiltin = (name) => builtins.includes(name) || (typeof name === 'string' && builtins.includes(withoutScheme(name)));

/** The aliases and the missing modules that have been asked for. */
const made = new Map();

/** `undefined` if the specifier does not name one of Node's modules. */
function requireBuiltin(specifier) {
  if (!isBuiltin(specifier)) return undefined;
  const name = builtins.includes(specifier) ? specifier : withoutScheme(specifier);
  if (!(name in MISSING || name in ALIASES)) return require(name);
  return made.getOrInsertComputed(name, () => ALIASES[name]?.() ?? missing(name));
}

const CONDITIONS = ['default', 'node', ...(option('require-module') ? ['module-sync'] : []), ...(option('addons') ? ['node-addons'] : []), ...option('conditions')];
const manifests = new Map();

/** The `package.json` of a folder, if it has one. */
function manifestIn(folder) {
  if (!manifests.has(folder)) {
    const file = `${folder}/package.json`;
    try {
      manifests.set(folder, entryKind(file) === 'file' ? { __proto__: null, ...JSON.parse(readSource(file)), folder } : undefined);
    } catch (cause) {
      throw error('ERR_INVALID_PACKAGE_CONFIG', `Invalid package config ${file}: ${cause.message}`);
    }
  }
  return manifests.get(folder);
}

function ancestors(folder) {
  const folders = [folder];
  while (folder !== '/' && folder !== '.') folders.push((folder = path.dirname(folder)));
  return folders;
}

/** The manifest of the package that a folder belongs to. */
function scopeOf(start) {
  for (const folder of ancestors(start)) {
    if (folder.endsWith('/node_modules')) break;
    if (manifestIn(folder)) return manifestIn(folder);
  }
  return undefined;
}

const moduleFolders = (start) =>
  ancestors(start).filter((folder) => !folder.endsWith('/node_modules')).map((folder) => path.join(folder, 'node_modules'));

const isPath = (specifier) => /^(\/|\.\.?(\/|$))/.test(specifier);
const firstFile = (candidates) => candidates.find((file) => entryKind(file) === 'file');
const withExtensions = (stem, extensions) => firstFile([stem].concat(extensions.map((extension) => stem + extension)));

function mainOf(folder, extensions) {
  const index = (parent) => firstFile(extensions.map((extension) => `${parent}/index${extension}`));
  const main = manifestIn(folder)?.main;
  const stem = typeof main === 'string' && main !== '' ? path.resolve(folder, main) : undefined;
  return (stem && (withExtensions(stem, extensions) ?? index(stem))) ?? index(folder);
}

/** A file, with or without its extension, or a folder's main file. */
function search(folder, specifier, extensions) {
  const stem = path.resolve(folder, specifier);
  const file = /(^|\/)\.{0,2}$/.test(specifier) ? undefined : withExtensions(stem, extensions);
  return file ?? (entryKind(stem) === 'folder' ? mainOf(stem, extensions) : undefined);
}

const invalidSpecifier = (specifier, problem) => error('ERR_INVALID_MODULE_SPECIFIER', `Invalid module "${specifier}" ${problem}`, TypeError);

/** The path that a relative URL without a query stands for. */
function pathOfUrl(text) {
  if (/%2f|%5c/i.test(text)) throw invalidSpecifier(text, 'must not include encoded "/" or "\\" characters');
  return decodeURIComponent(text.replaceAll('\\', '/'));
}

const packageMap = () => require('internal/loader/package-map');
const hasExports = (manifest) => typeof manifest?.exports === 'string' || Object(manifest?.exports) === manifest?.exports;
const packageName = (specifier) => specifier.split('/', specifier[0] === '@' ? 2 : 1).join('/');
const packageFolder = (specifier, start) => moduleFolders(start).map((folder) => `${folder}/${packageName(specifier)}`).find((folder) => entryKind(folder) === 'folder');

/** Where the file that a specifier names would be, if its package is there. */
function expectedFile(specifier, start) {
  const folder = specifier[0] === '#' ? undefined : packageFolder(specifier, start);
  if (folder === undefined) return undefined;
  return resolvePackage(specifier, start, { condition: 'import', extensions: [] }) ?? folder + specifier.slice(packageName(specifier).length);
}

function resolvePackage(specifier, start, request) {
  if (isBuiltin(specifier)) return `node:${withoutScheme(specifier)}`;
  const name = packageName(specifier);
  const subpath = `.${specifier.slice(name.length)}`;
  const scope = scopeOf(start);
  const isImport = request.condition === 'import';
  if (isImport && /^\.|^@[^/]*$|[%\\]/.test(name)) throw invalidSpecifier(specifier, 'is not a valid package name');
  if (scope?.name === name && hasExports(scope)) return packageMap().resolveExport(scope, subpath, request);
  for (const folder of request.folders ?? moduleFolders(start)) {
    const manifest = manifestIn(`${folder}/${name}`);
    if (hasExports(manifest)) return packageMap().resolveExport(manifest, subpath, request);
    if (isImport && entryKind(`${folder}/${name}`) === 'folder') {
      return subpath === '.' ? mainOf(`${folder}/${name}`, request.extensions) : path.join(folder, pathOfUrl(specifier));
    }
    const file = isImport ? undefined : search(folder, specifier, request.extensions);
    if (file) return file;
  }
  return undefined;
}

/**
 * The real path of a file, `node:NAME`, or `undefined`. A request has a `condition` (`require` or `import`), the
 * `extensions` to try, and perhaps the `folders` in which packages lie, and `conditions` in place of the usual.
 */
function resolve(specifier, folder, request) {
  let file;
  if (isPath(specifier)) {
    file = request.condition === 'import' ? path.resolve(folder, specifier) : search(folder, specifier, request.extensions);
  } else if (specifier[0] === '#' && (request.condition === 'import' || scopeOf(folder)?.imports != null)) {
    file = packageMap().resolveImport(scopeOf(folder), specifier, request);
  } else if (specifier.startsWith('node:') && !isBuiltin(specifier)) {
    if (request.condition === 'require') return undefined;
    throw error('ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${specifier}`);
  } else {
    file = resolvePackage(specifier, folder, request);
  }
  if (file === undefined || file.startsWith('node:')) return file;
  const kind = specifier.endsWith('/') && request.condition === 'import' ? 'folder' : entryKind(file);
  if (kind === 'folder' && request.condition === 'require') return undefined;
  if (kind === 'folder') {
    const problem = error('ERR_UNSUPPORTED_DIR_IMPORT', `Directory import '${file}' is not supported resolving ES modules imported from ${request.referrer}`);
    throw Object.assign(problem, { url: require('url').pathToFileURL(file).href });
  }
  return kind && (option(request.isMain ? 'preserve-symlinks-main' : 'preserve-symlinks') ? file : realpath(file));
}

/** `json`, `module` or `commonjs`, or `undefined` where only the file's syntax can tell; and then perhaps `typescript`. */
function declaredFormat(file) {
  if (file.endsWith('.json')) return 'json';
  const [, letter, language] = /\.([cm]?)([jt])s$/.exec(file) ?? [];
  const declared = letter ? { m: 'module', c: 'commonjs' }[letter] : scopeOf(path.dirname(file))?.type;
  const system = declared === 'module' || declared === 'commonjs' ? declared : undefined;
  if (language !== 't' || !option('strip-types')) return system;
  return system ? `${system}-typescript` : 'typescript';
}

function parseJson(source, file) {
  try {
    return JSON.parse(source);
  } catch (problem) {
    problem.message = `${file}: ${problem.message}`;
    throw problem;
  }
}

/** A program may start in a folder that has been removed. */
function currentFolder() {
  try {
    return realpath('.');
  } catch {
    return '/';
  }
}

module.exports = {
  CONDITIONS, builtins, currentFolder, declaredFormat, expectedFile, isBuiltin, isPath, moduleFolders, packageFolder, packageName, parseJson,
  invalidSpecifier, pathOfUrl, requireBuiltin, resolve, resolvePackage, scopeOf,
  /** `internal/loader/hooks`, once a hook has been registered. */
  hooks: undefined,
  /** By file, the CommonJS that `import` has read and `require` is about to run. */
  sources: new Map(),
  /** A function that hears of each file before it is read. */
  onLoad: undefined,
  mainModule: undefined,
  isPreloading: false,
};
