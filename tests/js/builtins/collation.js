// The expected order is that of Unicode's root collation.
const sorted = (words) => words.split(" ").sort((a, b) => a.localeCompare(b)).join(" ");
assertEquals("_ - ~ 1 10 9 a A \xe1 ab b \u03b1", sorted("b \u03b1 A 9 ~ ab \xe1 10 - a _ 1"));
assertEquals(0, "\xe9".localeCompare("e\u0301"));
