// passes: gvn,dead-code,truncation
const f = (a, b, c) => {
  return (a + b + c) | 0;
};

for (let i = 0; i < 3; i++) assertSame(6, f(1, 2, 3));
%OptimizeFunctionOnNextCall(f);
assertSame(6, f(1, 2, 3));
