//! Tells from its address alone that a cell is old.
//!
//! Most slots that a scavenge scans point at old cells, all over the heap. To read each one's header is to miss the
//! cache each time, whereas this table stays in it.

use crate::pages::PAGE_SIZE;

/// Pages a gigabyte apart share an entry, which only costs a look at the header.
const ENTRIES: usize = 8192;

/// It holds the address of every young cell, in from-space and to-space, and of some old ones.
pub(crate) struct YoungFilter([bool; ENTRIES]);

impl YoungFilter {
    pub fn new() -> Self {
        Self([false; ENTRIES])
    }

    pub fn reset(&mut self, addresses: impl Iterator<Item = usize>) {
        self.0.fill(false);
        addresses.for_each(|address| self.add(address));
    }

    /// Adds the whole page that `address` lies in.
    pub fn add(&mut self, address: usize) {
        self.0[entry(address)] = true;
    }

    #[inline(always)]
    pub fn may_hold(&self, address: usize) -> bool {
        self.0[entry(address)]
    }
}

#[inline(always)]
fn entry(address: usize) -> usize {
    address / PAGE_SIZE % ENTRIES
}
