const filled = (Type, length = 37) => Type.from({ length }, (_, k) => (k * 7919) % 263 - 100.5);
const pair = (From, To = From) => () => [filled(From), filled(To)];
const shifted = (from, to) => () => ((all) => [all.subarray(from), all.subarray(to)])(filled(Float64Array));

// adds 1 VectorLoop
// counts 1 maps
function map(x, y) { for (let k = 0; k < x.length; k++) y[k] = y[k] * 0.5 + x[k]; return y; }
check(map, [pair(Float64Array)], [shifted(0, 0), shifted(0, 1), shifted(3, 0), () => [filled(Float64Array), filled(Float64Array, 20)]]);

// adds 1 VectorLoop
function stencil(x, y) { for (let k = 1; k < x.length - 1; k++) y[k] = (x[k - 1] + x[k + 1]) / 3; return y; }
check(stencil, [pair(Float32Array)], [() => ((x) => [x, x])(filled(Float32Array))]);

// adds 1 VectorLoop
function row(x, y, start) { for (let k = 0; k <= 20; k++) y[k] = (x[start + k] * 3 + k) >> 2; return y; }
check(row, [() => [filled(Uint8Array), filled(Int16Array), 5]], [-3, 30, 2 ** 31 - 9].map((start) => () => [filled(Uint8Array), filled(Int16Array), start]));

// adds 1 VectorLoop
function clamped(x, y) { for (let k = 0; k < x.length; k++) y[k] = x[k] * 2.5; return y; }
check(clamped, [pair(Int8Array, Uint8ClampedArray)]);

// adds 1 VectorLoop
// counts 1 reductions
function dot(x, y) { let s = 7; for (let k = 0; k < x.length; k++) s = (s + x[k] * y[k]) | 0; return s; }
check(dot, [pair(Uint8Array)]);

// adds 1 VectorLoop
function greatest(x) { let m = -999; for (let k = 0; k < x.length; k++) m = Math.max(m, x[k]); return m; }
check(greatest, [pair(Int32Array)], [pair(Float64Array)]);

// adds 1 VectorLoop
function sumOfSmallElements(x, s) { for (let k = 0; k < x.length; k++) s += x[k]; return s; }
check(sumOfSmallElements, [() => [filled(Uint8Array), 0]], [2 ** 31 - 9000, 2 ** 31 - 2000].map((s) => () => [filled(Uint8Array), s]));

// keeps 0 VectorLoop
function sumOfDoubles(x) { let s = 0.5; for (let k = 0; k < x.length; k++) s += x[k]; return s; }
check(sumOfDoubles, [pair(Float64Array)]);

// adds 1 VectorLoop
function sumThatMayOverflow(x) { let s = 0; for (let k = 0; k < x.length; k++) s += x[k]; return s; }
check(sumThatMayOverflow, [pair(Int32Array)], [2 ** 24, 2 ** 27, -(2 ** 31)].map((big) => () => [filled(Int32Array).fill(big, 9)]));

// adds 1 VectorLoop
function productThatMayOverflow(x, y) { for (let k = 0; k < x.length; k++) y[k] = (x[k] * x[k] + 1) / 2; return y; }
check(productThatMayOverflow, [pair(Int32Array, Float64Array)], [() => [filled(Int32Array).fill(70000, 19), filled(Float64Array)]]);

// adds 1 VectorLoop
function truncates(x, y) { for (let k = 0; k < x.length; k++) y[k] = x[k] * 32767.5; return y; }
check(truncates, [pair(Float64Array, Int16Array)], [NaN, 2 ** 60 + 2 ** 8].map((odd) => () => [filled(Float64Array).fill(odd, 20, 21), filled(Int16Array)]));

// adds 1 VectorLoop
function chooses(x, y) { for (let k = 0; k < x.length; k++) y[k] = x[k] < -9 ? -9 : x[k] > 99 ? 99 : x[k]; return y; }
check(chooses, [pair(Float32Array)]);

// adds 1 VectorLoop
function storesSometimes(x) { for (let k = 0; k < x.length; k++) if (x[k] < 0) x[k] = 0; return x; }
check(storesSometimes, [pair(Int16Array)]);

// adds 1 VectorLoop
// adds 2 VectorTotal
function countsAndFindsTheLeast(x) { let n = 0, m = 999; for (let k = 0; k < x.length; k++) { if (x[k] > 5) n++; if (x[k] < m) m = x[k]; } return [n, m]; }
check(countsAndFindsTheLeast, [pair(Int8Array)]);

// adds 1 VectorLoop
function descends(x, y) { for (let k = x.length - 1; k >= 0; k--) y[k] = x[k] + k / 2; return y; }
check(descends, [pair(Float64Array)], [shifted(0, 1), shifted(1, 0)]);

// adds 1 VectorLoop
function hasTwoCounters(x, y, j) { j |= 0; for (let k = 0; k < 20; k++) y[j++] = x[k]; return [y, j]; }
check(hasTwoCounters, [() => [filled(Uint8Array), filled(Uint8Array), 3]], [() => [filled(Uint8Array), filled(Uint8Array), 25]]);

// keeps 0 VectorLoop
function sumThatWrapsHalfway(x, y) { let s = 0; for (let k = 0; k < x.length; k++) s = ((s + x[k]) | 0) + y[k]; return s; }
check(sumThatWrapsHalfway, [pair(Int32Array)]);

// keeps 0 VectorLoop
function placeOfTheLeast(x) { let m = 999, at = 0; for (let k = 0; k < x.length; k++) if (x[k] < m) [m, at] = [x[k], k]; return at; }
check(placeOfTheLeast, [pair(Int32Array)]);

// keeps 0 VectorLoop
function totalIsUsed(x, y) { let s = 0; for (let k = 0; k < x.length; k++) y[k] = s ^= x[k]; return y; }
check(totalIsUsed, [pair(Int32Array)]);

// keeps 0 VectorLoop
function readsWhatItWrote(x) { for (let k = 1; k < x.length; k++) x[k] ^= x[k - 1]; return x; }
check(readsWhatItWrote, [pair(Int32Array)]);

// adds 1 VectorLoop
function leavesOnAnElement(x, y) { for (let k = 0; k < x.length && x[k] < 150; k++) y[k] = 1; return y; }
check(leavesOnAnElement, [pair(Int32Array)]);

// adds 1 VectorLoop
// counts 1 searches
function search(x, wanted) { for (let k = 0; k < x.length; k++) if (x[k] === wanted) return k; return -1; }
check(search, [21, 30, 99].map((at) => () => [filled(Int32Array), filled(Int32Array)[at] ?? 999]));

// keeps 0 VectorLoop
function everyOther(x) { for (let k = 0; k < x.length; k += 2) x[k] = 1; return x; }
check(everyOther, [pair(Int32Array)]);

const plain = (Type) => [...filled(Type)];
const holey = (Type) => Object.assign(new Array(37), plain(Type));
const withHole = (array) => (delete array[20], array);

// adds 1 VectorLoop
function plainDoubles(x, y) { for (let k = 0; k < x.length; k++) y[k] = x[k] * 0.5 + y[k]; return y; }
check(plainDoubles, [() => [holey(Float64Array), plain(Float64Array)]], [() => [withHole(holey(Float64Array)), plain(Float64Array)]]);

// adds 1 VectorLoop
function plainInts(x) { let s = 0; for (let k = 0; k < x.length; k++) if (x[k] < 0) x[k] = 7; else s ^= x[k]; return [s, x]; }
check(plainInts, [() => [plain(Int16Array)]]);

// adds 1 VectorLoop
function oddNaNsIntoAPlainArray(x, y) { for (let k = 0; k < x.length; k++) y[k] = x[k]; return y; }
check(oddNaNsIntoAPlainArray, [() => [new Float64Array(new Int32Array(74).fill(-1).buffer), plain(Float64Array)]]);
