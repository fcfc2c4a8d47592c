function aliased(a, b) {
  arguments[0] = 10;
  b = 20;
  return [a, arguments[1], arguments.length];
}
assertEquals([10, 20, 2], aliased(1, 2));
assertEquals([10, undefined, 1], aliased(1), "a parameter without an argument is not mapped");

function strict(a) {
  "use strict";
  arguments[0] = 10;
  return a;
}
assertEquals(1, strict(1));

function forwarded(a, b) {
  a = "changed";
  return [Array.of.apply(null, arguments), [...arguments], Array.prototype.slice.call(arguments), Object.keys(arguments), b];
}
const all = ["changed", 2, 3];
assertEquals([all, all, all, ["0", "1", "2"], 2], forwarded(1, 2, 3));

function unmapped(a, b, c) {
  delete arguments[0];
  arguments[0] = "new";
  Object.defineProperty(arguments, 1, { value: "fixed", writable: false });
  const seen = b;
  b = "later";
  Object.defineProperty(arguments, 2, { enumerable: false });
  c = "hidden";
  return [a, seen, arguments[1], arguments[2], Object.keys(arguments)];
}
assertEquals([1, "fixed", "fixed", "hidden", ["0", "1"]], unmapped(1, 2, 3));

function frozen(a) {
  Object.freeze(arguments);
  a = 2;
  return arguments[0];
}
assertEquals(1, frozen(1));

// One site meets mapped and unmapped objects.
function sum(list) {
  let total = 0;
  for (let i = 0; i < 3; i++) total += list[i] ?? 100;
  return total;
}
function plain() {
  return sum(arguments);
}
function mapped(a) {
  a += 10;
  return sum(arguments);
}
for (let i = 0; i < 200; i++) assertEquals([103, 113], [plain(1, 2), mapped(1, 2)]);
