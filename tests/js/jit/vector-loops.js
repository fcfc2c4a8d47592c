// A vector loop stores what the interpreter does: for each pair of element types, and wherever the arrays lie in one buffer.
let seed = 3;
const random = (limit) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % limit;
const pick = (list) => list[random(list.length)];

const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Float32Array, Float64Array];
const doubles = [0.5, 1.5, 2.5, -0, NaN, Infinity, -1e300, 254.5, 1e-320, -7.25, 2 ** 31];
const onInts = ["x[k] ^ y[k]", "x[k] << n", "(x[k] >>> 3) - k | 0", "Math.imul(x[k], x[k + 1])", "Math.min(x[k], y[k])", "n"];
onInts.push("(x[k] * 3 + y[k]) >> 2", "(x[k] * 200 + 9) >> 8", "x[k] - y[k] + 100", "(x[k] >>> 1) << 9", "x[k] + n * 99 & 0x1ff");
const onDoubles = ["x[k] * 1.5", "x[k] / 7 - y[k]", "Math.sqrt(x[k + n])", "-Math.fround(x[k] * 0.1)", "Math.max(x[k] * 0.5, 0)", "k / 3"];
const totals = ["(s + (x[k] & 0xffff)) | 0", "s ^ x[k]", "s + x[k]", "s & (x[k] | 77)", "s | (x[k] & 33)", "Math.min(s, x[k] >> 1)"];

for (let round = 0; round < 200; round++) {
  const From = pick(types);
  const To = pick([From, pick(types)]);
  const holdsDoubles = /Float|Clamped/.test(To.name);
  const store = `y[k] = ${pick(holdsDoubles && (random(3) > 0 || /Float/.test(From.name)) ? onDoubles : onInts)};`;
  const body = pick([store, store, `s = ${pick(totals)}; ${store}`, `${store} s = ${pick(totals)};`]);
  const source = `let s = n + 1000; for (let k = 0; k ${pick(["<", "<=", "!=="])} end; k++) { ${body} } return s;`;
  const [twin, f] = [0, 1].map((nth) => Function("x", "y", "n", "end", `${source} // ${nth}`));
  %NeverOptimizeFunction(twin);

  const run = (g, values, offset, n, end) => {
    const buffer = new ArrayBuffer(1024);
    const x = new From(buffer, 64, 48);
    const y = new To(buffer, offset, 48);
    y.set(values.toReversed());
    x.set(values);
    return [g(x, y, n, end), y];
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
