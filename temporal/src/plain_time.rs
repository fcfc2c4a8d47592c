//! Temporal.PlainTime

use temporal_rs::options::{Overflow, ToStringRoundingOptions};
use temporal_rs::{Calendar, PlainTime, TemporalResult};
use upshift_vm::{Args, Intrinsic, JsResult, Value, Vm};

use crate::convert;
use crate::fields::{Fields, Wanted};
use crate::options::{Options, overflow};
use crate::{Class, OrThrow};

type This = PlainTime;

class! {
    "PlainTime", TemporalPlainTime, 0, construct;
    functions: [compare!(This::cmp)];
    groups: [time, exact_sums, exact_differences, round, equals];
    members: [
        method!("with", 1, |vm, this, args| {
            let fields = Fields::read_changes(vm, args.get(0), &Calendar::ISO, Wanted::Time)?;
            let overflow = overflow(vm, args.get(1))?;
            this.with(fields.time(overflow), Some(overflow))
        }),
        method!("toString", 0, |vm, this, args| this.to_ixdtf_string(Options::new(vm, args.get(0))?.printing()?)),
    ];
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult<PlainTime> {
    from_fields(vm, &Fields::of_time_arguments(vm, args.values)?, Overflow::Reject)
}

pub fn from_fields(vm: &Vm, fields: &Fields, overflow: Overflow) -> JsResult<PlainTime> {
    PlainTime::from_partial(fields.time(overflow), Some(overflow)).or_throw(vm)
}

impl Class for PlainTime {
    const PROTOTYPE: Intrinsic = Intrinsic::TemporalPlainTimePrototype;

    fn convert_with(vm: &Vm, item: Value, options: Value) -> JsResult<PlainTime> {
        let time = match PlainTime::of(item).or_else(|| convert::own_date_time(item).map(PlainTime::from)) {
            Some(time) => time,
            None if item.is_object() => {
                let fields = Fields::read_in(vm, item, &Calendar::ISO, Wanted::Time)?.not_empty(vm)?;
                return from_fields(vm, &fields, overflow(vm, options)?);
            }
            None => convert::parse(vm, item, "a time", str::parse)?,
        };
        overflow(vm, options).map(|_| time)
    }

    fn to_plain_string(&self) -> TemporalResult<String> {
        self.to_ixdtf_string(ToStringRoundingOptions::default())
    }
}
