// passes: gvn
const f = (o) => {
  return o.x * o.x + o.x * o.x;
};

for (let i = 0; i < 3; i++) assertSame(18, f({ x: 3 }));
%OptimizeFunctionOnNextCall(f);
assertSame(18, f({ x: 3 }));
