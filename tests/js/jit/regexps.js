// The methods that optimized code calls as leaves: each is warmed, and then meets what it did not expect.
const at = (regexp, lastIndex) => Object.assign(regexp, { lastIndex });
const manyNames = Array.from({ length: 40 }, (_, i) => `(?<n${i}>a)?`).join("");
const usual = [() => [/a(b)?/, "cab ac"], () => [/a(b)?/g, "cab ac"], () => [/a/, "none"]];
const unusual = [
  () => [at(/a/g, 2), "cab ac"],
  () => [at(/a/y, 1), "cab ac"],
  () => [at(/a/gy, 0), "aab"],
  () => [at(/a/g, 7), "cab ac"],
  () => [at(/a/g, -1), "cab ac"],
  () => [at(/a/g, 1.5), "cab ac"],
  () => [at(/a/, -0), "cab ac"],
  () => [at(/a/, "3"), "cab ac"],
  () => [at(/a/y, [4]), "cab ac"],
  () => [at(/./gu, 1), "😀😀"],
  () => [/(?:)/gu, "a😀"],
  () => [/(?:)/, ""],
  () => [/(?<first>a)(?<second>x)?/dg, "cab ac"],
  () => [/(?<__proto__>a)|(?<__proto__>b)/g, "cba"],
  () => [new RegExp(manyNames), "aa"],
  () => [Object.freeze(/a/g), "cab"],
  () => [Object.assign(/a/, { exec: () => ["own"] }), "cab"],
  () => [new (class extends RegExp {})("a", "g"), "cab"],
  () => [/1/g, 212],
  () => [/a/g, "ж".repeat(20) + "a".repeat(20)],
  () => [/a/g, { toString: () => "bab" }],
  () => [new RegExp("a/\n"), "a/\n"],
  () => [Object.create(/a/), "cab"],
  () => ["a", "cab"],
  () => [null, "null"],
];
const outcome = "return [result, result?.index, { ...result?.groups }, result?.indices, r?.lastIndex, RegExp.lastMatch];";
for (const call of [
  "r.test(s)",
  "r.exec(s)",
  "r.exec(s) ? 1 : 2",
  "r.exec(s) === null",
  "r.exec(s) || 2",
  "r.exec(s) ?? 2",
  "s.match(r)",
  "!s.match(r)",
  "[r.source, r.global, r.sticky]",
  "s.search(r)",
  "s.split(r)",
  "s.split(r, 2)",
  "s.replace(r, '')",
  "s.replace(r, `[$1|$&|$<first>|$'|$$|$9]`)",
  "s.replace(r, (m) => r.test(s) + m)",
  "s.replaceAll(r, '-')",
  "Array.from(s.matchAll(r), (match) => [...match, match.index])",
]) {
  assertTiersAgree(new Function("r", "s", `/z/.test("z"); const result = ${call}; ${outcome}`), usual, unusual);
}

assertEquals("c[b|ab||$<x> ac|$|$9] ac", "cab ac".replace(/a(b)/, "[$1|$&||$<x>$'|$$|$9]"));
assertEquals("c[a||c]b [a||cab ]c", "cab ac".replace(/(?<x>a)/g, "[$<x>|$<y>|$`]"));
assertEquals(["c", "b ", "c"], "cab ac".split(/a/y));
assertEquals(["a b", "", "ab", "ab "], [/^ +| +$/g, /[^]/g, / /g, / /].map((r, i) => [" a b ", "ab", " a b", "a b "][i].replace(r, "")));
assertEquals([], "".split(/(?:)/));
assertEquals([""], "".split(/a/));
assertEquals(["c", undefined], "cab".split(/a(x)?/, 2));

// A literal that optimized code has not made is a new object when it does escape.
function literal(s, escapes) {
  const regexp = /b/g;
  regexp.test(s);
  return escapes ? regexp : regexp.lastIndex;
}
heat(literal, () => assertEquals(2, literal("abc", false)));
const escaped = literal("aab", true);
assertEquals([3, "b", "g"], [escaped.lastIndex, escaped.source, escaped.flags]);
assertFalse(escaped === literal("aab", true));

const constant = /a/;
const testConstant = (s) => constant.test(s);
heat(testConstant, () => assertTrue(testConstant("a")));
constant.compile("b");
assertEquals([false, true], [testConstant("a"), testConstant("b")]);

const testEmpty = (regexp) => regexp.test("");
heat(testEmpty, () => assertTrue(testEmpty(/a?/)));
assertThrows(() => testEmpty(/(a?){4000000000}/), RangeError, /backtrack entries/);

const matches = "aaa".matchAll(/a/g);
const nextIndex = (iterator) => iterator.next().value?.index;
const hasDigit = (s) => /\d/.test(s);
heat(nextIndex, () => assertEquals(1, nextIndex("ba".matchAll(/a/g))));
heat(hasDigit, () => assertFalse(hasDigit("a")));
assertEquals(0, nextIndex(matches));
RegExp.prototype.exec = function () {
  return { index: this.lastIndex + 10 };
};
assertTrue(hasDigit("a"));
assertEquals(11, nextIndex(matches));
