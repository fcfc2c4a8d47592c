//! The engine's clock: the wall's, or under `--predictable` a virtual one, which prices the work done.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use super::Activity;
use crate::flags::Flags;

macro_rules! works {
    ($(#[doc = $doc:literal] $variant:ident: $flag:ident, $activity:ident;)*) => {
        /// What the virtual clock counts. The price of each is a flag.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Work {
            $(#[doc = $doc] $variant,)*
        }

        impl Work {
            pub const ALL: [Work; [$($doc),*].len()] = [$(Work::$variant),*];

            /// The name of the flag that has its price.
            pub fn name(self) -> String {
                [$(stringify!($flag)),*][self as usize].replace('_', "-")
            }

            pub fn activity(self) -> Activity {
                [$(Activity::$activity),*][self as usize]
            }

            fn picoseconds(self, flags: &Flags) -> u64 {
                [$(flags.$flag),*][self as usize].into()
            }
        }
    };
}

works! {
    /// A bytecode that was run, times its weight.
    Bytecode: cost_bytecode, Interpreter;
    /// A node of either tier's code that was run, times its weight.
    NativeNode: cost_native_node, Native;
    /// A call of a helper, by native code.
    HelperCall: cost_helper_call, Helpers;
    /// A call of a builtin's quick path, which has no frame.
    LeafCall: cost_leaf_call, Builtins;
    /// A call of a builtin in Rust.
    BuiltinCall: cost_builtin_call, Builtins;
    /// A step of the interpreter of regular expressions.
    RegExpStep: cost_regexp_step, Builtins;
    /// It stands for the collector's work too, whose own amount depends on what the stack happens to pin.
    AllocatedByte: cost_allocated_byte, Collector;
    /// A code unit of source text that was parsed.
    SourceUnit: cost_source_unit, Compilers;
    /// A node that the graph builder made.
    BuiltNode: cost_built_node, Compilers;
    /// A node that a pass looked at.
    PassNode: cost_pass_node, Compilers;
    /// An instruction that was lowered, and compiled by Cranelift.
    CraneliftInstruction: cost_cranelift_instruction, Compilers;
    /// A machine operation that was lowered, and emitted by Maglev.
    MaglevInstruction: cost_maglev_instruction, Compilers;
}

/// The virtual clock.
pub struct Meter {
    /// Native code adds to these itself.
    counts: Box<[Cell<u64>; Work::ALL.len()]>,
    prices: [u64; Work::ALL.len()],
    idle: Cell<Duration>,
    /// The heap counts its own bytes.
    pub(super) allocated: OnceCell<Box<dyn Fn() -> u64>>,
}

impl Meter {
    #[inline]
    pub fn add(&self, work: Work, count: u64) {
        self.counts[work as usize].update(|total| total + count);
    }

    pub fn count(&self, work: Work) -> u64 {
        match (work, self.allocated.get()) {
            (Work::AllocatedByte, Some(allocated)) => allocated(),
            _ => self.counts[work as usize].get(),
        }
    }

    /// The address never changes.
    pub fn count_address(&self, work: Work) -> usize {
        self.counts[work as usize].as_ptr() as usize
    }

    #[inline]
    pub fn picoseconds(&self, work: Work) -> u64 {
        self.prices[work as usize]
    }

    /// How long `count` units take. It charges nothing.
    pub fn price(&self, work: Work, count: u64) -> Duration {
        Duration::from_nanos((u128::from(count) * u128::from(self.picoseconds(work)) / 1000) as u64)
    }

    /// Lets time pass without work.
    pub fn wait(&self, time: Duration) {
        self.idle.update(|idle| idle.saturating_add(time));
    }

    pub(super) fn time_of(&self, activity: Activity) -> Duration {
        if activity == Activity::Idle {
            return self.idle.get();
        }
        let works = Work::ALL.into_iter().filter(|work| work.activity() == activity);
        works.map(|work| self.price(work, self.count(work))).sum()
    }
}

pub(super) enum Clock {
    Wall {
        start: Instant,
        /// The time that a policy script took.
        excluded: Cell<Duration>,
    },
    Virtual(Meter),
}

impl Clock {
    pub fn new(flags: &Flags) -> Clock {
        if !flags.predictable {
            return Clock::Wall { start: Instant::now(), excluded: Cell::default() };
        }
        let prices = Work::ALL.map(|work| work.picoseconds(flags));
        Clock::Virtual(Meter { counts: Box::default(), prices, idle: Cell::default(), allocated: OnceCell::new() })
    }

    pub fn elapsed(&self) -> Duration {
        match self {
            Clock::Wall { start, excluded } => start.elapsed().saturating_sub(excluded.get()),
            Clock::Virtual(meter) => Activity::ALL.into_iter().map(|activity| meter.time_of(activity)).sum(),
        }
    }
}
