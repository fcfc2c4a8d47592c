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
//!
//! A step follows an ephemeron whose key is marked already. A round ends with a second look at the others.

use crate::cell::{Header, MIN_CELL_SIZE, RawCell, WORD, is_pointer};
use crate::embedder::Embedder;
use crate::large::{CARD_SLOTS, LargeCell};
use crate::old::{Page, mark_address};
use crate::prefetch::{QUEUE_LENGTH, Queue, prefetch, prefetch_cell, push_wanted};
use crate::stack::StackWords;
use crate::tracer::{Mode, Spaces, Tracer};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ops::Range;

/// What a step counts for an ephemeron, which lies outside its holder.
const EPHEMERON_BYTES: usize = 4 * WORD;
/// Large arrays are visited in pieces, to bound the work list and the length of a step.
const LARGE_PIECE_SLOTS: usize = 1024;

impl Spaces {
    /// Young cells count as marked: in the last pause they are all pinned. It seldom has to look at the cell.
    #[inline(always)]
    pub(crate) fn is_marked(&self, cell: RawCell) -> bool {
        if self.filter.may_hold(cell.address()) || LargeCell::may_be(cell) {
            return is_marked_by_its_header(cell);
        }
        Page::of(cell).is_marked(cell)
    }
}

#[cold]
fn is_marked_by_its_header(cell: RawCell) -> bool {
    match cell.has(Header::LARGE) {
        _ if !cell.is_old() => true,
        true => LargeCell::of(cell).is_marked.get(),
        false => Page::of(cell).is_marked(cell),
    }
}

/// What the embedder has said of the cell that it is tracing.
#[derive(Default)]
pub(crate) struct Holder {
    pub is_unguarded: bool,
    /// The key of one of its ephemerons is not marked yet.
    pub awaits_keys: bool,
    pub ephemerons: usize,
}

/// The last tag that was seen, of those that share a place.
pub(crate) struct RecentTags([Option<u32>; 256]);

impl Default for RecentTags {
    fn default() -> Self {
        Self([None; _])
    }
}

impl RecentTags {
    #[inline(always)]
    pub fn insert(&mut self, tag: u32) -> bool {
        self.0[tag as usize % self.0.len()].replace(tag) != Some(tag)
    }
}

/// The last target that was queued in this pause, of those that share a place. Most pointers are to a few cells, such as
/// the empty array, and would leave little room in the queue for those that have to be fetched.
struct RecentTargets([Cell<u64>; 256]);

impl Default for RecentTargets {
    fn default() -> Self {
        Self([const { Cell::new(0) }; _])
    }
}

impl RecentTargets {
    /// Whether `word` is a pointer, and not among them.
    #[inline(always)]
    fn insert(&self, word: u64) -> bool {
        let target = std::hint::select_unpredictable(is_pointer(word), word, 0);
        let place = &self.0[target as usize / MIN_CELL_SIZE % self.0.len()];
        (place.replace(target) != target) & (target != 0)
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
    /// Marked cells that the last pause must trace again. One that has changed is here more than once.
    for_last_pause: Vec<RawCell>,
    /// Marked cells with an ephemeron whose key was not, and whether this round has yet to look at them again.
    awaiting_keys: Vec<RawCell>,
    owes_second_look: bool,
    /// In small pointer cells, and in small data cells.
    marked_bytes: [usize; 2],
    /// Since the last pause.
    pub traced_bytes: usize,
    pub holder: Holder,
    pub tags: RecentTags,
    targets: RecentTargets,
}

impl Marker {
    /// The program has stored into this small old cell.
    #[inline]
    pub fn note_change(&mut self, cell: RawCell) {
        if Page::of(cell).is_marked(cell) {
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
            self.visit_contents(e, cell);
        }
        self.marker.owes_second_look = true;
        self.put_work_aside();
    }

    fn visit_roots<E: Embedder>(&mut self, e: &E, stack: &StackWords) {
        self.spaces.close_old_runs();
        self.spaces.large.find_old_roots(stack, &mut self.work);
        self.spaces.old_pointer.find_roots::<E>(stack, &mut self.work);
        self.spaces.old_data.find_roots::<E>(stack, &mut self.work);
        e.trace_roots(self);
    }

    /// Traces about `budget` bytes. Returns whether there is nothing left for another step.
    pub(crate) fn mark_step<E: Embedder>(&mut self, e: &E, budget: usize) -> bool {
        self.mode = Mode::MarkStep;
        let mut is_done = self.drain_marks(e, budget);
        if is_done && std::mem::take(&mut self.marker.owes_second_look) {
            self.marker.changed.append(without_repeats(&mut self.marker.awaiting_keys));
            is_done = self.drain_marks(e, budget);
        }
        self.put_work_aside();
        is_done
    }

    fn put_work_aside(&mut self) {
        let is_old = |cell: &RawCell| !self.spaces.filter.may_hold(cell.address()) || cell.is_old();
        self.marker.reached.extend(self.work.drain(..).filter(is_old));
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
        changed.append(without_repeats(for_last_pause));
        changed.extend(self.scavenger.pinned.drain(..).filter(|cell| !cell.has(Header::DATA)));
        self.visit_roots(e, stack);
        self.finish(e, |tracer, e| _ = tracer.drain_marks(e, usize::MAX));
    }

    pub(crate) fn sweep(&mut self) {
        let [pointer_bytes, data_bytes] = std::mem::take(&mut self.marker).marked_bytes;
        let spaces = &mut self.spaces;
        spaces.old_pointer.begin_sweep(pointer_bytes, &mut spaces.pool, spaces.poisoning);
        spaces.old_data.begin_sweep(data_bytes, &mut spaces.pool, spaces.poisoning);
        spaces.large.sweep_old(spaces.poisoning);
    }

    /// Returns whether it has run out of work before `budget`.
    fn drain_marks<E: Embedder>(&mut self, e: &E, budget: usize) -> bool {
        // Since the last time, a young cell's address may have become an old cell's.
        self.marker.targets = RecentTargets::default();
        let mut traced = 0;
        while traced < budget {
            if self.work.len() >= QUEUE_LENGTH {
                traced += self.drain_work(e, budget - traced);
            } else if let Some(cell) = self.marker.reached.pop() {
                self.work.push(cell);
            } else if let Some(cell) = self.marker.changed.pop() {
                if let Some(ahead) = self.marker.changed.iter().nth_back(QUEUE_LENGTH) {
                    prefetch_cell(ahead.address());
                }
                traced += self.trace_marked(e, cell);
            } else if let Some((large, slots)) = self.marker.pieces.pop() {
                let end = slots.end.min(slots.start + LARGE_PIECE_SLOTS);
                self.marker.pieces.extend((end < slots.end).then_some((large, end..slots.end)));
                self.reach_all(&large.slots()[slots.start.min(end)..end]);
                traced += end.saturating_sub(slots.start) * WORD;
            } else if self.work.is_empty() {
                break;
            } else {
                traced += self.drain_work(e, budget - traced);
            }
        }
        self.marker.traced_bytes += traced;
        traced < budget
    }

    /// Returns the bytes that it has traced.
    #[inline(never)]
    fn drain_work<E: Embedder>(&mut self, e: &E, budget: usize) -> usize {
        let mut room = Queue::ROOM;
        let mut queue = Queue::new(&mut room);
        let mut traced = 0;
        loop {
            while queue.has_room()
                && traced < budget
                && let Some(cell) = self.work.pop()
            {
                prefetch_cell(cell.address());
                prefetch(mark_address(cell.address()));
                queue.push(cell);
            }
            let Some(cell) = queue.pop() else { return traced };
            let flags = cell.flags();
            let is_small_and_old = flags & (Header::OLD | Header::LARGE | Header::AWAITED) == Header::OLD;
            traced += WORD;
            if !is_small_and_old && !self.reach_unusual(cell) || Page::of(cell).is_marked(cell) {
                continue;
            }
            Page::of(cell).mark(cell);
            if flags & Header::DATA != 0 {
                self.marker.marked_bytes[1] += cell.small_size();
            } else {
                self.marker.marked_bytes[0] += cell.small_size();
                traced += self.trace_marked(e, cell);
            }
        }
    }

    /// `visit_all`, for marking alone.
    #[inline(always)]
    fn reach_all(&mut self, slots: &[Cell<u64>]) {
        let targets = &self.marker.targets;
        push_wanted(&mut self.work, slots, |slot| {
            // SAFETY: a cell is one word, and any word will do for one that may be uninitialized.
            (unsafe { std::mem::transmute::<u64, MaybeUninit<RawCell>>(slot.get()) }, targets.insert(slot.get()))
        });
    }

    /// Returns the bytes that it has traced.
    #[inline(always)]
    fn trace_marked<E: Embedder>(&mut self, e: &E, cell: RawCell) -> usize {
        e.trace_header(&cell, self);
        let Some(slots) = cell.plain_slots::<E>() else { return self.trace_irregular(e, cell) };
        self.reach_all(slots);
        size_of_val(slots)
    }

    #[inline(never)]
    fn trace_irregular<E: Embedder>(&mut self, e: &E, cell: RawCell) -> usize {
        self.marker.holder = Holder::default();
        e.trace_cell(cell.0, self);
        let Marker { holder, for_last_pause, awaiting_keys, .. } = &mut self.marker;
        if self.mode == Mode::MarkStep {
            for_last_pause.extend(holder.is_unguarded.then_some(cell));
            awaiting_keys.extend(holder.awaits_keys.then_some(cell));
        }
        cell.small_size() + holder.ephemerons * EPHEMERON_BYTES
    }

    /// Returns whether `cell` is small and old, and so still has to be marked.
    #[cold]
    fn reach_unusual(&mut self, cell: RawCell) -> bool {
        assert!(cell.kind.get() != 0, "a traced slot points at the freed cell {:?}", cell.0);
        if cell.has(Header::AWAITED) {
            self.weak.wake(cell);
        }
        if !cell.is_old() || !cell.has(Header::LARGE) {
            return cell.is_old();
        }
        let large = LargeCell::of(cell);
        if !large.is_marked.replace(true) && !cell.has(Header::DATA) {
            self.marker.pieces.push((large, 0..large.slots().len()));
        }
        false
    }
}

/// Keeps the first of each, so that the order does not depend on addresses.
fn without_repeats(cells: &mut Vec<RawCell>) -> &mut Vec<RawCell> {
    let mut seen = FxHashSet::with_capacity_and_hasher(cells.len(), FxBuildHasher);
    cells.retain(|&cell| seen.insert(cell));
    cells
}
