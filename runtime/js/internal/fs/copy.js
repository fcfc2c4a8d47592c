// `cp`, as a generator on raw paths: see `trees.js`.
//
// It never harms its source, and what lies at the destination goes only once its replacement is whole. A file replaces
// a file or a link, and a link replaces only a link.
'use strict';

const path = require('path');
const { checkOptions, checkType, coded } = require('internal/errors');
const { constants } = require('internal/fs/entries');
const { operations, toCopyMode } = require('internal/fs/operations');
const { childOf, fromRaw, isWithin, makeFolders, reach, realPathOf, toRaw } = require('internal/fs/trees');

const OPTIONS = {
  dereference: 'boolean', errorOnExist: 'boolean', filter: 'function', force: 'boolean', preserveTimestamps: 'boolean',
  recursive: 'boolean', verbatimSymlinks: 'boolean',
};
/** As a double, the number of an inode may be rounded. */
const EXACT = { bigint: true };

const isSame = (first, second) => first !== undefined && first.ino === second?.ino && first.dev === second.dev;
const copyTimes = (source, to) => ['utime', fromRaw(to), Number(source.atimeNs) / 1e9, Number(source.mtimeNs) / 1e9];

function refusal(code, reason, from, to) {
  const error = coded(Error, code, `Cannot copy ${fromRaw(from)} to ${fromRaw(to)}: ${reason}`);
  return Object.assign(error, { syscall: 'cp', path: `${fromRaw(to)}` });
}

function settingsOf(options) {
  const settings = { ...checkOptions(options, OPTIONS) };
  for (const name of Object.keys(settings)) if (OPTIONS[name] === 'boolean') checkType(settings[name], `options.${name}`, 'boolean');
  if (settings.dereference && settings.verbatimSymlinks) {
    throw coded(TypeError, 'ERR_INCOMPATIBLE_OPTION_PAIR', 'Option "dereference" cannot be used in combination with option "verbatimSymlinks"');
  }
  return { ...settings, force: settings.force ?? true, mode: toCopyMode(settings.mode) };
}

/** The real path that something would have, of which the last names may not exist yet. */
function* futurePathOf(raw) {
  if (path.dirname(raw) === raw || (yield* reach(raw))) return yield* realPathOf(raw);
  return path.join(yield* futurePathOf(path.dirname(raw)), path.basename(raw));
}

/** `create(place)` makes the replacement under another name. */
function* replace(to, create) {
  const spare = fromRaw(`${path.dirname(to)}/.cp-${binding('crypto').random(undefined, 8).toString('hex')}`);
  yield create(spare);
  try {
    yield ['rename', spare, fromRaw(to)];
  } catch (error) {
    yield ['unlink', spare];
    throw error;
  }
}

function* copyFolder(from, to, source, existing, settings) {
  if (isWithin(yield* futurePathOf(to), yield* realPathOf(from))) throw refusal('ERR_FS_CP_EINVAL', 'it would lie inside itself', from, to);
  if (!settings.recursive) throw refusal('ERR_FS_EISDIR', 'a directory needs the option recursive', from, to);
  if (existing && settings.errorOnExist && !settings.force) throw refusal('ERR_FS_CP_EEXIST', 'it already exists', from, to);
  if (!existing) {
    yield* makeFolders(path.dirname(to), 0o777);
    // It is no more open to others than the source, even while it is being filled.
    yield* makeFolders(to, Number(source.mode) | constants.S_IRWXU);
  }
  for (const name of yield* operations.readdir(fromRaw(from), 'latin1')) yield* copyEntry(childOf(from, name), childOf(to, name), settings);
  if (!existing) yield ['chmod', fromRaw(to), Number(source.mode)];
  if (settings.preserveTimestamps) yield copyTimes(source, to);
}

function* copyFile(from, to, source, existing, { errorOnExist, force, mode, preserveTimestamps }) {
  if (existing && !force) {
    if (errorOnExist) throw refusal('ERR_FS_CP_EEXIST', 'it already exists', from, to);
    return;
  }
  if (existing?.isFile() || existing?.isSymbolicLink()) yield* replace(to, (place) => ['copyfile', fromRaw(from), place, mode | constants.COPYFILE_EXCL]);
  else yield ['copyfile', fromRaw(from), fromRaw(to), mode];
  if (preserveTimestamps) yield copyTimes(source, to);
}

function* copyLink(from, to, existing, { errorOnExist, force, verbatimSymlinks }) {
  const text = yield* operations.readlink(fromRaw(from), 'latin1');
  const home = yield* realPathOf('.');
  const target = path.resolve(home, path.dirname(from), text);
  const create = (place) => ['symlink', fromRaw(verbatimSymlinks ? text : target), place];
  // Onto anything but a link, this fails with EEXIST.
  if (!existing?.isSymbolicLink()) return yield create(fromRaw(to));
  if (!force) {
    if (errorOnExist) throw refusal('ERR_FS_CP_EEXIST', 'it already exists', from, to);
    return undefined;
  }
  const oldTarget = path.resolve(home, path.dirname(to), yield* operations.readlink(fromRaw(to), 'latin1'));
  if (target === oldTarget && isWithin(path.resolve(home, to), target)) throw refusal('ERR_FS_CP_EINVAL', 'it would lie inside itself', from, to);
  if (isWithin(target, path.resolve(home, to))) throw refusal('ERR_FS_CP_EINVAL', 'the link would lead to itself', from, to);
  if (target !== oldTarget && (yield* reach(from))?.isDirectory()) {
    if (isWithin(oldTarget, target)) throw refusal('ERR_FS_CP_EINVAL', 'it would lie inside itself', from, to);
    if (isWithin(target, oldTarget)) throw refusal('ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY', 'it lies inside what it would replace', from, to);
  }
  return yield* replace(to, create);
}

function* copyEntry(from, to, settings, isTop = false) {
  const { dereference, filter } = settings;
  if (filter && !(yield ['await', filter(`${fromRaw(from)}`, `${fromRaw(to)}`)])) return undefined;
  const look = dereference ? operations.stat : operations.lstat;
  const source = yield* look(fromRaw(from), EXACT);
  const existing = yield* look(fromRaw(to), { ...EXACT, throwIfNoEntry: false });
  const followed = isTop && settings.checksTargets ? yield* reach(from) : undefined;
  if (isSame(source, existing) || (followed && isSame(followed, yield* reach(to)))) throw refusal('ERR_FS_CP_EINVAL', 'they are the same', from, to);
  const isFolder = (followed ?? source).isDirectory();
  if (existing && existing.isDirectory() !== isFolder) {
    const [kind, oldKind] = isFolder ? ['directory', 'non-directory'] : ['non-directory', 'directory'];
    const reason = `cannot overwrite ${oldKind} ${fromRaw(to)} with ${kind} ${fromRaw(from)}`;
    throw refusal(isFolder ? 'ERR_FS_CP_DIR_TO_NON_DIR' : 'ERR_FS_CP_NON_DIR_TO_DIR', reason, from, to);
  }
  if (source.isDirectory()) return yield* copyFolder(from, to, source, existing, settings);
  if (source.isSocket()) throw refusal('ERR_FS_CP_SOCKET', 'it is a socket', from, to);
  if (source.isFIFO()) throw refusal('ERR_FS_CP_FIFO_PIPE', 'it is a named pipe', from, to);
  if (isTop) yield* makeFolders(path.dirname(to), 0o777);
  if (source.isSymbolicLink()) return yield* copyLink(from, to, existing, settings);
  return yield* copyFile(from, to, source, existing, settings);
}

exports.copy = (from, to, options) => copyEntry(toRaw(from), toRaw(to), settingsOf(options), true);

/** Node's `cpSync` differs from its `cp`: it first checks what the two paths that it was given lead to. */
exports.copyAtOnce = (from, to, options) => {
  const settings = settingsOf(options);
  const filter = settings.filter && ((...paths) => {
    const answer = settings.filter(...paths);
    // A promise would count as a yes.
    if (typeof answer?.then !== 'function') return answer;
    throw coded(TypeError, 'ERR_INVALID_RETURN_VALUE', 'Expected boolean to be returned from the "filter" function but got an instance of Promise.');
  });
  return copyEntry(toRaw(from), toRaw(to), { ...settings, filter, checksTargets: true }, true);
};
