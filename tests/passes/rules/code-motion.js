// without: loop-peeling,vectorization
const MAX = 2 ** 31 - 1;

// counts 1 values
function arithmetic(a) {
  const x = a | 0;
  let sum = 0;
  for (let i = 0; i < 4; i++) sum ^= i & (x >> 2);
  return sum;
}
check(arithmetic, [[13]], [[-1]]);

// counts 2 values
function throughTwoLoops(a) {
  const x = a | 0;
  let sum = 0;
  for (let i = 0; i < 4; i++) for (let j = 0; j < 4; j++) sum ^= i & j & (x >> 2);
  return sum;
}
check(throughTwoLoops, [[13]], [[-1]]);

// counts 1 checks
function overflowThatIsNeverReached(a, when) {
  const x = a | 0;
  const turn = when | 0;
  let last = 0;
  for (let i = 0; i < 4; i++) if (i === turn) last = x + 1;
  return last;
}
check(overflowThatIsNeverReached, [[1, 2]], [[MAX, 9], [MAX, 2]]);

// counts 0 checks
function underAnInvariantBranch(a) {
  const x = a | 0;
  let sum = 0;
  for (let i = 0; i < 4; i++) if (x !== MAX) sum ^= x + 1;
  return sum;
}
check(underAnInvariantBranch, [[1], [MAX]]);

// counts 1 checks
function afterASideEffect(o, a) {
  o.count++;
  let sum = 0;
  for (let i = 0; i < 4; i++) sum ^= i & a;
  return [o.count, sum];
}
check(afterASideEffect, [() => [{ count: 0 }, 3]], [() => [{ count: 0 }, "3"]]);

// counts 0 values
function varying(a) {
  let x = a | 0;
  for (let i = 0; i < 4; i++) x ^= x >> 2;
  return x;
}
check(varying, [[13]]);

// counts 0 values
function conversionBelowItsCheck(x, n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += x * 0.5;
  return sum;
}
check(conversionBelowItsCheck, [[1.5, 3]], [[null, 0]]);

// counts 2 values
function lengthAfterAPush(array) {
  array.push(array.length);
  let sum = 0;
  for (let i = 0; i < 4; i++) sum ^= array.length & i;
  return sum;
}
check(lengthAfterAPush, [() => [[1, 2, 3]]]);
