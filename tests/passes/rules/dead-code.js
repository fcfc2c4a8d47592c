// without: escape-analysis,loop-peeling

// leaves 0 Int(Xor)
// keeps 1 CheckInt32
function unusedValue(a) { a ^ 1; }
check(unusedValue, [[1]], [[Symbol()]]);

// leaves 0 = Allocate
function unusedAllocation(a) { [a, a]; }
check(unusedAllocation, [["a"]]);

// leaves 0 Load.Tagged
// keeps 1 HasShape
function unusedLoad(o) { o.x; }
check(unusedLoad, [[{ x: 1 }]], [[null]]);

// keeps 1 Store
// keeps 1 = Call
function sideEffects(o) { o.x = 2; sink(o); }
check(sideEffects, [[{ x: 1 }]]);

// keeps 1 Int(Xor)
function onlyAnExitNeedsIt(a, b) { const kept = a ^ 1; sink(0); if (b) return kept; }
check(onlyAnExitNeedsIt, [[1, false]], [[1, true]]);
