//! The counts of the virtual clock.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::processor::Processor;
use super::{Trail, Work};
use crate::events::Activity;
use crate::flags::Flags;
use crate::{FunctionData, Native};

pub struct Meter {
    counts: [Cell<u64>; Work::ALL.len()],
    prices: [u64; Work::ALL.len()],
    idle: Cell<Duration>,
    /// The heap counts its own bytes.
    pub(in crate::events) allocated: OnceCell<Box<dyn Fn() -> u64>>,
    /// What the heap held from the operating system after the last collection.
    pub(super) committed: Cell<usize>,
    pub trail: Trail,
    pub(super) processor: Processor,
    /// By the address of the function that native code calls in a builtin's place.
    pub(super) leaves: RefCell<FxHashMap<usize, &'static Native>>,
}

fn duration(picoseconds: u128) -> Duration {
    Duration::from_nanos(u64::try_from(picoseconds / 1000).unwrap_or(u64::MAX))
}

impl Meter {
    pub(super) fn new(flags: &Flags) -> Meter {
        let meter = Meter {
            counts: [const { Cell::new(0) }; _],
            prices: Work::ALL.map(|work| work.picoseconds(flags)),
            idle: Cell::default(),
            allocated: OnceCell::new(),
            committed: Cell::new(0),
            trail: Trail::new(),
            processor: Processor::new(),
            leaves: RefCell::default(),
        };
        meter.add(Work::Start, 1);
        meter
    }

    /// Counts work that is no function's.
    #[inline]
    pub fn add(&self, work: Work, count: u64) {
        self.counts[work as usize].update(|total| total.saturating_add(count));
    }

    #[inline]
    pub fn add_for(&self, function: &FunctionData, work: Work, count: u64) {
        self.add(work, count);
        if let Some(account) = function.account() {
            account.charge(work.activity(), count.saturating_mul(self.picoseconds(work)));
        }
    }

    /// The interpreter is about to run the bytecode at `offset`. Unlike native code, it leaves no trail.
    #[inline]
    pub fn dispatch(&self, function: &FunctionData, offset: u32, opcode: u8) {
        // The two share a cache, so their order matters.
        if !self.trail.is_empty() {
            self.follow_trail();
        }
        if self.processor.mispredicts_dispatch(opcode) {
            self.add_for(function, Work::MissedDispatch, 1);
        }
        if self.processor.lacks_bytecode(function.id, offset) {
            self.add_for(function, Work::ColdBytecode, 1);
        }
    }

    pub fn count(&self, work: Work) -> u64 {
        self.settle();
        match (work, self.allocated.get()) {
            (Work::AllocatedByte, Some(allocated)) => allocated(),
            _ => self.counts[work as usize].get(),
        }
    }

    /// For native code that adds to a count itself. It never changes.
    pub fn count_address(&self, work: Work) -> usize {
        self.counts[work as usize].as_ptr() as usize
    }

    #[inline]
    pub fn picoseconds(&self, work: Work) -> u64 {
        self.prices[work as usize]
    }

    /// How long `count` units take. It charges nothing.
    pub fn price(&self, work: Work, count: u64) -> Duration {
        duration(u128::from(count) * u128::from(self.picoseconds(work)))
    }

    /// Lets time pass without work.
    pub fn wait(&self, time: Duration) {
        self.idle.update(|idle| idle.saturating_add(time));
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.counts[Work::AllocatedByte as usize].set(self.count(Work::AllocatedByte));
        let amounts =
            self.counts.iter().zip(&self.prices).map(|(count, &price)| u128::from(count.get()) * u128::from(price));
        duration(amounts.sum()).saturating_add(self.idle.get())
    }

    pub(in crate::events) fn time_of(&self, activity: Activity) -> Duration {
        if activity == Activity::Idle {
            return self.idle.get();
        }
        let works = Work::ALL.into_iter().filter(|work| work.activity() == activity);
        works.map(|work| self.price(work, self.count(work))).sum()
    }
}
