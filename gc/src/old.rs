//! The old pointer and old data spaces.
//!
//! A page holds cells of one size class, after a header with two bits for each word: one for the marking under way,
//! and one that says what the last found live. Sweeping is lazy and touches no cell: the allocator finds the next
//! stretch of dead cells in the bitmap and bumps through it. It takes every free cell that it passes, so a cell is
//! valid exactly if it was live or lies below the page's `swept` address.

use crate::barrier::RememberedSet;
use crate::cell::{MAX_YOUNG_SIZE, MIN_CELL_SIZE, RawCell, WORD, poison};
use crate::embedder::Embedder;
use crate::pages::{PAGE_SIZE, PagePool};
use crate::stack::StackWords;
use std::cell::Cell;
use std::ops::{Deref, Range};
use std::ptr::NonNull;

const BITMAP_WORDS: usize = PAGE_SIZE / WORD / 64;
const PAYLOAD: usize = PAGE_SIZE - size_of::<PageHeader>();
/// Up to here every size has a class of its own.
const EXACT_CLASS_LIMIT: usize = 256;

/// A class takes no more at a time, so that allocation by native code is soon counted.
const MAX_STRETCH: usize = 8 << 10;

const fn next_class_size(size: usize) -> usize {
    if size < EXACT_CLASS_LIMIT {
        return size + WORD;
    }
    // An eighth more, then as much again as fits without costing the page a cell.
    (PAYLOAD / (PAYLOAD / (size + size / 8).next_multiple_of(WORD))) & !(WORD - 1)
}

/// The class of each size in words.
static CLASS_OF: [u8; MAX_YOUNG_SIZE / WORD + 1] = {
    let mut table = [0; MAX_YOUNG_SIZE / WORD + 1];
    let mut words = 0;
    let mut class = 0;
    let mut class_size = MIN_CELL_SIZE;
    while words < table.len() {
        if words * WORD > class_size {
            (class, class_size) = (class + 1, next_class_size(class_size));
        }
        table[words] = class;
        words += 1;
    }
    table
};
const CLASSES: usize = CLASS_OF[MAX_YOUNG_SIZE / WORD] as usize + 1;

#[repr(C, align(64))]
pub(crate) struct PageHeader {
    marks: [Cell<u64>; BITMAP_WORDS],
    live: [Cell<u64>; BITMAP_WORDS],
    pub remembered: NonNull<RememberedSet>,
    cell_size: usize,
    /// The end of the last whole cell.
    end: usize,
    swept: Cell<usize>,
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

impl Page {
    fn create(address: usize, cell_size: usize, remembered: NonNull<RememberedSet>) -> Self {
        let page = Self::of(RawCell::at(address));
        let start = page.start();
        let marks = [const { Cell::new(0) }; BITMAP_WORDS];
        let end = start + PAYLOAD / cell_size * cell_size;
        // SAFETY: the page has just been taken from the pool.
        unsafe {
            page.0.write(PageHeader { live: marks.clone(), marks, remembered, cell_size, end, swept: Cell::new(start) })
        };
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

    fn start(self) -> usize {
        self.address() + size_of::<PageHeader>()
    }

    #[inline]
    fn mark_bit(&self, address: usize) -> (&Cell<u64>, u64) {
        let index = address % PAGE_SIZE / WORD;
        (&self.marks[index / 64], 1 << (index % 64))
    }

    #[inline]
    pub fn is_marked(self, address: usize) -> bool {
        let (word, bit) = self.mark_bit(address);
        word.get() & bit != 0
    }

    /// Returns whether the mark is new.
    #[inline]
    pub fn mark(self, address: usize) -> bool {
        let (word, bit) = self.mark_bit(address);
        word.replace(word.get() | bit) & bit == 0
    }

    fn was_live(self, address: usize) -> bool {
        let index = address % PAGE_SIZE / WORD;
        self.live[index / 64].get() & 1 << (index % 64) != 0
    }

    fn is_valid(self, address: usize) -> bool {
        address < self.swept.get() || self.was_live(address)
    }

    fn slots(self) -> impl Iterator<Item = usize> {
        (self.start()..self.end).step_by(self.cell_size)
    }

    /// The first stretch of free cells at or after `from`.
    fn next_free(self, mut from: usize) -> Option<Range<usize>> {
        while from < self.end && self.was_live(from) {
            from += self.cell_size;
        }
        if from >= self.end {
            return None;
        }
        let bit = from % PAGE_SIZE / WORD;
        let mut index = bit / 64;
        let mut live = self.live[index].get() & (u64::MAX << (bit % 64));
        while live == 0 {
            index += 1;
            let Some(word) = self.live.get(index) else { return Some(from..self.end) };
            live = word.get();
        }
        Some(from..self.address() + (index * 64 + live.trailing_zeros() as usize) * WORD)
    }

    /// Makes the marks the record of what is live, and returns its bytes.
    fn adopt_marks(self) -> usize {
        self.live.iter().zip(&self.marks).for_each(|(live, marks)| live.set(marks.take()));
        self.live.iter().map(|word| word.get().count_ones() as usize).sum::<usize>() * self.cell_size
    }

    fn poison_free_cells(self) {
        let mut from = self.start();
        while let Some(free) = self.next_free(from) {
            from = free.end;
            // SAFETY: marking has just found these cells dead.
            unsafe { poison(free) };
        }
    }
}

/// Native code moves `top` itself.
#[derive(Default)]
#[repr(C)]
struct SizeClass {
    top: usize,
    limit: usize,
    cell_size: usize,
    current: Option<Page>,
    /// Pages with free cells that the allocator has not reached since the last marking.
    unswept: Vec<Page>,
}

pub(crate) struct OldSpace {
    classes: [SizeClass; CLASSES],
    pages: Vec<Page>,
    remembered: NonNull<RememberedSet>,
    bytes: usize,
}

impl OldSpace {
    pub fn new(remembered: &RememberedSet) -> Self {
        let mut next_size = MIN_CELL_SIZE;
        let classes = std::array::from_fn(|_| {
            let cell_size = next_size;
            next_size = next_class_size(cell_size);
            SizeClass { cell_size, ..SizeClass::default() }
        });
        Self { classes, pages: Vec::new(), remembered: remembered.into(), bytes: 0 }
    }

    pub fn bytes(&self) -> usize {
        self.bytes - self.classes.iter().map(|class| class.limit - class.top).sum::<usize>()
    }

    /// Like `bytes`, with what the classes have taken and not yet used.
    pub fn taken_bytes(&self) -> usize {
        self.bytes
    }

    /// The address of the class's `top`, which its `limit` follows, and the size of its cells.
    pub fn bump_pointer(&self, size: usize) -> (usize, usize) {
        let class = &self.classes[usize::from(CLASS_OF[size / WORD])];
        (std::ptr::from_ref(class) as usize, class.cell_size)
    }

    /// Returns `None` if the operating system refuses memory.
    #[inline]
    pub fn allocate(&mut self, size: usize, pool: &mut PagePool) -> Option<usize> {
        let index = usize::from(CLASS_OF[size / WORD]);
        if self.classes[index].top == self.classes[index].limit {
            self.refill(index, pool)?;
        }
        let class = &mut self.classes[index];
        let address = class.top;
        class.top += class.cell_size;
        Some(address)
    }

    #[inline(never)]
    fn refill(&mut self, index: usize, pool: &mut PagePool) -> Option<()> {
        let class = &mut self.classes[index];
        loop {
            if let Some(page) = class.current {
                if let Some(free) = page.next_free(class.limit) {
                    let length = free.len().min(MAX_STRETCH.next_multiple_of(class.cell_size));
                    (class.top, class.limit) = (free.start, free.start + length);
                    self.bytes += length;
                    return Some(());
                }
                page.swept.set(page.end);
            }
            let page = match class.unswept.pop() {
                Some(page) => page,
                None => {
                    let page = Page::create(pool.take()?, class.cell_size, self.remembered);
                    self.pages.push(page);
                    page
                }
            };
            (class.current, class.top, class.limit) = (Some(page), page.start(), page.start());
        }
    }

    /// Brings `swept` up to date in the pages being filled.
    fn publish_tops(&self) {
        for class in &self.classes {
            if let Some(page) = class.current {
                page.swept.set(class.top);
            }
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = RawCell> {
        self.publish_tops();
        self.pages.iter().flat_map(|&page| page.slots().filter(move |&slot| page.is_valid(slot)).map(RawCell::at))
    }

    pub fn find_roots<E: Embedder>(&self, stack: &StackWords, roots: &mut Vec<RawCell>) {
        self.publish_tops();
        for &page in &self.pages {
            for &word in stack.touching(page.start()..page.end) {
                // The byte before the word stands for a pointer just past a cell's end.
                for inside in [word, word - 1].into_iter().filter(|byte| (page.start()..page.end).contains(byte)) {
                    let address = inside - (inside - page.start()) % page.cell_size;
                    let cell = RawCell::at(address);
                    if page.is_valid(address) && (inside == word || E::is_held_by_its_end(cell.kind.get())) {
                        roots.push(cell);
                    }
                }
            }
        }
    }

    pub fn clear_marks(&self) {
        self.pages.iter().flat_map(|page| &page.marks).for_each(|word| word.set(0));
    }

    /// After marking: frees the empty pages, and queues the others for the allocator.
    pub fn begin_sweep(&mut self, pool: &mut PagePool, poisoning: bool) {
        for class in &mut self.classes {
            (class.current, class.top, class.limit) = (None, 0, 0);
            class.unswept.clear();
        }
        self.bytes = 0;
        self.pages.retain(|&page| {
            let live = page.adopt_marks();
            if poisoning {
                page.poison_free_cells();
            }
            page.swept.set(page.start());
            self.bytes += live;
            if live == 0 {
                pool.give_back(page.address());
            } else if live < page.end - page.start() {
                self.classes[usize::from(CLASS_OF[page.cell_size.min(MAX_YOUNG_SIZE) / WORD])].unswept.push(page);
            }
            live > 0
        });
    }
}
