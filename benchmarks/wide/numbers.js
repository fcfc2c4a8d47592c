// Numbers, BigInts, dates and typed arrays.
'use strict';

const { bytes, numbers, on, sized } = require('../inputs.js');

const floats = (size) => Float64Array.from(numbers(size));
const big = (size) => 7n ** BigInt(size * 8);

module.exports = {
  ...sized({
    'bigint-multiply': on(big, (n, i) => Number((n * (n + BigInt(i))) % 251n)),
    'bigint-divide': on((size) => [big(size * 2), big(size) + 2n], ([a, b], i) => Number(((a + BigInt(i)) / b) % 97n)),
    'bigint-text': on(big, (n) => +(BigInt(n.toString()) === n)),
    'typed-copy': on(floats, (array) => new Float32Array(array).length + array.slice(1).length),
    'typed-from-array': on(numbers, (list) => Int32Array.from(list).length + new Uint8Array(list).length),
    'typed-set-fill': on((size) => [floats(size), floats(size * 2)], ([part, whole], i) => whole.fill(i).set(part, 2) ?? whole[0]),
    'typed-callbacks': on(floats, (array) => array.map((x) => x / 2).reduce((a, b) => a + b)),
    'typed-search': on(floats, (array) => array.indexOf(-1) + array.includes(0.5)),
    'typed-to-array': on(floats, (array) => Array.from(array).length + [...array].length),
    'typed-base64': on((size) => new Uint8Array(bytes(size)), (array) => Uint8Array.fromBase64(array.toBase64()).length),
    'array-buffer-slice': on((size) => new ArrayBuffer(size * 8), (buffer) => buffer.slice(8).transfer().byteLength),
  }),
  'integer-to-hex': () => (i) => i.toString(16).length + parseInt('ff', 16),
  'to-precision': () => (i) => (i * 1.37).toPrecision(4).length + (i * 1.37).toExponential(2).length,
  'number-tests': () => (i) => Number.isInteger(i / 2) + Number.isSafeInteger(i) + Number.isFinite(1 / i),
  'round-and-clamp': () => (i) => Math.min(Math.max(Math.round(i * 0.37 * 100) / 100, 0), 255) + Math.sign(i - 5),
  'trigonometry': () => (i) => Math.round(100 * (Math.atan2(i, 7) + Math.cos(i) + Math.exp(-i) + Math.log10(i + 1) + Math.cbrt(i))),
  'random': () => () => Math.floor(Math.random()),
  'bigint-small': () => (i) => Number((BigInt(i) * 1000n + 7n) / 3n),
  'date-now': () => () => +(Date.now() > 0),
  'date-from-parts': () => (i) => new Date(2020, i % 12, 1 + (i & 15), 12).getDate() + (Date.UTC(2020, i & 7) % 7),
  'date-setters': () => (i) => {
    const date = new Date(1.6e12);
    date.setDate(date.getDate() + (i & 63));
    date.setHours(0, 0, 0, 0);
    return date.getMonth();
  },
  'date-text': () => (i) => new Date(i * 1e7).toUTCString().length + JSON.stringify(new Date(i)).length,
  'date-compare': on(() => [new Date(5), new Date(9)], ([a, b]) => (a < b) + (b - a)),
  'data-view-floats': on(() => new DataView(new ArrayBuffer(64)), (view, i) => view.setFloat64(i & 31, i) ?? view.getFloat64(i & 31)),
  'atomics-exchange': on(() => new Int32Array(new SharedArrayBuffer(8)), (cells, i) => Atomics.compareExchange(cells, 0, Atomics.load(cells, 0), i)),
};
