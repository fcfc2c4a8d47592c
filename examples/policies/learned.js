// Made by `upshift lab learn` from the oracle's runs of: curves, dates, eslint, graphql, mathjs, zod.

function maglevThreshold(f) {
  if (f.bytesRun < 4482) {
    return 32768;
  }
  return 131072;
}

function turbofanThreshold(f) {
  if (f.sites.properties < 7) {
    if (f.invocations < 2857) {
      return 2097152;
    }
    return 33554432;
  }
  if (f.bytecodeLength < 276) {
    return 33554432;
  }
  return 8388608;
}

const RULES = { maglev: { choose: maglevThreshold, at: 2048 }, turbofan: { choose: turbofanThreshold, at: 524288 } };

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
