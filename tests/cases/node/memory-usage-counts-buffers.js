// A buffer's memory shows in process.memoryUsage().
const before = process.memoryUsage().arrayBuffers;
const buffer = new ArrayBuffer(64 << 20);
const { arrayBuffers, external } = process.memoryUsage();
console.log(Math.round((arrayBuffers - before) / buffer.byteLength), external >= arrayBuffers);
