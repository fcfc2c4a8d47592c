//! The rule of JavaScriptCore: calls and back edges add to one counter. Its threshold grows with the function's size,
//! and doubles with each recompilation.

use upshift_vm::flags::Flags;

use super::{Decision, Facts, Policy};

/// The threshold grows with the square root of the size, from this many bytes of bytecode on.
const SMALL: u32 = 200;
/// The counter is read about once in this many calls.
const CALLS_PER_TICK: u32 = 64;

pub struct Counter {
    threshold: u32,
    entry_weight: u32,
    most_budget: u32,
}

impl Counter {
    pub fn new(flags: &Flags) -> Counter {
        let (threshold, entry_weight) = (flags.counter_threshold, flags.counter_entry_weight);
        Counter { threshold, entry_weight, most_budget: flags.interrupt_budget }
    }
}

impl Policy for Counter {
    fn initial_budget(&self, function: &Facts) -> u32 {
        function.bytecode_length.saturating_mul(CALLS_PER_TICK).min(self.most_budget)
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        let count = f64::from(function.invocations) * f64::from(self.entry_weight) + f64::from(function.back_edges);
        let scale = (f64::from(function.bytecode_length.max(SMALL)) / f64::from(SMALL)).sqrt();
        let threshold = f64::from(self.threshold) * scale * f64::from(function.deopts).exp2();
        let budget = self.initial_budget(function);
        if count >= threshold { Decision::optimize("counter", budget) } else { Decision::wait(budget) }
    }
}
