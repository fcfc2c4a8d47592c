//! The methods that look for one string in another.

use super::find::find_nearby;
use super::{TextOps, clamped, index_or_minus_one, this_string, whole_or, with_units};
use crate::regexp::is_regexp;
use upshift_vm::{Args, JsResult, Known, Text, Value, Vm, leaf};

pub(super) const STARTS_WITH: Known = leaf!(BOOLEAN, |vm, this, needle, position| {
    let (haystack, needle, start) = plain_operands(vm, this, needle, position, 0)?;
    Some(haystack.has_at(needle, start).into())
});

pub(super) const ENDS_WITH: Known = leaf!(BOOLEAN, |vm, this, needle, position| {
    let (haystack, needle, end) = plain_operands(vm, this, needle, position, i32::MAX)?;
    Some(has_before(haystack, needle, end).into())
});

pub(super) const INCLUDES: Known = leaf!(BOOLEAN, |vm, this, needle, position| {
    let (haystack, needle, start) = plain_operands(vm, this, needle, position, 0)?;
    Some(haystack.find(needle, start).is_some().into())
});

pub(super) const INDEX_OF: Known = leaf!(INT32, |vm, this, needle, position| {
    // Apart from the rest, this calls nothing and so saves no registers.
    let nearby = || {
        let unit = needle.as_string()?.as_short().filter(|needle| needle.length() == 1)?.block()[0];
        let from = position.defined().map_or(Some(0), Value::as_int)? as usize;
        with_units!(this.as_string()?.flat_text()?, units => find_nearby(units, unit.into(), from))
    };
    match nearby() {
        Some(index) => Some(Value::int(index as i32)),
        None => index_of_plainly(vm, this, needle, position),
    }
});

#[inline(never)]
fn index_of_plainly(vm: &Vm, this: Value, needle: Value, position: Value) -> Option<Value> {
    let (haystack, needle, start) = plain_operands(vm, this, needle, position, 0)?;
    Some(Value::int(haystack.find(needle, start).map_or(-1, |index| index as i32)))
}

pub(super) const LAST_INDEX_OF: Known = leaf!(INT32, |vm, this, needle, position| {
    // NaN stands for the end here, and for the start elsewhere.
    let position = if position.as_number().is_some_and(f64::is_nan) { Value::UNDEFINED } else { position };
    let (haystack, needle, last_start) = plain_operands(vm, this, needle, position, i32::MAX)?;
    Some(find_last(haystack, needle, last_start))
});

/// The two texts and the clamped position, if none needs a conversion that could run the program.
#[inline(always)]
fn plain_operands<'a>(
    vm: &Vm,
    this: Value,
    needle: Value,
    position: Value,
    default: i32,
) -> Option<(Text<'a>, Text<'a>, usize)> {
    let haystack = this.as_string()?;
    let position = whole_or(position, default)?;
    Some((haystack.text(vm), needle.as_string()?.text(vm), position.clamp(0, haystack.len() as i32) as usize))
}

#[inline(always)]
fn has_before(haystack: Text<'_>, needle: Text<'_>, end: usize) -> bool {
    end.checked_sub(needle.len()).is_some_and(|start| haystack.has_at(needle, start))
}

fn find_last(haystack: Text<'_>, needle: Text<'_>, last_start: usize) -> Value {
    let end = last_start.saturating_add(needle.len()).min(haystack.len());
    index_or_minus_one(haystack.slice(0..end).rfind(needle))
}

/// `this`, and a first argument that must not be a regular expression.
#[inline(always)]
fn haystack_and_needle<'a>(vm: &Vm, args: &Args<'_>) -> JsResult<(Text<'a>, Text<'a>)> {
    let haystack = this_string(vm, args)?;
    if is_regexp(vm, args.get(0))? {
        let method = args.callee.data().name();
        return Err(
            vm.type_error(format_args!("First argument to String.prototype.{method} must not be a regular expression"))
        );
    }
    Ok((haystack.text(vm), args.get(0).to_js_string(vm)?.text(vm)))
}

/// 22.1.3.7 String.prototype.endsWith ( searchString \[ , endPosition ] )
pub(super) fn ends_with(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (haystack, needle) = haystack_and_needle(vm, args)?;
    let end = clamped(vm, args.get(1), haystack.len(), haystack.len())?;
    Ok(has_before(haystack, needle, end).into())
}

/// 22.1.3.8 String.prototype.includes ( searchString \[ , position ] )
pub(super) fn includes(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (haystack, needle) = haystack_and_needle(vm, args)?;
    Ok(haystack.find(needle, clamped(vm, args.get(1), haystack.len(), 0)?).is_some().into())
}

/// 22.1.3.9 String.prototype.indexOf ( searchString \[ , position ] )
pub(super) fn index_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let haystack = this_string(vm, args)?;
    let needle = args.get(0).to_js_string(vm)?;
    let from = clamped(vm, args.get(1), haystack.len(), 0)?;
    Ok(index_or_minus_one(haystack.text(vm).find(needle.text(vm), from)))
}

/// 22.1.3.11 String.prototype.lastIndexOf ( searchString \[ , position ] )
pub(super) fn last_index_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let haystack = this_string(vm, args)?;
    let needle = args.get(0).to_js_string(vm)?;
    let position = args.get(1).to_number(vm)?;
    let last_start = if position.is_nan() { usize::MAX } else { position as usize };
    Ok(find_last(haystack.text(vm), needle.text(vm), last_start))
}

/// 22.1.3.24 String.prototype.startsWith ( searchString \[ , position ] )
pub(super) fn starts_with(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (haystack, needle) = haystack_and_needle(vm, args)?;
    Ok(haystack.has_at(needle, clamped(vm, args.get(1), haystack.len(), 0)?).into())
}
