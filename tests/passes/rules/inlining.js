const twice = (x) => x + x;
const thrice = (x) => x + x + x;
function Point(x) { this.x = x; }
function* count() { yield 1; }
const withAccessors = { get value() { return 1; }, set value(v) { this.kept = v; } };
const methods = [new (class { run() { return 1; } })(), new (class { run() { return 2; } })()];
const boundTwice = twice.bind(null, 4);
const large = Function("x", `${"x = x ^ (x >> 1);".repeat(200)} return x;`);

// leaves 0 = Call
function smallFunction(a) { return twice(a); }
check(smallFunction, [[1]], [[1.5], ["a"]]);

// leaves 0 = Call
// keeps 1 wrong call target
function passedFunction(f, a) { return f(a); }
check(passedFunction, [[twice, 1]], [[thrice, 1]]);

// leaves 0 = Call
function freshClosure(a) { return ((b) => a + b)(1); }
check(freshClosure, [[1]]);

// leaves 0 = Call
function construction(a) { return new Point(a).x; }
check(construction, [[1]]);

// leaves 0 = Call
function accessors(o) { o.value = 2; return o.value; }
check(accessors, [[Object.create(withAccessors)]]);

// leaves 0 = Call
function eachMethod(o) { return o.run(); }
check(eachMethod, [[methods[0]], [methods[1]]]);

// leaves 0 = Call
function throughCallAndBind(a) { return twice.call(null, a) + boundTwice(); }
check(throughCallAndBind, [[1]]);

// keeps 1 = Call
function manyTargets(f) { return f(1); }
check(manyTargets, [[twice], [thrice], [(x) => -x]]);

// keeps 1 = Call
function largeFunction(a) { return large(a); }
check(largeFunction, [[1]]);

// keeps 1 = Call
function generator() { return typeof count(); }
check(generator, [[]]);

// keeps 1 = Call
function neverOptimized(a) { return sink(a); }
check(neverOptimized, [[1]]);

// keeps 1 = Call
function recursion(n) { return n > 0 ? recursion(n - 1) + 1 : 0; }
check(recursion, [[5]]);
