//! The system's time zone.

use std::cell::{Cell, Ref, RefCell};

use super::calendar::{DAYS_PER_CYCLE, MAX_TIME, MS_PER_DAY, clip};
use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, TimeZone};
use upshift_vm::{Vm, trace_fields};

/// The zone of local time.
#[derive(Clone)]
pub struct LocalZone(TimeZone);

impl LocalZone {
    /// The zone that a value of the variable `TZ` names, or without one the system's. An unknown zone is UTC.
    pub fn from_variable(value: Option<&str>) -> LocalZone {
        LocalZone(TimeZone::try_system_with_tz_env(value.map(str::as_bytes)).unwrap_or(TimeZone::UTC))
    }

    pub fn of(vm: &Vm) -> LocalZone {
        LocalZone(system(vm).clone())
    }

    pub fn install(self, vm: &Vm) {
        let system = vm.state::<SystemZone>();
        system.zone.replace(self.0);
        system.recent.take();
    }
}

/// Engine state, so that the zone is looked up once.
struct SystemZone {
    zone: RefCell<TimeZone>,
    /// The last time that was asked about, and its offset. A program reads a date's parts one after another.
    recent: Cell<Option<(i64, i32)>>,
}
trace_fields!(SystemZone {} untraced { zone, recent });

impl Default for SystemZone {
    fn default() -> SystemZone {
        SystemZone { zone: RefCell::new(TimeZone::try_system().unwrap_or(TimeZone::UTC)), recent: Cell::new(None) }
    }
}

fn system(vm: &Vm) -> Ref<'_, TimeZone> {
    vm.state::<SystemZone>().zone.borrow()
}

/// In seconds.
fn local_offset(vm: &Vm, time: i64) -> i32 {
    let system = vm.state::<SystemZone>();
    if let Some((_, offset)) = system.recent.get().filter(|&(recent, _)| recent == time) {
        return offset;
    }
    let offset = system.zone.borrow().to_offset(equivalent_instant(time)).seconds();
    system.recent.set(Some((time, offset)));
    offset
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
    pub fn instant(self, vm: &Vm, wall_clock: f64) -> Option<i64> {
        if matches!(self, Zone::Utc) || wall_clock.is_nan() || wall_clock.abs() > MAX_TIME + MS_PER_DAY as f64 {
            return clip(wall_clock);
        }
        let civil = TimeZone::UTC.to_datetime(equivalent_instant(wall_clock as i64));
        let (AmbiguousOffset::Unambiguous { offset }
        | AmbiguousOffset::Gap { before: offset, .. }
        | AmbiguousOffset::Fold { before: offset, .. }) = system(vm).to_ambiguous_timestamp(civil).offset();
        clip(wall_clock - 1000.0 * f64::from(offset.seconds()))
    }
}

/// What `toString` shows in parentheses. The zone database has abbreviations only.
pub(super) fn local_name(vm: &Vm, time: i64) -> String {
    match system(vm).to_offset_info(equivalent_instant(time)).abbreviation() {
        "UTC" => "Coordinated Universal Time".into(),
        abbreviation => abbreviation.into(),
    }
}
