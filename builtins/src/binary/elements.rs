//! Loops over the elements of typed arrays. None of them runs the program, unless it says so.

use super::Typed;
use std::cell::Cell;
use std::ops::Range;
use upshift_vm::typed_array::ElementType;
use upshift_vm::{ElementsKind, Gc, JsResult, Loan, Object, Value, Vm};

/// The unsigned integer that has an element's size.
trait Bits: Copy + Ord + Into<u64> {
    fn truncate(bits: u64) -> Self;
}

macro_rules! bits {
    ($($integer:ty),*) => {$(
        impl Bits for $integer {
            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}
bits!(u8, u16, u32, u64);

/// Compiles `$body` for each type of element, with `$type` a constant and `$cells` the elements of `$array`.
macro_rules! with_elements {
    ($array:expr, |$type:pat_param, $cells:ident| $body:expr) => {
        with_elements!($array, $type, $cells, $body; Int8 u8, Uint8 u8, Uint8Clamped u8, Int16 u16, Uint16 u16,
            Float16 u16, Int32 u32, Uint32 u32, Float32 u32, Float64 u64, BigInt64 u64, BigUint64 u64)
    };
    ($array:expr, $type:pat_param, $cells:ident, $body:expr; $($name:ident $bits:ty),*) => {
        match $array.element_type {
            $(ElementType::$name => {
                let $type = ElementType::$name;
                let loan = cells::<$bits>($array);
                let $cells = &*loan;
                $body
            })*
        }
    };
}

#[inline(always)]
fn cells<U: Bits>(array: Typed) -> Loan<[Cell<U>]> {
    // SAFETY: any bytes are a valid `U`.
    array.bytes().map(|bytes| unsafe { bytes.align_to().1 })
}

#[inline(always)]
fn store<U: Bits>(cell: &Cell<U>, bits: u64) {
    cell.set(U::truncate(bits));
}

/// Copies `source` to the start of `target`. They may overlap.
#[inline]
pub(super) fn move_bytes(target: &[Cell<u8>], source: &[Cell<u8>]) {
    let target = &target[..source.len()];
    // SAFETY: the slices have one length, and cells allow mutation.
    unsafe { std::ptr::copy(source.as_ptr(), target.as_ptr().cast_mut(), source.len()) }
}

/// Copies all of `source`, which has the same content type and fits, to `offset` and on.
pub(super) fn copy(target: Typed, offset: usize, source: Typed) {
    let to = target.element_type;
    let from = source.element_type;
    let clamps = to == ElementType::Uint8Clamped && from == ElementType::Int8;
    if to == from || to.size() == from.size() && !to.is_float() && !from.is_float() && !clamps {
        return move_bytes(&target.bytes()[offset * to.size()..], &source.bytes());
    }
    // Going by way of doubles takes a loop for each type, instead of one for each pair. Where the arrays overlap,
    // everything is read before anything is written.
    let written = target.bytes().as_ptr_range();
    let read = source.bytes().as_ptr_range();
    let length = source.length.get();
    let step = if written.start < read.end && read.start < written.end { length } else { 256 };
    let mut numbers = Vec::with_capacity(step.min(length));
    for start in (0..length).step_by(step) {
        numbers.clear();
        with_elements!(source, |from, cells| {
            numbers.extend(cells[start..].iter().take(step).map(|cell| from.decode_number(widen(cell))));
        });
        with_elements!(target, |to, cells| {
            cells[offset + start..].iter().zip(&numbers).for_each(|(cell, &n)| store(cell, to.encode_number(n)));
        });
    }
}

#[inline(always)]
fn widen<U: Bits>(cell: &Cell<U>) -> u64 {
    cell.get().into()
}

/// Stores the numbers with which `values` begins, as far as they fit, and says how many that was.
fn store_numbers(target: Typed, offset: usize, values: &[Value]) -> usize {
    if target.element_type.is_bigint() {
        return 0;
    }
    with_elements!(target, |to, cells| {
        let pairs = cells.get(offset..).unwrap_or_default().iter().zip(values);
        pairs.map_while(|(cell, value)| value.as_number().map(|n| store(cell, to.encode_number(n)))).count()
    })
}

/// Sets the elements from `offset` to `values`. It may run the program.
pub(super) fn set_from_list(vm: &Vm, target: Typed, offset: usize, values: &[Value]) -> JsResult<()> {
    let stored = store_numbers(target, offset, values);
    (stored..values.len()).try_for_each(|index| target.set(vm, offset + index, values[index]))
}

/// Sets the elements from `offset` to the first `length` of `source`. It may run the program.
pub(super) fn set_from_object(
    vm: &Vm,
    target: Typed,
    offset: usize,
    source: Gc<Object>,
    length: usize,
) -> JsResult<()> {
    let dense = source.dense_elements().map_or(&[][..], |store| store.values());
    let stored = store_numbers(target, offset, &dense[..length.min(dense.len())]);
    (stored..length).try_for_each(|index| target.set(vm, offset + index, source.get_index(vm, index as u64)?))
}

/// The elements of an array whose iteration, and the conversion of whose elements, runs none of the program.
pub(super) fn plain_numbers<'a>(vm: &Vm, value: Value) -> Option<&'a [Value]> {
    let array = value.as_plainly_iterable(vm)?;
    let untyped = array.elements_kind().contains(ElementsKind::ANY);
    array.packed().filter(|values| !untyped || values.iter().all(|value| value.is_number()))
}

pub(super) fn fill(array: Typed, range: Range<usize>, bits: u64) {
    with_elements!(array, |_, cells| cells[range].iter().for_each(|cell| store(cell, bits)));
}

pub(super) fn reverse(array: Typed) {
    fn reverse<U: Bits>(cells: &[Cell<U>]) {
        let (front, back) = cells.split_at(cells.len() / 2);
        front.iter().zip(back.iter().rev()).for_each(|(low, high)| high.set(low.replace(high.get())));
    }
    with_elements!(array, |_, cells| reverse(cells));
}

/// The first or the last index in `range` of an element that is the same as `wanted` by SameValueZero.
pub(super) fn search(vm: &Vm, array: Typed, range: Range<usize>, wanted: Value, backward: bool) -> Option<usize> {
    fn find<U: Bits>(cells: &[Cell<U>], backward: bool, matches: impl Fn(u64) -> bool) -> Option<usize> {
        let matches = |cell: &Cell<U>| matches(widen(cell));
        if backward { cells.iter().rposition(matches) } else { cells.iter().position(matches) }
    }
    let element_type = array.element_type;
    let bits = match wanted.as_bigint() {
        Some(bigint) => element_type.is_bigint().then(|| bigint.low_bits())?,
        None => element_type.encode_number(wanted.as_number()?),
    };
    if !element_type.decode(vm, bits).same_value_zero(vm, wanted) {
        return None;
    }
    let number = element_type.decode_number(bits);
    let bits = bits & u64::MAX >> (64 - 8 * element_type.size());
    let found = with_elements!(array, |of, cells| {
        let cells = cells.get(range.start..range.end.min(cells.len()))?;
        find(cells, backward, |other| match of.decode_number(other) {
            _ if !of.is_float() => other == bits,
            other => other == number || other.is_nan() && number.is_nan(),
        })
    });
    Some(range.start + found?)
}

/// The default order of 23.2.4.7 CompareTypedArrayElements.
pub(super) fn sort(array: Typed) {
    /// Sorts unsigned keys that are in the elements' order. They are copies, since another thread may write.
    fn sort<U: Bits>(of: ElementType, cells: &[Cell<U>]) {
        use ElementType::*;
        let sign = 1 << (8 * size_of::<U>() - 1);
        let flipped = if matches!(of, Uint8 | Uint8Clamped | Uint16 | Uint32 | BigUint64) { 0 } else { sign };
        let to_key = |bits: u64| match bits & sign {
            0 => bits ^ flipped,
            _ if !of.is_float() => bits ^ flipped,
            _ if of.decode_number(bits).is_nan() => bits,
            _ => !bits,
        };
        let mut keys: Vec<U> = cells.iter().map(|cell| U::truncate(to_key(widen(cell)))).collect();
        keys.sort_unstable();
        for (cell, key) in cells.iter().zip(keys) {
            let key: u64 = key.into();
            store(cell, if of.is_float() && key & sign == 0 { !key } else { key ^ flipped });
        }
    }
    with_elements!(array, |of, cells| sort(of, cells));
}
