//! Temporal.Instant

use temporal_rs::options::{ToStringRoundingOptions, UnitGroup};
use temporal_rs::{Instant, TemporalResult, ZonedDateTime};
use upshift_vm::{Args, Hint, Intrinsic, JsResult, Value, Vm};

use crate::class::Output;
use crate::convert;
use crate::options::Options;
use crate::{Class, OrThrow, Zones};

type This = Instant;

class! {
    "Instant", TemporalInstant, 1, from_nanoseconds;
    functions: [
        function!("fromEpochMilliseconds", 1, |vm, args| from_milliseconds(vm, args.get(0).to_number(vm)?)?),
        function!("fromEpochNanoseconds", 1, |vm, args| from_nanoseconds(vm, args)?),
        compare!(This::cmp),
    ];
    groups: [epoch, exact_sums, exact_differences, round, equals];
    members: [
        method!("toZonedDateTimeISO", 1, |vm, this, args| {
            this.to_zoned_date_time_iso_with_provider(convert::time_zone(vm, args.get(0))?, &Zones)
        }),
        method!("toString", 0, |vm, this, args| {
            let options = Options::new(vm, args.get(0))?;
            let rounding = options.printing()?;
            let zone = options.get("timeZone", |_, zone| Ok(zone))?;
            UnitGroup::Time.validate_unit(rounding.smallest_unit, None).or_throw(vm)?;
            let zone = zone.map(|zone| convert::time_zone(vm, zone)).transpose()?;
            this.to_ixdtf_string_with_provider(zone, rounding, &Zones)
        }),
    ];
}

/// From the first argument.
pub fn from_nanoseconds(vm: &Vm, args: &Args<'_>) -> JsResult<Instant> {
    Instant::try_new(convert::nanoseconds(vm, args.get(0))?).or_throw(vm)
}

pub fn from_milliseconds(vm: &Vm, time: f64) -> JsResult<Instant> {
    Instant::from_epoch_milliseconds(convert::integral(vm, time)? as i64).or_throw(vm)
}

/// Date.prototype.toTemporalInstant ( )
pub fn from_date(vm: &Vm, args: &Args<'_>) -> JsResult {
    let date = args.this.as_date().ok_or_else(|| args.incompatible_receiver(vm))?;
    from_milliseconds(vm, date.time())?.output(vm)
}

impl Class for Instant {
    const PROTOTYPE: Intrinsic = Intrinsic::TemporalInstantPrototype;

    fn convert_with(vm: &Vm, item: Value, _: Value) -> JsResult<Instant> {
        match Instant::of(item).or_else(|| ZonedDateTime::of(item).map(|zoned| zoned.to_instant())) {
            Some(instant) => Ok(instant),
            None => convert::parse(vm, item.to_primitive(vm, Hint::String)?, "an instant", str::parse),
        }
    }

    fn to_plain_string(&self) -> TemporalResult<String> {
        self.to_ixdtf_string(None, ToStringRoundingOptions::default())
    }
}
