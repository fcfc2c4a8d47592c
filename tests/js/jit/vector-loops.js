// A vector loop stores what the interpreter does: for each pair of element types, plain arrays among them, and wherever the arrays lie in one buffer.
let seed = 3;
const random = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % limit;
const pick = (list) => list[random(list.length)];

const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array];
const doubles = [0.5, 1.5, 2.5, -0, NaN, Infinity, -1e300, 254.5, 1e-320, -7.25, 2 ** 31];
const onInts = ["x[k] ^ y[k]", "x[k] << n", "(x[k] >>> 3) - k | 0", "Math.imul(x[k], x[k + 1])", "Math.min(x[k], y[k])", "n"];
onInts.push("(x[k] * 3 + y[k]) >> 2", "(x[k] * 200 + 9) >> 8", "x[k] - y[k] + 100", "(x[k] >>> 1) << 9", "x[k] + n * 99 & 0x1ff");
const onDoubles = ["x[k] * 1.5", "x[k] / 7 - y[k]", "Math.sqrt(x[k + n])", "-Math.fround(x[k] * 0.1)", "Math.max(x[k] * 0.5, 0)", "k / 3"];
onInts.push("x[k] + y[k] + n", "x[k] * y[k]", "x[k] > y[k] ? 255 : n", "x[k] * 1.7", "Math.round(x[k] / 4)", "Math.floor(x[k] / -9) >> 1");
onInts.push("x[k] < 9 ? 9 : x[k] >= 200 ? 200 : x[k]", "+(x[k] === y[k])", "k < n + 9 ? x[k] : 0", "x[k - n] - (x[k] ? 1 : 2)");
onDoubles.push("x[k] + y[k]", "x[k] / y[k]", "x[k] < 0 ? 0 : x[k]", "Math.fround(x[k] * y[k]) + 0.25", "Math.round(x[k] * 0.5) / 2", "x[k] * y[k] / 3");
const tests = ["x[k] > 100", "x[k] !== y[k]", "x[k] <= n", "x[k] > -5 && y[k] < 40000", "x[k] < 0 || k > 30", "x[k] & 1", "x[k] * 0.5 < y[k]"];
const totals = ["(s + (x[k] & 0xffff)) | 0", "s ^ x[k]", "s + x[k]", "s & (x[k] | 77)", "s | (x[k] & 33)", "Math.min(s, x[k] >> 1)"];

totals.push("s - x[k] * 3", "x[k] > s ? x[k] : s", "s + (x[k] === y[k] ? 1 : 0)", "s + Math.abs(x[k] - y[k])", "s + x[k] * 30000");
const headers = ["k = 0; k < end; k++", "k = 0; k <= end; k++", "k = 0; k !== end; k++", "k = end; k >= 0; k--", "k = end; k--; "];

for (let round = 0; round < 400; round++) {
  const From = pick(types);
  const To = pick([From, pick(types)]);
  const holdsDoubles = /Float|Clamped/.test(To.name);
  const store = `y[k] = ${pick(holdsDoubles && (random(3) > 0 || /Float/.test(From.name)) ? onDoubles : onInts)};`;
  const sometimes = (statement) => pick([statement, statement, `if (${pick(tests)}) ${statement}`]);
  const reduce = sometimes(`s = ${pick(totals)};`);
  const extra = pick(["", "", `if (${pick(tests)}) t++;`, "t = Math.max(t, y[k]);", "if (x[k] > 55000) break;", "t++;"]);
  const body = pick([sometimes(store), reduce, `${reduce} ${sometimes(store)}`, `${store} ${reduce}`]) + extra;
  const source = `let s = n + 1000, t = 0; for (let ${pick(headers)}) { ${body} } return [s, t];`;
  const [twin, f] = [0, 1].map((nth) => Function("x", "y", "n", "end", `${source} // ${nth}`));
  %NeverOptimizeFunction(twin);

  // These are made of the typed arrays.
  const asPlain = [(array) => [...array], (array) => Object.assign(new Array(48), array)];
  const [formOfX, formOfY] = [0, 1].map(() => pick(round < 260 ? [(array) => array] : [...asPlain, (array) => array]));

  const run = (g, values, offset, n, end) => {
    const buffer = new ArrayBuffer(1024);
    const x = new From(buffer, 64, 48);
    const y = new To(buffer, offset, 48);
    y.set(values.toReversed());
    x.set(values);
    const from = formOfX(x);
    const target = offset === 64 && From === To ? from : formOfY(y);
    if (n < 0 && Array.isArray(from)) delete from[13];
    return [g(from, target, n, end), target];
  };
  for (let call = 0; call < 16; call++) {
    if (call === 4) %OptimizeFunctionOnNextCall(f);
    // Where two types share memory, a NaN's bits would show.
    const offset = call < 8 || From !== To && /Float/.test(To.name + From.name) ? 512 : pick([64, 64, 56, 72, 104]);
    const values = Array.from({ length: 48 }, () => (random(4) > 0 ? random(70000) - 9000 : pick(doubles)));
    const input = [values, offset, call < 14 ? random(4) : -2, call < 13 ? 8 + random(36) : 60];
    assertEquals(run(twin, ...input), run(f, ...input), `${From.name} to ${To.name}: ${source}`);
  }
}
