// Calls with several targets, and what else a call's result is tested for.
class Circle { area(scale) { return 3 * scale; } }
class Square { area(scale) { return 4 * scale; } }
class Broken { area(scale) { if (scale > 5) throw new RangeError("large"); return scale; } }
const shapes = [new Circle(), new Square(), new Broken()];
const each = (...rest) => shapes.map((shape) => () => [shape, ...rest]);

// The method's paths are not joined before the call, so an exit or a throw must find the right callee.
assertTiersAgree((shape, scale) => shape.area(scale), each(2), [...each(1.5), ...each(9), ...each("a")]);
assertTiersAgree((shape, scale) => { try { return shape.area(scale); } catch { return shape; } }, [...each(2), ...each(9)], each(1.5));
assertTiersAgree((shape, scale) => { const { area } = shape; return [area(scale), area]; }, each(2), each(1.5));
assertTiersAgree((shape) => { const { area } = shape; return area(area); }, each(), each());

// Quick code samples the function of a `call`.
{
  const invoke = (f, x) => f.call(x, x);
  const functions = [function () { return this + 1; }, (x) => x * 2];
  invoke(functions[0], 0);
  %OptimizeMaglevOnNextCall(invoke);
  heat(invoke, (i) => assertSame(i % 2 ? 2 * i : i + 1, invoke(functions[i % 2], i)), 200);
  assertSame(3, invoke(Math.abs, -3));
  assertThrows(() => invoke({}, 1), TypeError);
}

const values = [1, 1.5, "a", {}, [], null, undefined, true, 1n, Symbol.iterator, Math.abs, new Proxy([], {}), new Proxy({}, {})];
const inputs = values.map((value) => () => [value]);
assertTiersAgree((x) => typeof x, inputs);
assertTiersAgree((x) => { const type = typeof x; return [type === "object", "bigint" === type, type === "other"]; }, inputs);
assertTiersAgree((x) => (Array.isArray(x) ? 1 : 0), inputs);

// An empty array takes the kind of its first element.
assertTiersAgree((x) => { const array = []; array.push(x); array.push(2); return array; }, inputs);
assertTiersAgree((array, x) => { array[0] = x; return array; }, [() => [[], 1.5], () => [[], "a"]], [() => [Object.freeze([]), 1]]);

assertTiersAgree((x) => [x * 1, x / 1, x / 4, x / -0.5, x / 3, x / 2 ** -1074, x / 2 ** 1023], [() => [0.1]], [-0, NaN, 5e-324, 1e308].map((x) => () => [x]));

// A store spares only the loads of other objects.
{
  const first = { x: 0 };
  const second = { x: 0 };
  const f = (o, value) => { first.x = 1; second.x = 2; const fresh = { x: 3 }; o.x = value; fresh.x = 4; return [first.x, second.x, o.x, fresh]; };
  heat(f, () => assertEquals([1, 2, 7, { x: 4 }], f({ x: 0 }, 7)), 5);
  assertEquals([7, 2, 7, { x: 4 }], f(first, 7));
}

// A whole double fits a field of int32s, but -0 does not.
assertTiersAgree((x) => { const o = { whole: 1 }; o.whole = x; return o.whole; }, [() => [2]], [4.5 * 2, 9, -0, 0.5].map((x) => () => [new Float64Array([x])[0]]));
