// More values than there are registers: some wait through the loops, some are read there, and some change in each round.
function crowded(count, isFloat) {
  const each = (text) => Array.from({ length: count }, (_, i) => text(i)).join("");
  const wrap = (text) => (isFloat ? `(${text}) * 0.5` : `(${text}) | 0`);
  return new Function("seed", "steps", "call", `
    ${each((i) => `const waits${i} = seed + ${i}, read${i} = seed * ${i + 1}; let changes${i} = seed - ${i};`)}
    for (let round = 0; round < 3; round++) {
      if (call) call();
      for (let k = 0; k < steps.length; k++) {
        ${each((i) => `changes${i} = ${wrap(`changes${(i + 1) % count} + read${i} + steps[k]`)};`)}
      }
      for (let k = 0; k < steps.length; k++) changes0 = ${wrap(`changes0 + read${count - 1} + steps[k]`)};
    }
    return [${each((i) => `waits${i}, changes${i},`)}];`);
}

function sink() {}
%NeverOptimizeFunction(sink);

for (const count of [3, 6, 12, 40]) {
  for (const seed of [3, 3.5]) {
    const warm = [() => [seed, [1, 2, 3], null], () => [seed, [4, 5], sink]];
    assertTiersAgree(crowded(count, seed !== 3), warm, [() => [seed, [1, 2, "3", 4], sink]]);
  }
}
