//! The way to a function's next tick.
//!
//! The interpreter tests one thing only, the sign of `budget`. To be called before the tick is due, tiering moves a
//! part of the budget to `withheld`. Their sum is the way that is left, so ticks fall where they would anyway.

use upshift_vm::{FunctionData, TierState, Vm};

fn left(data: &FunctionData) -> i32 {
    data.profile.budget.get().saturating_add(data.profile.withheld.get())
}

pub fn tick_is_due(data: &FunctionData) -> bool {
    left(data) < 0
}

/// Puts the next tick `bytes` away.
pub fn set(vm: &Vm, data: &FunctionData, bytes: u32) {
    divide(vm, data, bytes.try_into().unwrap_or(i32::MAX));
}

/// Keeps the next tick where it is, and gives the interpreter as much of the way as the function's state allows.
pub fn renew(vm: &Vm, data: &FunctionData) {
    divide(vm, data, left(data));
}

fn divide(vm: &Vm, data: &FunctionData, left: i32) {
    let profile = &data.profile;
    let state = profile.state.get();
    let always = vm.flags.always_turbofan && state != TierState::Never;
    let most = if always || profile.optimize_at_call.get() || profile.optimize_at_loop.get() {
        -1
    } else if state == TierState::Marked || data.any_code(|_| true) {
        // Code is on its way, or waits at a loop.
        vm.flags.install_poll_budget as i32
    } else {
        i32::MAX
    };
    profile.budget.set(left.min(most));
    profile.withheld.set(left.saturating_sub(profile.budget.get()));
}
