// The built-in policy `counter` with its default thresholds: JavaScriptCore.
exports.initialBudget = (f) => Math.min(f.bytecodeLength * 64, 147456);

exports.onTick = (f) => {
  const threshold = 64000 * Math.sqrt(Math.max(f.bytecodeLength, 200) / 200) * 2 ** f.deopts;
  return { optimize: f.invocations * 15 + f.backEdges >= threshold, budget: exports.initialBudget(f) };
};
