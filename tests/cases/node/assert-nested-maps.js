// Maps are compared entry by entry, and each pair of values once.
const assert = require('node:assert');
const { isDeepStrictEqual } = require('node:util');

const nested = (depth, leaf) => (depth === 0 ? leaf : new Map([['next', nested(depth - 1, leaf)]]));
console.log(isDeepStrictEqual(nested(100, 1), nested(100, 1)), isDeepStrictEqual(nested(100, 1), nested(100, 2)));

const [first, second] = [{}, {}];
console.log(isDeepStrictEqual(new Map([[first, 1], [second, 2]]), new Map([[first, 2], [second, 1]])));
console.log(isDeepStrictEqual(new Map([[{ a: 1 }, 1], [NaN, 2]]), new Map([[NaN, 2], [{ a: 1 }, 1]])));
console.log(isDeepStrictEqual(new Map([[{ a: 1 }, 1]]), new Map([[{ a: 2 }, 1]])));
console.log(isDeepStrictEqual(new Map([[1, undefined]]), new Map([[2, undefined]])));

try {
  assert.deepStrictEqual([1, 2, 3], [1, 4, 5, 3]);
} catch (error) {
  console.log(error.message);
}
