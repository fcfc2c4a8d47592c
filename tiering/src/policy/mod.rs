//! Policies: which functions go to which tier, and when. `docs/tiering.md` says how to add one.

mod cost_benefit;
mod counter;
mod facts;
mod invocations;
mod ticks;

use upshift_vm::Tier;
use upshift_vm::flags::Flags;

pub use facts::Facts;

/// Budgets are in bytes of bytecode run.
pub trait Policy {
    /// The way to a function's first tick, and to the first after it has fallen from quick code to the interpreter.
    fn initial_budget(&self, function: &Facts) -> u32;

    /// Asked at every tick. A tier changes nothing for a function that has it already, or is marked for it.
    fn on_tick(&self, function: &Facts) -> Decision;

    /// A frame below the tier that its function has [reached](Facts::reached) has ticked at a back edge. Is that loop
    /// to be compiled, by [`Facts::loop_tier`]?
    fn wants_osr(&self, _function: &Facts) -> bool {
        true
    }

    /// Installed code of the function was thrown away.
    fn on_deopt(&self, _function: &Facts, _reason: &dyn Fn() -> String) {}

    /// The program has ended.
    fn finish(&self) -> std::io::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// What is to compile the function, if anything.
    pub tier: Option<Tier>,
    /// How events name the decision.
    pub word: &'static str,
    /// The way to the next tick.
    pub budget: u32,
    /// The `ticks` at which the function would go to its next tier, if the policy can tell.
    pub needed: Option<u32>,
}

impl Decision {
    pub fn compile(tier: Tier, reason: &'static str, budget: u32) -> Decision {
        Decision { tier: Some(tier), word: reason, budget, needed: None }
    }

    /// Chooses the top tier.
    pub fn optimize(reason: &'static str, budget: u32) -> Decision {
        Decision::compile(Tier::TurboFan, reason, budget)
    }

    pub fn wait(budget: u32) -> Decision {
        Decision { tier: None, word: "do-not-optimize", budget, needed: None }
    }

    pub fn needing(self, ticks: u32) -> Decision {
        Decision { needed: Some(ticks), ..self }
    }
}

/// The policy that `--policy` names, unless that is a script.
pub fn built_in(flags: &Flags) -> Option<Box<dyn Policy>> {
    Some(match flags.policy.as_str() {
        "ticks" => Box::new(ticks::Ticks::new(flags)),
        "invocations" => Box::new(invocations::Invocations::new(flags)),
        "counter" => Box::new(counter::Counter::new(flags)),
        "cost-benefit" => Box::new(cost_benefit::CostBenefit::new(flags)),
        _ => return None,
    })
}
