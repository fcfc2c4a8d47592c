#!/usr/bin/env node
// Writes intl/data/supplement.tsv: the data that ECMA-402 needs and ICU4X does not compile in. intl/src/supplement.rs
// describes its rows. The argument is a folder in which this was run, with the release of CLDR that ICU4X has:
//
//   npm install cldr-{core,bcp47,dates-full,localenames-full,numbers-full,units-full}@48.2
'use strict';
const fs = require('node:fs');
const path = require('node:path');

const packages = path.resolve(process.argv[2], 'node_modules');
const read = (file) => JSON.parse(fs.readFileSync(path.join(packages, `${file}.json`), 'utf8'));
const supplemental = (name) => read(`cldr-core/supplemental/${name}`).supplemental[name];

const { parentLocale } = supplemental('parentLocales');
const parentOf = (locale) => parentLocale[locale] ?? (locale.includes('-') ? locale.replace(/-\w+$/, '') : 'und');
const lineage = (locale) => (locale === 'und' ? [locale] : [locale, ...lineage(parentOf(locale))]);

const WIDTHS = ['long', 'short', 'narrow'];
const BUILT_IN_UNIT = /^(area|duration|length|mass|volume)-/;
const SIMPLE_UNITS = Intl.supportedValuesOf('unit');
const FIELDS = {
  era: 'era', year: 'year', quarter: 'quarter', month: 'month', weekOfYear: 'week', weekday: 'weekday', day: 'day',
  dayPeriod: 'dayperiod', hour: 'hour', minute: 'minute', second: 'second', timeZoneName: 'zone',
};
const CALENDAR_IDS = { gregorian: 'gregory', 'ethiopic-amete-alem': 'ethioaa' };
const calendarId = (name) => CALENDAR_IDS[name] ?? name;

/** A column for each width, which is empty where it repeats the one before. */
function byWidth(valueOf) {
  const values = WIDTHS.map((width) => valueOf(width) ?? '-');
  if (values.every((value) => value === '-')) return undefined;
  return values.map((value, index) => (value === values[index - 1] ? '' : value)).join('\t').replace(/\t+$/, '');
}

function pluralForms(unit) {
  const other = unit['unitPattern-count-other'];
  const special = ['zero', 'one', 'two', 'few', 'many'].flatMap((category) => {
    const pattern = unit[`unitPattern-count-${category}`] ?? other;
    return pattern === other ? [] : [`${category}=${pattern}`];
  });
  return [...special, other].join('|');
}

function* numberRows(locale) {
  const { numbers } = read(`cldr-numbers-full/main/${locale}/numbers`).main[locale];
  const system = numbers.defaultNumberingSystem;
  const symbols = numbers[`symbols-numberSystem-${system}`];
  for (const name of ['nan', 'exponential', 'currencyDecimal', 'currencyGroup']) yield [name, symbols[name]];
  yield ['range', numbers[`miscPatterns-numberSystem-${system}`].range];
  const { standard, accounting } = numbers[`currencyFormats-numberSystem-${system}`];
  const patterns = { percent: numbers[`percentFormats-numberSystem-${system}`].standard, standard, accounting };
  for (const [name, pattern] of Object.entries(patterns)) yield [`groups/${name}`, String(/,(#+),/.exec(pattern)?.[1].length ?? 3)];
}

/** ICU4X drops a symbol or a short name that is the code itself, and then finds the parent's in its place. */
function* bareRows(locale) {
  const currenciesOf = (name) => read(`cldr-numbers-full/main/${name}/currencies`).main[name].numbers.currencies;
  const currencies = currenciesOf(locale);
  const ancestors = locale === 'und' ? [] : lineage(parentOf(locale)).map(currenciesOf);
  for (const [width, field] of [['s', 'symbol'], ['n', 'symbol-alt-narrow']]) {
    const hasSymbol = (table, code) => (table[code]?.[field] ?? code) !== code;
    const bare = Object.keys(currencies).filter((code) => !hasSymbol(currencies, code) && ancestors.some((table) => hasSymbol(table, code)));
    yield [`bare/${width}`, bare.join(' ')];
  }
  const file = `cldr-localenames-full/main/${locale}/territories`;
  const regions = fs.existsSync(path.join(packages, `${file}.json`)) ? read(file).main[locale].localeDisplayNames.territories : {};
  yield ['bare/region', Object.keys(regions).filter((code) => regions[`${code}-alt-short`] === code).join(' ')];
}

function* unitRows(locale) {
  const { units } = read(`cldr-units-full/main/${locale}/units`).main[locale];
  yield ['per', byWidth((width) => units[width].per.compoundUnitPattern)];
  for (const id of Object.keys(units.short)) {
    const name = id.slice(id.indexOf('-') + 1);
    if (!name.split('-per-').every((simple) => SIMPLE_UNITS.includes(simple))) continue;
    yield [`per/${name}`, byWidth((width) => units[width][id].perUnitPattern)];
    // ICU4X gives most of the world's English the American symbol for the litre.
    const isBuiltIn = BUILT_IN_UNIT.test(id) && !(name === 'liter' && lineage(locale).includes('en-001'));
    if (!isBuiltIn) yield [`unit/${name}`, byWidth((width) => pluralForms(units[width][id]))];
  }
}

function* nameRows(locale) {
  const { fields } = read(`cldr-dates-full/main/${locale}/dateFields`).main[locale].dates;
  for (const [code, field] of Object.entries(FIELDS)) {
    yield [`field/${code}`, byWidth((width) => fields[width === 'long' ? field : `${field}-${width}`].displayName)];
  }
  const names = read(`cldr-localenames-full/main/${locale}/localeDisplayNames`).main[locale].localeDisplayNames;
  yield ['qualified', names.localeDisplayPattern.localePattern];
  yield ['qualifiers', names.localeDisplayPattern.localeSeparator];
  for (const [name, text] of Object.entries(names.types?.calendar ?? {})) {
    if (name !== 'core' && !name.includes('-alt-')) yield [`calendar/${calendarId(name)}`, text];
  }
}

function* localeRows() {
  const { coverageLevels } = read('cldr-core/coverageLevels');
  const likely = supplemental('likelySubtags');
  const tables = new Map();
  const tableOf = (locale) => {
    if (!tables.has(locale)) tables.set(locale, new Map([...numberRows(locale), ...unitRows(locale), ...nameRows(locale), ...bareRows(locale)]));
    return tables.get(locale);
  };
  for (const locale of read('cldr-core/availableLocales').availableLocales.full) {
    const { language, script, region, baseName } = new Intl.Locale(locale);
    const isCovered = coverageLevels[language] === 'modern' && /^[a-z]+(-[A-Z][a-z]+)?(-[A-Z0-9]+)?$/.test(baseName);
    if (locale !== 'und' && !isCovered) continue;
    // ICU4X leaves out the script that is usual for a language in a region.
    const usual = likely[`${language}-${region}`] ?? likely[language];
    const name = script && usual.includes(script) ? locale.replace(`-${script}`, '') : locale;
    const inherited = locale === 'und' ? new Map() : tableOf(parentOf(locale));
    for (const [key, value] of tableOf(locale)) {
      if (value !== undefined && value !== inherited.get(key)) yield [name, key, value];
    }
  }
}

function* worldRows() {
  for (const [region, calendars] of Object.entries(supplemental('calendarPreferenceData'))) {
    yield ['calendars', region, calendars.map(calendarId).join(' ')];
  }
  for (const [region, { _preferred }] of Object.entries(supplemental('timeData'))) {
    if (_preferred !== 'H' || region.includes('-') || region === '001') {
      yield ['hours', region, { K: 'h11', h: 'h12', H: 'h23', k: 'h24' }[_preferred]];
    }
  }
  for (const file of ['calendar', 'collation', 'measure', 'timezone', 'transform']) {
    const { u, t } = read(`cldr-bcp47/bcp47/${file}`).keyword;
    for (const [key, values] of Object.entries(u ?? t)) {
      for (const [value, { _alias, _preferred, _region }] of Object.entries(values)) {
        if (value.startsWith('_')) continue;
        if (_region) yield ['zone-region', value, _region];
        const aliases = _preferred ? [value] : (_alias?.toLowerCase().split(' ') ?? []).filter((name) => name !== value);
        for (const alias of aliases.filter((name) => /^[a-z0-9]{3,8}(-[a-z0-9]{3,8})*$/.test(name))) {
          yield ['alias', `${key}-${alias}`, _preferred ?? value];
        }
      }
    }
  }
}

const lines = new Set([...localeRows(), ...worldRows()].map((row) => `${row.join('\t')}\n`));
const folder = path.join(__dirname, '../intl/data');
fs.writeFileSync(path.join(folder, 'supplement.tsv'), [...lines].sort().join(''));
fs.copyFileSync(path.join(packages, 'cldr-core/LICENSE'), path.join(folder, 'LICENSE'));
