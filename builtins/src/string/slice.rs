//! The methods that take a character or a part of a string.

use super::{TextOps, Unit, clamped, this_string, whole_or, with_units};
use crate::array::absolute_index;
use upshift_vm::{Args, Gc, JsResult, JsString, Known, Text, Value, Vm, leaf, number};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Start,
    End,
}

/// The text of `this`, and the first argument as an index, which is past any end if it is negative.
#[inline(always)]
fn text_and_index<'a>(vm: &Vm, args: &Args<'_>) -> JsResult<(Text<'a>, usize)> {
    let string = this_string(vm, args)?;
    let index = match args.get(0).as_int() {
        Some(int) => int,
        None => args.get(0).to_integer(vm)? as i32,
    };
    Ok((string.text(vm), index as u32 as usize))
}

/// 22.1.3.1 String.prototype.at ( index )
pub(super) fn at(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let unit = absolute_index(vm, args.get(0), string.len() as u64)?.and_then(|at| string.char_at(vm, at as usize));
    Ok(unit.map_or(Value::UNDEFINED, |unit| vm.char_string(unit).into()))
}

/// 22.1.3.2 String.prototype.charAt ( pos )
pub(super) fn char_at(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (text, index) = text_and_index(vm, args)?;
    Ok(text.at(index).map_or_else(|| vm.empty_string(), |unit| vm.char_string(unit)).into())
}

/// 22.1.3.3 String.prototype.charCodeAt ( pos )
pub(super) fn char_code_at(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (text, index) = text_and_index(vm, args)?;
    Ok(text.at(index).map_or(Value::NAN, |unit| Value::int(unit.into())))
}

/// 22.1.3.4 String.prototype.codePointAt ( pos )
pub(super) fn code_point_at(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (text, index) = text_and_index(vm, args)?;
    Ok(text.code_point_at(index).map_or(Value::UNDEFINED, |(code_point, _)| code_point.into()))
}

/// Like `clamped`, but a negative position counts from the end.
#[inline(always)]
fn relative(vm: &Vm, position: Value, length: usize, default: usize) -> JsResult<usize> {
    match position.as_int() {
        Some(int @ ..0) => Ok(length.saturating_sub(int.unsigned_abs() as usize)),
        Some(int) => Ok(length.min(int as usize)),
        None => Ok(position.to_relative_index(vm, length as u64, default as u64)? as usize),
    }
}

pub(super) const SLICE: Known = leaf!(STRING, |vm, this, start, end| between(vm, this, start, end, true));
pub(super) const SUBSTRING: Known = leaf!(STRING, |vm, this, start, end| between(vm, this, start, end, false));

pub(super) const SUBSTR: Known = leaf!(STRING, |vm, this, start, count| {
    let string = this.as_string()?;
    let length = string.len() as i32;
    let start = whole_or(start, 0)?;
    let start = if start < 0 { (length + start).max(0) } else { start.min(length) };
    let end = start + whole_or(count, length)?.clamp(0, length - start);
    Some(string.substring(vm, start as usize..end as usize).into())
});

pub(super) const TRIM: Known =
    leaf!(STRING, |vm, this, _, _| Some(trimmed(vm, this.as_string()?, &[Side::Start, Side::End])));
pub(super) const TRIM_START: Known =
    leaf!(STRING, |vm, this, _, _| Some(trimmed(vm, this.as_string()?, &[Side::Start])));
pub(super) const TRIM_END: Known = leaf!(STRING, |vm, this, _, _| Some(trimmed(vm, this.as_string()?, &[Side::End])));

/// `slice` or `substring`, for arguments that need no conversion.
#[inline(always)]
fn between(vm: &Vm, this: Value, start: Value, end: Value, is_slice: bool) -> Option<Value> {
    let string = this.as_string()?;
    let length = string.len() as i32;
    let clamp = |position: i32| if is_slice && position < 0 { (length + position).max(0) } else { position.clamp(0, length) } as usize;
    let start = clamp(whole_or(start, 0)?);
    let end = clamp(whole_or(end, length)?);
    Some(string.substring(vm, if is_slice { start..end.max(start) } else { start.min(end)..start.max(end) }).into())
}

/// 22.1.3.22 String.prototype.slice ( start, end )
pub(super) fn slice(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let start = relative(vm, args.get(0), string.len(), 0)?;
    let end = relative(vm, args.get(1), string.len(), string.len())?;
    Ok(string.substring(vm, start..end.max(start)).into())
}

/// 22.1.3.25 String.prototype.substring ( start, end )
pub(super) fn substring(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let start = clamped(vm, args.get(0), string.len(), 0)?;
    let end = clamped(vm, args.get(1), string.len(), string.len())?;
    Ok(string.substring(vm, start.min(end)..start.max(end)).into())
}

/// B.2.2.1 String.prototype.substr ( start, length )
pub(super) fn substr(vm: &Vm, args: &Args<'_>) -> JsResult {
    let string = this_string(vm, args)?;
    let start = relative(vm, args.get(0), string.len(), 0)?;
    let length = clamped(vm, args.get(1), string.len() - start, string.len() - start)?;
    Ok(string.substring(vm, start..start + length).into())
}

/// 22.1.3.32.1 TrimString
#[inline(always)]
pub(super) fn trim(vm: &Vm, args: &Args<'_>, sides: &[Side]) -> JsResult {
    Ok(trimmed(vm, this_string(vm, args)?, sides))
}

#[inline(always)]
fn trimmed(vm: &Vm, string: Gc<JsString>, sides: &[Side]) -> Value {
    let mut start = 0;
    let mut end = string.len();
    with_units!(string.text(vm), units => {
        while sides.contains(&Side::Start) && start < end && number::is_whitespace(units[start].get()) {
            start += 1;
        }
        while sides.contains(&Side::End) && start < end && number::is_whitespace(units[end - 1].get()) {
            end -= 1;
        }
    });
    if end - start == string.len() { string } else { string.substring(vm, start..end) }.into()
}
