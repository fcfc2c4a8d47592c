// Each operation on files, written once. It is a generator that yields calls of the binding, as `[name, ...arguments]`,
// and one of the drivers at the end makes those at once or on the thread pool.
'use strict';

const native = binding('fs');
const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const { encodingNumber } = require('internal/encodings');
const { AbortError, checkInteger, checkMode, checkOneOf, checkOptions, checkType, invalidValue } = require('internal/errors');
const {
  BYTES, MOST_BYTES, toBuffers, toBytes, toCopyMode, toFd, toFlags, toId, toLength, toOptions, toPath, toPosition, toRange, toSeconds,
} = require('internal/fs/arguments');
const { Dir, Dirent, toStats } = require('internal/fs/entries');

/** A write that can be aborted goes in pieces of this size. */
const ABORTABLE_PIECE = 512 * 1024;

const pathNamed = (name) => (path) => toPath(path, name);
const toUser = toId('uid');
const toGroup = toId('gid');

/** The bytes of a name, as the program wants them. */
const encoded = (bytes, encoding) => (encoding === 'buffer' ? bytes : bytes.toString(encoding));
const isText = (encoding) => encoding !== 'buffer' && encodingNumber(encoding) === 0;

/** A call that gives a name. */
function* naming(call, path, options) {
  const { encoding } = toOptions(options);
  return isText(encoding) ? yield [call, path, false] : encoded(yield [call, path, true], encoding);
}

/** A worker closes at its end what it has left open, unless it was started with `trackUnmanagedFds: false`. */
const tracksFiles = binding('worker').threadId() !== 0 && require('internal/worker').tracksFiles;

function setTracked(fd, isTracked) {
  if (tracksFiles) binding('worker').setTracked(fd, isTracked);
}

/** Puts a file's contents into the buffer that `readFile` was given. */
function intoBuffer(contents, buffer) {
  const room = toBytes(typeof buffer === 'function' ? buffer(contents.length) : buffer, 'options.buffer');
  if (room.length < contents.length) throw invalidValue('options.buffer.byteLength', room.length, `is smaller than the file size of ${contents.length} bytes`);
  room.set(contents);
  return Buffer.from(room.buffer, room.byteOffset, contents.length);
}

/** Runs `body` on a descriptor, or on a path that is open meanwhile. */
function* opened(file, { flag, mode, signal }, usualFlag, body) {
  const fd = typeof file === 'number' ? file : file?.fd;
  const path = fd === undefined ? toPath(file) : undefined;
  if (signal?.aborted) {
    yield ['await'];
    throw new AbortError(signal);
  }
  if (fd !== undefined) return yield* body(toFd(fd));
  const own = yield* operations.open(path, flag ?? usualFlag, mode);
  try {
    if (signal?.aborted) throw new AbortError(signal);
    return yield* body(own);
  } finally {
    yield* operations.close(own);
  }
}

function* writeWhole(file, data, options, usualFlag) {
  const settings = toOptions(options);
  checkType(settings.flush ?? false, 'options.flush', 'boolean');
  const contents = typeof data === 'string' ? Buffer.from(data, settings.encoding) : toBytes(data, 'data', `of type string or ${BYTES}`);
  yield* opened(file, settings, usualFlag, function* (fd) {
    const { signal } = settings;
    if (!signal) yield ['writeAll', fd, contents];
    for (let start = 0; signal && start < contents.length; start += ABORTABLE_PIECE) {
      yield ['writeAll', fd, contents.subarray(start, start + ABORTABLE_PIECE)];
      if (signal.aborted) throw new AbortError(signal);
    }
    if (settings.flush) yield ['fsync', fd];
  });
}

/** An operation that is one call, with a check for each of its arguments. */
const plain = (name, ...checks) => function* (...args) {
  return yield [name, ...checks.map((check, index) => check(args[index]))];
};

const operations = {
  access: plain('access', toPath, (mode) => checkInteger(mode ?? 0, 'mode', 0, 7)),
  rename: plain('rename', pathNamed('oldPath'), pathNamed('newPath')),
  link: plain('link', pathNamed('existingPath'), pathNamed('newPath')),
  symlink: plain('symlink', pathNamed('target'), toPath, (type) => checkOneOf(type, 'type', ['dir', 'file', 'junction', null, undefined])),
  unlink: plain('unlink', toPath),
  rmdir: plain('rmdir', toPath, (options) => {
    if (options?.recursive !== undefined) throw invalidValue('options.recursive', options.recursive, 'is no longer supported');
  }),
  copyFile: plain('copyfile', pathNamed('src'), pathNamed('dest'), toCopyMode),
  chmod: plain('chmod', toPath, checkMode),
  fchmod: plain('fchmod', toFd, checkMode),
  chown: plain('chown', toPath, toUser, toGroup),
  lchown: plain('lchown', toPath, toUser, toGroup),
  fchown: plain('fchown', toFd, toUser, toGroup),
  utimes: plain('utime', toPath, toSeconds, toSeconds),
  lutimes: plain('lutime', toPath, toSeconds, toSeconds),
  futimes: plain('futime', toFd, toSeconds, toSeconds),
  ftruncate: plain('ftruncate', toFd, toLength),
  fsync: plain('fsync', toFd),
  fdatasync: plain('fdatasync', toFd),
  writeFile: (file, data, options) => writeWhole(file, data, options, 'w'),
  appendFile: (file, data, options) => writeWhole(file, data, options, 'a'),

  truncate(path, length) {
    const checked = toLength(length);
    return opened(path, {}, 'r+', (fd) => operations.ftruncate(fd, checked));
  },
  *open(path, flags, mode) {
    const fd = yield ['open', toPath(path), toFlags(flags ?? 'r'), checkMode(mode ?? 0o666)];
    setTracked(fd, true);
    return fd;
  },
  *close(fd) {
    setTracked(toFd(fd), false);
    yield ['close', toFd(fd)];
  },
  *stat(path, options) {
    return toStats(yield ['stat', toPath(path), options?.bigint, options?.throwIfNoEntry === false]);
  },
  *lstat(path, options) {
    return toStats(yield ['lstat', toPath(path), options?.bigint, options?.throwIfNoEntry === false]);
  },
  *fstat(fd, options) {
    return toStats(yield ['fstat', toFd(fd), options?.bigint]);
  },
  *statfs(path, options) {
    const counts = yield ['statfs', toPath(path), options?.bigint];
    const [type, bsize, frsize, blocks, bfree, bavail, files, ffree] = options?.bigint ? counts.map(BigInt) : counts;
    return { type, bsize, frsize, blocks, bfree, bavail, files, ffree };
  },
  readlink: (path, options) => naming('readlink', toPath(path), options),
  realpath: (path, options) => naming('realpath', toPath(path) || '.', options),
  mkdtemp: (prefix, options) => naming('mkdtemp', Buffer.concat([toPath(prefix, 'prefix'), 'XXXXXX'].map((part) => Buffer.from(part))), options),

  *read(fd, buffer, offset, length, position) {
    if (length > 0 && buffer?.byteLength === 0) throw invalidValue('buffer', buffer, 'is empty and cannot be written');
    const [target, from] = toRange(buffer, offset, length, position);
    const bytes = yield ['read', toFd(fd), Math.min(target.length, MOST_BYTES), from];
    target.set(bytes);
    return bytes.length;
  },
  *write(fd, data, offset, length, position) {
    // After a string come its position and its encoding.
    const [bytes, from] = typeof data === 'string' ? [Buffer.from(data, length), toPosition(typeof offset === 'string' ? null : offset)] : toRange(data, offset, length, position);
    return yield ['write', toFd(fd), bytes, from];
  },
  *readv(fd, buffers, position) {
    const targets = toBuffers(buffers);
    const bytes = yield ['read', toFd(fd), targets.reduce((total, target) => total + target.length, 0), toPosition(position)];
    let start = 0;
    for (const target of targets) target.set(bytes.subarray(start, (start += target.length)));
    return bytes.length;
  },
  writev: (fd, buffers, position) => operations.write(fd, Buffer.concat(toBuffers(buffers)), { position }),
  *readFile(file, options) {
    const settings = toOptions(options);
    const encoding = settings.encoding === 'buffer' ? undefined : settings.encoding;
    const isUtf8 = Boolean(encoding) && isText(encoding) && settings.buffer === undefined;
    const isOneJob = typeof file === 'string' && (settings.flag ?? 'r') === 'r' && !settings.signal;
    let contents = isOneJob ? yield ['readPath', toPath(file), isUtf8] : yield* opened(file, settings, 'r', plain('readAll', toFd, () => isUtf8));
    if (typeof contents === 'number') native.failToRead(contents);
    if (settings.signal?.aborted) throw new AbortError(settings.signal);
    if (settings.buffer !== undefined) contents = intoBuffer(contents, settings.buffer);
    return encoding && !isUtf8 ? contents.toString(encoding) : contents;
  },

  *readdir(path, options, followsLinks = true) {
    const settings = toOptions(options);
    const { encoding, withFileTypes } = settings;
    const folder = toPath(path);
    if (checkType(settings.recursive ?? false, 'options.recursive', 'boolean')) return yield* require('internal/fs/trees').list(folder, settings, followsLinks);
    const asBytes = !isText(encoding);
    const entries = yield ['scandir', folder, asBytes];
    const results = [];
    for (let index = 0; index < entries.length; index += 2) {
      const name = asBytes ? encoded(entries[index], encoding) : entries[index];
      results.push(withFileTypes ? new Dirent(name, entries[index + 1], folder) : name);
    }
    return results;
  },
  *opendir(path, options) {
    const settings = toOptions(options);
    checkInteger(settings.bufferSize ?? 32, 'options.bufferSize', 1, 2 ** 32 - 1);
    return new Dir(toPath(path), yield* operations.readdir(path, { ...settings, withFileTypes: true }, false));
  },
  *mkdir(path, options) {
    const { mode, recursive } = typeof options === 'object' ? checkOptions(options ?? {}, { recursive: 'boolean' }) : { mode: options };
    if (!recursive) return yield ['mkdir', toPath(path), checkMode(mode ?? 0o777)];
    const { makeFolders, toRaw } = require('internal/fs/trees');
    return yield* makeFolders(toRaw(toPath(path)), checkMode(mode ?? 0o777));
  },
  rm: (path, options) => require('internal/fs/trees').remove(toPath(path), options),
  glob: (patterns, options) => require('internal/fs/glob').glob(patterns, options),
  cp: (from, to, options) => require('internal/fs/copy').copy(toPath(from, 'src'), toPath(to, 'dest'), options),
};

/** Besides the binding's calls, an operation may yield `['await', value]` and `['sleep', milliseconds]`. */
function perform(callback, call) {
  // No call has more than three arguments.
  const { 0: name, 1: first, 2: second, 3: third } = call;
  if (name === 'sleep') return callback ? require('timers').setTimeout(callback, first) : binding('descriptors').wait([], [], first);
  if (name !== 'await') return native[name](callback, first, second, third);
  if (callback) Promise.resolve(first).then((value) => nextTick(callback, null, value), (error) => nextTick(callback, error));
  return first;
}

function runNow(operation) {
  let step = operation.next();
  while (!step.done) {
    let result;
    try {
      result = perform(undefined, step.value);
    } catch (error) {
      step = operation.throw(error);
      continue;
    }
    step = operation.next(result);
  }
  return step.value;
}

/** A bad argument throws at once, since the first step checks them. */
function runOnPool(operation, callback) {
  checkType(callback, 'cb', 'function');
  const resume = (error, result) => {
    let step;
    try {
      step = error ? operation.throw(error) : operation.next(result);
      if (!step.done) return perform(resume, step.value);
    } catch (failure) {
      return callback(failure);
    }
    return step.value === undefined ? callback(null) : callback(null, step.value);
  };
  perform(resume, operation.next().value);
}

const runAsPromise = (start) => new Promise((resolve, reject) => runOnPool(start(), (error, result) => (error ? reject(error) : resolve(result))));

module.exports = { encoded, operations, runAsPromise, runNow, runOnPool, setTracked, toCopyMode, toOptions, toPath };
