// The methods with which a Buffer reads and writes numbers.
'use strict';

const { checkType, coded, outOfRange } = require('internal/errors');

/** Each method's name, and the typed array of its numbers. Every machine that the engine runs on is little-endian. */
const THROUGH_A_VIEW = [['Float', Float32Array], ['Double', Float64Array], ['BigInt64', BigInt64Array], ['BigUInt64', BigUint64Array]];

function checkWhole(value, name) {
  if (Math.floor(checkType(value, name, 'number')) !== value) throw outOfRange(name, 'an integer', value);
}

function checkSize(size) {
  if (size === (size | 0) && size >= 1 && size <= 6) return size;
  checkWhole(size, 'byteLength');
  throw outOfRange('byteLength', '>= 1 and <= 6', size);
}

/** Beyond four bytes, the bounds are given as powers. */
function misfit(value, size, isSigned) {
  const bits = size * 8 - Number(isSigned);
  const n = typeof value === 'bigint' ? 'n' : '';
  if (size <= 4) return outOfRange('value', `>= ${isSigned ? -(2 ** bits) : 0} and <= ${2 ** bits - 1}`, value);
  return outOfRange('value', `>= ${isSigned ? `-(2${n} ** ${bits}${n})` : `0${n}`} and < 2${n} ** ${bits}${n}`, value);
}

function checkOffset(buffer, offset, size) {
  if (typeof offset === 'number' && buffer[offset] !== undefined && offset + size <= buffer.length) return;
  checkWhole(offset, 'offset');
  if (buffer.length < size) throw coded(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', 'Attempt to access memory outside buffer bounds');
  throw outOfRange('offset', `>= 0 and <= ${buffer.length - size}`, offset);
}

function readInteger(buffer, offset, size, isLittle, isSigned) {
  checkOffset(buffer, offset, size);
  let value = 0;
  for (let i = 0; i < size; i++) value = value * 256 + buffer[offset + (isLittle ? size - 1 - i : i)];
  return isSigned && buffer[isLittle ? offset + size - 1 : offset] > 127 ? value - 256 ** size : value;
}

function writeInteger(buffer, value, offset, size, isLittle, min, max) {
  if ((value = +value) < min || value > max) throw misfit(value, size, min < 0);
  checkOffset(buffer, offset, size);
  for (let i = 0, rest = Math.trunc(value); i < size; i++, rest = size > 4 ? Math.floor(rest / 256) : rest >> 8) {
    buffer[offset + (isLittle ? i : size - 1 - i)] = rest;
  }
  return offset + size;
}

function defineIntegers(define, kind, order) {
  const [isSigned, isLittle] = [kind === 'Int', order === 'LE'];
  const bounds = (size) => (isSigned ? [-(256 ** size / 2), 256 ** size / 2 - 1] : [0, 256 ** size - 1]);
  for (const size of [1, 2, 4]) {
    const [min, max] = bounds(size);
    define(`${kind}${size * 8}${size > 1 ? order : ''}`, function (offset = 0) {
      return readInteger(this, offset, size, isLittle, isSigned);
    }, function (value, offset = 0) {
      return writeInteger(this, value, offset, size, isLittle, min, max);
    });
  }
  define(`${kind}${order}`, function (offset, size) {
    return readInteger(this, offset, checkSize(size), isLittle, isSigned);
  }, function (value, offset, size) {
    return writeInteger(this, value, offset, checkSize(size), isLittle, ...bounds(size));
  });
}

function defineThroughView(define, [name, Type], order) {
  const scratch = new Type(1);
  const scratchBytes = new Uint8Array(scratch.buffer);
  const size = scratchBytes.length;
  const flip = order === 'LE' ? 0 : size - 1;
  define(`${name}${order}`, function (offset = 0) {
    checkOffset(this, offset, size);
    for (let i = 0; i < size; i++) scratchBytes[i ^ flip] = this[offset + i];
    return scratch[0];
  }, function (value, offset = 0) {
    if (typeof value === 'string' && name.startsWith('Big')) checkType(value, 'value', 'bigint');
    scratch[0] = value;
    if (typeof value === 'bigint' && scratch[0] !== value) throw misfit(value, size, Type === BigInt64Array);
    checkOffset(this, offset, size);
    for (let i = 0; i < size; i++) this[offset + i] = scratchBytes[i ^ flip];
    return offset + size;
  });
}

exports.defineOn = (prototype) => {
  const define = (name, read, write) => {
    for (const spelling of [name, name.replace('UInt', 'Uint')]) {
      prototype[`read${spelling}`] = read;
      prototype[`write${spelling}`] = write;
    }
  };
  for (const order of ['LE', 'BE']) {
    for (const kind of ['Int', 'UInt']) defineIntegers(define, kind, order);
    for (const row of THROUGH_A_VIEW) defineThroughView(define, row, order);
  }
};
