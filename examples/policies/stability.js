// The built-in policy `stability`, with its thresholds as parameters:
//
//   upshift lab sweep --flags=--policy=examples/policies/stability.js --vary policy.maglev=8192,32768,131072
const THRESHOLDS = { maglev: parameter('maglev', 32768), turbofan: parameter('turbofan', 8388608) };
const BUDGET = 147456;
const BACKOFF = { maglev: 32768, turbofan: BUDGET };

const backOff = (f, tier) => (tier === 'maglev' ? f.maglevDeopts : f.deopts) ** 2 * BACKOFF[tier];

exports.initialBudget = (f) => (f.nextTier === 'maglev' ? Math.min(Math.max(f.stableBytes, 2048), BUDGET) : BUDGET);

exports.onTick = (f) => {
  const isDue = (tier) => f.nextTier !== null && f.stableBytes >= THRESHOLDS[tier] + backOff(f, tier);
  return { tier: [f.topTier, f.nextTier].find(isDue), budget: exports.initialBudget(f) };
};

exports.wantsOsr = (f) => f.stableBytes >= backOff(f, f.loopTier);
