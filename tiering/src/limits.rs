//! The limits that hold whatever the policy says.

use upshift_vm::events::{Event, EventKind};
use upshift_vm::{FunctionData, Tier, TierState, Vm};

/// Whether the tier is switched on, and has not given the function up.
pub fn is_open_to(vm: &Vm, data: &FunctionData, tier: Tier) -> bool {
    vm.flags.allows(tier) && data.profile.state.get() != TierState::Never && !data.profile.is_refused[tier].get()
}

pub fn is_too_large(vm: &Vm, data: &FunctionData) -> bool {
    data.profile.bytecode_length.get() > vm.flags.max_optimized_bytecode_size
}

/// A function that is past a limit is given up for good.
pub fn may_compile(vm: &Vm, data: &FunctionData, tier: Tier) -> bool {
    let profile = &data.profile;
    // A large function meets its paths one after another, and each new one costs a deoptimization.
    let allowance = profile.bytecode_length.get() / vm.flags.bytecode_size_allowance_per_recompilation;
    let deopts = profile.deopts[tier].get();
    let reason = if !is_open_to(vm, data, tier) {
        return false;
    } else if is_too_large(vm, data) {
        Tier::ALL.into_iter().for_each(|tier| refuse(vm, data, tier));
        format!("it has {} bytes of bytecode", profile.bytecode_length.get())
    } else if deopts > vm.flags.max_recompilations.saturating_add(allowance) {
        refuse(vm, data, tier);
        format!("it was deoptimized {deopts} times")
    } else {
        return true;
    };
    if vm.events.wants(EventKind::CompileFailed) {
        vm.events.emit(Event::CompileFailed { function: data.reference(), tier, osr: false, reason });
    }
    false
}

/// The tier will never compile the function again.
pub fn refuse(vm: &Vm, data: &FunctionData, tier: Tier) {
    let profile = &data.profile;
    profile.is_refused[tier].set(true);
    if !Tier::ALL.into_iter().any(|tier| is_open_to(vm, data, tier)) {
        profile.state.set(TierState::Never);
    } else if profile.state.get() == TierState::Marked(tier) {
        profile.state.set(TierState::Unmarked);
    }
}
