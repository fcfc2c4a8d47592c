//! The tick rule of V8 7: a function is optimized once it has stayed hot for a while with no change in its feedback.

use super::{Decision, Facts, Policy};
use upshift_vm::flags::Flags;

pub struct Ticks {
    budget: u32,
    ticks_before_optimization: u32,
    allowance_per_tick: u32,
    max_size_for_early_opt: u32,
    backoff_ticks: u32,
}

impl Ticks {
    pub fn new(flags: &Flags) -> Ticks {
        Ticks {
            budget: flags.interrupt_budget,
            ticks_before_optimization: flags.ticks_before_optimization,
            allowance_per_tick: flags.bytecode_size_allowance_per_tick,
            max_size_for_early_opt: flags.max_bytecode_size_for_early_opt,
            backoff_ticks: flags.deopt_backoff_ticks,
        }
    }

    /// The wait that the function's deoptimizations have earned it.
    fn backoff(&self, function: &Facts) -> u32 {
        function.deopts.saturating_pow(2).saturating_mul(self.backoff_ticks)
    }
}

impl Policy for Ticks {
    fn initial_budget(&self, _: &Facts) -> u32 {
        self.budget
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        let needed = self.ticks_before_optimization + function.bytecode_length / self.allowance_per_tick;
        let small = function.bytecode_length < self.max_size_for_early_opt;
        let decision = match function.ticks.checked_sub(self.backoff(function)) {
            Some(ticks) if ticks >= needed => Decision::optimize("hot-and-stable", self.budget),
            Some(_) if small && !function.feedback_changed => Decision::optimize("small-function", self.budget),
            _ => Decision::wait(self.budget),
        };
        decision.needing(needed.saturating_add(self.backoff(function)))
    }

    fn wants_osr(&self, function: &Facts) -> bool {
        function.ticks >= self.backoff(function)
    }
}
