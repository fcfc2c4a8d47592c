// flags: --turbo-verify
// A spread of an array that inlined code has made becomes an ordinary call, for as long as its length is the same.
class Base {
  constructor(...all) { this.all = all; }
}
class Middle extends Base {}
class Leaf extends Middle {
  constructor(change, ...rest) {
    change(rest);
    super(...rest);
  }
}
let action = null;
const change = (rest) => action?.(rest);
const make = () => new Leaf(change, 1, "b").all;

for (const [next, expected] of [
  [(rest) => (rest[0] = 1.5), [1.5, "b"]],
  [(rest) => rest.push(3), [1, "b", 3]],
  [(rest) => delete rest[0], [undefined, "b"]],
  [(rest) => Object.defineProperty(rest, 0, { get: () => rest.pop() }), ["b"]],
  [(rest) => (rest[Symbol.iterator] = () => "xy"[Symbol.iterator]()), ["x", "y"]],
]) {
  action = null;
  for (let i = 0; i < 20; i++) make();
  %OptimizeFunctionOnNextCall(make);
  assertEquals([1, "b"], make());
  assertOptimized(make);
  action = next;
  assertEquals(expected, make());
}

const kinds = (value) => [value instanceof Middle, value instanceof Error, value instanceof Array];
kinds([]);
%OptimizeFunctionOnNextCall(kinds);
assertEquals([[true, false, false], [false, true, false], [false, false, false]], [new Middle(), new TypeError(), 1].map(kinds));
assertOptimized(kinds);
Object.defineProperty(Base, Symbol.hasInstance, { value: () => true });
assertEquals([true, false, true], kinds([]));
