const twice = (x) => x + x;
const negate = (x) => -x;
const adder = (step) => (x) => x + step;
const often = (...functions) => Array.from({ length: 60 }, (_, i) => [functions[i % functions.length]]);
const strangers = Array.from({ length: 20 }, (_, i) => Function("x", `return x + ${i}`));

// counts 2 targets inlined
// keeps 1 = Call
function twoTargets(f) { return f(1); }
check(twoTargets, often(twice, negate), [[Math.abs], [adder(1)], [1], [class {}]]);

// counts 2 targets inlined
function closuresOfOneLiteral(f) { return f(1); }
check(closuresOfOneLiteral, often(adder(1), adder(2), twice), [[adder("a")], [{}]]);

// counts 1 targets inlined
function oneAmongMany(f) { return f(1); }
check(oneAmongMany, often(...strangers.flatMap((stranger) => [twice, twice, stranger])));

// counts 0 targets inlined
function noneIsFrequent(f) { return f(1); }
check(noneIsFrequent, often(...strangers));

// counts 0 targets inlined
function neverOptimized(f) { return f(1); }
check(neverOptimized, often(sink, Math.abs));
