//! The leaves of typed arrays: their commonest calls, in the forms that cannot throw or run the program.
//!
//! A leaf must fire no watch. So it declines a buffer that can grow, whose length another thread may have changed.

use super::construct::plain_prototype;
use super::{Typed, elements};
use upshift_vm::typed_array::{ArrayBuffer, DataView, ElementType, TypedArray};
use upshift_vm::{ElementsKind, Gc, Instance, JsArray, Known, Protector, Value, Vm, leaf};

/// A typed array that is in bounds, and whose `length` is up to date.
#[inline(always)]
pub(super) fn settled(value: Value) -> Option<Typed> {
    value.as_typed_array().filter(|array| !array.is_out_of_bounds() && !array.tracks_length())
}

#[inline(always)]
fn is_fixed(buffer: &Gc<Instance<ArrayBuffer>>) -> bool {
    buffer.max_length().is_none() && !buffer.is_detached()
}

/// `new Type(length)` of a small array, or `new Type(buffer, offset, length)`.
#[inline(always)]
pub(super) fn construct(vm: &Vm, of: ElementType, first: Value, offset: Value, length: Value) -> Option<Value> {
    let prototype = vm.intrinsic(of.prototype());
    if let Some(length) = first.as_index() {
        return TypedArray::allocate_small(vm, prototype, of, length.into()).map(Value::from);
    }
    let buffer = first.as_array_buffer().filter(is_fixed)?;
    let offset = offset.defined().map_or(Some(0), Value::as_index)? as usize;
    let room = buffer.length(vm).checked_sub(offset)?;
    let size = length.defined().map_or(Some(room), |length| Some(length.as_index()? as usize * of.size()))?;
    let fits = size <= room && (offset | size).is_multiple_of(of.size());
    fits.then(|| TypedArray::view(vm, prototype, of, buffer, offset, Some(size / of.size())).into())
}

/// The start and the length that two relative indices give.
#[inline(always)]
fn span(array: Typed, start: Value, end: Value) -> Option<(usize, usize)> {
    let length = array.length.get() as u64;
    let start = start.as_relative_index(length, 0)?;
    Some((start as usize, end.as_relative_index(length, length)?.saturating_sub(start) as usize))
}

pub(super) const SUBARRAY: Known = leaf!(OBJECT, |vm, this, start, end| {
    let array = settled(this).filter(|_| vm.is_known_to_hold(Protector::PlainTypedArrays))?;
    let (start, length) = span(array, start, end)?;
    plain_prototype(vm, array)?;
    // Native code has no pointer to elements that lie in a cell, across an operation that allocates.
    let buffer = Some(array.buffer(vm)).filter(is_fixed)?;
    Some(array.part(vm, buffer, start, length).into())
});

pub(super) const SET: Known = leaf!(NULLISH, mut |_, this, source, offset| {
    let target = settled(this)?;
    let offset = offset.defined().map_or(Some(0), Value::as_index)? as usize;
    let room = target.length.get().checked_sub(offset)?;
    if let Some(array) = source.as_array() {
        let holds_numbers = |array: &Gc<JsArray>| !array.elements_kind().contains(ElementsKind::ANY);
        let numbers = Some(array).filter(holds_numbers)?.packed().filter(|numbers| numbers.len() <= room)?;
        return (elements::store_plain(target, offset, numbers) == numbers.len()).then_some(Value::UNDEFINED);
    }
    let source = settled(source).filter(|source| source.length.get() <= room)?;
    (source.element_type.is_bigint() == target.element_type.is_bigint()).then(|| {
        elements::copy(target, offset, source);
        Value::UNDEFINED
    })
});

pub(super) const BUFFER: Known = leaf!(OBJECT, |vm, this, _, _| Some(this.as_typed_array()?.buffer(vm).into()));

pub(super) const BYTE_LENGTH: Known = leaf!(NUMBER, |_, this, _, _| Some(settled(this)?.bytes().len().into()));

pub(super) const BYTE_OFFSET: Known = leaf!(NUMBER, |_, this, _, _| Some(settled(this)?.byte_offset().into()));

pub(super) const BUFFER_LENGTH: Known = leaf!(NUMBER, |vm, this, _, _| {
    Some(this.as_array_buffer().filter(|buffer| buffer.shared().is_none())?.length(vm).into())
});

pub(super) const VIEW_LENGTH: Known = leaf!(NUMBER, |_, this, _, _| {
    Some(settled(this.as_instance::<DataView>()?.window.get().into())?.length.get().into())
});
