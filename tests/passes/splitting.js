// passes: inlining,splitting
function sizeOf(thing, times) {
  let size = thing.size;
  while (times-- > 0) size++;
  return size;
}
const things = Array.from({ length: 12 }, (_, i) => ({ [`own${i}`]: i, size: i }));
const f = (thing) => {
  return sizeOf(thing, 0);
};

for (let i = 0; i < 60000; i++) sizeOf(things[i % 12], 1);
for (let i = 0; i < 3; i++) f(things[1]);
%OptimizeMaglevOnNextCall(f);
for (let i = 0; i < 300000; i++) f(things[1]);
%OptimizeFunctionOnNextCall(f);
assertSame(1, f(things[1]));
