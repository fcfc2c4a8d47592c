// Each class converts its arguments, and keeps its value through collections.
const { Duration, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, ZonedDateTime } = Temporal;
const shows = (expected, value) => assertEquals(expected, value.toString());

shows("2024-02-29", PlainDate.from("2024-01-31").add({ months: 1 }));
assertThrows(() => PlainDate.from("2024-01-31").add("P1M", { overflow: "reject" }), RangeError);
shows("P1Y2M3D", new PlainDate(2020, 1, 1).until("2021-03-04", { largestUnit: "years" }));
shows("00:59:00", PlainTime.from({ hour: -1, minute: 300 }));
assertThrows(() => PlainTime.from({ hour: -1 }, { overflow: "reject" }), RangeError);
shows("2020-01-02T00:00:00", new PlainDateTime(2020, 1, 1, 23, 59, 45).round("minute"));
shows("2021-02-28", PlainMonthDay.from("02-29").toPlainDate({ year: 2021 }));
shows("2019-12", PlainYearMonth.from({ year: 2020, monthCode: "M01" }).subtract({ months: 1 }));
shows("PT2H10M", Duration.from({ minutes: 130 }).round({ largestUnit: "hour" }));
assertEquals(29, Duration.from("P1M").total({ unit: "day", relativeTo: "2020-02-01" }));

const limit = 864n * 10n ** 19n;
for (const time of [-limit, -(2n ** 63n), -1n, 2n ** 63n, limit]) assertEquals(time, new Instant(time).epochNanoseconds);
shows("1970-01-01T00:00:01.5Z", new Date(1500).toTemporalInstant());

// A day is not always 24 hours.
const eve = ZonedDateTime.from("2024-03-09T12:00[America/New_York]");
shows("2024-03-10T12:00:00-04:00[America/New_York]", eve.add({ days: 1 }));
shows("2024-03-10T13:00:00-04:00[America/New_York]", eve.add({ hours: 24 }));
shows("2024-03-10T03:00:00-04:00[America/New_York]", eve.getTimeZoneTransition("next"));
assertEquals(null, eve.withTimeZone("UTC").getTimeZoneTransition("next"));

const hebrew = PlainDate.from("2024-02-10").withCalendar("hebrew");
assertEquals([5784, "M05L", 1], [hebrew.year, hebrew.monthCode, hebrew.day]);

// Only whether the year is a leap year counts here, however large it is.
shows("02-29", PlainMonthDay.from({ year: 4e12, month: 2, day: 29 }));
shows("02-28", PlainMonthDay.from({ year: 4e12 + 100, month: 2, day: 29 }));

class Birthday extends PlainDate {}
assertTrue(new Birthday(2000, 1, 1) instanceof Birthday);
assertThrows(() => PlainDate.prototype.add.call(new PlainTime(), "P1D"), TypeError, /incompatible receiver/);
assertThrows(() => new PlainTime() < new PlainTime(), TypeError, /compare/);
assertThrows(() => Duration.from("P1M").total("days"), RangeError, /relativeTo/);
assertThrows(() => Duration.compare("P1M", "P30D"), RangeError, /relativeTo/);
