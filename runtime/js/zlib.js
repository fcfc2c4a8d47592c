// Deflate, Brotli and Zstandard, as streams and as single calls.
'use strict';

const native = binding('zlib');
const { Buffer } = require('buffer');
const { checkInteger, checkType, coded, defineMissing, inherit, invalidType } = require('internal/errors');
const { streamError, toBuffer } = require('internal/streams/base');
const { Transform } = require('internal/streams/duplex');
const { Codec } = require('internal/zlib/codec');
const { codes, constants, deflate } = require('internal/zlib/constants');
const { Deflate, KINDS, NOTHING, checkSetting } = require('internal/zlib/formats');

const { Z_FIXED, Z_SYNC_FLUSH } = constants;

/** Runs the steps on the pool. Before each, `whenReady` may have it wait. */
function drive(steps, whenReady, callback) {
  const resume = (error, result) => {
    let step;
    try {
      step = error ? steps.throw(error) : steps.next(result);
    } catch (problem) {
      return callback(problem);
    }
    return step.done ? callback() : whenReady(() => native.step(resume, ...step.value));
  };
  resume();
}

function driveNow(steps) {
  for (let step = steps.next(); !step.done; ) step = steps.next(native.step(undefined, ...step.value));
}

function run(stream, input, flush, callback) {
  let isFull = false;
  const steps = stream._codec.process(input, flush, (output) => (isFull = !stream.push(output)));
  drive(steps, (go) => stream.destroyed || (isFull && !stream._readableState.reading ? (stream._waiting = go) : go()), callback);
}

function changeParameters(stream, parameters, callback) {
  const codec = stream._codec;
  const change = (error) => {
    try {
      if (!error) codec.setParameters(...parameters);
    } catch (refusal) {
      return callback(refusal);
    }
    return callback(error);
  };
  return codec.format.compresses && codec.hasBegun ? run(stream, NOTHING, Z_SYNC_FLUSH, change) : change();
}

const deflateMembers = {
  params(level, strategy, callback) {
    const { format } = this._codec;
    const parameters = [checkSetting(level, 'level', -1, 9, format.level), checkSetting(strategy, 'strategy', 0, Z_FIXED, format.strategy)];
    this.write(Object.assign(Buffer.alloc(0), { parameters }), callback);
  },
};

const members = {
  /** Node does not document this or `_handle`, but packages such as tar compress synchronously through them. */
  _processChunk(chunk, flush) {
    const parts = [];
    driveNow(this._codec.process(chunk, flush, (output) => parts.push(output)));
    return Buffer.concat(parts);
  },
  _transform(chunk, _, callback) {
    const codec = this._codec;
    if (chunk.parameters) return changeParameters(this, chunk.parameters, callback);
    return run(this, chunk, chunk.flushKind ?? codec.flush, (error) => {
      // What follows the compressed data is not ours, so the output ends here.
      if (!error && codec.hasLeftovers) this.push(null);
      callback(error);
    });
  },
  get bytesWritten() {
    return this._codec.taken;
  },
  _flush(callback) {
    run(this, NOTHING, this._codec.finishFlush, callback);
  },
  _read(size) {
    const go = this._waiting;
    this._waiting = undefined;
    return go ? void go() : Transform.prototype._read.call(this, size);
  },
  flush(kind, callback) {
    if (typeof kind === 'function') [kind, callback] = [undefined, kind];
    const { full, most } = this._codec.format.flushes;
    kind = checkSetting(kind, 'kind', 0, most, full);
    if (!this.writableEnded) this.write(Object.assign(Buffer.alloc(0), { flushKind: kind }), callback);
    else if (callback && this.writableFinished) binding('loop').nextTick(callback);
    else if (callback) this.once('end', callback);
  },
  reset() {
    if (this.destroyed) throw streamError('ERR_STREAM_DESTROYED', 'reset');
    this._codec.reset();
  },
  close(callback) {
    if (callback) require('internal/streams/finished')(this, () => callback());
    this.destroy();
  },
  _destroy(error, callback) {
    this._handle = null;
    this._codec.reset();
    callback(error);
  },
  get _closed() {
    return this._handle === null;
  },
};

/** The steps of a single call, and a function that gives its result after them. */
function whole(kind, data, options) {
  const input = binding('values').brandOf(data)?.endsWith('ArrayBuffer') ? Buffer.from(data) : toBuffer(data);
  const engine = options?.info ? new exports[kind](options) : undefined;
  const codec = engine?._codec ?? new Codec(kind, options, true);
  const parts = [];
  if (!input) throw invalidType('buffer', 'of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer', data);
  let size = 0;
  const keep = (output) => {
    if ((size += output.length) > codec.maxOutputLength) throw coded(RangeError, 'ERR_BUFFER_TOO_LARGE', `Cannot create a Buffer larger than ${codec.maxOutputLength} bytes`);
    parts.push(output);
  };
  const result = () => {
    const buffer = parts.length === 1 ? parts[0] : Buffer.concat(parts);
    return engine ? { buffer, engine } : buffer;
  };
  return [codec.process(input, codec.finishFlush, keep), result];
}

for (const kind of Object.keys(KINDS)) {
  const Class = Object.defineProperty(function (options) {
    if (!(this instanceof Class)) return new Class(options);
    Transform.call(this, { ...options, flush: undefined, encoding: undefined, objectMode: false, writableObjectMode: false });
    Object.assign(this, { _codec: new Codec(kind, options), _waiting: undefined });
    this._handle = { close() {} };
  }, 'name', { value: kind });
  inherit(Class, Transform, members, KINDS[kind][0] === Deflate ? deflateMembers : {});
  const name = kind[0].toLowerCase() + kind.slice(1);
  Object.assign(exports, {
    [kind]: Class,
    [`create${kind}`]: (options) => new Class(options),
    [name](data, options, callback = options) {
      const [steps, result] = whole(kind, data, checkType(callback, 'callback', 'function') === options ? undefined : options);
      drive(steps, (go) => go(), (error) => (error ? callback(error) : callback(null, result())));
    },
    [`${name}Sync`](data, options) {
      const [steps, result] = whole(kind, data, options);
      driveNow(steps);
      return result();
    },
  });
}

function crc32(data, value = 0) {
  const bytes = toBuffer(data);
  if (!bytes) throw invalidType('data', 'of type string or an instance of Buffer, TypedArray, or DataView', data);
  return native.crc32(bytes, checkInteger(value, 'value', 0, 2 ** 32 - 1));
}

exports.crc32 = crc32;
const twoWayCodes = Object.freeze({ ...codes, ...Object.fromEntries(Object.entries(codes).map(([name, number]) => [number, name])) });
Object.defineProperties(exports, { constants: { value: constants, enumerable: true }, codes: { value: twoWayCodes, enumerable: true } });
Object.assign(exports, deflate);
defineMissing(exports, 'zlib', 'ZipBuffer ZipEntry ZipFile createZipArchive createZipArchiveSync zipFiles');
