// flags: --no-maglev --no-concurrent-recompilation --disable-pass=loop-peeling
// A check that fails only for having been moved costs its function one deoptimization, however many loops have one.
function masks(a, countA, b, countB) {
  let total = 0;
  for (let i = 0; i < countA; i++) total ^= i & a;
  for (let i = 0; i < countB; i++) total ^= i & b;
  return total;
}

for (let i = 0; i < 3; i++) assertSame(1, masks(1, 3, 1, 1));
%OptimizeFunctionOnNextCall(masks);
assertSame(1, masks(1, 3, 1, 1));
assertSame(1, masks(undefined, 0, 1, 3));
assertUnoptimized(masks);
%OptimizeFunctionOnNextCall(masks);
assertSame(1, masks(1, 3, undefined, 0));
assertOptimized(masks);
