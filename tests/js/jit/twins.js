// A call site's twin of a shared helper must be indistinguishable from the helper.
const shapes = Array.from({ length: 12 }, (_, i) => ({ [`own${i}`]: i, size: i }));
const tag = (strings) => strings;

/** Blurs the helper's feedback, and then gives it much work from one site in quick code. */
function split(helper, check) {
  shapes.forEach((shape) => { for (let i = 0; i < 20; i++) helper([shape], () => 0); });
  const list = Array(40).fill(shapes[3]);
  const site = Function("helper", "list", "callback", `return helper(list, callback); // ${helper.name}`);
  for (let i = 0; i < 3; i++) site(helper, list, Number);
  %OptimizeMaglevOnNextCall(site);
  for (let i = 0; i < 40000; i++) site(helper, list, Number);
  check((callback, items = list) => site(helper, items, callback));
  %OptimizeFunctionOnNextCall(site);
  check((callback, items = list) => site(helper, items, callback));
}

%NeverOptimizeFunction(split);

let calls = 0;
function total(list, callback) {
  let sum = 0;
  for (let i = 0; i < list.length; i++) sum += list[i].size + callback();
  calls++;
  return sum;
}
split(total, (call) => {
  const before = calls;
  assertSame(160, call(() => 1));
  assertSame(5.5, call(() => 0.5, [shapes[5]]));
  assertSame(before + 2, calls);
  let stack;
  call(() => { stack = new Error().stack; return 0; });
  assertSame(true, /at total \(/.test(stack));
  const hidden = {};
  call(() => { Error.captureStackTrace(hidden, total); return 0; });
  assertSame(false, /at total \(/.test(hidden.stack));
  assertSame(true, /at anonymous|at eval/.test(hidden.stack));
  const spy = function () { seen = spy["cal" + "ler"]; return 0; };
  let seen;
  call(spy);
  assertSame(total, seen);
});

const named = function self(list) { for (let i = 0; i < list.length; i++) calls += list[i].size; return self; };
split(named, (call) => assertSame(named, call()));

function sloppy(list) { for (let i = 0; i < list.length; i++) calls += list[i].size; return arguments.callee; }
split(sloppy, (call) => assertSame(sloppy, call()));

function templated(list) { for (let i = 0; i < list.length; i++) calls += list[i].size; return tag`one`; }
split(templated, (call) => assertSame(templated([]), call()));

function inspected(list, callback) { for (let i = 0; i < list.length; i++) calls += list[i].size; return callback(); }
split(inspected, (call) => assertSame(2, call(() => inspected.arguments.length)));
