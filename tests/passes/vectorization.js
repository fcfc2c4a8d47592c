// passes: gvn,dead-code,vectorization
const [x, y] = [new Float64Array(20).fill(3), new Float64Array(20)];
const f = () => {
  for (let k = 0; k < 20; k++) y[k] = x[k] * 0.5;
  return y[19];
};

for (let i = 0; i < 3; i++) assertSame(1.5, f());
%OptimizeFunctionOnNextCall(f);
y.fill(0);
assertSame(1.5, f());
