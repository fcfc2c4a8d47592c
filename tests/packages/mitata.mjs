// mitata's table, whose third row is the memory that one call allocates. Only the shape of the figures is compared.
import { bench, do_not_optimize as keep, run } from 'mitata';

// A call is slow enough to be measured alone. In a batch, collections would hide what it allocates.
const LENGTH = 200_000;
bench('fill', () => keep(new Array(LENGTH).fill(0.5)));
const lines = [];
const { benchmarks } = await run({ colors: false, throw: true, print: (line) => lines.push(line) });
const first = lines.findIndex((line) => line.startsWith('fill'));
const shapeOf = (line) => line.replace(/[▁-█]/g, '').replace(/[\d.]+\s+[pnµm]?s/g, 'TIME').replace(/[\d.]+\s+[kmg]?b/g, 'SIZE').replace(/\s+/g, ' ').replace('( ', '(').trim();
console.log(lines.slice(first, first + 3).map(shapeOf));
const { max } = benchmarks[0].runs[0].stats.heap;
console.log(max >= 4 * LENGTH && max < 40 * LENGTH);
