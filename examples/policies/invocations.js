// The built-in policy `invocations` with its default thresholds: today's V8.
const CALLS_FOR_MAGLEV = 400;
const CALLS_PER_TICK = 500;
const CALLS_FOR_TURBOFAN = 3000;

// The calls' worth that each function has run toward TurboFan since it last lost code.
const counts = new Map();

exports.initialBudget = (f) => f.bytecodeLength * (f.nextTier === 'maglev' ? CALLS_FOR_MAGLEV : CALLS_PER_TICK);

exports.onTick = (f) => {
  const budget = f.bytecodeLength * CALLS_PER_TICK;
  if (f.nextTier === 'maglev') return { tier: 'maglev', budget };
  counts.set(f.id, (counts.get(f.id) ?? 0) + CALLS_PER_TICK);
  return { tier: counts.get(f.id) >= CALLS_FOR_TURBOFAN && f.ticks >= 1 ? 'turbofan' : null, budget };
};

exports.onDeopt = (f) => counts.delete(f.id);
