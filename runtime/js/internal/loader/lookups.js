// The functions of `node:module` that loading itself has no need of.
'use strict';

const Module = require('module');
const path = require('path');
const { checkType, coded, missingArguments } = require('internal/errors');
const esm = require('internal/esm');
const resolver = require('internal/resolve');

exports._findPath = (request, paths) => {
  const extensions = Object.keys(Module._extensions);
  for (const folder of path.isAbsolute(request) ? ['/'] : (paths ?? [])) {
    const file = resolver.resolve(request, path.resolve(folder), { condition: 'require', extensions, folders: [path.resolve(folder)] });
    if (file?.[0] === '/') return file;
  }
  return false;
};

exports._stat = (file) => ({ file: 0, folder: 1 })[binding('script').entryKind(file)] ?? -2;

exports.findPackageJSON = (...args) => {
  if (args.length === 0) throw missingArguments('specifier');
  const [specifier, base = 'data:'] = args.map((each) => each?.href ?? each);
  const referrer = esm.nameOf(checkType(base, 'base', 'string'));
  const folder = path.dirname(`${referrer}.`);
  if (resolver.isPath(`${specifier}`) || `${specifier}`.startsWith('file:')) {
    const target = path.resolve(folder, esm.nameOf(specifier));
    const scope = resolver.scopeOf(binding('script').entryKind(target) === 'folder' ? target : path.dirname(target));
    return scope && path.join(scope.folder, 'package.json');
  }
  const root = resolver.packageFolder(`${specifier}`, folder);
  if (root === undefined) throw coded(Error, 'ERR_MODULE_NOT_FOUND', `Cannot find package '${specifier}' imported from ${referrer}`);
  return path.join(root, 'package.json');
};

exports.syncBuiltinESMExports = () => {
  const records = binding('moduleRecords');
  for (const name of esm.importedBuiltins) {
    const record = records.imported(name);
    if (record) for (const [key, value] of Object.entries(esm.builtinExports(name))) records.setExport(record, key, value);
  }
};
