// passes: steady-variables
function make() {
  let limit;
  const f = (a) => {
    return a < limit;
  };
  return [f, (value) => (limit = value), () => (limit = 0)];
}
const [isBelow, set] = make();

set(10);
for (let i = 0; i < 3; i++) assertSame(true, isBelow(3));
%OptimizeFunctionOnNextCall(isBelow);
assertSame(true, isBelow(3));
