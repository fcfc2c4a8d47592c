//! The way to a function's next tick.
//!
//! Running code tests one thing only, the sign of `budget`. To be called before the tick is due, tiering moves a
//! part of the budget to `withheld`. Their sum is the way that is left, so ticks fall where they would anyway.

use upshift_vm::{Code, FunctionData, Tier, TierState, Vm};

use crate::is_open_to;

fn left(data: &FunctionData) -> i32 {
    data.profile.budget.get().saturating_add(data.profile.withheld.get())
}

pub fn tick_is_due(data: &FunctionData) -> bool {
    left(data) < 0
}

/// Puts the next tick `bytes` away. `running` is the tier of the frame that will spend them first.
pub fn set(vm: &Vm, data: &FunctionData, running: Option<Tier>, bytes: u32) {
    let bytes = bytes.try_into().unwrap_or(i32::MAX);
    data.profile.granted.set(data.profile.work().wrapping_add_signed(bytes));
    divide(data, bytes, longest_run(vm, data, running));
}

/// Keeps the next tick where it is, and lets the frame run as much of the way as the function's state allows.
pub fn renew(vm: &Vm, data: &FunctionData, running: Option<Tier>) {
    divide(data, left(data), longest_run(vm, data, running));
}

pub fn look_at_once(data: &FunctionData) {
    divide(data, left(data), 0);
}

fn longest_run(vm: &Vm, data: &FunctionData, running: Option<Tier>) -> i32 {
    let profile = &data.profile;
    // The top tier's code spends nothing, so it is the interpreter that comes upon what is set for it.
    let running = running.filter(|&tier| Some(tier) < vm.flags.top_tier());
    // Quick code would take a budget that is always spent for a tick at each return.
    let always =
        vm.flags.always().is_some_and(|tier| is_open_to(vm, data, tier) && Some(tier) > running.max(data.tier()));
    let is_on_its_way = |code: &Code| !code.is_installed();
    let waits_at_a_loop = |code: &Code| code.osr_offset.is_some() && Some(code.tier) > running;
    let is_marked = matches!(profile.state.get(), TierState::Marked(tier) if Some(tier) > running);
    if always || profile.optimize_at_call.get().is_some() || profile.optimize_at_loop.get() {
        -1
    } else if is_marked || data.any_code(|code| is_on_its_way(code) || waits_at_a_loop(code)) {
        vm.flags.install_poll_budget as i32
    } else {
        i32::MAX
    }
}

fn divide(data: &FunctionData, left: i32, most: i32) {
    let profile = &data.profile;
    profile.budget.set(left.min(most));
    profile.withheld.set(left.saturating_sub(profile.budget.get()));
}
