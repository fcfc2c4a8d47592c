//! Changes of tier on request, whatever the policy says: what the `%` natives do.

use crate::{budget, is_open_to};
use upshift_vm::events::DeoptKind;
use upshift_vm::{Code, Deopt, FunctionData, Tier, TierState, Vm};

/// Unless it has that tier's code already, the function's next call compiles it and runs the code. In place of a tier
/// that is switched off, it gets the one below.
pub fn compile_at_next_call(vm: &Vm, data: &FunctionData, tier: Tier) {
    let tier = vm.flags.top_tier().min(Some(tier));
    if tier > data.tier() && tier.is_some_and(|tier| is_open_to(vm, data, tier)) {
        data.profile.optimize_at_call.set(tier);
        data.choose_entry(vm);
        budget::renew(vm, data, None);
    }
}

/// Unless it is `running` in the top tier, the function's next back edge compiles that loop for that tier and enters it.
pub fn optimize_at_next_loop(vm: &Vm, data: &FunctionData, running: Option<Tier>) {
    if vm.flags.top_tier().is_some_and(|tier| Some(tier) > running && is_open_to(vm, data, tier)) && vm.flags.use_osr {
        data.profile.optimize_at_loop.set(true);
        budget::renew(vm, data, None);
    }
}

pub fn never_optimize(vm: &Vm, data: &FunctionData) {
    data.profile.state.set(TierState::Never);
    data.profile.optimize_at_call.set(None);
    data.codes().iter().for_each(|code| deoptimize(vm, code, "%NeverOptimizeFunction"));
    budget::renew(vm, data, None);
}

/// A lazy deoptimization. It says nothing about the program, so it does not count toward back-off.
pub fn deoptimize(vm: &Vm, code: &Code, reason: &str) {
    let deopts = code.function.profile.deopts[code.tier].get();
    code.deoptimize(vm, DeoptKind::Lazy, || Deopt::new(DeoptKind::Lazy, reason));
    code.function.profile.deopts[code.tier].set(deopts);
}
