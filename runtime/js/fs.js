// Files, at once and with callbacks. `internal/fs/operations.js` has what each function does.
'use strict';

const { Buffer } = require('buffer');
const { checkType, defineLazy, defineMissing } = require('internal/errors');
const { Dir, Dirent, Stats, constants } = require('internal/fs/entries');
const { operations, runNow, runOnPool, toPath } = require('internal/fs/operations');

/** The functions that give their buffer back too, and the names of their results. */
const TRANSFERS = { read: ['bytesRead', 'buffer'], write: ['bytesWritten', 'buffer'], readv: ['bytesRead', 'buffers'], writev: ['bytesWritten', 'buffers'] };
const promisified = Symbol.for('nodejs.util.promisify.custom');

for (const [name, operation] of Object.entries(operations)) {
  Object.assign(exports, {
    [name](...args) {
      const callback = checkType(args.pop(), 'cb', 'function');
      runOnPool(operation(...args), callback);
    },
    [`${name}Sync`]: (...args) => runNow(operation(...args)),
  });
}

for (const [name, results] of Object.entries(TRANSFERS)) {
  exports[name] = (fd, ...args) => {
    const callback = checkType(args.pop(), 'cb', 'function');
    if (name === 'read' && !ArrayBuffer.isView(args[0])) args = [args[0]?.buffer ?? Buffer.alloc(16384), args[0]];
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
  createReadStream: (path, options) => new exports.ReadStream(path, options),
  createWriteStream: (path, options) => new exports.WriteStream(path, options),
  watch: (...args) => require('internal/fs/watch').watch(...args),
  watchFile: (...args) => require('internal/fs/watch').watchFile(...args),
  unwatchFile: (...args) => require('internal/fs/watch').unwatchFile(...args),
});
exports.exists[promisified] = (path) => new Promise((resolve) => exports.exists(path, resolve));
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
});
defineMissing(exports, 'fs', 'glob globSync mkdtempDisposableSync Utf8Stream');
for (const name of ['openAsBlob', 'openAsBlobSync']) exports[name] = (path, options) => require('internal/web/file-blob')[name](path, options);
