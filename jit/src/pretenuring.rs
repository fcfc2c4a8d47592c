//! Pretenuring: where the objects of an allocation site keep surviving, native code allocates them old.
//!
//! The code reads from an [`AllocationSite`] which bump pointer to move, and is otherwise the same for both. So a
//! decision takes effect at once in every tier, and throws no code away. A site is a bytecode in the code of one
//! function, since a constructor's objects may live long in one caller and not in another.
//!
//! Inline allocation calls a helper once for every few kilobytes, when its run of memory is used up. That object is a
//! sample, so the sites cost nothing to watch. Nothing shows that tenured objects have begun to die young, so all
//! decisions lapse together, each time that the bytes tenured so far have doubled.

use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use upshift_gc::Heap;
use upshift_vm::{Code, Field, FunctionData, FunctionId, Gc, Header, Space, Trace, Tracer, Value, Vm};

use crate::ir::{Graph, Op, PositionId};

/// A site is judged by this many samples whose fate is known.
const SAMPLES: u32 = 48;
const MIN_SURVIVORS: u32 = SAMPLES * 7 / 8;
/// A site whose objects die young lets this many samples go by.
const REST: u32 = 4 * SAMPLES;
const MAX_PENDING: usize = 8192;
/// The least and the most that is tenured before the decisions lapse.
const MIN_TERM_BYTES: u64 = 8 << 20;
const MAX_TERM_BYTES: u64 = 512 << 20;

#[derive(Default)]
pub struct AllocationSite {
    /// The address of one of the heap's two.
    bump_pointer: Cell<usize>,
    samples: Cell<u32>,
    survivors: Cell<u32>,
    rest: Cell<u32>,
}

impl AllocationSite {
    pub const BUMP_POINTER_OFFSET: usize = offset_of!(AllocationSite, bump_pointer);

    fn is_tenured(&self, vm: &Vm) -> bool {
        self.bump_pointer.get() == bump_pointer(vm, true)
    }

    fn decide(&self, vm: &Vm, is_tenured: bool) {
        self.bump_pointer.set(bump_pointer(vm, is_tenured));
        self.samples.set(0);
        self.survivors.set(0);
    }
}

fn bump_pointer(vm: &Vm, is_tenured: bool) -> usize {
    std::ptr::from_ref(&vm.heap) as usize + if is_tenured { Heap::TENURED_TOP_OFFSET } else { Heap::TOP_OFFSET }
}

/// The sizes of the cells that code cuts from one piece of memory, but for the last's.
#[derive(Clone, Copy)]
pub struct Cuts(pub u64);

impl Cuts {
    const BITS: u32 = u16::BITS;

    pub fn new(sizes: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator) -> Cuts {
        assert!(sizes.len() - 1 <= (u64::BITS / Cuts::BITS) as usize);
        Cuts(sizes.rev().skip(1).fold(0, |cuts, size| cuts << Cuts::BITS | size as u64))
    }

    fn offsets(self) -> impl Iterator<Item = u64> {
        let next =
            |&(offset, cuts): &(u64, u64)| (cuts != 0).then(|| (offset + u64::from(cuts as u16), cuts >> Cuts::BITS));
        std::iter::successors(Some((0, self.0)), next).map(|(offset, _)| offset)
    }
}

/// The sites in all the code that one function has had.
struct FunctionSites {
    /// Weak. Code keeps its function alive, and so its sites.
    function: Field<Option<Gc<FunctionData>>>,
    /// By the function that the bytecode is in, and its offset there.
    sites: FxHashMap<(FunctionId, u32), Rc<AllocationSite>>,
}

/// The cell is held weakly. It is cleared or promoted in the end.
type Sample = (Field<Option<Value>>, Rc<AllocationSite>);

/// Engine state.
#[derive(Default)]
pub struct Pretenuring {
    functions: RefCell<FxHashMap<FunctionId, FunctionSites>>,
    /// The count of major collections when the sites of dead functions were last dropped.
    pruned_at: Cell<u64>,
    pending: RefCell<Vec<Sample>>,
    has_news: Cell<bool>,
    tenured: RefCell<Vec<Rc<AllocationSite>>>,
    /// The bytes that had been tenured when decisions last lapsed.
    lapsed_at: Cell<u64>,
}

impl Trace for Pretenuring {
    fn trace(&self, tracer: &mut Tracer) {
        self.pending.borrow().iter().for_each(|(sample, _)| tracer.visit_weak(sample.raw(), 0));
        self.has_news.set(true);
        if tracer.is_major() {
            self.functions.borrow().values().for_each(|sites| tracer.visit_weak(sites.function.raw(), 0));
        }
    }
}

impl Pretenuring {
    /// The address of the site of each position at which the graph of `code` allocates, in order.
    pub fn sites(vm: &Vm, code: &Code, graph: &Graph) -> Vec<(PositionId, usize)> {
        let allocations = graph.nodes.iter().filter(|node| matches!(node.op, Op::Allocate(_)));
        let mut wanted: Vec<_> = allocations.map(|node| node.position).collect();
        if wanted.is_empty() || !vm.flags.allocation_site_pretenuring {
            return Vec::new();
        }
        wanted.sort_unstable();
        wanted.dedup();

        let this = vm.state::<Pretenuring>();
        let mut functions = this.functions.borrow_mut();
        if this.pruned_at.replace(vm.heap.major_collections()) != vm.heap.major_collections() {
            functions.retain(|_, sites| sites.function.get().is_some());
        }
        let new_function = || FunctionSites { function: Field::new(Some(code.function)), sites: FxHashMap::default() };
        let sites = &mut functions.entry(code.function.id).or_insert_with(new_function).sites;
        let positions = code.positions.get().expect("the graph is built");
        let new_site =
            || Rc::new(AllocationSite { bump_pointer: bump_pointer(vm, false).into(), ..Default::default() });
        let mut address_of = |id: PositionId| {
            let position = &positions[id.0 as usize];
            Rc::as_ptr(sites.entry((position.function.id, position.offset)).or_insert_with(new_site)) as usize
        };
        wanted.into_iter().map(|id| (id, address_of(id))).collect()
    }

    /// Allocates for code whose run of memory is used up. Only the header is written.
    ///
    /// # Safety
    /// `site` is zero, or an address that [`Pretenuring::sites`] gave for the running code. That cuts the cell at `cuts`,
    /// and fills the pieces, before anything can collect.
    pub unsafe fn allocate(vm: &Vm, header: Header, site: usize, cuts: Cuts) -> Value {
        let this = vm.state::<Pretenuring>();
        this.review(vm);
        // SAFETY: the site lies in an `Rc`, which the code's function keeps.
        let site = (site != 0).then(|| unsafe {
            Rc::increment_strong_count(site as *const AllocationSite);
            Rc::from_raw(site as *const AllocationSite)
        });
        let is_tenured = site.as_ref().is_some_and(|site| site.is_tenured(vm));
        let cell = match is_tenured {
            true => vm.heap.allocate_tenured(vm, header.word.get(), header.kind.get(), header.size()),
            false => vm.heap.allocate(vm, Space::Young, header.word.get(), header.kind.get(), header.size()),
        };
        // SAFETY: nothing looks at the pieces before the code has filled them.
        let piece = |offset| unsafe { Value::from_bits(cell.as_ptr() as u64 + offset) };
        if let Some(site) = site.filter(|_| !is_tenured) {
            this.sample(&site, cuts.offsets().map(piece));
        }
        piece(0)
    }

    fn sample(&self, site: &Rc<AllocationSite>, cells: impl Iterator<Item = Value>) {
        let mut pending = self.pending.borrow_mut();
        if site.rest.get() > 0 {
            site.rest.update(|rest| rest - 1);
        } else if pending.len() < MAX_PENDING {
            pending.extend(cells.map(|cell| (Field::new(Some(cell)), site.clone())));
        }
    }

    /// Takes the decisions that are due.
    fn review(&self, vm: &Vm) {
        if !self.has_news.take() {
            return;
        }
        let mut tenured = self.tenured.borrow_mut();
        let lapsed_at = self.lapsed_at.get();
        if vm.heap.total_tenured() - lapsed_at > lapsed_at.clamp(MIN_TERM_BYTES, MAX_TERM_BYTES) {
            tenured.drain(..).for_each(|site| site.decide(vm, false));
            self.lapsed_at.set(vm.heap.total_tenured());
        }
        let mut pending = self.pending.borrow_mut();
        // A site is judged after all its samples are in, since those of one scavenge may tell of different phases.
        let mut judged = Vec::new();
        for (sample, site) in pending.extract_if(.., |(sample, _)| !sample.get().is_some_and(Value::is_young)) {
            site.samples.update(|samples| samples + 1);
            if sample.get().is_some() {
                site.survivors.update(|survivors| survivors + 1);
            }
            if site.samples.get() == SAMPLES {
                judged.push(site);
            }
        }
        for site in judged {
            let lasts = site.survivors.get() * SAMPLES >= MIN_SURVIVORS * site.samples.get();
            let is_new = lasts && !site.is_tenured(vm);
            site.decide(vm, lasts);
            site.rest.set(if lasts { 0 } else { REST });
            tenured.extend(is_new.then_some(site));
        }
    }
}
