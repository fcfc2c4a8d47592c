// flags: --gc-interval=1
// Escape analysis allocates `box` between two accesses to an array that nothing else holds. Its memory is large enough
// to go back to the system at once.
const sink = { box: null };
let next;

function f(index, n) {
  const array = next;
  next = null;
  const box = { n };
  const element = array[index];
  sink.box = box;
  array[index] = element + 1.5;
}

function supply() {
  next = new Float64Array(1 << 23);
}

for (let i = 0; i < 20; i++) {
  if (i === 5) %OptimizeFunctionOnNextCall(f);
  supply();
  f(5, i);
  assertSame(i, sink.box.n);
}
assertOptimized(f);
