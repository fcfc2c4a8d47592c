// Where ICU4X's data or rules alone would give other words than CLDR has.
const amount = (locale, unit, unitDisplay) => (2).toLocaleString(locale, { style: "unit", unit, unitDisplay });
assertEquals(["2 L", "2 l", "2 l", "2 l"], ["en", "en-GB", "en-IN", "en-IE"].map((locale) => amount(locale, "liter", "short")));
assertEquals(["2 位元組", "2 位元組"], ["zh-HK", "zh-Hant-HK"].map((locale) => amount(locale, "byte", "long")));
assertEquals("אב ו-1", new Intl.ListFormat("he").format(["אב", "1"]));

// The ends of a range show the year in which they differ, in a calendar of cycles too.
const days = new Intl.DateTimeFormat("en", { timeZone: "UTC", calendar: "chinese", month: "long", day: "numeric" });
const years = days.formatRangeToParts(0, 400 * 864e5).filter(({ type }) => type === "yearName");
assertEquals(["ji-you", "xin-hai"], years.map(({ value }) => value));
