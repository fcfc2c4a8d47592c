//! Time zones: their offsets and their names.

use std::rc::Rc;

use icu_datetime::fieldsets::enums::ZoneFieldSet;
use icu_datetime::fieldsets::zone::*;
use icu_datetime::{DateTimeFormatterPreferences, NoCalendarFormatter};
use icu_locale::Locale;
use icu_time::zone::{UtcOffset, ZoneNameTimestamp};
use temporal_rs::TimeZone;
use temporal_rs::provider::TimeZoneProvider;
use upshift_builtins::date::LocalZone;
use upshift_temporal::{OrThrow, Zones};
use upshift_vm::{JsResult, Vm};
use writeable::Writeable;

use super::pattern::Field;
use crate::cache::cached;
use crate::locale::default_locale;

/// A zone as a formatter's options choose it.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    /// That of `Date`, while the engine's zone has this version.
    Local(u32),
    Given(TimeZone),
}

impl Choice {
    pub fn local(vm: &Vm) -> Choice {
        Choice::Local(vm.zone_version.get())
    }
}

pub struct Zone {
    pub identifier: String,
    rules: Rules,
    /// What ICU4X knows it by.
    id: icu_time::TimeZone,
}

enum Rules {
    /// The local zone may have rules and no name.
    Local(LocalZone),
    Given(TimeZone),
}

impl Zone {
    pub fn new(vm: &Vm, choice: Choice) -> JsResult<Zone> {
        let (zone, rules) = match choice {
            Choice::Local(_) => (upshift_temporal::local_zone(vm), Rules::Local(LocalZone::of(vm))),
            Choice::Given(zone) => (zone, Rules::Given(zone)),
        };
        let identifier = zone.identifier().or_throw(vm)?;
        let name = match &rules {
            Rules::Local(local) if local.name().is_none() => String::new(),
            _ if identifier == "+00:00" => "Etc/GMT".into(),
            _ => zone.primary_identifier().and_then(|primary| primary.identifier()).or_throw(vm)?,
        };
        Ok(Zone { id: icu_time::TimeZone::from_iana_id(&name), identifier, rules })
    }

    /// In seconds, at a time in milliseconds since 1970.
    pub fn offset_at(&self, time: i64) -> i32 {
        match &self.rules {
            Rules::Local(zone) => zone.offset_at(time),
            Rules::Given(TimeZone::UtcOffset(offset)) => offset.seconds() as i32,
            Rules::Given(TimeZone::IanaIdentifier(id)) => {
                let nanoseconds = i128::from(time) * 1_000_000;
                let offset = Zones.transition_nanoseconds_for_utc_epoch_nanoseconds(*id, nanoseconds);
                offset.map_or(0, |offset| offset.0 as i32)
            }
        }
    }
}

/// Names zones in one locale and style.
pub struct Namer(NoCalendarFormatter<ZoneFieldSet>);

impl Namer {
    pub fn new(locale: &Locale, field: Field) -> Option<Namer> {
        let style = match (field.symbol, field.width == 4) {
            ('O', false) => ZoneFieldSet::LocalizedOffsetShort(LocalizedOffsetShort),
            ('O', true) => ZoneFieldSet::LocalizedOffsetLong(LocalizedOffsetLong),
            ('v', false) => ZoneFieldSet::GenericShort(GenericShort),
            ('v', true) => ZoneFieldSet::GenericLong(GenericLong),
            (_, false) => ZoneFieldSet::SpecificShort(SpecificShort),
            (_, true) => ZoneFieldSet::SpecificLong(SpecificLong),
        };
        NoCalendarFormatter::try_new(DateTimeFormatterPreferences::from(locale), style).ok().map(Namer)
    }

    pub fn name(&self, zone: &Zone, time: i64) -> String {
        let offset = UtcOffset::from_seconds_unchecked(zone.offset_at(time));
        let when = ZoneNameTimestamp::from_epoch_seconds(time.div_euclid(1000));
        self.0.format(&zone.id.with_offset(Some(offset)).with_zone_name_timestamp(when)).write_to_string().into_owned()
    }
}

/// The long name of the local zone, for `Date.prototype.toString`.
pub fn local_name(vm: &Vm, time: i64) -> Option<String> {
    let local = cached(vm, Choice::local(vm), |choice| {
        let namer = Field::new('z', 4).and_then(|field| Namer::new(default_locale(), field));
        Ok(Rc::new((Zone::new(vm, *choice)?, namer)))
    });
    let (zone, namer) = &*local.map_err(|thrown| vm.catch(thrown)).ok()?;
    // CLDR names nothing before 1970. As in Node, an earlier time has the name of the same day in a recent year.
    const YEAR: i64 = 31_556_952_000;
    let time = if time < 0 { 40 * YEAR + time.rem_euclid(YEAR) } else { time };
    Some(namer.as_ref()?.name(zone, time))
}
