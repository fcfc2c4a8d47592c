//! The rule of Jikes RVM: assume that a function will run as long again as it has so far, and compile it when the time
//! that this saves exceeds the time that it takes. Both are in bytes of bytecode run.

use upshift_vm::flags::Flags;

use super::{Decision, Facts, Policy};

/// Compiling even the smallest function costs as much as this many bytes of bytecode add.
const BASE_LENGTH: f64 = 40.0;

pub struct CostBenefit {
    budget: u32,
    speedup: f64,
    cost_per_byte: f64,
}

impl CostBenefit {
    pub fn new(flags: &Flags) -> CostBenefit {
        let (speedup, cost_per_byte) = (flags.expected_speedup.into(), flags.compile_cost_per_byte.into());
        CostBenefit { budget: flags.interrupt_budget, speedup, cost_per_byte }
    }
}

impl Policy for CostBenefit {
    fn initial_budget(&self, _: &Facts) -> u32 {
        self.budget
    }

    /// Only the time since the feedback last changed counts, since code from before that would not have lasted.
    fn on_tick(&self, function: &Facts) -> Decision {
        let cost = (BASE_LENGTH + f64::from(function.bytecode_length)) * self.cost_per_byte;
        let saving_per_tick = f64::from(self.budget) * (1.0 - 1.0 / self.speedup);
        let needed = (cost / saving_per_tick) as u32;
        let pays = function.ticks >= needed;
        if pays { Decision::optimize("pays-off", self.budget) } else { Decision::wait(self.budget) }.needing(needed)
    }
}
