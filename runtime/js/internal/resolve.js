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
  punycode: 'decode encode toASCII toUnicode',
  trace_events: 'createTracing getEnabledCategories',
  wasi: 'WASI',
  'node:sea': 'getAsset getAssetAsBlob getAssetKeys getRawAsset isSea',
  'node:sqlite': 'DatabaseSync Session StatementSync backup constants',
};
const ALIASES = {
  __proto__: null,
  'assert/strict': () => require('assert').strict,
  constants: () => ({ ...require('fs').constants, ...require('os').constants.errno, ...require('os').constants.signals }),
  'dns/promises': () => require('dns').promises,
  'path/posix': () => require('path'),
  'stream/promises': () => require('stream').promises,
  // A package may have the name `test`.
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

const CONDITIONS = ['default', 'node', 'module-sync', ...(option('addons') ? ['node-addons'] : []), ...option('conditions')];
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

/** PACKAGE_TARGET_RESOLVE. `null` is an excluded path, and `undefined` means that no condition matched. */
function resolveTarget(manifest, target, star, request, isImport) {
  if (typeof target === 'string') {
    const filled = star === undefined ? target : target.replaceAll('*', star);
    if (isImport && !isPath(target)) return resolvePackage(filled, manifest.folder, request) ?? null;
    if (!target.startsWith('./') || /(^|\/)(\.\.?|node_modules)(\/|$)/.test(filled.slice(2))) {
      throw error('ERR_INVALID_PACKAGE_TARGET', `Invalid target "${filled}" defined in ${manifest.folder}/package.json`);
    }
    return path.join(manifest.folder, filled);
  }
  if (target === null) return null;
  const matches = (key) => key === 'default' || (request.conditions ? request.conditions.includes(key) : key === request.condition || CONDITIONS.includes(key));
  for (const choice of Array.isArray(target) ? target : Object.keys(target).filter(matches).map((key) => target[key])) {
    const resolved = resolveTarget(manifest, choice, star, request, isImport);
    if (resolved !== undefined) return resolved;
  }
  return undefined;
}

/** PACKAGE_IMPORTS_EXPORTS_RESOLVE: the exact key, or else the most specific pattern. */
function resolveKey(manifest, table, key, request) {
  const isImport = key[0] === '#';
  if (Object.hasOwn(table, key)) return resolveTarget(manifest, table[key], undefined, request, isImport);
  const patterns = Object.keys(table).sort((a, b) => b.indexOf('*') - a.indexOf('*') || b.length - a.length);
  for (const pattern of patterns) {
    const { 0: before, 1: after, length } = pattern.split('*');
    if (length !== 2 || key.length < pattern.length || !key.startsWith(before) || !key.endsWith(after)) continue;
    return resolveTarget(manifest, table[pattern], key.slice(before.length, key.length - after.length), request, isImport);
  }
  return undefined;
}

function resolveExport(manifest, subpath, request) {
  const { exports: exported, folder } = manifest;
  const isTable = typeof exported === 'object' && Object.keys(exported)[0]?.[0] === '.';
  const file = resolveKey(manifest, isTable ? exported : { '.': exported }, subpath, request);
  if (file) return file;
  const problem = subpath === '.' ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
  throw error('ERR_PACKAGE_PATH_NOT_EXPORTED', `${problem} in ${folder}/package.json`);
}

const packageName = (specifier) => specifier.split('/', specifier[0] === '@' ? 2 : 1).join('/');
const packageFolder = (specifier, start) => moduleFolders(start).map((folder) => `${folder}/${packageName(specifier)}`).find((folder) => entryKind(folder) === 'folder');

/** Where the file that a specifier names would be, if its package is there. */
function expectedFile(specifier, start) {
  const folder = packageFolder(specifier, start);
  if (folder === undefined) return undefined;
  return resolvePackage(specifier, start, { condition: 'import', extensions: [] }) ?? folder + specifier.slice(packageName(specifier).length);
}

function resolvePackage(specifier, start, request) {
  if (isBuiltin(specifier)) return `node:${withoutScheme(specifier)}`;
  const name = packageName(specifier);
  const subpath = `.${specifier.slice(name.length)}`;
  const scope = scopeOf(start);
  if (scope?.name === name && scope.exports != null) return resolveExport(scope, subpath, request);
  for (const folder of request.folders ?? moduleFolders(start)) {
    const manifest = manifestIn(`${folder}/${name}`);
    if (manifest?.exports != null) return resolveExport(manifest, subpath, request);
    const isExact = request.condition === 'import' && subpath !== '.';
    const file = isExact ? [path.join(folder, specifier)].find(entryKind) : search(folder, specifier, request.extensions);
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
  } else if (specifier[0] === '#') {
    const scope = scopeOf(folder);
    file = scope?.imports && resolveKey(scope, scope.imports, specifier, request);
    if (!file) throw error('ERR_PACKAGE_IMPORT_NOT_DEFINED', `Package import specifier "${specifier}" is not defined`, TypeError);
  } else if (specifier.startsWith('node:') && !isBuiltin(specifier)) {
    if (request.condition === 'require') return undefined;
    throw error('ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${specifier}`);
  } else {
    file = resolvePackage(specifier, folder, request);
  }
  if (file === undefined || file.startsWith('node:')) return file;
  const kind = entryKind(file);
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
  requireBuiltin, resolve, scopeOf,
  /** `internal/loader/hooks`, once a hook has been registered. */
  hooks: undefined,
  /** By file, the CommonJS that `import` has read and `require` is about to run. */
  sources: new Map(),
  mainModule: undefined,
  isPreloading: false,
};
