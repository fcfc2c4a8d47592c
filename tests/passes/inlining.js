// passes: inlining
const double = (x) => x + x;
const f = (a) => {
  return double(a) + 1;
};

for (let i = 0; i < 3; i++) assertSame(7, f(3));
%OptimizeFunctionOnNextCall(f);
assertSame(7, f(3));
