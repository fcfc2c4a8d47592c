// flags: --expose-gc
// A key that is joined from two names is cached by their addresses, which other names get once those have died.
const names = ["LongIdentifierNodeName", "AnotherLongNodeTypeName", "ThirdVeryLongNodeName"];
const visitor = Object.fromEntries(names.map((name) => [`visit${name}`, name]));
const visit = (target, name) => target["visit" + name];

for (let round = 0; round < 20; round++) {
  for (let i = 0; i < 30; i++) {
    assertSame(names[i % 3], visit(visitor, names[i % 3]));
    const [fresh] = Object.keys({ [`aFreshInternedName${round}_${i}`]: 0 });
    assertSame(undefined, visit(visitor, fresh));
    assertSame(i, visit({ [["visit", fresh].join("")]: i }, fresh));
  }
  gc();
}
