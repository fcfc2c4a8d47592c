// A date caches its local parts, and native code loads them. A setter must not leave them stale.
function parts(date) {
  return [date.getFullYear(), date.getMonth(), date.getDate(), date.getDay(), date.getHours(), date.getTime() > 0];
}
function aroundSetter(date, hours) {
  const before = date.getHours();
  date.setHours(hours);
  return [before, date.getHours(), date.getDate()];
}
const date = new Date(2024, 1, 29, 13);
for (let k = 0; k < 10; k++) [parts(date), aroundSetter(date, 13)];
%OptimizeFunctionOnNextCall(parts);
%OptimizeFunctionOnNextCall(aroundSetter);
assertEquals([2024, 1, 29, 4, 13, true], parts(date));
assertEquals([13, 12, 1], aroundSetter(date, 36));
assertEquals([2024, 2, 1, 5, 12, true], parts(date));
assertEquals([-1, 11, 31, 5, 12, false], parts(new Date(-1, 11, 31, 12)));
date.setTime(NaN);
assertEquals([NaN, NaN, NaN, NaN, NaN, false], parts(date));
assertThrows(() => parts(Object.create(Date.prototype)), TypeError);

const strangers = [() => [new Date(NaN)], () => [new Date(-8.64e15)], () => [{}], () => [5], () => [new Map()]];
for (const name of ["getMinutes", "getUTCDay", "getUTCFullYear", "valueOf"]) {
  assertTiersAgree(Function("date", `return Date.prototype.${name}.call(date)`), [() => [new Date(1e12)]], strangers);
}

// A conversion skips the calls of the builtins, but not those of their replacements.
const patched = new Date(5);
assertEquals(4, patched - 1);
patched.valueOf = () => 9;
assertEquals(8, patched - 1);
Object.defineProperty(patched, Symbol.toPrimitive, { value: (hint) => hint.length });
assertEquals(5, patched - 1);
assertThrows(() => ({ valueOf: Date.prototype.valueOf }) - 1, TypeError);
