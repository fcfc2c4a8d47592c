// without: loop-peeling

// counts 1 int32
function counter(n) { let i = 0; while (i < n) i++; return i; }
check(counter, [[3]]);

// counts 1 float64
function product(n) { let x = 0.5; while (x < n) x *= 3; return x; }
check(product, [[10]], [[0]]);

// counts 1 float64
function int32OrDouble(c, a) { const x = c ? 1 : Math.sqrt(a); return [x]; }
check(int32OrDouble, [[true, 2], [false, 2]], [[false, 4], [false, -0]]);

// counts 1 boolean
function eitherTest(c, a) { const x = c ? a < 1 : a > 5; return [x]; }
check(eitherTest, [[true, 2], [false, 2]]);

// counts 0 float64
function numbersThatComeBoxed(c) { const x = c ? 0.5 : 1; return [x]; }
check(numbersThatComeBoxed, [[true], [false]]);

// counts 0 float64
function boxedForAnArrayOfDoubles(list, a) { list.push(Math.sqrt(a)); return list; }
check(boxedForAnArrayOfDoubles, [() => [[0.5], 4], () => [["a"], 4]]);

// counts 0 int32
function int32OrUndefined(c, a) { const x = c ? a & 1 : undefined; return [x]; }
check(int32OrUndefined, [[true, 1], [false, 1]]);
