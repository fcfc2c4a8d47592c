// The operations on whole trees of folders. They are generators, as in `operations.js`.
//
// A name need not be UTF-8, so paths are taken apart and joined here in their raw form: a string with one character
// for each byte.
'use strict';

const { Buffer } = require('buffer');
const path = require('path');
const { checkInteger, checkOptions, coded } = require('internal/errors');
const { Dirent, constants } = require('internal/fs/entries');
const { encoded, operations } = require('internal/fs/operations');

const MAY_BE_ABSENT = { throwIfNoEntry: false };
const PASSING_ERRORS = ['EBUSY', 'EMFILE', 'ENFILE', 'ENOTEMPTY', 'EPERM'];

const toRaw = (name) => Buffer.from(name).toString('latin1');
const fromRaw = (raw) => Buffer.from(raw, 'latin1');
const isWithin = (inner, outer) => `${inner}/`.startsWith(outer === '/' ? outer : `${outer}/`);
const realPathOf = (raw) => operations.realpath(fromRaw(raw), 'latin1');

/** What a path leads to, or `undefined` if that is nothing, a loop of links, or out of reach. */
function* reach(raw) {
  try {
    return yield* operations.stat(fromRaw(raw), { bigint: true });
  } catch {
    return undefined;
  }
}

/** Returns the first folder that it made. */
function* makeFolders(raw, mode, hasParent = false) {
  try {
    yield ['mkdir', fromRaw(raw), mode];
    return `${fromRaw(raw)}`;
  } catch (error) {
    if (error.code === 'EEXIST' && (yield* operations.stat(fromRaw(raw))).isDirectory()) return undefined;
    if (error.code !== 'ENOENT' || hasParent || path.dirname(raw) === raw) throw error;
    const first = yield* makeFolders(path.dirname(raw), mode);
    const own = yield* makeFolders(raw, mode, true);
    return first ?? own;
  }
}

/** Everything under `root`, level by level. A link that leads back to where the walk has been is not entered. */
function* list(root, { encoding, withFileTypes }, followsLinks) {
  const results = [];
  /** `trail` has the real path of each folder that the walk has left by a link. */
  const folders = [{ place: toRaw(root), prefix: '', trail: [] }];
  for (const { place, prefix, trail } of folders) {
    const entries = yield ['scandir', fromRaw(place), true];
    const parent = typeof root === 'string' ? `${fromRaw(place)}` : fromRaw(place);
    for (let index = 0; index < entries.length; index += 2) {
      const name = toRaw(entries[index]);
      const type = entries[index + 1];
      results.push(withFileTypes ? new Dirent(encoded(entries[index], encoding), type, parent) : encoded(fromRaw(prefix + name), encoding));
      if (type !== constants.S_IFDIR && (type !== constants.S_IFLNK || !followsLinks)) continue;
      const inner = { place: childOf(place, name), prefix: `${prefix}${name}/`, trail };
      if (type === constants.S_IFLNK) {
        if (!(yield* reach(inner.place))?.isDirectory()) continue;
        const target = yield* realPathOf(inner.place);
        inner.trail = [...trail, yield* realPathOf(place)];
        if (inner.trail.some((passed) => isWithin(passed, target))) continue;
      }
      folders.push(inner);
    }
  }
  return results;
}

/** A `..` is kept, since after a link it does not undo the name before it. */
const childOf = (folder, name) => (folder.split('/').includes('..') ? `${folder}/${name}` : path.join(folder, name));

function* removeFolder(folder) {
  try {
    // This refuses `link/` and `folder/.` while their contents are still there.
    yield ['rmdir', folder];
  } catch (error) {
    if (error.code !== 'ENOTEMPTY' && error.code !== 'EEXIST') throw error;
    yield ['removeAll', folder];
  }
}

function* remove(target, options) {
  const { force, recursive, maxRetries = 0, retryDelay = 100 } = checkOptions(options, { force: 'boolean', recursive: 'boolean' });
  checkInteger(maxRetries, 'options.maxRetries', 0);
  checkInteger(retryDelay, 'options.retryDelay', 0, 2 ** 31 - 1);
  const stats = yield* operations.lstat(target, force ? MAY_BE_ABSENT : undefined);
  if (stats === undefined) return;
  if (stats.isDirectory() && !recursive) {
    const error = coded(Error, 'ERR_FS_EISDIR', `Path is a directory: rm returned EISDIR (is a directory) ${target}`);
    throw Object.assign(error, { errno: 21, syscall: 'rm', path: target });
  }
  for (let attempt = 1; ; attempt++) {
    try {
      if (stats.isDirectory()) yield* removeFolder(target);
      else yield ['unlink', target];
      return;
    } catch (error) {
      // Someone else was quicker.
      if (error.code === 'ENOENT') return;
      if (!recursive || attempt > maxRetries || !PASSING_ERRORS.includes(error.code)) throw error;
      yield ['sleep', attempt * retryDelay];
    }
  }
}

module.exports = { childOf, fromRaw, isWithin, list, makeFolders, reach, realPathOf, remove, toRaw };
