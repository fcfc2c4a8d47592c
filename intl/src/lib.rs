//! ECMA-402, on ICU4X.
//!
//! Each constructor has a module with a static table, `INTRINSICS`, as in `builtins`. They share:
//!
//! | module | its job |
//! | --- | --- |
//! | `locale` | language tags, the default locale, ResolveLocale; `Intl.Locale` |
//! | `options` | reading an options object |
//! | `service` | what every constructor's instances have in common |
//! | `parts`, `fields` | results: formatted text with its parts, and plain objects |
//! | `numbering` | numbering systems |
//! | `data`, `supplement` | CLDR's data: what ICU4X compiles in, and what it lacks |
//! | `cache` | the formatters that were made last |

pub mod cache;
mod case;
mod collator;
pub mod data;
mod date_time;
mod display_names;
mod duration;
pub mod fields;
mod list;
pub mod locale;
mod number;
pub mod numbering;
pub mod options;
pub mod parts;
mod plural;
mod relative_time;
mod segmenter;
pub mod service;
pub mod supplement;
mod supported;

pub use date_time::local_zone_name;
use upshift_vm::{Base, Extension, Intrinsic, IntrinsicSpec, Member};

pub static EXTENSION: Extension = Extension {
    families: &[
        INTRINSICS,
        collator::INTRINSICS,
        date_time::INTRINSICS,
        display_names::INTRINSICS,
        duration::INTRINSICS,
        list::INTRINSICS,
        locale::INTRINSICS,
        number::INTRINSICS,
        plural::INTRINSICS,
        relative_time::INTRINSICS,
        segmenter::INTRINSICS,
        segmenter::SEGMENTS_INTRINSICS,
    ],
    additions: &[
        (Intrinsic::Global, &[Member::intrinsic("Intl", Intrinsic::Intl)]),
        // Each of these replaces a method that knows one locale only.
        (Intrinsic::BigIntPrototype, number::BIGINT_METHODS),
        (Intrinsic::DatePrototype, date_time::DATE_METHODS),
        (Intrinsic::NumberPrototype, number::NUMBER_METHODS),
        (Intrinsic::StringPrototype, case::STRING_METHODS),
        (Intrinsic::StringPrototype, collator::STRING_METHODS),
        (Intrinsic::TemporalDurationPrototype, duration::TEMPORAL_METHODS),
        (Intrinsic::TemporalInstantPrototype, date_time::INSTANT_METHODS),
        (Intrinsic::TemporalPlainDatePrototype, date_time::PLAIN_DATE_METHODS),
        (Intrinsic::TemporalPlainDateTimePrototype, date_time::PLAIN_DATE_TIME_METHODS),
        (Intrinsic::TemporalPlainMonthDayPrototype, date_time::PLAIN_MONTH_DAY_METHODS),
        (Intrinsic::TemporalPlainTimePrototype, date_time::PLAIN_TIME_METHODS),
        (Intrinsic::TemporalPlainYearMonthPrototype, date_time::PLAIN_YEAR_MONTH_METHODS),
        (Intrinsic::TemporalZonedDateTimePrototype, date_time::ZONED_DATE_TIME_METHODS),
    ],
    is_enabled: |_| true,
};

static INTRINSICS: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::Intl,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::method("getCanonicalLocales", 1, locale::get_canonical_locales),
        Member::method("supportedValuesOf", 1, supported::supported_values_of),
        Member::intrinsic("DateTimeFormat", Intrinsic::IntlDateTimeFormat),
        Member::intrinsic("NumberFormat", Intrinsic::IntlNumberFormat),
        Member::intrinsic("Collator", Intrinsic::IntlCollator),
        Member::intrinsic("PluralRules", Intrinsic::IntlPluralRules),
        Member::intrinsic("RelativeTimeFormat", Intrinsic::IntlRelativeTimeFormat),
        Member::intrinsic("ListFormat", Intrinsic::IntlListFormat),
        Member::intrinsic("Locale", Intrinsic::IntlLocale),
        Member::intrinsic("DisplayNames", Intrinsic::IntlDisplayNames),
        Member::intrinsic("Segmenter", Intrinsic::IntlSegmenter),
        Member::intrinsic("DurationFormat", Intrinsic::IntlDurationFormat),
        Member::string_tag("Intl"),
    ],
}];
