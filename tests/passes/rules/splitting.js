const things = Array.from({ length: 12 }, (_, i) => ({ [`own${i}`]: i, size: i }));

function sum(list) { let total = 0; for (let i = 0; i < list.length; i++) total += list[i].size; return total; }
const selfAware = function self(list) { let total = 0; for (const thing of list) total += thing.size; return self && total; };

/** Gives `f` one shape for so many calls in quick code, after its helper has seen them all. */
function work(f, helper, calls) {
  const list = Array(20).fill(things[1]);
  for (let i = 0; i < 20000; i++) helper(things);
  for (let i = 0; i < 3; i++) f(list);
  %OptimizeMaglevOnNextCall(f);
  for (let i = 0; i < calls; i++) f(list);
  %OptimizeFunctionOnNextCall(f);
  assertEquals([20, 66], [f(list), f(things)]);
}

%NeverOptimizeFunction(work);

// counts 1 twins called
// leaves 0 CachedLoad
function busyCaller(list) { return sum(list); }
work(busyCaller, sum, 60000);

// counts 0 twins called
function idleCaller(list) { return sum(list); }
work(idleCaller, sum, 10);

// counts 0 twins called
function helperNamesItself(list) { return selfAware(list); }
work(helperNamesItself, selfAware, 60000);
