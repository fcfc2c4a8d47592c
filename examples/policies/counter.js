// The built-in policy `counter` with its default thresholds: JavaScriptCore's, for its DFG and its FTL.
exports.initialBudget = (f) => Math.min(f.bytecodeLength * 64, 147456);

exports.onTick = (f) => {
  const base = f.nextTier === 'maglev' ? 1000 * 2 ** f.maglevDeopts : 64000 * 2 ** f.deopts;
  const threshold = base * Math.sqrt(Math.max(f.bytecodeLength, 200) / 200);
  const count = f.invocations * 15 + f.backEdges;
  return { tier: count >= threshold ? f.nextTier : null, budget: exports.initialBudget(f) };
};
