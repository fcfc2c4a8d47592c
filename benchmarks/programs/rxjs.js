const { report, scaled } = require('./lib.cjs');
const { range, of, map, filter, mergeMap, scan, bufferCount, distinctUntilChanged, last } = require('rxjs');
let total = 0;
for (let i = 0, count = scaled(20); i < count; i++) {
  range(0, 100000)
    .pipe(
      filter((x) => x % 3),
      mergeMap((x) => of(x, x + 1)),
      distinctUntilChanged(),
      bufferCount(4),
      map((group) => group[0]),
      scan((sum, x) => (sum + x) | 0, i),
      last(),
    )
    .subscribe((x) => (total += x));
}
report(total);
