// flags: --turbo-verify
// A builtin iterator's `next` is a leaf, whose result object the caller makes.
function steps(iterator, between) {
  const results = [];
  for (let i = 0; i < 4; i++, between?.()) results.push(iterator.next());
  return results;
}

function check(make, values) {
  const fresh = Function(`return ${steps}`)();
  const expected = [0, 1, 2, 3].map((nth) => ({ value: values[nth], done: nth >= values.length }));
  assertEquals(expected, fresh(...make()));
  %OptimizeFunctionOnNextCall(fresh);
  assertEquals(expected, fresh(...make()));
}

check(() => [new Map([[1, 2], [3, undefined]]).entries()], [[1, 2], [3, undefined]]);
check(() => [new Set([undefined, 1.5]).values()], [undefined, 1.5]);
check(() => ["a\u{1f600}\xe9"[Symbol.iterator]()], ["a", "\u{1f600}", "\xe9"]);
check(() => [Object.assign(Array(3), { 0: 1, 2: 3 }).values()], [1, undefined, 3]);
check(() => [new Float32Array([0.5, 2]).entries()], [[0, 0.5], [1, 2]]);
check(() => {
  const array = [1, 2, 3];
  return [array.keys(), () => array.pop()];
}, [0, 1]);

const isDigit = (c) => c >= "0" && c <= "9";
["5", "x"].forEach(isDigit);
%OptimizeFunctionOnNextCall(isDigit);
assertEquals([true, true, false, false, true, false], ["0", "9", "", "9 ", "0x", "\u0660"].map(isDigit));
assertOptimized(isDigit);
