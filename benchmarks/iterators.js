// Lazy pipelines: generators, a hand-written iterator, iterator helpers, spreading and destructuring.
"use strict";
const { benchmark, mix, seeded } = require("./harness.js");

function range(start, end) {
  return {
    [Symbol.iterator]() {
      let value = start;
      return { next: () => (value < end ? { value: value++, done: false } : { value: undefined, done: true }) };
    },
  };
}

function insert(tree, key) {
  if (tree === null) return { key, left: null, right: null };
  if (key < tree.key) tree.left = insert(tree.left, key);
  else if (key > tree.key) tree.right = insert(tree.right, key);
  return tree;
}

function* inOrder(tree) {
  if (tree === null) return;
  yield* inOrder(tree.left);
  yield tree.key;
  yield* inOrder(tree.right);
}

function* pairs(items) {
  let previous;
  for (const item of items) {
    if (previous !== undefined) yield [previous, item];
    previous = item;
  }
}

function* collatz(n) {
  for (; n !== 1; n = n % 2 === 0 ? n / 2 : 3 * n + 1) yield n;
}

benchmark({ name: "iterators", rounds: 30, expected: -512040762 }, () => {
  const next = seeded(3);
  const tree = Array.from(range(0, 5000), () => next(100000)).reduce(insert, null);
  let digest = 0;
  for (const [low, high] of pairs(inOrder(tree))) digest = mix(digest, high - low);
  for (const start of range(2, 1500)) digest = mix(digest, Math.max(...collatz(start)));
  return inOrder(tree)
    .filter((key) => key % 3 !== 0)
    .flatMap((key) => range(key, key + 8))
    .map((value) => value * 7)
    .drop(10)
    .take(25000)
    .reduce(mix, digest);
});
