#!/usr/bin/env node
// Writes intl/data/date-patterns.tsv from CLDR. intl/src/date_time/catalog.rs describes it.
// usage: node tools/date-patterns.mjs   (npm installs CLDR under target/)
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

// That of ICU4X's data, which gives the names that go into these patterns.
const VERSION = "48.2.0";
const STYLES = ["full", "long", "medium", "short"];
const APPENDED = { G: "Era", y: "Year", M: "Month", E: "Day-Of-Week", d: "Day", H: "Hour", m: "Minute", s: "Second", v: "Timezone" };
const PERIOD_WIDTHS = { B: "abbreviated", BBBB: "wide", BBBBB: "narrow" };

const folder = fileURLToPath(new URL("../target/npm/", import.meta.url));
const packages = [`cldr-core@${VERSION}`, `cldr-dates-full@${VERSION}`];
execFileSync("npm", ["install", "--silent", "--ignore-scripts", "--legacy-peer-deps", "--prefix", folder, ...packages]);

const read = (path) => JSON.parse(readFileSync(`${folder}node_modules/${path}.json`, "utf8"));
const dates = (locale, file) => read(`cldr-dates-full/main/${locale}/${file}`).main[locale].dates;
const parents = read("cldr-core/supplemental/parentLocales").supplemental.parentLocales.parentLocale;
const periodRules = read("cldr-core/supplemental/dayPeriods").supplemental.dayPeriodRuleSet;
const coverage = read("cldr-core/coverageLevels").effectiveCoverageLevels;

const truncated = (locale) => (locale.includes("-") ? locale.slice(0, locale.lastIndexOf("-")) : "und");
// ECMA-402 has no quarters and no weeks, and takes no variants.
const isWanted = (skeleton) => /^[GyMLEcdBhHmsvz]+$/.test(skeleton);

// For each width, the hours at which the names change, and the name of noon.
function dayPeriods(locale, names) {
  let source = locale;
  while (!periodRules[source]) source = truncated(source);
  const rules = periodRules[source];
  const entries = {};
  for (const [key, width] of Object.entries(PERIOD_WIDTHS)) {
    const starts = Object.entries(rules).filter(([period, rule]) => rule._from && names[width][period]);
    const changes = starts.map(([period, rule]) => [parseInt(rule._from, 10), names[width][period]]);
    entries[`periods-${key}`] = changes.toSorted((a, b) => a[0] - b[0]).map((change) => change.join(" ")).join("|");
    entries[`noon-${key}`] = (rules.noon && names[width].noon) || "";
  }
  return entries;
}

function entriesOf(locale) {
  const calendar = dates(locale, "ca-gregorian").calendars.gregorian;
  const fieldNames = dates(locale, "dateFields").fields;
  const { availableFormats, appendItems, intervalFormats, medium } = calendar.dateTimeFormats;
  const entries = { "same-day": medium, range: intervalFormats.intervalFormatFallback };
  for (const style of STYLES) {
    entries[`date-${style}`] = calendar.dateFormats[style]._value ?? calendar.dateFormats[style];
    entries[`time-${style}`] = calendar.timeFormats[style];
    entries[`both-${style}`] = calendar["dateTimeFormats-atTime"].standard[style];
  }
  for (const [symbol, item] of Object.entries(APPENDED)) {
    const field = { "Day-Of-Week": "weekday", Timezone: "zone" }[item] ?? item.toLowerCase();
    const name = fieldNames[field].displayName.replaceAll("'", "''");
    entries[`append-${symbol}`] = appendItems[item].replace("{2}", `'${name}'`);
  }
  for (const skeleton of Object.keys(availableFormats).filter(isWanted)) {
    entries[skeleton] = availableFormats[skeleton];
  }
  for (const skeleton of Object.keys(intervalFormats).filter(isWanted)) {
    for (const [difference, pattern] of Object.entries(intervalFormats[skeleton])) {
      if (difference.length === 1) entries[`${skeleton}/${difference}`] = pattern;
    }
  }
  return { ...entries, ...dayPeriods(locale, calendar.dayPeriods.format) };
}

const locales = readdirSync(`${folder}node_modules/cldr-dates-full/main`).filter((locale) => coverage[locale]);
const all = new Map(["und", ...locales].map((locale) => [locale, entriesOf(locale)]));

function differences(locale, base) {
  const own = all.get(locale);
  const inherited = all.get(base) ?? {};
  const keys = Object.keys({ ...inherited, ...own }).filter((key) => (own[key] ?? "") !== (inherited[key] ?? ""));
  return keys.map((key) => `${key}=${own[key] ?? ""}`);
}

const lines = [
  `# Made by tools/date-patterns.mjs from CLDR ${VERSION}. Do not edit.`,
  "# Copyright © Unicode, Inc., under the LICENSE in this folder.",
];
for (const locale of all.keys()) {
  const parent = locale === "und" ? "" : [parents[locale], truncated(locale), "und"].find((name) => all.has(name));
  // A region that changes nothing needs no line, since a lookup tries the language next.
  const isRedundant = /^[a-z]+-[A-Z\d]+$/.test(locale) && differences(locale, truncated(locale)).length === 0;
  const isParent = Object.values(parents).includes(locale);
  if (!isRedundant || isParent) lines.push([locale, parent, ...differences(locale, parent)].join("\t"));
}
writeFileSync(new URL("../intl/data/date-patterns.tsv", import.meta.url), `${lines.join("\n")}\n`);
