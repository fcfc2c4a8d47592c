//! Inlining: which calls, and building the callee's body in their place.
//!
//! The callee gets a frame of its own in the builder, whose states name the caller's state after the call. So an exit
//! inside it rebuilds both frames, and the interpreter returns from the one into the other.

use std::cell::Cell;

use upshift_ignition::bytecode::{BytecodeOffset, Instr, decode_at};
use upshift_ignition::{Body, Mode, body_of};
use upshift_vm::ic::CallTarget;
use upshift_vm::{FunctionData, FunctionKind, Gc, Origin, Tier, TierState};

use super::Builder;
use super::benefit::Benefit;
use super::frame::Caller;
use super::guards::Callee;
use super::lift::MAX_INLINE_WORDS;
use super::speculation::OnFailure;
use crate::ir::{NodeId, Type};

/// A call or a construction, but for its callee.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub this: NodeId,
    pub arguments: &'a [NodeId],
    pub new_target: NodeId,
    /// About how often it happens for each call of the function being compiled.
    pub frequency: f32,
}

/// What has been inlined so far.
#[derive(Default)]
pub struct Inlining {
    pub functions: Vec<Gc<FunctionData>>,
    pub calls: u32,
    /// Of bytecode. Small functions are free.
    pub bytes: u32,
    pub bar: Benefit,
    /// The calls that would have fitted, but were below the bar.
    pub passed_over: Cell<u32>,
    /// Those at megamorphic sites.
    pub likely_targets: u32,
}

impl Builder<'_> {
    pub(super) fn should_inline(&self, callee: Callee, call: &Invocation<'_>) -> bool {
        self.may_inline(callee.data(), call) || self.is_superclass(callee) && self.is_inlinable(callee.data(), call)
    }

    /// For any closure of the literal.
    pub(super) fn may_inline(&self, data: Gc<FunctionData>, call: &Invocation<'_>) -> bool {
        self.recursions(data) <= self.vm.flags.max_recursive_inlining
            && self.depth() <= self.vm.flags.max_inlining_depth
            && self.is_inlinable(data, call)
    }

    fn is_inlinable(&self, data: Gc<FunctionData>, call: &Invocation<'_>) -> bool {
        let Some(body) = body_of(data).filter(|_| self.stance.inlines) else { return false };
        let is_affordable = match self.stance.tier {
            Tier::Maglev => self.is_tiny(&body),
            Tier::TurboFan => self.fits_the_budget(&body, call),
        };
        is_affordable
            && !matches!(decode_at(&body.unit.code.bytes, BytecodeOffset(0)).0, Instr::EnterGenerator {})
            && data.realm == self.body().owner.realm
            && data.profile.state.get() != TierState::Never
            && call.arguments.len() <= MAX_INLINE_WORDS
            && self.graph.nodes.len() < self.vm.flags.max_nodes_for_inlining
    }

    /// A chain of `super()` calls counts as one level.
    fn depth(&self) -> u32 {
        let calls =
            self.frames.iter().skip(1).filter(|frame| frame.body.owner.kind != FunctionKind::DerivedConstructor);
        1 + calls.count() as u32
    }

    /// One literal may make every class of a hierarchy, so this is no recursion.
    fn is_superclass(&self, callee: Callee) -> bool {
        callee.data().kind == FunctionKind::DerivedConstructor
            && self.body().owner.kind == FunctionKind::DerivedConstructor
            && callee.constant().is_some()
            && self.frames.len() as u32 <= 2 * self.vm.flags.max_inlining_depth
    }

    fn recursions(&self, data: Gc<FunctionData>) -> usize {
        self.frames.iter().filter(|frame| frame.body.owner == data).count()
    }

    /// About as small as a call of it. An inlined loop would not tick.
    fn is_tiny(&self, callee: &Body) -> bool {
        let code = &callee.unit.code;
        code.bytes.len() as u32 <= self.vm.flags.max_maglev_inlined_bytecode_size
            && self.frames.len() as u32 <= self.vm.flags.max_maglev_inlining_depth
            && !code.iter().any(|(_, instr, _)| matches!(instr, Instr::JumpLoop { .. }))
    }

    fn fits_the_budget(&self, callee: &Body, call: &Invocation<'_>) -> bool {
        let flags = &self.vm.flags;
        let size = callee.unit.code.bytes.len() as u32;
        // Inlined, a builtin such as `forEach` knows its callback, which it never does otherwise.
        let is_builtin = matches!(callee.owner.origin, Origin::Builtin(_)) && self.recursions(callee.owner) == 0;
        let uncovers_callback =
            is_builtin && call.arguments.first().is_some_and(|&first| self.ty(first) == Type::FUNCTION);
        size <= flags.max_inlined_bytecode_size_small
            || uncovers_callback && self.is_within(flags.max_inlining_overdraft_for_callbacks, 0)
            || size <= flags.max_inlined_bytecode_size
                && call.frequency * 100.0 >= flags.min_inlining_frequency as f32
                && self.deserves_budget(callee, call)
    }

    /// Whether `more` bytes fit into that part of the budget.
    fn is_within(&self, percent: u32, more: u32) -> bool {
        let budget = u64::from(self.vm.flags.max_inlined_bytecode_size_cumulative);
        u64::from(self.inlining.bytes + more) <= budget * u64::from(percent) / 100
    }

    fn deserves_budget(&self, callee: &Body, call: &Invocation<'_>) -> bool {
        let flags = &self.vm.flags;
        let size = callee.unit.code.bytes.len() as u32;
        if !self.stance.weighs_calls {
            return self.is_within(100, size);
        }
        // A helper that is given a known function no longer calls it through a megamorphic site.
        let uncovers_callback = call.arguments.iter().any(|&argument| self.identify(argument).is_some())
            && callee.call_sites.iter().any(|site| site.target() == CallTarget::Many);
        let frequency = call.frequency * if uncovers_callback { flags.inlining_callback_bonus as f32 } else { 1.0 };
        // The bar knows nothing of accessors, or of callees that only the graph reveals.
        let fits = self.is_within(flags.max_inlining_overdraft, size);
        let clears_bar = Benefit::of(frequency, size) > self.inlining.bar;
        self.inlining.passed_over.update(|count| count + u32::from(fits && !clears_bar));
        fits && clears_bar
    }

    pub(super) fn inline(&mut self, callee: Callee, call: Invocation<'_>) -> NodeId {
        if self.flow.is_none() {
            return self.undefined();
        }
        let data = callee.data();
        let caller = self.waiting_caller();
        let was_cold = self.is_cold();

        let size = data.profile.bytecode_length.get();
        self.inlining.bytes += if size > self.vm.flags.max_inlined_bytecode_size_small { size } else { 0 };
        self.inlining.calls += 1;
        if !self.inlining.functions.contains(&data) {
            self.inlining.functions.push(data);
        }

        self.push_frame(data, Some(caller), call.frequency);
        // The callee has side effects, so its failures cannot lead to the call's generic path.
        self.with_failures(OnFailure::Exit, |b| {
            b.receive(callee.node(), call.this, call.arguments, call.new_target);
            b.gather_known_arguments(call.arguments);
            b.walk_function();
        });
        let returns = self.frames.pop().map(|frame| frame.returns).unwrap_or_default();

        let result = self.join(returns);
        if let Some(flow) = &mut self.flow {
            // It may have returned from a loop, which is rare only for the loop.
            self.graph[flow.block].cold &= was_cold;
            // A checkpoint inside the callee would keep its values alive.
            flow.checkpoint.take_if(|state| *state > caller.state);
        }
        result
    }

    /// The current frame, as it waits for a call to return.
    fn waiting_caller(&mut self) -> Caller {
        let frame = self.frame();
        let depth = self.frames.len() - 1;
        let state = if frame.opcode.writes_accumulator() {
            self.frame_state(depth, frame.offset, Mode::After, self.undefined())
        } else {
            self.frame_state(depth, frame.offset, Mode::AfterKeepingAccumulator, frame.accumulator)
        };
        Caller { state, position: self.position() }
    }
}
