// Each style of number, in locales that lay it out differently.
const styles = [
  {},
  { style: 'percent', signDisplay: 'always' },
  { style: 'currency', currency: 'USD', currencySign: 'accounting' },
  { style: 'currency', currency: 'CHF' },
  { style: 'currency', currency: 'JPY' },
  { style: 'currency', currency: 'EUR', currencyDisplay: 'name', maximumFractionDigits: 0 },
  { style: 'unit', unit: 'megabyte', unitDisplay: 'long' },
  { style: 'unit', unit: 'gram-per-hour' },
  { notation: 'compact', compactDisplay: 'long' },
  { notation: 'engineering', maximumSignificantDigits: 2 },
  { roundingIncrement: 25, minimumFractionDigits: 2, maximumFractionDigits: 2, roundingMode: 'floor' },
];
for (const locale of ['en-US', 'en-IN', 'de-AT', 'es', 'fr', 'nl', 'ja', 'ru', 'ar-EG']) {
  for (const options of styles) {
    const format = new Intl.NumberFormat(locale, options);
    console.log(locale, [1, -1234.567, 999999.9, NaN].map(format.format).join(' | '), '|', format.formatRange(3, 5000));
  }
}
const money = new Intl.NumberFormat('de', { style: 'currency', currency: 'EUR' });
console.log(money.formatToParts(-1234.5), money.formatRangeToParts(3, 5), money.formatRange(3, 3), money.resolvedOptions());
