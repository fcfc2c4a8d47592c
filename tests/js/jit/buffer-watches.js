// flags: --turbo-verify
// Code that has folded a constant typed array relies on that array's buffer alone.
const kept = new Int32Array([1, 2, 3]);
const resized = new Int32Array(new ArrayBuffer(12, { maxByteLength: 24 }));
const detached = new Int32Array([4, 5, 6]);
const readers = [(k) => kept[k], (k) => resized[k], (k) => detached[k]];
for (const read of readers) {
  for (let k = 0; k < 10; k++) read(k % 3);
  %OptimizeFunctionOnNextCall(read);
  read(0);
}
resized.buffer.resize(4);
assertEquals([true, false, true], readers.map(isOptimized));
detached.buffer.transfer();
assertEquals([true, false, false], readers.map(isOptimized));
assertEquals([3, undefined, undefined], readers.map((read) => read(2)));
assertOptimized(readers[0]);
