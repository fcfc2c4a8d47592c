//! The visitor that the embedder's tracing code calls.

use crate::barrier::RememberedSet;
use crate::cell::{CellPtr, Header, RawCell};
use crate::embedder::Embedder;
use crate::large::LargeSpace;
use crate::mark::{Marker, is_marked};
use crate::old::OldSpace;
use crate::pages::PagePool;
use crate::scavenge::Scavenger;
use crate::weak::WeakLists;
use crate::young::YoungSpace;
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Scavenge,
    /// The program will run again before this marking ends.
    MarkStep,
    Mark,
    Verify,
}

/// The memory of a heap.
pub(crate) struct Spaces {
    pub young: YoungSpace,
    pub old_pointer: OldSpace,
    pub old_data: OldSpace,
    pub large: LargeSpace,
    pub pool: PagePool,
    /// Whether dead memory is overwritten.
    pub poisoning: bool,
}

impl Spaces {
    /// Returns `None` if the operating system refuses memory.
    #[inline]
    pub fn allocate_old(&mut self, is_data: bool, size: usize) -> Option<usize> {
        if is_data { &mut self.old_data } else { &mut self.old_pointer }.allocate(size, &mut self.pool)
    }

    /// What counts against `max_old_bytes`.
    pub fn old_bytes(&self) -> usize {
        self.old_pointer.taken_bytes() + self.old_data.taken_bytes() + self.large.bytes()
    }
}

/// Scavenges, marks or verifies the slots that it is shown.
///
/// It is one concrete type, so that tracing code is compiled once. It owns the spaces, so that copying a cell
/// reaches them without an indirection.
pub struct Tracer {
    pub(crate) mode: Mode,
    /// In a scavenge, survivors not yet traced. Otherwise, the targets of visited slots, not yet looked at.
    pub(crate) work: Vec<RawCell>,
    /// The cell being traced in a scavenge.
    pub(crate) holder: Option<RawCell>,
    pub(crate) scavenger: Scavenger,
    pub(crate) marker: Marker,
    pub(crate) weak: WeakLists,
    pub(crate) spaces: Spaces,
}

impl Tracer {
    pub(crate) fn new(remembered: &RememberedSet, poisoning: bool) -> Self {
        let spaces = Spaces {
            young: YoungSpace::default(),
            old_pointer: OldSpace::new(remembered),
            old_data: OldSpace::new(remembered),
            large: LargeSpace::new(remembered),
            pool: PagePool::default(),
            poisoning,
        };
        let scavenger = Scavenger::new();
        let marker = Marker::default();
        let weak = WeakLists::default();
        Self { mode: Mode::Scavenge, work: Vec::new(), holder: None, scavenger, marker, weak, spaces }
    }

    /// Keeps the slot's target alive, and updates the slot at once if the target moves. The slot may lie outside
    /// the heap, and may be visited more than once.
    #[inline(always)]
    pub fn visit(&mut self, slot: &Cell<u64>) {
        let Some(target) = RawCell::from_word(slot.get()) else { return };
        if self.mode != Mode::Scavenge {
            self.work.push(target);
        } else if self.scavenger.filter.may_hold(target.address()) && !target.has(Header::OLD) {
            slot.set(self.evacuate(target).to_word());
        }
    }

    #[inline]
    pub fn visit_all(&mut self, slots: &[Cell<u64>]) {
        for slot in slots {
            self.visit(slot);
        }
    }

    /// Keeps alive a cell that is known to be old.
    #[inline]
    pub fn visit_old(&mut self, cell: CellPtr) {
        match self.mode {
            Mode::Scavenge => debug_assert!(RawCell(cell).is_old()),
            // Such cells are few and shared, so they are mostly in the cache and marked already.
            Mode::Mark | Mode::MarkStep if is_marked(RawCell(cell)) => {}
            _ => self.work.push(RawCell(cell)),
        }
    }

    /// Whether old cells that are not visited will die.
    #[inline]
    pub fn is_major(&self) -> bool {
        matches!(self.mode, Mode::Mark | Mode::MarkStep)
    }

    /// Says that the cell being traced can come to point at old cells without a write barrier.
    #[inline]
    pub fn trace_again(&mut self) {
        self.marker.holder_is_unguarded = self.mode == Mode::MarkStep;
    }

    /// Traces until nothing more is reachable, through ephemerons too, and then settles the weak slots.
    pub(crate) fn finish<E: Embedder>(&mut self, e: &E, drain: fn(&mut Self, &E)) {
        drain(self, e);
        while self.trace_ephemerons() {
            drain(self, e);
        }
        self.settle_weak_slots();
    }
}
