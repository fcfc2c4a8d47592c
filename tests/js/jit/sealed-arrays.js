// Sealed and frozen arrays keep a dense store, which no fast path may change.
"use strict";
const changes = {
  store: (a) => (a[1] = 9),
  append: (a) => (a[a.length] = 9),
  push: (a) => a.push(9),
  pushMany: (a) => a.push(7, 8, 9),
  pop: (a) => a.pop(),
  shift: (a) => a.shift(),
  unshift: (a) => a.unshift(9),
  truncate: (a) => (a.length = 1),
  remove: (a) => delete a[1],
  fill: (a) => a.fill(9),
  reverse: (a) => a.reverse(),
  sort: (a) => a.sort((x, y) => y - x),
  name: (a) => (a.name = 9),
};
const allowedIfSealed = { store: [1, 9, 3], fill: [9, 9, 9], reverse: [3, 2, 1], sort: [3, 2, 1] };
for (const [name, change] of Object.entries(changes)) {
  heat(change, () => change([1, 2, 3]));
  const frozen = Object.freeze([1, 2, 3]);
  assertThrows(() => change(frozen), TypeError);
  assertEquals([1, 2, 3], frozen, name);
  assertTrue(Object.isFrozen(frozen), name);

  const sealed = Object.seal([1, 2, 3]);
  if (name in allowedIfSealed) {
    heat(change, () => change(Object.seal([1, 2, 3])));
    change(sealed);
    assertEquals(allowedIfSealed[name], sealed);
    assertThrows(() => change(Object.freeze(sealed)), TypeError);
  } else {
    assertThrows(() => change(sealed), TypeError);
    assertEquals(3, sealed.length, name);
  }
}

const read = (a, i) => [a[i], a.at(i), i in a, [...a], a.includes(undefined), a.slice(1)];
heat(read, (i) => read(Object.freeze([1, 2]), i & 1));
assertEquals([undefined, undefined, false, [0.5, undefined], true, [,]], read(Object.freeze([0.5, ,]), 1));
assertEquals([undefined, undefined, false, [], false, []], read(Object.freeze([]), 0));
assertFalse(Object.isSealed(read(Object.freeze([1, 2]), 0)[5]));

// A hole stays one, and the elements may widen.
const holey = Object.seal([1, , 3]);
assertThrows(() => changes.store(holey), TypeError);
holey[0] = 0.5;
holey[2] = "s";
assertEquals([0.5, , "s"], holey);

const one = Object.seal([1, 2]);
Object.defineProperty(one, 0, { writable: false });
one[1] = 5;
assertEquals({ value: 1, writable: false, enumerable: true, configurable: false }, Object.getOwnPropertyDescriptor(one, 0));
assertEquals({ value: 5, writable: true, enumerable: true, configurable: false }, Object.getOwnPropertyDescriptor(one, 1));
assertTrue(Object.isSealed(one));
assertFalse(Object.isFrozen(one));
one.length = 4;
assertEquals([1, 5, , ,], one);

// The empty store is shared, and stays an ordinary one.
Object.freeze([]);
assertEquals([1], changes.push([]) === 1 && [1]);

// A frozen shape shares its fields with the one that it came from.
class Counter {
  #count = 0;
  step = 1;
  add(value) {
    return (this.#count += value);
  }
}
const counter = Object.freeze(new Counter());
const add = (value) => counter.add(value);
heat(add, () => add(1));
assertEquals(120.5, add(0.5));
assertThrows(() => (counter.step = 2), TypeError);
