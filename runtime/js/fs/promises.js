// Files, with promises.
'use strict';

const EventEmitter = require('events');
const fs = require('fs');
const { AbortError, coded } = require('internal/errors');
const { operations, runAsPromise, toOptions } = require('internal/fs/operations');

const ON_DESCRIPTORS = { stat: 'fstat', chmod: 'fchmod', chown: 'fchown', utimes: 'futimes', truncate: 'ftruncate', sync: 'fsync', datasync: 'fdatasync' };
const TRANSFERS = ['read', 'write', 'readv', 'writev'];

for (const [name, operation] of Object.entries(operations)) {
  if (name === 'close' || TRANSFERS.includes(name) || Object.values(ON_DESCRIPTORS).includes(name)) continue;
  Object.assign(exports, { [name]: (...args) => runAsPromise(() => operation(...args)) });
}

class FileHandle extends EventEmitter {
  /** The calls that must end before it closes. */
  #pending = new Set();
  /** The streams that must end before it closes, each with a promise of that. */
  #streams = new Map();
  #closing;

  constructor(fd) {
    super();
    this.fd = fd;
  }

  static {
    const define = (name, call) => {
      this.prototype[name] = function (...args) {
        if (this.fd === -1) return Promise.reject(Object.assign(new Error('file closed'), { code: 'EBADF', syscall: ON_DESCRIPTORS[name] ?? name }));
        const result = call(this.fd, ...args).finally(() => this.#pending.delete(result));
        this.#pending.add(result);
        return result;
      };
    };
    for (const [name, operation] of Object.entries(ON_DESCRIPTORS)) define(name, (...args) => runAsPromise(() => operations[operation](...args)));
    for (const name of ['readFile', 'writeFile', 'appendFile']) define(name, (...args) => exports[name](...args));
    for (const name of TRANSFERS) define(name, fs[name][Symbol.for('nodejs.util.promisify.custom')]);
  }

  /** The stream is closed before the handle. Returns a function by which it says that it needs the handle no more. */
  _lendTo(stream) {
    const { promise, resolve } = Promise.withResolvers();
    this.#streams.set(stream, promise);
    return () => {
      this.#streams.delete(stream);
      resolve();
    };
  }

  close() {
    return (this.#closing ??= this.#close());
  }

  async #close() {
    if (this.#streams.size > 0) {
      // By then, a stream that closes the handle in turn finds that under way.
      await undefined;
      for (const stream of this.#streams.keys()) stream.close();
      await Promise.all(this.#streams.values());
    }
    const { fd } = this;
    this.fd = -1;
    await Promise.allSettled(this.#pending);
    await runAsPromise(() => operations.close(fd));
    this.emit('close');
  }

  createReadStream(options) {
    return fs.createReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options) {
    return fs.createWriteStream(undefined, { ...options, fd: this });
  }

  readLines(options) {
    return require('readline').createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }
}

for (const [name, flag] of [['writeFile', 'w'], ['appendFile', 'a']]) {
  const writeAtOnce = exports[name];
  exports[name] = async (file, data, options) => {
    const isSequence = typeof data === 'object' && !ArrayBuffer.isView(data) && (data?.[Symbol.iterator] ?? data?.[Symbol.asyncIterator]);
    if (!isSequence) return writeAtOnce(file, data, options);
    const settings = toOptions(options);
    if (settings.signal?.aborted) throw new AbortError(settings.signal);
    await using own = typeof file === 'number' || file instanceof FileHandle ? null : await exports.open(file, settings.flag ?? flag, settings.mode);
    for await (const chunk of data) await writeAtOnce(own ?? file, chunk, { ...settings, flush: false });
    if (settings.signal?.aborted) throw new AbortError(settings.signal);
    if (settings.flush) await writeAtOnce(own ?? file, '', settings);
    return undefined;
  };
}

Object.assign(exports, {
  constants: fs.constants,
  open: async (...args) => new FileHandle(await runAsPromise(() => operations.open(...args))),
  async *glob(patterns, options) {
    yield* await runAsPromise(() => operations.glob(patterns, options));
  },
  async mkdtempDisposable(prefix, options) {
    const base = require('process').cwd();
    const path = await exports.mkdtemp(prefix, options);
    const remove = () => exports.rm(require('path').resolve(base, `${path}`), { recursive: true, force: true });
    return { __proto__: null, path, remove, [Symbol.asyncDispose]: remove };
  },
  async lchmod() {
    // Linux has no such call.
    throw coded(Error, 'ERR_METHOD_NOT_IMPLEMENTED', 'The lchmod() method is not implemented');
  },
  watch: (path, options) => require('internal/fs/watch').changesOf(path, options),
});
FileHandle.prototype.readableWebStream = function (options) {
  return require('internal/web/streams/file').streamOfFile(this, options);
};
