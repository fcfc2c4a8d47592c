// The expected orders are those of Unicode's root collation.
const sorted = (words, options) => words.split(" ").sort((a, b) => a.localeCompare(b, undefined, options)).join(" ");
assertEquals("_ - ~ 1 10 9 a A \xe1 ab b \u03b1", sorted("b \u03b1 A 9 ~ ab \xe1 10 - a _ 1"));
assertEquals("v1 v9 v10", sorted("v10 v9 v1", { numeric: true }));
assertEquals("A a", sorted("a A", { caseFirst: "upper" }));
assertEquals([0, 0, 1], ["base", "accent", "case"].map((sensitivity) => "A".localeCompare("a", "en", { sensitivity })));
assertEquals(0, "\xe9".localeCompare("e\u0301"));
assertThrows(() => "a".localeCompare("b", "en", { sensitivity: "none" }), RangeError);
