// flags: --gc-interval=20
// Native code stores a constant with no barrier, so the marker must find it even if the code has been thrown away.
const LENGTH = 3000;
const ROUNDS = 300;

// The marker gets to the far end of a list last.
let list = null;
for (let i = 0; i < LENGTH; i++) list = { next: list, item: { id: i } };
const boxes = Array.from({ length: ROUNDS }, () => ({ item: null }));
boxes.forEach((box) => (box.item = box));

function take(id) {
  let link = list;
  for (let i = LENGTH - 1; i > id; i--) link = link.next;
  const item = link.item;
  link.item = null;
  return item;
}

function move(id) {
  const store = Function("item", `const kept = item; return (box, n) => { box.item = kept; return n + ${id}; };`)(take(id));
  store({ item: null }, 1);
  store({ item: null }, 1);
  %OptimizeFunctionOnNextCall(store);
  store(boxes[id], "an exit");
}

%NeverOptimizeFunction(move);
for (let id = 0; id < ROUNDS; id++) move(id);
boxes.forEach((box, id) => assertSame(id, box.item.id));
