// Cells that are cut from one piece of memory are whole when a collection or an exit comes between their neighbours.
function tree(a, b, text) {
  const left = { value: a, list: [a, b] };
  const sum = a + b;
  const right = { value: sum, left, text: text + text };
  return { left, right, unit: right.text.charCodeAt(0), more: [[a], [b]] };
}

const kept = [];
for (let i = 0; i < 30000; i++) {
  if (i === 100) %OptimizeFunctionOnNextCall(tree);
  kept.push(tree(i, i === 20000 ? 2 ** 31 - 1 : 1, "0123456789abcdef"));
}
kept.forEach(({ left, right, unit, more }, i) => {
  const b = i === 20000 ? 2 ** 31 - 1 : 1;
  assertSame(left, right.left);
  assertSame(`${i},${i},${b},${i + b},48,${i},${b}`, [left.value, left.list, right.value, unit, more].join());
});
