// A literal that begins with a spread may share its source's shape, but nothing else.
const wide = Object.fromEntries([..."abcdefghij"].map((key, index) => [key, index]));
const keyed = new Map([[wide, 1]]);
const copy = { ...wide, j: "new" };
assertEquals({ ...{}, ...wide, j: "new" }, copy);
assertEquals([9, false], [wide.j, keyed.has(copy)]);

const frozen = { ...Object.freeze({ a: 1 }), b: 2 };
assertEquals({ value: 1, writable: true, enumerable: true, configurable: true }, Object.getOwnPropertyDescriptor(frozen, "a"));
assertEquals({ a: 1, b: 2 }, { ...Object.preventExtensions({ a: 1 }), b: 2 });
assertEquals({ a: 1 }, { ...Object.defineProperty({ a: 1 }, "hidden", { value: 2 }) });
assertEquals(3, Object.getOwnPropertyDescriptor({ ...{ get a() { return 3; } } }, "a").value);
assertEquals({ 0: "x", a: 1 }, { ...{ 0: "x", a: 1 } });
assertSame(Object.prototype, Object.getPrototypeOf({ ...Object.create({ inherited: 1 }) }));

class Stamp extends function (target) { return target; } {
  #mark = 1;
  static isOn(object) { return #mark in object; }
}
const stamped = new Stamp({ a: 1 });
assertEquals([true, false], [stamped, { ...stamped }].map(Stamp.isOn));
