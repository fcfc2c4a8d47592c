// flags: --interrupt-budget=1000 --no-concurrent-recompilation

// Each kind of function is entered at a loop, and leaves its native code in each way that it can. Three rounds give the
// way out its feedback, so that the later ones take it with no deoptimization.
const LOOP = "for (let i = 0; i < 3000; i++) sum += i & 1;";
const inRounds = (leave) => `let sum = 0; for (let round = 0; round < 3; round++) { ${LOOP} ${leave} } return sum;`;

async function outcome(f) {
  const seen = [];
  try {
    const result = await f(seen);
    if (typeof result === "object") for await (const item of result) seen.push(item);
    else seen.push(result);
  } catch (error) {
    seen.push(`threw ${error}`);
  }
  return seen;
}

const ALL_ROUNDS = [1500, 3000, 4500];
const PLAIN = ["function", "async function"];
const GENERATORS = ["function*", "async function*"];
const CASES = [
  [PLAIN, "", [4500]],
  [PLAIN, "if (round) return sum;", [3000]],
  [[...PLAIN, ...GENERATORS], "if (round) throw sum;", ["threw 3000"]],
  [GENERATORS, "yield sum;", ALL_ROUNDS],
  [GENERATORS, "yield* [sum];", ALL_ROUNDS],
  [GENERATORS, "try { if (round) return sum; } finally { yield sum; }", [1500, 3000]],
  [["async function"], "seen.push(await sum);", [...ALL_ROUNDS, 4500]],
  [["async function*"], "seen.push(await sum);", ALL_ROUNDS],
  [["async function*"], "try { await Promise.reject(sum); } catch (error) { yield error; }", ALL_ROUNDS],
  [["async function*"], "for await (const item of [sum]) yield item;", ALL_ROUNDS],
  [["async function*"], "await using held = { async [Symbol.asyncDispose]() { seen.push(sum); } };", ALL_ROUNDS],
];

asyncTest(async () => {
  for (const [kinds, leave, expected] of CASES) {
    for (const kind of kinds) {
      const f = globalThis.eval(`(${kind} (seen) { ${inRounds(leave)} })`);
      for (let call = 0; call < 3; call++) assertEquals(expected, await outcome(f), `${kind}: ${leave}`);
    }
  }
});
