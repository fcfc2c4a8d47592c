// `Blob` and `File`. A blob is a list of parts that never change, so blobs share them.
//
// A part is a Uint8Array, or a `FilePart`, which has its `length` and `subarray` and is read only when it is needed.
'use strict';

const native = binding('text');
const { coded, invalidType, invalidValue } = require('internal/errors');
const { INTERNAL, bytesOf, defineInterface, isObject, joinBytes, showing, toDictionary } = require('internal/web/idl');

const STREAM_CHUNK = 65536;
/** They are not private, so that `assert` tells blobs apart by them, as it does in Node. */
const SIZE = Symbol('size');
const TYPE = Symbol('type');

/** The parts of a `Blob`, or `undefined` for any other value. */
let partsOf;

const load = (part) => (part instanceof Uint8Array ? part : part.read());
const joinParts = (parts) => joinBytes(parts.map(load));

function toType(given) {
  const type = `${given}`;
  return /[^ -~]/.test(type) ? '' : type.toLowerCase();
}

function toParts(sources, endings) {
  if (!isObject(sources) || typeof sources[Symbol.iterator] !== 'function') throw invalidType('sources', 'a sequence', sources);
  if (endings !== 'transparent' && endings !== 'native') throw invalidValue('options.endings', endings);
  const parts = [];
  for (const source of sources) {
    const shared = partsOf(source);
    if (shared !== undefined) shared.forEach((part) => parts.push(part));
    else parts.push(bytesOf(source)?.slice() ?? native.encodePlain(endings === 'native' ? `${source}`.replace(/\r\n?/g, '\n') : `${source}`));
  }
  return parts;
}

/** WebIDL clamps a position to the nearest integer, and to the even one of two. */
function toPosition(given, size) {
  const number = +given || 0;
  const rounded = Math.abs(number % 1) === 0.5 ? 2 * Math.round(number / 2) : Math.round(number);
  return rounded < 0 ? Math.max(0, size + rounded) : Math.min(size, rounded);
}

/** A source of the bytes of `parts`. */
function sourceOfParts(parts) {
  let index = 0;
  let offset = 0;
  function pull(source) {
    while (index < parts.length && offset >= parts[index].length) {
      index++;
      offset = 0;
    }
    if (index === parts.length) return source.end();
    const piece = parts[index].subarray(offset, (offset += STREAM_CHUNK));
    try {
      source.enqueue(piece instanceof Uint8Array ? piece.slice() : piece.read());
    } catch (error) {
      source.fail(error);
    }
  }
  return new (require('internal/web/streams/byte-source').ByteSource)({ pull }, 0);
}

class Blob {
  #parts;
  [SIZE] = 0;
  [TYPE];

  static {
    partsOf = (value) => (isObject(value) && #parts in value ? value.#parts : undefined);
  }

  constructor(sources = [], options = undefined) {
    const { endings = 'transparent', type = '' } = toDictionary(options, 'options');
    this.#parts = sources === INTERNAL ? options.parts : toParts(sources, `${endings}`);
    for (const part of this.#parts) this[SIZE] += part.length;
    this[TYPE] = toType(type);
  }

  get size() {
    return this[SIZE];
  }

  get type() {
    return this[TYPE];
  }

  slice(start = 0, end = this[SIZE], contentType = '') {
    let from = toPosition(start, this[SIZE]);
    let to = toPosition(end, this[SIZE]);
    const parts = [];
    for (const part of this.#parts) {
      if (to <= 0) break;
      if (from < part.length && from < to) parts.push(part.subarray(Math.max(0, from), to));
      from -= part.length;
      to -= part.length;
    }
    return blobOf(parts, contentType);
  }

  async arrayBuffer() {
    return joinParts(this.#parts).buffer;
  }

  async bytes() {
    return joinParts(this.#parts);
  }

  async text() {
    const parts = this.#parts;
    return decodeUtf8(parts.length === 1 ? load(parts[0]) : joinParts(parts));
  }

  stream() {
    return require('internal/web/streams/readable').toReadableStream(sourceOfParts(this.#parts));
  }

  textStream() {
    return this.stream().pipeThrough(new (require('internal/web/streams/text').TextDecoderStream)());
  }
}
defineInterface(Blob, showing('size type'));

class File extends Blob {
  #name;
  #lastModified;

  constructor(fileBits, fileName, options = undefined) {
    if (arguments.length < 2) throw coded(TypeError, 'ERR_MISSING_ARGS', 'The "fileBits" and "fileName" arguments must be specified');
    super(fileBits, options);
    const lastModified = options?.lastModified;
    this.#name = `${fileName}`.toWellFormed();
    this.#lastModified = lastModified === undefined ? Date.now() : +lastModified || 0;
  }

  get name() {
    return this.#name;
  }

  get lastModified() {
    return this.#lastModified;
  }
}
defineInterface(File, showing('size type name lastModified'));

/** Nobody may change the parts afterwards. */
const blobOf = (parts, type) => new Blob(INTERNAL, { parts, type });

/** Without a byte order mark. */
const decodeUtf8 = (bytes) => new (require('internal/encoding').TextDecoder)().decode(bytes);

module.exports = { Blob, File, blobOf, decodeUtf8, joinParts, partsOf, sourceOfParts };
