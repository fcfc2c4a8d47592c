// A program gets the paragraphs that declare a name that it uses, and those that declare none.
// Only the first name of a line counts as declared.
var hash = 0;
var fuse = 0;
var bomb = null;
var report = "";

// The command line names the natives that optimize a function, the quickest tier's first. Without any, none is called.
const tiers = globalThis.arguments ?? [];

function native(name, operand = "f") { return tiers.length > 0 ? Function("f", `%${name}(${operand})`) : () => {}; }

const optimize = native(tiers.at(-1));

const optimizeQuickly = native(tiers[0]);

const deoptimize = native("DeoptimizeFunction");

const neverOptimize = native("NeverOptimizeFunction");

// The caller's loop is entered at its next back edge.
const osr = native("OptimizeOsr", "1");
neverOptimize(osr);

var bits = new Float64Array(1);
var halves = new Int32Array(bits.buffer);

function stir(n) { hash = (Math.imul(hash, 31) + n) ^ (hash >>> 15); }

function mix(value, depth = 2) {
  if (typeof value === "number" && value === value) {
    bits[0] = value;
    stir(halves[0]);
    stir(halves[1]);
  } else if (typeof value === "object" && value !== null) {
    if (depth === 0) return;
    if (Array.isArray(value) || ArrayBuffer.isView(value)) {
      stir(value.length | 0);
      for (let i = 0; i < value.length && i < 64; i++) mix(i in value ? value[i] : "hole", depth - 1);
    } else {
      for (const key in value) { mix(key); mix(value[key], depth - 1); }
    }
  } else {
    const text = typeof value === "function" ? "function" : String(value);
    stir(text.length * 16 + (typeof value).length);
    for (let i = 0; i < text.length && i < 64; i++) stir(text.charCodeAt(i));
  }
}

function kind(error) { return error instanceof Error ? error.name : error; }

function cap(value) {
  if (typeof value === "string") return value.length > 24 ? value.slice(-12) : value;
  return typeof value === "bigint" ? BigInt.asIntN(64, value) : value;
}

function hook() { if (--fuse === 0) bomb(); return 1; }

function opaque() { return Reflect.apply(hook, null, []); }

Array.prototype.toString = function () { return "" + this.length; };

function Point(x, y) { this.x = x; this.y = y; }
Point.prototype.m = function (v) { return this.x - v; };

class Base {
  #secret = 3;
  constructor(x, y) { this.x = x; this.y = y; }
  get z() { hook(); return this.hidden; }
  set z(v) { this.hidden = v; }
  m(v) { return (this.#secret = (this.#secret + 1) & 7) - v; }
}

class Derived extends Base {
  w = 2;
  constructor(x, y) { super(y, x); }
  m(v) { return super.m(v) * this.w; }
}

var parent = { w: 5, m(v) { return v; } };

var o0 = new Point(1, 2);

var o1 = new Derived(3, 4);

var o2 = { __proto__: parent, x: 1.5, y: 6 };

const o3 = { x: 7, y: 8, z: 9, w: 0.25, m: parent.m };

var r0 = [1, 2, 3, 4, 5, 6, 7, 8];
var r1 = [0.5, 1.5, -2.5, 3, 4.25, 5, 6, 1e10];

const r2 = [1, "2", 3.5, null, 5, o0, 7, true];

const r3 = Object.assign(new Array(8), { 0: 1, 2: 3, 3: 4, 7: 8 });

var t0 = new Int32Array(16);
var t1 = new Float64Array(16);

const t2 = new Uint8Array(new ArrayBuffer(16, { maxByteLength: 32 }));
const view = new DataView(t2.buffer, 1);

var g0 = 1;
var g1 = 2.5;

let g2 = 3;

// It has many callers, so each may get a twin of it.
function shared(p, act) {
  let result;
  for (let k = 0; k < 2; k++) result = act(p, k);
  return result;
}
// Variables that the source may reassign, and that count as constants until it does.
function makeSteady(first, given) {
  const all = arguments;
  let second;
  const write = (value) => (second = value);
  write(given);
  return {
    write,
    alias: (value) => (all[0] = value),
    read: () => second,
    sum: () => (typeof first === "number" ? first + 1 : first),
  };
}
var h0 = (p, q) => p - q;
var h1 = function (p) { return p; };

const box = (() => { let held = 4; return { get: () => held, set(v) { held = v; } }; })();

const table = new Map([[1, 2]]);
const members = new Set(["a"]);
const pattern = /[a-c](\d)?/g;
const ring = [];

var turn = 0;

// More shapes than a site keeps.
const kinds = Array.from({ length: 16 }, (_, n) => class extends Base { constructor(x, y) { super(x, y); this.w = n; } });

const keys = ["x", "y", "z", "w", 0, 1, "2", "other"];

function checkpoint() {
  for (const value of [o0, o1, o2, o3, r0, r1, r2, r3, t0, t1, t2, t3, t4, g0, g1, g2, box.get()]) mix(value);
  report += hash + " ";
}

function change(mutate) { try { mutate(); } catch (e) { mix(kind(e)); } }

function plant(calls, mutate) { fuse = calls; bomb = () => change(mutate); }

const smalls = [0, 0, 0, -1, -1, 1, -2, 2, -4, 4, 8, 16];

const ints = [0, 0, 1, -1, -1, 2, -2, 3, 7, -7, 8, 16, 32, 46341, 65536, 2 ** 30, 2147483647, 2147483646, -2147483648];

const numbers = [0, -0, -0, 1, -1, 0.5, -0.5, 1.5, 2.5, 254.5, NaN, Infinity, 2 ** 31, 2 ** 32, -(2 ** 31) - 1, 2 ** 53, 1e21];

const values = [0, -1, 0.5, undefined, null, true, false, "", "1", "a", 1n, o0, r0];

// A probe's last object and array, at which changes are aimed.
var subject = o0;
var list = r0;

var edges = null;
var dice = 1;

// While there are `edges`, it mostly gives one of them in place of its argument.
function vary(tame) {
  if (edges === null) return tame;
  const roll = (dice = Math.imul(dice ^ hash, 1103515245) + 12345 | 0) >>> 16;
  return roll & 3 ? edges[(roll >> 2) % edges.length] : tame;
}
neverOptimize(vary);

// Takes what a generator or a promise gives.
function settle(value) {
  const tag = value?.[Symbol.toStringTag];
  if (tag === "Promise") value.then(settle, (e) => mix(kind(e)));
  else if (tag === "Generator" || tag === "AsyncGenerator") for (let i = 0; i < 4; i++) settle(value.next(i));
  else mix(value, 3);
}

function run(call, times) { for (let i = 0; i < times; i++) try { settle(call(i)); } catch (e) { mix(kind(e)); } }

// Forced exits would have the hash recompiled without end.
for (const f of [mix, stir, kind, settle, run]) neverOptimize(f);

function heat(f, call) { (hash & 1 ? optimize : optimizeQuickly)(f); run(call, 1); }

function sweep(f, call, pool) { heat(f, call); edges = pool; run(call, 50); edges = null; }

function disturb(f, call, calls, mutate) { heat(f, call); plant(calls, mutate); run(call, 4); }

var revisit = () => {};

function enlist(f, call) {
  const earlier = revisit;
  revisit = () => { earlier(); run(call, 3); heat(f, call); };
  run(call, 20);
}

setTimeout(() => (globalThis.print ?? console.log)(report + hash), 0);

// Node 26 lacks these two methods, which a program that takes an iterator for an array would call.
for (const name of ["includes", "join"]) delete globalThis.Iterator?.prototype[name];
