//! Single arguments, as the library takes them.

use std::borrow::Cow;

use temporal_rs::{
    Calendar, PlainDate, PlainDateTime, PlainMonthDay, PlainTime, PlainYearMonth, TemporalError, TemporalResult,
    TimeZone, ZonedDateTime,
};
use upshift_vm::{Gc, JsResult, JsString, Text, Value, Vm};

use crate::{Class, OrThrow};

/// No date before its annotations, and no calendar's name, is longer. The library takes quadratic time over a name.
const MAX_PIECE_LENGTH: usize = 64;

/// Lends a string as UTF-8, with no copy of the usual one, which is ASCII. `read` must not allocate a cell.
pub fn with_str<T>(vm: &Vm, string: Gc<JsString>, read: impl FnOnce(&str) -> T) -> T {
    let text = match string.text(vm) {
        Text::Latin1(bytes) if bytes.is_ascii() => String::from_utf8_lossy(bytes),
        _ => Cow::Owned(string.to_string()),
    };
    read(&text)
}

/// Parses a value that must be a string already.
pub fn parse<T>(vm: &Vm, value: Value, what: &str, parse: impl FnOnce(&str) -> TemporalResult<T>) -> JsResult<T> {
    let string = value.as_string().ok_or_else(|| vm.type_error(format_args!("Cannot convert {value:?} to {what}")))?;
    with_str(vm, string, parse).or_throw(vm)
}

/// Likewise, where a calendar is named. The library takes `islamic` for another, which only Intl may do.
pub fn parse_dated<T>(vm: &Vm, value: Value, what: &str, read: impl FnOnce(&str) -> TemporalResult<T>) -> JsResult<T> {
    parse(vm, value, what, |text| {
        let mut pieces = text.split(['[', ']']);
        let head = pieces.next().unwrap_or_default();
        let name = pieces.find_map(|piece| piece.trim_start_matches('!').strip_prefix("u-ca=")).unwrap_or(head);
        if name.len().max(head.len()) > MAX_PIECE_LENGTH {
            return Err(TemporalError::range().with_message("The date or the calendar's name is too long"));
        }
        if name.eq_ignore_ascii_case("islamic") {
            return Err(TemporalError::range().with_message("unknown calendar"));
        }
        read(text)
    })
}

/// ToIntegerWithTruncation. Callers narrow it with `as`, which keeps a number that is out of range out of range.
pub fn integer(vm: &Vm, value: Value) -> JsResult<f64> {
    let number = value.to_number(vm)?;
    if !number.is_finite() {
        return Err(vm.range_error(format_args!("{:?} is not a finite number", Value::number(number))));
    }
    Ok(number.trunc())
}

/// ToPositiveIntegerWithTruncation
pub fn positive_integer(vm: &Vm, value: Value) -> JsResult<f64> {
    let number = integer(vm, value)?;
    if number < 1.0 {
        return Err(vm.range_error(format_args!("{:?} is not a positive integer", Value::number(number))));
    }
    Ok(number)
}

/// ToBigInt. One that does not fit is far beyond any instant, as is what this gives for it.
pub fn nanoseconds(vm: &Vm, value: Value) -> JsResult<i128> {
    Ok(match *value.to_bigint(vm)?.limbs() {
        [low] => i128::from(low as i64),
        [low, high] => i128::from(high as i64) << 64 | i128::from(low),
        _ => i128::MAX,
    })
}

/// The calendar of an object of Temporal's that has one.
pub fn own_calendar(value: Value) -> Option<Calendar> {
    PlainDate::of(value)
        .map(Calendar::from)
        .or_else(|| PlainDateTime::of(value).map(Calendar::from))
        .or_else(|| ZonedDateTime::of(value).map(Calendar::from))
        .or_else(|| PlainYearMonth::of(value).map(Calendar::from))
        .or_else(|| PlainMonthDay::of(value).map(Calendar::from))
}

/// ToTemporalCalendarIdentifier
pub fn calendar(vm: &Vm, value: Value) -> JsResult<Calendar> {
    own_calendar(value).map_or_else(|| parse_dated(vm, value, "a calendar", str::parse), Ok)
}

/// A constructor's calendar, which can only be an identifier.
pub fn calendar_identifier(vm: &Vm, value: Value) -> JsResult<Calendar> {
    if value.is_undefined() {
        return Ok(Calendar::ISO);
    }
    parse_dated(vm, value, "a calendar", |name| Calendar::try_from_utf8(name.as_bytes()))
}

/// ToTemporalTimeZoneIdentifier
pub fn time_zone(vm: &Vm, value: Value) -> JsResult<TimeZone> {
    match ZonedDateTime::of(value) {
        Some(zoned) => Ok(*zoned.time_zone()),
        None => parse(vm, value, "a time zone", TimeZone::try_from_str),
    }
}

/// Converts a value unless it is `undefined`.
pub fn optional<T>(vm: &Vm, value: Value, convert: impl FnOnce(&Vm, Value) -> JsResult<T>) -> JsResult<Option<T>> {
    value.defined().map(|value| convert(vm, value)).transpose()
}

pub fn optional_time(vm: &Vm, value: Value) -> JsResult<Option<PlainTime>> {
    optional(vm, value, PlainTime::convert)
}

/// The date and the time on the wall of an object that has both.
pub fn own_date_time(value: Value) -> Option<PlainDateTime> {
    PlainDateTime::of(value).or_else(|| ZonedDateTime::of(value).map(|zoned| zoned.to_plain_date_time()))
}

/// ToIntegerIfIntegral, of a number.
pub fn integral(vm: &Vm, number: f64) -> JsResult<f64> {
    if number.fract() != 0.0 {
        return Err(vm.range_error(format_args!("{:?} is not an integer", Value::number(number))));
    }
    Ok(number)
}
