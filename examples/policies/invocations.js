// The built-in policy `invocations` with its default thresholds: today's V8.
const CALLS_PER_TICK = 500;
const CALLS_NEEDED = 3000;

// The calls' worth that each function has run since it last lost its code.
const counts = new Map();

exports.initialBudget = (f) => f.bytecodeLength * CALLS_PER_TICK;

exports.onTick = (f) => {
  counts.set(f.id, (counts.get(f.id) ?? 0) + CALLS_PER_TICK);
  return { optimize: counts.get(f.id) >= CALLS_NEEDED && f.ticks >= 1, budget: exports.initialBudget(f) };
};

exports.onDeopt = (f) => counts.delete(f.id);
