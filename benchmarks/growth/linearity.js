// Jobs whose cost must grow no faster than their size: linearity.js JOB SIZE

/** @type {(n: number, piece: (index: number) => string) => string} */
const text = (n, piece) => Array.from({ length: n }, (_, index) => piece(index)).join('');

/** @type {Record<string, (n: number) => unknown>} */
const JOBS = {
  'source-statements': (n) => Function('a', text(n, (i) => `if (a.x > ${i}) a.y = a.x + ${i};`))({ x: 1 }),
  'source-variables': (n) => Function('a', text(n, (i) => `let v${i} = a + ${i}; a = v${i} & v${i >> 1};`))(1),
  'source-captured-variables': (n) => Function('a', text(n, (i) => `let v${i} = () => v${i >> 1};`))(1),
  // oxlint-disable-next-line no-eval -- only a script declares globals
  'source-globals': (n) => (0, eval)(text(n, (i) => `var v${i} = ${i}; function f${i}() {}`)),
  'source-blocks-and-handlers': (n) => Function('a', text(n, (i) => `try { let b = a.x; for (;;) break; throw ${i}; } catch {}`))({}),
  'source-one-literal': (n) => Function('a', `return [{${text(n, (i) => `k${i}: a,`)}}, ${text(n, (i) => `[a, "${i}"],`)}]`)(1),
  'source-one-sum': (n) => Function('a', `return 0${text(n, () => ' + a')}`)(1),
  'source-one-switch': (n) => Function('a', `switch (a) {${text(n, (i) => `case "${i}": return ${i};`)}}`)(1),
  'source-one-class': (n) => Function(`return new class {${text(n, (i) => `#p${i} = 1; m${i}() { return this.#p${i}; }`)}}`)(),
  'source-one-generator': (n) => [...Function(`return function* (a) {${text(n, (i) => `a += yield ${i};`)}}`)()(1)],
  'functions-called-once': (n) => Function(text(n, (i) => `function f${i}(o) { return o.x + ${i}; } f${i}({ x: 1 });`))(),
  'functions-hot': (n) => Function(text(n, (i) => `function f${i}(o) { return o.x + ${i}; } for (let i = 0; i < 4e4; i++) f${i}(Math);`))(),
  'functions-one-that-is-hot': (n) => {
    const f = Function('a', 'o', text(n, (i) => `if (a & ${1 << i % 8}) o.x = o.x + ${i} | 0;`));
    for (let i = 0; i < 100_000; i++) f(i, { x: 1 });
  },
  'timers-set': (n) => { for (let i = 0; i < n; i++) setTimeout(() => {}, i % 50); },
  'timers-cleared': (n) => Array.from({ length: n }, (_, i) => setTimeout(() => {}, 1e6 + i)).forEach(clearTimeout),
  'timers-immediates-and-promises': (n) => { for (let i = 0; i < n; i++) setImmediate(async () => await i); },
  'library-listeners': (n) => {
    const [emitter, target] = [new (require('events'))().setMaxListeners(0), new EventTarget()];
    for (let i = 0; i < n; i++) emitter.on('x', () => target.addEventListener('x', () => i, { once: true }));
    emitter.emit('x');
    emitter.removeAllListeners();
    target.dispatchEvent(new Event('x'));
  },
  'library-a-query': (n) => { for (let i = 0, url = new URL('http://a/'); i < n || !url.href; i++) url.searchParams.append('k', i); },
  'heap-a-list': (n) => { for (let i = 0, list = null; i < n; i++) globalThis.kept = list = { list, pair: [i, i] }; },
  'heap-a-map-of-strings': (n) => { for (let i = 0, map = new Map(); i < n; i++) map.set(`key ${i}`, { i }); },
  'heap-a-chain-of-weak-entries': (n) => { for (let i = 0, map = new WeakMap(), key = Math; i < n; i++) map.set(key, key = {}); },
  'heap-shapes': (n) => Array.from({ length: n }, (_, i) => ({ [`k${i}`]: i })),
};

const [name, size] = process.argv.slice(2);
// At size 0, only the engine's own cost is left.
if (Number(size) > 0) JOBS[name](Number(size));
