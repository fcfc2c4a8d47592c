// Bad and huge inputs give an exact result or an error that can be caught.
for (const tag of ["", "e", "en_US", "en-", "en-u", "\ud800", "en-" + "abcde-".repeat(10000) + "x-a"]) {
  assertThrows(() => new Intl.NumberFormat(tag), RangeError);
  assertThrows(() => "a".localeCompare("b", tag), RangeError);
  assertThrows(() => new Intl.Locale(tag), RangeError);
}
assertThrows(() => Intl.getCanonicalLocales({ length: 2 ** 53 }), RangeError, /at most/);
assertThrows(() => (1n << 100000n).toLocaleString("en"), RangeError, /100000 bits/);

const format = (value, options) => new Intl.NumberFormat("en", { useGrouping: false, ...options }).format(value);
const large = 10n ** 30000n;
assertEquals(`${large}00%`, format(large, { style: "percent" }));
assertEquals("1E30000", format(large, { notation: "scientific" }));
assertEquals("other", new Intl.PluralRules("en", { notation: "engineering" }).select(Number.MAX_VALUE));
assertEquals("5E-324", format(Number.MIN_VALUE, { notation: "scientific" }));
assertEquals(["∞", "-0", "NaN"], ["1e99999999999999999999", "-1e-40000", "1e"].map((text) => format(text)));
assertEquals("1.001", format(`1.${"0".repeat(50000)}1`, { roundingMode: "ceil" }));
assertEquals("15", format(`0.${"0".repeat(50000)}15e50002`));
assertEquals("9007199254740993", format(" 0x20000000000001 "));
assertEquals("a\ud800 and b", new Intl.ListFormat("en").format(["a\ud800", "b"]));
assertEquals("Α", `α${"\u0301".repeat(1000)}`.toLocaleUpperCase("el"));
assertThrows(() => `α${"\u0301".repeat(1001)}`.toLocaleUpperCase("el"), RangeError, /1000 combining marks/);
