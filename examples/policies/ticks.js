// The built-in policy `ticks` with its default thresholds, as a start for your own:
//
//   upshift --policy=examples/policies/ticks.js --trace-opt examples/tiering.js
exports.onTick = (f) => {
  const backOff = f.deopts ** 2;
  const needed = 2 + Math.floor(f.bytecodeLength / 1200) + backOff;
  const isSmallAndStable = f.bytecodeLength < 90 && !f.feedbackChanged;
  return f.ticks >= needed || (isSmallAndStable && f.ticks >= backOff);
};
