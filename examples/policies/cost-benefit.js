// The built-in policy `cost-benefit` with its default estimates: Jikes RVM. Times are in bytes of bytecode interpreted.
const BUDGET = 147456;
const SPEEDUP = { maglev: 4, turbofan: 8 };
const COMPILE_COST_PER_BYTE = { maglev: 600, turbofan: 6000 };

exports.initialBudget = (f) => (f.nextTier === 'maglev' ? BUDGET / 16 : BUDGET);

// What going to a tier would save beyond its cost, if the function ran as long again.
function gain(f, tier) {
  const now = 1 / (SPEEDUP[f.marked ?? f.tier] ?? 1);
  const savingPerTick = exports.initialBudget(f) * (now - 1 / SPEEDUP[tier]);
  return (f.ticks + 1) * savingPerTick - (40 + f.bytecodeLength) * COMPILE_COST_PER_BYTE[tier];
}

exports.onTick = (f) => {
  if (f.nextTier === null) return false;
  const tier = gain(f, f.topTier) >= gain(f, f.nextTier) ? f.topTier : f.nextTier;
  return gain(f, tier) > 0 ? { tier } : { budget: exports.initialBudget(f) };
};
