// Node's side of ES modules. `modules.rs` calls these. A module's name is its file's path, and the query of its URL after
// a zero character, since another query is another module.
'use strict';

const script = binding('script');
const path = require('path');
const resolver = require('internal/resolve');

const EXTENSIONS = ['.js', '.json', '.node'];
const NAME = String.raw`[\p{ID_Start}$_][\p{ID_Continue}$]*`;
/** The ways in which CommonJS names an export, and passes on those of another module. They may find too much. */
const EXPORTS = new RegExp(String.raw`\bexports\s*(?:\.\s*(${NAME})|\[\s*["'](.*?)["']\s*\])\s*=(?!=)|\(\s*(?:module\.)?exports\s*,\s*["'](.*?)["']`, 'gu');
const LITERALS = /\bmodule\.exports\s*=\s*\{([^]*?)(?:^\}|\}\s*\)?;?\s*$)/gm;
const KEYS = new RegExp(String.raw`(?:^|,)(?:\s|//.*|/\*[^]*?\*/)*(?:async\s+)?["']?(${NAME})["']?\s*(?=[,:(]|$)`, 'gu');
const PASSED_ON = /(?:\bmodule\.exports\s*=|\.\.\.|\b__export(?:Star)?\(|\bvar _\w+ =(?=.*\s*Object\.keys))\s*require\(\s*["'](.*?)["']\s*\)/g;

const fileOf = (name) => name.split('\0')[0];

exports.resolve = (specifier, referrer) => {
  if (specifier.startsWith('data:')) return specifier;
  const isUrl = resolver.isPath(specifier) || specifier.startsWith('file:');
  const [target, query = ''] = isUrl ? specifier.split(/(?=[?#])(.*)/s) : [specifier];
  const wanted = target.startsWith('file:') ? require('url').fileURLToPath(target) : isUrl ? require('querystring').unescape(target) : target;
  const folder = referrer[0] === '/' ? path.dirname(fileOf(referrer)) : script.realpath('.');
  const file = resolver.resolve(wanted, folder, { condition: 'import', extensions: EXTENSIONS });
  if (file) return query && !file.endsWith('.json') ? `${file}\0${query}` : file;
  const what = isUrl ? `module '${path.resolve(folder, wanted)}'` : `package '${specifier}'`;
  throw require('internal/errors').coded(Error, 'ERR_MODULE_NOT_FOUND', `Cannot find ${what} imported from ${fileOf(referrer)}`);
};

function exportedNames(file, source, names, seen) {
  for (const match of source.matchAll(EXPORTS)) names.add(match[1] ?? match[2] ?? match[3]);
  for (const [, inside] of source.matchAll(LITERALS)) for (const match of inside.matchAll(KEYS)) names.add(match[1]);
  for (const [, specifier] of source.matchAll(PASSED_ON)) {
    const other = resolver.resolve(specifier, path.dirname(file), { condition: 'require', extensions: EXTENSIONS });
    if (/\.c?js$/.test(other) && !seen.has(other)) exportedNames(other, script.readSource(other), names, seen.add(other));
  }
  return names;
}

/** `import(specifier)`, as the script named `referrer` would do it. */
exports.importFrom = (specifier, referrer) => script.compileScript('(specifier) => import(specifier)', referrer)()(specifier);

/** The code of `-e` or of standard input, by the name of the module that it is. */
const givenCode = new Map();

exports.runCode = (code, name, printsResult) => {
  if (printsResult) throw require('internal/errors').coded(Error, 'ERR_EVAL_ESM_CANNOT_PRINT', '--print cannot be used with ESM input');
  const file = path.join(script.realpath('.'), name);
  givenCode.set(file, code);
  script.startModule(file);
};

/** A CommonJS file gets a module that loads it, so that it runs in its turn. */
exports.sourceOf = (name) => {
  if (givenCode.has(name)) return givenCode.get(name);
  if (name.startsWith('data:')) {
    const [type, body] = name.split(/,(.*)/s);
    return type.endsWith(';base64') ? require('buffer').Buffer.from(body, 'base64').toString() : require('querystring').unescape(body);
  }
  const [file, source] = [fileOf(name), script.readSource(fileOf(name))];
  const type = resolver.declaredType(file);
  if (type === 'module' || (type !== 'commonjs' && script.isModuleSyntax(source))) return source;
  const names = [...exportedNames(file, source, new Set(), new Set([file]))].filter((each) => each !== 'default' && each.isWellFormed());
  const named = names.map((each) => JSON.stringify(each)).map((each, nth) => `const e${nth} = all?.[${each}]; export { e${nth} as ${each} };`);
  return `import Module from "node:module"; const all = Module._load(${JSON.stringify(file)}); export { all as default, all as "module.exports" }; ${named.join(' ')}`;
};

const urlOf = (name) => (name[0] === '/' ? require('url').pathToFileURL(fileOf(name)).href + (name.split('\0')[1] ?? '') : name);

exports.fillMeta = (name, meta) => {
  if (name[0] === '/') Object.assign(meta, { dirname: path.dirname(fileOf(name)), filename: fileOf(name) });
  const resolve = (specifier) => (resolver.isPath(specifier) ? new (require('url').URL)(specifier, meta.url).href : urlOf(exports.resolve(specifier, name)));
  const [, started] = require('process').argv;
  Object.assign(meta, { main: Boolean(started && script.entryKind(started)) && script.realpath(started) === name, resolve, url: urlOf(name) });
};
