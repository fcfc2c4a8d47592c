// without: gvn,loop-peeling

// leaves 1 Load.Tagged
// leaves 1 HasShape
function sameLoad(o) { return o.x ^ o.x; }
check(sameLoad, [[{ x: 1 }]]);

// leaves 1 CheckInt32
function sameCheck(a) { return (a & 1) | (a & 2); }
check(sameCheck, [[3]], [[3.5]]);

// leaves 0 Load.Tagged
function storedField(o, v) { o.x = v; return o.x; }
check(storedField, [[{ x: 1 }, 2]]);

// leaves 1 = Is[string]
function typeFromABranch(s) { return typeof s === "string" ? s.length : 0; }
check(typeFromABranch, [["a"], [1]]);

// keeps 2 Load.Tagged
function loadPastAnAlias(o, p) { const x = o.x; p.x = x ^ 1; return x ^ o.x; }
check(loadPastAnAlias, [[{ x: 1 }, { x: 1 }]], [() => Array(2).fill({ x: 1 })]);

// keeps 2 Load.Tagged
function loadPastACall(o) { const x = o.x; sink(o); return x ^ o.x; }
check(loadPastACall, [[{ x: 1 }]]);

// keeps 2 Load.Tagged
function loadInALoop(o, p) { let s = o.x; for (let i = 0; i < 3; i++) { s ^= o.x; p.x = i; } return s; }
check(loadInALoop, [[{ x: 1 }, { x: 1 }]], [() => Array(2).fill({ x: 7 })]);

// keeps 2 HasShape
function unstableShapePastACall(o) { const first = o.grows; sink(o); return first ^ o.grows; }
({ grows: 1 }).more = 1;
check(unstableShapePastACall, [[{ grows: 1 }]]);

// keeps 2 CheckInt32
function checkOnOnePath(c, a) { if (c) sink(a & 1); return a & 2; }
check(checkOnOnePath, [[true, 3], [false, 3]], [[false, "3"]]);
