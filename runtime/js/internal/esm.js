// Node's side of ES modules. `modules.rs` calls these. A module's name is its file's path, and the query of its URL after
// a zero character, since another query is another module. What is no file has its URL for a name.
'use strict';

const script = binding('script');
const path = require('path');
const resolver = require('internal/resolve');

const EXTENSIONS = ['.js', '.json', '.node'];
const FILE_OF_PACKAGE_WITH_QUERY = /^[^#?]+\/[^#?]+\?/;
const SCHEME = /^[a-z][a-z\d+.-]*:/i;

const error = (Type, code, message) => require('internal/errors').coded(Type, code, message);
const fileOf = (name) => name.split('\0')[0];
const urlOf = (name) => (name[0] === '/' ? require('url').pathToFileURL(fileOf(name)).href + (name.split('\0')[1] ?? '') : name);
const withQuery = (file, query) => (query ? `${file}\0${query}` : file);
const splitQuery = (url) => url.split(/(?=[?#])(.*)/s);

function nameOf(url) {
  if (!url.startsWith('file:')) return url;
  const [plain, query] = splitQuery(url);
  return withQuery(require('url').fileURLToPath(plain), query);
}

/** By name, what is known of a module before it is loaded: its `format`, and perhaps its `source` or its `attributes`. */
const foreseen = new Map();
let mainName;

/** What `import` does where no hook steps in. `conditions` replace the usual ones. */
function resolve(specifier, referrer, conditions) {
  const isUrl = resolver.isPath(specifier) || specifier.startsWith('file:');
  if (!isUrl && SCHEME.test(specifier) && !specifier.startsWith('node:')) return specifier;
  if (resolver.isPath(specifier) && SCHEME.test(referrer)) {
    const url = require('url').URL.parse(specifier, referrer);
    if (url) return url.href;
  }
  const [target, query] = isUrl || FILE_OF_PACKAGE_WITH_QUERY.test(specifier) ? splitQuery(specifier) : [specifier];
  const wanted = target.startsWith('file:') ? require('url').fileURLToPath(target) : isUrl ? resolver.pathOfUrl(target) : target;
  const folder = referrer[0] === '/' ? path.dirname(`${fileOf(referrer)}.`) : script.realpath('.');
  const file = resolver.resolve(wanted, folder, { condition: 'import', conditions, extensions: EXTENSIONS, referrer: fileOf(referrer) });
  if (file) return withQuery(file, query);
  const missing = isUrl ? path.resolve(folder, wanted) : resolver.expectedFile(specifier, folder);
  const what = missing ? `module '${missing}'` : `package '${resolver.packageName(specifier)}'`;
  const failure = error(Error, 'ERR_MODULE_NOT_FOUND', `Cannot find ${what} imported from ${fileOf(referrer)}`);
  throw missing ? Object.assign(failure, { url: urlOf(withQuery(missing, query)) }) : failure;
}

/** `undefined` where only the text can tell, and `null` for a kind of file that is not known. */
function formatOf(name) {
  if (name.startsWith('node:')) return 'builtin';
  if (name.startsWith('data:')) return /^data:application\/json\b/.test(name) ? 'json' : /^data:\w+\/javascript\b/.test(name) ? 'module' : null;
  if (name[0] !== '/') return null;
  const file = fileOf(name);
  if (file.endsWith('.node')) return 'addon';
  return /^(\.([cm]?[jt]s|json))?$/.test(path.extname(file)) ? resolver.declaredFormat(file) : null;
}

function readSource(name) {
  if (name[0] === '/') return script.readSource(fileOf(name));
  if (!name.startsWith('data:')) {
    throw error(Error, 'ERR_UNSUPPORTED_ESM_URL_SCHEME', `Only URLs with a scheme in: file, data, and node are supported by the default ESM loader. Received protocol '${SCHEME.exec(name)?.[0]}'`);
  }
  const [type, body = ''] = name.split(/,(.*)/s);
  const text = require('querystring').unescape(body);
  return type.endsWith(';base64') ? require('buffer').Buffer.from(text, 'base64').toString() : text;
}

function checkType(name, format, type) {
  const refusal = (code, problem) => error(TypeError, `ERR_IMPORT_ATTRIBUTE_${code}`, `Module "${urlOf(name)}" ${problem}`);
  if (type !== undefined && type !== 'json') throw refusal('UNSUPPORTED', `cannot have the type "${type}"`);
  if (format === 'json' && type === undefined) throw refusal('MISSING', 'needs an import attribute of "type: json"');
  if (format !== 'json' && type !== undefined) throw refusal('TYPE_INCOMPATIBLE', 'is not of type "json"');
}

/** The `format` and the `source` of a module, where no hook steps in. */
function read(name, type, format = formatOf(name)) {
  const source = format === 'builtin' || format === 'addon' ? null : readSource(name);
  if (format === null && name[0] !== '/') throw error(RangeError, 'ERR_UNKNOWN_MODULE_FORMAT', `Unknown module format for URL ${name}`);
  if (format === null) throw error(TypeError, 'ERR_UNKNOWN_FILE_EXTENSION', `Unknown file extension "${path.extname(fileOf(name))}" for ${fileOf(name)}`);
  checkType(name, format, type);
  return { format, source };
}

/** As the engine gives a request: its specifier, and then the key and the value of each attribute. */
function attributesOf(request) {
  const attributes = { __proto__: null };
  for (let index = 1; index < request.length; index += 2) attributes[request[index]] = request[index + 1];
  return attributes;
}

function resolveRequest(request, referrer) {
  if (!resolver.hooks) return resolve(request[0], referrer);
  const { url, format, importAttributes } = resolver.hooks.resolveImport(request[0], referrer ? urlOf(referrer) : undefined, attributesOf(request));
  const name = nameOf(url);
  foreseen.set(name, { format, attributes: importAttributes });
  return name;
}

/** The modules of the library that have been imported. */
const importedBuiltins = new Set();

function builtinExports(name) {
  const library = resolver.requireBuiltin(name);
  if (library === undefined) throw error(Error, 'ERR_UNKNOWN_BUILTIN_MODULE', `No such built-in module: ${name}`);
  importedBuiltins.add(name);
  return { __proto__: null, ...library, default: library };
}

/** `import` and `require` give one value for a file, unless it is imported with a query. */
function jsonOf(name, source) {
  const Module = require('module');
  if (name[0] !== '/' || name !== fileOf(name)) return resolver.parseJson(source, fileOf(name));
  Module._cache[name] ??= Object.assign(new Module(name), { filename: name, loaded: true, exports: resolver.parseJson(source, name) });
  return Module._cache[name].exports;
}

/** What the engine makes a module from. */
function translate(name, format, source) {
  if (format === 'builtin') return { exports: builtinExports(name) };
  if (format === 'json') return { exports: { __proto__: null, default: jsonOf(name, source) } };
  if (format?.endsWith('typescript')) return translate(name, ...require('internal/loader/typescript').toJavaScript(format, source, fileOf(name)));
  if (format === 'module' || (format == null && script.isModuleSyntax(source))) return source;
  if (format === 'addon') return { facade: require('internal/loader/facade').facadeOf(fileOf(name), '') };
  if (format != null && format !== 'commonjs') throw error(RangeError, 'ERR_UNKNOWN_MODULE_FORMAT', `Unknown module format: ${format} for URL ${urlOf(name)}`);
  return { facade: require('internal/loader/facade').facadeOf(fileOf(name), source) };
}

function load(name, type) {
  if (name[0] === '/') resolver.onLoad?.(fileOf(name));
  const known = foreseen.get(name);
  foreseen.delete(name);
  if (known?.source !== undefined) return translate(name, known.format, known.source);
  const attributes = known?.attributes ?? (type === undefined ? {} : { type });
  const { format, source } = resolver.hooks ? resolver.hooks.loadImport(urlOf(name), known?.format, attributes) : read(name, type);
  return translate(name, format, source);
}

/** Starts the program's module. Its source may be at hand already. */
function start(name, source) {
  if (source !== undefined) foreseen.set(name, { format: 'module', source });
  script.startModule((mainName = name));
}

/** For `require`: the namespace, or `undefined` if the module awaits. */
function evaluate(name, source) {
  foreseen.set(name, { format: 'module', source });
  try {
    return script.evaluateModule(name);
  } finally {
    foreseen.delete(name);
  }
}

/** `import(specifier)`, as the script named `referrer` would do it. */
const importFrom = (specifier, referrer) => script.compileScript('(specifier) => import(specifier)', referrer)()(specifier);

function resolveToUrl(specifier, referrer) {
  try {
    return urlOf(resolveRequest([`${specifier}`], referrer));
  } catch (failure) {
    if (failure?.url === undefined) throw failure;
    return failure.url;
  }
}

function fillMeta(name, meta) {
  if (name[0] === '/') Object.assign(meta, { dirname: path.dirname(fileOf(name)), filename: fileOf(name) });
  meta.main = name === mainName;
  meta.resolve = (specifier, parent) => resolveToUrl(specifier, parent === undefined ? name : nameOf(`${parent}`));
  meta.url = urlOf(name);
}

module.exports = {
  attributesOf, builtinExports, evaluate, fillMeta, formatOf, importFrom, importedBuiltins, load, nameOf, read, resolve, resolveRequest, start, urlOf,
};
