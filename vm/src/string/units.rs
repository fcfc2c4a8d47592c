//! Comparing and copying runs of code units.

use super::Text;
use std::cmp::Ordering;

#[inline(always)]
pub fn same_text(left: Text<'_>, right: Text<'_>) -> bool {
    match (left, right) {
        (Text::Latin1(left), Text::Latin1(right)) => same_bytes(left, right),
        (Text::Utf16(left), Text::Utf16(right)) => same_bytes(bytes_of(left), bytes_of(right)),
        (Text::Latin1(narrow), Text::Utf16(wide)) | (Text::Utf16(wide), Text::Latin1(narrow)) => {
            same_units(narrow, wide)
        }
    }
}

fn same_units(narrow: &[u8], wide: &[u16]) -> bool {
    narrow.len() == wide.len() && narrow.iter().zip(wide).all(|(&narrow, &wide)| u16::from(narrow) == wide)
}

#[inline(always)]
fn bytes_of(units: &[u16]) -> &[u8] {
    // SAFETY: any memory can be read as bytes.
    unsafe { std::slice::from_raw_parts(units.as_ptr().cast(), size_of_val(units)) }
}

/// Most strings that are compared are names, for which a call of `memcmp` costs more than the comparison.
#[inline(always)]
fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    #[inline(always)]
    fn same_ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk::<N>() && left.last_chunk::<N>() == right.last_chunk::<N>()
    }
    match left.len() {
        length if length != right.len() => false,
        1 => left[0] == right[0],
        2..4 => same_ends::<2>(left, right),
        4..8 => same_ends::<4>(left, right),
        8..16 => same_ends::<8>(left, right),
        16..=32 => same_ends::<16>(left, right),
        _ => left == right,
    }
}

/// Likewise for `memcpy`.
#[inline(always)]
pub(super) fn copy_bytes(target: &mut [u8], source: &[u8]) {
    #[inline(always)]
    fn copy_ends<const N: usize>(target: &mut [u8], source: &[u8]) {
        let last = source.len() - N;
        target[..N].copy_from_slice(&source[..N]);
        target[last..last + N].copy_from_slice(&source[last..]);
    }
    match source.len() {
        0 => {}
        1 => target[0] = source[0],
        2..4 => copy_ends::<2>(target, source),
        4..8 => copy_ends::<4>(target, source),
        8..16 => copy_ends::<8>(target, source),
        16..=32 => copy_ends::<16>(target, source),
        _ => target.copy_from_slice(source),
    }
}

/// A code unit of either width.
pub(super) trait Unit: Copy {
    /// `text` has the target's length, and characters that fit.
    fn copy(target: &mut [Self], text: Text<'_>);
    fn from_latin1(unit: u8) -> Self;
}

impl Unit for u8 {
    #[inline(always)]
    fn from_latin1(unit: u8) -> u8 {
        unit
    }

    #[inline(always)]
    fn copy(target: &mut [u8], text: Text<'_>) {
        match text {
            Text::Latin1(units) => copy_bytes(target, units),
            Text::Utf16(units) => target.iter_mut().zip(units).for_each(|(to, &from)| *to = from as u8),
        }
    }
}

impl Unit for u16 {
    #[inline(always)]
    fn from_latin1(unit: u8) -> u16 {
        unit.into()
    }

    #[inline(always)]
    fn copy(target: &mut [u16], text: Text<'_>) {
        match text {
            Text::Latin1(units) => target.iter_mut().zip(units).for_each(|(to, &from)| *to = from.into()),
            Text::Utf16(units) => {
                // SAFETY: any bytes make a unit.
                let target = unsafe { std::slice::from_raw_parts_mut(target.as_mut_ptr().cast(), size_of_val(target)) };
                copy_bytes(target, bytes_of(units));
            }
        }
    }
}

/// A block is tested with no early exit, so that the test becomes vector code.
#[inline]
pub(super) fn fits_latin1(units: &[u16]) -> bool {
    units.first().is_none_or(|&first| first <= 0xff)
        && units.chunks(64).all(|block| block.iter().fold(0, |bits, unit| bits | unit) <= 0xff)
}

#[inline]
pub(super) fn compare(left: Text<'_>, right: Text<'_>) -> Ordering {
    let mixed = |narrow: &[u8], wide: &[u16]| narrow.iter().map(|&unit| u16::from(unit)).cmp(wide.iter().copied());
    match (left, right) {
        (Text::Latin1(left), Text::Latin1(right)) => left.cmp(right),
        (Text::Latin1(left), Text::Utf16(right)) => mixed(left, right),
        (Text::Utf16(left), Text::Latin1(right)) => mixed(right, left).reverse(),
        (Text::Utf16(left), Text::Utf16(right)) => {
            let blocks = left.as_chunks::<8>().0.iter().zip(right.as_chunks::<8>().0);
            let same = 8 * blocks.take_while(|(left, right)| left == right).count();
            left[same..].cmp(&right[same..])
        }
    }
}
