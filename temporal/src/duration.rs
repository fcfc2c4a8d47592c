//! Temporal.Duration

use temporal_rs::options::{Overflow, RelativeTo, ToStringRoundingOptions, Unit};
use temporal_rs::{Duration, PlainDate, TemporalResult, ZonedDateTime};
use upshift_vm::{Args, Intrinsic, JsResult, Value, Vm};

use crate::fields::{Fields, Wanted};
use crate::options::Options;
use crate::{Class, OrThrow, Zones, convert, limits, plain_date, zoned_date_time};

type This = Duration;

class! {
    "Duration", TemporalDuration, 0, construct;
    functions: [function!("compare", 2, |vm, args| {
        let left = This::convert(vm, args.get(0))?;
        let right = This::convert(vm, args.get(1))?;
        let start = Options::new(vm, args.get(2))?.get("relativeTo", relative_to)?;
        counted_from(start, |start| left.compare_with_provider(&right, start, &Zones))
    })];
    groups: [exact_sums];
    members: [
        getter!("years", years),
        getter!("months", months),
        getter!("weeks", weeks),
        getter!("days", days),
        getter!("hours", hours),
        getter!("minutes", minutes),
        getter!("seconds", seconds),
        getter!("milliseconds", milliseconds),
        getter!("microseconds", microseconds),
        getter!("nanoseconds", nanoseconds),
        getter!("sign", |this| this.sign() as i32),
        getter!("blank", is_zero),
        method!("with", 1, |vm, this, args| with(vm, amounts(&this), args.get(0))?),
        method!("negated", |this| this.negated()),
        method!("abs", |this| this.abs()),
        method!("round", 1, |vm, this, args| {
            let options = Options::or_shorthand(vm, args.get(0), "smallestUnit")?;
            let largest_unit = options.word("largestUnit")?;
            let start = options.get("relativeTo", relative_to)?;
            let rounding = options.rounding(largest_unit)?;
            check_span(vm, &this, start.as_ref(), [largest_unit, rounding.smallest_unit])?;
            counted_from(start, |start| this.round_with_provider(rounding, start, &Zones))
        }),
        method!("total", 1, |vm, this, args| {
            let options = Options::or_shorthand(vm, args.get(0), "unit")?;
            let start = options.get("relativeTo", relative_to)?;
            let unit = options.required_word("unit")?;
            check_span(vm, &this, start.as_ref(), [Some(unit), None])?;
            counted_from(start, |start| this.total_with_provider(unit, start, &Zones)).map(|total| total.as_inner())
        }),
        method!("toString", 0, |vm, this, args| this.as_temporal_string(Options::new(vm, args.get(0))?.printing()?)),
    ];
}

/// From the years to the nanoseconds. Each is an integer.
type Amounts = [f64; 10];

/// The fields in the order in which they are read, with their places in [`Amounts`].
const FIELDS: [(&str, usize); 10] = [
    ("days", 3),
    ("hours", 4),
    ("microseconds", 8),
    ("milliseconds", 7),
    ("minutes", 5),
    ("months", 1),
    ("nanoseconds", 9),
    ("seconds", 6),
    ("weeks", 2),
    ("years", 0),
];

fn amounts(duration: &Duration) -> Amounts {
    [
        duration.years() as f64,
        duration.months() as f64,
        duration.weeks() as f64,
        duration.days() as f64,
        duration.hours() as f64,
        duration.minutes() as f64,
        duration.seconds() as f64,
        duration.milliseconds() as f64,
        duration.microseconds() as f64,
        duration.nanoseconds() as f64,
    ]
}

fn from_amounts(vm: &Vm, [large @ .., microseconds, nanoseconds]: Amounts) -> JsResult<Duration> {
    // These bounds are beyond 2⁵³ seconds, which the library rejects, and within what its sums can hold.
    let [years, months, weeks, days, hours, minutes, seconds, milliseconds] =
        large.map(|amount| amount.clamp(-9.1e18, 9.1e18) as i64);
    let [microseconds, nanoseconds] = [microseconds, nanoseconds].map(|amount| amount.clamp(-1e25, 1e25) as i128);
    Duration::new(years, months, weeks, days, hours, minutes, seconds, milliseconds, microseconds, nanoseconds)
        .or_throw(vm)
}

fn amount(vm: &Vm, value: Value) -> JsResult<f64> {
    convert::integral(vm, value.to_number(vm)?)
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult<Duration> {
    let mut amounts = Amounts::default();
    for (place, argument) in amounts.iter_mut().zip(args.values) {
        *place = convert::optional(vm, *argument, amount)?.unwrap_or_default();
    }
    from_amounts(vm, amounts)
}

/// ToTemporalPartialDurationRecord, over `amounts`.
fn with(vm: &Vm, mut amounts: Amounts, item: Value) -> JsResult<Duration> {
    let mut is_empty = true;
    if item.is_object() {
        for (name, place) in FIELDS {
            if let Some(amount) = Options::new(vm, item)?.get(name, amount)? {
                amounts[place] = amount;
                is_empty = false;
            }
        }
    }
    if is_empty {
        return Err(vm.type_error("A duration must be an object with at least one field, such as days"));
    }
    from_amounts(vm, amounts)
}

impl Class for Duration {
    const PROTOTYPE: Intrinsic = Intrinsic::TemporalDurationPrototype;

    fn convert_with(vm: &Vm, item: Value, _: Value) -> JsResult<Duration> {
        match Duration::of(item) {
            Some(duration) => Ok(duration),
            None if item.is_object() => with(vm, Amounts::default(), item),
            None => convert::parse(vm, item, "a duration", str::parse),
        }
    }

    fn to_plain_string(&self) -> TemporalResult<String> {
        self.as_temporal_string(ToStringRoundingOptions::default())
    }
}

/// Runs `count`, and gives words to the error that it has for want of a start.
fn counted_from<T>(
    start: Option<RelativeTo>,
    count: impl FnOnce(Option<RelativeTo>) -> TemporalResult<T>,
) -> TemporalResult<T> {
    let has_start = start.is_some();
    count(start).map_err(|error| match has_start || !error.into_message().is_empty() {
        true => error,
        false => error.with_message("Years, months and weeks need the option relativeTo"),
    })
}

fn check_span(vm: &Vm, duration: &Duration, start: Option<&RelativeTo>, units: [Option<Unit>; 2]) -> JsResult<()> {
    const DAY: f64 = 1.0 / 365.0;
    const SECOND: f64 = DAY / 86_400.0;
    const IN_YEARS: Amounts = [
        1.0,
        1.0 / 12.0,
        7.0 * DAY,
        DAY,
        3600.0 * SECOND,
        60.0 * SECOND,
        SECOND,
        SECOND / 1e3,
        SECOND / 1e6,
        SECOND / 1e9,
    ];
    let calendar = match start {
        Some(RelativeTo::PlainDate(date)) => date.calendar(),
        Some(RelativeTo::ZonedDateTime(zoned)) => zoned.calendar(),
        None => return Ok(()),
    };
    let default = match (duration.years(), duration.months()) {
        (0, 0) => Unit::Week,
        (0, _) => Unit::Month,
        _ => Unit::Year,
    };
    let years = || amounts(duration).iter().zip(IN_YEARS).map(|(amount, years)| amount * years).sum();
    limits::check_span(vm, calendar, units, default, years)
}

/// GetTemporalRelativeToOption, of the option's value.
fn relative_to(vm: &Vm, item: Value) -> JsResult<RelativeTo> {
    if !item.is_object() {
        return convert::parse_dated(vm, item, "a starting point", |text| {
            RelativeTo::try_from_str_with_provider(text, &Zones)
        });
    }
    let own = ZonedDateTime::of(item).map(RelativeTo::from);
    if let Some(start) = own.or_else(|| plain_date::own_date(item).map(RelativeTo::from)) {
        return Ok(start);
    }
    let fields = Fields::read(vm, item, Wanted::AnyZone)?;
    if fields.time_zone.is_some() {
        return zoned_date_time::from_fields(vm, fields, Value::UNDEFINED).map(RelativeTo::from);
    }
    PlainDate::from_partial(fields.into_date(), Some(Overflow::Constrain)).or_throw(vm).map(RelativeTo::from)
}
