// Each number of arguments reaches each kind of callee, from native code and from Rust, through whichever adaptor it takes.
const boxed = (n) => Array.from({ length: n }, (_, i) => ({ i }));
const read = (...values) => {
  // Under --gc-interval, the arguments must outlive this.
  boxed(4);
  return values.map((value) => value?.i);
};
function interpreted(a, b, c, d) {
  return read(a, b, c, d);
}
%NeverOptimizeFunction(interpreted);
function Constructed(a, b, c) {
  this.seen = new.target === Constructed && read(a, b, c);
}

const fixed = (width) => (count) => Array.from({ length: width }, (_, i) => (i < count ? i : undefined));
const all = (count) => fixed(count)(count);
const callees = [
  [(a) => read(a), fixed(1)],
  [(a, b, c) => read(a, b, c), fixed(3)],
  [(a, b, c, d) => read(a, b, c, d), fixed(4)],
  [(a, b, c, _unread) => read(a, b, c), fixed(3)],
  [interpreted, fixed(4)],
  [function () { return read(...arguments); }, all],
  [(...rest) => read(...rest), all],
  [read.bind(null), all],
  [new Proxy(read, {}), all],
];

for (let count = 0; count <= 5; count++) {
  const list = Array.from({ length: count }, (_, i) => `{ i: ${i} }`).join();
  const call = Function("f", `return f(${list});`);
  const construct = Function("F", `return new F(${list});`);
  for (let round = 0; round < 3; round++) {
    for (const [callee, expected] of callees) {
      assertEquals(expected(count), call(callee), `${count} to ${callee.name}`);
      assertEquals(expected(count), Reflect.apply(callee, undefined, boxed(count)));
    }
    assertEquals(all(count), read(...call(Array.of)));
    assertEquals(fixed(3)(count), construct(Constructed).seen);
    construct(Object);
    for (const f of [call, construct, Constructed, ...callees.slice(0, 4).map(([callee]) => callee)]) {
      if (round === 0) %OptimizeMaglevOnNextCall(f);
      else %OptimizeFunctionOnNextCall(f);
    }
  }
}
