//! Temporal.PlainDateTime

use temporal_rs::options::{DisplayCalendar, Overflow, ToStringRoundingOptions, Unit};
use temporal_rs::parsed_intermediates::ParsedDateTime;
use temporal_rs::{PlainDate, PlainDateTime, TemporalResult};
use upshift_vm::{Args, Intrinsic, JsResult, Value, Vm};

use crate::convert::{self, optional_time};
use crate::fields::{Fields, Wanted};
use crate::options::{Options, overflow};
use crate::{Class, OrThrow, Zones, plain_date, plain_time};

type This = PlainDateTime;

const LARGEST_UNIT: Unit = Unit::Day;

class! {
    "PlainDateTime", TemporalPlainDateTime, 3, construct;
    functions: [compare!(This::compare_iso)];
    groups: [calendar, year, day, time, calendar_arithmetic, round, equals];
    members: [
        method!("with", 1, |vm, this, args| {
            let fields = Fields::read_changes(vm, args.get(0), this.calendar(), Wanted::DateTime)?;
            let overflow = overflow(vm, args.get(1))?;
            this.with(fields.date_time(overflow), Some(overflow))
        }),
        method!("withPlainTime", 0, |vm, this, args| this.with_time(optional_time(vm, args.get(0))?)),
        method!("toZonedDateTime", 1, |vm, this, args| {
            let zone = convert::time_zone(vm, args.get(0))?;
            let disambiguation = Options::new(vm, args.get(1))?.word("disambiguation")?.unwrap_or_default();
            this.to_zoned_date_time_with_provider(zone, disambiguation, &Zones)
        }),
        method!("toPlainDate", |this| this.to_plain_date()),
        method!("toPlainTime", |this| this.to_plain_time()),
        method!("toString", 0, |vm, this, args| {
            let options = Options::new(vm, args.get(0))?;
            let calendar_name = options.calendar_name()?;
            this.to_ixdtf_string(options.printing()?, calendar_name)
        }),
    ];
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult<PlainDateTime> {
    let (year, month, day) = plain_date::iso_arguments(vm, args)?;
    let time = Fields::of_time_arguments(vm, args.rest(3))?;
    let date = PlainDate::try_new(year, month, day, convert::calendar_identifier(vm, args.get(9))?).or_throw(vm)?;
    date.to_plain_date_time(Some(plain_time::from_fields(vm, &time, Overflow::Reject)?)).or_throw(vm)
}

impl Class for PlainDateTime {
    const PROTOTYPE: Intrinsic = Intrinsic::TemporalPlainDateTimePrototype;

    fn convert_with(vm: &Vm, item: Value, options: Value) -> JsResult<PlainDateTime> {
        if let Some(date_time) = convert::own_date_time(item) {
            return overflow(vm, options).map(|_| date_time);
        }
        if let Some(date) = PlainDate::of(item) {
            overflow(vm, options)?;
            return date.to_plain_date_time(None).or_throw(vm);
        }
        if item.is_object() {
            let fields = Fields::read(vm, item, Wanted::DateTime)?;
            let overflow = overflow(vm, options)?;
            return PlainDateTime::from_partial(fields.into_date_time(overflow), Some(overflow)).or_throw(vm);
        }
        let parsed =
            convert::parse_dated(vm, item, "a date and time", |text| ParsedDateTime::from_utf8(text.as_bytes()))?;
        overflow(vm, options)?;
        PlainDateTime::from_parsed(parsed).or_throw(vm)
    }

    fn to_plain_string(&self) -> TemporalResult<String> {
        self.to_ixdtf_string(ToStringRoundingOptions::default(), DisplayCalendar::Auto)
    }
}
