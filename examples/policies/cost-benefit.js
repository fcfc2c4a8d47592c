// The built-in policy `cost-benefit` with its default estimates: Jikes RVM. Times are in bytes of bytecode run.
const BUDGET = 147456;
const SPEEDUP = 8;
const COMPILE_COST_PER_BYTE = 6000;

exports.onTick = (f) => {
  const cost = (40 + f.bytecodeLength) * COMPILE_COST_PER_BYTE;
  const savingPerTick = BUDGET * (1 - 1 / SPEEDUP);
  return f.ticks >= Math.floor(cost / savingPerTick);
};
