//! The old pointer and old data spaces.
//!
//! Cells of all sizes lie side by side, so an object stays next to its properties and its elements. A page begins with
//! two sets of [`Extents`]: the cells that the marking under way has found, and the memory that is in use. An extent in
//! use is packed with valid cells. It is a cell that the last marking found, or a short *run* of cells made since.
//!
//! Sweeping is lazy and touches no cell: a *cursor* finds the next gap in the bitmap and bumps through it. It passes
//! the gaps that are too small, which then wait for the next marking. So that a long cell does not waste what short
//! ones could fill, each *band* of sizes has a cursor and pages of its own. No invariant depends on the bands.

use crate::barrier::RememberedSet;
use crate::cell::{RawCell, WORD, cells_of, poison};
use crate::embedder::Embedder;
use crate::extents::Extents;
use crate::pages::{PAGE_SIZE, PagePool};
use crate::stack::StackWords;
use std::ops::{Deref, Range};
use std::ptr::NonNull;

/// The longest cell of each band but the last.
const BAND_LIMITS: [usize; 4] = [128, 512, 2 << 10, 8 << 10];
const BANDS: usize = BAND_LIMITS.len() + 1;
/// The cursor after those of the bands is lent to the program. It fills the pages of the first band.
const LENT: usize = BANDS;

/// It bounds the walk that finds a cell from an interior pointer.
const RUN_SIZE: usize = 8 << 10;
/// To find a gap costs the collector less than it does the program, which must call for it.
const SMALLEST_USEFUL_GAP: usize = 48;
const SMALLEST_GAP_TO_LEND: usize = 128;

#[repr(C, align(64))]
pub(crate) struct PageHeader {
    marks: Extents,
    in_use: Extents,
    pub remembered: NonNull<RememberedSet>,
}

#[derive(Clone, Copy)]
pub(crate) struct Page(NonNull<PageHeader>);

impl Deref for Page {
    type Target = PageHeader;

    #[inline]
    fn deref(&self) -> &PageHeader {
        // SAFETY: a `Page` is made only for a page that an old space holds, and `create` wrote its header.
        unsafe { self.0.as_ref() }
    }
}

#[inline(always)]
fn position_of(address: usize) -> usize {
    address % PAGE_SIZE / WORD
}

/// Where the mark of a small old cell at `address` would be.
#[inline(always)]
pub(crate) fn mark_address(address: usize) -> usize {
    (address & !(PAGE_SIZE - 1)) + std::mem::offset_of!(PageHeader, marks) + position_of(address) / u8::BITS as usize
}

impl Page {
    fn create(address: usize, remembered: NonNull<RememberedSet>) -> Self {
        let page = Self::of(RawCell::at(address));
        // SAFETY: the page has just been taken from the pool.
        unsafe { page.0.write(PageHeader { marks: Extents::new(), in_use: Extents::new(), remembered }) };
        page
    }

    /// The page of a small old cell.
    #[inline]
    pub fn of(cell: RawCell) -> Self {
        Self(RawCell::at(cell.address() & !(PAGE_SIZE - 1)).0.cast())
    }

    fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// Where cells may lie.
    fn area(self) -> Range<usize> {
        self.address() + size_of::<PageHeader>()..self.address() + PAGE_SIZE
    }

    #[inline(always)]
    pub fn is_marked(self, cell: RawCell) -> bool {
        self.marks.has(position_of(cell.address()))
    }

    #[inline(always)]
    pub fn mark(self, cell: RawCell) {
        self.marks.add(position_of(cell.address()), cell.small_size() / WORD);
    }

    /// The free memory at or after `from`.
    #[inline]
    fn gaps(self, mut from: usize) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let gap = self.in_use.next_gap((from - self.address()) / WORD)?;
            from = self.address() + gap.end * WORD;
            Some(self.address() + gap.start * WORD..from)
        })
    }

    fn cells(self) -> impl Iterator<Item = RawCell> {
        let Range { mut start, end } = self.area();
        let gaps = self.gaps(start).chain(std::iter::once(end..end));
        gaps.flat_map(move |gap| cells_of(&(std::mem::replace(&mut start, gap.end)..gap.start)))
    }

    /// The valid cell that covers a byte of the area.
    fn cell_at(self, byte: usize) -> Option<RawCell> {
        let start = self.address() + self.in_use.start_of(position_of(byte))? * WORD;
        cells_of(&(start..byte + 1)).last()
    }
}

#[derive(Default)]
struct Cursor {
    top: usize,
    limit: usize,
    /// The cells from here to `top` are the open run, which is not yet in the bitmap.
    start: usize,
    page: Option<Page>,
}

impl Cursor {
    /// Returns the run that it has entered in the bitmap.
    fn close_run(&mut self) -> Range<usize> {
        let run = std::mem::replace(&mut self.start, self.top)..self.top;
        if let Some(page) = self.page.filter(|_| !run.is_empty()) {
            page.in_use.add(position_of(run.start), run.len() / WORD);
        }
        run
    }
}

pub(crate) struct OldSpace {
    cursors: [Cursor; BANDS + 1],
    /// Each with its band.
    pages: Vec<(Page, usize)>,
    /// By band, the pages that no cursor has reached since the last marking.
    unswept: [Vec<Page>; BANDS],
    remembered: NonNull<RememberedSet>,
    bytes: usize,
}

impl OldSpace {
    pub fn new(remembered: &RememberedSet) -> Self {
        let (cursors, pages, unswept) = Default::default();
        Self { cursors, pages, unswept, remembered: remembered.into(), bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.cursors.iter().map(|cursor| cursor.top - cursor.start).sum::<usize>()
    }

    /// Returns `None` if the operating system refuses memory.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize, pool: &mut PagePool) -> Option<usize> {
        if size > BAND_LIMITS[0] {
            return self.allocate_long(size, pool);
        }
        self.bump(0, size, pool)
    }

    #[inline(never)]
    fn allocate_long(&mut self, size: usize, pool: &mut PagePool) -> Option<usize> {
        self.bump(BAND_LIMITS.partition_point(|&limit| limit < size), size, pool)
    }

    #[inline(always)]
    fn bump(&mut self, band: usize, size: usize, pool: &mut PagePool) -> Option<usize> {
        if self.cursors[band].top + size > self.cursors[band].limit {
            self.open_run(band, size.max(SMALLEST_USEFUL_GAP), pool)?;
        }
        let address = self.cursors[band].top;
        self.cursors[band].top += size;
        Some(address)
    }

    /// Memory for the program to bump through, of `size` bytes at least. The last that was lent must be taken back.
    pub fn lend(&mut self, size: usize, pool: &mut PagePool) -> Option<Range<usize>> {
        self.open_run(LENT, size.max(SMALLEST_GAP_TO_LEND), pool)?;
        Some(self.cursors[LENT].top..self.cursors[LENT].limit)
    }

    /// The program has filled what was lent as far as `top`. Returns that run.
    pub fn take_back(&mut self, top: usize) -> Range<usize> {
        self.cursors[LENT].top = top;
        let run = self.cursors[LENT].close_run();
        self.bytes += run.len();
        run
    }

    #[inline(never)]
    fn open_run(&mut self, index: usize, size: usize, pool: &mut PagePool) -> Option<()> {
        let band = if index == LENT { 0 } else { index };
        let cursor = &mut self.cursors[index];
        self.bytes += cursor.close_run().len();
        loop {
            if let Some(gap) = cursor.page.and_then(|page| page.gaps(cursor.top).find(|gap| gap.len() >= size)) {
                let limit = gap.end.min(gap.start + size.max(RUN_SIZE));
                *cursor = Cursor { top: gap.start, limit, start: gap.start, page: cursor.page };
                return Some(());
            }
            let page = match self.unswept[band].pop() {
                Some(page) => page,
                None => {
                    let page = Page::create(pool.take()?, self.remembered);
                    self.pages.push((page, band));
                    page
                }
            };
            let start = page.area().start;
            *cursor = Cursor { top: start, limit: start, start, page: Some(page) };
        }
    }

    /// Brings the bitmaps up to date, for `cells` and `find_roots`.
    pub fn close_runs(&mut self) {
        self.bytes += self.cursors.iter_mut().map(|cursor| cursor.close_run().len()).sum::<usize>();
    }

    pub fn cells(&self) -> impl Iterator<Item = RawCell> {
        self.pages.iter().flat_map(|(page, _)| page.cells())
    }

    pub fn find_roots<E: Embedder>(&self, stack: &StackWords, roots: &mut Vec<RawCell>) {
        for &(page, _) in &self.pages {
            let cell_at = |byte| page.area().contains(&byte).then(|| page.cell_at(byte)).flatten();
            for &word in stack.touching(page.area()) {
                roots.extend(cell_at(word));
                // The byte before the word stands for a pointer just past a cell's end.
                roots.extend(cell_at(word - 1).filter(|cell| E::is_held_by_its_end(cell.kind.get())));
            }
        }
    }

    pub fn clear_marks(&self) {
        self.pages.iter().for_each(|(page, _)| page.marks.clear());
    }

    /// After a marking that found `live` bytes here: frees the empty pages, and queues the others for the cursors.
    pub fn begin_sweep(&mut self, live: usize, pool: &mut PagePool, poisoning: bool) {
        self.cursors = Default::default();
        self.unswept.iter_mut().for_each(Vec::clear);
        self.bytes = live;
        self.pages.retain(|&(page, band)| {
            let is_empty = page.marks.is_empty();
            if poisoning || !is_empty {
                page.in_use.take_from(&page.marks);
            }
            if poisoning {
                // SAFETY: marking has just found no cell there alive.
                page.gaps(page.area().start).for_each(|gap| unsafe { poison(gap) });
            }
            if is_empty {
                pool.give_back(page.address());
            } else {
                self.unswept[band].push(page);
            }
            !is_empty
        });
    }
}
