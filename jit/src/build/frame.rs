//! The interpreter's frames as the builder models them, and the frame states that rebuild them.
//!
//! A frame state lists the live registers of one frame, and the state of its caller if it is inlined. One that is made
//! *before* a bytecode runs it again; one that is made *after* a call goes on with the call's result. Either serves as
//! the path's *checkpoint* until the next side effect, since the interpreter may safely repeat all that lies between.

use std::collections::BTreeMap;
use std::rc::Rc;

use smallvec::SmallVec;
use upshift_ignition::bytecode::analysis::Analysis;
use upshift_ignition::bytecode::{BytecodeOffset, Opcode, Reg, RegList};
use upshift_ignition::{Body, Mode, body_of};
use upshift_vm::ic::CallSite;
use upshift_vm::{FunctionData, Gc, InlinedPosition};

use super::Builder;
use super::flow::{Arm, Edge};
use super::loops::LoopCopy;
use crate::ir::{Access, FrameInfo, FrameInfoId, Inputs, Node, NodeId, Op, PositionId, Type};

pub struct Frame<'a> {
    pub body: &'a Body,
    pub analysis: Rc<Analysis>,
    pub caller: Option<Caller>,
    /// About how often the function runs for each call of the one being compiled.
    pub frequency: f32,
    /// They change only when a bytecode is complete.
    pub registers: Vec<NodeId>,
    pub accumulator: NodeId,
    pub offset: BytecodeOffset,
    /// Of the following bytecode.
    pub next: BytecodeOffset,
    pub opcode: Opcode,
    /// That of the bytecode, if it is a call.
    pub call_site: Option<&'a CallSite>,
    /// Made when the bytecode emits its first node.
    pub position: Option<PositionId>,
    /// The jumps to bytecodes that lie ahead.
    pub pending: BTreeMap<BytecodeOffset, Vec<Edge>>,
    /// The loops around the bytecode.
    pub loops: Vec<LoopCopy>,
    pub returns: Vec<Arm>,
}

#[derive(Clone, Copy)]
pub struct Caller {
    pub state: NodeId,
    pub position: PositionId,
}

impl<'a> Builder<'a> {
    pub(super) fn push_frame(&mut self, data: Gc<FunctionData>, caller: Option<Caller>, frequency: f32) {
        self.keep(data);
        let body: &Body = body_of(data).expect("the function has bytecode").borrow();
        let analysis = self.analyses.entry(data.id).or_insert_with(|| Rc::new(Analysis::new(&body.unit.code))).clone();
        let undefined = self.undefined();
        self.frames.push(Frame {
            body,
            analysis,
            caller,
            frequency,
            registers: vec![undefined; body.unit.code.register_count as usize],
            accumulator: undefined,
            offset: BytecodeOffset(0),
            next: BytecodeOffset(0),
            opcode: Opcode::Jump,
            call_site: None,
            position: None,
            pending: BTreeMap::new(),
            loops: Vec::new(),
            returns: Vec::new(),
        });
    }

    pub(super) fn set_callee(&mut self, callee: NodeId) {
        let context = self.load(Access::FUNCTION_CONTEXT, callee, Type::INTERNAL | Type::UNDEFINED);
        self.set(Reg::CALLEE, callee);
        self.set(Reg::CONTEXT, context);
    }

    /// The entry sequence of a call.
    pub(super) fn receive(&mut self, callee: NodeId, this: NodeId, arguments: &[NodeId], new_target: NodeId) {
        self.set_callee(callee);
        self.set(Reg::NEW_TARGET, new_target);
        self.set(Reg::THIS, this);
        let parameters = RegList { first: Reg::FIRST_PARAMETER, count: self.body().unit.parameter_count };
        parameters.iter().zip(arguments).for_each(|(register, &argument)| self.set(register, argument));
    }

    pub(super) fn frame(&self) -> &Frame<'a> {
        self.frames.last().expect("there is a frame")
    }

    pub(super) fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("there is a frame")
    }

    pub(super) fn body(&self) -> &'a Body {
        self.frame().body
    }

    pub(super) fn get(&self, register: Reg) -> NodeId {
        self.frame().registers[register.index()]
    }

    pub(super) fn set(&mut self, register: Reg, value: NodeId) {
        self.frame_mut().registers[register.index()] = value;
    }

    pub(super) fn list(&self, registers: RegList) -> Inputs {
        registers.iter().map(|register| self.get(register)).collect()
    }

    pub(super) fn accumulator(&self) -> NodeId {
        self.frame().accumulator
    }

    pub(super) fn position(&mut self) -> PositionId {
        let frame = self.frames.last_mut().expect("there is a frame");
        *frame.position.get_or_insert_with(|| {
            let caller = frame.caller.map(|caller| caller.position.0);
            self.positions.push(InlinedPosition { function: frame.body.owner, offset: frame.offset.0, caller });
            PositionId(self.positions.len() as u32 - 1)
        })
    }

    /// The state that a check exits to. One serves until the next side effect, since the interpreter may run again
    /// whatever has none: so a run of checks shares one exit, across inlined calls too.
    pub(super) fn checkpoint(&mut self) -> NodeId {
        if let Some(state) = self.flow.as_ref().and_then(|flow| flow.checkpoint) {
            return state;
        }
        let state = self.frame_state(self.frames.len() - 1, self.frame().offset, Mode::Retry, self.accumulator());
        self.set_checkpoint(state);
        state
    }

    pub(super) fn set_checkpoint(&mut self, state: NodeId) {
        if let Some(flow) = &mut self.flow {
            flow.checkpoint = Some(state);
        }
    }

    /// The state of the frame at `depth`, and of its callers.
    pub(super) fn frame_state(
        &mut self,
        depth: usize,
        offset: BytecodeOffset,
        mode: Mode,
        accumulator: NodeId,
    ) -> NodeId {
        let undefined = self.undefined();
        let frame = &self.frames[depth];
        let liveness = &frame.analysis.liveness;
        let live = if mode == Mode::Retry { liveness.live_in(offset) } else { liveness.live_out(offset) };
        let mut registers = SmallVec::from_slice(&[Reg::CALLEE]);
        let mut inputs = Inputs::with_capacity(live.registers.count() + 3);
        inputs.push(if live.accumulator { accumulator } else { undefined });
        inputs.push(frame.registers[Reg::CALLEE.index()]);
        for register in live.registers.iter().filter(|&register| register > Reg::CONTEXT) {
            let value = frame.registers[register.index()];
            if value != undefined {
                registers.push(register);
                inputs.push(value);
            }
        }
        inputs.extend(frame.caller.map(|caller| caller.state));
        let catches = frame.body.unit.code.handler_at(offset).is_some();
        self.listed_values += inputs.len();
        self.graph.frames.push(FrameInfo { offset, mode, registers, catches });
        let info = FrameInfoId(self.graph.frames.len() as u32 - 1);
        self.graph.add(Node { inputs, ..Node::new(Op::FrameState(info), &[], PositionId(0)) })
    }
}
