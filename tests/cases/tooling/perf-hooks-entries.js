// flags: --expose-gc
// Observers hear of collections and of timed functions, and a histogram has Node's percentiles.
const { createHistogram, constants, eventLoopUtilization } = require('perf_hooks');
const histogram = createHistogram();
for (let value = 1; value <= 10; value++) histogram.record(value * value * 100);
console.log([1, 14, 25, 50, 99].map((percent) => histogram.percentile(percent)), histogram.mean, histogram.stddev.toFixed(3), histogram.percentiles);
const small = createHistogram({ highest: 100, figures: 1 });
small.record(1e6);
console.log(small.count, small.exceeds, eventLoopUtilization());
const heard = (type, cause) => new Promise((resolve) => {
  const alive = setInterval(() => {}, 1);
  new PerformanceObserver((list, observer) => resolve(list.getEntries(), observer.disconnect(), clearInterval(alive))).observe({ type });
  cause();
});
(async () => {
  const forced = (await heard('gc', gc)).find((entry) => entry.detail.flags === constants.NODE_PERFORMANCE_GC_FLAGS_FORCED);
  console.log(forced.detail.kind === constants.NODE_PERFORMANCE_GC_MAJOR, forced.duration > 0, forced.startTime < performance.now());
  const [call] = await heard('function', () => performance.timerify(function work() {})(1, 2));
  console.log(call.name, call.detail);
  await new Promise((resolve) => setTimeout(resolve, 30));
  console.log(eventLoopUtilization().idle > 0);
})();
