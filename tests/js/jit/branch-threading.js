// flags: --turbo-verify
// A phi is branched on, and is also converted by a node that nothing uses.
function run(o) {
  const has = "x" in o;
  if (has) void +has;
  return 1;
}

const objects = [{ x: 1 }, { z: 1 }];
objects.forEach(run);
%OptimizeFunctionOnNextCall(run);
assertEquals([1, 1], objects.map(run));
assertOptimized(run);
