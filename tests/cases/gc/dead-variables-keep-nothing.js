// In each scene a list grows at its tail without end, and no code can read its first node any more.
// flags: --expose-gc
const NODES = 1_000_000;
const LIMIT = 12e6;

const fresh = () => ({ next: null });
const append = (node) => (node.next = fresh());
function report(scene) {
  gc();
  console.log(scene, process.memoryUsage().heapUsed < LIMIT);
}

function local() {
  const first = fresh();
  let last = append(first);
  for (let i = 0; i < NODES; i++) last = append(last);
  report('a local variable');
}

function* suspended() {
  const first = fresh();
  let last = append(first);
  for (;;) yield (last = append(last));
}

function* running() {
  let last = fresh();
  yield;
  for (let i = 0; i < NODES; i++) last = append(last);
  report('a running generator');
}

async function awaiting() {
  const first = fresh();
  let last = await append(first);
  for (let i = 0; i < NODES; i++) last = await append(last);
  report('an async loop');
}

function neighbour() {
  let last = fresh();
  const step = () => {
    for (let i = 0; i < NODES; i++) last = append(last);
    report('the cell before a closure');
  };
  Reflect.apply(step, undefined, []);
}

function tasks(left, last) {
  for (let i = 0; i < NODES / 100; i++) last = append(last);
  if (left > 0) setImmediate(tasks, left - 1, last);
  else report('a chain of tasks');
}

local();
const generator = suspended();
for (let i = 0; i < NODES; i++) generator.next();
report('a suspended generator');
generator.return();
Array.from(running());
neighbour();
neighbour();
awaiting().then(() => tasks(100, fresh()));
