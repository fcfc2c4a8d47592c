//! An embedder whose cells are arrays of words, with an id in the header.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::ptr::NonNull;
use upshift_gc::*;

pub const ARRAY: u8 = 1;
pub const DATA: u8 = 2;
/// Slot 0 is weak.
pub const WEAK: u8 = 3;
/// Slots are pairs of a key and a value.
pub const EPHEMERONS: u8 = 4;

pub const CLEARED: u64 = 2;

thread_local! {
    pub static DROPPED: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

pub struct Toy {
    pub heap: Heap,
    pub roots: Vec<Cell<u64>>,
    pub reports: RefCell<Vec<Report>>,
}

pub fn cell(word: u64) -> CellPtr {
    NonNull::new(word as *mut Header).unwrap()
}

pub fn is_pointer(word: u64) -> bool {
    word != 0 && word & NOT_POINTER_MASK == 0
}

pub fn header<'a>(word: u64) -> &'a Header {
    // SAFETY: the tests pass live cells.
    unsafe { cell(word).as_ref() }
}

pub fn id(word: u64) -> u32 {
    header(word).word.get()
}

pub fn slots<'a>(word: u64) -> &'a [Cell<u64>] {
    // SAFETY: the tests pass live cells.
    unsafe { std::slice::from_raw_parts((word + 8) as *const _, header(word).size() / 8 - 1) }
}

pub fn store(holder: u64, index: usize, value: u64) {
    let slot = &slots(holder)[index];
    slot.set(value);
    if is_pointer(value) {
        // SAFETY: the slot is the holder's.
        unsafe { write_barrier(cell(holder), slot.as_ptr()) };
    }
}

fn zeroed(fresh: CellPtr) -> u64 {
    let word = fresh.as_ptr() as u64;
    slots(word).iter().for_each(|slot| slot.set(0));
    word
}

/// Overwrites what finished calls left on the stack.
#[inline(never)]
pub fn scrub_stack() {
    std::hint::black_box([0u64; 4096]);
}

impl Toy {
    pub fn new(config: Config) -> Box<Toy> {
        Box::new(Toy { heap: Heap::new(config), roots: vec![Cell::new(0); 64], reports: RefCell::default() })
    }

    pub fn verifying() -> Box<Toy> {
        Toy::new(Config { verify: true, ..Config::default() })
    }

    /// A cell of zeroed slots.
    pub fn make(&self, space: Space, kind: u8, id: u32, length: usize) -> u64 {
        zeroed(self.heap.allocate(self, space, id, kind, 8 + 8 * length))
    }

    /// The same, tenured as native code does it: in line if the open run has room.
    pub fn tenure(&self, kind: u8, id: u32, length: usize) -> u64 {
        let size = 8 + 8 * length;
        let pointer = std::ptr::from_ref(&self.heap).wrapping_byte_add(Heap::TENURED_TOP_OFFSET);
        // SAFETY: a top and its limit lie there.
        let [top, limit] = unsafe { &*pointer.cast::<[Cell<usize>; 2]>() };
        if top.get() + size > limit.get() {
            return zeroed(self.heap.allocate_tenured(self, id, kind, size));
        }
        let address = top.replace(top.get() + size) as u64;
        // SAFETY: the memory was in the open run.
        unsafe { (address as *mut u64).write(Header::young_bits(id, kind, size)) };
        zeroed(cell(address))
    }

    pub fn array(&self, id: u32, length: usize) -> u64 {
        self.make(Space::Young, ARRAY, id, length)
    }

    pub fn log_death(&self, word: u64) {
        self.heap.on_death(cell(word), |dead| DROPPED.with_borrow_mut(|ids| ids.push(id(dead.as_ptr() as u64))));
    }

    pub fn collect(&self, kind: Collection) {
        scrub_stack();
        self.heap.collect(self, kind);
    }

    pub fn count(&self, kind: Collection) -> usize {
        self.reports.borrow().iter().filter(|report| report.kind == kind).count()
    }
}

impl Embedder for Toy {
    fn is_held_by_its_end(kind: u8) -> bool {
        kind != WEAK
    }

    fn trace_roots(&self, t: &mut Tracer) {
        t.visit_all(&self.roots);
        // A slot may be visited twice.
        t.visit(&self.roots[0]);
    }

    fn plain_words(kind: u8) -> Option<Range<usize>> {
        (kind == ARRAY).then_some(1..usize::MAX)
    }

    fn trace_cell(&self, cell: CellPtr, t: &mut Tracer) {
        let word = cell.as_ptr() as u64;
        match header(word).kind.get() {
            WEAK => t.visit_weak(&slots(word)[0], CLEARED),
            EPHEMERONS => slots(word).chunks(2).for_each(|pair| t.visit_ephemeron(&pair[0], &pair[1], CLEARED)),
            kind => panic!("traced a cell of kind {kind}"),
        }
    }

    fn sweep_weak(&self, _: &Survivors) {}

    fn collected(&self, report: &Report) {
        self.reports.borrow_mut().push(*report);
    }

    fn out_of_memory(&self, _: upshift_gc::Shortage) -> ! {
        panic!("out of memory")
    }
}
