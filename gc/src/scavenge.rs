//! The scavenger: a depth-first copy of the young cells that are reachable from the roots and the remembered set.

use crate::barrier::{RememberedSet, remember_card, remember_small};
use crate::cell::{Header, RawCell, prefetch, prefetching};
use crate::embedder::{Embedder, Shortage};
use crate::large::{CARD_SLOTS, LargeCell};
use crate::stack::StackWords;
use crate::tracer::{Mode, Tracer};
use crate::young_filter::YoungFilter;

const PREFETCH_BYTES: usize = 1024;

/// `Embedder::out_of_memory` without its type, for code that is not generic.
type OutOfMemory = (*const (), unsafe fn(*const ()) -> !);

pub(crate) struct Scavenger {
    /// The stamp of the current scavenge, or between scavenges of the last.
    pub stamp: u8,
    /// Whether a slot visited since this was cleared still points at a young cell.
    pub saw_young: bool,
    /// The small cells that the stack holds in place.
    pub pinned: Vec<RawCell>,
    /// The bytes of remembered cells and cards that this scavenge has scanned.
    pub remembered_bytes: usize,
    pub filter: YoungFilter,
    /// Empty. It takes turns with the remembered set's list, so that neither has to grow again.
    spare_list: Vec<RawCell>,
    promote_all: bool,
    /// The open run of to-space.
    top: usize,
    limit: usize,
    out_of_memory: Option<OutOfMemory>,
}

impl Scavenger {
    pub fn new() -> Self {
        Self {
            stamp: Header::EVEN_STAMP,
            saw_young: false,
            pinned: Vec::new(),
            remembered_bytes: 0,
            filter: YoungFilter::new(),
            spare_list: Vec::new(),
            promote_all: false,
            top: 0,
            limit: 0,
            out_of_memory: None,
        }
    }
}

impl Tracer {
    /// Moves the survivors. From-space stays readable until `release_from_space`.
    pub(crate) fn scavenge<E: Embedder>(&mut self, e: &E, stack: &StackWords, set: &RememberedSet, promote_all: bool) {
        unsafe fn out_of_memory<E: Embedder>(e: *const ()) -> ! {
            // SAFETY: the pointer is the argument of the running `scavenge`.
            unsafe { &*e.cast::<E>() }.out_of_memory(Shortage::System)
        }
        self.mode = Mode::Scavenge;
        self.scavenger.stamp ^= Header::STAMPS;
        self.scavenger.promote_all = promote_all;
        self.scavenger.remembered_bytes = 0;
        self.scavenger.out_of_memory = Some((std::ptr::from_ref(e).cast(), out_of_memory::<E>));

        let large_cells = self.spaces.large.young_cells().map(RawCell::address);
        self.scavenger.filter.reset(self.spaces.young.pages().chain(large_cells));

        let mut remembered = set.cells.replace(std::mem::take(&mut self.scavenger.spare_list));
        self.pin::<E>(stack);
        self.holder = None;
        e.trace_roots(self);
        for &cell in prefetching(&remembered, |cell| cell.address()) {
            self.scan_remembered(e, cell, set.is_marking.get());
            self.drain_survivors(e);
        }
        self.finish(e, Self::drain_survivors);
        remembered.clear();
        self.scavenger.spare_list = remembered;

        self.spaces.young.close_run(self.scavenger.top);
        (self.scavenger.top, self.scavenger.limit, self.scavenger.out_of_memory) = (0, 0, None);
    }

    pub(crate) fn release_from_space(&mut self, stack: &StackWords) {
        let spaces = &mut self.spaces;
        spaces.young.end_scavenge(&mut spaces.pool, stack, spaces.poisoning);
        spaces.large.sweep_young(self.scavenger.stamp, spaces.poisoning);
    }

    fn pin<E: Embedder>(&mut self, stack: &StackWords) {
        let pinned = &mut self.scavenger.pinned;
        pinned.clear();
        self.spaces.young.find_pinned::<E>(stack, pinned);
        self.spaces.young.begin_scavenge(pinned);
        for &cell in &*pinned {
            cell.change_flags(Header::STAMPS, self.scavenger.stamp);
            if !cell.has(Header::DATA) {
                self.work.push(cell);
            }
        }
        let mut large = Vec::new();
        self.spaces.large.find_young_roots(stack, &mut large);
        large.into_iter().for_each(|cell| self.keep_large(cell));
    }

    fn scan_remembered<E: Embedder>(&mut self, e: &E, cell: RawCell, is_marking: bool) {
        if !cell.has(Header::LARGE) {
            if is_marking {
                self.marker.note_change(cell);
            }
            self.scavenger.remembered_bytes += cell.small_size();
            cell.change_flags(0, Header::NEEDS_BARRIER);
            return self.scan_small(e, cell);
        }
        let large = LargeCell::of(cell);
        large.is_remembered.set(false);
        for (index, cards) in large.cards.iter().enumerate() {
            let mut dirty = cards.take();
            while dirty != 0 {
                self.scavenger.remembered_bytes += size_of::<[u64; CARD_SLOTS]>();
                let card = index * 64 + dirty.trailing_zeros() as usize;
                if is_marking {
                    self.marker.note_dirty_card(large, card);
                }
                self.scan_card(large, card);
                self.drain_survivors(e);
                dirty &= dirty - 1;
            }
        }
    }

    #[inline(never)]
    fn drain_survivors<E: Embedder>(&mut self, e: &E) {
        while let Some(cell) = self.work.pop() {
            if cell.has(Header::LARGE) {
                self.scan_large(LargeCell::of(cell));
            } else {
                self.scan_small(e, cell);
            }
        }
    }

    #[inline(always)]
    fn scan_small<E: Embedder>(&mut self, e: &E, cell: RawCell) {
        self.holder = Some(cell);
        self.scavenger.saw_young = false;
        e.trace_cell(cell.0, self);
        if self.scavenger.saw_young {
            remember_small(cell);
        }
    }

    #[cold]
    fn scan_large(&mut self, large: LargeCell) {
        for card in 0..large.slots().len().div_ceil(CARD_SLOTS) {
            self.scan_card(large, card);
        }
    }

    fn scan_card(&mut self, large: LargeCell, card: usize) {
        self.scavenger.saw_young = false;
        self.visit_all(large.card_slots(card));
        if self.scavenger.saw_young && large.cell().is_old() {
            remember_card(large, card);
        }
    }

    /// Makes a young cell survive, and returns its address from now on.
    #[inline(never)]
    pub(crate) fn evacuate(&mut self, cell: RawCell) -> RawCell {
        let flags = cell.flags();
        if flags & (Header::FORWARDED | Header::LARGE | Header::AWAITED | self.scavenger.stamp) == 0 {
            return self.copy(cell, flags);
        }
        let survivor = if flags & Header::FORWARDED != 0 {
            cell.forwarding_address()
        } else if flags & self.scavenger.stamp != 0 {
            cell
        } else {
            self.evacuate_unusual(cell)
        };
        self.scavenger.saw_young |= !survivor.is_old();
        survivor
    }

    #[cold]
    fn evacuate_unusual(&mut self, cell: RawCell) -> RawCell {
        assert!(cell.kind.get() != 0, "a traced slot points at the freed cell {:?}", cell.0);
        if cell.has(Header::AWAITED) {
            self.weak.wake(cell);
        }
        if cell.has(Header::LARGE) {
            self.keep_large(cell);
            cell
        } else {
            self.copy(cell, cell.flags())
        }
    }

    fn keep_large(&mut self, cell: RawCell) {
        let promote = cell.has(Header::STAMPS) || self.scavenger.promote_all;
        cell.change_flags(Header::STAMPS, if promote { old_flags(cell.flags()) } else { self.scavenger.stamp });
        if !cell.has(Header::DATA) {
            self.work.push(cell);
        }
    }

    #[inline(always)]
    fn copy(&mut self, cell: RawCell, flags: u8) -> RawCell {
        let size = cell.small_size();
        let is_data = flags & Header::DATA != 0;
        let (address, new_flags) = if flags & Header::STAMPS != 0 || self.scavenger.promote_all {
            (self.spaces.allocate_old(is_data, size).unwrap_or_else(|| self.out_of_memory()), old_flags(flags))
        } else {
            if self.scavenger.top + size > self.scavenger.limit {
                self.extend_to_space(size);
            }
            self.scavenger.top += size;
            self.scavenger.saw_young = true;
            (self.scavenger.top - size, flags | self.scavenger.stamp)
        };
        // SAFETY: the destination is fresh, and both have `size` bytes.
        unsafe { copy_cell(cell.address() as *const u8, address as *mut u8, size) };
        // Cells that were made together survive together, but are met in an order that the hardware cannot follow.
        prefetch(cell.address() - PREFETCH_BYTES);
        prefetch(cell.address() + PREFETCH_BYTES);
        prefetch(address + PREFETCH_BYTES / 2);
        let copy = RawCell::at(address);
        copy.set_flags(new_flags);
        cell.forward_to(copy);
        if !is_data {
            self.work.push(copy);
        }
        copy
    }

    #[cold]
    fn extend_to_space(&mut self, size: usize) {
        self.spaces.young.close_run(self.scavenger.top);
        let run = self.spaces.young.open_run(size, &mut self.spaces.pool).unwrap_or_else(|| self.out_of_memory());
        self.scavenger.filter.add(run.start);
        (self.scavenger.top, self.scavenger.limit) = (run.start, run.end);
    }

    #[cold]
    fn out_of_memory(&self) -> ! {
        let (embedder, report) = self.scavenger.out_of_memory.expect("cells are copied only in a scavenge");
        // SAFETY: `scavenge` set both, and is still running.
        unsafe { report(embedder) }
    }
}

/// The flags of a cell as it enters an old space.
#[inline]
pub(crate) fn old_flags(flags: u8) -> u8 {
    if flags & Header::DATA != 0 { Header::OLD | Header::DATA } else { Header::OLD | Header::NEEDS_BARRIER }
}

/// Most cells are a few words, for which two overlapping moves beat a call.
///
/// # Safety
/// As for `copy_nonoverlapping`; `size` must be 16 at least.
#[inline(always)]
unsafe fn copy_cell(from: *const u8, to: *mut u8, size: usize) {
    // SAFETY: each piece lies within the `size` bytes.
    let both_ends = |piece| unsafe {
        from.copy_to_nonoverlapping(to, piece);
        from.add(size - piece).copy_to_nonoverlapping(to.add(size - piece), piece);
    };
    match size {
        ..=32 => both_ends(16),
        33..=64 => both_ends(32),
        65..=128 => both_ends(64),
        // SAFETY: the caller's promise.
        _ => unsafe { from.copy_to_nonoverlapping(to, size) },
    }
}
