function isSmall(x) { if (x < 0) return false; return x < 10; }
function isOutside(x) { if (x > 100) return true; return isSmall(x); }

// leaves 0 Branch on a phi
function predicate(a) { return isSmall(a) ? "yes" : "no"; }
check(predicate, [[-1], [5], [50]]);

// leaves 0 Branch on a phi
function nestedPredicates(a) { return isOutside(a) ? "yes" : "no"; }
check(nestedPredicates, [[-1], [5], [50], [500]]);

// keeps 1 Branch on a phi
function answerIsUsedLater(a) { const answer = isSmall(a); if (answer) sink(1); return answer; }
check(answerIsUsedLater, [[-1], [5], [50]]);

// keeps 1 Branch on a phi
function workBeforeTheBranch(a, o) { const answer = isSmall(a); o.x = 1; return answer ? "yes" : "no"; }
check(workBeforeTheBranch, [[-1, { x: 0 }], [5, { x: 0 }], [50, { x: 0 }]]);

// counts 1 branches
function testOfResult(a, o) { return (a < 0 ? undefined : o.x) === undefined ? "no" : "yes"; }
check(testOfResult, [[-1, { x: 1 }], [5, { x: "a" }], [5, { x: undefined }]]);
