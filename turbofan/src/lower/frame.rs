//! Entering and leaving: the stack check, the chain of frames, and the parameters.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, StackSlotData, StackSlotKind, Value};
use upshift_vm::{Code, Frame, Vm};

use super::{Lowering, flags};
use crate::helpers::Helper;
use crate::ir::{Cfg, Graph, NodeId, Op, Parameter};

impl Lowering<'_> {
    pub(super) fn prologue(&mut self, cfg: &Cfg) {
        let (graph, code, fresh) = (self.graph, self.address(self.env.code), self.ins().iconst(I16, 0));
        self.ins().store(flags(), fresh, code, Code::IDLE_OFFSET as i32);
        // The collector keeps running code alive through its frame.
        let can_collect = |node: &NodeId| graph[*node].op.can_collect();
        if self.env.is_sampled || cfg.order.iter().any(|&block| graph[block].nodes.iter().any(can_collect)) {
            self.check_stack();
            self.link(code);
        }
        self.load_parameters();
        let body = self.block(Graph::ENTRY);
        self.ins().jump(body, &[]);
    }

    fn check_stack(&mut self) {
        let (vm, overflow, body) = (self.address(self.env.vm), self.cold_block(), self.new_block());
        let (pointer, limit) = (self.ins().get_stack_pointer(I64), self.load_word(vm, Vm::STACK_LIMIT_OFFSET));
        let is_full = self.ins().icmp(IntCC::UnsignedLessThan, pointer, limit);
        self.ins().brif(is_full, overflow, &[], body, &[]);
        self.b.switch_to_block(overflow);
        self.throw_overflow();
        self.b.switch_to_block(body);
    }

    /// Leaves with an exception, past this code's own handlers.
    pub(super) fn check_termination(&mut self) {
        let (vm, leave) = (self.address(self.env.vm), self.cold_block());
        let limit = self.load_word(vm, Vm::STACK_LIMIT_OFFSET);
        let is_terminating = self.ins().icmp_imm_s(IntCC::Equal, limit, Vm::TERMINATING as i64);
        let body = self.new_block();
        self.ins().brif(is_terminating, leave, &[], body, &[]);
        self.b.switch_to_block(leave);
        self.unlink();
        self.throw_overflow();
        self.b.switch_to_block(body);
    }

    fn throw_overflow(&mut self) {
        // No frame keeps this code alive, but its address on the stack does.
        let code = self.address(self.env.code);
        self.store_scratch(code, 0);
        let thrown = self.call_helper(Helper::StackOverflow, &[]);
        self.ins().return_(&[thrown]);
    }

    fn link(&mut self, code: Value) {
        let slot = self.b.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            size_of::<Frame>() as u32,
            3,
        ));
        let vm = self.address(self.env.vm);
        let previous = self.load_word(vm, Vm::TOP_FRAME_OFFSET);
        self.ins().stack_store(I64, previous, slot, offset_of!(Frame, previous) as i32);
        self.ins().stack_store(I64, code, slot, offset_of!(Frame, owner) as i32);
        let frame = self.ins().stack_addr(I64, slot, 0);
        self.ins().store(flags(), frame, vm, Vm::TOP_FRAME_OFFSET as i32);
        self.link = Some(slot);
    }

    pub(super) fn unlink(&mut self) {
        let Some(slot) = self.link else { return };
        let (vm, previous) =
            (self.address(self.env.vm), self.ins().stack_load(I64, I64, slot, offset_of!(Frame, previous) as i32));
        self.ins().store(flags(), previous, vm, Vm::TOP_FRAME_OFFSET as i32);
    }

    /// Tells stack traces where the code is.
    pub(super) fn note_position(&mut self, node: NodeId) {
        let Some(slot) = self.link else { return };
        let position = self.int32(self.graph[node].position.0 as i32);
        self.ins().stack_store(I64, position, slot, offset_of!(Frame, position) as i32);
    }

    fn load_parameters(&mut self) {
        let ([callee, this, start, count, new_target], mut arguments) = (self.incoming, Vec::new());
        for &node in &self.graph[Graph::ENTRY].nodes {
            self.values[node.index()] = Some(match self.graph[node].op {
                Op::Parameter(Parameter::Callee) => callee,
                Op::Parameter(Parameter::This) => this,
                Op::Parameter(Parameter::NewTarget) => new_target,
                Op::Parameter(Parameter::Arguments) => start,
                Op::Parameter(Parameter::ArgumentCount) => self.ins().ireduce(I32, count),
                Op::Parameter(Parameter::Argument(index)) => {
                    arguments.push((node, index as usize));
                    continue;
                }
                _ => continue,
            });
        }
        let Some(last) = arguments.iter().map(|&(_, index)| index).max() else { return };
        let has_all = self.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, count, last as i64);
        let start = self.either((has_all, true), I64, |_| start, |l| l.pad_arguments(start, count, last + 1));
        for (node, index) in arguments {
            self.values[node.index()] = Some(self.load_word(start, index * 8));
        }
    }

    /// Copies too few arguments to where `undefined` follows them.
    fn pad_arguments(&mut self, start: Value, count: Value, wanted: usize) -> Value {
        let (padded, zero) = (self.scratch_address(wanted), self.word(0));
        let (next, index) = self.join_block(I64);
        self.jump_with(next, zero);
        self.b.switch_to_block(next);
        let (offset, is_given) =
            (self.ins().ishl_imm_u(index, 3), self.ins().icmp(IntCC::UnsignedLessThan, index, count));
        let given = |l: &mut Self| {
            let source = l.ins().iadd(start, offset);
            l.load_word(source, 0)
        };
        let argument = self.either((is_given, false), I64, given, |l| l.word(upshift_vm::Value::UNDEFINED.bits()));
        let (target, index) = (self.ins().iadd(padded, offset), self.ins().iadd_imm_s(index, 1));
        self.ins().store(flags(), argument, target, 0);
        let (has_more, done) = (self.ins().icmp_imm_s(IntCC::UnsignedLessThan, index, wanted as i64), self.new_block());
        self.ins().brif(has_more, next, &[index.into()], done, &[]);
        self.b.switch_to_block(done);
        padded
    }

    fn reserve_scratch(&mut self, words: usize) {
        let slot = &mut self.b.func.sized_stack_slots[self.scratch];
        slot.size = slot.size.max(words as u32 * 8);
    }

    pub(super) fn scratch_address(&mut self, words: usize) -> Value {
        self.reserve_scratch(words);
        self.b.ins().stack_addr(I64, self.scratch, 0)
    }

    pub(super) fn store_scratch(&mut self, value: Value, index: usize) {
        self.reserve_scratch(index + 1);
        self.b.ins().stack_store(I64, value, self.scratch, index as i32 * 8);
    }
}
