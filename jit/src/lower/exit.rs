//! Exits to the interpreter. Each is a row of the [`ExitTable`](crate::deopt::ExitTable), and costs no instruction here:
//! the row names temps, unboxed as they are, and the back end says where those lie.

use smallvec::SmallVec;
use upshift_ignition::bytecode::Reg;
use upshift_vm::NativeFrame;

use super::Lowering;
use crate::deopt::{Exit, Form, Recipe, Source, State, StateId, Virtual};
use crate::ir::{NodeId, Op, Reason, Rep, Type, Width};
use crate::machine::{Assembler, BinaryOp, Condition, ExitId, Origin, Span, Target, Test};

/// The virtual objects that one state has described so far.
type Seen = Vec<(NodeId, Source)>;

impl Lowering<'_> {
    /// An exit with the frame state of `node`. `actual` is the value that has failed.
    pub(super) fn exit(&mut self, id: NodeId, reason: Reason, actual: Option<NodeId>) -> ExitId {
        let node = &self.graph[id];
        let is_wanted = |&actual: &NodeId| self.env.explains_exits && self.graph[actual].ty.intersects(Type::VALUE);
        let actual = actual.filter(|actual| reason == Reason::AfterCall || is_wanted(actual));
        let expected = node.inputs.first().and_then(|&input| match (node.op, self.graph[input].op) {
            _ if !self.env.explains_exits => None,
            (Op::Guard { expected: true, .. }, Op::Is { test, .. }) => Some(test),
            (Op::CheckInt32, _) => Some(Type::INT32),
            _ => None,
        });
        let is_hoisted = reason != Reason::Forced && self.graph.hoisted_checks.contains(&id);
        let reason = if is_hoisted { Reason::Hoisted } else { reason };
        let state = self.state(node.state.expect("the node can exit"));
        let actual = actual.map(|actual| self.source(actual, &mut Seen::new()));
        let exit = Exit { position: node.position, reason, state, expected, actual };
        let exits = &mut self.m.function.exits.exits;
        // As for the two guards of a shape check.
        if exits.last() != Some(&exit) {
            exits.push(exit);
        }
        ExitId(exits.len() as u32 - 1)
    }

    pub(super) fn guard(&mut self, id: NodeId, expected: bool, reason: Reason) {
        let condition = self.graph[id].inputs[0];
        let tests_value = matches!(
            self.graph[condition].op,
            Op::Is { .. } | Op::HasShape { .. } | Op::HasShapeAmong { .. } | Op::Same
        );
        let exit = self.exit(id, reason, tests_value.then(|| self.graph[condition].inputs[0]));
        self.jump_on(condition, !expected, Target::Exit(exit));
    }

    /// An exception is the zero word, and the poison of a frame whose code is invalid is all ones: one comparison finds
    /// both.
    pub(super) fn check_call(&mut self, id: NodeId) {
        let call = self.graph[id].inputs[0];
        let exit = self.exit(id, Reason::AfterCall, Some(call));
        let field = Some((Width::Word, NativeFrame::POISON_OFFSET as i32));
        let must_leave = Condition { test: Test::AboveOrEqual, left: Assembler::AREA, right: self.tagged(call), field };
        self.m.jump_if(must_leave, Target::Exit(exit));
    }

    /// For `--deopt-every-n-times`.
    pub(super) fn force_exit(&mut self, id: NodeId) {
        let Some(countdown) = self.env.exit_countdown else { return };
        let op = self.graph[id].op;
        // The states of these hold only if the check really fails.
        if !op.can_exit() || matches!(op, Op::CheckCall | Op::Guard { reason: Reason::Declined, .. }) {
            return;
        }
        let countdown = self.absolute(countdown);
        let before = self.m.load(Width::I32, countdown);
        let left = self.m.with_constant(BinaryOp::Sub, before, 1);
        self.m.store(Width::I32, left, countdown);
        let is_due = self.m.test(Test::Equal, left, 0);
        let exit = self.exit(id, Reason::Forced, None);
        self.m.jump_if(is_due, Target::Exit(exit));
    }

    fn state(&mut self, id: NodeId) -> StateId {
        let Op::FrameState(info_id) = self.graph[id].op else { unreachable!("it is a frame state") };
        if let Some(state) = self.states[id.index()] {
            return state;
        }
        let info = &self.graph.frames[info_id.index()];
        let (values, caller) = self.graph[id].inputs.split_at(1 + info.registers.len());
        let caller = caller.first().map(|&caller| self.state(caller));
        let mut seen = Seen::new();
        let first_part = self.m.function.exits.parts.len();
        let accumulator = self.source(values[0], &mut seen);
        let registers = info.registers.iter().zip(&values[1..]);
        let registers: SmallVec<[(Reg, Source); 16]> =
            registers.map(|(&register, &value)| (register, self.source(value, &mut seen))).collect();
        let table = &mut self.m.function.exits;
        let registers = Span::append(&mut table.registers, registers);
        let parts = Span::since(first_part, &table.parts);
        let state = StateId(table.states.len() as u32);
        table.states.push(State {
            offset: info.offset,
            mode: info.mode,
            catches: info.catches,
            accumulator,
            registers,
            parts,
            caller,
        });
        *self.states[id.index()].insert(state)
    }

    /// What it takes to rebuild the value.
    fn source(&mut self, id: NodeId, seen: &mut Seen) -> Source {
        let node = &self.graph[id];
        let (recipe, identity) = match node.op {
            Op::Constant(bits) => return self.m.function.exits.bits(bits),
            Op::WordConstant(word) => return self.m.function.exits.bits(word as u64),
            Op::MovingConstant(index) => return Source::Constant(index),
            Op::Virtual { kind, identity } => (Recipe::Allocate(kind), identity),
            Op::VirtualArguments { helper, identity } => (Recipe::Arguments(helper), identity),
            Op::VirtualBigInt { op, identity } => (Recipe::BigInt(op), identity),
            _ => return self.computed_source(id),
        };
        if let Some(&(_, source)) = seen.iter().find(|known| known.0 == id) {
            return source;
        }
        let parts: Vec<_> = node.inputs.iter().map(|&part| self.source(part, seen)).collect();
        let table = &mut self.m.function.exits;
        let parts = Span::append(&mut table.parts, parts);
        let source = Source::Virtual(table.virtuals.len() as u32);
        table.virtuals.push(Virtual { recipe, identity, parts });
        seen.push((id, source));
        source
    }

    fn computed_source(&mut self, id: NodeId) -> Source {
        let node = &self.graph[id];
        // Boxing can wait for the exit too.
        let is_box = matches!(node.op, Op::BoxDouble | Op::BoxNumber) && self.graph[node.inputs[0]].rep == Rep::Float64;
        let form = match node.rep {
            _ if is_box => Form::Double,
            Rep::Tagged | Rep::Word | Rep::None => Form::Raw,
            Rep::Int32 => Form::Int32,
            Rep::Bool => Form::Bool,
            Rep::Float64 if node.ty == Type::DOUBLE => Form::Double,
            Rep::Float64 => Form::Number,
        };
        let temp = self.raw(if is_box { node.inputs[0] } else { id });
        match self.m.function.origin(temp) {
            Origin::Bits(bits) => self.m.function.exits.bits(form.boxed(bits)),
            _ => Source::Home(temp.0, form),
        }
    }
}
