// What `stat` and `readdir` tell of a file.
'use strict';

const constants = Object.assign({ __proto__: null }, Object.fromEntries(binding('system').constants('fs')), {
  COPYFILE_EXCL: 1, COPYFILE_FICLONE: 2, COPYFILE_FICLONE_FORCE: 4,
  UV_FS_COPYFILE_EXCL: 1, UV_FS_COPYFILE_FICLONE: 2, UV_FS_COPYFILE_FICLONE_FORCE: 4, UV_FS_SYMLINK_DIR: 1, UV_FS_SYMLINK_JUNCTION: 2, UV_FS_O_FILEMAP: 0,
});

const TYPES = {
  isFile: 'S_IFREG', isDirectory: 'S_IFDIR', isSymbolicLink: 'S_IFLNK', isFIFO: 'S_IFIFO', isSocket: 'S_IFSOCK',
  isBlockDevice: 'S_IFBLK', isCharacterDevice: 'S_IFCHR',
};
const TIMES = ['atime', 'mtime', 'ctime', 'birthtime'];
const type = Symbol('type');

// Not a class, since `graceful-fs` and the like call it.
function Stats(dev, mode, nlink, uid, gid, rdev, blksize, ino, size, blocks, atimeMs, mtimeMs, ctimeMs, birthtimeMs) {
  this.dev = dev;
  this.mode = mode;
  this.nlink = nlink;
  this.uid = uid;
  this.gid = gid;
  this.rdev = rdev;
  this.blksize = blksize;
  this.ino = ino;
  this.size = size;
  this.blocks = blocks;
  this.atimeMs = atimeMs;
  this.mtimeMs = mtimeMs;
  this.ctimeMs = ctimeMs;
  this.birthtimeMs = birthtimeMs;
}

class Dirent {
  constructor(name, bits, parentPath) {
    this.name = name;
    this.parentPath = parentPath;
    this[type] = bits;
  }
}

for (const [method, name] of Object.entries(TYPES)) {
  const { S_IFMT, [name]: bits } = constants;
  Stats.prototype[method] = function () {
    return (Number(this.mode) & S_IFMT) === bits;
  };
  Dirent.prototype[method] = function () {
    return this[type] === bits;
  };
}

for (const name of TIMES) {
  const inMilliseconds = `${name}Ms`;
  const settle = (stats, value) => Object.defineProperty(stats, name, { value, writable: true, enumerable: true, configurable: true })[name];
  Object.defineProperty(Stats.prototype, name, {
    enumerable: true,
    configurable: true,
    get() {
      return settle(this, new Date(Math.round(Number(this[inMilliseconds]))));
    },
    set(value) {
      settle(this, value);
    },
  });
}

/** From the numbers that the binding gives. Exact ones come as digits, with their times in nanoseconds. */
function toStats(numbers) {
  if (numbers === undefined) return undefined;
  if (typeof numbers[0] !== 'string') {
    const [dev, mode, nlink, uid, gid, rdev, blksize, ino, size, blocks, atimeMs, mtimeMs, ctimeMs, birthtimeMs] = numbers;
    return new Stats(dev, mode, nlink, uid, gid, rdev, blksize, ino, size, blocks, atimeMs, mtimeMs, ctimeMs, birthtimeMs);
  }
  const counts = numbers.map(BigInt);
  const times = counts.splice(-TIMES.length);
  const stats = new Stats(...counts, ...times.map((time) => time / 1000000n));
  TIMES.forEach((name, index) => (stats[`${name}Ns`] = times[index]));
  return stats;
}

function answer(work, callback) {
  const promise = Promise.try(work);
  return callback ? void promise.then((result) => binding('loop').nextTick(callback, null, result), callback) : promise;
}

/** What `opendir` gives. It has read all its entries already. */
class Dir {
  #entries;

  constructor(path, entries) {
    if (entries === undefined) throw require('internal/errors').missingArguments('handle');
    this.path = path;
    this.#entries = entries.values();
  }

  #checkOpen() {
    if (!this.#entries) throw require('internal/errors').coded(Error, 'ERR_DIR_CLOSED', 'Directory handle was closed');
  }

  readSync() {
    this.#checkOpen();
    return this.#entries.next().value ?? null;
  }

  closeSync() {
    this.#checkOpen();
    this.#entries = undefined;
  }

  read(callback) {
    return answer(() => this.readSync(), callback);
  }

  close(callback) {
    return answer(() => this.closeSync(), callback);
  }

  async *[Symbol.asyncIterator]() {
    try {
      for (let entry; (entry = this.readSync()); ) yield entry;
    } finally {
      this.#entries = undefined;
    }
  }

  [Symbol.dispose]() {
    this.#entries = undefined;
  }

  async [Symbol.asyncDispose]() {
    this.#entries = undefined;
  }
}

module.exports = { Dir, Dirent, Stats, constants, toStats };
