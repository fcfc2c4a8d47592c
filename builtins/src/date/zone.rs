//! The system's time zone.

use std::cell::{Cell, Ref, RefCell};

use super::calendar::{DAYS_PER_CYCLE, MAX_TIME, MS_PER_DAY, clip};
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase};
use upshift_vm::{Vm, trace_fields};

/// The zone of local time.
#[derive(Clone)]
pub struct LocalZone(TimeZone);

impl LocalZone {
    /// The zone that a value of the variable `TZ` names, or without one the system's. An unknown zone has no
    /// name and the offset zero.
    ///
    /// A named zone's rules are those in the binary, whatever files the machine has, so that `Date`, Temporal and Intl
    /// agree.
    pub fn from_variable(value: Option<&str>) -> LocalZone {
        let bundled = |name: &str| TimeZoneDatabase::bundled().get(name).ok();
        let zone = value.and_then(|value| bundled(value.trim_start_matches(':'))).or_else(|| {
            let system = TimeZone::try_system_with_tz_env(value.map(str::as_bytes));
            match system {
                Ok(_) if value == Some("") => None,
                Ok(zone) => zone.iana_name().and_then(bundled).or(Some(zone)),
                Err(_) => value.is_none().then_some(TimeZone::UTC),
            }
        });
        LocalZone(zone.unwrap_or(TimeZone::unknown()))
    }

    /// Its name in the IANA database.
    pub fn name(&self) -> Option<&str> {
        self.0.iana_name()
    }

    /// In seconds, at a time in milliseconds since 1970.
    pub fn offset_at(&self, time: i64) -> i32 {
        self.0.to_offset(equivalent_instant(time)).seconds()
    }

    /// Gives `toString` the long names of zones.
    pub fn set_namer(vm: &Vm, namer: Namer) {
        vm.state::<ZoneNames>().0.set(Some(namer));
    }

    pub fn of(vm: &Vm) -> LocalZone {
        LocalZone(system(vm).clone())
    }

    pub fn install(self, vm: &Vm) {
        let system = vm.state::<SystemZone>();
        system.zone.replace(self.0);
        system.periods.iter().for_each(|period| period.set(Period::UNKNOWN));
        vm.zone_version.advance(vm);
    }
}

/// Engine state, so that the zone is looked up once.
struct SystemZone {
    zone: RefCell<TimeZone>,
    /// By the low bits of their number.
    periods: Box<[Cell<Period>; 2048]>,
}
trace_fields!(SystemZone {} untraced { zone, periods });

/// A stretch of about twelve days. Most have one offset throughout.
#[derive(Clone, Copy)]
struct Period {
    number: i32,
    /// In seconds, or else [`Period::CHANGES`].
    offset: i32,
}

impl Period {
    const BITS: u32 = 30;
    const CHANGES: i32 = i32::MIN;
    const UNKNOWN: Period = Period { number: i32::MIN, offset: Period::CHANGES };
}

impl Default for SystemZone {
    fn default() -> SystemZone {
        let zone = RefCell::new(LocalZone::from_variable(std::env::var("TZ").ok().as_deref()).0);
        SystemZone { zone, periods: Box::new([const { Cell::new(Period::UNKNOWN) }; _]) }
    }
}

impl SystemZone {
    /// In seconds: the offset at `time`, if its whole period has that.
    #[inline]
    fn steady_offset(&self, time: i64) -> Option<i32> {
        let number = (time >> Period::BITS) as i32;
        let period = &self.periods[number as usize % self.periods.len()];
        if period.get().number != number {
            period.set(self.survey(number));
        }
        Some(period.get().offset).filter(|&offset| offset != Period::CHANGES)
    }

    #[cold]
    fn survey(&self, number: i32) -> Period {
        let zone = self.zone.borrow();
        let [start, end] = [number, number + 1].map(|number| equivalent_instant(i64::from(number) << Period::BITS));
        let is_steady = start < end && zone.following(start).next().is_none_or(|change| change.timestamp() > end);
        Period { number, offset: if is_steady { zone.to_offset(start).seconds() } else { Period::CHANGES } }
    }
}

fn system(vm: &Vm) -> Ref<'_, TimeZone> {
    vm.state::<SystemZone>().zone.borrow()
}

/// In seconds.
#[inline]
fn local_offset(vm: &Vm, time: i64) -> i32 {
    let steady = vm.state::<SystemZone>().steady_offset(time);
    steady.unwrap_or_else(|| system(vm).to_offset(equivalent_instant(time)).seconds())
}

/// An instant with the same offset as `time`, among the years that `jiff` covers. Far from the present, a zone
/// repeats with the calendar.
fn equivalent_instant(time: i64) -> Timestamp {
    const CYCLE: i64 = DAYS_PER_CYCLE * MS_PER_DAY;
    let time = time - (time / CYCLE - (time / CYCLE).clamp(-4, 4)) * CYCLE;
    Timestamp::from_second(time.div_euclid(1000)).expect("it is within 2,000 years of 1970")
}

/// How the parts of a date are read.
#[derive(Clone, Copy)]
pub(super) enum Zone {
    Local,
    Utc,
}

impl Zone {
    /// 21.4.1.25 LocalTime
    #[inline]
    pub fn wall_clock(self, vm: &Vm, time: i64) -> i64 {
        match self {
            Zone::Local => time + 1000 * i64::from(local_offset(vm, time)),
            Zone::Utc => time,
        }
    }

    /// 21.4.1.26 UTC, and then TimeClip. A time that is skipped or repeated has the offset from before the change.
    #[inline]
    pub fn instant(self, vm: &Vm, wall_clock: f64) -> Option<i64> {
        if matches!(self, Zone::Utc) || wall_clock.is_nan() || wall_clock.abs() > MAX_TIME + MS_PER_DAY as f64 {
            return clip(wall_clock);
        }
        // No offset is as large as two days, so the instant lies between these.
        let [before, after] =
            [-2, 2].map(|days| vm.state::<SystemZone>().steady_offset(wall_clock as i64 + days * MS_PER_DAY));
        if let Some(offset) = before.filter(|_| before == after) {
            return clip(wall_clock - 1000.0 * f64::from(offset));
        }
        let civil = TimeZone::UTC.to_datetime(equivalent_instant(wall_clock as i64));
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) = system(vm).to_ambiguous_timestamp(civil).offset();
        clip(wall_clock - 1000.0 * f64::from(offset.seconds()))
    }
}

/// The name of the local zone at an instant.
pub type Namer = fn(&Vm, i64) -> Option<String>;

/// Engine state.
#[derive(Default)]
struct ZoneNames(Cell<Option<Namer>>);
trace_fields!(ZoneNames {} untraced { 0 });

/// What `toString` shows in parentheses. The zone database has abbreviations only, so long names are Intl's to give.
pub(super) fn with_local_name(vm: &Vm, time: i64, use_it: impl FnOnce(&str)) {
    if let Some(name) = vm.state::<ZoneNames>().0.get().and_then(|namer| namer(vm, time)) {
        return use_it(&name);
    }
    match system(vm).to_offset_info(equivalent_instant(time)).abbreviation() {
        "UTC" => use_it("Coordinated Universal Time"),
        abbreviation => use_it(abbreviation),
    }
}
