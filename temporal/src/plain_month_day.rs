//! Temporal.PlainMonthDay

use temporal_rs::options::{DisplayCalendar, Overflow};
use temporal_rs::parsed_intermediates::ParsedDate;
use temporal_rs::{PlainMonthDay, TemporalResult};
use upshift_vm::{Args, Intrinsic, JsResult, Value, Vm};

use crate::convert::{self, integer};
use crate::fields::{self, Fields, Wanted};
use crate::options::overflow;
use crate::{Class, OrThrow};

type This = PlainMonthDay;

class! {
    "PlainMonthDay", TemporalPlainMonthDay, 2, construct;
    functions: [];
    groups: [calendar, equals, date_string];
    members: [
        getter!("day", day),
        method!("with", 1, |vm, this, args| {
            let fields = Fields::read_changes(vm, args.get(0), this.calendar(), Wanted::Date)?;
            this.with(fields.date, Some(overflow(vm, args.get(1))?))
        }),
        method!("toPlainDate", 1, |vm, this, args| {
            this.to_plain_date(Some(Fields::read_in(vm, args.get(0), this.calendar(), Wanted::Year)?.date))
        }),
    ];
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult<PlainMonthDay> {
    let month = integer(vm, args.get(0))? as u8;
    let day = integer(vm, args.get(1))? as u8;
    let calendar = convert::calendar_identifier(vm, args.get(2))?;
    let year = convert::optional(vm, args.get(3), fields::year)?;
    PlainMonthDay::new_with_overflow(month, day, calendar, Overflow::Reject, year).or_throw(vm)
}

impl Class for PlainMonthDay {
    const PROTOTYPE: Intrinsic = Intrinsic::TemporalPlainMonthDayPrototype;

    fn convert_with(vm: &Vm, item: Value, options: Value) -> JsResult<PlainMonthDay> {
        if let Some(day) = PlainMonthDay::of(item) {
            return overflow(vm, options).map(|_| day);
        }
        if item.is_object() {
            let fields = Fields::read(vm, item, Wanted::Date)?;
            return fields.calendar.month_day_from_fields(fields.date, overflow(vm, options)?).or_throw(vm);
        }
        let parsed = convert::parse_dated(vm, item, "a day", |text| ParsedDate::month_day_from_utf8(text.as_bytes()))?;
        overflow(vm, options)?;
        PlainMonthDay::from_parsed(parsed).or_throw(vm)
    }

    fn to_plain_string(&self) -> TemporalResult<String> {
        Ok(self.to_ixdtf_string(DisplayCalendar::Auto))
    }
}
