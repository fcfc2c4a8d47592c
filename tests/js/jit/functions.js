// A function can be given properties, be bound and be asked its name before it has made its own properties.
function label(value) {
  const f = function named(a, b) {};
  f.label = value;
  f.other = [value];
  return f;
}
const describe = (f) => [f.name, f.length, f.label];
heat(label, (i) => describe(label(i)));
heat(describe, (i) => describe(label(i)));
assertEquals(["length", "name", "prototype", "label", "other"], Reflect.ownKeys(label(1)));
for (const [change, expected] of [
  [(f) => f.prototype, ["named", 2, 0.5]],
  [(f) => delete f.name, ["", 2, 0.5]],
  [(f) => Object.defineProperty(f, "length", { value: 7 }), ["named", 7, 0.5]],
  [(f) => Object.defineProperty(f, "label", { get: () => "got" }), ["named", 2, "got"]],
  [(f) => delete f.label, ["named", 2, undefined]],
  [(f) => Object.freeze(f), ["named", 2, 0.5]],
  [(f) => new f(), ["named", 2, 0.5]],
]) {
  const f = label(0.5);
  change(f);
  assertEquals(expected, describe(f), `${change}`);
  assertEquals([0.5], f.other);
}
const crowded = () => {};
for (let i = 0; i < 1100; i++) Object.defineProperty(crowded, `key${i}`, { value: i });
assertEquals(["crowded", 0, 1099], [crowded.name, crowded.key0, crowded.key1099]);

function target(a, b, c) {
  "use strict";
  return [this, a, b, c];
}
const bindAndCall = (i) => target.bind("this", i)(2);
const bindAlone = () => target.bind(null, 1);
heat(bindAndCall, bindAndCall);
heat(bindAlone, bindAlone);
assertEquals(["this", 1, 2, undefined], bindAndCall(1));
assertEquals(["bound target", 2, undefined], describe(bindAlone()));
assertEquals(1, new (bindAlone())()[1]);
Object.defineProperty(target, "name", { value: "renamed" });
assertEquals("bound renamed", bindAlone().name);

const callBound = (f) => f("last");
heat(callBound, (i) => callBound(target.bind(i)));
assertEquals([0, 1, "last", undefined], callBound(target.bind(0, 1)));
assertEquals([0, 1, 2, "last"], callBound(target.bind(0, 1, 2)));
assertEquals([0, 1, 3, "last"], callBound(target.bind(0, 1).bind(2, 3)));
assertThrows(() => callBound(class {}.bind(null)), TypeError);

// A rest array is read from the call's own arguments, until something may have changed it.
%NeverOptimizeFunction(target);
for (const f of [
  (first, ...rest) => [rest.length, rest[0], rest[1]],
  (first, ...rest) => target(...rest),
  (first, ...rest) => [target.apply(first, rest), Reflect.apply(target, first, rest)],
  (first, ...rest) => (first > 1 && rest.reverse(), target(first, ...rest)),
  (first, ...rest) => {
    const copy = [...rest];
    if (first > 1) copy[0] = "changed";
    return [rest[0], copy[0], copy === rest];
  },
]) {
  assertTiersAgree(f, [() => [1, 2, 3]], [() => [], () => [1], () => [2, 0.5, "s", 4, 5]]);
}

// An array with properties is iterated like any, unless they say otherwise.
const tagged = (extra) => Object.assign([1, 2], { tag: 1 }, extra);
const consume = (list) => [[...list], [0, ...list, ...list].length, list.map((x) => x).length, list.slice(1).length];
heat(consume, () => consume(tagged()));
assertEquals([["x"], 3, 2, 1], consume(tagged({ [Symbol.iterator]: () => "x"[Symbol.iterator]() })));
assertEquals([[1, 2], 5, 5, 1], consume(tagged({ constructor: { [Symbol.species]: function () { return Array(5); } } })));

// Each object of a shape has its own accessors.
const withSetter = (set) => Object.defineProperty({}, "x", { set, configurable: true });
function assign(o, value) {
  "use strict";
  o.x = value;
}
let seen;
heat(assign, (i) => assign(withSetter((value) => (seen = value)), i));
assign(withSetter((value) => (seen = -value)), 5);
assertSame(-5, seen);
assertThrows(() => assign(withSetter(undefined), 1), TypeError);

assertTiersAgree((a, b) => Object.is(a, b), [() => [1, 1], () => [{}, "s"]], [() => [0, -0], () => [NaN, NaN], () => [1n, 1n], () => [1, 0.5 * 2]]);
