// Accesses that are planned from a known shape, and code that several shapes share.
class Base {
  #hidden = 1;
  constructor(x) {
    this.x = x;
    this.total = this.weight() + this.#hidden;
  }
}

const classes = Array.from({ length: 12 }, (_, i) => globalThis.eval(`(class extends Base { weight() { return ${i}; } })`));
for (let i = 0; i < 3; i++) classes.forEach((Class) => new Class(i));

const First = classes[0];
function make(x) {
  const made = new First(x);
  return [made.x, made.total];
}

function optimize(f, argument) {
  for (let i = 0; i < 10; i++) f(argument);
  %OptimizeFunctionOnNextCall(f);
  return f(argument);
}

assertEquals([1, 1], optimize(make, 1));
assertEquals(["text", 1], make("text"));
optimize(make, 1);
First.prototype.weight = () => 41;
assertEquals([1, 42], make(1));
optimize(make, 1);
Object.defineProperty(Base.prototype, "x", { get: () => "inherited", set(_) {} });
assertEquals(["inherited", 42], make(1));

// One slot, but fields of different types.
const siblings = [() => [{ x: 1, a: 0 }], () => [{ x: 0.5, b: 0 }], () => [{ x: "s", c: 0 }]];
assertTiersAgree((o) => (o.x += o.x), siblings, [() => [{ x: 2 ** 30, a: 0 }], () => [{ y: 0, x: 1 }], () => [1]]);

// Closures of one constructor, each with a prototype of its own.
const constructorWith = (prototype) => Object.assign(function () { this.own = 1; }, { prototype });
const constructors = [{ tag: 1 }, { tag: 2 }].map((prototype) => {
  const Made = constructorWith(prototype);
  return () => [Made];
});
assertTiersAgree((Made) => new Made().tag, constructors, [() => [constructorWith(null)], () => [() => 0]]);

const arrays = [Object.freeze, Object.preventExtensions, (list) => Object.assign(list, { length: 2 })];
assertTiersAgree((list) => [list.push(1), list.push(0.5), list], [() => [[]]], arrays.map((change) => () => [change([])]));

const halves = (...pairs) => pairs.map((pair) => () => pair);
const wide = "\u20ac".repeat(8);
const joined = (a, b) => [a + b, (a + b).length, (a + b).charCodeAt(12), a + b === [a, b].join("")];
assertTiersAgree(joined, halves(["abcdefgh", "ijklmnop"]), halves([wide, "ijklmnop"], ["abcdefgh", wide], ["", wide + wide], ["a", "b"]));

// A guard of several shapes, all of them stable, outlasts a call. The callee then takes an object out of its shape.
for (const change of [(o) => delete o.amongFirst, (o) => Object.defineProperty(o, "amongFirst", { get: () => "got" })]) {
  const Base = function () {};
  const objects = ["amongA", "amongB"].map((key) => Object.assign(new Base(), { amongFirst: 1, [key]: 2 }));
  let changes = false;
  const call = (o) => changes && change(o);
  %NeverOptimizeFunction(call);
  const readTwice = Function("o", "call", `const before = o.amongFirst; call(o); return [before, o.amongFirst]; // ${change}`);
  heat(readTwice, (i) => assertEquals([1, 1], readTwice(objects[i % 2], call)));
  changes = true;
  const [before, after] = readTwice(objects[1], call);
  assertEquals([1, objects[1].amongFirst], [before, after]);
  assertTrue(after !== 1);
}

// The kinds on both sides of an array's are no arrays.
assertTiersAgree((value) => Array.isArray(value), [() => [[]], () => [Promise.resolve()], () => [new Error()], () => [new Map()]]);
