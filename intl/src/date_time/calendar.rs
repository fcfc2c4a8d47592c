//! Calendars: their identifiers, and where ICU4X keeps the data of each.

use icu_calendar::AnyCalendarKind;
use icu_calendar::preferences::CalendarPreferences;
use icu_datetime::provider::Baked;
use icu_datetime::provider::names::*;
use icu_datetime::provider::packed_pattern::PackedPatterns;
use icu_datetime::provider::semantic_skeletons::*;
use icu_locale::{LanguageIdentifier, Locale};
use temporal_rs::Calendar;

use crate::data::load;

/// The calendar that a value of the key `ca` asks for.
pub fn named(name: &str) -> Option<Calendar> {
    // These two depend on sighting the moon, so ECMA-402 has another stand in.
    let name = if matches!(name, "islamic" | "islamic-rgsa") { "islamic-tbla" } else { name };
    Calendar::try_from_utf8(name.as_bytes()).ok()
}

pub fn default_of(locale: &LanguageIdentifier) -> Calendar {
    let preferences = CalendarPreferences::from(&Locale::from(locale.clone()));
    Calendar::new(AnyCalendarKind::try_new(preferences).unwrap_or(AnyCalendarKind::Gregorian))
}

type Lookup<T> = fn(&LanguageIdentifier, &str) -> Option<&'static T>;

/// Each takes a locale, and the attributes that pick a width or a set of fields.
pub struct CalendarData {
    pub years: Lookup<YearNames<'static>>,
    pub months: Lookup<MonthNames<'static>>,
    /// `None` for the Gregorian calendar and ISO's, whose patterns are all in the catalog.
    pub patterns: Option<Lookup<PackedPatterns<'static>>>,
}

macro_rules! data {
    ($years:ident, $months:ident $(, $patterns:ident)?) => {
        CalendarData {
            years: |locale, attributes| load::<$years>(&Baked, locale, attributes),
            months: |locale, attributes| load::<$months>(&Baked, locale, attributes),
            patterns: data!(@ $($patterns)?),
        }
    };
    (@) => { None };
    (@ $patterns:ident) => { Some(|locale, attributes| load::<$patterns>(&Baked, locale, attributes)) };
}

pub fn data(calendar: &Calendar) -> CalendarData {
    match calendar.identifier() {
        "buddhist" => data!(DatetimeNamesYearBuddhistV1, DatetimeNamesMonthBuddhistV1, DatetimePatternsDateBuddhistV1),
        "chinese" => data!(DatetimeNamesYearChineseV1, DatetimeNamesMonthChineseV1, DatetimePatternsDateChineseV1),
        "coptic" => data!(DatetimeNamesYearCopticV1, DatetimeNamesMonthCopticV1, DatetimePatternsDateCopticV1),
        "dangi" => data!(DatetimeNamesYearDangiV1, DatetimeNamesMonthDangiV1, DatetimePatternsDateDangiV1),
        "ethiopic" | "ethioaa" => {
            data!(DatetimeNamesYearEthiopianV1, DatetimeNamesMonthEthiopianV1, DatetimePatternsDateEthiopianV1)
        }
        "hebrew" => data!(DatetimeNamesYearHebrewV1, DatetimeNamesMonthHebrewV1, DatetimePatternsDateHebrewV1),
        "indian" => data!(DatetimeNamesYearIndianV1, DatetimeNamesMonthIndianV1, DatetimePatternsDateIndianV1),
        "islamic-civil" | "islamic-tbla" | "islamic-umalqura" => {
            data!(DatetimeNamesYearHijriV1, DatetimeNamesMonthHijriV1, DatetimePatternsDateHijriV1)
        }
        "japanese" => data!(DatetimeNamesYearJapaneseV1, DatetimeNamesMonthJapaneseV1, DatetimePatternsDateJapaneseV1),
        "persian" => data!(DatetimeNamesYearPersianV1, DatetimeNamesMonthPersianV1, DatetimePatternsDatePersianV1),
        "roc" => data!(DatetimeNamesYearRocV1, DatetimeNamesMonthRocV1, DatetimePatternsDateRocV1),
        _ => data!(DatetimeNamesYearGregorianV1, DatetimeNamesMonthGregorianV1),
    }
}
