//! Policies: which functions go to which tier, and when. `docs/tiering.md` says how to add one.

mod cost_benefit;
mod counter;
mod decision;
mod facts;
mod invocations;
pub mod json;
mod stability;
pub mod thresholds;
mod ticks;

use std::io;
use std::time::Duration;

use upshift_vm::Tier;
use upshift_vm::events::Compilation;
use upshift_vm::flags::Flags;

pub use decision::Decision;
pub(crate) use facts::Moment;
pub use facts::{Caller, Departure, Effort, Facts};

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

    /// A compiler has produced code, which is installed next if it is still valid.
    fn on_compile(&self, _function: &Facts, _compilation: &Compilation) {}

    /// Whether `on_compile` reads [`Compilation::inlined`], which may otherwise be empty. Naming functions takes time.
    fn reads_inlined_functions(&self) -> bool {
        false
    }

    /// Code has become reachable, for the function's entry or with `osr` for a loop.
    fn on_install(&self, _function: &Facts, _tier: Tier, _osr: bool) {}

    /// One call goes on in the interpreter, and its code is kept. [`Facts::departure`] says where and why.
    fn on_exit(&self, _function: &Facts) {}

    /// Installed code of the function was thrown away. [`Facts::departure`] has more than the reason.
    fn on_deopt(&self, _function: &Facts, _reason: &dyn Fn() -> String) {}

    /// The program has ended, at that time on its clock.
    fn on_finish(&self, _time: Duration) {}

    /// The last call of all. An error makes the run fail.
    fn finish(&self) -> io::Result<()> {
        Ok(())
    }
}

/// The policy that `--policy` names, unless that is a script.
pub fn built_in(flags: &Flags) -> io::Result<Option<Box<dyn Policy>>> {
    if flags.thresholds.is_some() && flags.policy != "stability" {
        return Err(io::Error::other("--thresholds needs --policy=stability"));
    }
    let policy: Box<dyn Policy> = match flags.policy.as_str() {
        "ticks" => Box::new(ticks::Ticks::new(flags)),
        "invocations" => Box::new(invocations::Invocations::new(flags)),
        "counter" => Box::new(counter::Counter::new(flags)),
        "cost-benefit" => Box::new(cost_benefit::CostBenefit::new(flags)),
        "stability" => Box::new(stability::Stability::new(flags)?),
        _ => return Ok(None),
    };
    if let Some(name) = flags.policy_parameter.0.keys().next() {
        let problem = format!("--policy.{name}: only a script has parameters, and {} is built in", flags.policy);
        return Err(io::Error::other(problem));
    }
    Ok(Some(policy))
}
