//! The index of a table, with open addressing.
//!
//! Each slot has an entry's number, plus one, in the bits that choose a slot, and the rest of the entry's hash above
//! them; so a probe seldom reads an entry in vain. There are two slots for each entry that there is room for, and
//! after them the hash of each entry.

use crate::{Bytes, Gc, Vm};
use std::cell::Cell;

#[derive(Clone, Copy)]
pub(super) struct Index<'a> {
    words: &'a [Cell<u32>],
    mask: u32,
}

/// Where a search found its key.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub position: u32,
    pub entry: usize,
}

impl Index<'_> {
    /// `capacity` is a power of two.
    pub fn allocate(vm: &Vm, capacity: usize) -> Gc<Bytes> {
        Bytes::zeroed_words(vm, 3 * capacity)
    }

    /// `bytes` came from [`Index::allocate`].
    #[inline(always)]
    pub fn of<'a>(bytes: Gc<Bytes>) -> Index<'a> {
        let words = bytes.words();
        // The length is three times a power of two: clearing its lower bit leaves the number of slots.
        let length = words.len() as u32;
        Index { words, mask: (length & (length - 1)) - 1 }
    }

    #[inline(always)]
    fn slot(&self, position: u32) -> &Cell<u32> {
        // SAFETY: the mask is below the number of words.
        unsafe { self.words.get_unchecked((position & self.mask) as usize) }
    }

    #[inline(always)]
    pub fn hash_of(&self, entry: usize) -> &Cell<u32> {
        &self.words[self.mask as usize + 1 + entry]
    }

    #[inline(always)]
    fn entry_in(self, slot: u32) -> usize {
        (slot & self.mask) as usize - 1
    }

    /// The first entry that may have this hash and that `accepts`, or else the empty slot at which the search ended.
    #[inline(always)]
    pub fn find(self, hash: u32, accepts: impl Fn(usize) -> bool) -> Result<Found, u32> {
        let mut position = hash;
        while let slot @ 1.. = self.slot(position).get() {
            if slot ^ hash <= self.mask && accepts(self.entry_in(slot)) {
                return Ok(Found { position, entry: self.entry_in(slot) });
            }
            position = position.wrapping_add(1);
        }
        Err(position)
    }

    /// Takes the first empty slot from `position` on, which is the hash or where a search for it ended.
    #[inline(always)]
    pub fn add(self, mut position: u32, hash: u32, entry: usize) {
        while self.slot(position).get() != 0 {
            position = position.wrapping_add(1);
        }
        self.slot(position).set(hash & !self.mask | (entry as u32 + 1));
        self.hash_of(entry).set(hash);
    }

    /// Empties a slot, and moves back those after it that would no longer be found.
    #[inline]
    pub fn remove(self, mut gap: u32) {
        let mut position = gap.wrapping_add(1);
        while let slot @ 1.. = self.slot(position).get() {
            let home = self.hash_of(self.entry_in(slot)).get();
            if position.wrapping_sub(home) & self.mask >= position.wrapping_sub(gap) & self.mask {
                self.slot(gap).set(slot);
                gap = position;
            }
            position = position.wrapping_add(1);
        }
        self.slot(gap).set(0);
    }
}
