//! The stack of choices and undo records.
//!
//! An entry is three 32-bit words: a tag and two operands. The tag indexes the blocks that can resume an entry, so to
//! fail is to pop one and jump through a table. The lowest entry ends the attempt.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use upshift_regexp::program::Register;

use crate::emit::{Emitter, offset_of};
use crate::{FAILED, GAVE_UP, MAX_BACKTRACKS};

const ENTRY_BYTES: i64 = 12;
pub const BYTES: usize = (ENTRY_BYTES as usize) << 18;

#[derive(Clone, Copy)]
pub struct Tag(usize);

impl Tag {
    /// The operands are a register's offset and its earlier value.
    const UNDO: Tag = Tag(0);
    const BOTTOM: Tag = Tag(1);
}

pub struct Stack {
    /// The first free entry.
    top: Variable,
    end: Value,
    backtracks_left: Variable,
    resumers: Vec<Block>,
}

impl Stack {
    pub fn new(b: &mut FunctionBuilder, memory: Value) -> Stack {
        let bottom = b.ins().iconst(I32, Tag::BOTTOM.0 as i64);
        b.ins().store(MemFlagsData::trusted(), bottom, memory, 0);
        let initial = [b.ins().iadd_imm_s(memory, ENTRY_BYTES), b.ins().iconst(I64, i64::from(MAX_BACKTRACKS))];
        let [top, backtracks_left] = initial.map(|value| {
            let variable = b.declare_var(I64);
            b.def_var(variable, value);
            variable
        });
        let resumers = vec![b.create_block(), b.create_block()];
        Stack { top, end: b.ins().iadd_imm_s(memory, BYTES as i64), backtracks_left, resumers }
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

    /// The tag of the entries that `resumer` takes up. That block reads their operands with [`Self::popped`].
    pub fn tag_for(&mut self, resumer: Block) -> Tag {
        self.stack.resumers.push(resumer);
        Tag(self.stack.resumers.len() - 1)
    }

    pub fn push(&mut self, tag: Tag, operands: &[Value]) {
        let top = self.top();
        self.jump_if(top, IntCC::Equal, self.stack.end, self.give_up);
        let tag = self.constant(tag.0 as i64);
        for (index, &word) in (0..).zip([tag].iter().chain(operands)) {
            self.store32(top, 4 * index, word);
        }
        self.move_top(1);
    }

    /// An operand of the entry that was popped last.
    pub fn popped(&mut self, operand: i32) -> Value {
        let top = self.top();
        self.load32(top, 4 + 4 * operand)
    }

    pub fn set_undoably(&mut self, register: Register, value: Value) {
        let operands = [self.constant(offset_of(register).into()), self.register(register)];
        self.push(Tag::UNDO, &operands);
        self.set_register(register, value);
    }

    fn undo_popped(&mut self) {
        let offset = self.popped(0);
        let value = self.popped(1);
        let address = self.b.ins().iadd(self.registers, offset);
        self.store32(address, 0, value);
    }

    /// The low half of the top's address is enough to find it again.
    pub fn save_height(&mut self, register: Register) {
        let top = self.top();
        self.set_register(register, top);
    }

    fn saved_height(&mut self, register: Register) -> Value {
        let top = self.top();
        let low_half = self.register(register);
        let difference = self.b.ins().isub(top, low_half);
        let distance = self.b.ins().band_imm_u(difference, i64::from(u32::MAX));
        self.b.ins().isub(top, distance)
    }

    /// Drops the choices above a saved height, and keeps the undo records.
    pub fn commit(&mut self, height: Register) {
        let end = self.top();
        let start = self.saved_height(height);
        let cursor = self.b.declare_var(I64);
        self.b.def_var(cursor, start);
        self.b.def_var(self.stack.top, start);
        let [head, done] = self.blocks();
        self.fall_into(head);
        let entry = self.b.use_var(cursor);
        self.jump_if(entry, IntCC::Equal, end, done);
        let next = self.add(entry, ENTRY_BYTES);
        let tag = self.load32(entry, 0);
        self.b.def_var(cursor, next);
        self.jump_if_constant(tag, IntCC::NotEqual, Tag::UNDO.0 as i64, head);
        let operands = [self.load32(entry, 4), self.load32(entry, 8)];
        self.push(Tag::UNDO, &operands);
        self.jump(head);
        self.b.switch_to_block(done);
    }

    /// Pops down to a saved height, applying the undo records, and then fails.
    pub fn unwind_and_fail(&mut self, height: Register) {
        let height = self.saved_height(height);
        let [head] = self.blocks();
        self.fall_into(head);
        let top = self.top();
        self.jump_if(top, IntCC::Equal, height, self.fail);
        let entry = self.move_top(-1);
        let tag = self.load32(entry, 0);
        self.jump_if_constant(tag, IntCC::NotEqual, Tag::UNDO.0 as i64, head);
        self.undo_popped();
        self.jump(head);
    }

    /// Fills the blocks that all paths share, once every tag is known.
    pub fn emit_backtracking(&mut self) {
        let resumers = std::mem::take(&mut self.stack.resumers);
        self.b.switch_to_block(self.fail);
        let entry = self.move_top(-1);
        let tag = self.b.ins().load(I32, MemFlagsData::trusted(), entry, 0);
        let left = self.b.use_var(self.stack.backtracks_left);
        let left = self.add(left, -1);
        self.b.def_var(self.stack.backtracks_left, left);
        self.jump_if_constant(left, IntCC::Equal, 0, self.give_up);
        self.jump_by_table(tag, &resumers);

        self.b.switch_to_block(resumers[Tag::UNDO.0]);
        self.undo_popped();
        self.jump(self.fail);
        self.b.switch_to_block(resumers[Tag::BOTTOM.0]);
        self.return_constant(FAILED);
        self.b.switch_to_block(self.give_up);
        self.return_constant(GAVE_UP);
    }
}
