//! 11 DateTimeFormat Objects, and the `toLocale…String` methods of `Date` and Temporal.
//!
//! ```text
//! arguments ─ request ─▶ skeleton ─ catalog, matcher, range ─▶ pattern ─ writer ─▶ text or parts
//! ```
//!
//! `formatter` holds these together, for each kind of `subject`. A formatter is immutable, so equal requests share one.

mod calendar;
mod catalog;
mod formatter;
mod matcher;
mod pattern;
mod range;
mod request;
mod subject;
mod writer;
mod zone;

use std::rc::Rc;

use temporal_rs::{PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, TimeZone, ZonedDateTime};
use upshift_temporal::Class;
use upshift_vm::events::Cost;
use upshift_vm::{Args, Intrinsic, IntrinsicSpec, JsResult, Member, Native, Value, Vm};

use self::formatter::Formatter;
use self::request::Request;
use self::subject::{Kind, Subject, Usage};
use self::zone::Choice;
pub use self::zone::local_name as local_zone_name;
use crate::cache::{PlainArguments, cached};
use crate::parts::Parts;
use crate::service;

const COST: Cost = Cost::steps(200);

pub static INTRINSICS: &[IntrinsicSpec] = service!(
    "DateTimeFormat",
    0,
    construct,
    IntlDateTimeFormat,
    IntlDateTimeFormatPrototype,
    [
        Member::method("resolvedOptions", 0, |vm, args| {
            service::slots_of::<Formatter>(vm, args, unwrap(vm, args)?)?.resolved_options(vm)
        }),
        Member::method("formatToParts", 1, |vm, args| {
            service::this::<Formatter>(vm, args)?.parts(vm, &subject_or_now(vm, args.get(0))?)?.to_array(vm)
        })
        .costs(COST),
        Member::getter("get format", |vm, args| service::bound_function::<Formatter>(
            vm,
            args,
            unwrap(vm, args)?,
            &FORMAT
        )),
        Member::method("formatRange", 2, |vm, args| range_parts(vm, args)?.to_js_string(vm)).costs(COST),
        Member::method("formatRangeToParts", 2, |vm, args| range_parts(vm, args)?.to_array(vm)).costs(COST),
    ]
);

/// 20.4 Properties of the Date Prototype Object
pub static DATE_METHODS: &[Member] = &[
    Member::method("toLocaleString", 0, |vm, args| format_date(vm, args, Usage::DateAndTime)).costs(COST),
    Member::method("toLocaleDateString", 0, |vm, args| format_date(vm, args, Usage::Date)).costs(COST),
    Member::method("toLocaleTimeString", 0, |vm, args| format_date(vm, args, Usage::Time)).costs(COST),
];

/// The `toLocaleString` of one of Temporal's classes.
macro_rules! temporal_methods {
    ($($table:ident: $class:ty;)*) => {$(
        pub static $table: &[Member] = &[Member::method("toLocaleString", 0, format_temporal::<$class>).costs(COST)];
    )*};
}

temporal_methods! {
    INSTANT_METHODS: temporal_rs::Instant;
    PLAIN_DATE_METHODS: PlainDate;
    PLAIN_DATE_TIME_METHODS: PlainDateTime;
    PLAIN_MONTH_DAY_METHODS: PlainMonthDay;
    PLAIN_TIME_METHODS: PlainTime;
    PLAIN_YEAR_MONTH_METHODS: PlainYearMonth;
    ZONED_DATE_TIME_METHODS: ZonedDateTime;
}

/// 11.5.4 DateTime Format Functions
static FORMAT: Native = Native::new("", 1, |vm, args| {
    service::captured::<Formatter>(vm, args)?.format(vm, &subject_or_now(vm, args.get(0))?)
})
.costs(COST);

/// 11.1.1 Intl.DateTimeFormat ( [ locales [ , options ] ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    let read = |vm: &Vm, locales, options| create(vm, locales, options, Usage::Any, None);
    service::chain_legacy(vm, args, service::construct(vm, args, Intrinsic::IntlDateTimeFormatPrototype, read)?)
}

fn unwrap(vm: &Vm, args: &Args<'_>) -> JsResult {
    service::unwrap_legacy::<Formatter>(vm, args, Intrinsic::IntlDateTimeFormat)
}

/// 11.1.2 CreateDateTimeFormat
fn create(
    vm: &Vm,
    locales: Value,
    options: Value,
    usage: Usage,
    own_zone: Option<TimeZone>,
) -> JsResult<Rc<Formatter>> {
    let make = || Formatter::of(vm, Request::read(vm, locales, options, own_zone)?, usage);
    match PlainArguments::of(locales, options) {
        Some(arguments) => {
            cached(vm, (usage, own_zone.map_or(Choice::local(vm), Choice::Given), arguments), |_| make())
        }
        None => make(),
    }
}

/// ToDateTimeFormattable: an object of Temporal's as it is, and anything else as a number.
fn formattable(vm: &Vm, value: Value) -> JsResult {
    if Subject::of_temporal(value).is_some() { Ok(value) } else { value.to_number(vm).map(Value::number) }
}

/// HandleDateTimeValue, of what [`formattable`] gave.
fn subject(vm: &Vm, value: Value) -> JsResult<Subject> {
    match Subject::of_temporal(value) {
        Some(subject) if subject.kind == Kind::ZonedDateTime => {
            Err(vm.type_error("Intl.DateTimeFormat cannot format a ZonedDateTime: use its toLocaleString()"))
        }
        Some(subject) => Ok(subject),
        None => Subject::of_number(vm, value.to_number(vm)?),
    }
}

fn subject_or_now(vm: &Vm, value: Value) -> JsResult<Subject> {
    if value.is_undefined() { Subject::of_number(vm, vm.host().now(vm)) } else { subject(vm, value) }
}

fn range_parts(vm: &Vm, args: &Args<'_>) -> JsResult<Parts> {
    let formatter = service::this::<Formatter>(vm, args)?;
    if args.get(0).is_undefined() || args.get(1).is_undefined() {
        return Err(vm.type_error("A range needs a start and an end"));
    }
    let [start, end] = [formattable(vm, args.get(0))?, formattable(vm, args.get(1))?];
    let kind = |value| Subject::of_temporal(value).map(|subject| subject.kind);
    if kind(start) != kind(end) {
        return Err(vm.type_error("The start and the end of a range must be of one type"));
    }
    formatter.range_parts(vm, &subject(vm, start)?, &subject(vm, end)?)
}

fn format_date(vm: &Vm, args: &Args<'_>, usage: Usage) -> JsResult {
    let date = args.this.as_date().ok_or_else(|| vm.type_error("this is not a Date object."))?;
    match date.get() {
        Some(time) => create(vm, args.get(0), args.get(1), usage, None)?.format(vm, &Subject::of_time(time)),
        None => Ok(vm.literal("Invalid Date").into()),
    }
}

fn format_temporal<T: Class>(vm: &Vm, args: &Args<'_>) -> JsResult {
    let subject =
        T::of(args.this).and(Subject::of_temporal(args.this)).ok_or_else(|| args.incompatible_receiver(vm))?;
    let usage = match subject.kind {
        Kind::PlainDate | Kind::PlainYearMonth | Kind::PlainMonthDay => Usage::Date,
        Kind::PlainTime => Usage::Time,
        _ => Usage::DateAndTime,
    };
    let own_zone = ZonedDateTime::of(args.this).map(|zoned| *zoned.time_zone());
    create(vm, args.get(0), args.get(1), usage, own_zone)?.format(vm, &subject)
}
