// Random bytes, integers and UUIDs.
'use strict';

const native = binding('crypto');
const { nextTick } = binding('loop');
const { brandOf } = binding('values');
const { MAX_SIZE, checkBytes, checkCallback } = require('internal/crypto/common');
const { checkNumber, checkOptions, checkType, invalidType, outOfRange } = require('internal/errors');

const MAX_RANGE = 2 ** 48 - 1;
const MOST_WEB_BYTES = 65536;

function randomBytes(size, callback) {
  checkNumber(size, 'size', 0, MAX_SIZE);
  return native.random(callback === undefined ? undefined : checkCallback(callback), size);
}

function rangeOf(target, offset = 0, size = undefined) {
  const { byteLength, BYTES_PER_ELEMENT: unit = 1 } = checkBytes(target, 'buf');
  const start = Math.trunc(checkNumber(checkType(offset, 'offset', 'number') * unit, 'offset', 0, Math.min(byteLength, MAX_SIZE)));
  const length = size === undefined ? byteLength - start : checkNumber(checkType(size, 'size', 'number') * unit, 'size', 0, MAX_SIZE);
  if (start + length > byteLength) throw outOfRange('size + offset', `<= ${byteLength}`, start + length);
  return new Uint8Array(target.buffer ?? target, (target.byteOffset ?? 0) + start, length);
}

function randomFillSync(target, offset, size) {
  native.randomFill(offset === undefined && size === undefined ? checkBytes(target, 'buf') : rangeOf(target, offset, size));
  return target;
}

function randomFill(target, ...args) {
  checkBytes(target, 'buf');
  const callback = checkCallback(args.pop());
  const range = rangeOf(target, ...args);
  randomBytes(range.length, (error, bytes) => {
    if (error) return callback(error);
    // The buffer may have shrunk meanwhile.
    if (range.length > 0) range.set(bytes);
    return callback(null, target);
  });
}

function randomInt(first, second, third) {
  const hasMin = second !== undefined && typeof second !== 'function';
  const min = hasMin ? first : 0;
  const max = hasMin ? second : first;
  const callback = hasMin ? third : second;
  if (callback !== undefined) checkCallback(callback);
  if (!Number.isSafeInteger(min)) throw invalidType('min', 'a safe integer', min);
  if (!Number.isSafeInteger(max)) throw invalidType('max', 'a safe integer', max);
  if (max <= min) throw outOfRange('max', `greater than the value of "min" (${min})`, max);
  if (max - min > MAX_RANGE) throw outOfRange(hasMin ? 'max - min' : 'max', `<= ${MAX_RANGE}`, max - min);
  const number = min + native.randomBelow(max - min);
  return callback ? nextTick(callback, undefined, number) : number;
}

/** There is no cache of UUIDs to disable. */
function randomUUID(options) {
  if (options !== undefined) checkOptions(options, { disableEntropyCache: 'boolean' });
  return native.randomUuid();
}

/** It begins with the time in milliseconds, as RFC 9562 has it. */
function randomUUIDv7(options) {
  const random = randomUUID(options);
  const time = Date.now().toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-7${random.slice(15)}`;
}

function getRandomValues(target) {
  const exceptions = () => require('internal/dom-exception');
  if (brandOf(target) !== 'TypedArray' || target[Symbol.toStringTag].startsWith('Float')) {
    throw new (exceptions().DOMException)('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
  }
  if (target.byteLength > MOST_WEB_BYTES) throw new (exceptions().QuotaExceededError)('The requested length exceeds 65,536 bytes');
  return native.randomFill(target);
}

module.exports = { getRandomValues, randomBytes, randomFill, randomFillSync, randomInt, randomUUID, randomUUIDv7 };
