//! The methods that change an array in place.

use super::construct::Species;
use super::copy::copy_present;
use super::dense::{Dense, self_contained};
use super::{check_safe_length, get_if_present, set_length, set_or_delete, splice_range, this_and_length};
use upshift_vm::{Args, Gc, JsResult, Object, Value, Vm};

/// Moves `count` elements, holes included, beginning with the last if `backward`.
fn move_elements(vm: &Vm, object: Gc<Object>, from: u64, to: u64, count: u64, backward: bool) -> JsResult<()> {
    (0..count)
        .map(|step| if backward { count - 1 - step } else { step })
        .try_for_each(|offset| set_or_delete(vm, object, to + offset, get_if_present(vm, object, from + offset)?))
}

/// The steps that `shift`, `unshift` and `splice` share: replaces `removed` elements from `start` with `items`.
fn replace(vm: &Vm, object: Gc<Object>, length: u64, start: u64, removed: u64, items: &[Value]) -> JsResult<()> {
    let added = items.len() as u64;
    let new_length = length - removed + added;
    if added != removed {
        move_elements(vm, object, start + removed, start + added, length - start - removed, added > removed)?;
    }
    (new_length..length).rev().try_for_each(|index| set_or_delete(vm, object, index, None))?;
    (start..).zip(items).try_for_each(|(index, &item)| object.set_index(vm, index, item))?;
    set_length(vm, object, new_length)
}

/// 23.1.3.4 Array.prototype.copyWithin ( target, start \[ , end ] )
pub(super) fn copy_within(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let to = args.get(0).to_relative_index(vm, length, 0)?;
    let from = args.get(1).to_relative_index(vm, length, 0)?;
    let count = args.get(2).to_relative_index(vm, length, length)?.saturating_sub(from).min(length - to);
    match Dense::with_length(vm, object, length) {
        Some(dense) => dense.copy_within(from as usize..(from + count) as usize, to as usize),
        None => move_elements(vm, object, from, to, count, from < to && to < from + count)?,
    }
    Ok(object.into())
}

/// 23.1.3.7 Array.prototype.fill ( value \[ , start \[ , end ] ] )
pub(super) fn fill(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let start = args.get(1).to_relative_index(vm, length, 0)?;
    let end = args.get(2).to_relative_index(vm, length, length)?.max(start);
    match Dense::with_length(vm, object, length) {
        Some(dense) => dense.fill(start as usize..end as usize, args.get(0)),
        None => (start..end).try_for_each(|index| object.set_index(vm, index, args.get(0)))?,
    }
    Ok(object.into())
}

/// 23.1.3.22 Array.prototype.pop ( )
pub(super) fn pop(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(dense) = Dense::of(vm, args.this) {
        let Some(&last) = dense.readable().values().last() else { return Ok(Value::UNDEFINED) };
        dense.array.resize(vm, dense.array.length() - 1);
        return Ok(last.present().unwrap_or_default());
    }
    let (object, length) = this_and_length(vm, args)?;
    let Some(index) = length.checked_sub(1) else { return set_length(vm, object, 0).map(|()| Value::UNDEFINED) };
    let last = object.get_index(vm, index)?;
    replace(vm, object, length, index, 1, &[])?;
    Ok(last)
}

/// 23.1.3.23 Array.prototype.push ( ...items )
pub(super) fn push(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(array) = self_contained(vm, args.this).filter(|array| array.can_push(args.values.len())) {
        array.push_all(vm, args.values);
        return Ok(array.length().into());
    }
    let (object, length) = this_and_length(vm, args)?;
    let new_length = check_safe_length(vm, length + args.values.len() as u64)?;
    replace(vm, object, length, length, 0, args.values)?;
    Ok(new_length.into())
}

/// 23.1.3.26 Array.prototype.reverse ( )
pub(super) fn reverse(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(dense) = Dense::of(vm, args.this) {
        dense.reverse();
        return Ok(args.this);
    }
    let (object, length) = this_and_length(vm, args)?;
    for lower in 0..length / 2 {
        let upper = length - lower - 1;
        let lower_value = get_if_present(vm, object, lower)?;
        let upper_value = get_if_present(vm, object, upper)?;
        if lower_value.is_some() || upper_value.is_some() {
            set_or_delete(vm, object, lower, upper_value)?;
            set_or_delete(vm, object, upper, lower_value)?;
        }
    }
    Ok(object.into())
}

/// 23.1.3.27 Array.prototype.shift ( )
pub(super) fn shift(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(first) = self_contained(vm, args.this).and_then(|array| array.try_shift(vm)) {
        return Ok(first);
    }
    let (object, length) = this_and_length(vm, args)?;
    if length == 0 {
        return set_length(vm, object, 0).map(|()| Value::UNDEFINED);
    }
    let first = object.get_index(vm, 0)?;
    replace(vm, object, length, 0, 1, &[])?;
    Ok(first)
}

/// 23.1.3.31 Array.prototype.splice ( start, deleteCount, ...items )
pub(super) fn splice(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let (start, count) = splice_range(vm, args, length)?;
    let items = args.rest(2);
    check_safe_length(vm, length - count + items.len() as u64)?;
    let species = Species::of(vm, object)?;
    if let Some(dense) = Dense::with_length(vm, object, length).filter(|_| species == Species::Array) {
        let range = start as usize..(start + count) as usize;
        let removed = dense.readable().slice(vm, range.clone());
        dense.splice(vm, range, items);
        return Ok(removed.array.into());
    }
    let removed = species.create(vm, count)?;
    copy_present(vm, object, start, removed, 0, count)?;
    set_length(vm, removed, count)?;
    replace(vm, object, length, start, count, items)?;
    Ok(removed.into())
}

/// 23.1.3.37 Array.prototype.unshift ( ...items )
pub(super) fn unshift(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(dense) = Dense::of(vm, args.this) {
        dense.splice(vm, 0..0, args.values);
        return Ok(dense.len().into());
    }
    let (object, length) = this_and_length(vm, args)?;
    let new_length = check_safe_length(vm, length + args.values.len() as u64)?;
    replace(vm, object, length, 0, 0, args.values)?;
    Ok(new_length.into())
}
