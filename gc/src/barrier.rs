//! The write barrier, which records the old cells that may point at young ones.
//!
//! The fast path tests one bit of the holder and never looks at the target. So while a marking is under way, the same
//! barrier tells of stores into cells that have been traced already.

use crate::cell::{CellPtr, Header, RawCell};
use crate::large::{CARD_SLOTS, LargeCell};
use crate::old::Page;
use std::cell::{Cell, RefCell};

/// Old pages and large cells point at this, so that the barrier needs no heap argument.
#[derive(Default)]
pub(crate) struct RememberedSet {
    pub cells: RefCell<Vec<RawCell>>,
    /// Stores of old cells matter too.
    pub is_marking: Cell<bool>,
}

impl RememberedSet {
    /// Does nothing to a cell that is young or already remembered.
    #[inline]
    pub fn add_small(&self, cell: RawCell) {
        if cell.needs_barrier() {
            cell.change_flags(Header::NEEDS_BARRIER, 0);
            self.cells.borrow_mut().push(cell);
        }
    }
}

/// Call after storing a pointer in `slot`, which belongs to `holder`.
///
/// # Safety
/// `holder` must be a valid cell. If it is large, `slot` must lie inside it; otherwise `slot` is not used.
#[inline]
pub unsafe fn write_barrier(holder: CellPtr, slot: *const u64) {
    if RawCell(holder).needs_barrier() {
        // SAFETY: the caller's promise.
        unsafe { remember(holder, slot) };
    }
}

/// The barrier's slow path. It never collects.
///
/// # Safety
/// As for [`write_barrier`].
#[inline(never)]
pub unsafe extern "C" fn remember(holder: CellPtr, slot: *const u64) {
    // SAFETY: the caller's promise.
    unsafe { write_barrier_range(holder, slot, 1) };
}

/// Call after storing any values in `words` slots from `start`.
///
/// # Safety
/// As for [`write_barrier`], for each slot.
#[inline]
pub unsafe fn write_barrier_range(holder: CellPtr, start: *const u64, words: usize) {
    let holder = RawCell(holder);
    if !holder.has(Header::LARGE) {
        remember_small(holder);
    } else if holder.needs_barrier() && words > 0 {
        let large = LargeCell::of(holder);
        remember_slots(large, large.index_of(start), words);
    }
}

fn remember_slots(large: LargeCell, first: usize, count: usize) {
    let mut index = first;
    let end = first + count;
    // SAFETY: the set outlives the heap's large cells.
    let is_marking = unsafe { large.remembered.as_ref() }.is_marking.get();
    while index < end {
        let card = index / CARD_SLOTS;
        let card_end = end.min((card + 1) * CARD_SLOTS);
        let mut targets = large.slots()[index..card_end].iter().filter_map(|slot| RawCell::from_word(slot.get()));
        if !large.is_card_dirty(card) && targets.any(|target| is_marking || !target.is_old()) {
            remember_card(large, card);
        }
        index = card_end;
    }
}

/// [`RememberedSet::add_small`], for code that does not have the set at hand.
#[inline]
fn remember_small(cell: RawCell) {
    if cell.needs_barrier() {
        // SAFETY: the set outlives the heap's pages.
        unsafe { Page::of(cell).remembered.as_ref() }.add_small(cell);
    }
}

pub(crate) fn remember_card(large: LargeCell, card: usize) {
    large.cards[card / 64].update(|cards| cards | 1 << (card % 64));
    if !large.is_remembered.replace(true) {
        // SAFETY: the set outlives the heap's large cells.
        unsafe { large.remembered.as_ref() }.cells.borrow_mut().push(large.cell());
    }
}

/// Remembers all of a fresh old pointer cell, which the embedder fills without barriers.
pub(crate) fn remember_fresh(cell: RawCell) {
    if cell.has(Header::LARGE) {
        let large = LargeCell::of(cell);
        large.cards.iter().for_each(|cards| cards.set(u64::MAX));
        remember_card(large, 0);
    } else {
        remember_small(cell);
    }
}
