// passes: branch-counts
const f = (a) => {
  return a < 0 ? -1 : 1;
};

assertEquals([-1, 1], [f(-5), f(5)]);
%OptimizeMaglevOnNextCall(f);
for (let i = 0; i < 50; i++) f(i);
%OptimizeFunctionOnNextCall(f);
assertEquals([-1, 1], [f(-5), f(5)]);
