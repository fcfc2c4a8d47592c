// passes: gvn,code-motion
const f = (rows, columns, size) => {
  let sum = 0;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) sum ^= row * size + column;
  }
  return sum;
};

for (let i = 0; i < 3; i++) assertSame(0, f(2, 2, 2));
%OptimizeFunctionOnNextCall(f);
assertSame(0, f(2, 2, 2));
