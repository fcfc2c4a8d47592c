//! Sets of stretches of a page, as bitmaps.
//!
//! An *extent* is two words long at least. It sets the bit of each of its words but the last, so the bitmap tells both
//! where memory is free and where an extent begins, even between neighbours:
//!
//! ```text
//! words   a a a b b . . c c c c
//! bits    1 1 0 1 0 0 0 1 1 1 0
//! ```
//!
//! Positions count words from the start of the page.

use crate::cell::WORD;
use crate::pages::PAGE_SIZE;
use std::cell::Cell;
use std::ops::Range;

const PAGE_WORDS: usize = PAGE_SIZE / WORD;
const BITS: usize = u64::BITS as usize;

pub(crate) struct Extents([Cell<u64>; PAGE_WORDS / BITS]);

impl Extents {
    pub const fn new() -> Self {
        Self([const { Cell::new(0) }; PAGE_WORDS / BITS])
    }

    #[inline(always)]
    pub fn word_of(&self, position: usize) -> &Cell<u64> {
        &self.0[position / BITS]
    }

    /// For the first word of what may be an extent: whether it is one.
    #[inline(always)]
    pub fn has(&self, position: usize) -> bool {
        self.word_of(position).get() & 1 << (position % BITS) != 0
    }

    #[inline(always)]
    pub fn add(&self, mut position: usize, words: usize) {
        let mut left = words - 1;
        while position % BITS + left > BITS {
            self.word_of(position).update(|bits| bits | u64::MAX << (position % BITS));
            left -= BITS - position % BITS;
            position += BITS - position % BITS;
        }
        self.word_of(position).update(|bits| bits | (u64::MAX >> (BITS - left)) << (position % BITS));
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, bits| all | bits.get()) == 0
    }

    pub fn clear(&self) {
        self.0.iter().for_each(|bits| bits.set(0));
    }

    /// Leaves `other` empty.
    pub fn take_from(&self, other: &Extents) {
        self.0.iter().zip(&other.0).for_each(|(bits, others)| bits.set(others.take()));
    }

    /// Where the extent that covers `position` begins. None begins at zero.
    pub fn start_of(&self, position: usize) -> Option<usize> {
        let inside = [position, position - 1].into_iter().find(|&position| self.has(position))?;
        let mut index = inside / BITS;
        let mut clear = !self.0[index].get() & u64::MAX >> (BITS - 1 - inside % BITS);
        while clear == 0 {
            index -= 1;
            clear = !self.0[index].get();
        }
        Some((index + 1) * BITS - clear.leading_zeros() as usize)
    }

    /// The first stretch at or after `from` that no extent covers.
    pub fn next_gap(&self, from: usize) -> Option<Range<usize>> {
        let start = self.find(from, |index| !self.covered(index))?;
        Some(start..self.find(start, |index| self.0[index].get()).unwrap_or(PAGE_WORDS))
    }

    /// A word of the bitmap, with the last words of its extents too.
    fn covered(&self, index: usize) -> u64 {
        let before = index.checked_sub(1).map_or(0, |before| self.0[before].get());
        let bits = self.0[index].get();
        bits | bits << 1 | before >> (BITS - 1)
    }

    /// The first position at or after `from` whose bit is set in the words that `bits_at` gives.
    #[inline(always)]
    fn find(&self, from: usize, bits_at: impl Fn(usize) -> u64) -> Option<usize> {
        let mut mask = u64::MAX << (from % BITS);
        for index in from / BITS..self.0.len() {
            let bits = bits_at(index) & mask;
            if bits != 0 {
                return Some(index * BITS + bits.trailing_zeros() as usize);
            }
            mask = u64::MAX;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_list_of_ranges() {
        for seed in 0..40 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let extents = Extents::new();
            let mut starts = vec![None; PAGE_WORDS];
            let mut position = 1;
            while position + 2 <= PAGE_WORDS {
                let longest = if rng.u8(..8) == 0 { 300 } else { 6 };
                let words = rng.usize(2..=longest).min(PAGE_WORDS - position);
                extents.add(position, words);
                starts[position..position + words].fill(Some(position));
                position += words + if rng.bool() { rng.usize(..longest) } else { 0 };
            }
            for position in 1..PAGE_WORDS {
                assert_eq!(extents.start_of(position), starts[position]);
                let gap = (position..PAGE_WORDS).find(|&word| starts[word].is_none());
                let end = |start| (start..PAGE_WORDS).find(|&word| starts[word].is_some()).unwrap_or(PAGE_WORDS);
                assert_eq!(extents.next_gap(position), gap.map(|start| start..end(start)));
            }
        }
    }
}
