// A long array that is shifted often becomes a queue, which every other operation must still see as an array.
function queueOf(length, item) {
  const queue = Array.from({ length: length + 40 }, (_, i) => item(i - 40));
  for (let i = 0; i < 40; i++) queue.shift();
  return queue;
}

const operations = [
  (a) => [a[0], a[a.length - 1], a[a.length], a.at(-1), 3 in a],
  (a) => [a.indexOf(a[7]), a.includes(undefined), a.slice(2, 5), a.concat(a).length, a.join()],
  (a) => [[...a], Math.max(...a.keys()), Object.keys(a).length, a.map((x) => x), a.toReversed()],
  (a) => (a[5] = 0.5),
  (a) => (a[a.length + 3] = null),
  (a) => a.push(1.5, "s"),
  (a) => a.pop(),
  (a) => a.unshift("s"),
  (a) => a.splice(3, 2, 1),
  (a) => delete a[0] && a.shift(),
  (a) => (a.length = 3),
  (a) => (a.length = 200),
  (a) => a.sort().length,
  (a) => Object.isFrozen(Object.freeze(a)),
  (a) => Object.preventExtensions(a).shift(),
  (a) => Object.defineProperty(a, 1, { get: () => 7 }).shift(),
  (a) => ({ __proto__: a })[4],
  (a) => {
    let count = 0;
    while (a.length > 0) count += a.shift() === undefined ? 0 : 1;
    return count;
  },
];
const outcome = (operation, array) => {
  try {
    return [operation(array), array];
  } catch (error) {
    return error.name;
  }
};
for (const item of [(i) => i, (i) => i + 0.5, (i) => `item ${i}`]) {
  const plain = () => Array.from({ length: 60 }, (_, i) => item(i));
  for (const operation of operations) {
    heat(operation, () => outcome(operation, plain()), 3);
    assertEquals(outcome(operation, plain()), outcome(operation, queueOf(60, item)), `${operation}`);
  }
}

// It keeps its order while it grows, wraps, is read and shrinks.
const queue = [];
let next = 0;
let expected = 0;
function turn(pushes, shifts) {
  for (let i = 0; i < pushes; i++) queue.push({ number: next++ });
  for (let i = 0; i < shifts; i++) assertSame(expected++, queue.shift().number);
  assertSame(next - expected, queue.length);
}
for (let i = 0; i < 600; i++) turn(3, 2);
for (let i = 0; i < 1500; i++) turn(1, 1);
queue.forEach((item, i) => assertSame(expected + i, item.number));
for (let i = 0; i < 600; i++) turn(1, 2);
assertSame(undefined, queue.shift());

// A hole shows what the prototype has.
const holey = queueOf(60, (i) => i);
delete holey[1];
holey.shift();
Array.prototype[0] = "inherited";
assertSame("inherited", holey.shift());
