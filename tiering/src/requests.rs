//! Marking a function for a tier, and having it compiled.

use std::borrow::Cow;

use upshift_vm::events::{Activity, Event, EventKind};
use upshift_vm::{FunctionData, FunctionId, Tier, TierState, Vm};

use crate::limits::may_compile;
use crate::{Cause, Orders, Request, Tiering};

impl Tiering {
    /// Has the code installed on return, if it can be compiled at all.
    pub(crate) fn compile_now(&self, vm: &Vm, request: Request) {
        let Some(compiler) = self.compiler() else { return };
        let Request { tier, osr_offset, .. } = request;
        let data = request.function.data();
        if data.code(tier, osr_offset).is_some_and(|code| !code.is_installed()) {
            compiler.wait_idle(vm);
            self.poll(vm);
        }
        if data.code(tier, osr_offset).is_none() && may_compile(vm, &data, tier) {
            let reason = match (request.cause, tier) {
                (Cause::Always, Tier::Maglev) => "always-maglev",
                (Cause::Always, Tier::TurboFan) => "always-turbofan",
                (Cause::Manual | Cause::Policy, _) => "manual",
            };
            mark(vm, &data, tier, reason.into(), osr_offset);
            self.compile(vm, request);
        }
    }

    pub(crate) fn compile(&self, vm: &Vm, request: Request) {
        let Some(compiler) = self.compiler() else { return };
        let Request { tier, osr_offset, .. } = request;
        let data = request.function.data();
        let _activity = vm.events.enter(Activity::Compilers);
        let orders = self.orders.borrow().get(&(data.id, tier)).filter(|_| request.cause == Cause::Policy).cloned();
        compiler.compile(vm, request, &orders.unwrap_or_default());
        // After a passing failure the function has to become hot again.
        if data.code(tier, osr_offset).is_none() {
            data.profile.ticks.set(0);
            if marked(&data) == Some(tier) && data.code(tier, None).is_none() {
                data.profile.state.set(TierState::Unmarked);
            }
        }
    }

    /// They hold until the function is next marked for that tier.
    pub(crate) fn keep_orders(&self, function: FunctionId, tier: Tier, orders: Orders) {
        let mut all = self.orders.borrow_mut();
        if orders == Orders::default() {
            all.remove(&(function, tier));
        } else {
            all.insert((function, tier), orders);
        }
    }

    /// `ticking` may be marked with no compilation under way, since its first call has not ended.
    pub(crate) fn cancel(&self, vm: &Vm, ticking: &FunctionData, function: FunctionId) {
        self.compiler().inspect(|compiler| compiler.cancel(vm, function));
        if function == ticking.id && marked(ticking).is_some() {
            ticking.profile.state.set(TierState::Unmarked);
        }
    }
}

/// The tier whose code for its entry the function is waiting for.
pub fn marked(data: &FunctionData) -> Option<Tier> {
    if let TierState::Marked(tier) = data.profile.state.get() { Some(tier) } else { None }
}

pub fn mark(vm: &Vm, data: &FunctionData, tier: Tier, reason: Cow<'static, str>, osr_offset: Option<u32>) {
    if osr_offset.is_none() && Some(tier) > marked(data) {
        data.profile.state.set(TierState::Marked(tier));
    }
    if vm.events.wants(EventKind::Marked) {
        vm.events.emit(Event::Marked { function: data.reference(), tier, reason, osr: osr_offset.is_some() });
    }
}
