// Date, Intl.DateTimeFormat and the name in toString all follow an assignment to TZ.
const date = new Date(1593561600000);
let earlier;
for (const zone of ["America/New_York", "Australia/Lord_Howe", "UTC", "Europe/Berlin"]) {
  process.env.TZ = zone;
  const format = new Intl.DateTimeFormat("en-US", { timeStyle: "long" });
  console.log(format.resolvedOptions().timeZone, format.format(date), date.toLocaleString("en-US"), date.toTimeString());
  // A formatter keeps the zone that it was made in.
  console.log(earlier?.format(date));
  earlier = format;
}
