const sorted = (words, locale, options) => words.split(" ").sort((a, b) => a.localeCompare(b, locale, options)).join(" ");
assertEquals("v1 v9 v10", sorted("v10 v9 v1", undefined, { numeric: true }));
assertEquals("v1 v9 v10", sorted("v10 v9 v1", "en-u-kn"));
assertEquals("A a", sorted("a A", "en", { caseFirst: "upper" }));
assertEquals(["ä z", "z ä", "ä af"], [sorted("z ä", "de"), sorted("ä z", "sv"), sorted("af ä", "de-u-co-phonebk")]);
assertEquals([0, 0, 1], ["base", "accent", "case"].map((sensitivity) => "A".localeCompare("a", "en", { sensitivity })));
assertThrows(() => "a".localeCompare("b", "en", { sensitivity: "none" }), RangeError);

// One object of options may change between calls.
const options = { numeric: true };
assertEquals(1, "10".localeCompare("9", "en", options));
options.numeric = false;
assertEquals(-1, "10".localeCompare("9", "en", options));

// The quick way for the root's order agrees with the general collator, which a keyword forces.
const general = new Intl.Collator("en-u-kf-false").compare;
let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 0x7fffffff) % bound;
const make = (alphabet, length) => Array.from({ length }, () => alphabet[random(alphabet.length)]).join("");
const latin1 = String.fromCharCode(...Array(256).keys());
for (let round = 0; round < 600; round++) {
  const alphabet = round % 2 ? "aAbB\xe1\xc1\xe6 -1\x01l\xb7" : latin1;
  const start = make(alphabet, random(3));
  const [left, right] = [start + make(alphabet, random(4)), start + make(alphabet, random(4))];
  assertEquals(general(left, right), left.localeCompare(right), `${escape(left)} and ${escape(right)}`);
}
