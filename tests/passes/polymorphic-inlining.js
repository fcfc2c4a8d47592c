// passes: inlining,polymorphic-inlining
const operations = [(x) => x + 1, (x) => x - 1];
const f = (operation, a) => {
  return operation(a);
};

for (let i = 0; i < 200; i++) f(operations[i % 2], i);
%OptimizeFunctionOnNextCall(f);
assertEquals([4, 2, 3], [f(operations[0], 3), f(operations[1], 3), f(Math.abs, -3)]);
