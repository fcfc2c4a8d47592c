//! Allocation, and the order of a collection's steps.

use crate::barrier::{RememberedSet, remember, remember_fresh};
use crate::cell::{CellPtr, Header, MAX_YOUNG_SIZE, RawCell, cell_size};
use crate::embedder::{Collection, Config, Effort, Embedder, Report, Shortage, Space, Usage};
use crate::policy::{EXTERNAL_SCAVENGE_BYTES, Policy, ScavengeWork};
use crate::prefetch::{prefetch_start, prefetching};
use crate::scavenge::old_flags;
use crate::stack::{StackWords, clear_dead_stack, dirty_depth, stack_bounds, with_stack_top};
use crate::tracer::Tracer;
use crate::weak::Survivors;
use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

/// More than the frames of a collection take.
const COLLECTOR_STACK_BYTES: usize = 8 << 10;

type DropList = RefCell<Vec<(CellPtr, unsafe fn(CellPtr))>>;

/// Cells are allocated at `top` while `top + size <= limit`. A limit of zero forces the slow path.
#[derive(Default)]
#[repr(C)]
struct BumpPointer {
    top: Cell<usize>,
    limit: Cell<usize>,
    /// The limit for [`Heap::allocate`]. It stays zero under `Config::reports_cells`, which so costs the others nothing.
    own_limit: Cell<usize>,
}

impl BumpPointer {
    /// Returns the `top`, which is zero if no run was open.
    fn close(&self) -> usize {
        self.set_limit(0, false);
        self.top.take()
    }

    #[inline]
    fn set_limit(&self, limit: usize, reports_cells: bool) {
        self.limit.set(limit);
        self.own_limit.set(if reports_cells { 0 } else { limit });
    }
}

/// Where a cell is to be made.
#[derive(Clone, Copy)]
enum Destination {
    In(Space),
    Tenured,
}

/// A garbage-collected heap. It belongs to the thread that made it.
#[repr(C)]
pub struct Heap {
    young: BumpPointer,
    tenured: BumpPointer,
    config: Config,
    stack: Range<usize>,
    /// Where the frames of the heap begin, while it has any.
    stack_top: Cell<usize>,
    /// There has been a collection since they began.
    has_collected: Cell<bool>,
    /// Bytes outside the heap, since the last scavenge.
    external_bytes: Cell<usize>,
    /// Open runs are not included.
    total_allocated: Cell<u64>,
    total_tenured: Cell<u64>,
    major_collections: Cell<u64>,
    last_usage: Cell<Usage>,
    young_drops: DropList,
    old_drops: DropList,
    policy: RefCell<Policy>,
    stack_words: RefCell<StackWords>,
    tracer: Box<RefCell<Tracer>>,
    remembered: Rc<RememberedSet>,
}

impl Heap {
    pub const TOP_OFFSET: usize = offset_of!(Heap, young.top);
    pub const LIMIT_OFFSET: usize = offset_of!(Heap, young.limit);
    /// Of the bump pointer for [`Heap::allocate_tenured`]. Its limit follows it too.
    pub const TENURED_TOP_OFFSET: usize = offset_of!(Heap, tenured.top);

    pub fn new(config: Config) -> Heap {
        let remembered = Rc::default();
        Heap {
            young: BumpPointer::default(),
            tenured: BumpPointer::default(),
            config,
            stack: stack_bounds(),
            stack_top: Cell::new(0),
            has_collected: Cell::new(false),
            external_bytes: Cell::new(0),
            total_allocated: Cell::new(0),
            total_tenured: Cell::new(0),
            major_collections: Cell::new(0),
            last_usage: Cell::default(),
            young_drops: DropList::default(),
            old_drops: DropList::default(),
            policy: RefCell::new(Policy::new(config)),
            stack_words: RefCell::default(),
            tracer: Box::new(RefCell::new(Tracer::new(&remembered, &config))),
            remembered,
        }
    }

    /// Allocates `size` bytes, header included, and may collect first. Only the header is written: the caller
    /// fills in the rest before the next allocation, and needs no barrier for that in any space.
    #[inline(always)]
    pub fn allocate<E: Embedder>(&self, e: &E, space: Space, word: u32, kind: u8, size: usize) -> CellPtr {
        debug_assert!(kind != 0, "kind 0 marks freed memory");
        let cell = self.try_bump(&self.young.own_limit, space, word, kind, size);
        cell.unwrap_or_else(|| self.allocate_past_own_limit(e, space, word, kind, size))
    }

    #[inline(always)]
    fn try_bump(&self, limit: &Cell<usize>, space: Space, word: u32, kind: u8, size: usize) -> Option<CellPtr> {
        if !space.is_young() || size > MAX_YOUNG_SIZE {
            return None;
        }
        let top = self.young.top.get();
        let size = cell_size(size);
        if top + size > limit.get() {
            return None;
        }
        self.young.top.set(top + size);
        // SAFETY: the bytes were in the open run.
        Some(unsafe { RawCell::create(top, Header::bits(word, kind, initial_flags(space), size)) }.0)
    }

    #[cold]
    #[inline(never)]
    fn allocate_past_own_limit<E: Embedder>(&self, e: &E, space: Space, word: u32, kind: u8, size: usize) -> CellPtr {
        if self.config.reports_cells {
            e.allocating(size);
            if let Some(cell) = self.try_bump(&self.young.limit, space, word, kind, size) {
                return cell;
            }
        }
        self.allocate_slowly(e, Destination::In(space), word, kind, size)
    }

    /// Like `allocate`, for a small pointer cell that is expected to last. It never moves, though it passes for young at
    /// first. Native code allocates more of them in line, with the headers of young cells.
    pub fn allocate_tenured<E: Embedder>(&self, e: &E, word: u32, kind: u8, size: usize) -> CellPtr {
        assert!(size <= MAX_YOUNG_SIZE);
        self.allocate_slowly(e, Destination::Tenured, word, kind, size)
    }

    #[cold]
    #[inline(never)]
    fn allocate_slowly<E: Embedder>(&self, e: &E, to: Destination, word: u32, kind: u8, size: usize) -> CellPtr {
        self.enter(|| self.collect_and_place(e, to, word, kind, size))
    }

    /// Surrounds all that may collect. See [`with_stack_top`].
    #[inline(always)]
    fn enter<T>(&self, body: impl FnOnce() -> T) -> T {
        let result = with_stack_top(|top| {
            self.stack_top.set(top);
            body()
        });
        if self.has_collected.take() {
            clear_dead_stack(COLLECTOR_STACK_BYTES);
        }
        result
    }

    #[inline(never)]
    fn collect_and_place<E: Embedder>(&self, e: &E, to: Destination, word: u32, kind: u8, size: usize) -> CellPtr {
        let size = cell_size(size);
        let is_large = size > MAX_YOUNG_SIZE;
        match to {
            Destination::In(space) if space.is_young() && !is_large => self.close_young_run(),
            Destination::In(_) => {}
            Destination::Tenured => self.close_tenured_run::<E>(),
        }
        self.collect_if_due(e, size);
        if is_large && !self.has_room_for(size) {
            self.collect_afresh(e, Collection::MarkSweep);
            if !self.has_room_for(size) {
                self.exceed_maximum(e, size);
            }
        }
        let cell = self.place(to, word, kind, size).or_else(|| {
            self.collect_afresh(e, Collection::MarkSweep);
            self.place(to, word, kind, size)
        });
        cell.unwrap_or_else(|| e.out_of_memory(Shortage::System)).0
    }

    #[cold]
    fn exceed_maximum<E: Embedder>(&self, e: &E, size: usize) {
        let grace = e.grace_bytes();
        self.policy.borrow_mut().raise_maximum(grace);
        if !self.has_room_for(size) {
            e.out_of_memory(Shortage::Limit);
        }
    }

    fn has_room_for(&self, size: usize) -> bool {
        !self.policy.borrow().exceeds_maximum(self.tracer.borrow().spaces.old_bytes().saturating_add(size))
    }

    /// Before an allocation of `size` bytes.
    fn collect_if_due<E: Embedder>(&self, e: &E, size: usize) {
        let forced = self.policy.borrow_mut().forced_collection();
        if let Some(kind) = forced {
            return self.advance(e, kind);
        }
        if self.policy.borrow().needs_scavenge()
            || self.external_bytes.get() >= EXTERNAL_SCAVENGE_BYTES
            || self.policy.borrow().remembers_too_much(self.remembered.cells.borrow().len())
        {
            self.advance(e, Collection::Scavenge);
        }
        let old_bytes = self.tracer.borrow().spaces.old_bytes().saturating_add(size);
        let due = self.policy.borrow().major_work(old_bytes, self.total_allocated.get());
        due.into_iter().for_each(|kind| self.advance(e, kind));
    }

    /// Makes a cell without collecting. Returns `None` if the operating system refuses memory.
    fn place(&self, to: Destination, word: u32, kind: u8, size: usize) -> Option<RawCell> {
        let spaces = &mut self.tracer.borrow_mut().spaces;
        let Destination::In(space) = to else {
            let run = spaces.old_pointer.lend(size, &mut spaces.pool)?;
            prefetch_start(&run);
            return Some(self.start_run(&self.tenured, run, Header::young_bits(word, kind, size), size));
        };
        let flags = initial_flags(space);
        let header = Header::bits(word, kind, flags, size);
        let cell = if size > MAX_YOUNG_SIZE {
            let cell = spaces.large.allocate(word, kind, flags, size)?;
            if space.is_young() {
                self.policy.borrow_mut().count_young(size);
                spaces.filter.add(cell.address());
            }
            cell
        } else if space.is_young() {
            return Some(self.start_run(&self.young, spaces.open_young_run(size)?, header, size));
        } else {
            // SAFETY: the memory is fresh.
            unsafe { RawCell::create(spaces.allocate_old(space.is_data(), size)?, header) }
        };
        self.total_allocated.update(|total| total + size as u64);
        if space == Space::Old {
            remember_fresh(cell);
        }
        Some(cell)
    }

    /// Makes the first cell of a fresh run, and leaves the rest to `pointer`.
    fn start_run(&self, pointer: &BumpPointer, run: Range<usize>, header: u64, size: usize) -> RawCell {
        pointer.top.set(run.start + size);
        pointer.set_limit(if self.config.gc_interval == 0 { run.end } else { 0 }, self.config.reports_cells);
        // SAFETY: the run is fresh.
        unsafe { RawCell::create(run.start, header) }
    }

    fn close_young_run(&self) {
        let bytes = self.tracer.borrow_mut().spaces.young.close_run(self.young.close());
        self.policy.borrow_mut().count_young(bytes);
        self.total_allocated.update(|total| total + bytes as u64);
    }

    fn close_tenured_run<E: Embedder>(&self) {
        let top = self.tenured.close();
        if top != 0 {
            let bytes = self.tracer.borrow_mut().spaces.tenure_run::<E>(top, &self.remembered);
            self.policy.borrow_mut().count_tenured(bytes);
            self.total_allocated.update(|total| total + bytes as u64);
            self.total_tenured.update(|total| total + bytes as u64);
        }
    }

    /// [`remember`], but quicker for having the heap at hand.
    ///
    /// # Safety
    /// The same.
    #[inline]
    pub unsafe fn remember(&self, holder: CellPtr, slot: *const u64) {
        match RawCell(holder).has(Header::LARGE) {
            // SAFETY: the caller's promise.
            true => unsafe { remember(holder, slot) },
            false => self.remembered.add_small(RawCell(holder)),
        }
    }

    #[inline(never)]
    pub fn collect<E: Embedder>(&self, e: &E, kind: Collection) {
        self.enter(|| self.collect_afresh(e, kind));
    }

    /// A mark-sweep that is asked for frees all that is dead now, so it starts its marking afresh.
    #[inline(never)]
    fn collect_afresh<E: Embedder>(&self, e: &E, kind: Collection) {
        if kind == Collection::MarkSweep && self.remembered.is_marking.take() {
            self.tracer.borrow_mut().abandon_marking();
        }
        self.advance(e, kind);
    }

    fn advance<E: Embedder>(&self, e: &E, kind: Collection) {
        let _pause = e.pause();
        self.has_collected.set(true);
        let start = Instant::now();
        self.close_tenured_run::<E>();
        let was_marking = self.remembered.is_marking.get();
        if kind == Collection::MarkStep {
            let starts_round = !was_marking || self.policy.borrow().is_between_rounds();
            if starts_round {
                self.advance(e, Collection::Scavenge);
            }
            return self.mark_step(e, starts_round);
        }
        self.stack_words.borrow_mut().capture(e, &self.stack, self.stack_top.get());
        self.collect_with_stack(e, kind, start);
        if !self.has_room_for(0) {
            match kind {
                Collection::MarkSweep if !was_marking => self.exceed_maximum(e, 0),
                Collection::MarkSweep => self.collect_afresh(e, kind),
                _ => {}
            }
        }
    }

    fn mark_step<E: Embedder>(&self, e: &E, starts_round: bool) {
        let start = Instant::now();
        let before = self.usage();
        let mut effort = Effort::default();
        {
            let tracer = &mut *self.tracer.borrow_mut();
            let policy = &mut *self.policy.borrow_mut();
            if starts_round {
                self.remembered.is_marking.set(true);
                tracer.start_round(e, &self.stack_words.borrow());
            }
            let is_done = tracer.mark_step(e, policy.step_bytes());
            policy.stepped(is_done, self.total_allocated.get());
            effort.marked = std::mem::take(&mut tracer.marker.traced_bytes);
        }
        e.collected(&Report { kind: Collection::MarkStep, pause: start.elapsed(), effort, before, after: before });
    }

    /// Like [`clear_dead_stack`], as deep as calls have lately gone.
    #[inline(never)]
    pub fn clear_used_stack(&self) {
        clear_dead_stack(dirty_depth(&self.stack));
    }

    /// Whether a marking in steps is under way.
    pub fn is_marking(&self) -> bool {
        self.remembered.is_marking.get()
    }

    pub fn major_collections(&self) -> u64 {
        self.major_collections.get()
    }

    /// The address of a byte that is not zero while stores of old cells need the write barrier too.
    pub fn marking_flag_address(&self) -> usize {
        self.remembered.is_marking.as_ptr() as usize
    }

    /// The bytes that have ever been tenured, but for the last few.
    pub fn total_tenured(&self) -> u64 {
        self.total_tenured.get()
    }

    fn collect_with_stack<E: Embedder>(&self, e: &E, kind: Collection, start: Instant) {
        self.close_young_run();
        let before = self.usage();
        let mut effort = Effort::default();
        {
            let tracer = &mut *self.tracer.borrow_mut();
            let stack = &*self.stack_words.borrow();
            if self.config.verify {
                tracer.verify(e, &self.remembered, "before a collection");
            }
            self.scavenge(e, tracer, stack, kind == Collection::MarkSweep, &mut effort);
            if kind == Collection::MarkSweep {
                self.mark_sweep(e, tracer, stack, &mut effort);
            }
            if self.config.verify {
                tracer.verify(e, &self.remembered, "after a collection");
            }
        }
        e.collected(&Report { kind, pause: start.elapsed(), effort, before, after: self.usage() });
    }

    fn scavenge<E: Embedder>(
        &self,
        e: &E,
        tracer: &mut Tracer,
        stack: &StackWords,
        promote_all: bool,
        effort: &mut Effort,
    ) {
        let old_bytes = tracer.spaces.old_bytes();
        let promote_all = promote_all || self.policy.borrow().promotes_early();
        tracer.scavenge(e, stack, promote_all);
        let work = ScavengeWork {
            promoted: tracer.spaces.old_bytes() - old_bytes,
            kept_young: tracer.spaces.young.bytes(),
            scanned: tracer.scavenger.remembered_bytes + stack.scanned_bytes,
        };
        effort.copied = work.promoted + work.kept_young;
        effort.scanned = work.scanned;
        effort.watched_cells = self.young_drops.borrow().len();
        e.sweep_weak(&tracer.survivors());
        self.run_drops(&self.young_drops, tracer.survivors());
        tracer.release_from_space(stack);

        let mut policy = self.policy.borrow_mut();
        policy.scavenged(work);
        policy.count_external(self.external_bytes.take());
        policy.still_remembers(self.remembered.cells.borrow().len());
    }

    fn mark_sweep<E: Embedder>(&self, e: &E, tracer: &mut Tracer, stack: &StackWords, effort: &mut Effort) {
        tracer.finish_marking(e, stack);
        effort.marked = tracer.marker.traced_bytes;
        effort.swept = tracer.spaces.old_bytes();
        effort.watched_cells += self.old_drops.borrow().len();
        self.remembered.is_marking.set(false);
        e.sweep_weak(&tracer.survivors());
        self.run_drops(&self.old_drops, tracer.survivors());
        self.remembered.cells.borrow_mut().retain(|&cell| tracer.spaces.is_marked(cell));
        tracer.sweep();
        self.major_collections.update(|count| count + 1);
        let worth_keeping = self.policy.borrow_mut().marked(tracer.spaces.old_bytes(), self.total_allocated.get());
        tracer.spaces.pool.trim(worth_keeping);
    }

    fn run_drops(&self, list: &DropList, survivors: Survivors) {
        for &(cell, drop) in prefetching(&list.take(), |(cell, _)| cell.as_ptr() as usize) {
            match survivors.find(cell) {
                Some(survivor) => self.on_death(survivor, drop),
                // SAFETY: the cell is dead but intact, and is off the list, so this happens once.
                None => unsafe { drop(cell) },
            }
        }
    }

    /// Has `drop` called with the cell, still intact, at the end of the collection that finds it dead, or when
    /// the heap is dropped. It must not allocate cells, nor follow the cell's pointers.
    #[inline]
    pub fn on_death(&self, cell: CellPtr, drop: unsafe fn(CellPtr)) {
        if RawCell(cell).is_old() { &self.old_drops } else { &self.young_drops }.borrow_mut().push((cell, drop));
    }

    /// Counts memory that cells have acquired outside the heap toward the next collections. Never collects.
    #[inline]
    pub fn add_external_bytes(&self, n: usize) {
        self.external_bytes.update(|bytes| bytes.saturating_add(n));
        if self.external_bytes.get() >= EXTERNAL_SCAVENGE_BYTES {
            self.young.set_limit(0, false);
        }
    }

    /// Puts the next major collection off until the old spaces hold this much, or half of their maximum.
    pub fn expect(&self, old_bytes: usize) {
        self.policy.borrow_mut().expect(old_bytes);
    }

    /// During a collection, this gives the figures from its start.
    pub fn usage(&self) -> Usage {
        let Ok(tracer) = self.tracer.try_borrow() else { return self.last_usage.get() };
        let spaces = &tracer.spaces;
        let open_bytes = spaces.young.open_bytes(self.young.top.get());
        let mut usage = Usage {
            young: spaces.young.bytes() + open_bytes,
            old_pointer: spaces.old_pointer.bytes(),
            old_data: spaces.old_data.bytes(),
            large: spaces.large.bytes(),
            committed: spaces.pool.committed_bytes() + spaces.large.committed_bytes(),
            peak: self.last_usage.get().peak,
            total_allocated: self.total_allocated.get() + open_bytes as u64,
        };
        usage.peak = usage.peak.max(usage.total());
        self.last_usage.set(usage);
        usage
    }
}

#[inline(always)]
fn initial_flags(space: Space) -> u8 {
    let flags = if space.is_data() { Header::DATA } else { 0 };
    if space.is_young() { flags } else { old_flags(flags) }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // A panic may have stopped a collection with cells half moved.
        if std::thread::panicking() {
            return;
        }
        for (cell, drop) in self.young_drops.take().into_iter().chain(self.old_drops.take()) {
            // SAFETY: the spaces are still mapped, and each entry is run once.
            unsafe { drop(cell) };
        }
    }
}
