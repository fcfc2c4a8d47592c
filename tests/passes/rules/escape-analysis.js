// without: loop-peeling

// leaves 0 = Allocate
function onlyRead(a, b) { const p = { a, b }; return p.a ^ p.b; }
check(onlyRead, [[1, 2]]);

// leaves 0 = Allocate
function nested(a) { const p = { inner: { list: [a, a] } }; return p.inner.list[1]; }
check(nested, [[1]]);

// leaves 0 = Allocate
function closureAndItsContext(a) { const add = (b) => (a ^= b); add(1); return add(2); }
check(closureAndItsContext, [[4]]);

// leaves 0 = Allocate
function rebuiltAtAnExit(a, b) { const p = { a }; p.a = a ^ 1; sink(0); return (b & 1) ^ p.a; }
check(rebuiltAtAnExit, [[1, 2]], [[1, "3"]]);

// leaves 0 = Allocate
function fieldsMeetInAPhi(c, a) { const p = { a }; if (c) p.a = 7; return p.a; }
check(fieldsMeetInAPhi, [[true, 1], [false, 1]]);

// leaves 0 = Allocate
function readInALoop(a, n) { const p = { a }; let s = 0; for (let i = 0; i < n; i++) s ^= p.a; return s; }
check(readInALoop, [[1, 3]]);

// leaves 0 = Allocate
function comparedWithAnother(o) { return { a: 1 } === o; }
check(comparedWithAnother, [[{ a: 1 }]]);

// keeps 1 = Allocate
// leaves 0 Store
var storesJoinTheAllocation = (a) => { const p = { a: 0 }; p.a = a; return p; };
check(storesJoinTheAllocation, [[1]]);

// adds 1 = Allocate
var allocatedOnEachPathThatNeedsIt = (c, a) => { const p = { a }; if (c === 0) return a; return c === 1 ? sink(p) : p; };
check(allocatedOnEachPathThatNeedsIt, [[0, 1], [1, 1], [2, 1]]);

// keeps 1 = Allocate
// keeps 1 Load.Tagged
function readAfterItEscapes(a) { const p = { a }; sink(p); return p.a; }
check(readAfterItEscapes, [[1]]);

// leaves 0 = Allocate
function writtenInALoop(n) { const p = { a: 0 }; for (let i = 0; i < n; i++) p.a ^= i; return p.a; }
check(writtenInALoop, [[3]]);

// leaves 0 = Allocate
function writtenInNestedLoops(n, step) {
  const p = { a: 0, b: 1 };
  for (let i = 0; i < n; i++) { p.b += p.a; for (let j = 0; j < i; j++) if (j & 1) p.a += step; }
  return p.a + p.b;
}
check(writtenInNestedLoops, [[6, 1]], [[6, 2 ** 30], [6, "a"]]);

// counts 1 loop-fields
function holdsWhatTheLoopMakes(n) { const p = { last: null }; for (let i = 0; i < n; i++) p.last = { i, before: p.last }; return p; }
check(holdsWhatTheLoopMakes, [[3]], [[0]]);

// keeps 1 = Allocate
function escapesInALoop(n, box) { const p = { a: 0 }; for (let i = 0; i < n; i++) { p.a = i; if (i & 1) box.p = p; } return p.a + box.p.a; }
check(escapesInALoop, [[3, { p: null }]]);

// keeps 2 = Allocate
function oneOfTwo(c) { const p = c ? { a: 1 } : { a: 2 }; return p.a; }
check(oneOfTwo, [[true], [false]]);

// keeps 1 = Allocate
function cycle(a) { const p = { self: null, n: a }; p.self = p; return p.n; }
check(cycle, [[1]]);

// keeps 1 = Allocate(ValueArray)
function variableIndex(a, i) { return [a, 2][i]; }
check(variableIndex, [[1, 0], [1, 1]]);

// leaves 0 Helper(CreateArguments)
function argumentsOnlyInStates(i) { "use strict"; return arguments[i]; }
check(argumentsOnlyInStates, [[1, 2]], [[5, 2]]);

// keeps 1 Helper(CreateArguments)
function argumentsEscape() { sink(arguments); }
check(argumentsEscape, [[1, 2]]);

// adds 1 Load.Word+32
function viewDataIsLoadedAgain(t, o) { const p = { a: 1 }; const first = t[0]; o.kept = p; t[0] = first ^ 1; }
check(viewDataIsLoadedAgain, [[new Int32Array(1), { kept: {} }]]);

// counts 1 bigint-phis
function onlyTheLastBigIntIsBoxed(a, n) { let h = 1n; for (let i = 0; i < n; i++) h = BigInt.asUintN(64, h * 0x9e3779b97f4a7c15n + BigInt(a)); return h; }
check(onlyTheLastBigIntIsBoxed, [[5, 3]], [[2 ** 40, 3]]);

// leaves 0 BigInt(Mul)
function productIsLeftToAnExit(a, o) { const p = a * a; o.x = 1; return BigInt.asIntN(64, p + o.y); }
check(productIsLeftToAnExit, [[2n ** 63n, { x: 0, y: 1n }]], [[2n ** 63n + 3n, { x: 0, y: 2n ** 70n, z: 0 }]]);
