//! The stack of choices and undo records.
//!
//! An entry is three 32-bit words: a tag and two operands. The tag indexes the blocks that can resume an entry, so to
//! fail is to pop one and jump through a table. To fail with an empty stack ends the attempt.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use upshift_regexp::program::Register;

use crate::MAX_BACKTRACKS;
use crate::emit::{Emitter, offset_of};
use crate::stack_memory::{self, StackMemory};

const ENTRY_BYTES: i64 = stack_memory::ENTRY_BYTES as i64;

/// The tag of an entry whose operands are a register's offset and its earlier value.
const UNDO: usize = 0;

pub struct Stack {
    /// The offset of the first free entry.
    top: Variable,
    backtracks_left: Register,
    /// By tag.
    resumers: Vec<Block>,
    is_used: bool,
}

impl Stack {
    pub fn new(b: &mut FunctionBuilder, backtracks_left: Register) -> Stack {
        Stack { top: b.declare_var(I64), backtracks_left, resumers: vec![b.create_block()], is_used: false }
    }
}

impl Emitter<'_> {
    fn top(&mut self) -> Value {
        self.b.use_var(self.stack.top)
    }

    fn move_top(&mut self, entries: i64) -> Value {
        let top = self.top();
        let moved = self.add(top, entries * ENTRY_BYTES);
        self.b.def_var(self.stack.top, moved);
        moved
    }

    fn field_of_memory(&mut self, offset: i32) -> Value {
        let memory = self.constant(self.memory.stack as i64);
        self.b.ins().load(I64, MemFlagsData::trusted(), memory, offset)
    }

    fn entry_at(&mut self, offset: Value) -> Value {
        let start = self.field_of_memory(StackMemory::START_OFFSET);
        self.b.ins().iadd(start, offset)
    }

    /// It must be emitted after all that pushes.
    pub fn begin_attempt(&mut self) {
        let empty = self.constant(0);
        self.b.def_var(self.stack.top, empty);
        if self.stack.is_used {
            let limit = self.constant(MAX_BACKTRACKS.into());
            self.set_register(self.stack.backtracks_left, limit);
        }
    }

    fn push(&mut self, tag: usize, operands: &[Value]) {
        self.stack.is_used = true;
        let top = self.top();
        let bytes = self.field_of_memory(StackMemory::BYTES_OFFSET);
        self.jump_if(top, IntCC::Equal, bytes, self.overflow);
        let entry = self.entry_at(top);
        let tag = self.constant(tag as i64);
        for (index, &word) in (0..).zip([tag].iter().chain(operands)) {
            self.store32(entry, 4 * index, word);
        }
        self.move_top(1);
    }

    /// Pushes a choice and goes on here. `resume` takes it up, reads its operands with [`Self::popped`] and ends in a jump.
    pub fn push_resumable(&mut self, operands: &[Value], resume: impl FnOnce(&mut Self)) {
        let [resumer, pushed] = self.blocks();
        self.push(self.stack.resumers.len(), operands);
        self.stack.resumers.push(resumer);
        self.jump(pushed);
        self.b.switch_to_block(resumer);
        resume(self);
        self.b.switch_to_block(pushed);
    }

    /// An operand of the entry that was popped last.
    pub fn popped(&mut self, operand: i32) -> Value {
        let top = self.top();
        let entry = self.entry_at(top);
        self.load32(entry, 4 + 4 * operand)
    }

    pub fn set_undoably(&mut self, register: Register, value: Value) {
        let operands = [self.constant(offset_of(register).into()), self.register(register)];
        self.push(UNDO, &operands);
        self.set_register(register, value);
    }

    fn undo_popped(&mut self) {
        let offset = self.popped(0);
        let value = self.popped(1);
        let registers = self.registers();
        let address = self.b.ins().iadd(registers, offset);
        self.store32(address, 0, value);
    }

    pub fn save_height(&mut self, register: Register) {
        let top = self.top();
        self.set_register(register, top);
    }

    /// Drops the choices above a saved height, and keeps the undo records.
    pub fn commit(&mut self, height: Register) {
        let end = self.top();
        let start = self.register(height);
        let cursor = self.b.declare_var(I64);
        self.b.def_var(cursor, start);
        self.b.def_var(self.stack.top, start);
        let [head, done] = self.blocks();
        self.fall_into(head);
        let offset = self.b.use_var(cursor);
        self.jump_if(offset, IntCC::Equal, end, done);
        let next = self.add(offset, ENTRY_BYTES);
        let entry = self.entry_at(offset);
        let tag = self.load32(entry, 0);
        self.b.def_var(cursor, next);
        self.jump_if_constant(tag, IntCC::NotEqual, UNDO as i64, head);
        let operands = [self.load32(entry, 4), self.load32(entry, 8)];
        self.push(UNDO, &operands);
        self.jump(head);
        self.b.switch_to_block(done);
    }

    /// Pops down to a saved height, applying the undo records, and then fails.
    pub fn unwind_and_fail(&mut self, height: Register) {
        let height = self.register(height);
        let [head] = self.blocks();
        self.fall_into(head);
        let top = self.top();
        self.jump_if(top, IntCC::Equal, height, self.fail);
        let tag = self.pop();
        self.jump_if_constant(tag, IntCC::NotEqual, UNDO as i64, head);
        self.undo_popped();
        self.jump(head);
    }

    /// Returns the entry's tag.
    fn pop(&mut self) -> Value {
        let top = self.move_top(-1);
        let entry = self.entry_at(top);
        self.load32(entry, 0)
    }

    /// Fills the blocks that all paths share, once every tag is known. An attempt that fails goes to `failed`.
    pub fn emit_backtracking(&mut self, failed: Block) {
        let resumers = std::mem::take(&mut self.stack.resumers);
        self.b.switch_to_block(self.fail);
        if !self.stack.is_used {
            return self.jump(failed);
        }
        let top = self.top();
        self.jump_if_constant(top, IntCC::Equal, 0, failed);
        let tag = self.pop();
        self.jump_if_constant(tag, IntCC::Equal, UNDO as i64, resumers[UNDO]);
        let left = self.register(self.stack.backtracks_left);
        let left = self.add(left, -1);
        self.set_register(self.stack.backtracks_left, left);
        self.jump_if_constant(left, IntCC::Equal, 0, self.give_up);
        let tag = self.b.ins().ireduce(I32, tag);
        self.jump_by_table(tag, &resumers);

        self.b.switch_to_block(resumers[UNDO]);
        self.undo_popped();
        self.jump(self.fail);
    }
}
