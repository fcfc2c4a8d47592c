// flags: --verify-heap --no-concurrent-recompilation --max-semi-space-size=1 --max-old-space-size=16
// Sites are tenured, lapse and are tenured again under code that stays, while the old generation is being marked.

class Pair {
  constructor(label, weak) {
    this.label = label;
    this.weak = weak;
  }
}

const SIZE = 8000;
const ring = new Array(SIZE).fill(null);
const notes = new WeakMap();
const byIndex = new Map();

// The literals are cut from one piece of memory, and the string that they hold is young.
function make(i) {
  const label = i.toString(7);
  return { index: i, list: [i, label], pair: new Pair(label, { index: i }) };
}

function check(item) {
  const label = item.index.toString(7);
  assertTrue(item.list[0] === item.index && item.list[1] === label && item.pair.label === label);
  if (item.index % 16 === 0) {
    assertSame(item.index, notes.get(item.pair.weak).index);
    assertSame(item.pair, byIndex.get(item.index % SIZE));
  }
}

function keep(i) {
  const item = make(i);
  if (i >= SIZE) check(ring[i % SIZE]);
  ring[i % SIZE] = item;
  if (i % 16 === 0) {
    notes.set(item.pair.weak, { index: i });
    byIndex.set(i % SIZE, item.pair);
  }
}

for (let i = 0; i < 20 * SIZE; i++) keep(i);
ring.forEach(check);
assertOptimized(keep);

// Now the same sites make objects that die at once.
for (let i = 1; i < 8 * SIZE; i += 2) check(make(i));
ring.forEach(check);
