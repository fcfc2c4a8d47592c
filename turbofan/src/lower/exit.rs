//! Exits to the interpreter.
//!
//! A failed check goes to a stub, which stores its number. Then each frame state, from the innermost out, has one
//! block that stores its values, unboxed as they are, and the last of them calls [`deoptimize`]. So checks with one
//! checkpoint share their stores, and all the exits of an inlined call share those of its caller.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{Block, InstBuilder};
use rustc_hash::FxHashMap;
use upshift_vm::Code;

use super::{Lowering, flags};
use crate::deopt::{ACTUAL_WORD, EXIT_WORD, Exit, ExitTable, FIRST_VALUE_WORD, Form, Source, State, deoptimize};
use crate::ir::{NodeId, Op, Reason, Rep, Type};

#[derive(Default)]
pub struct Exits {
    stubs: Vec<Stub>,
    table: ExitTable,
    states: FxHashMap<NodeId, Saved>,
}

struct Stub {
    block: Block,
    node: NodeId,
    reason: Reason,
    actual: Option<NodeId>,
}

/// A frame state whose stores have been emitted.
#[derive(Clone, Copy)]
struct Saved {
    block: Block,
    index: usize,
    /// The first word that neither it nor its callers use.
    end: usize,
}

impl Lowering<'_> {
    /// A block that exits with the frame state of `node`. `actual` is the value that has failed.
    pub(super) fn exit(&mut self, node: NodeId, reason: Reason, actual: Option<NodeId>) -> Block {
        let is_wanted = |&actual: &NodeId| self.env.explains_exits && self.graph[actual].ty.intersects(Type::VALUE);
        let actual = actual.filter(|actual| reason == Reason::AfterCall || is_wanted(actual));
        let block = self.cold_block();
        self.exits.stubs.push(Stub { block, node, reason, actual });
        block
    }

    pub(super) fn guard(&mut self, id: NodeId, expected: bool, reason: Reason) {
        let condition = &self.graph[self.graph[id].inputs[0]];
        let tests_value = matches!(condition.op, Op::Is { .. } | Op::HasShape { .. } | Op::Same);
        let actual = tests_value.then(|| condition.inputs[0]);
        let (exit, next) = (self.exit(id, reason, actual), self.new_block());
        let (yes, no) = if expected { (next, exit) } else { (exit, next) };
        self.branch_on(self.graph[id].inputs[0], yes, no);
        self.b.switch_to_block(next);
    }

    /// An exception is the zero word, and invalid code's poison is all ones: one comparison finds both.
    pub(super) fn check_call(&mut self, id: NodeId) {
        let call = self.graph[id].inputs[0];
        let (result, code) = (self.raw(call), self.address(self.env.code));
        let poison = self.load_word(code, Code::POISON_OFFSET);
        let (is_fine, exit) =
            (self.ins().icmp(IntCC::UnsignedGreaterThan, result, poison), self.exit(id, Reason::AfterCall, Some(call)));
        self.leave_unless(is_fine, exit);
    }

    pub(super) fn force_exit(&mut self, id: NodeId) {
        let Some(countdown) = self.env.exit_countdown else { return };
        if matches!(self.graph[id].op, Op::Guard { reason: Reason::Declined, .. }) {
            // Its checkpoint holds only if the check really fails.
            return;
        }
        let (countdown, one) = (self.address(countdown), self.int32(1));
        let before = self.ins().load(I32, flags(), countdown, 0);
        let (left, exit) = (self.ins().isub(before, one), self.exit(id, Reason::Forced, None));
        self.ins().store(flags(), left, countdown, 0);
        self.leave_unless(left, exit);
    }

    pub(super) fn finish_exits(&mut self) -> ExitTable {
        self.is_cold = true;
        let stubs = std::mem::take(&mut self.exits.stubs);
        if stubs.is_empty() {
            return ExitTable::default();
        }
        let last = self.cold_block();
        for Stub { block, node, reason, actual } in stubs {
            let node = &self.graph[node];
            let state = self.save(node.state.expect("the node can exit"), last);
            self.b.switch_to_block(block);
            let number = self.word(self.exits.table.exits.len() as u64);
            self.store_scratch(number, EXIT_WORD);
            if let Some(actual) = actual {
                let actual = self.tagged(actual);
                self.store_scratch(actual, ACTUAL_WORD);
            }
            self.ins().jump(state.block, &[]);
            let expected = node.inputs.first().and_then(|&input| match (node.op, self.graph[input].op) {
                (Op::Guard { expected: true, .. }, Op::Is { test, .. }) => Some(test),
                (Op::CheckInt32, _) => Some(Type::INT32),
                _ => None,
            });
            let (position, has_actual) = (node.position, actual.is_some());
            self.exits.table.exits.push(Exit { position, reason, state: state.index, expected, has_actual });
        }
        self.b.switch_to_block(last);
        self.unlink();
        let [callee, code] = [deoptimize as *const () as usize, self.env.code].map(|address| self.address(address));
        let words = self.scratch_address(FIRST_VALUE_WORD);
        let result = self.call_c(callee, &[code, words]);
        self.ins().return_(&[result]);
        std::mem::take(&mut self.exits.table)
    }

    fn save(&mut self, state: NodeId, last: Block) -> Saved {
        if let Some(&saved) = self.exits.states.get(&state) {
            return saved;
        }
        let (Op::FrameState(info), inputs) = (self.graph[state].op, &self.graph[state].inputs) else {
            unreachable!("it is a frame state")
        };
        let info = self.graph.frames[info.index()].clone();
        let (values, caller) = inputs.split_at(1 + info.registers.len());
        let caller = caller.first().map(|&caller| self.save(caller, last));
        let (block, mut end) = (self.cold_block(), caller.map_or(FIRST_VALUE_WORD, |caller| caller.end));
        self.b.switch_to_block(block);
        let mut seen = FxHashMap::default();
        let values = values.iter().map(|&value| self.source(value, &mut end, &mut seen)).collect();
        self.ins().jump(caller.map_or(last, |caller| caller.block), &[]);
        self.exits.table.states.push(State { info, values, caller: caller.map(|caller| caller.index) });
        let saved = Saved { block, index: self.exits.table.states.len() - 1, end };
        self.exits.states.insert(state, saved);
        saved
    }

    /// Stores what it takes to rebuild the value.
    fn source(&mut self, id: NodeId, end: &mut usize, seen: &mut FxHashMap<NodeId, Source>) -> Source {
        let node = &self.graph[id];
        let source = match node.op {
            Op::Constant(bits) => return Source::Bits(bits),
            Op::MovingConstant(index) => return Source::Constant(index),
            _ if let Some(source) = seen.get(&id) => return source.clone(),
            Op::Virtual { kind, identity } => Source::Object {
                kind,
                identity,
                fields: node.inputs.iter().map(|&field| self.source(field, end, seen)).collect(),
            },
            Op::VirtualArguments { helper, identity } => Source::Arguments {
                helper,
                identity,
                inputs: node.inputs.iter().map(|&input| self.source(input, end, seen)).collect(),
            },
            _ => {
                // Boxing can wait for the exit too.
                let is_box =
                    matches!(node.op, Op::BoxDouble | Op::BoxNumber) && self.graph[node.inputs[0]].rep == Rep::Float64;
                let form = match node.rep {
                    _ if is_box => Form::Double,
                    Rep::Tagged => Form::Tagged,
                    Rep::Int32 => Form::Int32,
                    Rep::Bool => Form::Bool,
                    Rep::Float64 if node.ty == Type::DOUBLE => Form::Double,
                    Rep::Float64 => Form::Number,
                };
                let value = self.raw(if is_box { node.inputs[0] } else { id });
                self.store_scratch(value, *end);
                *end += 1;
                Source::Word(*end as u32 - 1, form)
            }
        };
        seen.insert(id, source.clone());
        source
    }
}
