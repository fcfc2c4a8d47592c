//! The methods that copy elements into a new array.

use super::construct::{Species, check_length, species_create};
use super::dense::{Dense, Readable};
use super::{
    absolute_index, check_safe_length, define_index, get_if_present, set_length, splice_range, this_and_length,
};
use std::ops::Range;
use upshift_vm::{Args, ElementsKind, Gc, JsArray, JsResult, Kind, Known, Name, Object, Protector, Value, Vm, leaf};

/// 23.1.3.2 Array.prototype.concat ( ...items )
pub(super) fn concat(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = args.this.to_object(vm)?;
    let species = Species::of(vm, object)?;
    let items = std::iter::once(object.into()).chain(args.values.iter().copied());
    if species == Species::Array
        && let Some(result) = concat_dense(vm, items.clone())
    {
        return Ok(result.array.into());
    }
    let result = species.create(vm, 0)?;
    let mut next = 0;
    for item in items {
        if let Some(source) = spreadable(vm, item)? {
            let length = source.length(vm)?;
            let end = check_safe_length(vm, next + length)?;
            copy_present(vm, source, 0, result, next, length)?;
            next = end;
        } else {
            define_index(vm, result, next, item).and_then(|()| check_safe_length(vm, next + 1))?;
            next += 1;
        }
    }
    set_length(vm, result, next)?;
    Ok(result.into())
}

/// 23.1.3.2.1 IsConcatSpreadable
fn spreadable(vm: &Vm, item: Value) -> JsResult<Option<Gc<Object>>> {
    let Some(object) = item.as_object() else { return Ok(None) };
    let spreads = match object.get(vm, vm.name(Name::SymbolIsConcatSpreadable))? {
        Value::UNDEFINED => item.is_array(vm)?,
        answer => answer.to_boolean(),
    };
    Ok(spreads.then_some(object))
}

fn concat_dense(vm: &Vm, items: impl Iterator<Item = Value> + Clone) -> Option<Dense> {
    let mut length = 0;
    let mut kind = ElementsKind::INT32;
    for item in items.clone() {
        if item.as_object().is_some_and(|object| may_choose_to_spread(vm, object)) {
            return None;
        }
        let source = if item.as_array().is_some() { Some(Readable::of(vm, item)?) } else { None };
        length += source.map_or(1, Readable::len);
        kind |= source.map_or(ElementsKind::of(item), Readable::kind);
    }
    let result = (length <= JsArray::MAX_DENSE).then(|| Dense::with_capacity(vm, length, kind))?;
    for item in items {
        match item.as_array() {
            Some(array) => result.array.append(Readable { array }.values(), array.elements_kind()),
            None => result.array.push(vm, item),
        }
    }
    Some(result)
}

/// Whether looking for `Symbol.isConcatSpreadable` might find it, or run the program.
fn may_choose_to_spread(vm: &Vm, object: Gc<Object>) -> bool {
    if Value::from(object).as_plain_array(vm).is_some() && vm.holds(Protector::ArraySpreading) {
        return false;
    }
    let key = vm.name(Name::SymbolIsConcatSpreadable);
    std::iter::successors(Some(object), |object| object.shape(vm).prototype())
        .any(|object| object.interceptor(vm, key).is_some() || object.ordinary_get_own_property(vm, key).is_some())
}

/// Defines in `target` those of `count` elements that `source` has.
pub(super) fn copy_present(
    vm: &Vm,
    source: Gc<Object>,
    from: u64,
    target: Gc<Object>,
    to: u64,
    count: u64,
) -> JsResult<()> {
    for offset in 0..count {
        if let Some(value) = get_if_present(vm, source, from + offset)? {
            define_index(vm, target, to + offset, value)?;
        }
    }
    Ok(())
}

/// 23.1.3.13 Array.prototype.flat ( \[ depth ] )
pub(super) fn flat(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let depth = args.get(0).defined().map_or(Ok(1.0), |depth| depth.to_integer(vm))?;
    let result = species_create(vm, object, 0)?;
    flatten_into(vm, result, 0, object, length, depth as u64)?;
    Ok(result.into())
}

/// 23.1.3.13.1 FlattenIntoArray
fn flatten_into(vm: &Vm, target: Gc<Object>, start: u64, source: Gc<Object>, length: u64, depth: u64) -> JsResult<u64> {
    vm.check_stack()?;
    let mut next = start;
    for index in 0..length {
        let Some(element) = get_if_present(vm, source, index)? else { continue };
        match element.as_object() {
            Some(inner) if depth > 0 && element.is_array(vm)? => {
                next = flatten_into(vm, target, next, inner, inner.length(vm)?, depth - 1)?;
            }
            _ => {
                define_index(vm, target, next, element)?;
                next += 1;
            }
        }
    }
    Ok(next)
}

pub(super) const SLICE: Known = leaf!(OBJECT, |vm, this, start, end| {
    let range = |length: usize| {
        let index = |value: Value, default: usize| {
            let is_plain = value.is_int() || value.is_undefined();
            is_plain.then(|| value.to_relative_index(vm, length as u64, default as u64).ok())?
        };
        Some(index(start, 0)? as usize..index(end, length)? as usize)
    };
    if let Some(object) = this.as_object().filter(|object| object.kind() == Kind::Arguments) {
        let length = object.ordinary_get_own_property(vm, vm.name(Name::length))?.value.as_index()?;
        return slice_elements(vm, object, range(length as usize)?);
    }
    this.as_plain_array(vm).filter(|_| vm.holds(Protector::ArraySpecies))?;
    let array = Readable::of(vm, this)?;
    Some(array.slice(vm, range(array.len())?).array.into())
});

/// Part of an object that is no array, most often an `arguments` object, if all its elements are in its store.
#[inline]
fn slice_elements(vm: &Vm, object: Gc<Object>, range: Range<usize>) -> Option<Value> {
    let values = object.dense_elements()?.values().get(range)?;
    values.iter().all(|value| !value.is_hole()).then(|| JsArray::from_values(vm, values).into())
}

/// 23.1.3.28 Array.prototype.slice ( start, end )
pub(super) fn slice(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let end = args.get(1).to_relative_index(vm, length, length)?.max(start);
    let species = Species::of(vm, object)?;
    if species == Species::Array {
        if let Some(dense) = Readable::with_length(vm, object, length) {
            return Ok(dense.slice(vm, start as usize..end as usize).array.into());
        }
        if let Some(result) = slice_elements(vm, object, start as usize..end as usize) {
            return Ok(result);
        }
    }
    let result = species.create(vm, end - start)?;
    copy_present(vm, object, start, result, 0, end - start)?;
    set_length(vm, result, end - start)?;
    Ok(result.into())
}

/// A new array of `length`, with no holes.
fn build(vm: &Vm, length: u64, mut element: impl FnMut(u64) -> JsResult) -> JsResult {
    if check_length(vm, length)? as usize > JsArray::MAX_DENSE {
        return Err(vm.range_error("Invalid array length"));
    }
    let result = JsArray::new(vm);
    for index in 0..length {
        result.push(vm, element(index)?);
    }
    Ok(result.into())
}

/// 23.1.3.33 Array.prototype.toReversed ( )
pub(super) fn to_reversed(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(dense) = Readable::of(vm, args.this) {
        let result = dense.filled_copy(vm);
        result.reverse();
        return Ok(result.array.into());
    }
    let (object, length) = this_and_length(vm, args)?;
    build(vm, length, |index| object.get_index(vm, length - index - 1))
}

/// 23.1.3.35 Array.prototype.toSpliced ( start, skipCount, ...items )
pub(super) fn to_spliced(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let (start, skipped) = splice_range(vm, args, length)?;
    let items = args.rest(2);
    let added = args.rest(2).len() as u64;
    if let Some(dense) = Readable::with_length(vm, object, length) {
        let result = dense.filled_copy(vm);
        result.splice(vm, start as usize..(start + skipped) as usize, items);
        return Ok(result.array.into());
    }
    build(vm, check_safe_length(vm, length + added - skipped)?, |index| match index.checked_sub(start) {
        None => object.get_index(vm, index),
        Some(offset) if offset < added => Ok(items[offset as usize]),
        Some(_) => object.get_index(vm, index - added + skipped),
    })
}

/// 23.1.3.39 Array.prototype.with ( index, value )
pub(super) fn with(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (object, length) = this_and_length(vm, args)?;
    let Some(changed) = absolute_index(vm, args.get(0), length)?.filter(|&index| index < length) else {
        return Err(vm.range_error(format_args!("Invalid index : {:?}", args.get(0))));
    };
    if let Some(dense) = Readable::with_length(vm, object, length) {
        let result = dense.filled_copy(vm).array;
        result.object().set_index(vm, changed, args.get(1))?;
        return Ok(result.into());
    }
    build(vm, length, |index| if index == changed { Ok(args.get(1)) } else { object.get_index(vm, index) })
}
