//! The patterns that a locale has for a calendar.
//!
//! ICU4X keeps only the patterns of its own sets of fields, in three lengths. ECMA-402 lets a program choose each field
//! and its width, and for those CLDR has other patterns: German's numeric date is `d.M.y`, and its short one
//! `dd.MM.yy`. So CLDR's patterns for times and Gregorian dates are in `data/date-patterns.tsv`, which `tools/date-patterns.mjs`
//! writes. The dates of other calendars, and all names but those of the periods of the day, are ICU4X's.
//!
//! A line of the file has a locale, its parent, and the entries `key=value` in which they differ, with tabs between.
//!
//! | key | value |
//! | --- | --- |
//! | `yMMMd` | the pattern for that skeleton |
//! | `yMMMd/M` | the pattern for a range of it, whose ends differ in the month and nothing larger |
//! | `date-long`, `time-long` | the pattern of a style |
//! | `both-long`, `same-day`, `range` | how to join a date and a time, a date and a range of times, and two ends |
//! | `append-G` | how to add a field to a pattern that lacks it |
//! | `periods-B`, `noon-B` | for that width, the hours at which the periods of the day begin, with their names |

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use icu_datetime::provider::fields::FieldNumericOverrides;
use icu_datetime::provider::packed_pattern::GenericLengthElements;
use icu_datetime::provider::pattern::runtime;
use icu_locale::{LanguageIdentifier, LocaleExpander};
use icu_plurals::PluralElements;
use temporal_rs::Calendar;
use upshift_vm::{JsResult, Vm};

use super::calendar;
use super::pattern::{Field, Pattern, Skeleton, Unit};
use super::request::Style;
use crate::cache::cached;
use crate::options::{HourCycle, Word};

type Entries = BTreeMap<&'static str, &'static str>;

/// The rest of each locale's line.
static LINES: LazyLock<Entries> = LazyLock::new(|| {
    include_str!("../../data/date-patterns.tsv").lines().filter_map(|line| line.split_once('\t')).collect()
});

fn entries_of(locale: &str) -> Option<Entries> {
    let mut columns = LINES.get(locale)?.split('\t');
    let mut entries = entries_of(columns.next()?).unwrap_or_default();
    entries.extend(columns.filter_map(|entry| entry.split_once('=')));
    Some(entries)
}

fn nearest_entries(locale: &LanguageIdentifier) -> Entries {
    let mut likely = locale.clone();
    LocaleExpander::new_common().maximize(&mut likely);
    let tries = [(likely.script, locale.region), (likely.script, None), (None, locale.region), (None, None)];
    let tags = tries.map(|(script, region)| LanguageIdentifier::from((locale.language, script, region)).to_string());
    let mut entries = tags.iter().map(String::as_str).chain(["und"]).find_map(entries_of).unwrap_or_default();
    entries.retain(|_, value| !value.is_empty());
    entries
}

/// A pattern, and the skeleton that it is the answer to.
pub struct Offer {
    pub skeleton: Skeleton,
    pub pattern: Pattern,
}

impl Offer {
    fn of_own_fields(pattern: Pattern) -> Offer {
        Offer { skeleton: pattern.skeleton().with_implied(), pattern }
    }

    /// One of ICU4X's patterns, as the answer to a skeleton with a month of this width. It may show an era unasked.
    fn of_length(mut pattern: Pattern, month_width: u8, era: Option<Field>) -> Option<Offer> {
        // Of the special numerals, only Japanese's word for the first year of an era is used outside the styles.
        for field in pattern.fields_mut() {
            field.numerals.take_if(|numerals| *numerals != FieldNumericOverrides::Jpnyear);
        }
        // Where the middle length is numeric, as in German, a month's short name goes into the long pattern.
        if month_width == 3 && pattern.skeleton()[Unit::Month].is_some_and(Field::is_numeric) {
            return None;
        }
        let as_asked = |field: Field| match field.unit {
            Unit::Era => None,
            Unit::Year => Field::new('y', 1),
            Unit::Month => Field::new('M', month_width),
            _ => Some(field),
        };
        let skeleton: Skeleton = pattern.fields().filter_map(as_asked).collect();
        let era = era.filter(|_| skeleton.has(Unit::Year));
        Some(Offer { skeleton: skeleton.fields().chain(era).collect(), pattern })
    }
}

/// The long, the medium and the short one.
fn lengths(patterns: &GenericLengthElements<PluralElements<runtime::Pattern<'_>>>) -> [Pattern; 3] {
    [&patterns.long, &patterns.medium, &patterns.short].map(|pattern| Pattern::from(pattern.other()))
}

pub struct Catalog {
    pub locale: LanguageIdentifier,
    pub calendar: Calendar,
    entries: Entries,
    date_styles: Vec<Pattern>,
    /// Of two that fit equally, the earlier is taken.
    pub offers: Vec<Offer>,
}

impl Catalog {
    pub fn of(vm: &Vm, locale: &LanguageIdentifier, calendar: &Calendar) -> JsResult<Rc<Catalog>> {
        cached(vm, (locale.clone(), calendar.clone()), |_| Ok(Rc::new(Catalog::new(locale, calendar))))
    }

    fn new(locale: &LanguageIdentifier, calendar: &Calendar) -> Catalog {
        let mut catalog = Catalog {
            locale: locale.clone(),
            calendar: calendar.clone(),
            entries: nearest_entries(locale),
            date_styles: Vec::new(),
            offers: Vec::new(),
        };
        if calendar.is_iso() {
            // ISO's dates are written alike in every locale, which is as in the root.
            let is_of_date = |key: &&str| key.starts_with("date-") || is_date_skeleton(key);
            catalog.entries.retain(|key, _| !is_of_date(key));
            catalog
                .entries
                .extend(nearest_entries(&LanguageIdentifier::UNKNOWN).into_iter().filter(|(key, _)| is_of_date(key)));
        }
        let is_gregorian = catalog.add_calendar_dates().is_none();
        if is_gregorian {
            catalog.date_styles = Style::ALL.iter().map(|style| catalog.styled("date", *style)).collect();
        }
        let keys = catalog.entries.iter().filter(|(key, _)| !key.contains(['-', '/']) && **key != "range");
        for (key, pattern) in keys.filter(|(key, _)| is_gregorian || !is_date_skeleton(key)) {
            catalog
                .offers
                .push(Offer { skeleton: Skeleton::parse(key).with_implied(), pattern: Pattern::parse(pattern) });
        }
        let times = Style::ALL.iter().map(|style| catalog.styled("time", *style));
        let dates = catalog.date_styles.iter().filter(|_| is_gregorian).cloned();
        let single_fields = "GyMEdaHmsSv".chars().map(|symbol| Pattern::parse(&symbol.to_string()));
        let mut others: Vec<_> = times.chain(dates).chain(single_fields).map(Offer::of_own_fields).collect();
        // Of styles that differ only in the widths of numbers, the longest speaks for all.
        others.dedup_by_key(|offer| offer.skeleton.without_padding(|_| true));
        catalog.offers.extend(others);
        catalog
    }

    /// Takes the styles and the offers for dates from ICU4X, unless the calendar is the Gregorian one.
    fn add_calendar_dates(&mut self) -> Option<()> {
        let load = calendar::data(&self.calendar).patterns?;
        for fields in ["ym0de", "ym0d", "ym0", "y", "m0de", "m0d", "m0", "de", "d", "e"] {
            let packed = load(&self.locale, fields)?.to_builder();
            let styles = lengths(&packed.standard);
            match fields {
                "ym0de" => self.date_styles.extend(styles.into_iter().take(1)),
                "ym0d" => self.date_styles.extend(styles),
                _ => {}
            }
            // One variant has the whole year, and the other the era too.
            for (variant, era) in [(&packed.variant0, None), (&packed.variant1, Field::new('G', 1))] {
                let patterns = lengths(variant.as_ref().unwrap_or(&packed.standard));
                let offers = patterns.into_iter().zip([4, 3, 1]).rev();
                self.offers
                    .extend(offers.filter_map(|(pattern, month_width)| Offer::of_length(pattern, month_width, era)));
            }
        }
        Some(())
    }

    /// The empty string if there is no such entry.
    pub fn entry(&self, key: &str) -> &'static str {
        self.entries.get(key).copied().unwrap_or_default()
    }

    fn styled(&self, what: &str, style: Style) -> Pattern {
        Pattern::parse(self.entry(&format!("{what}-{}", style.word())))
    }

    pub fn date_style(&self, style: Style) -> Pattern {
        self.date_styles[style as usize].clone()
    }

    pub fn time_style(&self, style: Style) -> Pattern {
        self.styled("time", style)
    }

    /// `style` is that of the date.
    pub fn join(&self, style: Style, date: &Pattern, time: &Pattern) -> Pattern {
        Pattern::join(self.entry(&format!("both-{}", style.word())), [time, date])
    }

    /// The skeletons that have patterns for ranges, each with the symbol of a difference and the pattern for that.
    pub fn ranges(&self) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
        self.entries.iter().filter_map(|(key, pattern)| key.split_once('/').map(|(fields, by)| (fields, by, *pattern)))
    }

    /// The clock that the locale prefers.
    pub fn hour_cycle(&self) -> HourCycle {
        let hour = self.time_style(Style::Short).skeleton()[Unit::Hour];
        hour.and_then(|hour| HourCycle::of_symbol(hour.symbol)).unwrap_or(HourCycle::H23)
    }

    /// The one of the two clocks of twelve hours that the locale prefers.
    pub fn twelve_hour_cycle(&self) -> HourCycle {
        if self.entry("hm").contains('K') { HourCycle::H11 } else { HourCycle::H12 }
    }
}

fn is_date_skeleton(key: &str) -> bool {
    key.split('/').next().is_some_and(|fields| fields.chars().all(|symbol| "GyMLEcd".contains(symbol)))
}
