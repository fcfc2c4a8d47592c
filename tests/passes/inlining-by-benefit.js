// passes: inlining,inlining-by-benefit
const double = (x) => x + x;
const f = (a) => {
  return double(a);
};

for (let i = 0; i < 3; i++) assertSame(6, f(3));
%OptimizeFunctionOnNextCall(f);
assertSame(6, f(3));
