// passes: gvn,range-analysis
const f = (a) => {
  return (a & 255) * 3 + 1;
};

for (let i = 0; i < 3; i++) assertSame(4, f(257));
%OptimizeFunctionOnNextCall(f);
assertSame(4, f(257));
