//! Policies: which functions are optimized, and when. `docs/tiering.md` says how to add one.

mod cost_benefit;
mod counter;
mod invocations;
mod ticks;

use upshift_vm::events::FunctionRef;
use upshift_vm::flags::Flags;
use upshift_vm::{FunctionData, Gc, Tier, Vm};

/// Budgets are in bytes of bytecode run.
pub trait Policy {
    /// The way to a function's first tick.
    fn initial_budget(&self, function: &Facts) -> u32;

    /// Asked at every tick. A tier changes nothing for a function that has it already, or is marked for it.
    fn on_tick(&self, function: &Facts) -> Decision;

    /// A marked or optimized function has ticked at a back edge. Is that loop to be compiled?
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

/// What a policy knows of a function. It gives no way into the engine, and lasts no longer than the hook's call:
///
/// ```compile_fail
/// # use upshift_tiering::policy::Facts;
/// fn keep(facts: &Facts<'_>) -> impl Sized + 'static + use<> {
///     *facts
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    vm: &'a Vm,
    pub(crate) data: Gc<FunctionData>,
    /// The best tier that it runs in, at its entry or in the frame that has ticked.
    pub tier: Option<Tier>,
    /// The ticks before this one, since its feedback last changed, it got quick code, or code was thrown away.
    pub ticks: u32,
    pub bytecode_length: u32,
    /// Calls and back edges count only in the interpreter and in quick code.
    pub invocations: u32,
    pub back_edges: u32,
    /// Of TurboFan's code.
    pub deopts: u32,
    pub maglev_deopts: u32,
    /// The feedback of any function has changed since the last tick of any function.
    pub feedback_changed: bool,
    /// The lowest tier above what it has or is marked for that could compile it. With none, no decision matters.
    pub next_tier: Option<Tier>,
    /// Whether there is a `next_tier`.
    pub is_candidate: bool,
}

impl Facts<'_> {
    /// Its name, its id and where it is defined.
    pub fn function(&self) -> FunctionRef {
        self.data.reference()
    }

    /// Runs `body` with the engine's clocks stopped, so that the program is not charged for a slow policy.
    pub fn off_the_clock<T>(&self, body: impl FnOnce() -> T) -> T {
        self.vm.events.uncharged(body)
    }

    /// Ends the process, with the event stream complete.
    pub fn exit(&self, status: i32) -> ! {
        self.vm.host().exit(self.vm, status)
    }

    pub(crate) fn of(vm: &Vm, data: Gc<FunctionData>, running: Option<Tier>) -> Facts<'_> {
        let profile = &data.profile;
        let tier = data.tier().max(running);
        let reached = tier.max(crate::marked(&data));
        let next_tier = Tier::ALL.into_iter().find(|&tier| Some(tier) > reached && crate::is_open_to(vm, &data, tier));
        Facts {
            vm,
            tier,
            next_tier,
            is_candidate: next_tier.is_some(),
            back_edges: profile.back_edges.get(),
            data,
            ticks: profile.ticks.get(),
            bytecode_length: profile.bytecode_length.get(),
            invocations: profile.invocations.get(),
            deopts: profile.deopts[Tier::TurboFan].get(),
            maglev_deopts: profile.deopts[Tier::Maglev].get(),
            feedback_changed: vm.feedback_changed.get(),
        }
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
    /// The `ticks` at which the function would be optimized, if the policy can tell.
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
