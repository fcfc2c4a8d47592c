// Times one operation of a file such as those of benchmarks/wide. It prints the sum of the first results, by which engines
// are compared, and reports as each iteration the time that a million calls would take.
/* global upshiftLab */
(async () => {
  const CHECKED_CALLS = 64;
  const WARM_UP_MS = 100;
  const SPELL_MS = 10;
  const { file, name, now } = upshiftLab;
  const operation = require(file)[name]();

  function repeat(count) {
    let sum = 0;
    for (let call = 0; call < count; call++) sum += operation(call & 0xfffff);
    return sum;
  }

  async function repeatInTurn(count) {
    let sum = 0;
    for (let call = 0; call < count; call++) sum += await operation(call & 0xfffff);
    return sum;
  }

  const first = operation(0);
  const spell = first instanceof Promise ? repeatInTurn : repeat;
  const sum = (await first) + (await spell(CHECKED_CALLS));
  if (!Number.isFinite(sum)) throw new TypeError(`${name} gives ${sum}, which is no finite number`);
  console.log(sum);

  let count = 1;
  for (const end = now() + WARM_UP_MS; now() < end; ) {
    const start = now();
    upshiftLab.sum = await spell(count);
    if (now() - start < SPELL_MS / 2) count *= 2;
  }
  for (let iteration = 0; iteration < (upshiftLab.iterations ?? 5); iteration++) {
    const start = now();
    upshiftLab.sum = await spell(count);
    upshiftLab.lap(start, 1e6 / count);
  }
  upshiftLab.report();
  // An operation may have left a server or a thread.
  process.exit(0);
})();
