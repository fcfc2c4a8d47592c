//! What a policy is told.

use upshift_vm::events::FunctionRef;
use upshift_vm::{FunctionData, Gc, Tier, Vm};

use super::Decision;
use crate::is_open_to;
use crate::requests::marked;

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
    /// The tier that it has been chosen for, and has no code of yet.
    pub marked: Option<Tier>,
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
    /// The lowest tier that could compile it, above the one that it has reached. With none, no decision matters.
    pub next_tier: Option<Tier>,
    /// The highest tier that is switched on and has not given it up.
    pub top_tier: Option<Tier>,
    /// In [`Policy::wants_osr`](super::Policy::wants_osr), the tier that would compile the loop.
    pub loop_tier: Option<Tier>,
    /// Whether [`Decision::optimize`] would mark it.
    pub is_candidate: bool,
}

impl Facts<'_> {
    /// Its name, its id and where it is defined.
    pub fn function(&self) -> FunctionRef {
        self.data.reference()
    }

    /// The best tier that it runs in or is marked for.
    pub fn reached(&self) -> Option<Tier> {
        self.tier.max(self.marked)
    }

    /// How often its code of that tier has been thrown away.
    pub fn deopts_in(&self, tier: Tier) -> u32 {
        self.data.profile.deopts[tier].get()
    }

    /// Runs `body` with the engine's clocks stopped, so that the program is not charged for a slow policy.
    pub fn off_the_clock<T>(&self, body: impl FnOnce() -> T) -> T {
        self.vm.events.uncharged(body)
    }

    /// Ends the process, with the event stream complete.
    pub fn exit(&self, status: i32) -> ! {
        self.vm.host().exit(self.vm, status)
    }

    /// The tier that a decision comes to, if that could compile the function. Without TurboFan, what a policy would
    /// optimize gets quick code.
    pub(crate) fn grant(&self, decision: &Decision) -> Option<Tier> {
        decision.tier.min(self.vm.flags.top_tier()).filter(|&tier| is_open_to(self.vm, &self.data, tier))
    }

    /// The tier that a decision would mark the function for.
    pub(crate) fn step(&self, decision: &Decision) -> Option<Tier> {
        self.grant(decision).filter(|&tier| Some(tier) > self.reached())
    }

    pub(crate) fn of(vm: &Vm, data: Gc<FunctionData>, running: Option<Tier>) -> Facts<'_> {
        let profile = &data.profile;
        let tier = data.tier().max(running);
        let marked = marked(&data);
        let open_tiers = || Tier::ALL.into_iter().filter(|&tier| is_open_to(vm, &data, tier));
        let next_tier = open_tiers().find(|&next| Some(next) > tier.max(marked));
        let top_tier = open_tiers().next_back();
        Facts {
            vm,
            data,
            tier,
            marked,
            ticks: profile.ticks.get(),
            bytecode_length: profile.bytecode_length.get(),
            invocations: profile.invocations.get(),
            back_edges: profile.back_edges.get(),
            deopts: profile.deopts[Tier::TurboFan].get(),
            maglev_deopts: profile.deopts[Tier::Maglev].get(),
            feedback_changed: vm.feedback_changed.get(),
            next_tier,
            top_tier,
            loop_tier: None,
            is_candidate: next_tier.is_some() && top_tier == vm.flags.top_tier(),
        }
    }
}
