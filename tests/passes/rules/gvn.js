// without: known-facts,loop-peeling

// Equal values.

// leaves 1 Int(Xor)
function samePureValue(a, b) { return (a ^ b) & (a ^ b); }
check(samePureValue, [[1, 2]]);

// keeps 2 Int(Xor)
function neitherBranchDominates(c, a, b) { return c ? a ^ b : (a ^ b) & 1; }
check(neitherBranchDominates, [[true, 1, 2], [false, 1, 2]]);

// leaves 1 CheckInt32
function sameCheck(a) { return (a & 1) | (a & 2); }
check(sameCheck, [[3]], [[3.5], ["3"]]);

// keeps 2 Allocate(Array)
function allocationsDiffer() { sink([]); sink([]); }
check(allocationsDiffer, [[]]);

// Loads.

// leaves 1 Load.Tagged
function sameLoad(o) { return o.x ^ o.x; }
check(sameLoad, [[{ x: 1 }]]);

// leaves 1 Load.Tagged
function loadPastAnotherName(o, p) { const x = o.x; p.y = 1; return x ^ o.x; }
check(loadPastAnotherName, [[{ x: 1 }, { y: 1 }]]);

// keeps 2 Load.Tagged
function loadPastAnAlias(o, p) { const x = o.x; p.x = x ^ 1; return x ^ o.x; }
check(loadPastAnAlias, [[{ x: 1 }, { x: 1 }]], [() => Array(2).fill({ x: 1 })]);

// keeps 2 Load.Tagged
function loadPastACall(o) { const x = o.x; sink(o); return x ^ o.x; }
check(loadPastACall, [[{ x: 1 }]]);

// keeps 2 Load.Tagged
function loadPastAStoreOnOnePath(c, o, p) { const x = o.x; if (c) p.x = 5; return x ^ o.x; }
check(loadPastAStoreOnOnePath, [[true, { x: 1 }, { x: 1 }], [false, { x: 1 }, { x: 1 }]]);

// leaves 1 Load.Tagged
function loadInALoopThatOnlyReads(o) { let s = o.x; for (let i = 0; i < 3; i++) s ^= o.x; return s; }
check(loadInALoopThatOnlyReads, [[{ x: 1 }]]);

// keeps 2 Load.Tagged
function loadInALoopThatWritesLater(o, p) { let s = o.x; for (let i = 0; i < 3; i++) { s ^= o.x; p.x = i; } return s; }
check(loadInALoopThatWritesLater, [[{ x: 1 }, { x: 1 }]], [() => Array(2).fill({ x: 7 })]);

// leaves 0 Load.Tagged
function storedField(o, v) { o.x = v; return o.x; }
check(storedField, [[{ x: 1 }, 2]]);

// leaves 0 Load.F64
function storedDouble(t, v) { t[0] = v; return t[0]; }
check(storedDouble, [[new Float64Array(1), 2.5]], [[new Float64Array(1), 3]]);

// keeps 1 Load.I8
function storedByteLosesBits(t, v) { t[0] = v; return t[0]; }
check(storedByteLosesBits, [[new Int8Array(1), 300]]);

// keeps 1 Load.F32
function storedSingleIsRounded(t, v) { t[0] = v; return t[0]; }
check(storedSingleIsRounded, [[new Float32Array(1), 0.1]]);

// leaves 1 Load.Word+32
function sameViewData(t) { return t[0] ^ t[1]; }
check(sameViewData, [[new Int32Array(2)]]);

// keeps 2 Load.Word+32
function viewDataPastAnAllocation(t, o) { const first = t[0]; o.list = [first]; return t[1]; }
check(viewDataPastAnAllocation, [[new Int32Array(2), { list: [] }]]);

// Shapes.

// leaves 1 HasShape
function sameShape(o) { return o.a ^ o.b; }
check(sameShape, [[{ a: 1, b: 2 }]], [[{ b: 1, a: 2 }]]);

// leaves 1 HasShape
function stableShapePastACall(o) { const first = o.stable; sink(o); return first ^ o.stable; }
check(stableShapePastACall, [[{ stable: 1 }]]);

// keeps 2 HasShape
function unstableShapePastACall(o) { const first = o.grows; sink(o); return first ^ o.grows; }
({ grows: 1 }).more = 1;
check(unstableShapePastACall, [[{ grows: 1 }]]);

// leaves 1 HasShape
function shapeAfterAnAddedField(o) { o.added = 1; return o.added; }
check(shapeAfterAnAddedField, [() => [{ base: 1 }]]);

// Conditions.

// leaves 1 Branch on IntCompare
function sameCondition(a, b) { if (a < b) { if (a < b) return 1; return 2; } return 3; }
check(sameCondition, [[1, 2], [2, 1]]);

// keeps 2 Branch on IntCompare
function conditionAfterAJoin(a, b) { if (a < b) sink(1); if (a < b) sink(2); }
check(conditionAfterAJoin, [[1, 2], [2, 1]]);

// leaves 1 = Is[string]
function typeFromABranch(s) { return typeof s === "string" ? s.length : 0; }
check(typeFromABranch, [["a"], [1]]);

// leaves 0 Switch
function switchOnAStoredConstant(o) {
  o.x = 2;
  switch (o.x) { case 0: return "a"; case 1: return "b"; case 2: return "c"; case 3: return "d"; case 4: return "e"; case 5: return "f"; }
}
check(switchOnAStoredConstant, [[{ x: 1 }]]);

// Folding what a load has turned out to be.

// leaves 0 Checked(Add)
function constantSum(o) { o.x = 2; return o.x + 3; }
check(constantSum, [[{ x: 1 }]]);

// leaves 0 Float(Mul)
function wholeProductOfDoubles(o) { o.half = 1.5; return o.half * 2 || "none"; }
check(wholeProductOfDoubles, [[{ half: 0.5 }]]);

// leaves 1 Int32ToWord
// leaves 1 Word(Mul)
function wordsWithEqualConstants(a) { return Number(BigInt(a) * 3n) + Number(BigInt(a) * 3n); }
check(wordsWithEqualConstants, [[5]]);

// Tests of several shapes.

const twoShapes = [() => [{ x: 1, y: 2, p: 0 }], () => [{ x: 3, y: 4, q: 0 }]];

// leaves 1 HasShape
function oneTestForTwoFields(o) { return o.x + o.y; }
check(oneTestForTwoFields, twoShapes, [() => [{ y: 5, x: 6 }]]);

function dropY(o) { if (o.x === 3) delete o.y; }
%NeverOptimizeFunction(dropY);
dropY({ x: 3, y: 4, q: 0 });

// keeps 2 HasShape
function shapeMayChangeInACall(o) { const { x } = o; dropY(o); return [x, o.x]; }
check(shapeMayChangeInACall, twoShapes);
