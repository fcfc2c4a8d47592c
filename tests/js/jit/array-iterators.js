const inputs = (...arrays) => arrays.map((array) => () => [array()]);
const usual = inputs(() => [1, 2, 3], () => ["a", 1.5]);
const odd = inputs(() => [], () => [1, , 3], () => Object.freeze([4]), () => new Uint8Array(2), () => Object.assign([], { 5000: 1 }));

assertTiersAgree((a) => { const seen = []; for (const [k, v] of a.entries()) seen.push(k, v); return seen.slice(-4); }, usual, odd);
assertTiersAgree((a) => { let sum = 0; for (const k of a.keys()) sum += k; return sum; }, usual, odd);
assertTiersAgree((a) => { for (const v of a.values()) if (v !== 1) return v; }, usual, odd);

// The array changes under way, and an iterator that has ended stays so.
assertTiersAgree((a) => { const seen = []; for (const [k, v] of a.entries()) { seen.push(v); if (k === 0) a.push(9); if (k === 2) a.length = 1; } return seen; }, usual);
assertTiersAgree((a) => { const it = a.values(); while (!it.next().done); a.push(1); return it.next(); }, usual);

// An exit or a call takes over an iterator that has been stepped in line.
assertTiersAgree((a) => { const it = a.entries(); it.next(); return [...it].slice(0, 3); }, usual, odd);
assertTiersAgree((a) => { let sum = 0; for (const [k, v] of a.entries()) sum += k * v; return sum; }, inputs(() => [1, 2, 3]), inputs(() => [1, 2 ** 31, "3", 4]));

for (const Typed of [Uint8Array, Uint32Array, Float64Array, Float16Array]) {
  const typed = inputs(() => Typed.of(1, -2, 3.5));
  assertTiersAgree(Function("a", `const seen = []; for (const v of a) seen.push(v); return seen; // ${Typed.name}`), typed, [...odd.slice(0, 4), ...inputs(() => new Typed(0))]);
  const detaches = Function("a", "at", `let sum = 0; for (const [k, v] of a.entries()) { sum += v; if (k === at) a.buffer.transfer(); } return sum; // ${Typed.name}`);
  assertTiersAgree(detaches, [() => [Typed.of(1, 2), 9]], [() => [Typed.of(1, 2), 0], () => [Typed.of(1, 2), 1]]);
}
