//! The visitor that the embedder's tracing code calls.

use crate::barrier::RememberedSet;
use crate::cell::{CellPtr, Header, RawCell};
use crate::embedder::{Config, Embedder};
use crate::large::{LargeCell, LargeSpace};
use crate::mapping::Mapper;
use crate::mark::Marker;
use crate::old::OldSpace;
use crate::pages::PagePool;
use crate::scavenge::Scavenger;
use crate::weak::WeakLists;
use crate::young::YoungSpace;
use crate::young_filter::YoungFilter;
use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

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
    pub filter: YoungFilter,
    /// Whether dead memory is overwritten.
    pub poisoning: bool,
}

impl Spaces {
    /// Returns `None` if the operating system refuses memory.
    #[inline(always)]
    pub fn allocate_old(&mut self, is_data: bool, size: usize) -> Option<usize> {
        if is_data { &mut self.old_data } else { &mut self.old_pointer }.allocate(size, &mut self.pool)
    }

    /// Likewise. See [`YoungSpace::open_run`].
    pub fn open_young_run(&mut self, size: usize) -> Option<Range<usize>> {
        self.young.open_run(size, &mut self.pool).inspect(|run| self.filter.add(run.start))
    }

    /// Call before looking for old cells by their addresses.
    pub fn close_old_runs(&mut self) {
        self.old_pointer.close_runs();
        self.old_data.close_runs();
    }

    /// What counts against `max_old_bytes`.
    pub fn old_bytes(&self) -> usize {
        self.old_pointer.bytes() + self.old_data.bytes() + self.large.bytes()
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
    pub(crate) remembered: Rc<RememberedSet>,
}

impl Tracer {
    pub(crate) fn new(remembered: &Rc<RememberedSet>, config: &Config) -> Self {
        let spaces = Spaces {
            young: YoungSpace::default(),
            old_pointer: OldSpace::new(remembered),
            old_data: OldSpace::new(remembered),
            large: LargeSpace::new(remembered, Mapper::new(config.fixed_addresses)),
            pool: PagePool::new(config),
            filter: YoungFilter::new(),
            poisoning: config.gc_interval != 0,
        };
        let scavenger = Scavenger::new();
        let marker = Marker::default();
        let weak = WeakLists::default();
        let remembered = remembered.clone();
        Self { mode: Mode::Scavenge, work: Vec::new(), holder: None, scavenger, marker, weak, spaces, remembered }
    }

    /// Keeps the slot's target alive, and updates the slot at once if the target moves. The slot may lie outside
    /// the heap, and may be visited more than once.
    #[inline(always)]
    pub fn visit(&mut self, slot: &Cell<u64>) {
        let Some(target) = RawCell::from_word(slot.get()) else { return };
        if self.mode != Mode::Scavenge {
            self.work.push(target);
        } else if self.spaces.filter.may_hold(target.address()) && !target.has(Header::OLD) {
            slot.set(self.evacuate(target).to_word());
        }
    }

    #[inline]
    pub fn visit_all(&mut self, slots: &[Cell<u64>]) {
        for slot in slots {
            self.visit(slot);
        }
    }

    /// Visits the pointers of any pointer cell, where speed does not matter.
    pub(crate) fn visit_contents<E: Embedder>(&mut self, e: &E, cell: RawCell) {
        if cell.has(Header::LARGE) {
            return self.visit_all(LargeCell::of(cell).slots());
        }
        if self.is_major() {
            e.trace_header(&cell, self);
        }
        match cell.plain_slots::<E>() {
            Some(slots) => self.visit_all(slots),
            None => e.trace_cell(cell.0, self),
        }
    }

    /// Keeps alive a cell that is known to be old.
    #[inline]
    pub fn visit_old(&mut self, cell: CellPtr) {
        match self.mode {
            Mode::Scavenge => debug_assert!(RawCell(cell).is_old()),
            // Such cells are shared, so most are marked already.
            Mode::Mark | Mode::MarkStep if self.spaces.is_marked(RawCell(cell)) => {}
            _ => self.work.push(RawCell(cell)),
        }
    }

    /// Whether old cells that are not visited will die.
    #[inline]
    pub fn is_major(&self) -> bool {
        matches!(self.mode, Mode::Mark | Mode::MarkStep)
    }

    /// Whether this marking has yet to see `tag`, for work that need be done only once. It may say so again.
    #[inline(always)]
    pub fn is_new_tag(&mut self, tag: u32) -> bool {
        self.marker.tags.insert(tag)
    }

    /// Says that the cell being traced can come to point at old cells without a write barrier.
    #[inline]
    pub fn trace_again(&mut self) {
        self.marker.holder.is_unguarded = true;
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
