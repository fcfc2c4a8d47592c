// In each scene a list grows at its tail, and only a path that was not taken could read one of its early nodes.
// flags: --expose-gc --no-concurrent-recompilation
const NODES = 2_000_000;
const LIMIT = 12e6;

const fresh = () => ({ next: null });
const append = (node) => (node.next = fresh());
let peak = 0;
// It is called from early on, so that native code has no reason to exit for it.
function measure() {
  gc();
  peak = Math.max(peak, process.memoryUsage().heapUsed);
}
function report(scene) {
  console.log(scene, peak < LIMIT);
  peak = 0;
}

function* nodes() {
  for (let last = fresh(); ; ) yield (last = append(last));
}

// The loop's first round is built apart from the others, and its way out comes after them.
function consume() {
  let count = 0;
  for (const node of nodes()) {
    if (count++ % (NODES / 8) === 0) measure();
    if (count > NODES || node.next) break;
  }
}

function branch(count) {
  const first = fresh();
  let last = append(first);
  if (count > 0) {
    for (let i = 1; i <= count; i++) {
      last = append(last);
      if (i % (NODES / 8) === 0) measure();
    }
    return null;
  }
  return first;
}

consume();
report('a loop over a generator');
branch(0);
branch(NODES / 8);
for (let i = 0; i < 500_000; i++) branch(i % 2);
branch(NODES);
report('a value for the other branch');
