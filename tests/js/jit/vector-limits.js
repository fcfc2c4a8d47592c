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
