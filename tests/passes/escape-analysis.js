// passes: gvn,escape-analysis
const f = (a, b) => {
  const pair = { a, b };
  pair.a = pair.a + 1;
  return pair.a + pair.b;
};

for (let i = 0; i < 3; i++) assertSame(4, f(1, 2));
%OptimizeFunctionOnNextCall(f);
assertSame(4, f(1, 2));
