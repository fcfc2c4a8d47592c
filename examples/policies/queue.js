// A policy that minds the compiler's queue. It shows priorities, cancelling, passes, reasons and the cost of compiling.
//
//   upshift --policy=examples/policies/queue.js --policy.longest-queue=2 --trace-opt app.js
// @ts-check
/// <reference path="policy.d.ts" />
const LONGEST_QUEUE = parameter('longest-queue', 8);
const STALE_MS = parameter('stale-ms', 50);
const HOT_BYTES = parameter('hot-bytes', 4e6);

/** When each function last ticked. */
const lastTick = new Map();

/** @type {Upshift.Policy['initialBudget']} */
exports.initialBudget = () => 32768;

/** @type {Upshift.Policy['onTick']} */
exports.onTick = (f) => {
  const gap = f.time - (lastTick.get(f.id) ?? 0);
  lastTick.set(f.id, f.time);
  if (f.nextTier === 'maglev') return { tier: 'maglev', reason: 'warm' };
  if (f.nextTier === null || f.stableBytes < HOT_BYTES) return false;
  if (f.queueLength >= LONGEST_QUEUE) {
    const stale = f.queue.filter((job) => f.time - lastTick.get(job.id) > STALE_MS);
    return { reason: 'queue-is-full', cancel: stale.map((job) => job.id) };
  }
  // What has been compiled at length, and lost again, gets less effort the next time.
  const isCostly = f.compilations.turbofan.time > 20;
  return { tier: 'turbofan', reason: 'hot', priority: -gap, disablePasses: isCostly ? ['inlining', 'loop-peeling'] : [] };
};
