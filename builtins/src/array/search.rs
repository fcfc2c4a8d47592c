//! The methods that find an element.

use super::dense::Dense;
use super::{absolute_index, backward_search_end, get_if_present, this_and_length};
use upshift_vm::{Args, ElementsKind, Gc, JsResult, Object, Value, Vm};

/// 23.1.3.1 Array.prototype.at ( index )
pub(super) fn at(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let index = absolute_index(vm, args.get(0), length)?.filter(|&index| index < length);
    index.map_or(Ok(Value::UNDEFINED), |index| object.get_index(vm, index))
}

/// The first position of a word. Comparing a block at a time, with no branch inside it, lets the loop be vectorized.
fn position_of_word(values: &[Value], wanted: Value) -> Option<usize> {
    const BLOCK: usize = 8;
    let lacks = |block: &&[Value; BLOCK]| !block.iter().fold(false, |found, &value| found | (value == wanted));
    let start = values.as_chunks::<BLOCK>().0.iter().take_while(lacks).count() * BLOCK;
    Some(start + values[start..].iter().position(|&value| value == wanted)?)
}

/// The first position from `start` of an element that is strictly equal to `wanted`.
fn position(vm: &Vm, dense: Dense, start: usize, wanted: Value) -> Option<usize> {
    let values = &dense.values()[start..];
    let found = match wanted.as_number() {
        Some(number) if !dense.kind().intersects(ElementsKind::VALUES) => {
            position_of_word(values, Value::number(number + 0.0))
        }
        Some(number) => values.iter().position(|value| value.as_number() == Some(number)),
        None if wanted.is_string() || wanted.as_bigint().is_some() => {
            values.iter().position(|&value| wanted.strictly_equals(vm, value))
        }
        None => position_of_word(values, wanted),
    };
    Some(start + found?)
}

/// 23.1.3.16 Array.prototype.includes ( searchElement \[ , fromIndex ] )
pub(super) fn includes(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    if length == 0 {
        return Ok(Value::FALSE);
    }
    let (wanted, start) = (args.get(0), args.get(1).to_relative_index(vm, length, 0)?);
    let as_index_of = !wanted.is_undefined() && !wanted.as_number().is_some_and(f64::is_nan);
    if let Some(dense) = Dense::with_length(vm, object, length).filter(|_| as_index_of) {
        return Ok(position(vm, dense, start as usize, wanted).is_some().into());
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
    match Dense::with_length(vm, object, length) {
        Some(dense) => Ok(position(vm, dense, start as usize, args.get(0)).map_or(Value::int(-1), Value::from)),
        None => find_among(vm, object, start..length, args.get(0)),
    }
}

/// 23.1.3.20 Array.prototype.lastIndexOf ( searchElement \[ , fromIndex ] )
pub(super) fn last_index_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let (wanted, end) = (args.get(0), if length == 0 { 0 } else { backward_search_end(vm, args, length)? });
    let Some(dense) = Dense::with_length(vm, object, length) else {
        return find_among(vm, object, (0..end).rev(), wanted);
    };
    let found = dense.values()[..end as usize].iter().rposition(|&value| wanted.strictly_equals(vm, value));
    Ok(found.map_or(Value::int(-1), Value::from))
}
