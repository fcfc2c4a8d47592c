//! The tick rule of V8 7: a function is compiled once it has stayed hot for a while with no change in its feedback. Each
//! tier has constants of its own.

use upshift_vm::Tier;
use upshift_vm::flags::Flags;

use super::{Decision, Facts, Policy};

/// The way to one tier.
struct Rule {
    budget: u32,
    ticks: u32,
    allowance_per_tick: u32,
}

impl Rule {
    fn needed(&self, function: &Facts) -> u32 {
        self.ticks + function.bytecode_length / self.allowance_per_tick
    }
}

pub struct Ticks {
    maglev: Rule,
    turbofan: Rule,
    ticks_in_maglev: u32,
    max_size_for_early_opt: u32,
    backoff_ticks: u32,
}

impl Ticks {
    pub fn new(flags: &Flags) -> Ticks {
        Ticks {
            maglev: Rule {
                budget: flags.interrupt_budget_for_maglev.min(flags.interrupt_budget),
                ticks: flags.ticks_before_maglev,
                allowance_per_tick: flags.bytecode_size_allowance_per_maglev_tick,
            },
            turbofan: Rule {
                budget: flags.interrupt_budget,
                ticks: flags.ticks_before_optimization,
                allowance_per_tick: flags.bytecode_size_allowance_per_tick,
            },
            ticks_in_maglev: flags.ticks_in_maglev,
            max_size_for_early_opt: flags.max_bytecode_size_for_early_opt,
            backoff_ticks: flags.deopt_backoff_ticks,
        }
    }

    /// The wait that deoptimizations have earned a function.
    fn backoff(&self, deopts: u32) -> u32 {
        deopts.saturating_pow(2).saturating_mul(self.backoff_ticks)
    }

    fn toward_maglev(&self, function: &Facts) -> Decision {
        let needed = self.maglev.needed(function).saturating_add(self.backoff(function.maglev_deopts));
        let decision = if function.ticks >= needed {
            Decision::compile(Tier::Maglev, "warm", self.turbofan.budget)
        } else {
            Decision::wait(self.maglev.budget)
        };
        decision.needing(needed)
    }

    fn toward_turbofan(&self, function: &Facts) -> Decision {
        // Quick code leaves less to gain, and runs through its ticks sooner.
        let patience = if function.tier == Some(Tier::Maglev) { self.ticks_in_maglev } else { 0 };
        let delay = self.backoff(function.deopts).saturating_add(patience);
        let needed = self.turbofan.needed(function);
        let is_small = function.bytecode_length < self.max_size_for_early_opt;
        let budget = self.turbofan.budget;
        let decision = match function.ticks.checked_sub(delay) {
            Some(ticks) if ticks >= needed => Decision::optimize("hot-and-stable", budget),
            Some(_) if is_small && !function.feedback_changed => Decision::optimize("small-function", budget),
            _ => Decision::wait(budget),
        };
        decision.needing(needed.saturating_add(delay))
    }
}

impl Policy for Ticks {
    fn initial_budget(&self, function: &Facts) -> u32 {
        if function.next_tier == Some(Tier::Maglev) { self.maglev.budget } else { self.turbofan.budget }
    }

    fn on_tick(&self, function: &Facts) -> Decision {
        if function.next_tier == Some(Tier::Maglev) {
            self.toward_maglev(function)
        } else {
            self.toward_turbofan(function)
        }
    }

    fn wants_osr(&self, function: &Facts) -> bool {
        function.loop_tier.is_some_and(|tier| function.ticks >= self.backoff(function.deopts_in(tier)))
    }
}
