//! Finding one text in another.
//!
//! Most searches end within a few blocks, sooner than a searcher of `memchr` is prepared. So the near part of the
//! haystack is scanned here, for places that have the needle's first and last units. The far part is left to `memchr`,
//! which has wider vectors and takes linear time on any input.

use super::scan::test_at;
use super::{BLOCK, TextOps, Unit, first_where, with_units};
use memchr::memmem;
use std::borrow::Cow;
use upshift_vm::Text;

/// How many places are scanned here, for one unit and for a longer needle.
const NEAR_FOR_UNIT: usize = 4 * BLOCK;
const NEAR: usize = 32 * BLOCK;
/// It bounds what a false candidate can cost.
const MAX_SCANNED_NEEDLE: usize = 256;

/// One unit in the first block from `from` on, which is where most searches for a delimiter end.
#[inline(always)]
pub(super) fn find_nearby<U: Unit>(units: &[U], unit: u16, from: usize) -> Option<usize> {
    let mask = U::equal(units.get(from..)?.first_chunk()?, U::of(unit)?);
    (mask != 0).then(|| from + mask.trailing_zeros() as usize)
}

/// 6.1.4.1 StringIndexOf
#[inline(always)]
pub(super) fn find<U: Unit>(units: &[U], needle: Text<'_>, from: usize) -> Option<usize> {
    match needle.len() {
        0 => (from <= units.len()).then_some(from),
        1 => find_unit(units, U::of(needle.at(0)?)?, from),
        _ => with_units!(needle, needle => find_units(units, needle, from)),
    }
}

#[inline(always)]
fn find_unit<U: Unit>(units: &[U], unit: U, from: usize) -> Option<usize> {
    let Text::Latin1(bytes) = U::text(units) else { return first_where(units, from, |block| U::equal(block, unit)) };
    let far = units.len().min(from + NEAR_FOR_UNIT);
    match first_where(&units[..far], from, |block| U::equal(block, unit)) {
        None if far < units.len() => Some(far + memchr::memchr(unit.get() as u8, &bytes[far..])?),
        near => near,
    }
}

/// The places where a needle that is not empty may begin.
struct Candidates<'a, U> {
    /// For each place, the units that the needle's ends would lie on.
    firsts: &'a [U],
    lasts: &'a [U],
    first: U,
    last: U,
}

impl<'a, U: Unit> Candidates<'a, U> {
    #[inline(always)]
    fn new(units: &'a [U], needle: Text<'_>) -> Option<Self> {
        let span = needle.len() - 1;
        Some(Candidates {
            firsts: &units[..units.len().checked_sub(span)?],
            lasts: &units[span..],
            first: U::of(needle.at(0)?)?,
            last: U::of(needle.at(span)?)?,
        })
    }

    /// A mask of those in the block from `start` on.
    #[inline(always)]
    fn at(&self, start: usize) -> u32 {
        test_at(self.firsts, start, |block| U::equal(block, self.first))
            & test_at(self.lasts, start, |block| U::equal(block, self.last))
    }
}

#[inline(always)]
fn scanned_places(needle: Text<'_>) -> usize {
    if needle.len() <= MAX_SCANNED_NEEDLE { NEAR } else { 0 }
}

fn find_units<U: Unit, N: Unit>(units: &[U], needle: &[N], from: usize) -> Option<usize> {
    let needle = N::text(needle);
    let candidates = Candidates::new(units, needle)?;
    let far = candidates.firsts.len().min(from + scanned_places(needle));
    for start in (from..far).step_by(BLOCK) {
        let mut mask = candidates.at(start);
        while mask != 0 {
            let place = start + mask.trailing_zeros() as usize;
            if U::text(units).has_at(needle, place) {
                return Some(place);
            }
            mask &= mask - 1;
        }
    }
    if far == candidates.firsts.len() { None } else { with_units!(needle, needle => find_far(units, needle, far)) }
}

/// Searches the bytes, and passes over matches that begin in the middle of a unit.
#[inline(never)]
fn find_far<U: Unit>(units: &[U], needle: &[impl Unit], from: usize) -> Option<usize> {
    let needle = bytes_in_width::<U>(Unit::text(needle))?;
    let finder = memmem::Finder::new(&needle);
    let mut from = from * size_of::<U>();
    loop {
        from += finder.find(&bytes(U::text(units))[from..])?;
        if from.is_multiple_of(size_of::<U>()) {
            return Some(from / size_of::<U>());
        }
        from += 1;
    }
}

/// The last occurrence.
pub(super) fn rfind<U: Unit>(units: &[U], needle: Text<'_>) -> Option<usize> {
    if needle.is_empty() {
        return Some(units.len());
    }
    let candidates = Candidates::new(units, needle)?;
    let mut end = candidates.firsts.len();
    // A needle of two units or fewer has no false candidates.
    let far = if needle.len() <= 2 { 0 } else { end.saturating_sub(scanned_places(needle)) };
    while end > far {
        let start = end.saturating_sub(BLOCK);
        let mut mask = candidates.at(start) & ((1 << (end - start)) - 1);
        while let Some(bit) = mask.checked_ilog2() {
            if U::text(units).has_at(needle, start + bit as usize) {
                return Some(start + bit as usize);
            }
            mask ^= 1 << bit;
        }
        end = start;
    }
    if end == 0 { None } else { rfind_far(&units[..end + needle.len() - 1], needle) }
}

fn rfind_far<U: Unit>(units: &[U], needle: Text<'_>) -> Option<usize> {
    let needle = bytes_in_width::<U>(needle)?;
    let finder = memmem::FinderRev::new(&needle);
    let mut rest = bytes(U::text(units));
    loop {
        let found = finder.rfind(rest)?;
        if found.is_multiple_of(size_of::<U>()) {
            return Some(found / size_of::<U>());
        }
        rest = &rest[..found + needle.len() - 1];
    }
}

fn bytes(text: Text<'_>) -> &[u8] {
    match text {
        Text::Latin1(units) => units,
        Text::Utf16(units) => wide::bytemuck::cast_slice(units),
    }
}

/// The bytes that `text` has in a string of `U`s. `None` if it cannot occur in one.
fn bytes_in_width<U: Unit>(text: Text<'_>) -> Option<Cow<'_, [u8]>> {
    match (text, size_of::<U>()) {
        (Text::Latin1(_), 2) => Some(text.units().flat_map(u16::to_ne_bytes).collect()),
        (Text::Utf16(units), 1) => units.iter().map(|&unit| u8::try_from(unit).ok()).collect(),
        _ => Some(bytes(text).into()),
    }
}
