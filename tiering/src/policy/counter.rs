//! The rule of JavaScriptCore: calls and back edges add to one counter. Maglev has the threshold of its DFG, and TurboFan
//! that of its FTL. A threshold grows with the function's size, and doubles with each recompilation by that tier.

use upshift_vm::flags::Flags;
use upshift_vm::{PerTier, Tier};

use super::{Decision, Facts, Policy};

pub struct Counter {
    thresholds: PerTier<u32>,
    entry_weight: u32,
    small_size: u32,
    calls_per_tick: u32,
    most_budget: u32,
}

impl Counter {
    pub fn new(flags: &Flags) -> Counter {
        Counter {
            thresholds: PerTier([flags.counter_threshold_for_maglev, flags.counter_threshold]),
            entry_weight: flags.counter_entry_weight,
            small_size: flags.counter_small_size,
            calls_per_tick: flags.counter_calls_per_tick,
            most_budget: flags.interrupt_budget,
        }
    }
}

impl Policy for Counter {
    fn initial_budget(&self, function: &Facts) -> u32 {
        function.bytecode_length.saturating_mul(self.calls_per_tick).min(self.most_budget)
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        let tier = function.next_tier.unwrap_or(Tier::TurboFan);
        let count = f64::from(function.invocations) * f64::from(self.entry_weight) + f64::from(function.back_edges);
        let scale = (f64::from(function.bytecode_length.max(self.small_size)) / f64::from(self.small_size)).sqrt();
        let threshold = f64::from(self.thresholds[tier]) * scale * f64::from(function.deopts_in(tier)).exp2();
        let budget = self.initial_budget(function);
        if count >= threshold { Decision::compile(tier, "counter", budget) } else { Decision::wait(budget) }
    }
}
