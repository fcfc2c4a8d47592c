//! The scavenger: a copy of the young cells that are reachable from the roots and the remembered set.
//!
//! The new space is larger than the nearer caches, so the first look at a survivor is a miss. A plain cell is therefore
//! scanned as soon as it is copied, and its slots that may hold young cells become *edges*. An edge waits in a short
//! queue while its target is fetched. The order is nearly depth-first, which keeps a cell near those that it holds.
//!
//! The slots that the embedder shows to [`Tracer::visit`] may not last, so those are updated at once.

use crate::barrier::remember_card;
use crate::bits::set_bits;
use crate::cell::{Header, NOT_POINTER_MASK, RawCell};
use crate::embedder::{Embedder, Shortage};
use crate::large::{CARD_SLOTS, LargeCell};
use crate::prefetch::{QUEUE_LENGTH, Queue, prefetch, prefetch_cell, prefetch_rest, prefetching, push_wanted};
use crate::stack::StackWords;
use crate::tracer::{Mode, Tracer};
use std::cell::Cell;
use std::mem::MaybeUninit;

const WRITE_AHEAD_BYTES: usize = 512;
/// Enough to keep the queue full, and so few that their holders are still in the cache.
const EDGES_AT_ONCE: usize = 128;

/// A slot of a cell that does not move again in this scavenge.
#[derive(Clone, Copy)]
struct Edge {
    slot: *const Cell<u64>,
    /// The cell, if it is old.
    old_holder: Option<RawCell>,
}

impl Edge {
    #[inline(always)]
    fn slot(&self) -> &Cell<u64> {
        // SAFETY: no edge outlives its scavenge.
        unsafe { &*self.slot }
    }
}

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
    edges: Vec<Edge>,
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
            edges: Vec::new(),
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
    pub(crate) fn scavenge<E: Embedder>(&mut self, e: &E, stack: &StackWords, promote_all: bool) {
        unsafe fn out_of_memory<E: Embedder>(e: *const ()) -> ! {
            // SAFETY: the pointer is the argument of the running `scavenge`.
            unsafe { &*e.cast::<E>() }.out_of_memory(Shortage::System)
        }
        self.mode = Mode::Scavenge;
        self.scavenger.stamp ^= Header::STAMPS;
        self.scavenger.promote_all = promote_all;
        self.scavenger.remembered_bytes = 0;
        self.scavenger.out_of_memory = Some((std::ptr::from_ref(e).cast(), out_of_memory::<E>));

        let is_marking = self.remembered.is_marking.get();
        let mut remembered = self.remembered.cells.replace(std::mem::take(&mut self.scavenger.spare_list));
        self.pin::<E>(stack);
        self.holder = None;
        e.trace_roots(self);
        for (index, &cell) in prefetching(&remembered, |cell| cell.address()).enumerate() {
            // By now that one's header has come.
            remembered
                .get(index + QUEUE_LENGTH / 2)
                .inspect(|ahead| prefetch_rest(ahead.address(), ahead.small_size()));
            self.scan_remembered(e, cell, is_marking);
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
        spaces.filter.reset(spaces.young.pages().chain(spaces.large.young_cells().map(RawCell::address)));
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
            for bit in set_bits(cards.take()) {
                self.scavenger.remembered_bytes += size_of::<[u64; CARD_SLOTS]>();
                let card = index * 64 + bit;
                if is_marking {
                    self.marker.note_dirty_card(large, card);
                }
                self.scan_slots::<E>(cell, large.card_slots(card));
            }
        }
    }

    #[inline(never)]
    fn drain_survivors<E: Embedder>(&mut self, e: &E) {
        while !self.work.is_empty() || !self.scavenger.edges.is_empty() {
            while let Some(cell) = self.work.pop() {
                if cell.has(Header::LARGE) {
                    LargeCell::of(cell).slots().chunks(CARD_SLOTS).for_each(|slots| self.scan_slots::<E>(cell, slots));
                } else {
                    self.scan_small(e, cell);
                }
            }
            self.follow_edges::<E>();
        }
    }

    #[inline(always)]
    fn scan_small<E: Embedder>(&mut self, e: &E, cell: RawCell) {
        if let Some(slots) = cell.plain_slots::<E>() {
            return self.scan_slots::<E>(cell, slots);
        }
        self.holder = Some(cell);
        self.scavenger.saw_young = false;
        e.trace_cell(cell.0, self);
        if self.scavenger.saw_young {
            self.remembered.add_small(cell);
        }
    }

    #[inline(always)]
    fn scan_slots<E: Embedder>(&mut self, holder: RawCell, slots: &[Cell<u64>]) {
        self.add_edges(slots, holder.is_old().then_some(holder));
        if self.scavenger.edges.len() >= EDGES_AT_ONCE {
            self.follow_edges::<E>();
        }
    }

    #[inline(always)]
    fn add_edges(&mut self, slots: &[Cell<u64>], old_holder: Option<RawCell>) {
        let filter = &self.spaces.filter;
        push_wanted(&mut self.scavenger.edges, slots, |slot| {
            let may_be_young = (slot.get() & NOT_POINTER_MASK == 0) & filter.may_hold(slot.get() as usize);
            (MaybeUninit::new(Edge { slot, old_holder }), may_be_young)
        });
    }

    /// Leaves no edge. The survivors that are not plain wait in `work`.
    #[inline(never)]
    fn follow_edges<E: Embedder>(&mut self) {
        let mut room = Queue::ROOM;
        let mut queue = Queue::new(&mut room);
        loop {
            while queue.has_room()
                && let Some(edge) = self.scavenger.edges.pop()
            {
                prefetch_cell(edge.slot().get() as usize);
                queue.push(edge);
            }
            let Some(edge) = queue.pop() else { return };
            let Some(target) = RawCell::from_word(edge.slot().get()) else { continue };
            let (survivor, is_young) = if self.is_ordinary(target) {
                self.copy_and_scan::<E>(target, edge.old_holder.is_some())
            } else {
                let survivor = self.settle(target);
                (survivor, self.spaces.filter.may_hold(survivor.address()) && !survivor.is_old())
            };
            edge.slot().set(survivor.to_word());
            if is_young && let Some(holder) = edge.old_holder {
                self.remember(holder, edge.slot());
            }
        }
    }

    /// Returns the copy, and whether that is young.
    #[inline(always)]
    fn copy_and_scan<E: Embedder>(&mut self, cell: RawCell, is_held_by_old: bool) -> (RawCell, bool) {
        let flags = cell.flags();
        let is_data = flags & Header::DATA != 0;
        // A data cell brings nothing else along, and left young it would have its holder scanned again.
        let promote = self.is_ripe(cell) || is_held_by_old && is_data;
        let copy = self.copy(cell, promote);
        if !is_data {
            match copy.plain_slots::<E>() {
                Some(slots) => self.add_edges(slots, promote.then_some(copy)),
                None => self.work.push(copy),
            }
        }
        (copy, !promote)
    }

    #[inline(never)]
    fn remember(&mut self, holder: RawCell, slot: &Cell<u64>) {
        if holder.has(Header::LARGE) {
            let large = LargeCell::of(holder);
            remember_card(large, large.index_of(slot.as_ptr()) / CARD_SLOTS);
        } else {
            self.remembered.add_small(holder);
        }
    }

    /// Makes a young cell survive, and returns its address from now on.
    #[inline(never)]
    pub(crate) fn evacuate(&mut self, cell: RawCell) -> RawCell {
        let survivor = if self.is_ordinary(cell) { self.copy_for_later(cell) } else { self.settle(cell) };
        self.scavenger.saw_young |= !survivor.is_old();
        survivor
    }

    /// Whether the cell needs only to be copied.
    #[inline(always)]
    fn is_ordinary(&self, cell: RawCell) -> bool {
        !cell.has(Header::OLD | Header::FORWARDED | Header::LARGE | Header::AWAITED | self.scavenger.stamp)
    }

    /// Whether a survivor is to be promoted.
    #[inline(always)]
    fn is_ripe(&self, cell: RawCell) -> bool {
        cell.has(Header::STAMPS) | self.scavenger.promote_all
    }

    /// The address from now on of a cell that is not ordinary.
    #[inline(always)]
    fn settle(&mut self, cell: RawCell) -> RawCell {
        if cell.has(Header::FORWARDED) {
            cell.forwarding_address()
        } else if cell.has(Header::OLD | self.scavenger.stamp) {
            cell
        } else {
            self.evacuate_unusual(cell)
        }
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
            self.copy_for_later(cell)
        }
    }

    fn keep_large(&mut self, cell: RawCell) {
        let promote = self.is_ripe(cell);
        cell.change_flags(Header::STAMPS, if promote { old_flags(cell.flags()) } else { self.scavenger.stamp });
        if !cell.has(Header::DATA) {
            self.work.push(cell);
        }
    }

    #[inline(always)]
    fn copy_for_later(&mut self, cell: RawCell) -> RawCell {
        let copy = self.copy(cell, self.is_ripe(cell));
        if !copy.has(Header::DATA) {
            self.work.push(copy);
        }
        copy
    }

    #[inline(always)]
    fn copy(&mut self, cell: RawCell, promote: bool) -> RawCell {
        let size = cell.small_size();
        let flags = cell.flags();
        let (address, new_flags) = if promote {
            let is_data = flags & Header::DATA != 0;
            (self.spaces.allocate_old(is_data, size).unwrap_or_else(|| self.out_of_memory()), old_flags(flags))
        } else {
            if self.scavenger.top + size > self.scavenger.limit {
                self.extend_to_space(size);
            }
            self.scavenger.top += size;
            (self.scavenger.top - size, flags | self.scavenger.stamp)
        };
        // SAFETY: the destination is fresh, and both have `size` bytes.
        unsafe { copy_cell(cell.address() as *const u8, address as *mut u8, size) };
        prefetch(address + WRITE_AHEAD_BYTES);
        let copy = RawCell::at(address);
        copy.set_flags(new_flags);
        cell.forward_to(copy);
        copy
    }

    #[cold]
    fn extend_to_space(&mut self, size: usize) {
        self.spaces.young.close_run(self.scavenger.top);
        let run = self.spaces.open_young_run(size).unwrap_or_else(|| self.out_of_memory());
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
