// The factor by which a job's processor time and peak memory grow when the job is ten times its usual size.
// An empty program's are taken off both. It needs GNU time.
//
//   node tools/linearity.mjs UPSHIFT [PART-OF-A-NAME]
import { spawnSync } from 'node:child_process';

const [upshift, only = ''] = process.argv.slice(2);
if (!upshift) throw new Error('usage: node linearity.mjs UPSHIFT [PART-OF-A-NAME]');

/** @type {(n: number, piece: (index: number) => string) => string} */
const text = (n, piece) => Array.from({ length: n }, (_, index) => piece(index)).join('');

/**
 * Each job's source text runs in the engine, beside that of `text`.
 * @type {Record<string, [usualSize: number, job: (n: number) => unknown]>}
 */
const JOBS = {
  'source: statements': [50_000, (n) => Function('a', text(n, (i) => `if (a.x > ${i}) a.y = a.x + ${i};`))({ x: 1 })],
  'source: variables': [20_000, (n) => Function('a', text(n, (i) => `let v${i} = a + ${i}; a = v${i} & v${i >> 1};`))(1)],
  'source: captured variables': [20_000, (n) => Function('a', text(n, (i) => `let v${i} = () => v${i >> 1};`))(1)],
  // oxlint-disable-next-line no-eval -- only a script declares globals
  'source: globals': [20_000, (n) => (0, eval)(text(n, (i) => `var v${i} = ${i}; function f${i}() {}`))],
  'source: blocks and handlers': [20_000, (n) => Function('a', text(n, (i) => `try { let b = a.x; for (;;) break; throw ${i}; } catch {}`))({})],
  'source: one literal': [50_000, (n) => Function('a', `return [{${text(n, (i) => `k${i}: a,`)}}, ${text(n, (i) => `[a, "${i}"],`)}]`)(1)],
  'source: one sum': [50_000, (n) => Function('a', `return 0${text(n, () => ' + a')}`)(1)],
  'source: one switch': [20_000, (n) => Function('a', `switch (a) {${text(n, (i) => `case "${i}": return ${i};`)}}`)(1)],
  'source: one class': [10_000, (n) => Function(`return new class {${text(n, (i) => `#p${i} = 1; m${i}() { return this.#p${i}; }`)}}`)()],
  'source: one generator': [20_000, (n) => [...Function(`return function* (a) {${text(n, (i) => `a += yield ${i};`)}}`)()(1)]],
  'functions: called once': [20_000, (n) => Function(text(n, (i) => `function f${i}(o) { return o.x + ${i}; } f${i}({ x: 1 });`))()],
  'functions: hot': [200, (n) => Function(text(n, (i) => `function f${i}(o) { return o.x + ${i}; } for (let i = 0; i < 4e4; i++) f${i}(Math);`))()],
  'functions: one that is hot': [300, (n) => {
    const f = Function('a', 'o', text(n, (i) => `if (a & ${1 << i % 8}) o.x = o.x + ${i} | 0;`));
    for (let i = 0; i < 100_000; i++) f(i, { x: 1 });
  }],
  'timers: set': [100_000, (n) => { for (let i = 0; i < n; i++) setTimeout(() => {}, i % 50); }],
  'timers: cleared': [100_000, (n) => Array.from({ length: n }, (_, i) => setTimeout(() => {}, 1e6 + i)).forEach(clearTimeout)],
  'timers: immediates and promises': [100_000, (n) => { for (let i = 0; i < n; i++) setImmediate(async () => await i); }],
  'library: listeners': [100_000, (n) => {
    const [emitter, target] = [new (require('events'))().setMaxListeners(0), new EventTarget()];
    for (let i = 0; i < n; i++) emitter.on('x', () => target.addEventListener('x', () => i, { once: true }));
    emitter.emit('x');
    emitter.removeAllListeners();
    target.dispatchEvent(new Event('x'));
  }],
  'library: a query': [50_000, (n) => { for (let i = 0, url = new URL('http://a/'); i < n || !url.href; i++) url.searchParams.append('k', i); }],
  'heap: a list': [1_000_000, (n) => { for (let i = 0, list = null; i < n; i++) globalThis.kept = list = { list, pair: [i, i] }; }],
  'heap: a map of strings': [200_000, (n) => { for (let i = 0, map = new Map(); i < n; i++) map.set(`key ${i}`, { i }); }],
  'heap: a chain of weak entries': [100_000, (n) => { for (let i = 0, map = new WeakMap(), key = Math; i < n; i++) map.set(key, key = {}); }],
  'heap: shapes': [50_000, (n) => Array.from({ length: n }, (_, i) => ({ [`k${i}`]: i }))],
};

/** @returns {number[]} seconds and megabytes */
function measure(code) {
  const { status, stderr } = spawnSync('time', ['-f', '%U %S %M', 'timeout', '60', upshift, '-e', code], { encoding: 'utf8' });
  if (status !== 0) throw new Error(`status ${status}: ${stderr}`);
  const [user, system, kilobytes] = stderr.trim().split(' ').map(Number);
  return [user + system, kilobytes / 1024];
}

const empty = measure('0');
for (const [name, [size, job]] of Object.entries(JOBS).filter(([name]) => name.includes(only))) {
  const [usual, large] = [size, 10 * size].map((n) => measure(`const text = ${text}; (${job})(${n})`));
  const cells = ['s', 'MB'].map((unit, nth) => {
    const factor = (large[nth] - empty[nth]) / (usual[nth] - empty[nth]);
    return `${large[nth].toFixed(1).padStart(8)} ${unit} ${factor.toFixed(0).padStart(4)} ×`;
  });
  console.log(name.padEnd(32), ...cells);
}
