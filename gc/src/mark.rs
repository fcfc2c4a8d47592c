//! Marking, all at once or in steps between which the program runs.
//!
//! Its cost is cache misses, so visiting a slot only queues the target. Targets then pass through a short queue,
//! being prefetched as they enter it and looked at as they leave.
//!
//! Steps mark only old cells, and new cells start unmarked. The last pause finds whatever the steps have missed:
//!
//! | a pointer that is | is found because |
//! | --- | --- |
//! | in a root or on the stack | those are traced again |
//! | stored in a marked cell | the barrier remembers the cell, and the next scavenge hands it back to the marker |
//! | in a young cell | that is promoted, and is reached from a root or from a remembered cell |
//! | weak, or stored with no barrier | its holder is traced again: see [`Tracer::trace_again`] |

use crate::cell::{Header, RawCell, WORD, prefetch};
use crate::embedder::Embedder;
use crate::large::{CARD_SLOTS, LargeCell};
use crate::old::Page;
use crate::stack::StackWords;
use crate::tracer::{Mode, Tracer};
use std::ops::Range;

const PREFETCH_DISTANCE: usize = 16;
/// Large arrays are visited in pieces, to bound the work list and the length of a step.
const LARGE_PIECE_SLOTS: usize = 1024;

/// Young cells count as marked: in the last pause they are all pinned.
#[inline]
pub(crate) fn is_marked(cell: RawCell) -> bool {
    if cell.has(Header::LARGE) {
        LargeCell::of(cell).is_marked.get()
    } else {
        !cell.is_old() || Page::of(cell).is_marked(cell.address())
    }
}

/// The work that a marking has left. All its cells are old, so scavenges do not disturb it.
#[derive(Default)]
pub(crate) struct Marker {
    /// Cells that have been reached, and not yet looked at.
    reached: Vec<RawCell>,
    /// Marked cells that have been stored into.
    changed: Vec<RawCell>,
    /// The slots of marked large cells that are still to be visited.
    pieces: Vec<(LargeCell, Range<usize>)>,
    for_last_pause: Vec<RawCell>,
    /// The cell being traced has asked to be among those.
    pub holder_is_unguarded: bool,
}

impl Marker {
    /// The program has stored into this small old cell.
    pub fn note_change(&mut self, cell: RawCell) {
        if is_marked(cell) {
            self.changed.push(cell);
        }
    }

    pub fn note_dirty_card(&mut self, large: LargeCell, card: usize) {
        if large.is_marked.get() {
            self.pieces.push((large, card * CARD_SLOTS..large.slots().len().min((card + 1) * CARD_SLOTS)));
        }
    }
}

impl Tracer {
    /// A scavenge must come just before, since all young cells count as roots.
    pub(crate) fn start_round<E: Embedder>(&mut self, e: &E, stack: &StackWords) {
        self.mode = Mode::MarkStep;
        self.visit_roots(e, stack);
        let young: Vec<_> = self.spaces.young.cells().chain(self.spaces.large.young_cells()).collect();
        for cell in young.into_iter().filter(|cell| !cell.has(Header::DATA)) {
            match cell.has(Header::LARGE) {
                true => self.visit_all(LargeCell::of(cell).slots()),
                false => e.trace_cell(cell.0, self),
            }
        }
        self.marker.holder_is_unguarded = false;
        self.put_work_aside();
    }

    fn visit_roots<E: Embedder>(&mut self, e: &E, stack: &StackWords) {
        self.spaces.large.find_old_roots(stack, &mut self.work);
        self.spaces.old_pointer.find_roots::<E>(stack, &mut self.work);
        self.spaces.old_data.find_roots::<E>(stack, &mut self.work);
        e.trace_roots(self);
    }

    /// Traces about `budget` bytes. Returns whether there is nothing left for another step.
    pub(crate) fn mark_step<E: Embedder>(&mut self, e: &E, budget: usize) -> bool {
        self.mode = Mode::MarkStep;
        let is_done = self.drain_marks(e, budget);
        self.put_work_aside();
        is_done
    }

    fn put_work_aside(&mut self) {
        self.marker.reached.extend(self.work.drain(..).filter(|cell| cell.is_old()));
    }

    /// Forgets what the steps have marked, some of which may have died since.
    pub(crate) fn abandon_marking(&mut self) {
        self.marker = Marker::default();
        self.spaces.old_pointer.clear_marks();
        self.spaces.old_data.clear_marks();
        self.spaces.large.clear_marks();
    }

    /// Marks all that is reachable and not yet marked. A scavenge that promoted all it could must come just before.
    pub(crate) fn finish_marking<E: Embedder>(&mut self, e: &E, stack: &StackWords) {
        self.mode = Mode::Mark;
        self.holder = None;
        let Marker { changed, for_last_pause, .. } = &mut self.marker;
        changed.append(for_last_pause);
        changed.extend(self.scavenger.pinned.drain(..).filter(|cell| !cell.has(Header::DATA)));
        self.visit_roots(e, stack);
        self.finish(e, |tracer, e| _ = tracer.drain_marks(e, usize::MAX));
        self.marker = Marker::default();
    }

    pub(crate) fn sweep(&mut self) {
        let spaces = &mut self.spaces;
        spaces.old_pointer.begin_sweep(&mut spaces.pool, spaces.poisoning);
        spaces.old_data.begin_sweep(&mut spaces.pool, spaces.poisoning);
        spaces.large.sweep_old(spaces.poisoning);
    }

    /// Returns whether it has run out of work before `budget`.
    fn drain_marks<E: Embedder>(&mut self, e: &E, budget: usize) -> bool {
        let mut traced = 0;
        while traced < budget {
            if self.work.len() >= PREFETCH_DISTANCE {
                traced += self.drain_work(e, budget - traced);
            } else if let Some(cell) = self.marker.reached.pop() {
                self.work.push(cell);
            } else if let Some(cell) = self.marker.changed.pop() {
                traced += self.trace_marked(e, cell);
            } else if let Some((large, slots)) = self.marker.pieces.pop() {
                let end = slots.end.min(slots.start + LARGE_PIECE_SLOTS);
                self.marker.pieces.extend((end < slots.end).then_some((large, end..slots.end)));
                self.visit_all(&large.slots()[slots.start.min(end)..end]);
                traced += end.saturating_sub(slots.start) * WORD;
            } else if self.work.is_empty() {
                return true;
            } else {
                traced += self.drain_work(e, budget - traced);
            }
        }
        false
    }

    /// Returns the bytes that it has traced.
    #[inline(never)]
    fn drain_work<E: Embedder>(&mut self, e: &E, budget: usize) -> usize {
        let mut queue = [None; PREFETCH_DISTANCE];
        let mut entered = 0;
        let mut left = 0;
        let mut traced = 0;
        loop {
            while entered - left < PREFETCH_DISTANCE
                && traced < budget
                && let Some(cell) = self.work.pop()
            {
                prefetch(cell.address());
                queue[entered % PREFETCH_DISTANCE] = Some(cell);
                entered += 1;
            }
            let Some(cell) = queue[left % PREFETCH_DISTANCE].take() else { return traced };
            left += 1;
            let flags = cell.flags();
            let is_new = if flags & (Header::OLD | Header::LARGE | Header::AWAITED) == Header::OLD {
                Page::of(cell).mark(cell.address())
            } else {
                self.mark_unusual(cell)
            };
            traced += if is_new && flags & Header::DATA == 0 { self.trace_marked(e, cell) } else { WORD };
        }
    }

    /// Returns the cell's size.
    #[inline(always)]
    fn trace_marked<E: Embedder>(&mut self, e: &E, cell: RawCell) -> usize {
        e.trace_cell(cell.0, self);
        if std::mem::take(&mut self.marker.holder_is_unguarded) {
            self.marker.for_last_pause.push(cell);
        }
        cell.small_size()
    }

    /// Returns whether `cell` is small and newly marked.
    #[cold]
    fn mark_unusual(&mut self, cell: RawCell) -> bool {
        assert!(cell.kind.get() != 0, "a traced slot points at the freed cell {:?}", cell.0);
        if cell.has(Header::AWAITED) {
            self.weak.wake(cell);
        }
        if !cell.is_old() || !cell.has(Header::LARGE) {
            return cell.is_old() && Page::of(cell).mark(cell.address());
        }
        let large = LargeCell::of(cell);
        if !large.is_marked.replace(true) && !cell.has(Header::DATA) {
            self.marker.pieces.push((large, 0..large.slots().len()));
        }
        false
    }
}
