// Each operation on files, written once. It is a generator that yields calls of the binding, as `[name, ...arguments]`,
// and one of the drivers at the end makes those at once or on the thread pool.
'use strict';

const native = binding('fs');
const { nextTick } = binding('loop');
const { Buffer } = require('buffer');
const { encodingNumber } = require('internal/encodings');
const { AbortError, checkInteger, checkMode, checkOneOf, checkOptions, checkSignal, checkType, invalidType, invalidValue, outOfRange } = require('internal/errors');
const { Dir, Dirent, constants, toStats } = require('internal/fs/entries');

const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;
const OWN_POSITION = -1;
const BYTES = 'an instance of Buffer, TypedArray, or DataView';

function toPath(path, name = 'path') {
  if (typeof path?.href === 'string' && path.protocol) path = require('url').fileURLToPath(path);
  if (typeof path !== 'string' && !(path instanceof Uint8Array)) throw invalidType(name, 'of type string or an instance of Buffer or URL', path);
  if (path.includes(typeof path === 'string' ? '\0' : 0)) throw invalidValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
  return path;
}

const toFd = (fd) => checkInteger(fd, 'fd', 0, 2 ** 31 - 1);
const toId = (id) => checkInteger(id, 'uid', -1, 2 ** 32 - 1);
const toCopyMode = (mode) => checkInteger(mode ?? 0, 'mode', 0, 7);
const toPosition = (at) => (at == null ? OWN_POSITION : checkInteger(typeof at === 'bigint' ? Number(at) : at, 'position', -1));

const knownFlags = new Map();

function toFlags(flags) {
  if (typeof flags === 'number') return flags;
  return knownFlags.get(flags) ?? knownFlags.getOrInsert(`${flags}`, parseFlags(flags));
}

function parseFlags(flags) {
  const { 1: letter } = /^(?:s(?=[ra])|x(?=[wa]))?([rwa])(?:(?<=[ra])s|(?<=[wa])x)?\+?$/.exec(flags) ?? [];
  if (!letter) throw invalidValue('flags', flags);
  const access = flags.includes('+') ? O_RDWR : letter === 'r' ? O_RDONLY : O_WRONLY;
  const creation = { r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND }[letter];
  return access | creation | (flags.includes('x') ? O_EXCL : 0) | (flags.includes('s') ? O_SYNC : 0);
}

function toSeconds(time) {
  const seconds = time instanceof Date ? time.getTime() / 1000 : typeof time === 'string' ? Number(time) : time;
  if (!Number.isFinite(seconds)) throw invalidType('time', 'an instance of Date or a time in seconds', time);
  return seconds;
}

/** A string stands for the encoding. */
function toOptions(options) {
  if (options != null && typeof options !== 'string' && typeof options !== 'object') throw invalidType('options', 'one of type string or object', options);
  const settings = typeof options === 'string' ? { encoding: options } : (options ?? {});
  const { encoding, signal } = settings;
  checkSignal(signal ?? undefined);
  if (encoding && encoding !== 'buffer' && !Buffer.isEncoding(encoding)) throw invalidValue('encoding', encoding, 'is invalid encoding');
  return settings;
}

function toBytes(view, name, expected = BYTES) {
  if (!ArrayBuffer.isView(view)) throw invalidType(name, expected, view);
  return view instanceof Uint8Array ? view : new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

/** The part of a buffer that `read` or `write` is asked for, and the position. */
function toRange(buffer, offset, length, position) {
  const bytes = toBytes(buffer, 'buffer');
  if (typeof offset === 'object' && offset !== null) ({ offset, length, position } = offset);
  const start = checkInteger(offset ?? 0, 'offset', 0, bytes.length);
  if (length > bytes.length - start || length < 0) throw outOfRange('length', length < 0 ? '>= 0' : `<= ${bytes.length - start}`, length);
  return [start === 0 && (length == null || length === bytes.length) ? bytes : bytes.subarray(start, length == null ? undefined : start + length), toPosition(position)];
}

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
    yield ['writeAll', fd, contents];
    if (settings.flush) yield ['fsync', fd];
  });
}

/** An operation that is one call, with a check for each of its arguments. */
const plain = (name, ...checks) => function* (...args) {
  return yield [name, ...checks.map((check, index) => check(args[index]))];
};

const operations = {
  access: plain('access', toPath, (mode) => checkInteger(mode ?? 0, 'mode', 0, 7)),
  rename: plain('rename', toPath, toPath),
  link: plain('link', toPath, toPath),
  symlink: plain('symlink', toPath, toPath, (type) => checkOneOf(type, 'type', ['dir', 'file', 'junction', null, undefined])),
  unlink: plain('unlink', toPath),
  rmdir: plain('rmdir', toPath, (options) => {
    if (options?.recursive !== undefined) throw invalidValue('options.recursive', options.recursive, 'is no longer supported');
  }),
  copyFile: plain('copyfile', toPath, toPath, toCopyMode),
  chmod: plain('chmod', toPath, checkMode),
  fchmod: plain('fchmod', toFd, checkMode),
  chown: plain('chown', toPath, toId, toId),
  lchown: plain('lchown', toPath, toId, toId),
  fchown: plain('fchown', toFd, toId, toId),
  utimes: plain('utime', toPath, toSeconds, toSeconds),
  lutimes: plain('lutime', toPath, toSeconds, toSeconds),
  futimes: plain('futime', toFd, toSeconds, toSeconds),
  ftruncate: plain('ftruncate', toFd, (length = 0) => Math.max(0, checkInteger(length, 'len'))),
  fsync: plain('fsync', toFd),
  fdatasync: plain('fdatasync', toFd),
  truncate: (path, length) => opened(path, {}, 'r+', (fd) => operations.ftruncate(fd, length)),
  writeFile: (file, data, options) => writeWhole(file, data, options, 'w'),
  appendFile: (file, data, options) => writeWhole(file, data, options, 'a'),

  *open(path, flags, mode) {
    const fd = yield ['open', toPath(path), toFlags(flags ?? 'r'), checkMode(mode ?? 0o666)];
    if (tracksFiles) binding('worker').setTracked(fd, true);
    return fd;
  },
  *close(fd) {
    if (tracksFiles) binding('worker').setTracked(toFd(fd), false);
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
    const [target, from] = toRange(buffer, offset, length, position);
    const bytes = yield ['read', toFd(fd), Math.min(target.length, 2 ** 31 - 1), from];
    target.set(bytes);
    return bytes.length;
  },
  *write(fd, data, offset, length, position) {
    // After a string come its position and its encoding.
    const [bytes, from] = typeof data === 'string' ? [Buffer.from(data, length), toPosition(offset)] : toRange(data, offset, length, position);
    return yield ['write', toFd(fd), bytes, from];
  },
  *readv(fd, buffers, position) {
    const targets = buffers.map((buffer) => toBytes(buffer, 'buffers'));
    const bytes = yield ['read', toFd(fd), targets.reduce((total, target) => total + target.length, 0), toPosition(position)];
    let start = 0;
    for (const target of targets) target.set(bytes.subarray(start, (start += target.length)));
    return bytes.length;
  },
  writev: (fd, buffers, position) => operations.write(fd, Buffer.concat(buffers.map((buffer) => toBytes(buffer, 'buffers'))), { position }),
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

module.exports = { encoded, operations, runAsPromise, runNow, runOnPool, toCopyMode, toOptions, toPath };
