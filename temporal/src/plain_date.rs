//! Temporal.PlainDate

use temporal_rs::options::{DisplayCalendar, Unit};
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{PlainDate, TemporalResult, ZonedDateTime};
use upshift_vm::{Args, Intrinsic, JsResult, Value, Vm};

use crate::convert::{self, integer, optional_time};
use crate::fields::{self, Fields, Wanted};
use crate::options::{Options, overflow};
use crate::{Class, OrThrow, Zones};

type This = PlainDate;

const LARGEST_UNIT: Unit = Unit::Day;

class! {
    "PlainDate", TemporalPlainDate, 3, construct;
    functions: [compare!(This::compare_iso)];
    groups: [calendar, year, day, calendar_arithmetic, equals, date_string];
    members: [
        method!("with", 1, |vm, this, args| {
            let fields = Fields::read_changes(vm, args.get(0), this.calendar(), Wanted::Date)?;
            this.with(fields.date, Some(overflow(vm, args.get(1))?))
        }),
        method!("toPlainYearMonth", |this| this.to_plain_year_month()),
        method!("toPlainMonthDay", |this| this.to_plain_month_day()),
        method!("toPlainDateTime", 0, |vm, this, args| this.to_plain_date_time(optional_time(vm, args.get(0))?)),
        method!("toZonedDateTime", 1, |vm, this, args| to_zoned(vm, &this, args.get(0))?),
    ];
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult<PlainDate> {
    let (year, month, day) = iso_arguments(vm, args)?;
    PlainDate::try_new(year, month, day, convert::calendar_identifier(vm, args.get(3))?).or_throw(vm)
}

/// The year, the month and the day that a constructor's arguments begin with.
pub fn iso_arguments(vm: &Vm, args: &Args<'_>) -> JsResult<(i32, u8, u8)> {
    Ok((fields::year(vm, args.get(0))?, integer(vm, args.get(1))? as u8, integer(vm, args.get(2))? as u8))
}

/// The date of an object of Temporal's that has a whole one.
pub fn own_date(value: Value) -> Option<PlainDate> {
    PlainDate::of(value).or_else(|| convert::own_date_time(value).map(PlainDate::from))
}

impl Class for PlainDate {
    const PROTOTYPE: Intrinsic = Intrinsic::TemporalPlainDatePrototype;

    fn convert_with(vm: &Vm, item: Value, options: Value) -> JsResult<PlainDate> {
        if let Some(date) = own_date(item) {
            return overflow(vm, options).map(|_| date);
        }
        if item.is_object() {
            let fields = Fields::read(vm, item, Wanted::Date)?;
            return PlainDate::from_partial(fields.into_date(), Some(overflow(vm, options)?)).or_throw(vm);
        }
        let parsed = convert::parse_dated(vm, item, "a date", |text| ParsedDate::from_utf8(text.as_bytes()))?;
        overflow(vm, options)?;
        PlainDate::from_parsed(parsed).or_throw(vm)
    }

    fn to_plain_string(&self) -> TemporalResult<String> {
        Ok(self.to_ixdtf_string(DisplayCalendar::Auto))
    }
}

/// `item` is a zone, or an object with a zone and a time.
fn to_zoned(vm: &Vm, date: &PlainDate, item: Value) -> JsResult<ZonedDateTime> {
    let bag = Options::new(vm, if item.is_object() { item } else { Value::UNDEFINED })?;
    match bag.get("timeZone", convert::time_zone)? {
        Some(zone) => date.to_zoned_date_time_with_provider(zone, bag.get("plainTime", Class::convert)?, &Zones),
        None => date.to_zoned_date_time_with_provider(convert::time_zone(vm, item)?, None, &Zones),
    }
    .or_throw(vm)
}
