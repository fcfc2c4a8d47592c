//! The methods that find an element.

use super::dense::Readable;
use super::{absolute_index, backward_search_end, get_if_present, this_and_length};
use crate::string::{index_or_minus_one, position_of};
use upshift_vm::{Args, ElementsKind, Gc, JsResult, Known, Object, Value, Vm, leaf};

pub(super) const INDEX_OF: Known = leaf!(INT32, |vm, this, wanted, from| {
    let array = Readable::of(vm, this)?;
    Some(index_or_minus_one(position(vm, array, plain_start(array, from)?, wanted)))
});

pub(super) const INCLUDES: Known = leaf!(BOOLEAN, |vm, this, wanted, from| {
    let array = Readable::of(vm, this)?;
    Some(contains(vm, array, plain_start(array, from)?, wanted).into())
});

/// Where a search starts, if `from` needs no conversion.
#[inline(always)]
fn plain_start(array: Readable, from: Value) -> Option<usize> {
    let from = from.defined().map_or(Some(0), Value::as_int)?;
    let length = array.len() as i32;
    Some(if from < 0 { (length + from).max(0) } else { from.min(length) } as usize)
}

/// 23.1.3.1 Array.prototype.at ( index )
pub(super) fn at(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let index = absolute_index(vm, args.get(0), length)?.filter(|&index| index < length);
    index.map_or(Ok(Value::UNDEFINED), |index| object.get_index(vm, index))
}

/// The first position from `start` of an element that is strictly equal to `wanted`.
fn position(vm: &Vm, array: Readable, start: usize, wanted: Value) -> Option<usize> {
    let values = &array.values()[start..];
    let found = match wanted.as_number() {
        Some(number) if !array.kind().intersects(ElementsKind::VALUES) => {
            position_of(values, Value::number(number + 0.0))
        }
        Some(number) => values.iter().position(|value| value.as_number() == Some(number)),
        None if let Some(string) = wanted.as_string() => {
            values.iter().position(|value| value.as_string().is_some_and(|other| string.equals(vm, other)))
        }
        None if wanted.as_bigint().is_some() => values.iter().position(|&value| wanted.strictly_equals(vm, value)),
        None => position_of(values, wanted),
    };
    Some(start + found?)
}

/// Unlike `position`, it finds NaN, and takes a hole for `undefined`.
fn contains(vm: &Vm, array: Readable, start: usize, wanted: Value) -> bool {
    if wanted.is_undefined() || wanted.as_number().is_some_and(f64::is_nan) {
        let is_wanted = |value: &Value| value.present().unwrap_or_default().same_value_zero(vm, wanted);
        return array.values()[start..].iter().any(is_wanted);
    }
    position(vm, array, start, wanted).is_some()
}

/// 23.1.3.16 Array.prototype.includes ( searchElement \[ , fromIndex ] )
pub(super) fn includes(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    if length == 0 {
        return Ok(Value::FALSE);
    }
    let wanted = args.get(0);
    let start = args.get(1).to_relative_index(vm, length, 0)?;
    if let Some(array) = Readable::with_length(vm, object, length) {
        return Ok(contains(vm, array, start as usize, wanted).into());
    }
    for index in start..length {
        if object.get_index(vm, index)?.same_value_zero(vm, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

fn find_among(vm: &Vm, object: Gc<Object>, indices: impl Iterator<Item = u64>, wanted: Value) -> JsResult {
    for index in indices {
        if get_if_present(vm, object, index)?.is_some_and(|value| value.strictly_equals(vm, wanted)) {
            return Ok(index.into());
        }
    }
    Ok(Value::int(-1))
}

/// 23.1.3.17 Array.prototype.indexOf ( searchElement \[ , fromIndex ] )
pub(super) fn index_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let start = if length == 0 { 0 } else { args.get(1).to_relative_index(vm, length, 0)? };
    match Readable::with_length(vm, object, length) {
        Some(array) => Ok(index_or_minus_one(position(vm, array, start as usize, args.get(0)))),
        None => find_among(vm, object, start..length, args.get(0)),
    }
}

/// 23.1.3.20 Array.prototype.lastIndexOf ( searchElement \[ , fromIndex ] )
pub(super) fn last_index_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let wanted = args.get(0);
    let end = if length == 0 { 0 } else { backward_search_end(vm, args, length)? };
    let Some(array) = Readable::with_length(vm, object, length) else {
        return find_among(vm, object, (0..end).rev(), wanted);
    };
    let found = array.values()[..end as usize].iter().rposition(|&value| wanted.strictly_equals(vm, value));
    Ok(found.map_or(Value::int(-1), Value::from))
}
