// without: truncation,loop-peeling
const MAX = 2 ** 31 - 1;

// Overflow.

// leaves 0 Checked
function masked(a) { return (a & 255) * 3 + 1; }
check(masked, [[257]], [[-1]]);

// leaves 0 Checked
function shifted(a, b) { return (a >> 1) + (b >>> 2) - ((a & 15) << 4); }
check(shifted, [[8, 8]], [[MAX, -1], [-MAX, 0]]);

// leaves 0 Checked
function narrowElements(t, s) { return t[0] + s.charCodeAt(0) + Math.clz32(t[0]); }
check(narrowElements, [[new Int16Array(1), "a"]]);

// leaves 0 Checked(Add)
function remainder(a) { return ((a & MAX) % 10) + 1; }
check(remainder, [[13]]);

// leaves 0 Checked
function eitherBranch(c, a) { const x = c ? a & 1 : a & 255; return x + 1; }
check(eitherBranch, [[true, 3], [false, 3]]);

// leaves 0 Checked
function belowABound(a, n) { return a < n ? a + 1 : 0; }
check(belowABound, [[1, 2], [2, 1]], [[MAX - 1, MAX]]);

// keeps 1 Checked(Add)
function upToABound(a, n) { return a <= n ? a + 1 : 0; }
check(upToABound, [[1, 2], [2, 1]], [[MAX, MAX]]);

// keeps 1 Checked(Add)
function oneTooLarge(a) { return (a & MAX) + 1; }
check(oneTooLarge, [[1]], [[MAX]]);

// keeps 1 Checked(Add)
function boundEndsAtTheJoin(a, n) { if (a < n) sink(0); return a + 1; }
check(boundEndsAtTheJoin, [[1, 2], [2, 1]], [[MAX, 0]]);

// keeps 1 Checked(Add)
function shiftMayWrap(a) { return ((a & 255) << 24) + (a & 255) * 0x100000; }
check(shiftMayWrap, [[1]], [[255]]);

// Minus zero.

// leaves 0 Checked(Mul)
// adds 1 Checked(MulIgnoringSign)
function naturalFactors(a, b) { return (a & MAX) * (b & MAX); }
check(naturalFactors, [[2, 3]], [[MAX, MAX]]);

// keeps 1 Checked(Mul)
function zeroTimesNegative(a, b) { return (a & 7) * (b >> 24); }
check(zeroTimesNegative, [[2, 1 << 25]], [[0, -1]]);

// Bounds.

// leaves 0 out of bounds
function countingUp(s) { let x = 0; for (let i = 0; i < s.length; i++) x ^= s.charCodeAt(i); return x; }
check(countingUp, [["abc"]], [[""]]);

// keeps 1 out of bounds
function fromAnyStart(s, start) { let x = 0; for (let i = start | 0; i < s.length; i++) x ^= s.charCodeAt(i); return x; }
check(fromAnyStart, [["abc", 0]], [["abc", -2]]);

// keeps 1 out of bounds
function oneTooFar(s, n) { let x = 0; for (let i = 0; i <= s.length && i < n; i++) x += s.charCodeAt(i); return x; }
check(oneTooFar, [["abc", 2]], [["abc", 9]]);

// keeps 1 out of bounds
function anyStep(s, step) { let x = 0; for (let i = 0; i < s.length && i > -3; i += step) x += s.charCodeAt(i); return x; }
check(anyStep, [["abc", 1]], [["abc", -1]]);

// Code that always exits has empty ranges, whose bounds must not grow beyond 64 bits.

function eighthPowerAbove(x, limit) { if (x <= limit) return 0; x *= x; x *= x; return x * x; }
for (let i = 0; i < 10; i++) eighthPowerAbove(2, 1);

// keeps 3 Checked(Mul
function alwaysOverflows(a) { return eighthPowerAbove(a, 0x40000000); }
check(alwaysOverflows, [[1]], [[MAX]]);

// leaves 1 Checked
function secondCounter(a, j, n) { let sum = 0; for (let i = 0; i < n; i++) sum ^= a[++j]; return sum; }
check(secondCounter, [[[1, 2, 3, 4], 0, 3]], [[[1, 2], 2 ** 31 - 2, 3], [[1, 2], 0, 5]]);

const ones = new Int32Array(16).fill(1);

// keeps 1 out of bounds
function checkInTheHeader(j, n) { let sum = 0; do { sum += ones[j]; j--; } while (--n > 0); return sum; }
check(checkInTheHeader, [[15, 8]], [[3, 8]]);

// Extensions of the sign.

// counts 1 extensions
function byteExtendedAgain(t) { return (t[0] << 24) >> 24; }
check(byteExtendedAgain, [[Int8Array.of(-128)], [Int8Array.of(127)]]);

// counts 0 extensions
function unsignedByteExtended(t) { return (t[0] << 24) >> 24; }
check(unsignedByteExtended, [[Uint8Array.of(1)]], [[Uint8Array.of(128)]]);
