//! Testing a block of code units at once. A test gives a mask, whose lowest bit is for the first unit.

use upshift_vm::ShortText;
use wide::{u8x16, u16x8};

pub(crate) const BLOCK: usize = 16;

/// A code unit, as a lane of a vector.
pub(crate) trait Lanes: Copy {
    /// The units that equal `unit`.
    fn equal(block: &[Self; BLOCK], unit: Self) -> u32;
    /// The units that are below `limit`, which is not zero.
    fn below(block: &[Self; BLOCK], limit: u8) -> u32;
    /// Fewer units than a block has, and zeros after them.
    fn padded(units: &[Self]) -> [Self; BLOCK];
}

impl Lanes for u8 {
    #[inline(always)]
    fn equal(block: &[u8; BLOCK], unit: u8) -> u32 {
        u8x16::from_array(*block).simd_eq(u8x16::splat(unit)).to_bitmask()
    }

    #[inline(always)]
    fn below(block: &[u8; BLOCK], limit: u8) -> u32 {
        u8x16::from_array(*block).saturating_sub(u8x16::splat(limit - 1)).simd_eq(u8x16::splat(0)).to_bitmask()
    }

    #[inline(always)]
    fn padded(units: &[u8]) -> [u8; BLOCK] {
        ShortText::of(units).block()
    }
}

#[inline(always)]
fn test_halves(block: &[u16; BLOCK], test: impl Fn(u16x8) -> u16x8) -> u32 {
    let (halves, _) = block.as_chunks();
    test(u16x8::from_array(halves[0])).to_bitmask() | test(u16x8::from_array(halves[1])).to_bitmask() << 8
}

impl Lanes for u16 {
    #[inline(always)]
    fn equal(block: &[u16; BLOCK], unit: u16) -> u32 {
        test_halves(block, |half| half.simd_eq(u16x8::splat(unit)))
    }

    #[inline(always)]
    fn below(block: &[u16; BLOCK], limit: u8) -> u32 {
        test_halves(block, |half| half.saturating_sub(u16x8::splat(u16::from(limit) - 1)).simd_eq(u16x8::splat(0)))
    }

    #[inline(always)]
    fn padded(units: &[u16]) -> [u16; BLOCK] {
        std::array::from_fn(|index| units.get(index).copied().unwrap_or(0))
    }
}

/// Tests the block that begins at `start`, or as much of it as there is.
#[inline(always)]
pub(super) fn test_at<U: Lanes>(units: &[U], start: usize, test: impl Fn(&[U; BLOCK]) -> u32) -> u32 {
    let rest = &units[start..];
    match (rest.first_chunk(), units.last_chunk()) {
        (Some(block), _) => test(block),
        (_, Some(block)) => test(block) >> (BLOCK - rest.len()),
        _ => test(&U::padded(rest)) & ((1 << rest.len()) - 1),
    }
}

/// The first unit from `start` on that passes the test.
#[inline(always)]
pub(crate) fn first_where<U: Lanes>(units: &[U], mut start: usize, test: impl Fn(&[U; BLOCK]) -> u32) -> Option<usize> {
    while start < units.len() {
        if let mask @ 1.. = test_at(units, start, &test) {
            return Some(start + mask.trailing_zeros() as usize);
        }
        start += BLOCK;
    }
    None
}

/// The first position of an item. Comparing a block at a time, with no branch inside it, lets the loop be vectorized.
#[inline]
pub(crate) fn position_of<T: Copy + PartialEq>(items: &[T], wanted: T) -> Option<usize> {
    const ITEMS: usize = 8;
    let lacks = |block: &&[T; ITEMS]| !block.iter().fold(false, |found, &item| found | (item == wanted));
    let start = items.as_chunks::<ITEMS>().0.iter().take_while(lacks).count() * ITEMS;
    Some(start + items[start..].iter().position(|&item| item == wanted)?)
}
