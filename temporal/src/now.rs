//! Temporal.Now, whose clock and zone are those of `Date`.

use std::cell::Cell;

use temporal_rs::{Instant, TimeZone, UtcOffset, ZonedDateTime};
use upshift_builtins::date::LocalZone;
use upshift_vm::{Args, Base, Intrinsic, IntrinsicSpec, JsResult, Member, Vm, trace_fields};

use crate::{OrThrow, Zones, convert, instant};

pub static INTRINSICS: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::TemporalNow,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        function!("timeZoneId", 0, |vm, _| local_zone(vm).identifier()),
        function!("instant", 0, |vm, _| now(vm)?),
        function!("plainDateTimeISO", 0, |vm, args| zoned_now(vm, args)?.to_plain_date_time()),
        function!("zonedDateTimeISO", 0, |vm, args| zoned_now(vm, args)?),
        function!("plainDateISO", 0, |vm, args| zoned_now(vm, args)?.to_plain_date()),
        function!("plainTimeISO", 0, |vm, args| zoned_now(vm, args)?.to_plain_time()),
        Member::string_tag("Temporal.Now"),
    ],
}];

fn now(vm: &Vm) -> JsResult<Instant> {
    instant::from_milliseconds(vm, vm.host().now(vm).floor())
}

/// In the zone that the first argument names, or else the local one.
fn zoned_now(vm: &Vm, args: &Args<'_>) -> JsResult<ZonedDateTime> {
    let zone = convert::optional(vm, args.get(0), convert::time_zone)?.unwrap_or_else(|| local_zone(vm));
    now(vm)?.to_zoned_date_time_iso_with_provider(zone, &Zones).or_throw(vm)
}

/// Engine state: the local zone if it has a name, with the version of the engine's zone that it was found for.
#[derive(Default)]
struct NamedZone(Cell<Option<(u32, Option<TimeZone>)>>);
trace_fields!(NamedZone {} untraced { 0 });

/// SystemTimeZoneIdentifier. A zone without a name, such as that of `TZ=JST-9`, goes by its present offset.
pub fn local_zone(vm: &Vm) -> TimeZone {
    let known = &vm.state::<NamedZone>().0;
    let version = vm.zone_version.get();
    let named = match known.get() {
        Some((seen, zone)) if seen == version => zone,
        _ => LocalZone::of(vm)
            .name()
            .and_then(|name| TimeZone::try_from_identifier_str(name).ok()?.primary_identifier().ok()),
    };
    known.set(Some((version, named)));
    named.unwrap_or_else(|| match LocalZone::of(vm).offset_at(vm.host().now(vm) as i64) / 60 {
        0 => TimeZone::utc(),
        minutes => UtcOffset::from_minutes((minutes % (24 * 60)) as i16).into(),
    })
}
