// The arrays of a long literal share its elements until they are changed, and no change may show in another.
const literals = [
  "[3, 1, 4, 1, 5, 9, 2, 6, 5]",
  "[3, 1.5, 4, 1, 5, 9, 2, 6, 5]",
  "['c', null, 'a', true, 5, 9, 2, 6, 5]",
  "[3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4]",
];

const operations = [
  "[a[0], a[a.length - 1], a[a.length], a.at(-1), 3 in a, a.includes(9), a.slice(2, 5), a.concat(a), a.join()]",
  "[[...a], [0, ...a], Math.max(...a), Math.max.apply(null, a), Object.keys(a), a.map((x) => x), Int8Array.from(a)]",
  "[Object.isFrozen(a), Object.isSealed(a), Object.getOwnPropertyDescriptor(a, 0), Object.getOwnPropertyDescriptor(a, 'length')]",
  "a[5] = 7",
  "a[5] = 0.5",
  "a['5'] = {}",
  "a[a.length] = 7",
  "a[a.length + 3] = null",
  "a.push(7)",
  "a.push(7, 8)",
  "a.pop()",
  "a.shift()",
  "a.unshift(7)",
  "a.splice(3, 2, 1)",
  "delete a[0]",
  "a.length = 3",
  "a.length = 200",
  "a.sort()",
  "a.reverse()",
  "a.fill(0)",
  "a.copyWithin(0, 3)",
  "Object.assign(a, [7])",
  "Reflect.set(a, 1, 7)",
  "Object.isFrozen(Object.freeze(a))",
  "Object.seal(a)[1] = 7",
  "Object.preventExtensions(a)[1] = 7",
  "Object.defineProperty(a, 1, { value: 7 })",
  "Object.defineProperty(a, 'length', { writable: false })[1] = 7",
];

let count = 0;
for (const literal of literals) {
  for (const operation of operations) {
    // Each text is new, so that no literal has been retired yet.
    const make = new Function(`return ${literal} // ${count++}`);
    const change = new Function("a", `return ${operation} // ${count++}`);
    const plain = () => new Function(`return Array.of(${literal.slice(1, -1)})`)();
    for (let i = 0; i < 3; i++) change(plain());
    const arrays = [make(), make()];
    %OptimizeFunctionOnNextCall(make);
    arrays.push(make(), make());
    %OptimizeFunctionOnNextCall(change);
    change(plain());
    for (const array of arrays) {
      assertEquals(plain(), array, operation);
      const expected = plain();
      assertEquals(change(expected), change(array), operation);
      assertEquals(expected, array, operation);
      assertEquals(plain(), make(), operation);
    }
  }
}

const spreadAfter = (rest) => Math.max(1, 2, 3, 4, 5, 6, 7, 8, 9, ...rest, ...rest);
assertEquals([9, 10, 9], [[], [10], []].map(spreadAfter));
