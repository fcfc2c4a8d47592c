//! The rule of today's V8: a function goes to the next tier when it has run its own length so many times. On the way to
//! TurboFan, a change in its feedback puts that off by a whole tick.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use upshift_vm::flags::Flags;
use upshift_vm::{FunctionId, Tier};

use super::{Decision, Facts, Policy};

pub struct Invocations {
    for_maglev: u32,
    per_tick: u32,
    needed: u32,
    /// The calls' worth that each function has run toward TurboFan since it last lost code. Feedback does not reset it.
    counts: RefCell<FxHashMap<FunctionId, u32>>,
}

impl Invocations {
    pub fn new(flags: &Flags) -> Invocations {
        Invocations {
            for_maglev: flags.invocation_count_for_maglev,
            per_tick: flags.invocation_count_per_tick,
            needed: flags.invocation_count_for_turbofan,
            counts: RefCell::default(),
        }
    }
}

impl Policy for Invocations {
    fn initial_budget(&self, function: &Facts) -> u32 {
        let calls = if function.next_tier == Some(Tier::Maglev) { self.for_maglev } else { self.per_tick };
        function.bytecode_length.saturating_mul(calls)
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        let budget = function.bytecode_length.saturating_mul(self.per_tick);
        if function.next_tier == Some(Tier::Maglev) {
            // The whole way to Maglev is one budget.
            return Decision::compile(Tier::Maglev, "invocation-count", budget).needing(0);
        }
        let mut counts = self.counts.borrow_mut();
        let count = counts.entry(function.data.id).or_default();
        *count = count.saturating_add(self.per_tick);
        let ticks_left = self.needed.saturating_sub(*count).div_ceil(self.per_tick);
        let needed = function.ticks.saturating_add(ticks_left).max(1);
        let is_due = function.ticks >= needed;
        if is_due { Decision::optimize("invocation-count", budget) } else { Decision::wait(budget) }.needing(needed)
    }

    fn on_deopt(&self, function: &Facts, _: &dyn Fn() -> String) {
        self.counts.borrow_mut().remove(&function.data.id);
    }
}
