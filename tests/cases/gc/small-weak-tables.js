// Weak tables of every small size, as they move, grow, lose keys and shrink again.
const keys = Array.from({ length: 6 }, (_, id) => ({ id }));
const tables = Array.from({ length: 40 }, () => ({ weak: new WeakMap(), model: new Map() }));
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;

let mismatches = 0;
let found = 0;
for (let step = 0; step < 20000; step++) {
  const index = random(tables.length);
  const { weak, model } = tables[index];
  const key = keys[random(1 + (index % keys.length))];
  const action = random(20);
  if (action < 8) {
    weak.set(key, { step, padding: new Array(100) });
    model.set(key, step);
  } else if (action < 16) {
    if (weak.delete(key) !== model.delete(key)) mismatches++;
  } else if (action < 18) {
    weak.set({}, { step });
  } else if (action === 18) {
    keys[key.id] = { id: key.id };
  } else {
    tables[index] = { weak: new WeakMap(), model: new Map() };
  }
  for (const each of keys) {
    if (weak.get(each)?.step !== model.get(each)) mismatches++;
    if (weak.has(each)) found++;
  }
}
console.log(mismatches, found);
