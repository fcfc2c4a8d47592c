// without: range-analysis,loop-peeling
const MAX = 2 ** 31 - 1;

// leaves 0 Checked
function truncatedSum(a, b, c) { return (a + b - c) | 0; }
check(truncatedSum, [[1, 2, 3]], [[MAX, MAX, -MAX]]);

// leaves 0 Checked
function shiftedSum(a, b) { return (a + b) >> 1; }
check(shiftedSum, [[1, 2]], [[MAX, MAX]]);

// leaves 0 Checked(Mul)
// adds 1 Checked(MulIgnoringSign)
function productKeepsItsOverflowCheck(a, b) { return (a * b) | 0; }
check(productKeepsItsOverflowCheck, [[2, 3]], [[0, -1], [MAX, MAX]]);

// leaves 0 Checked
function storedInWholeNumbers(t, a) { t[0] = a + 1; return t[0]; }
check(storedInWholeNumbers, [[new Int16Array(1), 1]], [[new Int16Array(1), MAX]]);

// leaves 0 Float(Add)
function sumOfUnsigned(a, b) { return ((a >>> 0) + (b >>> 0)) | 0; }
check(sumOfUnsigned, [[-1, -2]]);

// leaves 0 Float(Mul)
function smallMultiple(a, b) { return ((a | 0) * 31 + (b | 0)) | 0; }
check(smallMultiple, [[MAX, 1]], [[-MAX, MAX]]);

// keeps 1 Float(Mul)
function largeMultipleIsRounded(a) { return (a * 16777619) | 0; }
check(largeMultipleIsRounded, [[MAX]]);

// keeps 1 Checked(Add)
function sumIsAlsoReturned(a, b) { const sum = a + b; return [sum | 0, sum]; }
check(sumIsAlsoReturned, [[1, 2]], [[MAX, MAX]]);

// keeps 1 Checked(Add)
function anExitNeedsTheSum(a, b, whole) { const sum = a + b; sink(0); return whole ? sum : sum | 0; }
check(anExitNeedsTheSum, [[1, 2, false]], [[MAX, MAX, true]]);

// keeps 1 Checked(Add)
function sumIsAFactor(a, b, c) { return ((a + b) * c) | 0; }
check(sumIsAFactor, [[1, 2, 3]], [[MAX, MAX, MAX]]);

// keeps 1 Checked(Add)
function sumIsClamped(t, a, b) { t[0] = a + b; return t[0]; }
check(sumIsClamped, [[new Uint8ClampedArray(1), 1, 2]], [[new Uint8ClampedArray(1), MAX, MAX]]);

// keeps 1 Float(Add)
function sumOfFractions(a, b) { return (a + b) | 0; }
check(sumOfFractions, [[0.5, 0.75]]);

// leaves 1 Checked(Add)
var sumOfTooMany = eval(`(function sumOfTooMany(a) { return (a${" + a".repeat(21)}) | 0; })`);
check(sumOfTooMany, [[1]], [[MAX]]);

// leaves 0 Checked(Mul)
function productInASumThatHasOverflowed(s, a, b) { return ((s | 0) + (a | 0) * (b | 0)) | 0; }
check(productInASumThatHasOverflowed, [[MAX, 2, 3]], [[0, 0, -1], [1, MAX, MAX]]);

// leaves 0 Truncate
function unsignedHash(units) { let hash = 7; for (let k = 0; k < units.length; k++) hash = (hash * 31 + units[k]) >>> 0; return hash; }
check(unsignedHash, [[new Uint8Array(30).fill(200)]], [[new Uint8Array(0)], [new Uint8Array(1)]]);

// keeps 1 Truncate
function unsignedOrNegative(a, b) { return (b ? a >>> 0 : -0.5) | 0; }
check(unsignedOrNegative, [[-1, true], [-1, false]]);
