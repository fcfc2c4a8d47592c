//! Temporal.PlainYearMonth

use temporal_rs::options::{DisplayCalendar, Unit};
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{PlainYearMonth, TemporalResult};
use upshift_vm::{Args, Intrinsic, JsResult, Value, Vm};

use crate::convert::{self, integer};
use crate::fields::{self, Fields, Wanted};
use crate::options::overflow;
use crate::{Class, OrThrow};

type This = PlainYearMonth;

const LARGEST_UNIT: Unit = Unit::Year;

class! {
    "PlainYearMonth", TemporalPlainYearMonth, 2, construct;
    functions: [compare!(This::compare_iso)];
    groups: [calendar, year, calendar_arithmetic, equals, date_string];
    members: [
        method!("with", 1, |vm, this, args| {
            let fields = Fields::read_changes(vm, args.get(0), this.calendar(), Wanted::YearMonth)?;
            this.with(fields.date.into(), Some(overflow(vm, args.get(1))?))
        }),
        method!("toPlainDate", 1, |vm, this, args| {
            this.to_plain_date(Some(Fields::read_in(vm, args.get(0), this.calendar(), Wanted::Day)?.date))
        }),
    ];
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult<PlainYearMonth> {
    let year = fields::year(vm, args.get(0))?;
    let month = integer(vm, args.get(1))? as u8;
    let calendar = convert::calendar_identifier(vm, args.get(2))?;
    let day = convert::optional(vm, args.get(3), integer)?.map(|day| day as u8);
    PlainYearMonth::try_new(year, month, day, calendar).or_throw(vm)
}

impl Class for PlainYearMonth {
    const PROTOTYPE: Intrinsic = Intrinsic::TemporalPlainYearMonthPrototype;

    fn convert_with(vm: &Vm, item: Value, options: Value) -> JsResult<PlainYearMonth> {
        if let Some(month) = PlainYearMonth::of(item) {
            return overflow(vm, options).map(|_| month);
        }
        if item.is_object() {
            let fields = Fields::read(vm, item, Wanted::YearMonth)?;
            return fields.calendar.year_month_from_fields(fields.date.into(), overflow(vm, options)?).or_throw(vm);
        }
        let parsed =
            convert::parse_dated(vm, item, "a month", |text| ParsedDate::year_month_from_utf8(text.as_bytes()))?;
        overflow(vm, options)?;
        PlainYearMonth::from_parsed(parsed).or_throw(vm)
    }

    fn to_plain_string(&self) -> TemporalResult<String> {
        Ok(self.to_ixdtf_string(DisplayCalendar::Auto))
    }
}
