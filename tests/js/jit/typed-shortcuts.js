// A small typed array's elements lie in its cell, so they move with it, and once more when its buffer is made.
function copyAcrossMoves(array, collect) {
  array[0] = 1;
  collect();
  array[1] = array[0] + 1;
  const view = array.subarray(1);
  array[2] = 3;
  view[2] = 4;
  return [array[3], view[0], view[1], new Int32Array(array.buffer)[0]];
}
for (let k = 0; k < 20; k++) {
  if (k === 10) %OptimizeFunctionOnNextCall(copyAcrossMoves);
  assertEquals([4, 2, 3, 1], copyAcrossMoves(new Int32Array(k % 2 ? 4 : 400), k % 5 ? () => {} : $262.gc));
}

// Views of any age follow their buffer.
const buffer = new ArrayBuffer(16, { maxByteLength: 32 });
const views = [];
for (let age = 0; age < 3; age++) {
  $262.gc();
  views.push(new Uint8Array(buffer));
  buffer.resize(17 + age);
  views.push(new Uint8Array(buffer, 1));
}
buffer.resize(32);
assertEquals([32, 31, 32, 31, 32, 31], views.map((view) => view.length));
buffer.transfer();
assertEquals([0, 0, 0, 0, 0, 0], views.map((view) => view.length));

const detach = (array) => (array.buffer.transfer(), array);
const unusualArrays = [
  () => detach(new Int16Array(4)),
  () => new Int16Array(new ArrayBuffer(8, { maxByteLength: 16 })),
  () => Object.assign(Int16Array.of(1, 2, 3), { constructor: Float32Array }),
  () => new (class extends Int16Array {})([1, 2, 3]),
  () => BigInt64Array.of(-1n, 2n, 3n),
  () => Float16Array.of(0.1, NaN, 1e6),
  () => Uint8ClampedArray.of(1, 2, 3),
  () => new DataView(new ArrayBuffer(4)),
  () => [1, 2.5, 300],
];
const later = [
  ...unusualArrays.map((make) => () => [make(), 1]),
  ...[-1, 3, 4, 1.5, "1", undefined, 1n].map((k) => () => [Int16Array.of(1, 2, 3), k]),
];
for (const source of [
  "a.subarray(k)",
  "a.slice(k)",
  "[a.byteLength, a.byteOffset, a.buffer.byteLength, ArrayBuffer.isView(a)]",
  "(a.set([9], k), a[1])",
  "((b) => (b.set(a, k), b))(new Int16Array(4))",
  "(a[1] = k, [a[1], a[k]])",
  "new Int16Array(k)",
  "[new Int16Array(a.buffer, 2, k), new Int16Array(a.buffer, k)]",
  "Uint8Array.from(a)",
  "[Atomics.add(a, k, 70000), Atomics.sub(a, 0, k), Atomics.store(a, 2, k), Atomics.load(a, 1), a[0], a[2]]",
]) {
  assertTiersAgree(Function("a", "k", `return ${source}`), [() => [Int16Array.of(1, 2, 3), 0]], later);
}

// The species and the iterator are skipped only while they are the builtins.
const part = (array) => array.subarray(1);
for (let k = 0; k < 10; k++) part(new Uint8Array(4));
%OptimizeFunctionOnNextCall(part);
part(new Uint8Array(4));
Object.defineProperty(Uint8Array, Symbol.species, { value: Int8Array });
assertSame(Int8Array, part(new Uint8Array(4)).constructor);
assertSame(Int8Array, new Uint8Array(4).slice().constructor);
Uint8Array.prototype[Symbol.iterator] = () => [7].values();
assertEquals(Int32Array.of(7), Int32Array.from(new Uint8Array(4)));
