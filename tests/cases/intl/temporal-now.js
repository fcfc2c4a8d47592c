// flags: --predictable
// Temporal.Now has the clock and the zone of Date.
const before = Date.now();
const now = Temporal.Now.instant().epochMilliseconds;
console.log(before <= now && now <= Date.now());
for (const zone of ["Asia/Tokyo", "US/Pacific", "JST-9", "Mars/Olympus"]) {
  process.env.TZ = zone;
  console.log(Temporal.Now.timeZoneId(), Temporal.Now.zonedDateTimeISO().offsetNanoseconds / -6e10 === new Date().getTimezoneOffset());
}
console.log(Temporal.Now.plainDateISO());
