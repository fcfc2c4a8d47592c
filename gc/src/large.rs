//! The large-object space.
//!
//! Each cell has a mapping of its own, with a descriptor just before its header. It never moves, but it ages like
//! any other cell, so a short-lived one is freed by a scavenge. Its mapping is then kept for a while, and a loop
//! that churns large cells makes no system calls and takes no page faults.

use crate::barrier::RememberedSet;
use crate::cell::{Header, RawCell, WORD, poison};
use crate::fault_in::HUGE_PAGE_SIZE;
use crate::mapping::{Mapper, Mapping};
use crate::stack::StackWords;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::ptr::NonNull;

/// The slots that one card stands for.
pub(crate) const CARD_SLOTS: usize = 64;
/// A spare mapping is unmapped when this many collections have passed without a use for it.
const SPARE_LIFETIME: u64 = 8;
const MAX_SPARE_BYTES: usize = 256 << 20;

#[repr(C, align(16))]
pub(crate) struct Descriptor {
    mapping: Mapping,
    size: usize,
    /// A bit for each card that may hold a young pointer. Empty in a data cell.
    pub cards: Box<[Cell<u64>]>,
    pub remembered: NonNull<RememberedSet>,
    pub is_remembered: Cell<bool>,
    pub is_marked: Cell<bool>,
}

#[derive(Clone, Copy)]
pub(crate) struct LargeCell(NonNull<Descriptor>);

impl Deref for LargeCell {
    type Target = Descriptor;

    #[inline]
    fn deref(&self) -> &Descriptor {
        // SAFETY: a `LargeCell` is made only for a valid large cell, which follows its descriptor.
        unsafe { self.0.as_ref() }
    }
}

impl LargeCell {
    #[inline]
    pub fn of(cell: RawCell) -> Self {
        Self(RawCell::at(cell.address() - size_of::<Descriptor>()).0.cast())
    }

    /// Rules out most small cells without a look at them.
    #[inline(always)]
    pub fn may_be(cell: RawCell) -> bool {
        const SMALLEST_SYSTEM_PAGE: usize = 4 << 10;
        cell.address() % SMALLEST_SYSTEM_PAGE == size_of::<Descriptor>()
    }

    pub fn cell(self) -> RawCell {
        RawCell::at(self.0.as_ptr() as usize + size_of::<Descriptor>())
    }

    #[inline]
    pub fn size(self) -> usize {
        self.size
    }

    /// The words after the header of a pointer cell.
    pub fn slots(&self) -> &[Cell<u64>] {
        // SAFETY: the cell has `size` bytes, and the embedder fills them before the next collection or barrier.
        unsafe { std::slice::from_raw_parts((self.cell().address() + WORD) as *const _, self.size / WORD - 1) }
    }

    pub fn index_of(self, slot: *const u64) -> usize {
        (slot as usize - self.cell().address()) / WORD - 1
    }

    pub fn card_slots(&self, card: usize) -> &[Cell<u64>] {
        self.slots().chunks(CARD_SLOTS).nth(card).unwrap_or_default()
    }

    pub fn is_card_dirty(self, card: usize) -> bool {
        self.is_remembered.get() && self.cards[card / 64].get() & 1 << (card % 64) != 0
    }

    fn into_mapping(self) -> Mapping {
        // SAFETY: the space calls this once, as it forgets the cell.
        unsafe { self.0.read() }.mapping
    }
}

pub(crate) struct LargeSpace {
    young: Vec<LargeCell>,
    old: Vec<LargeCell>,
    /// Free mappings by length and address, each with the value of `collections` when it was freed.
    spare: BTreeMap<(usize, usize), (Mapping, u64)>,
    spare_bytes: usize,
    mapper: Mapper,
    collections: u64,
    remembered: NonNull<RememberedSet>,
    bytes: usize,
}

impl LargeSpace {
    pub fn new(remembered: &RememberedSet, mapper: Mapper) -> Self {
        let (young, old, spare) = Default::default();
        Self { young, old, spare, spare_bytes: 0, mapper, collections: 0, remembered: remembered.into(), bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn committed_bytes(&self) -> usize {
        self.bytes + self.spare_bytes
    }

    /// Returns `None` if the operating system refuses memory.
    pub fn allocate(&mut self, word: u32, kind: u8, flags: u8, size: usize) -> Option<RawCell> {
        let mapping = self.find_mapping(size.checked_add(size_of::<Descriptor>())?)?;
        let large = LargeCell(NonNull::new(mapping.start() as *mut Descriptor)?);
        let card_words = if flags & Header::DATA == 0 { (size / WORD).div_ceil(CARD_SLOTS * 64) } else { 0 };
        let cards = vec![Cell::new(0); card_words].into();
        let (is_remembered, is_marked) = Default::default();
        let descriptor = Descriptor { mapping, size, cards, remembered: self.remembered, is_remembered, is_marked };
        if flags & Header::OLD == 0 { &mut self.young } else { &mut self.old }.push(large);
        self.bytes += size;
        // SAFETY: the mapping is unused, and has room for the descriptor and the cell.
        unsafe {
            large.0.write(descriptor);
            Some(RawCell::create(large.cell().address(), Header::bits(word, kind, flags | Header::LARGE, 0)))
        }
    }

    fn find_mapping(&mut self, length: usize) -> Option<Mapping> {
        if let Some((&key, _)) = self.spare.range((length, 0)..(length.checked_mul(2)?, 0)).next() {
            self.spare_bytes -= key.0;
            return self.spare.remove(&key).map(|(mapping, _)| mapping);
        }
        // Rounding up lets a slowly growing series of cells share mappings.
        let mapping = self.mapper.map(length.next_multiple_of(length.next_power_of_two() / 8))?;
        if length >= HUGE_PAGE_SIZE {
            // SAFETY: it is only a hint, which kernels without huge pages refuse.
            unsafe { libc::madvise(mapping.start() as *mut _, mapping.len(), libc::MADV_HUGEPAGE) };
        }
        Some(mapping)
    }

    pub fn cells(&self) -> impl Iterator<Item = RawCell> {
        self.young.iter().chain(&self.old).map(|large| large.cell())
    }

    pub fn young_cells(&self) -> impl Iterator<Item = RawCell> {
        self.young.iter().map(|large| large.cell())
    }

    pub fn find_young_roots(&self, stack: &StackWords, roots: &mut Vec<RawCell>) {
        roots.extend(on_stack(&self.young, stack));
    }

    pub fn find_old_roots(&self, stack: &StackWords, roots: &mut Vec<RawCell>) {
        roots.extend(on_stack(&self.old, stack));
    }

    /// After a scavenge that stamped its young survivors with `stamp`.
    pub fn sweep_young(&mut self, stamp: u8, poisoning: bool) {
        self.collections += 1;
        self.spare.retain(|&(length, _), (_, freed_at)| {
            let keep = self.collections - *freed_at < SPARE_LIFETIME;
            self.spare_bytes -= if keep { 0 } else { length };
            keep
        });
        for large in std::mem::take(&mut self.young) {
            if large.cell().is_old() {
                self.old.push(large);
            } else if large.cell().has(stamp) {
                self.young.push(large);
            } else {
                self.free(large, poisoning);
            }
        }
    }

    pub fn clear_marks(&self) {
        self.old.iter().for_each(|large| large.is_marked.set(false));
    }

    /// After marking. Leaves the marks clear.
    pub fn sweep_old(&mut self, poisoning: bool) {
        for large in std::mem::take(&mut self.old) {
            if large.is_marked.replace(false) {
                self.old.push(large);
            } else {
                self.free(large, poisoning);
            }
        }
    }

    fn free(&mut self, large: LargeCell, poisoning: bool) {
        let start = large.cell().address();
        let size = large.size;
        self.bytes -= size;
        let mapping = large.into_mapping();
        if self.spare_bytes + mapping.len() <= MAX_SPARE_BYTES {
            if poisoning {
                // SAFETY: the cell is dead, and its mapping is still ours.
                unsafe { poison(start..start + size) };
            }
            self.spare_bytes += mapping.len();
            self.spare.insert((mapping.len(), start), (mapping, self.collections));
        }
    }
}

fn on_stack(cells: &[LargeCell], stack: &StackWords) -> impl Iterator<Item = RawCell> {
    let cells = cells.iter().map(|large| large.cell());
    cells.filter(|cell| !stack.touching(cell.address()..cell.address() + cell.size()).is_empty())
}

impl Drop for LargeSpace {
    fn drop(&mut self) {
        self.young.iter().chain(&self.old).for_each(|large| drop(large.into_mapping()));
    }
}
