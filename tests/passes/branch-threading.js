// passes: inlining,gvn,branch-threading
function isSmall(x) {
  if (x < 0) return false;
  return x < 10;
}
const f = (a) => {
  return isSmall(a) ? 1 : 2;
};

for (let i = 0; i < 3; i++) assertEquals([2, 1, 2], [f(-1), f(5), f(50)]);
%OptimizeFunctionOnNextCall(f);
assertEquals([2, 1, 2], [f(-1), f(5), f(50)]);
