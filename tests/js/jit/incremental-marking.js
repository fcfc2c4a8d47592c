// flags: --gc-interval=7 --no-concurrent-recompilation --interrupt-budget=500
// Old cells move between old holders while the marker is part of the way through them, in both tiers.
const COUNT = 5000;
const large = Array.from({ length: COUNT }, (_, id) => ({ id }));
const boxes = Array.from({ length: 500 }, (_, id) => ({ item: { id: COUNT + id } }));
let garbage;

function shuffle(from, to) {
  for (let i = from; i < to; i++) {
    const [box, index] = [boxes[(i * 7) % boxes.length], (i * 2741) % COUNT];
    const item = box.item;
    box.item = large[index];
    large[index] = item;
    if (i % 16 === 0) garbage = { i };
  }
}

shuffle(0, 20000);
const ids = [...large, ...boxes.map((box) => box.item)].map((item) => item.id);
assertSame(COUNT + boxes.length, new Set(ids).size);
