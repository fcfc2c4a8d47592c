// v8.serialize writes V8's bytes, deserialize reads them, and damaged bytes give an error.
const v8 = require('v8');
const circle = { name: 'self' };
circle.self = circle;
const values = [
  undefined, null, true, -1, 2 ** 31 - 1, 1.5, -0, 0n, -(2n ** 70n), '', 'é', 'x😀', 'long'.repeat(40), [1, 'two', [3]],
  Object.assign([1], { extra: 2 }), Object.assign([], { 500: 1 }), { 2: 'index', key: null }, JSON.parse('{"__proto__":1}'), circle, new Date(5), /a/giu,
  new Map([[{}, new Set([1])]]), Object(1), Object('s'), Object(false), Object(1n), new Uint16Array([1, 2]), Buffer.from('ab'), new ArrayBuffer(2),
];
for (const value of values) {
  const bytes = v8.serialize(value);
  console.log(bytes.toString('hex').slice(0, 60), require('util').isDeepStrictEqual(v8.deserialize(bytes), value));
}
const error = v8.deserialize(v8.serialize(new RangeError('why', { cause: 1 })));
console.log(error instanceof RangeError, error.message, error.cause);
const whole = v8.serialize(values.slice(0, -3));
let refused = 0;
for (let length = 0; length < whole.length; length++) {
  try {
    v8.deserialize(whole.subarray(0, length));
  } catch {
    refused++;
  }
}
console.log(refused === whole.length);
for (const value of [() => 1, new WeakMap()]) require('assert').throws(() => v8.serialize(value), /could not be cloned/);
const plain = new v8.Serializer();
plain.writeHeader();
plain.writeValue(new Int8Array([1, 2, 3]).subarray(1));
console.log(v8.deserialize(plain.releaseBuffer()));
