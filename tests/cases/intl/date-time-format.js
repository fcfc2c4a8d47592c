// The options that programs use most, in locales that differ in each step of finding a pattern.
const date = new Date(Date.UTC(2020, 1, 3, 17, 5, 6, 789));
const OPTIONS = [
  {},
  { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", hour12: false },
  { weekday: "long", year: "numeric", month: "long", day: "numeric", hour: "numeric", minute: "numeric" },
  { month: "short", day: "numeric" },
  { month: "long" },
  { hour: "numeric", dayPeriod: "long", hourCycle: "h12" },
  { minute: "numeric", second: "numeric", fractionalSecondDigits: 2 },
  { dateStyle: "full", timeStyle: "full" },
  { dateStyle: "short", timeStyle: "short", hourCycle: "h11" },
];
for (const locale of ["en-US", "en-GB", "de", "fr", "ru", "ja", "zh-TW", "ar-EG"]) {
  for (const options of OPTIONS) {
    console.log(new Intl.DateTimeFormat(locale, { ...options, timeZone: "America/New_York" }).format(date));
  }
  console.log(date.toLocaleString(locale, { timeZone: "UTC" }));
}
for (const locale of ["th", "fa", "ja-u-ca-japanese", "en-u-ca-hebrew", "en-u-ca-chinese", "he-u-ca-hebrew", "hi-u-nu-deva"]) {
  console.log(new Date(1627256700000).toLocaleDateString(locale, { dateStyle: "long", timeZone: "UTC" }));
}

// How libraries find a zone's offset.
const numeric = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" };
const inKathmandu = new Intl.DateTimeFormat("en-US", { ...numeric, era: "short", hour12: false, timeZone: "Asia/Katmandu" });
console.log(JSON.stringify(inKathmandu.formatToParts(date)), inKathmandu.resolvedOptions());
console.log(inKathmandu.format(-8.64e15), inKathmandu.format(8.64e15));
for (const timeZoneName of ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"]) {
  console.log(date.toLocaleTimeString("en-US", { timeZoneName, timeZone: "America/Los_Angeles" }));
}

for (const options of [{ dateStyle: "medium" }, { timeStyle: "short" }, { dateStyle: "medium", timeStyle: "short" }]) {
  const format = new Intl.DateTimeFormat("en-US", { ...options, timeZone: "UTC" });
  for (const later of [1, 6e5, 3e8, 3e9, 4e10]) {
    console.log(format.formatRangeToParts(date, +date + later).map((part) => `${part.source.slice(0, 2)}:${part.value.trim()}`).join(" "));
  }
}

for (const [locale, options] of [["en_US"], ["en", { timeZone: "Mars/Olympus" }], ["en", { month: "shortOffset" }], ["en", { dateStyle: "long", day: "numeric" }]]) {
  try {
    date.toLocaleString(locale, options);
  } catch (error) {
    console.log(error.name);
  }
}
