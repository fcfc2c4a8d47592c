//! Loops over the elements of typed arrays. None of them runs the program, unless it says so.

use super::Typed;
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::{BitAnd, Range};
use upshift_vm::typed_array::ElementType;
use upshift_vm::{ElementsKind, Gc, JsResult, Loan, Object, StringBuilder, Text, Value, Vm, number};

/// The unsigned integer that has an element's size.
trait Bits: Copy + Ord + Into<u64> + BitAnd<Output = Self> {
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
    let mut numbers = SmallVec::<[f64; 64]>::from_elem(0.0, step.min(length));
    for start in (0..length).step_by(step) {
        let numbers = &mut numbers[..step.min(length - start)];
        with_elements!(source, |from, cells| {
            numbers
                .iter_mut()
                .zip(&cells[start..])
                .for_each(|(number, cell)| *number = from.decode_number(widen(cell)));
        });
        with_elements!(target, |to, cells| {
            let pairs = cells[offset + start..].iter().zip(&*numbers);
            if !from.is_float() && from != ElementType::Uint32 {
                // SAFETY: the numbers were int32s.
                let ints = pairs.map(|(cell, number)| (cell, unsafe { number.to_int_unchecked() }));
                ints.for_each(|(cell, int)| store(cell, to.try_encode(Value::int(int)).unwrap_or_default()));
            } else {
                pairs.for_each(|(cell, &number)| store(cell, to.encode_number(number)));
            }
        });
    }
}

#[inline(always)]
fn widen<U: Bits>(cell: &Cell<U>) -> u64 {
    cell.get().into()
}

/// Stores the first `values` as far as they fit and need no conversion, and says how many that was.
pub(super) fn store_plain(target: Typed, offset: usize, values: &[Value]) -> usize {
    with_elements!(target, |to, cells| {
        let cells = cells.get(offset..).unwrap_or_default();
        // Two loops without an early end are quicker than one with, since they take several values at a time.
        if !to.is_bigint() && values.iter().fold(u64::MAX, |common, value| common & value.bits()) >= Value::INT_TAG {
            let ints = values.iter().map(|value| Value::int(value.bits() as i32));
            cells.iter().zip(ints).for_each(|(cell, int)| store(cell, to.try_encode(int).unwrap_or_default()));
            return cells.len().min(values.len());
        }
        cells.iter().zip(values).map_while(|(cell, &value)| to.try_encode(value).map(|bits| store(cell, bits))).count()
    })
}

/// Sets the elements from `offset` to `values`. It may run the program.
pub(super) fn set_from_list(vm: &Vm, target: Typed, offset: usize, values: &[Value]) -> JsResult<()> {
    let stored = store_plain(target, offset, values);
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
    let dense = source.as_array().and_then(|array| array.values()).or_else(|| Some(source.dense_elements()?.values()));
    let dense = dense.unwrap_or_default();
    let stored = store_plain(target, offset, &dense[..length.min(dense.len())]);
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
        // Runs that are read whole before they are written can be moved in vector registers.
        let (front_runs, front_rest) = front.as_chunks::<16>();
        let (back_rest, back_runs) = back[back.len() - front.len()..].as_rchunks::<16>();
        for (low, high) in front_runs.iter().zip(back_runs.iter().rev()) {
            let [from_low, from_high] = [low, high].map(|run| run.each_ref().map(Cell::get));
            low.iter().zip(from_high.iter().rev()).for_each(|(cell, &bits)| cell.set(bits));
            high.iter().zip(from_low.iter().rev()).for_each(|(cell, &bits)| cell.set(bits));
        }
        front_rest.iter().zip(back_rest.iter().rev()).for_each(|(low, high)| high.set(low.replace(high.get())));
    }
    with_elements!(array, |_, cells| reverse(cells));
}

/// The first or the last index in `range` of an element that is the same as `wanted` by SameValueZero.
pub(super) fn search(vm: &Vm, array: Typed, range: Range<usize>, wanted: Value, backward: bool) -> Option<usize> {
    /// The first or the last element whose bits under `mask` are `bits`.
    fn find<U: Bits>(cells: &[Cell<U>], backward: bool, mask: u64, bits: u64) -> Option<usize> {
        let [mask, bits] = [mask, bits & mask].map(U::truncate);
        let matches = |cell: &Cell<U>| cell.get() & mask == bits;
        if backward {
            return cells.iter().rposition(matches);
        }
        let mut skipped = 0;
        for run in cells.as_chunks::<16>().0 {
            // With no early end, the test takes several elements at a time.
            let mut found = false;
            for cell in run {
                found |= matches(cell);
            }
            if found {
                break;
            }
            skipped += run.len();
        }
        Some(skipped + cells[skipped..].iter().position(matches)?)
    }
    let element_type = array.element_type;
    let bits = element_type.try_encode(wanted)?;
    let stored = element_type.decode(vm, bits);
    if stored != wanted && !stored.same_value_zero(vm, wanted) {
        return None;
    }
    let number = wanted.as_number().filter(|_| element_type.is_float());
    let is_nan = number.is_some_and(f64::is_nan);
    let mask = if number == Some(0.0) { u64::MAX >> (65 - 8 * element_type.size()) } else { u64::MAX };
    let found = with_elements!(array, |of, cells| {
        let cells = cells.get(range.start..range.end.min(cells.len()))?;
        // Only `includes` finds a NaN, so the direction is of no account.
        if is_nan {
            cells.iter().position(|cell| of.decode_number(widen(cell)).is_nan())
        } else {
            find(cells, backward, mask, bits)
        }
    });
    Some(range.start + found?)
}

/// For the types that hold numbers.
pub(super) fn join(vm: &Vm, array: Typed, separator: Text<'_>) -> JsResult {
    let mut text = StringBuilder::with_capacity(array.length.get().min(1 << 20) * 4);
    let mut room = number::Buffer::new();
    with_elements!(array, |of, cells| {
        for (index, cell) in cells.iter().enumerate() {
            if index > 0 {
                text.push_text(separator);
            }
            text.push_text(Text::Latin1(number::to_string(of.decode_number(widen(cell)), &mut room).as_bytes()));
            text.check(vm)?;
        }
    });
    Ok(text.finish(vm)?.into())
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
        if size_of::<U>() == 1 && cells.len() > 64 {
            let mut counts = [0; 256];
            cells.iter().for_each(|cell| counts[to_key(widen(cell)) as usize] += 1);
            let mut rest = cells;
            for (key, count) in (0..).zip(counts) {
                rest.split_off(..count).unwrap_or_default().iter().for_each(|cell| store(cell, key ^ flipped));
            }
            return;
        }
        let mut keys: SmallVec<[U; 64]> = cells.iter().map(|cell| U::truncate(to_key(widen(cell)))).collect();
        keys.sort_unstable();
        for (cell, &key) in cells.iter().zip(&keys) {
            let key: u64 = key.into();
            store(cell, if of.is_float() && key & sign == 0 { !key } else { key ^ flipped });
        }
    }
    with_elements!(array, |of, cells| sort(of, cells));
}
