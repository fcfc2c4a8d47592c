//! Pretenuring: where the objects of an allocation site keep surviving, native code allocates them old.
//!
//! Inline allocation calls a helper once for every few kilobytes, when its run of memory is used up. That object is a
//! sample, so the sites cost nothing to watch. A site is a bytecode in the code of one function, since a constructor's
//! objects may live long in one caller and not in another.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use upshift_tiering::manual;
use upshift_vm::{Code, Field, FunctionId, Gc, InlinedPosition, Trace, Tracer, Value, Vm};

use crate::ir::PositionId;

/// A site is judged by this many samples whose fate is known.
const SAMPLES: u32 = 48;
const MIN_SURVIVORS: u32 = SAMPLES * 7 / 8;
const MAX_PENDING: usize = 8192;
/// Nothing shows that tenured objects have begun to die young, so decisions lapse after this many major collections.
const LIFETIME: u64 = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site {
    compiled: FunctionId,
    function: FunctionId,
    offset: u32,
}

impl Site {
    fn new(compiled: FunctionId, position: &InlinedPosition) -> Site {
        Site { compiled, function: position.function.id, offset: position.offset }
    }
}

#[derive(Default)]
struct Tally {
    samples: u32,
    survivors: u32,
}

/// Engine state.
#[derive(Default)]
pub struct Pretenuring {
    /// Weak. Each is cleared or promoted in the end.
    pending: RefCell<Vec<(Field<Option<Value>>, Site)>>,
    has_news: Cell<bool>,
    tallies: RefCell<FxHashMap<Site, Tally>>,
    tenured: RefCell<FxHashSet<Site>>,
    lapses_at: Cell<u64>,
}

impl Trace for Pretenuring {
    fn trace(&self, tracer: &mut Tracer) {
        self.pending.borrow().iter().for_each(|(sample, _)| tracer.visit_weak(sample.raw(), 0));
        self.has_news.set(true);
    }
}

impl Pretenuring {
    /// The positions at which the code of `compiled` is to allocate old, in order.
    pub fn plan(vm: &Vm, compiled: FunctionId, positions: &[InlinedPosition]) -> Vec<PositionId> {
        let tenured = vm.state::<Pretenuring>().tenured.borrow();
        if !tenured.iter().any(|site| site.compiled == compiled) {
            return Vec::new();
        }
        let chosen = (0..).zip(positions).filter(|(_, position)| tenured.contains(&Site::new(compiled, position)));
        chosen.map(|(index, _)| PositionId(index)).collect()
    }

    /// The running code has just allocated `cell`, at `position`. Allocates no cell.
    pub fn observe(vm: &Vm, cell: Value, position: usize) {
        let Some(code) = vm.frames().next().and_then(|frame| frame.code()) else { return };
        let this = vm.state::<Pretenuring>();
        if this.has_news.take() {
            this.review(vm);
        }
        let mut pending = this.pending.borrow_mut();
        if vm.flags.allocation_site_pretenuring && cell.is_young() && pending.len() < MAX_PENDING {
            let position = &code.positions.get().expect("it is installed")[position];
            pending.push((Field::new(Some(cell)), Site::new(code.function.id, position)));
        }
    }

    fn review(&self, vm: &Vm) {
        let mut tenured = self.tenured.borrow_mut();
        let mut tallies = self.tallies.borrow_mut();
        if vm.heap.major_collections() >= self.lapses_at.get() {
            recompile(vm, tenured.drain(), "its allocation sites are tried young again");
            tallies.clear();
            self.lapses_at.set(vm.heap.major_collections() + LIFETIME);
        }
        let mut pending = self.pending.borrow_mut();
        for (sample, site) in pending.extract_if(.., |(sample, _)| !sample.get().is_some_and(Value::is_young)) {
            let tally = tallies.entry(site).or_default();
            tally.samples += 1;
            tally.survivors += u32::from(sample.get().is_some());
        }
        let judged = tallies.extract_if(|_, tally| tally.samples >= SAMPLES);
        let lasting = judged.filter(|(_, tally)| tally.survivors * SAMPLES >= MIN_SURVIVORS * tally.samples);
        let new = lasting.map(|(site, _)| site).filter(|&site| tenured.insert(site));
        recompile(vm, new, "the objects of an allocation site keep surviving");
    }
}

fn recompile(vm: &Vm, sites: impl Iterator<Item = Site>, why: &str) {
    let functions: FxHashSet<_> = sites.map(|site| site.compiled).collect();
    if !functions.is_empty() {
        let is_affected = |code: &Gc<Code>| functions.contains(&code.function.id);
        vm.installed_code().into_iter().filter(is_affected).for_each(|code| manual::deoptimize(vm, &code, why));
    }
}
