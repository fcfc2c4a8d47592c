// flags: --jitless
// Whatever is too large gives a RangeError, in every calendar, and never a crash.
const { Duration, Instant, PlainDate, PlainTime, ZonedDateTime } = Temporal;
const HUGE = [2 ** 32 - 1, 2 ** 53, 2 ** 63, 2 ** 127, Number.MAX_VALUE].flatMap((number) => [number, -number]);

for (const calendar of ["iso8601", "chinese", "hebrew", "islamic-umalqura", "japanese", "persian"]) {
  const date = new PlainDate(2020, 1, 31, calendar);
  const zoned = date.toZonedDateTime("Europe/Berlin");
  for (const number of HUGE) {
    assertThrows(() => date.with({ year: number }), RangeError);
    for (const unit of ["years", "months", "weeks", "days", "hours"]) {
      assertThrows(() => date.add({ [unit]: number }), RangeError);
      assertThrows(() => zoned.subtract({ [unit]: number }), RangeError);
    }
  }
}
for (const number of HUGE) {
  assertThrows(() => new PlainTime(number), RangeError);
  assertThrows(() => new PlainDate(2020, number, 1), RangeError);
}
for (const number of [2 ** 127, -(2 ** 127), Number.MAX_VALUE]) {
  assertThrows(() => new Duration(0, 0, 0, ...Array(7).fill(number)), RangeError);
  assertThrows(() => new Instant(BigInt(number)), RangeError);
  assertThrows(() => new Instant(BigInt(number) - 1n), RangeError);
  assertThrows(() => Instant.fromEpochMilliseconds(number), RangeError);
}
for (const zone of ["", "Mars/Olympus", "../etc/passwd", "Europe/Bérlin", "\ud800", "+24:00", "x".repeat(100000)]) {
  assertThrows(() => new ZonedDateTime(0n, zone), RangeError);
}

// Months of the Chinese calendar are counted one by one.
const start = PlainDate.from("2020-01-25[u-ca=chinese]");
const far = PlainDate.from("+270000-01-01[u-ca=chinese]");
assertEquals(13, start.until(start.add({ years: 1 }), { largestUnit: "months" }).months);
assertEquals(200000, start.until(start.add({ years: 200000 }), { largestUnit: "years" }).years);
for (const count of [
  () => start.until(far, { largestUnit: "months" }),
  () => far.toZonedDateTime("UTC").since(start.toZonedDateTime("UTC"), { smallestUnit: "months" }),
  () => Duration.from({ days: 9e7 }).total({ unit: "months", relativeTo: start }),
  () => Duration.from({ months: 3e6 }).round({ smallestUnit: "days", relativeTo: start }),
]) {
  assertThrows(count, RangeError, /at most 10000 years/);
}
assertThrows(() => PlainDate.from("2020-01-01[u-ca=Islamic]"), RangeError);
assertEquals("iso8601", PlainDate.from("2020-01-01[not-u-ca=islamic]").calendarId);
for (const name of [`${"abc-".repeat(100)}abc`, `2020-01-01[!u-ca=${"abc-".repeat(100)}abc]`]) {
  assertThrows(() => start.withCalendar(name), RangeError, /too long/);
}
