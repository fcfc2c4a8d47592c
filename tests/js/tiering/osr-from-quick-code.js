// flags: --no-concurrent-recompilation
const { topmostFrameMaglevved, topmostFrameOptimized } = OptimizationStatus;

// No frame lies that deep, so `NOWHERE` asks for nothing.
const NOWHERE = 100;
const never = Array(4).fill(NOWHERE);

function frames(depths) {
  const seen = [];
  for (let i = 0; i < 4; i++) {
    seen.push(%GetOptimizationStatus(frames) & (topmostFrameMaglevved | topmostFrameOptimized));
    %OptimizeOsr(depths[i]);
  }
  return seen;
}

assertEquals([0, 0, 0, 0], frames(never));
%OptimizeMaglevOnNextCall(frames);
assertEquals(Array(4).fill(topmostFrameMaglevved), frames(never));
const climb = [topmostFrameMaglevved, topmostFrameMaglevved, topmostFrameOptimized, topmostFrameOptimized];
assertEquals(climb, frames(never.with(1, 0)));
