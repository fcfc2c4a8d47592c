// Code takes a captured variable for a constant until it is reassigned, whoever does that, in whichever tier.
// Variables whose contexts have one size share their fate, so each case gets a size of its own.
let cases = 0;
function inOwnContext(parameters, body, ...values) {
  const padding = Array.from({ length: 20 + 8 * cases++ }, (_, i) => `pad${i}`).join();
  return Function(parameters, `var ${padding}; (() => [${padding}]); ${body}`)(...values);
}
const PAIR = "var value; return [() => value, (to) => { value = to; }, () => { value = 0; }];";

function readerSees(read, before, change, after) {
  heat(read, () => assertSame(before, read()), 5);
  change();
  assertSame(after, read());
}

for (const next of [2, undefined, "text"]) {
  const [read, write] = inOwnContext("", PAIR);
  write(1);
  readerSees(read, 1, () => write(next), next);
}

// The writer has native code that has only ever initialized.
for (const optimize of [(f) => %OptimizeMaglevOnNextCall(f), (f) => %OptimizeFunctionOnNextCall(f)]) {
  const [read, write] = inOwnContext("", PAIR);
  write(undefined);
  optimize(write);
  write(1);
  readerSees(read, 1, () => write(2), 2);
}

// The reader is running.
{
  const sum = inOwnContext(
    "",
    `var step; const set = (to) => { step = to; }, reset = () => { step = 0; };
    set(1);
    return (at) => { let total = 0; for (let i = 0; i < 10; i++) { if (i === at) set(100); total += step; } return total; };`,
  );
  heat(sum, () => assertSame(10, sum(-1)), 5);
  assertSame(505, sum(5));
}

// Through `arguments`, and through `eval`.
for (const write of ["(to) => { all[0] = to; }", "(to) => eval('value = to')"]) {
  const [read, change] = inOwnContext("value", `const all = arguments; return [() => value, ${write}];`, 1);
  readerSees(read, 1, () => change(2), 2);
}
