// flags: --no-concurrent-recompilation
function read(o) {
  return o.x;
}

function warm(f) {
  f({ x: 1 });
  f({ x: 2 });
}

warm(read);
assertTier("interpreter", read);
%OptimizeMaglevOnNextCall(read);
assertTier("interpreter", read);
assertSame(3, read({ x: 3 }));
assertTier("maglev", read);

%OptimizeFunctionOnNextCall(read);
assertSame(4, read({ x: 4 }));
assertTier("turbofan", read);
%OptimizeMaglevOnNextCall(read);
assertSame(5, read({ x: 5 }));
assertTier("turbofan", read, "it does not go down");

assertSame(6, read({ y: 0, x: 6 }));
assertTier("maglev", read, "it falls to the quick code that it still has");
%DeoptimizeFunction(read);
assertTier("interpreter", read);

// The wish outlives the code that the function had when it was made.
function twice(o) {
  return o.x * 2;
}
warm(twice);
%OptimizeMaglevOnNextCall(twice);
warm(twice);
%OptimizeFunctionOnNextCall(twice);
%DeoptimizeFunction(twice);
warm(twice);
assertTier("turbofan", twice);

%NeverOptimizeFunction(twice);
%OptimizeMaglevOnNextCall(twice);
warm(twice);
assertTier("interpreter", twice);
