// The legacy properties describe the innermost call of a function, however it was called and however hot it is.
const argumentsOfSum = () => sum.arguments;
function sum(first) {
  first = { n: first.n * 2 };
  let total = 0;
  for (const each of argumentsOfSum()) total += each.n;
  return total;
}
function whoCalls() {
  return whoCalls.caller;
}
function direct() { return whoCalls(); }
function throughCall() { return whoCalls.call(null); }
function throughEval() { return eval('whoCalls()'); }
function strict() { 'use strict'; return whoCalls(); }
function throughBuiltin() { return [0].map(whoCalls)[0]; }
// oxlint-disable-next-line no-caller
const nameless = function () { return arguments.callee.caller; };
function callsNameless() { return nameless(); }

let total = 0;
let wrong = 0;
for (let n = 0; n < 20000; n++) {
  total += sum({ n }) + sum({ n }, { n: 1 }, { n: 2 }) + sum(...[{ n }, { n }]) + sum.call(null, { n }, { n: 5 });
  if (direct() !== direct || throughCall() !== throughCall || callsNameless() !== callsNameless) wrong++;
  if (strict() !== null || throughBuiltin() !== null) wrong++;
}
console.log(total, wrong, throughEval().name, sum.arguments, whoCalls.caller);

function recursive(depth) {
  return depth === 0 ? [recursive.arguments[0], recursive.caller.name, recursive.arguments.callee.name] : recursive(depth - 1);
}
console.log(recursive(3));
for (const restricted of [strict, argumentsOfSum, class {}, direct.bind()]) {
  try {
    console.log(restricted.caller);
  } catch (error) {
    console.log(error.name);
  }
}
