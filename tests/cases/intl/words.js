// The services that put words together, and what a locale tells of itself.
for (const locale of ['en', 'en-GB', 'de', 'es', 'ru', 'zh-TW']) {
  const relative = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });
  console.log(relative.format(-1, 'day'), relative.format(1500.5, 'hours'), relative.format(-21, 'year'));
  console.log(new Intl.ListFormat(locale).format(['a', 'b', 'Iris']), new Intl.ListFormat(locale, { type: 'disjunction' }).format(['7', '8']));
  const plurals = new Intl.PluralRules(locale);
  console.log([1, 2, 5, 1e6].map((count) => plurals.select(count)).join(), plurals.selectRange(1, 2), new Intl.PluralRules(locale, { type: 'ordinal' }).select(22));
  const codes = { language: 'sr-Latn-RS', region: 'JP', script: 'Cyrl', currency: 'chf', calendar: 'gregory', dateTimeField: 'weekOfYear' };
  console.log(Object.entries(codes).map(([type, code]) => new Intl.DisplayNames(locale, { type }).of(code)).join(' | '));
  const duration = { days: -1, hours: -2, seconds: -3, milliseconds: -40 };
  console.log(['long', 'narrow', 'digital'].map((style) => new Intl.DurationFormat(locale, { style }).format(duration)).join(' | '));
  const place = new Intl.Locale(locale).maximize();
  console.log(String(place), place.getHourCycles(), place.getCalendars(), place.getWeekInfo().firstDay, place.getTextInfo());
}
console.log(Intl.getCanonicalLocales(['EN-us', 'iw', 'und-u-ca-islamicc-tz-eire']), new Intl.Locale('de-CH').getTimeZones());
console.log(Intl.NumberFormat.supportedLocalesOf(['tlh', 'de-CH-u-nu-thai']), new Intl.NumberFormat(['tlh', 'de-CH-u-nu-thai-kn']).resolvedOptions().locale);
console.log(typeof process.versions.icu, process.config.variables.v8_enable_i18n_support);
