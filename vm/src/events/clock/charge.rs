//! How the engine's Rust moves the virtual clock. Where there is none, a charge is one test of a word of the engine.

use std::time::Duration;

use upshift_gc::Report;

use super::{Meter, Work};
use crate::events::{Activity, ActivityGuard};
use crate::{FunctionData, Gc, Known, Leaf, Native, Value, Vm};

impl Vm {
    /// Charges the function that is running.
    #[inline(always)]
    pub fn charge(&self, work: Work, count: u64) {
        if self.events.meter().is_some() {
            self.charge_running(work, count);
        }
    }

    /// Likewise, for a count that takes time to find.
    #[inline(always)]
    pub fn charge_with(&self, work: Work, count: impl FnOnce() -> usize) {
        if self.events.meter().is_some() {
            std::hint::cold_path();
            self.charge_running(work, count() as u64);
        }
    }

    #[cold]
    #[inline(never)]
    fn charge_running(&self, work: Work, count: u64) {
        let Some(meter) = self.events.meter() else { return };
        match self.running_function() {
            Some(function) => meter.add_for(&function, work, count),
            None => meter.add(work, count),
        }
        if self.flags.record_slow_paths && work.activity() != Activity::Parser {
            self.charge_slow_path(meter.price(work, count));
        }
    }

    fn running_function(&self) -> Option<Gc<FunctionData>> {
        let frame = self.frames().next()?;
        frame.function().or_else(|| Some(frame.code()?.function))
    }

    /// Charges what is done until the guard is dropped to the parser.
    pub fn enter_parser(&self) -> Parsing<'_> {
        Parsing { vm: self, _activity: self.events.enter(Activity::Parser) }
    }

    /// Comes after work whose way through Rust may differ between two runs that must be the same, such as recording or
    /// asking a policy. The pointers that it has left in the dead stack could otherwise pin cells in only one of them.
    #[inline(always)]
    pub fn erase_traces(&self) {
        if self.events.meter().is_some() {
            std::hint::cold_path();
            self.heap.clear_used_stack();
        }
    }
}

#[must_use]
pub struct Parsing<'a> {
    vm: &'a Vm,
    _activity: ActivityGuard,
}

impl Drop for Parsing<'_> {
    fn drop(&mut self) {
        let tokens = upshift_frontend::take_token_count();
        self.vm.events.meter().inspect(|meter| meter.add(Work::Token, tokens));
        self.vm.erase_traces();
    }
}

/// What metered code calls in place of `leaf`.
pub extern "C" fn call_metered_leaf(vm: &Vm, this: Value, first: Value, second: Value, leaf: &Leaf) -> Option<Value> {
    let result = (leaf.call)(vm, this, first, second)?;
    let native = vm.events.meter().and_then(|meter| meter.leaves.borrow().get(&(leaf.call as usize)).copied());
    match native.map(|native| (native.known, &native.cost)) {
        Some((Some(Known::StaticLeaf(_) | Known::ConstructorLeaf(_)), cost)) => {
            cost.charge(vm, Value::UNDEFINED, &[this, first, second], result);
        }
        Some((_, cost)) => cost.charge(vm, this, &[first, second], result),
        None => {}
    }
    Some(result)
}

impl Meter {
    pub(crate) fn note_leaf(&self, native: &'static Native) {
        self.leaves.borrow_mut().extend(native.stand_in().map(|address| (address, native)));
    }

    /// Returns the length of the pause. `tenured` is the bytes that have ever been.
    pub(crate) fn charge_collection(&self, report: &Report, tenured: u64) -> Duration {
        let committed = report.after.committed;
        self.add(Work::FreshByte, committed.saturating_sub(self.committed.replace(committed)) as u64);
        self.add(Work::TenuredByte, tenured - self.count(Work::TenuredByte));
        let effort = report.effort;
        let works = [
            (Work::Collection, 1),
            (Work::CopiedByte, effort.copied),
            (Work::ScannedByte, effort.scanned),
            (Work::MarkedByte, effort.marked),
            (Work::SweptByte, effort.swept),
            (Work::WatchedCell, effort.watched_cells),
        ];
        works.into_iter().for_each(|(work, count)| self.add(work, count as u64));
        works.into_iter().map(|(work, count)| self.price(work, count as u64)).sum()
    }
}
