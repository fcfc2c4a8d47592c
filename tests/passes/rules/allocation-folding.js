// without: escape-analysis

// adds 1 Reserve(2)
function arrayAndItsElements(a) { return [a, a]; }
check(arrayAndItsElements, [["a"]]);

// adds 1 Reserve(4)
// adds 1 Reserve(2)
function atMostFour() { return [[1], [2]]; }
check(atMostFour, [[]]);

// keeps 0 Reserve
function alone() { return {}; }
check(alone, [[]]);

// keeps 0 Reserve
function callBetween() { sink({}); return {}; }
check(callBetween, [[]]);

// keeps 0 Reserve
function exitBetween(a) { const first = {}; return { first, n: a & 1 }; }
check(exitBetween, [[1]], [["1"]]);

// keeps 0 Reserve
var tooLarge = eval(`(function tooLarge(a) { const p = {}; sink(p, { ${Array.from({ length: 62 }, (_, n) => `p${n}: null`)} }); })`);
check(tooLarge, [["a"]]);
