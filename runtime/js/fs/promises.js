// Files, with promises.
'use strict';

const fs = require('fs');
const { AbortError, coded } = require('internal/errors');
const { FileHandle, ON_DESCRIPTORS, TRANSFERS } = require('internal/fs/handle');
const { operations, runAsPromise, toOptions } = require('internal/fs/operations');

for (const [name, operation] of Object.entries(operations)) {
  if (name === 'close' || TRANSFERS.includes(name) || Object.values(ON_DESCRIPTORS).includes(name)) continue;
  Object.assign(exports, { [name]: (...args) => runAsPromise(() => operation(...args)) });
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
