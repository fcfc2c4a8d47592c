// flags: --turbo-verify --passes=gvn,range-analysis,dead-code,truncation
// Range analysis has used each check, and left no use of the result that needs more than its low bits.
function check(expected, f, a, b) {
  f(2, 1);
  %OptimizeFunctionOnNextCall(f);
  f(2, 1);
  assertOptimized(f);
  assertSame(expected, f(a, b));
}

const MAX = 2147483647;
check(2147483648, (a, b) => (a + b) * 1, MAX, 1);
check(-2147483649, (a, b) => 1 * (a - b), -MAX - 1, 1);
check(-0, (a, b) => a * b * 1, 0, -1);
check(false, (a, b) => a + b <= 2147483647, MAX, 1);
check(false, (a, b) => ((a & 0x7fffffff) + (b & 0x7fffffff)) >> 1 >= 0, MAX, 1);
