// Each kind of Temporal object shows the fields that it has, and a plain one is not moved by the zone.
const zoned = Temporal.ZonedDateTime.from("2020-02-03T17:05:06[Europe/Berlin]");
const date = zoned.toPlainDate();
const format = new Intl.DateTimeFormat("de", { timeZone: "Asia/Tokyo" });

assertEquals("3.2.2020", format.format(date));
assertEquals("17:05:06", format.format(zoned.toPlainTime()));
assertEquals("3.2.2020, 17:05:06", format.format(zoned.toPlainDateTime()));
assertEquals("4.2.2020, 01:05:06", format.format(zoned.toInstant()));
assertEquals("3.2.2020, 17:05:06 MEZ", zoned.toLocaleString("de"));
assertEquals("Februar 2020", date.withCalendar("gregory").toPlainYearMonth().toLocaleString("de", { dateStyle: "long" }));
assertEquals("3.–5. Februar 2020", new Intl.DateTimeFormat("de", { dateStyle: "long" }).formatRange(date, date.add("P2D")));

assertThrows(() => format.format(zoned), TypeError, /toLocaleString/);
assertThrows(() => format.formatRange(date, zoned.toInstant()), TypeError);
assertThrows(() => format.format(date.withCalendar("hebrew")), RangeError, /hebrew/);
assertThrows(() => date.toLocaleString("de", { hour: "numeric" }), TypeError);
