// The built-in policy `ticks` with its default thresholds, as a start for your own:
//
//   upshift --policy=examples/policies/ticks.js --trace-opt examples/tiering.js
const MAGLEV = { budget: 32768, ticks: 0, allowancePerTick: 200 };
const TURBOFAN = { budget: 147456, ticks: 2, allowancePerTick: 1200 };
const TICKS_IN_MAGLEV = 60;

const needed = (f, rule) => rule.ticks + Math.floor(f.bytecodeLength / rule.allowancePerTick);
const backOff = (f, tier) => (tier === 'maglev' ? f.maglevDeopts : f.deopts) ** 2;

function towardMaglev(f) {
  const isWarm = f.ticks >= needed(f, MAGLEV) + backOff(f, 'maglev');
  return isWarm ? { tier: 'maglev', budget: TURBOFAN.budget } : { budget: MAGLEV.budget };
}

function towardTurboFan(f) {
  const ticks = f.ticks - backOff(f, 'turbofan') - (f.tier === 'maglev' ? TICKS_IN_MAGLEV : 0);
  const isSmallAndStable = f.bytecodeLength < 90 && !f.feedbackChanged;
  const isHot = ticks >= (isSmallAndStable ? 0 : needed(f, TURBOFAN));
  return { tier: isHot ? 'turbofan' : null, budget: TURBOFAN.budget };
}

exports.initialBudget = (f) => (f.nextTier === 'maglev' ? MAGLEV : TURBOFAN).budget;
exports.onTick = (f) => (f.nextTier === 'maglev' ? towardMaglev(f) : towardTurboFan(f));
exports.wantsOsr = (f) => f.ticks >= backOff(f, f.loopTier);
