// The rest is the policy `stability`. A function's threshold is chosen once, when it has been stable for `at` bytes.
const BUDGET = 147456;
const BACKOFF = { maglev: 32768, turbofan: BUDGET };
const thresholds = { maglev: new Map(), turbofan: new Map() };

const backOff = (f, tier) => (tier === 'maglev' ? f.maglevDeopts : f.deopts) ** 2 * BACKOFF[tier];

function isDue(f, tier) {
  if (f.stableBytes < RULES[tier].at) return false;
  if (!thresholds[tier].has(f.id)) thresholds[tier].set(f.id, RULES[tier].choose(f));
  return f.stableBytes >= thresholds[tier].get(f.id) + backOff(f, tier);
}

exports.initialBudget = (f) => (f.nextTier === 'maglev' ? Math.min(Math.max(f.stableBytes, 2048), BUDGET) : BUDGET);

exports.onTick = (f) => {
  const tier = [f.topTier, f.nextTier].find((tier) => f.nextTier !== null && isDue(f, tier));
  return { tier, budget: exports.initialBudget(f), reason: tier && 'learned' };
};

exports.wantsOsr = (f) => f.stableBytes >= backOff(f, f.loopTier);
