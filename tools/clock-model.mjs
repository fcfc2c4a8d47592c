// Compares the virtual clock with the wall clock, and fits its prices. docs/lab.md has the method.
//
//   upshift tools/clock-model.mjs WALL.json VIRTUAL.json [--fit]
//
// The two files are results of one `upshift lab bench` command, run with each `--clock`.
import { readFileSync } from 'node:fs';

const [wallPath, virtualPath, option] = process.argv.slice(2);
if (!virtualPath) throw new Error('usage: clock-model.mjs WALL.json VIRTUAL.json [--fit]');
const [wall, virtual] = [wallPath, virtualPath].map((path) => JSON.parse(readFileSync(path, 'utf8')));

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * share)];
const trialsOf = (results, program, config) =>
  results.trials.filter((trial) => trial.program === program && trial.config === config && !trial.failure);

// For each program, a cell for each configuration.
const programs = wall.plan.programs.map(({ name }, program) => ({
  name,
  cells: wall.plan.configs.map((_, config) => {
    const [trials, [modelled]] = [trialsOf(wall, program, config), trialsOf(virtual, program, config)];
    const times = trials.filter((trial) => trial.run !== null).map((trial) => trial.ms);
    const sampled = trials.find((trial) => trial.run === null)?.profile;
    if (!modelled || !sampled || times.length < wall.plan.runs) throw new Error(`a trial of ${name} is missing or failed`);
    return { times, median: quantile(times, 0.5), sampled, ms: modelled.ms, modelled: modelled.profile };
  }),
}));

// The machine's speed drifts, so runs are paired. With six, four standard errors are about 99% confidence.
function isFaster(a, b) {
  const logs = a.times.map((time, run) => Math.log(b.times[run] / time));
  const mean = sum(logs) / logs.length;
  return mean > 4 * Math.sqrt(sum(logs.map((log) => (log - mean) ** 2)) / (logs.length - 1) / logs.length);
}

function compare() {
  let [allPairs, allAgreed] = [0, 0];
  console.log('program         pairs  agreed  virtual/wall');
  for (const { name, cells } of programs) {
    const pairs = cells.flatMap((a) => cells.filter((b) => isFaster(a, b)).map((b) => a.ms < b.ms));
    const [agreed, ratio] = [pairs.filter(Boolean).length, quantile(cells.map((cell) => cell.ms / cell.median), 0.5)];
    console.log(name.padEnd(15), `${pairs.length}`.padStart(5), `${agreed}`.padStart(7), ratio.toFixed(2).padStart(13));
    allPairs += pairs.length;
    allAgreed += agreed;
  }
  const errors = programs.flatMap(({ cells }) => cells.map((cell) => Math.abs(Math.log(cell.ms / cell.median))));
  const [median, high] = [0.5, 0.9].map((share) => Math.exp(quantile(errors, share)).toFixed(2));
  console.log(`${allAgreed} of ${allPairs} pairs agree. A time is off by a factor of ${median} in the median, and ${high} at the 90th percentile.`);
}

// Each price is scaled so that its activity takes as long on both clocks, for the median of the programs in which it matters.
function fit() {
  const activity = (name) => (profile) => profile.activity_ms[name] ?? 0;
  const groups = [
    [['bytecode'], activity('interpreter')],
    [['native-node'], activity('native')],
    [['helper-call'], activity('helpers')],
    [['builtin-call', 'leaf-call', 'regexp-step'], activity('builtins')],
    [['allocated-byte'], activity('collector')],
    [['source-unit', 'built-node'], activity('compilers'), (flags) => flags['concurrent-recompilation']],
    [['pass-node', 'cranelift-instruction'], (profile) => profile.compile_ms],
  ];
  for (const [names, time, applies = () => true] of groups) {
    const factors = programs.flatMap(({ cells }) => {
      const applicable = cells.filter((_, config) => applies(wall.plan.configs[config].flags));
      const telling = applicable.filter((cell) => time(cell.sampled) > 0.01 * cell.sampled.ms && time(cell.modelled) > 0);
      // Recording slows a run down, so its shares are applied to the time of the others.
      const logs = telling.map((cell) => Math.log((time(cell.sampled) * cell.median) / cell.sampled.ms / time(cell.modelled)));
      return logs.length ? [Math.exp(sum(logs) / logs.length)] : [];
    });
    const price = (name) => virtual.plan.configs[0].flags[`cost-${name}`] * quantile(factors, 0.5);
    console.log(names.map((name) => `--cost-${name}=${Number(price(name).toPrecision(2))}`).join(' '));
  }
}

if (option === '--fit') fit();
else compare();
