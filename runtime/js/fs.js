// Files, at once and with callbacks. `internal/fs/operations.js` has what each function does.
'use strict';

const { Buffer } = require('buffer');
const { checkObject, checkType, defineLazy } = require('internal/errors');
const { toFd, toSeconds } = require('internal/fs/arguments');
const { Dir, Dirent, Stats, constants } = require('internal/fs/entries');
const { operations, runNow, runOnPool, toPath } = require('internal/fs/operations');

/** The functions that give their buffer back too, and the names of their results. */
const TRANSFERS = { read: ['bytesRead', 'buffer'], write: ['bytesWritten', 'buffer'], readv: ['bytesRead', 'buffers'], writev: ['bytesWritten', 'buffers'] };
/** These check their other arguments before their callback. */
const CALLBACK_LAST = ['chmod', 'fchmod', 'chown', 'fchown', 'lchown', 'truncate', 'ftruncate'];
const promisified = Symbol.for('nodejs.util.promisify.custom');

for (const [name, operation] of Object.entries(operations)) {
  Object.assign(exports, {
    [name](...args) {
      if (typeof args.at(-1) !== 'function' && CALLBACK_LAST.includes(name)) operation(...args).next();
      const callback = checkType(args.pop(), 'cb', 'function');
      runOnPool(operation(...args), callback);
    },
    [`${name}Sync`]: (...args) => runNow(operation(...args)),
  });
}

for (const [name, results] of Object.entries(TRANSFERS)) {
  exports[name] = (fd, ...args) => {
    toFd(fd);
    const callback = checkType(args.pop(), 'cb', 'function');
    if (name === 'read' && args.length < 2 && !ArrayBuffer.isView(args[0])) {
      const { buffer = Buffer.alloc(16384) } = checkObject(args[0] ?? {}, 'options');
      args = [buffer, args[0]];
    }
    runOnPool(operations[name](fd, ...args), (error, count = 0) => callback(error, count, args[0]));
  };
  exports[name][promisified] = (...args) => new Promise((resolve, reject) => {
    exports[name](...args, (error, count, buffer) => (error ? reject(error) : resolve({ [results[0]]: count, [results[1]]: buffer })));
  });
}

function rethrow(error) {
  if (error) throw error;
}

Object.assign(exports, {
  constants, Dir, Dirent, Stats,
  close: (fd, callback = rethrow) => runOnPool(operations.close(fd), callback),
  cpSync: (from, to, options) => runNow(require('internal/fs/copy').copyAtOnce(toPath(from, 'src'), toPath(to, 'dest'), options)),
  existsSync(path) {
    try {
      return binding('fs').exists(undefined, toPath(path)) === 1;
    } catch {
      return false;
    }
  },
  exists: (path, callback) => void exports.promises.access(path).then(() => true, () => false).then(checkType(callback, 'cb', 'function')),
  readSync(fd, buffer, offset, length, position) {
    if (arguments.length === 3 && offset != null) checkObject(offset, 'options');
    return runNow(operations.read(fd, buffer, offset, length, position));
  },
  mkdtempDisposableSync(prefix, options) {
    const path = exports.mkdtempSync(prefix, options);
    const whole = require('path').resolve(`${path}`);
    const remove = () => exports.rmSync(whole, { recursive: true, force: true });
    return { path, remove, [Symbol.dispose]: remove };
  },
  /** Node does not document it, but packages use it. */
  _toUnixTimestamp: toSeconds,
  // Not arrows, since older code calls them with `new`.
  createReadStream: function createReadStream(path, options) {
    return new exports.ReadStream(path, options);
  },
  createWriteStream: function createWriteStream(path, options) {
    return new exports.WriteStream(path, options);
  },
  watch: (...args) => require('internal/fs/watch').watch(...args),
  watchFile: (...args) => require('internal/fs/watch').watchFile(...args),
  unwatchFile: (...args) => require('internal/fs/watch').unwatchFile(...args),
});
exports.exists[promisified] = function exists(path) {
  return new Promise((resolve) => exports.exists(path, resolve));
};
// Unlike the system's, these two let a `..` undo the name before it, even that of a link.
for (const name of ['realpath', 'realpathSync']) {
  const native = exports[name];
  const simplified = (path) => (typeof path === 'string' && path.includes('..') ? require('path').resolve(path) : path);
  Object.assign(exports, { [name]: (path, ...rest) => native(simplified(path), ...rest) });
  exports[name].native = native;
}
defineLazy(exports, {
  promises: () => require('fs/promises'),
  ReadStream: () => require('internal/fs/streams').ReadStream,
  WriteStream: () => require('internal/fs/streams').WriteStream,
  FileReadStream: () => exports.ReadStream,
  FileWriteStream: () => exports.WriteStream,
  Utf8Stream: () => require('internal/fs/utf8-stream').Utf8Stream,
});
for (const name of ['openAsBlob', 'openAsBlobSync']) exports[name] = (path, options) => require('internal/web/file-blob')[name](path, options);
