//! What happens when a function's budget runs out.
//!
//! That is a tick only if none of the budget was withheld; otherwise it is a mere look for finished code. `header` is the
//! loop at whose back edge it happened, if not at a return, and `running` is the tier of that frame.

use upshift_vm::events::{Event, EventKind};
use upshift_vm::{Function, FunctionData, FunctionId, Gc, Tier, Vm};

use crate::limits::{is_open_to, is_too_large, may_compile};
use crate::policy::{Decision, Facts, Moment};
use crate::requests::{mark, marked};
use crate::{Cause, Request, Tiering, budget};

impl Tiering {
    pub(crate) fn interrupt(&self, vm: &Vm, function: Gc<Function>, header: Option<u32>, running: Option<Tier>) {
        let data = function.data();
        if self.compiler.is_none() {
            return budget::set(vm, &data, running, u32::MAX);
        }
        self.poll(vm);
        if budget::tick_is_due(&data) {
            self.tick(vm, function, header, running);
        }
        // A function that is still in its first call may never have a second, so only its loops are compiled.
        let may_be_called_again = header.is_none() || data.profile.invocations.get() > 1;
        if let Some(tier) = marked(&data).filter(|&tier| may_be_called_again && data.code(tier, None).is_none()) {
            self.compile(vm, Request { function, tier, osr_offset: None, cause: Cause::Policy });
        }
        budget::renew(vm, &data, running);
    }

    fn tick(&self, vm: &Vm, function: Gc<Function>, header: Option<u32>, running: Option<Tier>) {
        let data = function.data();
        let profile = &data.profile;
        self.ticks.update(|ticks| ticks.wrapping_add(1));
        profile.tick_gap.set(self.ticks.get().wrapping_sub(profile.last_tick.replace(self.ticks.get())));
        // So that the events say why it waits for ever.
        if let Some(tier) = vm.flags.top_tier().filter(|_| is_too_large(vm, &data)) {
            may_compile(vm, &data, tier);
        }
        let mut facts = Facts { moment: Some(Moment { header, running }), ..self.facts(vm, data, running) };
        let decision = self.decide(vm, &facts);
        budget::set(vm, &data, running, decision.budget);
        profile.ticks.set(facts.ticks.saturating_add(1));
        vm.feedback_changed.set(false);
        let same_call = profile.invocations_at_last_tick.replace(facts.invocations) == facts.invocations;
        decision.cancelled.iter().for_each(|&id| self.cancel(vm, &data, FunctionId(id)));

        if let Some(tier) = facts.step(&decision) {
            if !may_compile(vm, &data, tier) {
                return;
            }
            mark(vm, &data, tier, decision.word, None);
            self.keep_orders(data.id, tier, decision.orders);
            self.foresight.note(&data, tier);
            // TurboFan gets a loop only at a later tick. Quick code is not worth waiting for.
            if tier == Tier::TurboFan {
                return;
            }
        }
        let Some(tier) = header.and_then(|header| tier_for_loop(vm, &data, header, running)) else { return };
        // A marked function that is called again and again will soon enter its code at the start.
        let is_stuck = data.tier() >= Some(tier) || same_call || tier == Tier::Maglev && facts.invocations == 1;
        let is_busy = data.any_code(|code| code.tier == tier && code.osr_offset.is_some() && !code.is_installed());
        facts.loop_tier = Some(tier);
        if is_stuck && !is_busy && self.policy.wants_osr(&facts) && may_compile(vm, &data, tier) {
            mark(vm, &data, tier, "long-loop".into(), header);
            self.compile(vm, Request { function, tier, osr_offset: header, cause: Cause::Policy });
        }
    }

    /// Asks the policy, and holds its answer to what is possible.
    fn decide(&self, vm: &Vm, facts: &Facts) -> Decision {
        let mut decision = self.foresight.overrule(vm, facts, self.policy.on_tick(facts));
        if facts.top_tier.is_none() || decision.tier.is_some() && facts.grant(&decision).is_none() {
            decision = decision.overruled();
        }
        if vm.events.wants(EventKind::Tick) {
            let Facts { tier, ticks, bytecode_length, invocations, back_edges, .. } = *facts;
            let function = facts.function();
            vm.events.emit(Event::Tick {
                function,
                tier,
                ticks,
                bytecode_length,
                decision: decision.word.clone(),
                needed: decision.needed,
                invocations,
                back_edges,
                facts: vm.flags.record_facts.then(|| facts.to_record()),
            });
        }
        decision
    }
}

/// The tier whose code for that loop the frame lacks, if its function has reached a higher one than it runs in.
fn tier_for_loop(vm: &Vm, data: &FunctionData, header: u32, running: Option<Tier>) -> Option<Tier> {
    let reached = marked(data).max(data.tier()).filter(|&tier| vm.flags.use_osr && Some(tier) > running)?;
    // TurboFan is long in coming, so a function that has come by way of Maglev does not wait for it in the interpreter.
    let knows_maglev = data.any_code(|code| code.tier == Tier::Maglev) || data.profile.deopts[Tier::Maglev].get() > 0;
    let has_nothing = running.is_none() && data.best_code(Some(header)).is_none();
    let tier = if has_nothing && knows_maglev && is_open_to(vm, data, Tier::Maglev) { Tier::Maglev } else { reached };
    data.code(tier, Some(header)).is_none().then_some(tier)
}
