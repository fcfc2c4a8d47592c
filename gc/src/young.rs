//! The new space.
//!
//! Its pages are described by two lists of address ranges. A *run* is packed with valid cells; a *hole* is free.
//! The program, and then the scavenger, bump through holes and leave runs behind. The runs that exist when a
//! scavenge starts are its from-space, and those that it makes are its to-space. A pinned cell is simply a run of
//! one cell, so the rest of its page becomes holes and is used again at once.
//!
//! Nothing outside a run is ever parsed, so there are no filler cells, and a stale word that points outside the
//! runs is ignored. Runs are short, which bounds the walk that finds a cell from an interior pointer.
//!
//! No hole touches a word of the stack. A word that lasts would otherwise come to hold some cell that is made later.

use crate::cell::{RawCell, WORD, cells_of, poison};
use crate::embedder::Embedder;
use crate::pages::{PAGE_SIZE, PagePool};
use crate::stack::StackWords;
use std::ops::Range;

const RUN_SIZE: usize = 8 << 10;
const SMALLEST_USEFUL_HOLE: usize = 64;

#[derive(Default)]
pub(crate) struct YoungSpace {
    pages: Vec<usize>,
    runs: Vec<Range<usize>>,
    holes: Vec<Range<usize>>,
    /// The hole being filled, from the start of the open run.
    open: Range<usize>,
    from_space: Vec<Range<usize>>,
    /// The total of `runs`.
    bytes: usize,
}

impl YoungSpace {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn pages(&self) -> impl Iterator<Item = usize> {
        self.pages.iter().copied()
    }

    /// The bytes in the open run, were it to end at `top`.
    pub fn open_bytes(&self, top: usize) -> usize {
        top.saturating_sub(self.open.start)
    }

    /// Starts a run with room for `size` bytes at least. The previous one must be closed.
    pub fn open_run(&mut self, size: usize, pool: &mut PagePool) -> Option<Range<usize>> {
        while self.open.len() < size {
            self.open = match self.holes.pop() {
                Some(hole) => hole,
                None => {
                    let page = pool.take()?;
                    self.pages.push(page);
                    page..page + PAGE_SIZE
                }
            };
        }
        Some(self.open.start..self.open.end.min(self.open.start + size.max(RUN_SIZE)))
    }

    /// Ends the open run at `top`, which is zero if there is none. Returns its length.
    pub fn close_run(&mut self, top: usize) -> usize {
        let length = self.open_bytes(top);
        if length > 0 {
            self.runs.push(self.open.start..top);
            self.open.start = top;
            self.bytes += length;
        }
        length
    }

    pub fn cells(&self) -> impl Iterator<Item = RawCell> {
        self.runs.iter().flat_map(cells_of)
    }

    pub fn find_pinned<E: Embedder>(&self, stack: &StackWords, pinned: &mut Vec<RawCell>) {
        for run in &self.runs {
            let mut words = stack.touching(run.clone());
            let mut cells = cells_of(run);
            while let Some(&word) = words.first()
                && let Some(cell) = cells.next()
            {
                let end = cell.address() + cell.small_size();
                if word < end || word == end && E::is_held_by_its_end(cell.kind.get()) {
                    pinned.push(cell);
                    // A word equal to `end` also points at the next cell.
                    words = &words[words.partition_point(|&word| word < end)..];
                }
            }
        }
    }

    pub fn begin_scavenge(&mut self, pinned: &[RawCell]) {
        std::mem::swap(&mut self.runs, &mut self.from_space);
        self.runs.extend(pinned.iter().map(|cell| cell.address()..cell.address() + cell.small_size()));
        self.bytes = self.runs.iter().map(Range::len).sum();
    }

    /// Frees from-space. If `poisoning`, it is also kept from use until the next scavenge, so that a dangling
    /// pointer finds poison and not a new cell.
    pub fn end_scavenge(&mut self, pool: &mut PagePool, stack: &StackWords, poisoning: bool) {
        self.runs.sort_unstable_by_key(|run| run.start);
        let mut occupied = self.runs.clone();
        if poisoning {
            for evacuated in &self.from_space {
                for_each_gap(evacuated.clone(), &self.runs, |gap| {
                    // SAFETY: what lies between the surviving runs is dead or has been copied.
                    unsafe { poison(gap.clone()) };
                    occupied.push(gap);
                });
            }
            occupied.sort_unstable_by_key(|range| range.start);
        }
        self.from_space.clear();
        self.find_holes(&occupied, stack, pool);
    }

    fn find_holes(&mut self, occupied: &[Range<usize>], stack: &StackWords, pool: &mut PagePool) {
        self.open = 0..0;
        self.holes.clear();
        // Highest first, so that pages are taken again in rising order, which the prefetcher follows.
        self.pages.sort_unstable_by(|a, b| b.cmp(a));
        self.pages.retain(|&page| {
            let mut in_use = true;
            for_each_gap(page..page + PAGE_SIZE, occupied, |gap| {
                for_each_untouched(gap, stack, |hole| match hole.len() {
                    PAGE_SIZE => in_use = false,
                    SMALLEST_USEFUL_HOLE.. => self.holes.push(hole),
                    _ => {}
                });
            });
            if !in_use {
                pool.give_back(page);
            }
            in_use
        });
    }
}

/// Calls `f` with the parts of `within` that no word of the stack points into, or just past.
fn for_each_untouched(within: Range<usize>, stack: &StackWords, mut f: impl FnMut(Range<usize>)) {
    let mut start = within.start;
    for word in stack.touching(within.clone()).iter().map(|word| word & !(WORD - 1)) {
        f(start..word - WORD);
        start = word + WORD;
    }
    f(start..within.end);
}

/// Calls `f` with the parts of `within` that the sorted, disjoint ranges of `occupied` leave free.
fn for_each_gap(within: Range<usize>, occupied: &[Range<usize>], mut f: impl FnMut(Range<usize>)) {
    let first = occupied.partition_point(|range| range.end <= within.start);
    let mut start = within.start;
    for range in occupied[first..].iter().take_while(|range| range.start < within.end) {
        if start < range.start {
            f(start..range.start);
        }
        start = range.end;
    }
    if start < within.end {
        f(start..within.end);
    }
}
