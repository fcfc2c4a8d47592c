//! What can be formatted, and which fields each kind of it shows.

use temporal_rs::unix_time::EpochNanoseconds;
use temporal_rs::{
    Calendar, Instant, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, ZonedDateTime,
};
use upshift_temporal::Class;
use upshift_vm::{JsResult, Value, Vm};

use super::pattern::{Skeleton, Unit};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A `Date` or a number.
    Number,
    Instant,
    ZonedDateTime,
    PlainDateTime,
    PlainDate,
    PlainYearMonth,
    PlainMonthDay,
    PlainTime,
}

impl Kind {
    pub const COUNT: usize = Kind::PlainTime as usize + 1;

    /// Whether it is a time on the wall, which no zone shifts.
    pub fn is_plain(self) -> bool {
        !matches!(self, Kind::Number | Kind::Instant | Kind::ZonedDateTime)
    }

    pub fn has(self, unit: Unit) -> bool {
        match self {
            Kind::Number | Kind::Instant | Kind::ZonedDateTime => true,
            Kind::PlainDateTime => unit != Unit::Zone,
            Kind::PlainDate => unit.is_of_date(),
            Kind::PlainYearMonth => unit <= Unit::Month,
            Kind::PlainMonthDay => matches!(unit, Unit::Month | Unit::Day),
            Kind::PlainTime => !unit.is_of_date() && unit != Unit::Zone,
        }
    }

    /// GetDateTimeFormat: the fields to show, or `None` if all that were asked for are foreign to this kind.
    pub fn fields(self, asked: &Skeleton, usage: Usage) -> Option<Skeleton> {
        let (required, defaults) = match (self, usage) {
            (Kind::Number, Usage::Any) => (self, "yMd"),
            (Kind::Number, Usage::Date) | (Kind::PlainDate, _) => (Kind::PlainDate, "yMd"),
            (Kind::Number, Usage::Time) | (Kind::PlainTime, _) => (Kind::PlainTime, "Hms"),
            (Kind::Number | Kind::Instant | Kind::PlainDateTime, _) => (self, "yMdHms"),
            (Kind::ZonedDateTime, _) => (self, "yMdHmsz"),
            (Kind::PlainYearMonth, _) => (self, "yM"),
            (Kind::PlainMonthDay, _) => (self, "Md"),
        };
        let shown = asked.only(|unit| self.has(unit));
        // An era or a zone is an addition to other fields.
        let main = asked.only(|unit| !matches!(unit, Unit::Era | Unit::Zone));
        if main.fields().any(|field| required.has(field.unit)) {
            return Some(shown);
        }
        (main.is_empty() || !self.is_plain()).then(|| defaults.chars().fold(shown, |fields, symbol| fields.or(symbol)))
    }
}

/// Who made a formatter, which decides what it needs and what it shows by default.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// The constructor.
    Any,
    Date,
    Time,
    DateAndTime,
}

pub struct Subject {
    pub kind: Kind,
    /// In milliseconds since 1970. A plain one is read as if in UTC.
    pub time: i64,
    pub calendar: Option<Calendar>,
}

impl Subject {
    fn new(kind: Kind, time: EpochNanoseconds, calendar: Option<&Calendar>) -> Subject {
        Subject { kind, time: time.0.div_euclid(1_000_000) as i64, calendar: calendar.cloned() }
    }

    pub fn of_time(time: i64) -> Subject {
        Subject { kind: Kind::Number, time, calendar: None }
    }

    /// After TimeClip.
    pub fn of_number(vm: &Vm, time: f64) -> JsResult<Subject> {
        if time.abs() <= 8.64e15 {
            Ok(Subject::of_time(time as i64))
        } else {
            Err(vm.range_error("Invalid time value"))
        }
    }

    pub fn of_temporal(value: Value) -> Option<Subject> {
        macro_rules! plain {
            ($class:ident) => {
                || $class::of(value).map(|it| Subject::new(Kind::$class, it.epoch_ns_for_utc(), Some(it.calendar())))
            };
        }
        let zoned = |it: ZonedDateTime| Subject::new(Kind::ZonedDateTime, *it.epoch_nanoseconds(), Some(it.calendar()));
        Instant::of(value)
            .map(|it| Subject::new(Kind::Instant, *it.epoch_nanoseconds(), None))
            .or_else(|| ZonedDateTime::of(value).map(zoned))
            .or_else(|| PlainTime::of(value).map(|it| Subject::new(Kind::PlainTime, it.epoch_ns_for_utc(), None)))
            .or_else(plain!(PlainDateTime))
            .or_else(plain!(PlainDate))
            .or_else(plain!(PlainYearMonth))
            .or_else(plain!(PlainMonthDay))
    }

    /// A whole date in ISO's calendar can be shown in any other.
    pub fn check_calendar(&self, vm: &Vm, shown_in: &Calendar) -> JsResult<()> {
        let is_whole = !matches!(self.kind, Kind::PlainYearMonth | Kind::PlainMonthDay);
        match &self.calendar {
            Some(own) if own.identifier() != shown_in.identifier() && !(is_whole && own.is_iso()) => Err(vm
                .range_error(format_args!(
                    "Cannot format a value of the calendar {} in the calendar {}",
                    own.identifier(),
                    shown_in.identifier()
                ))),
            _ => Ok(()),
        }
    }
}
