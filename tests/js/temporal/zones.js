// flags: --jitless
// A time on the wall names the instant that shows it, on every day, and transitions are the changes of the offset.
const { Duration, PlainDate, PlainDateTime, ZonedDateTime } = Temporal;
const shows = (expected, value) => assertEquals(expected, value.toString());

// Each way into a zone's rules, ten days before the clocks change.
const NOON = "2024-03-21T12:00:00+01:00[Europe/Paris]";
const noon = ZonedDateTime.from("2024-03-21T11:00Z[Europe/Paris]");
const eve = noon.subtract({ hours: 24 });
shows(NOON, noon);
shows(NOON, ZonedDateTime.from(NOON));
shows(NOON, ZonedDateTime.from({ year: 2024, month: 3, day: 21, hour: 12, timeZone: "Europe/Paris" }));
shows(NOON, PlainDateTime.from(NOON).toZonedDateTime("Europe/Paris"));
shows(NOON, PlainDate.from(NOON).toZonedDateTime({ timeZone: "Europe/Paris", plainTime: "12:00" }));
shows(NOON, eve.add({ days: 1 }));
shows(NOON, noon.add({ hours: 24 }).subtract({ days: 1 }));
shows(NOON, eve.with({ day: 21 }));
shows(NOON, noon.withPlainTime("12:00"));
shows(NOON, noon.add({ minutes: 1 }).round("hour"));
shows("2024-03-25T00:00:00+01:00[Europe/Paris]", noon.with({ day: 25 }).startOfDay());
shows("2024-03-25T00:00:00+01:00[Europe/Paris]", PlainDate.from("2024-03-25").toZonedDateTime("Europe/Paris"));
shows("P1D", eve.until(noon, { largestUnit: "days" }));
shows("-P1D", eve.since(noon, { largestUnit: "days" }));
shows("PT24H", Duration.from("P1D").round({ largestUnit: "hours", relativeTo: eve }));
assertEquals(24, Duration.from("P1D").total({ unit: "hours", relativeTo: eve.toString() }));
assertEquals(0, Duration.compare("P1D", "PT24H", { relativeTo: eve }));
assertEquals([24, 24, 23], [21, 25, 31].map((day) => noon.with({ day }).hoursInDay));

for (const zone of ["Europe/Paris", "America/New_York", "America/Santiago", "Pacific/Auckland"]) {
  for (const year of [2029, 214352]) {
    const start = new PlainDate(year, 1, 1).toZonedDateTime(zone);
    for (let day = 0; day < 366; day++) {
      const time = start.add({ hours: 24 * day + 12 });
      shows(time.toString(), time.toPlainDateTime().toZonedDateTime(zone));
    }
  }
}

const next = (text) => ZonedDateTime.from(text).getTimeZoneTransition("next");
const previous = (text) => ZonedDateTime.from(text).getTimeZoneTransition("previous");
shows("2022-03-13T03:00:00-06:00[America/Ojinaga]", next("2022-01-01[America/Ojinaga]"));
shows("2023-03-12T03:00:00-05:00[America/Ojinaga]", next("2022-03-13T03:00[America/Ojinaga]"));
// In March 1996 Lisbon's time changed its name and kept its offset.
shows("1996-10-27T01:00:00+00:00[Europe/Lisbon]", next("1996-01-01[Europe/Lisbon]"));
shows("1995-09-24T02:00:00+01:00[Europe/Lisbon]", previous("1996-06-01[Europe/Lisbon]"));
shows("2024-03-31T03:00:00+02:00[Europe/Paris]", previous("2024-03-31T03:00:00.000000001[Europe/Paris]"));
shows("+202024-03-31T03:00:00+02:00[Europe/Paris]", next("+202024-01-01[Europe/Paris]"));
shows("1951-09-09T00:00:00+09:00[Asia/Tokyo]", previous("+200000-01-01[Asia/Tokyo]"));
shows("1888-01-01T00:00:00+09:00[Asia/Tokyo]", next("-200000-01-01[Asia/Tokyo]"));
assertEquals([null, null], [next("+275760-09-01[Europe/Paris]"), previous("-200000-01-01[Asia/Tokyo]")]);
shows("2011-12-31T12:00:00+14:00[Pacific/Apia]", ZonedDateTime.from("2011-12-30T12:00[Pacific/Apia]"));
shows("2018-11-04T01:00:00-02:00[America/Sao_Paulo]", ZonedDateTime.from("2018-11-04[America/Sao_Paulo]"));
