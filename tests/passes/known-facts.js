// passes: known-facts
const f = (o, p) => {
  const first = o.x + o.x;
  p.x = first;
  // The store may have been to `o`.
  return o.x + p.x;
};

for (let i = 0; i < 3; i++) assertSame(9, f({ x: 3 }, { x: 0 }));
%OptimizeFunctionOnNextCall(f);
const both = { x: 3 };
assertSame(12, f(both, both));
