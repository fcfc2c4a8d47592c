//! Feedback kept apart by caller.
//!
//! A helper that many callers share sees all their shapes and callbacks, and goes megamorphic although each caller has only
//! one. So a call site that gives such a helper much work gets a *twin* of it: a second function from the same source, in the
//! same context, with feedback and code of its own. The site still checks for the helper, and then calls the twin.
//!
//! No program can hold a twin, so only functions that never look at themselves have any.

use upshift_ignition::bytecode::{ArgumentsKind, Constant, Reg};
use upshift_ignition::{Body, body_of};
use upshift_vm::ic::{CallSite, CallTarget};
use upshift_vm::{Field, Function, FunctionData, FunctionKind, Gc, Origin, Tier, TierState, Value, Vm};

/// How many of its sites have seen too much to be quick.
fn blur(vm: &Vm, body: &Body) -> usize {
    body.call_sites.iter().filter(|site| site.target() == CallTarget::Many).count()
        + body
            .property_sites
            .iter()
            .filter(|site| site.has_more_shapes_than(vm.flags.max_shapes_before_splitting))
            .count()
}

/// Whether its feedback might be better for fewer callers.
pub fn is_shared_helper(vm: &Vm, data: Gc<FunctionData>) -> bool {
    data.profile.bytecode_length.get() <= vm.flags.max_inlined_bytecode_size
        && matches!(data.kind, FunctionKind::Normal | FunctionKind::Method)
        && matches!(data.origin, Origin::Source { summary: Some(_), .. })
        && !data.has_many_closures()
        && body_of(data).is_some_and(|body| body.unit.functions.is_empty() && blur(vm, &body) > 0)
}

/// Where quick code finds the twin of a site's target, or `undefined`. The site is one of `body`.
pub fn twin_slot<'a>(body: &Body, site: &'a CallSite) -> &'a Field<Option<Value>> {
    if !site.awaits_twin() && site.twin().is_none() {
        body.splittable_sites.borrow_mut().extend(body.call_sites.element_offset(site));
    }
    site.twin_slot()
}

/// The caller's quick code has ticked.
pub fn split_callees(vm: &Vm, caller: Gc<Function>) {
    let Some(body) = body_of(caller.data()) else { return };
    let blur_of = |function: Gc<Function>| body_of(function.data()).map_or(0, |body| blur(vm, &body));
    for site in body.splittable_sites.borrow().iter().map(|&index| &body.call_sites[index]) {
        let CallTarget::Closure(callee) = site.target() else { continue };
        let data = callee.data();
        if !site.awaits_twin() {
            // The variety is this caller's own, so the site may as well share the helper's code again.
            if site.twin().is_some_and(|twin| twin != callee && blur_of(twin) >= blur_of(callee)) {
                site.set_twin(&*body, callee);
            }
        } else if caller.data().original() == Some(data) && caller.context() == callee.context() {
            site.set_twin(&*body, caller);
        } else if u32::from(data.twins()) < vm.flags.max_twins
            && is_worth_a_twin(vm, site, &data)
            && is_blind_to_itself(data)
        {
            site.set_twin(&*body, Function::twin(vm, callee));
            vm.events.count_pass("splitting", "twins made", 1);
        }
    }
}

fn is_worth_a_twin(vm: &Vm, site: &CallSite, callee: &FunctionData) -> bool {
    let profile = &callee.profile;
    let invocations = u64::from(profile.invocations.get().max(1));
    let work = u64::from(site.count()) * u64::from(profile.work()) / invocations;
    // The top tier counts no calls.
    let has_other_callers = callee.tier() == Some(Tier::TurboFan)
        || u64::from(site.count()) * 100 < invocations * u64::from(vm.flags.max_splitting_share);
    work >= u64::from(vm.flags.bytes_before_splitting) && has_other_callers
}

fn is_blind_to_itself(data: Gc<FunctionData>) -> bool {
    let Some(body) = body_of(data) else { return false };
    let unit = &body.unit;
    let mut reads_callee = matches!(unit.arguments, Some((_, ArgumentsKind::Sloppy)));
    unit.code.iter().for_each(|(_, instr, _)| instr.for_each_read(|register| reads_callee |= register == Reg::CALLEE));
    // A template's object belongs to its place in the source.
    let is_unique = |constant: &Constant| matches!(constant, Constant::Template(_) | Constant::EvalContext(_));
    !reads_callee && !unit.constants.iter().any(is_unique) && data.profile.state.get() != TierState::Never
}
