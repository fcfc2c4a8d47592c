// passes: gvn,escape-analysis,dead-code,allocation-folding
const f = (a, b) => {
  return { first: { a }, second: { b } };
};

for (let i = 0; i < 3; i++) assertSame(2, f(1, 2).second.b);
%OptimizeFunctionOnNextCall(f);
assertSame(2, f(1, 2).second.b);
