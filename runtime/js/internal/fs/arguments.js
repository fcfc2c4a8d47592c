// The checks and conversions of what the functions of `fs` are given.
'use strict';

const { Buffer } = require('buffer');
const { checkInteger, checkSignal, invalidType, invalidValue, outOfRange } = require('internal/errors');
const { constants } = require('internal/fs/entries');

const { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = constants;
const OWN_POSITION = -1;
/** In one read or write. */
const MOST_BYTES = 2 ** 31 - 1;
const MOST_POSITION = 2n ** 63n - 1n;
const BYTES = 'an instance of Buffer, TypedArray, or DataView';

function toPath(path, name = 'path') {
  if (typeof path?.href === 'string' && path.protocol) path = require('url').fileURLToPath(path);
  if (typeof path !== 'string' && !(path instanceof Uint8Array)) throw invalidType(name, 'of type string or an instance of Buffer or URL', path);
  if (path.includes(typeof path === 'string' ? '\0' : 0)) throw invalidValue(name, path, 'must be a string, Uint8Array, or URL without null bytes');
  return path;
}

const toFd = (fd) => checkInteger(fd, 'fd', 0, 2 ** 31 - 1);
const toId = (name) => (id) => checkInteger(id, name, -1, 2 ** 32 - 1);
const toLength = (length = 0) => Math.max(0, checkInteger(length, 'len'));
const toCopyMode = (mode) => checkInteger(mode ?? 0, 'mode', 0, 7);

function toPosition(at, length = 0) {
  if (at == null) return OWN_POSITION;
  if (typeof at !== 'bigint') return checkInteger(at, 'position', -1);
  const most = MOST_POSITION - BigInt(length);
  if (at < -1n || at > most) throw outOfRange('position', `>= -1 && <= ${most}`, at);
  // No file is so long, and as a double the position must not round up to a negative one.
  return Math.min(Number(at), 2 ** 62);
}

const knownFlags = new Map();

function toFlags(flags) {
  if (typeof flags === 'number') return checkInteger(flags, 'flags', -(2 ** 31), 2 ** 31 - 1);
  return knownFlags.get(flags) ?? knownFlags.getOrInsert(`${flags}`, parseFlags(flags));
}

function parseFlags(flags) {
  const { 1: letter } = /^(?:s(?=[ra])|x(?=[wa]))?([rwa])(?:(?<=[ra])s|(?<=[wa])x)?\+?$/.exec(flags) ?? [];
  if (!letter) throw invalidValue('flags', flags);
  const access = flags.includes('+') ? O_RDWR : letter === 'r' ? O_RDONLY : O_WRONLY;
  const creation = { r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND }[letter];
  return access | creation | (flags.includes('x') ? O_EXCL : 0) | (flags.includes('s') ? O_SYNC : 0);
}

/** As in Node, a negative number means now. */
function toSeconds(time) {
  const seconds = time instanceof Date ? time.getTime() / 1000 : typeof time === 'string' ? Number(time) : time;
  if (!Number.isFinite(seconds)) throw invalidType('time', 'an instance of Date or a time in seconds', time);
  return typeof time === 'number' && time < 0 ? Date.now() / 1000 : seconds;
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
  if (length > MOST_BYTES) checkInteger(length, 'length', 0, MOST_BYTES);
  const part = start === 0 && (length == null || length === bytes.length) ? bytes : bytes.subarray(start, length == null ? undefined : start + length);
  return [part, toPosition(position, part.length)];
}

function toBuffers(views) {
  if (!Array.isArray(views) || !views.every(ArrayBuffer.isView)) throw invalidType('buffers', 'an ArrayBufferView[]', views);
  return views.map((view) => toBytes(view));
}

module.exports = { BYTES, MOST_BYTES, toBuffers, toBytes, toCopyMode, toFd, toFlags, toId, toLength, toOptions, toPath, toPosition, toRange, toSeconds };
