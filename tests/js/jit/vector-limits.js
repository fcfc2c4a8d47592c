// The limit lies so far below the counter that their difference wraps around.
const marks = new Int32Array(64);
function mark(n) {
  const limit = BigInt.asIntN(64, n);
  for (let i = 1; BigInt(i) < limit; i++) marks[i] = 1;
}
// Inside a peeled copy, a loop is not peeled itself.
function markTwice(n) {
  for (let round = 0; round < 2; round++) mark(n);
}

heat(markTwice, () => markTwice(50n));
marks.fill(0);
markTwice(-(2n ** 63n));
assertSame(-1, marks.indexOf(1));

// The branch makes the index's own check needless. The lanes that it leaves out must not touch the memory past the end.
const whole = new Uint8Array(1 << 16).fill(1);
const start = whole.subarray(0, 100);
function raise() {
  for (let k = 0; k < 1 << 24; k++) if (k < 100) start[k] += 1;
}
heat(raise, raise, 1);
assertEquals([3, 1], [whole[99], whole[100]]);

// A site that has only filled holes meets the array's end, a sealed array, and an element of the prototype.
assertTiersAgree(
  (array, count) => { for (let k = 0; k < count; k++) array[k] = k / 2 + 0.25; return array; },
  [() => [new Array(20), 20]],
  [() => [new Array(20), 30], () => [Object.seal(new Array(20)), 20], () => [Object.setPrototypeOf(new Array(20), Object.freeze([1])), 20]],
);
