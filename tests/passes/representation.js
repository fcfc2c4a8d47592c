// passes: gvn,representation
const f = (n) => {
  let x = 0.5;
  for (let i = 0; i < n; i++) x *= 3;
  return x;
};

for (let i = 0; i < 3; i++) assertSame(4.5, f(2));
%OptimizeFunctionOnNextCall(f);
assertSame(4.5, f(2));
