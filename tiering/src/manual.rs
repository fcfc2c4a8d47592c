//! Changes of tier on request, whatever the policy says: what the `%` natives do.

use crate::budget;
use upshift_vm::events::DeoptKind;
use upshift_vm::{Code, Deopt, FunctionData, TierState, Vm};

/// Unless it is optimized already, the function's next call compiles it and runs the code.
pub fn optimize_at_next_call(vm: &Vm, data: &FunctionData) {
    if !vm.flags.jitless && !data.is_optimized() && data.profile.state.get() != TierState::Never {
        data.profile.optimize_at_call.set(true);
        budget::renew(vm, data);
    }
}

/// The next back edge that the function takes in the interpreter compiles that loop and enters it.
pub fn optimize_at_next_loop(vm: &Vm, data: &FunctionData) {
    if !vm.flags.jitless && vm.flags.use_osr {
        data.profile.optimize_at_loop.set(true);
        budget::renew(vm, data);
    }
}

pub fn never_optimize(vm: &Vm, data: &FunctionData) {
    data.profile.state.set(TierState::Never);
    data.profile.optimize_at_call.set(false);
    data.codes().iter().for_each(|code| deoptimize(vm, code, "%NeverOptimizeFunction"));
    budget::renew(vm, data);
}

/// A lazy deoptimization. It says nothing about the program, so it does not count toward back-off.
pub fn deoptimize(vm: &Vm, code: &Code, reason: &str) {
    let deopts = code.function.profile.deopts.get();
    code.deoptimize(vm, DeoptKind::Lazy, || Deopt::new(DeoptKind::Lazy, reason));
    code.function.profile.deopts.set(deopts);
}
