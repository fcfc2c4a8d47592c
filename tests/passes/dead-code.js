// passes: dead-code
const f = (a) => {
  const unused = [a, a];
  return a;
};

for (let i = 0; i < 3; i++) assertSame("a", f("a"));
%OptimizeFunctionOnNextCall(f);
assertSame("a", f("a"));
