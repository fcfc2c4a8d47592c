//! Temporal, on temporal_rs.
//!
//! The library does the arithmetic, the parsing and the printing. This crate reads arguments and options in the order
//! that the specification gives, which programs can observe, and keeps the library's values in objects.
//!
//! | module | its job |
//! | --- | --- |
//! | `class` | how a value of the library lies in an object |
//! | `convert`, `fields`, `options` | arguments, property bags and options, as the library takes them |
//! | `methods` | the methods that several classes have, and the macros that make a class's table |
//! | `limits` | what the library would take too long over |
//! | `now` | the clock and the zone, which are those of `Date` |
//! | `zones` | the rules of named zones, which are those of `Date` too |
//! | the rest | one class each |

#[macro_use]
mod methods;

mod class;
mod convert;
mod duration;
mod fields;
mod instant;
mod limits;
mod now;
mod options;
mod plain_date;
mod plain_date_time;
mod plain_month_day;
mod plain_time;
mod plain_year_month;
mod zoned_date_time;
mod zones;

pub use class::{Class, OrThrow};
pub use now::local_zone;
use upshift_vm::{Base, Extension, Intrinsic, IntrinsicSpec, Member};
pub use zones::Zones;

pub static EXTENSION: Extension = Extension {
    families: &[
        NAMESPACE,
        now::INTRINSICS,
        duration::INTRINSICS,
        instant::INTRINSICS,
        plain_date::INTRINSICS,
        plain_date_time::INTRINSICS,
        plain_month_day::INTRINSICS,
        plain_time::INTRINSICS,
        plain_year_month::INTRINSICS,
        zoned_date_time::INTRINSICS,
    ],
    additions: &[
        (Intrinsic::Global, &[Member::intrinsic("Temporal", Intrinsic::Temporal)]),
        (Intrinsic::DatePrototype, &[Member::method("toTemporalInstant", 0, instant::from_date)]),
    ],
    is_enabled: |_| true,
};

static NAMESPACE: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::Temporal,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::intrinsic("Now", Intrinsic::TemporalNow),
        Member::intrinsic("PlainDate", Intrinsic::TemporalPlainDate),
        Member::intrinsic("PlainTime", Intrinsic::TemporalPlainTime),
        Member::intrinsic("PlainDateTime", Intrinsic::TemporalPlainDateTime),
        Member::intrinsic("ZonedDateTime", Intrinsic::TemporalZonedDateTime),
        Member::intrinsic("Duration", Intrinsic::TemporalDuration),
        Member::intrinsic("Instant", Intrinsic::TemporalInstant),
        Member::intrinsic("PlainYearMonth", Intrinsic::TemporalPlainYearMonth),
        Member::intrinsic("PlainMonthDay", Intrinsic::TemporalPlainMonthDay),
        Member::string_tag("Temporal"),
    ],
}];
