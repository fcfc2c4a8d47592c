// Start-up, peak memory on Octane's programs, and the collector's pauses on Splay, beside Node.
//
//   [ROUNDS=n] node tools/footprint.mjs UPSHIFT OCTANE-FOLDER [start-up|memory|pauses]
//
// Each is a median of ROUNDS (three). The Node that runs this is the baseline. It needs GNU time.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';

const [upshift, octane, only] = process.argv.slice(2);
if (!octane) throw new Error('usage: [ROUNDS=n] node footprint.mjs UPSHIFT OCTANE-FOLDER [start-up|memory|pauses]');
const scratch = mkdtempSync(`${tmpdir()}/footprint-`);
process.on('exit', () => rmSync(scratch, { recursive: true }));

const PROGRAMS = `richards deltablue crypto raytrace earley-boyer regexp splay navier-stokes pdfjs mandreel gbemu code-load
  box2d zlib typescript`.split(/\s+/);
const DRIVER = 'BenchmarkSuite.RunSuites({ NotifyError(name, error) { throw error; } });';
const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * share)];

function run([program, ...args]) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (status !== 0) throw error ?? new Error(`${program} failed: ${stderr}`);
  return stdout + stderr;
}

/** The command lines that run one of Octane's programs on the two engines. */
function commandsFor(name, ...flags) {
  const parts = readdirSync(octane).filter((file) => file.startsWith(name)).sort().reverse();
  const texts = ['base.js', ...(name === 'gbemu' ? parts.reverse() : parts)].map((file) => readFileSync(`${octane}/${file}`, 'utf8'));
  const script = `${scratch}/${name}.js`;
  writeFileSync(script, [...texts, DRIVER].join('\n'));
  return [[upshift, ...flags, '--shell', script], [process.execPath, ...flags, `${import.meta.dirname}/../lab/js/node-shell.cjs`, script]];
}

function compare(label, unit, commands, measure) {
  const rounds = Array.from({ length: Number(process.env.ROUNDS ?? 3) }, () => commands.map(measure));
  const [ours, theirs] = [0, 1].map((engine) => quantile(rounds.map((round) => round[engine]), 0.5));
  const cells = [ours, theirs].map((value) => `${value.toFixed(1)} ${unit}`.padStart(10));
  console.log(label.padEnd(24), ...cells, (ours / theirs).toFixed(2).padStart(6));
}

const peakMegabytes = (command) => Number(run(['time', '-f', '%M', ...command]).trim().split('\n').at(-1)) / 1024;

function milliseconds(command) {
  const start = performance.now();
  run(['sh', '-c', 'for _ in $(seq 50); do "$@" || exit; done', 'sh', ...command]);
  return (performance.now() - start) / 50;
}

/** Node's trace has no line for a step of incremental marking, so ours are left out too. */
function pauses(command) {
  const lines = run(command).split('\n').filter((line) => /scavenge|mark-(sweep|compact)/i.test(line));
  return lines.map((line) => Number((/([\d.]+) \/ [\d.]+ ms/.exec(line) ?? /([\d.]+) ms(?!\])/.exec(line))[1]));
}

const measures = {
  'start-up'() {
    writeFileSync(`${scratch}/empty.js`, '');
    const commands = [upshift, process.execPath].map((engine) => [engine, `${scratch}/empty.js`]);
    compare('empty program, time', 'ms', commands, milliseconds);
    compare('empty program, memory', 'MB', commands, peakMegabytes);
  },
  memory: () => PROGRAMS.forEach((name) => compare(name, 'MB', commandsFor(name), peakMegabytes)),
  pauses: () => compare('splay, 99th percentile', 'ms', commandsFor('splay', '--trace-gc'), (command) => quantile(pauses(command), 0.99)),
};
for (const name of only ? [only] : Object.keys(measures)) measures[name]();
