// flags: --no-turbofan
const next = (n) => n + 1;
next(1);
%OptimizeFunctionOnNextCall(next);
assertSame(3, next(2));
assertTier("maglev", next);

function loop() {
  let status = 0;
  for (let i = 0; i < 3; i++) {
    status = %GetOptimizationStatus(loop);
    %OptimizeOsr();
  }
  return status;
}
assertTrue((loop() & OptimizationStatus.topmostFrameMaglevved) !== 0);
