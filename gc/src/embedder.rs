//! What the heap and its owner tell each other.

use crate::{CellPtr, Header, KnownFrames, Survivors, Tracer};
use std::ops::Range;
use std::time::Duration;

/// The owner of a heap, who knows what its cells hold. None of these methods may allocate a cell.
///
/// A mark-sweep is a scavenge followed by a marking, so it traces the roots and calls `sweep_weak` twice: first
/// with `is_major()` false, then with it true. Each step of a marking before it traces with `is_major()`
/// true, and verification with it false.
pub trait Embedder {
    fn trace_roots(&self, t: &mut Tracer);
    /// A small pointer cell is *plain* if all its pointers lie in one range of traced words, which only change behind
    /// the write barrier. For such a kind this gives the range, counting the header as word 0. It may reach beyond the
    /// cell's end, but must not begin there. The collector scans these cells itself, as it does large pointer cells.
    fn plain_words(kind: u8) -> Option<Range<usize>>;
    /// Visits the pointers of a small pointer cell that is not plain. It may be unreachable, but has not been dropped.
    fn trace_cell(&self, cell: CellPtr, t: &mut Tracer);
    /// Visits the old cells that the header of a small pointer cell stands for. Only marking asks.
    fn trace_header(&self, _header: &Header, _t: &mut Tracer) {}
    /// Whether a loop may walk through a cell of this kind with only a pointer to its end. Such a pointer is also
    /// one to the next cell, so where this is true, a root keeps its neighbour alive too.
    fn is_held_by_its_end(_kind: u8) -> bool {
        true
    }
    /// Names the parts of the native stack whose live words it knows. The rest is scanned conservatively.
    fn describe_frames(&self, _known: &mut KnownFrames) {}
    /// Called after weak slots and ephemerons are settled, and before dead cells are dropped.
    fn sweep_weak(&self, s: &Survivors);
    /// Under `Config::reports_cells`, [`Heap::allocate`](crate::Heap::allocate) is about to make a cell.
    fn allocating(&self, _size: usize) {}
    /// The result lives for as long as the collector has the thread.
    fn pause(&self) -> impl Sized {}
    fn collected(&self, report: &Report);
    /// The live heap exceeds its maximum. Gives the bytes by which to raise that; with none, memory has run out.
    fn grace_bytes(&self) -> usize {
        0
    }
    fn out_of_memory(&self, shortage: Shortage) -> !;
}

/// Why an allocation cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    /// The live heap exceeds `max_old_bytes`.
    Limit,
    /// The operating system refuses memory.
    System,
    /// One cell would be larger than its embedder can describe.
    CellSize,
}

#[derive(Clone, Copy, Debug)]
pub struct Config {
    /// The most that may be live in the old and large-object spaces together.
    pub max_old_bytes: usize,
    /// The most that is allocated between two scavenges.
    pub max_semi_bytes: usize,
    /// Whether the heap marks in steps, between which the program runs.
    pub incremental_marking: bool,
    /// Whether the heap may start a thread. That changes no address and no collection.
    pub helper_thread: bool,
    /// Whether cells have the same addresses in every run, as far as the operating system allows.
    pub fixed_addresses: bool,
    /// Whether the embedder is told of each cell that it asks for.
    pub reports_cells: bool,
    /// If not zero, every so many allocations collect, and dead memory is poisoned.
    pub gc_interval: u32,
    /// Checks the whole heap before and after each collection, and panics at a fault.
    pub verify: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_old_bytes: 4096 << 20,
            max_semi_bytes: 32 << 20,
            incremental_marking: true,
            helper_thread: true,
            fixed_addresses: false,
            reports_cells: false,
            gc_interval: 0,
            verify: false,
        }
    }
}

/// Where a cell starts its life. Data cells are never traced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Young,
    YoungData,
    Old,
    OldData,
}

impl Space {
    #[inline]
    pub(crate) fn is_young(self) -> bool {
        matches!(self, Self::Young | Self::YoungData)
    }

    #[inline]
    pub(crate) fn is_data(self) -> bool {
        matches!(self, Self::YoungData | Self::OldData)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Scavenge,
    /// A part of the marking for the next mark-sweep.
    MarkStep,
    MarkSweep,
}

/// Bytes in cells that no collection has yet found dead, and some running figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub young: usize,
    pub old_pointer: usize,
    pub old_data: usize,
    pub large: usize,
    /// Bytes held from the operating system, free pages included.
    pub committed: usize,
    /// The highest `total()` so far.
    pub peak: usize,
    /// Bytes ever allocated.
    pub total_allocated: u64,
}

impl Usage {
    pub fn total(&self) -> usize {
        self.young + self.old_pointer + self.old_data + self.large
    }
}

/// The work of a collection, in bytes but for the last.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    pub copied: usize,
    /// Of remembered cells and of the stack.
    pub scanned: usize,
    pub marked: usize,
    /// What the old spaces held when a marking ended.
    pub swept: usize,
    /// The cells of [`Heap::on_death`](crate::Heap::on_death) whose fate was looked up.
    pub watched_cells: usize,
}

/// One finished collection.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    pub kind: Collection,
    pub pause: Duration,
    pub effort: Effort,
    pub before: Usage,
    pub after: Usage,
}
