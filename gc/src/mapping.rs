//! Memory from the operating system, at its choice of addresses or at ones that are the same in every run.
//!
//! A word of the stack that is no pointer, or only half of one, may happen to pin a cell. Whether it does depends on
//! where the heap lies. So a run that must repeat asks for fixed addresses, far from those that the system randomizes.
//! Their lower halves are large, since a small number or a time in nanoseconds may be written over half of a stale pointer.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::pages::PAGE_SIZE;

const FIRST_REGION: usize = 1 << 44;
const REGION_SIZE: usize = 1 << 38;
const REGIONS: usize = 64;
/// The least that the lower 32 bits of a mapping's start may be.
const LEAST_LOWER_HALF: usize = 1 << 30;

/// It is unmapped when it is dropped.
pub(crate) struct Mapping(Range<usize>);

impl Mapping {
    pub fn start(&self) -> usize {
        self.0.start
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the memory is this mapping's own.
        unsafe { libc::munmap(self.start() as *mut _, self.len()) };
    }
}

#[derive(Default)]
pub(crate) struct Mapper {
    /// Where its fixed addresses begin.
    region: Option<usize>,
    offset: usize,
}

impl Mapper {
    pub fn new(fixed_addresses: bool) -> Self {
        /// The heaps of a process share its addresses.
        static REGIONS_TAKEN: AtomicUsize = AtomicUsize::new(0);
        let next_region = || FIRST_REGION + REGIONS_TAKEN.fetch_add(1, Ordering::Relaxed) % REGIONS * REGION_SIZE;
        Self { region: fixed_addresses.then(next_region), offset: 0 }
    }

    /// Returns `None` if the operating system refuses.
    pub fn map(&mut self, length: usize) -> Option<Mapping> {
        self.offset += LEAST_LOWER_HALF.saturating_sub(self.offset as u32 as usize);
        let hint = self.region.map_or(0, |region| region + self.offset);
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the address is only a hint, so nothing that is mapped there is replaced.
        let start =
            unsafe { libc::mmap(hint as *mut _, length, protection, libc::MAP_PRIVATE | libc::MAP_ANON, -1, 0) };
        if start == libc::MAP_FAILED {
            return None;
        }
        self.offset = (self.offset + length).next_multiple_of(PAGE_SIZE) % REGION_SIZE;
        Some(Mapping(start as usize..start as usize + length))
    }
}
