// The `exports` and `imports` of a package, by the algorithm in Node's documentation of ES modules.
//
// A target is a URL, so it may have escapes and a query. Looking one up gives a path, `null` where the package excludes
// it, or `undefined` where no condition matched.
'use strict';

const path = require('path');
const resolver = require('internal/resolve');

const ESCAPING_SEGMENT = /(^|[/\\])(\.\.?|node_modules)([/\\]|$)/i;

const error = (code, message, Type = Error) => require('internal/errors').coded(Type, code, message);
const invalidConfig = ({ folder }, problem) => error('ERR_INVALID_PACKAGE_CONFIG', `Invalid package config ${folder}/package.json. ${problem}`);
const leavesPackage = (text) => ESCAPING_SEGMENT.test(text.includes('%') ? require('querystring').unescape(text) : text);

/** A lookup has the `manifest`, the `request`, the `key` that matched, and the text of that key's `star`. */
function invalidTarget({ manifest, key }, target) {
  const field = key[0] === '#' ? 'imports' : 'exports';
  return error('ERR_INVALID_PACKAGE_TARGET', `Invalid "${field}" target ${JSON.stringify(target)} defined for '${key}' in the package config ${manifest.folder}/package.json`);
}

function fromText(lookup, target) {
  const { manifest, request, key, star } = lookup;
  const filled = star === undefined ? target : target.replaceAll('*', () => star);
  if (key[0] === '#' && !resolver.isPath(target) && !/^[a-z][a-z\d+.-]*:/i.test(target)) {
    // A package that is not installed has no file to name, and this one is as missing.
    return resolver.resolvePackage(filled, manifest.folder, request) ?? path.join(manifest.folder, 'node_modules', filled);
  }
  if (!target.startsWith('./') || leavesPackage(target.slice('./'.length))) throw invalidTarget(lookup, target);
  if (star !== undefined && leavesPackage(star)) {
    throw error('ERR_INVALID_MODULE_SPECIFIER', `Invalid module "${key.replace('*', () => star)}" is not a valid match in pattern "${key}" of ${manifest.folder}/package.json`, TypeError);
  }
  return path.join(manifest.folder, resolver.pathOfUrl(filled.replace(/[?#].*/s, '')));
}

/** The first that is valid and is not excluded. Without one, the last refusal stands. */
function fromList(lookup, targets) {
  let refusal = targets.length === 0 ? null : undefined;
  for (const target of targets) {
    try {
      const file = fromTarget(lookup, target);
      if (file) return file;
      if (file === null) refusal = null;
    } catch (problem) {
      if (problem.code !== 'ERR_INVALID_PACKAGE_TARGET') throw problem;
      refusal = problem;
    }
  }
  if (refusal) throw refusal;
  return refusal;
}

function fromConditions(lookup, table) {
  const { condition, conditions } = lookup.request;
  const names = Object.keys(table);
  if (/^(0|[1-9]\d*)$/.test(names[0])) throw invalidConfig(lookup.manifest, '"exports" cannot contain numeric property keys.');
  for (const name of names) {
    const holds = name === 'default' || (conditions ? conditions.includes(name) : name === condition || resolver.CONDITIONS.includes(name));
    const file = holds ? fromTarget(lookup, table[name]) : undefined;
    if (file !== undefined) return file;
  }
  return undefined;
}

function fromTarget(lookup, target) {
  if (typeof target === 'string') return fromText(lookup, target);
  if (typeof target !== 'object') throw invalidTarget(lookup, target);
  if (target === null) return null;
  return Array.isArray(target) ? fromList(lookup, target) : fromConditions(lookup, target);
}

/** By the exact key, or else by the most specific pattern. */
function fromTable(manifest, table, wanted, request) {
  if (Object.hasOwn(table, wanted) && !wanted.endsWith('/')) return fromTarget({ manifest, request, key: wanted }, table[wanted]);
  const patterns = Object.keys(table).sort((a, b) => b.indexOf('*') - a.indexOf('*') || b.length - a.length);
  for (const key of patterns) {
    const { 0: before, 1: after, length } = key.split('*');
    if (length !== 2 || wanted.length < key.length || !wanted.startsWith(before) || !wanted.endsWith(after)) continue;
    return fromTarget({ manifest, request, key, star: wanted.slice(before.length, wanted.length - after.length) }, table[key]);
  }
  return undefined;
}

exports.resolveExport = (manifest, subpath, request) => {
  const { exports: exported, folder } = manifest;
  const keys = typeof exported === 'object' ? Object.keys(exported) : [];
  const isTable = keys[0]?.[0] === '.';
  if (keys.some((key) => (key[0] === '.') !== isTable)) throw invalidConfig(manifest, '"exports" cannot contain some keys starting with \'.\' and some not.');
  const file = fromTable(manifest, isTable ? exported : { '.': exported }, subpath, request);
  if (file) return file;
  const problem = subpath === '.' ? 'No "exports" main defined' : `Package subpath '${subpath}' is not defined by "exports"`;
  throw error('ERR_PACKAGE_PATH_NOT_EXPORTED', `${problem} in ${folder}/package.json`);
};

/** There may be no `manifest`. */
exports.resolveImport = (manifest, name, request) => {
  if (name === '#' || name.endsWith('/')) throw resolver.invalidSpecifier(name, 'is not a valid internal imports specifier name');
  const file = manifest?.imports && fromTable(manifest, manifest.imports, name, request);
  if (file) return file;
  const place = manifest ? ` in package ${manifest.folder}/package.json` : '';
  throw error('ERR_PACKAGE_IMPORT_NOT_DEFINED', `Package import specifier "${name}" is not defined${place}`, TypeError);
};
