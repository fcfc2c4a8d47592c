// The operations on whole trees of folders. They are generators, as in `operations.js`.
'use strict';

const path = require('path');
const { coded } = require('internal/errors');
const { operations } = require('internal/fs/operations');

const MAY_BE_ABSENT = { throwIfNoEntry: false };

/** Returns the first folder that it made. */
exports.makeFolders = function* makeFolders(folder, mode, hasParent = false) {
  try {
    yield ['mkdir', folder, mode];
    return path.resolve(folder);
  } catch (error) {
    if (error.code === 'EEXIST' && (yield* operations.stat(folder)).isDirectory()) return undefined;
    if (error.code !== 'ENOENT' || hasParent || path.dirname(folder) === folder) throw error;
    const first = yield* makeFolders(path.dirname(folder), mode);
    const own = yield* makeFolders(folder, mode, true);
    return first ?? own;
  }
};

exports.remove = function* (target, { force, recursive }) {
  const stats = yield* operations.lstat(target, force ? MAY_BE_ABSENT : undefined);
  if (stats === undefined) return;
  if (stats.isDirectory() && !recursive) {
    const error = coded(Error, 'ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${target}`);
    throw Object.assign(error, { errno: 21, syscall: 'rm', path: target });
  }
  yield [stats.isDirectory() ? 'removeAll' : 'unlink', target];
};

exports.copy = function* copy(from, to, options) {
  const { dereference, errorOnExist, filter, force = true, preserveTimestamps, recursive, verbatimSymlinks } = options;
  const source = yield* operations[dereference ? 'stat' : 'lstat'](from);
  if (filter && !(yield ['await', filter(from, to)])) return;
  const existing = yield* operations.lstat(to, MAY_BE_ABSENT);
  const isSame = existing?.ino === source.ino && existing.dev === source.dev;
  if (isSame || path.resolve(to).startsWith(`${path.resolve(from)}/`)) throw coded(Error, 'ERR_FS_CP_EINVAL', `Cannot copy ${from} into itself, ${to}`);
  if (source.isDirectory()) {
    if (!recursive) throw coded(Error, 'ERR_FS_EISDIR', `Recursive option is required to copy a directory: ${from}`);
    yield* exports.makeFolders(to, 0o777);
    for (const name of yield* operations.readdir(from)) yield* copy(path.join(from, name), path.join(to, name), options);
    if (!existing) yield ['chmod', to, source.mode];
  } else if (existing && !force) {
    if (errorOnExist) throw coded(Error, 'ERR_FS_CP_EEXIST', `${to} already exists`);
  } else {
    yield* exports.makeFolders(path.dirname(to), 0o777);
    if (existing && !existing.isDirectory()) yield ['unlink', to];
    const link = source.isSymbolicLink() ? yield ['readlink', from] : undefined;
    if (link === undefined) yield ['copyfile', from, to, false];
    else yield ['symlink', verbatimSymlinks ? link : path.resolve(path.dirname(from), link), to];
    if (preserveTimestamps) yield ['lutime', to, source.atimeMs / 1000, source.mtimeMs / 1000];
  }
};
