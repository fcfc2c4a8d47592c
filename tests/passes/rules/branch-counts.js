/** Quick code counts while it runs `usual`. The `rare` input has run before, so it has feedback. */
function count(f, usual, rare) {
  const expected = [f(rare), f(usual[0])];
  %OptimizeMaglevOnNextCall(f);
  for (let i = 0; i < 60; i++) f(usual[i % usual.length]);
  %OptimizeFunctionOnNextCall(f);
  assertEquals(expected, [f(rare), f(usual[0])]);
}

// counts 1 rare branches
// adds 3 cold
function rareSign(a) { return a < 0 ? -a : a + 1; }
count(rareSign, [1], -1);

// counts 0 rare branches
function evenOdds(a) { return a < 0 ? -a : a + 1; }
count(evenOdds, [1, -1], -1);

// keeps 0 cold
function afterLoop(n) { let sum = 0; for (let i = 0; i < n; i++) sum ^= i; return sum; }
count(afterLoop, [20], 20);
