//! Property bags, such as `{ year: 2020, month: 1, day: 31 }`.

use temporal_rs::fields::{CalendarFields, DateTimeFields, ZonedDateTimeFields};
use temporal_rs::options::Overflow;
use temporal_rs::partial::{PartialDate, PartialDateTime, PartialTime, PartialZonedDateTime};
use temporal_rs::{Calendar, MonthCode, PlainTime, TimeZone, TinyAsciiStr, UtcOffset};
use upshift_vm::{Hint, JsResult, Value, Vm};

use crate::Class;
use crate::convert::{self, integer, own_calendar, positive_integer, with_str};
use crate::options::Options;

/// Which fields are read. A year comes with an era and its year, in a calendar that has eras.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Year,
    Day,
    YearMonth,
    Date,
    Time,
    DateTime,
    /// Those of a date and a time, and the offset.
    Offset,
    /// Likewise, and the time zone if there is one.
    AnyZone,
    /// Likewise, but there must be one.
    Zone,
}

#[derive(Default)]
pub struct Fields {
    pub calendar: Calendar,
    pub date: CalendarFields,
    /// From the hour to the nanosecond. What one out of range means is known only once the options are read.
    pub time: [Option<f64>; 6],
    offset: Option<UtcOffset>,
    pub time_zone: Option<TimeZone>,
}

impl Fields {
    /// The fields of an object that names its calendar, or else is in ISO's.
    pub fn read(vm: &Vm, item: Value, wanted: Wanted) -> JsResult<Fields> {
        let calendar = match own_calendar(item) {
            Some(calendar) => calendar,
            None => Options::new(vm, item)?.get("calendar", convert::calendar)?.unwrap_or_default(),
        };
        Fields::read_in(vm, item, &calendar, wanted)
    }

    /// The argument of `with`, which must have a field, and can have neither a calendar nor a zone.
    pub fn read_changes(vm: &Vm, item: Value, calendar: &Calendar, wanted: Wanted) -> JsResult<Fields> {
        if !item.is_object() || own_calendar(item).is_some() || PlainTime::of(item).is_some() {
            return Err(vm.type_error("The argument of with() must be a plain object of fields"));
        }
        for name in ["calendar", "timeZone"] {
            if !item.get_cached(vm, vm.key(name))?.is_undefined() {
                return Err(vm.type_error(format_args!("with() cannot change the {name}")));
            }
        }
        Fields::read_in(vm, item, calendar, wanted)?.not_empty(vm)
    }

    /// PrepareCalendarFields and ToTemporalTimeRecord, which go in alphabetical order.
    pub fn read_in(vm: &Vm, item: Value, calendar: &Calendar, wanted: Wanted) -> JsResult<Fields> {
        if !item.is_object() {
            return Err(vm.type_error(format_args!("The fields must be an object, not {item:?}")));
        }
        let has_year = !matches!(wanted, Wanted::Day | Wanted::Time);
        let has_era = has_year && !matches!(calendar.identifier(), "iso8601" | "chinese" | "dangi");
        let has_month = has_year && wanted != Wanted::Year;
        let has_day = !matches!(wanted, Wanted::Year | Wanted::YearMonth | Wanted::Time);
        let has_zone = matches!(wanted, Wanted::AnyZone | Wanted::Zone);
        let has_offset = has_zone || wanted == Wanted::Offset;
        let has_time = has_offset || matches!(wanted, Wanted::Time | Wanted::DateTime);

        let source = |is_wanted| Options::new(vm, if is_wanted { item } else { Value::UNDEFINED });
        let day = source(has_day)?.get("day", positive_integer)?.map(|day| day as u8);
        let era = source(has_era)?.get("era", era)?;
        let era_year = source(has_era)?.get("eraYear", year)?;
        let hour = source(has_time)?.get("hour", integer)?;
        let microsecond = source(has_time)?.get("microsecond", integer)?;
        let millisecond = source(has_time)?.get("millisecond", integer)?;
        let minute = source(has_time)?.get("minute", integer)?;
        let month = source(has_month)?.get("month", positive_integer)?.map(|month| month as u8);
        let month_code = source(has_month)?.get("monthCode", month_code)?;
        let nanosecond = source(has_time)?.get("nanosecond", integer)?;
        let offset = source(has_offset)?.get("offset", offset)?;
        let second = source(has_time)?.get("second", integer)?;
        let time_zone = source(has_zone)?.get("timeZone", convert::time_zone)?;
        if wanted == Wanted::Zone && time_zone.is_none() {
            return Err(vm.type_error("The timeZone is required"));
        }
        let year = source(has_year)?.get("year", year)?;
        Ok(Fields {
            calendar: calendar.clone(),
            date: CalendarFields { year, month, month_code, day, era, era_year },
            time: [hour, minute, second, millisecond, microsecond, nanosecond],
            offset,
            time_zone,
        })
    }

    /// A constructor's arguments from the hour on, each of which may be left out.
    pub fn of_time_arguments(vm: &Vm, arguments: &[Value]) -> JsResult<Fields> {
        let mut time = [Some(0.0); 6];
        for (field, argument) in time.iter_mut().zip(arguments).filter(|(_, argument)| !argument.is_undefined()) {
            *field = Some(integer(vm, *argument)?);
        }
        Ok(Fields { time, ..Fields::default() })
    }

    pub fn not_empty(self, vm: &Vm) -> JsResult<Fields> {
        if self.date.is_empty() && self.time == [None; 6] && self.offset.is_none() {
            return Err(vm.type_error("The object has none of the fields"));
        }
        Ok(self)
    }

    pub fn time(&self, overflow: Overflow) -> PartialTime {
        // The library's fields have no sign, so it is given a number that is too large to reject in place of a negative.
        let narrow = |field: f64| if field < 0.0 && overflow == Overflow::Reject { u16::MAX } else { field as u16 };
        let [hour, minute, second, millisecond, microsecond, nanosecond] = self.time.map(|field| field.map(narrow));
        let [hour, minute, second] = [hour, minute, second].map(|field| field.map(|field| field.min(255) as u8));
        PartialTime { hour, minute, second, millisecond, microsecond, nanosecond }
    }

    pub fn date_time(&self, overflow: Overflow) -> DateTimeFields {
        DateTimeFields { calendar_fields: self.date.clone(), time: self.time(overflow) }
    }

    pub fn zoned(&self, overflow: Overflow) -> ZonedDateTimeFields {
        ZonedDateTimeFields { calendar_fields: self.date.clone(), time: self.time(overflow), offset: self.offset }
    }

    pub fn into_date(self) -> PartialDate {
        PartialDate { calendar_fields: self.date, calendar: self.calendar }
    }

    pub fn into_date_time(self, overflow: Overflow) -> PartialDateTime {
        PartialDateTime { fields: self.date_time(overflow), calendar: self.calendar }
    }

    pub fn into_zoned(self, overflow: Overflow) -> PartialZonedDateTime {
        PartialZonedDateTime { fields: self.zoned(overflow), timezone: self.time_zone, calendar: self.calendar }
    }
}

/// A year beyond all dates becomes one that is small enough for the library's arithmetic, and is a leap year if the
/// first is: a `PlainMonthDay` asks only that.
pub fn year(vm: &Vm, value: Value) -> JsResult<i32> {
    const BEYOND: f64 = 1e6;
    let year = integer(vm, value)?;
    Ok(if year.abs() < BEYOND { year } else { BEYOND.copysign(year) + year % 400.0 } as i32)
}

/// A name that cannot be an era's becomes the empty one, which the calendar rejects when its turn comes.
fn era(vm: &Vm, value: Value) -> JsResult<TinyAsciiStr<19>> {
    Ok(with_str(vm, value.to_js_string(vm)?, TinyAsciiStr::try_from_str).unwrap_or(TinyAsciiStr::EMPTY))
}

/// ParseMonthCode
fn month_code(vm: &Vm, value: Value) -> JsResult<MonthCode> {
    let code: MonthCode = convert::parse(vm, value.to_primitive(vm, Hint::String)?, "a month code", str::parse)?;
    if code.as_str() == "M00" {
        return Err(vm.range_error("M00 is not a month code"));
    }
    Ok(code)
}

/// ToOffsetString
fn offset(vm: &Vm, value: Value) -> JsResult<UtcOffset> {
    convert::parse(vm, value.to_primitive(vm, Hint::String)?, "an offset", str::parse)
}
