//! Temporal.ZonedDateTime

use temporal_rs::options::{
    Disambiguation, DisplayCalendar, DisplayOffset, DisplayTimeZone, OffsetDisambiguation, Overflow,
    ToStringRoundingOptions, Unit,
};
use temporal_rs::parsed_intermediates::ParsedZonedDateTime;
use temporal_rs::{TemporalResult, TimeZone, ZonedDateTime};
use upshift_vm::{Args, Intrinsic, JsResult, Value, Vm};

use crate::class::Output;
use crate::convert::{self, optional_time};
use crate::fields::{Fields, Wanted};
use crate::methods::sum;
use crate::options::{Options, round_to};
use crate::{Class, OrThrow, Zones};

type This = ZonedDateTime;

const LARGEST_UNIT: Unit = Unit::Hour;

class! {
    "ZonedDateTime", TemporalZonedDateTime, 2, construct;
    functions: [compare!(This::compare_instant)];
    groups: [calendar, year, day, time, epoch];
    members: [
        getter!("timeZoneId", |this| this.time_zone().identifier()),
        getter!("hoursInDay", |this| this.hours_in_day_with_provider(&Zones)),
        getter!("offsetNanoseconds", offset_nanoseconds),
        getter!("offset", offset),
        method!("add", 1, |vm, this, args| {
            sum(vm, args, &this, |this, duration, overflow| this.add_with_provider(duration, overflow, &Zones))?
        }),
        method!("subtract", 1, |vm, this, args| {
            sum(vm, args, &this, |this, duration, overflow| this.subtract_with_provider(duration, overflow, &Zones))?
        }),
        calendar_difference!("until", until_with_provider, &Zones),
        calendar_difference!("since", since_with_provider, &Zones),
        method!("round", 1, |vm, this, args| this.round_with_provider(round_to(vm, args.get(0))?, &Zones)),
        method!("with", 1, |vm, this, args| {
            let fields = Fields::read_changes(vm, args.get(0), this.calendar(), Wanted::Offset)?;
            let Choices { disambiguation, offset, overflow } = Choices::read(vm, args.get(1))?;
            let offset = offset.unwrap_or(OffsetDisambiguation::Prefer);
            this.with_with_provider(fields.zoned(overflow), Some(disambiguation), Some(offset), Some(overflow), &Zones)
        }),
        method!("withPlainTime", 0, |vm, this, args| {
            this.with_plain_time_and_provider(optional_time(vm, args.get(0))?, &Zones)
        }),
        method!("withTimeZone", 1, |vm, this, args| {
            this.with_time_zone_with_provider(convert::time_zone(vm, args.get(0))?, &Zones)
        }),
        method!("equals", 1, |vm, this, args| this.equals(&This::convert(vm, args.get(0))?)),
        method!("startOfDay", |this| this.start_of_day_with_provider(&Zones)),
        method!("getTimeZoneTransition", 1, |vm, this, args| transition(vm, &this, args.get(0))?),
        method!("toInstant", |this| this.to_instant()),
        method!("toPlainDate", |this| this.to_plain_date()),
        method!("toPlainTime", |this| this.to_plain_time()),
        method!("toPlainDateTime", |this| this.to_plain_date_time()),
        method!("toString", 0, |vm, this, args| to_string(vm, &this, args.get(0))?),
    ];
}

fn construct(vm: &Vm, args: &Args<'_>) -> JsResult<ZonedDateTime> {
    let instant = crate::instant::from_nanoseconds(vm, args)?;
    let zone = convert::parse(vm, args.get(1), "a time zone", TimeZone::try_from_identifier_str)?;
    let calendar = convert::calendar_identifier(vm, args.get(2))?;
    ZonedDateTime::try_new_with_provider(instant.as_i128(), zone, calendar, &Zones).or_throw(vm)
}

/// How fields that name no instant, or two, are to be read.
struct Choices {
    disambiguation: Disambiguation,
    offset: Option<OffsetDisambiguation>,
    overflow: Overflow,
}

impl Choices {
    fn read(vm: &Vm, options: Value) -> JsResult<Choices> {
        let options = Options::new(vm, options)?;
        Ok(Choices {
            disambiguation: options.word("disambiguation")?.unwrap_or_default(),
            offset: options.word("offset")?,
            overflow: options.word("overflow")?.unwrap_or_default(),
        })
    }
}

pub fn from_fields(vm: &Vm, fields: Fields, options: Value) -> JsResult<ZonedDateTime> {
    let Choices { disambiguation, offset, overflow } = Choices::read(vm, options)?;
    let partial = fields.into_zoned(overflow);
    ZonedDateTime::from_partial_with_provider(partial, Some(overflow), Some(disambiguation), offset, &Zones)
        .or_throw(vm)
}

impl Class for ZonedDateTime {
    const PROTOTYPE: Intrinsic = Intrinsic::TemporalZonedDateTimePrototype;

    fn convert_with(vm: &Vm, item: Value, options: Value) -> JsResult<ZonedDateTime> {
        if let Some(zoned) = ZonedDateTime::of(item) {
            return Choices::read(vm, options).map(|_| zoned);
        }
        if item.is_object() {
            return from_fields(vm, Fields::read(vm, item, Wanted::Zone)?, options);
        }
        let parsed =
            convert::parse_dated(vm, item, "a zoned time", |text| ParsedZonedDateTime::from_utf8(text.as_bytes()))?;
        let Choices { disambiguation, offset, .. } = Choices::read(vm, options)?;
        let offset = offset.unwrap_or(OffsetDisambiguation::Reject);
        ZonedDateTime::from_parsed_with_provider(parsed, disambiguation, offset, &Zones).or_throw(vm)
    }

    fn to_plain_string(&self) -> TemporalResult<String> {
        let rounding = ToStringRoundingOptions::default();
        self.to_ixdtf_string_with_provider(
            DisplayOffset::Auto,
            DisplayTimeZone::Auto,
            DisplayCalendar::Auto,
            rounding,
            &Zones,
        )
    }
}

fn transition(vm: &Vm, zoned: &ZonedDateTime, options: Value) -> JsResult {
    let direction = Options::or_shorthand(vm, options, "direction")?.required_word("direction")?;
    let change = zoned.get_time_zone_transition_with_provider(direction, &Zones).or_throw(vm)?;
    change.map_or(Ok(Value::NULL), |change| change.output(vm))
}

fn to_string(vm: &Vm, zoned: &ZonedDateTime, options: Value) -> JsResult<String> {
    let options = Options::new(vm, options)?;
    let calendar_name = options.calendar_name()?;
    let precision = options.precision()?;
    let offset = options.word("offset")?.unwrap_or_default();
    let rounding = options.printing_with(precision)?;
    let zone_name = options.word("timeZoneName")?.unwrap_or_default();
    zoned.to_ixdtf_string_with_provider(offset, zone_name, calendar_name, rounding, &Zones).or_throw(vm)
}
