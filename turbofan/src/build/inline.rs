//! Inlining: which calls, and building the callee's body in their place.

use upshift_ignition::bytecode::{BytecodeOffset, Instr, Reg, decode_at};
use upshift_ignition::{Mode, body_of};
use upshift_vm::{FunctionData, Gc, Origin, TierState};

use super::Builder;
use super::create::MAX_INLINE_WORDS;
use super::frame::Caller;
use crate::ir::{NodeId, Op, Type};

/// A call that runs less often than this, for each call of the function being compiled, is not worth its code.
const MIN_FREQUENCY: f32 = 0.15;
/// In a graph this large, not even a small function is inlined.
const MAX_NODES: usize = 30_000;

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub callee: NodeId,
    pub this: NodeId,
    pub arguments: &'a [NodeId],
    pub new_target: NodeId,
    /// About how often it happens for each call of the function being compiled.
    pub frequency: f32,
}

impl Builder<'_> {
    pub(super) fn should_inline(&self, data: Gc<FunctionData>, call: &Invocation<'_>) -> bool {
        let (Some(body), flags) = (body_of(data), &self.vm.flags) else { return false };
        let (bytes, size) = (&body.unit.code.bytes, body.unit.code.bytes.len() as u32);
        let is_resumable = matches!(decode_at(bytes, BytecodeOffset(0)).0, Instr::EnterGenerator {});
        let recursions = self.frames.iter().filter(|frame| frame.body.owner == data).count();
        let is_possible = !is_resumable
            && data.realm == self.body().owner.realm
            && data.profile.state.get() != TierState::Never
            && call.arguments.len() <= MAX_INLINE_WORDS;
        // Inlined, a builtin such as `forEach` knows its callback, which it never does otherwise.
        let is_builtin = matches!(data.origin, Origin::Builtin(_)) && recursions == 0;
        let uncovers_callback =
            is_builtin && call.arguments.first().is_some_and(|&first| self.ty(first) == Type::FUNCTION);
        let is_affordable = size <= flags.max_inlined_bytecode_size_small
            || uncovers_callback && self.inlined_bytes <= 2 * flags.max_inlined_bytecode_size_cumulative
            || size <= flags.max_inlined_bytecode_size
                && self.inlined_bytes + size <= flags.max_inlined_bytecode_size_cumulative
                && call.frequency >= MIN_FREQUENCY;
        is_possible
            && is_affordable
            && recursions <= 1
            && self.frames.len() as u32 <= flags.max_inlining_depth
            && self.graph.nodes.len() < MAX_NODES
            && flags.pass_enabled("inlining")
    }

    pub(super) fn inline(&mut self, data: Gc<FunctionData>, call: Invocation<'_>) -> NodeId {
        if self.flow.is_none() {
            return call.callee;
        }
        let (frame, undefined) = (self.frames.len() - 1, self.undefined());
        let (mode, accumulator) = match self.frame().opcode.writes_accumulator() {
            true => (Mode::After, undefined),
            false => (Mode::AfterKeepingAccumulator, self.accumulator()),
        };
        let caller = Caller {
            state: self.frame_state(frame, self.frame().offset, mode, accumulator),
            position: self.position(),
        };
        let size = data.profile.bytecode_length.get();
        self.inlined_bytes += if size > self.vm.flags.max_inlined_bytecode_size_small { size } else { 0 };
        self.inlined_calls += 1;
        if !self.inlined.contains(&data) {
            self.inlined.push(data);
        }

        let fallback = self.fallback.take();
        self.push_frame(data, Some(caller), call.frequency);
        self.receive(call.callee, call.this, call.arguments, call.new_target);
        self.gather_known_arguments(call.arguments);
        self.walk_function();
        let returns = self.frames.pop().map(|frame| frame.returns).unwrap_or_default();
        self.fallback = fallback;

        let result = self.join(returns);
        // A checkpoint inside the callee would keep its values alive.
        self.flow.iter_mut().for_each(|flow| _ = flow.checkpoint.take_if(|state| *state > caller.state));
        result
    }

    pub(super) fn return_value(&mut self, value: NodeId) {
        if self.frame().caller.is_none() {
            return self.end(Op::Return, &[value], &[]);
        }
        let arm = self.arm(value);
        self.frame_mut().returns.extend(arm);
    }

    pub(super) fn return_or_this(&mut self, value: NodeId) {
        for (operand, ty) in [(self.get(Reg::NEW_TARGET), Type::UNDEFINED), (value, Type::OBJECT)] {
            let keeps_value = self.is(operand, ty);
            let other = self.branch(keeps_value, true);
            self.return_value(value);
            self.flow = other;
        }
        self.return_value(self.get(Reg::THIS));
    }
}
