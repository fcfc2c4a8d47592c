// flags: --no-maglev
const next = (n) => n + 1;
next(1);
%OptimizeMaglevOnNextCall(next);
assertSame(3, next(2));
assertTier("interpreter", next);
