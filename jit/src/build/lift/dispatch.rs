//! Calls with several targets. Each function that is worth it gets a test and a call of its own, which can be inlined.
//!
//! Where the callee is a method of a polymorphic receiver, the graph says which functions it can be. Otherwise the site's
//! [samples](upshift_vm::ic::Samples) say which are likely, and the others share a plain call.

use upshift_vm::ic::{CallSite, CallTarget, SAMPLE_FACTOR, SAMPLED_BELOW};
use upshift_vm::{FunctionData, Gc, Known, Tier};

use crate::build::guards::{Callee, Guess};
use crate::build::inline::Invocation;
use crate::build::{Arm, Builder, Flow};
use crate::helpers::Helper;
use crate::ir::{Compare, IntOp, NodeId, Op, Type, Width};
use crate::splitting::{is_shared_helper, twin_slot};

/// One of the functions that a phi chooses between.
struct Choice<'a> {
    callee: Callee,
    /// The paths on which it is chosen.
    flows: Vec<Flow>,
    call: Invocation<'a>,
}

impl Builder<'_> {
    /// Has quick code show the site some of its calls. Those of `f.call()` and `f.apply()` show it `f`.
    pub fn sample(&mut self, site: &CallSite, callee: NodeId, this: NodeId) {
        let sampled = match site.target() {
            CallTarget::Many => callee,
            CallTarget::Closure(it)
                if matches!(it.data().known(), Some(Known::FunctionCall | Known::FunctionApply)) =>
            {
                this
            }
            _ => return,
        };
        if !self.counts() || !self.stance.inlines_polymorphic || self.identify(sampled).is_some() {
            return;
        }
        let counter = self.address(&site.count);
        let count = self.emit(Op::Peek(Width::I32), &[counter]);
        let [factor, limit] = [SAMPLE_FACTOR, SAMPLED_BELOW].map(|constant| self.int(constant as i32));
        let hash = self.emit(Op::Int(IntOp::Mul), &[count, factor]);
        let is_due = self.emit(Op::IntCompare(Compare::Below), &[hash, limit]);
        let take = |b: &mut Self| {
            b.mark_cold();
            let site = b.address(site);
            b.helper(Helper::SampleCallee, &[site, sampled]);
            sampled
        };
        self.choose(is_due, take, |_| sampled);
    }

    /// Calls the site's [twin](crate::splitting) of the callee, if it has one or may get one.
    pub fn call_twin(&mut self, callee: Callee, call: Invocation<'_>) -> Option<NodeId> {
        let site = self.frame().call_site.filter(|_| self.stance.splits)?;
        callee.constant().filter(|&function| site.target() == CallTarget::Closure(function))?;
        if site.twin() == callee.constant() {
            return None;
        }
        // Quick code looks each time, since the site may yet give its twin up.
        if let Some(twin) = site.twin().filter(|_| !self.counts()) {
            let twin = self.constant(twin);
            let twin = self
                .identify(twin)
                .filter(|twin| twin.data().profile.invocations.get() >= self.vm.flags.calls_before_using_twin);
            if let Some(twin) = twin {
                self.twins += 1;
                return Some(self.invoke(twin, call));
            }
        }
        if !self.counts() || self.should_inline(callee, &call) || !is_shared_helper(self.vm, callee.data()) {
            return None;
        }
        self.twins += 1;
        let slot = self.address(twin_slot(self.body(), site));
        let twin = self.emit_typed(Op::Peek(Width::Tagged), &[slot], Type::FUNCTION | Type::UNDEFINED);
        let has_none = self.is(twin, Type::UNDEFINED);
        let target = self.choose(has_none, |_| callee.node(), |b| b.emit_typed(Op::Refine, &[twin], Type::FUNCTION));
        Some(self.plain_call(target, call))
    }

    /// A function with less of a site's calls is not worth its test.
    fn min_share(&self) -> f32 {
        self.vm.flags.min_polymorphic_inlining_share as f32 / 100.0
    }

    fn shares(&self) -> Vec<(Gc<FunctionData>, f32)> {
        self.frame().call_site.map(CallSite::shares).unwrap_or_default()
    }

    /// Calls a function that is not known.
    pub fn call_likely(&mut self, callee: NodeId, call: Invocation<'_>) -> NodeId {
        let is_wanted = self.stance.tier == Tier::TurboFan && self.stance.inlines_polymorphic;
        let mut arms = Vec::new();
        for (data, share) in if is_wanted { self.shares() } else { Vec::new() } {
            let call = Invocation { frequency: call.frequency * share, ..call };
            if share < self.min_share() || !self.may_inline(data, &call) {
                continue;
            }
            let mut proof = None;
            let others = self.collect_failures(|b| proof = Some(b.require_callee(Guess::of_literal(callee, data))));
            arms.extend(proof.and_then(|callee| self.build_arm(|b| b.inline(callee, call))));
            self.inlining.likely_targets += 1;
            self.merge(others, &[]);
        }
        arms.extend(self.build_arm(|b| b.plain_call(callee, call)));
        self.join(arms)
    }

    /// `None` unless the callee is a phi of constant functions.
    pub fn call_each_choice(&mut self, phi: NodeId, call: Invocation<'_>) -> Option<NodeId> {
        let arms = self.choices.get(&phi)?.clone();
        let gains = |it: &Choice<'_>| it.callee.data().known().is_some() || self.should_inline(it.callee, &it.call);
        let (own, shared): (Vec<_>, Vec<_>) = self.weigh(&arms, call)?.into_iter().partition(gains);
        let is_operand = call.this == phi || call.arguments.contains(&phi);
        Some(if own.is_empty() {
            self.plain_call(phi, call)
        } else if !is_operand && self.unjoin(phi, &arms) {
            self.call_where_chosen(phi, own, shared, call)
        } else {
            self.test_and_call(phi, own, shared.is_empty(), call)
        })
    }

    /// The most frequent first.
    fn weigh<'c>(&self, arms: &[Arm], call: Invocation<'c>) -> Option<Vec<Choice<'c>>> {
        let shares = self.shares();
        let mut choices: Vec<Choice<'c>> = Vec::new();
        for Arm { flow, value } in arms {
            if let Some(choice) = choices.iter_mut().find(|choice| choice.callee.node() == *value) {
                choice.flows.push(flow.clone());
                continue;
            }
            let callee = self.identify(*value)?;
            let share = match shares.iter().find(|(data, _)| *data == callee.data()) {
                Some(&(_, share)) => share,
                None if shares.is_empty() => 1.0 / arms.len() as f32,
                None => 0.5 * self.min_share(),
            };
            let call = Invocation { frequency: call.frequency * share, ..call };
            choices.push(Choice { callee, flows: vec![flow.clone()], call });
        }
        choices.sort_by(|a, b| b.call.frequency.total_cmp(&a.call.frequency));
        Some(choices)
    }

    /// Goes on with the paths that have tested the receiver's shape, so that no second test is needed.
    fn call_where_chosen(
        &mut self,
        phi: NodeId,
        own: Vec<Choice<'_>>,
        shared: Vec<Choice<'_>>,
        call: Invocation<'_>,
    ) -> NodeId {
        let mut arms = Vec::new();
        for Choice { callee, flows, call } in own {
            self.merge(flows, &[]);
            arms.extend(self.build_arm(|b| b.with_value_for(phi, callee.node(), |b| b.call(callee.node(), call))));
        }
        let chosen =
            |Choice { callee, flows, .. }| flows.into_iter().map(move |flow| Arm { flow, value: callee.node() });
        let other = self.join(shared.into_iter().flat_map(chosen).collect());
        arms.extend(self.build_arm(|b| b.with_value_for(phi, other, |b| b.plain_call(other, call))));
        self.join(arms)
    }

    /// Puts `new` in the registers that hold `old`, for the frame states of `build`.
    fn with_value_for(&mut self, old: NodeId, new: NodeId, build: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let frame = self.frame_mut();
        let before = (frame.registers.clone(), frame.accumulator);
        frame.registers.iter_mut().chain([&mut frame.accumulator]).filter(|it| **it == old).for_each(|it| *it = new);
        let result = build(self);
        let frame = self.frame_mut();
        (frame.registers, frame.accumulator) = before;
        result
    }

    fn test_and_call(&mut self, phi: NodeId, own: Vec<Choice<'_>>, are_all: bool, call: Invocation<'_>) -> NodeId {
        let mut arms = Vec::new();
        let last = own.len() - 1;
        for (nth, Choice { callee, flows, call }) in own.into_iter().enumerate() {
            let mut other = None;
            if nth < last || !are_all {
                let is_it = self.emit(Op::Same, &[phi, callee.node()]);
                other = self.branch(is_it, true);
            }
            if let [only] = &flows[..] {
                self.learn(|known| known.learn_stable_shapes(&only.known));
            }
            arms.extend(self.build_arm(|b| b.call(callee.node(), call)));
            self.flow = other;
        }
        arms.extend(self.build_arm(|b| b.plain_call(phi, call)));
        self.join(arms)
    }
}
