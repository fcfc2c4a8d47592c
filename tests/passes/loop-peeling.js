// passes: loop-peeling,gvn
const f = (list) => {
  let sum = 0;
  for (let i = 0; i < list.length; i++) sum ^= list[i];
  return sum;
};

for (let i = 0; i < 3; i++) assertSame(7, f([1, 2, 4]));
%OptimizeFunctionOnNextCall(f);
assertSame(7, f([1, 2, 4]));
