//! The machine's state as Cranelift variables, and the small steps that all instructions are made of.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use upshift_regexp::program::Register;

use crate::Width;
use crate::sets::Tables;
use crate::stack::Stack;

/// All values are 64 bits wide. The position counts units, and is never past the length.
pub struct Emitter<'a> {
    pub b: FunctionBuilder<'a>,
    pub width: Width,
    /// Whether a surrogate pair is one character.
    pub pairs: bool,
    input: Value,
    pub length: Value,
    pub registers: Value,
    position: Variable,
    pub stack: Stack,
    pub tables: Tables,
    /// Resumes the latest choice.
    pub fail: Block,
    pub give_up: Block,
}

impl<'a> Emitter<'a> {
    /// Begins a function with the parameters of an [`Entry`](crate::Entry).
    pub fn new(mut b: FunctionBuilder<'a>, width: Width, unicode: bool) -> Emitter<'a> {
        let [entry, fail, give_up] = [(); 3].map(|()| b.create_block());
        b.set_cold_block(give_up);
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        let &[input, length, start, registers, stack] = b.block_params(entry) else { unreachable!("there are five") };
        let position = b.declare_var(I64);
        b.def_var(position, start);
        let stack = Stack::new(&mut b, stack);
        let tables = Tables::default();
        let pairs = unicode && width == Width::Utf16;
        Emitter { b, width, pairs, input, length, registers, position, stack, tables, fail, give_up }
    }

    pub fn constant(&mut self, value: i64) -> Value {
        self.b.ins().iconst(I64, value)
    }

    pub fn add(&mut self, value: Value, amount: i64) -> Value {
        if amount == 0 { value } else { self.b.ins().iadd_imm_s(value, amount) }
    }

    pub fn position(&mut self) -> Value {
        self.b.use_var(self.position)
    }

    pub fn set_position(&mut self, position: Value) {
        self.b.def_var(self.position, position);
    }

    pub fn advance(&mut self, units: i64) {
        let position = self.position();
        let moved = self.add(position, units);
        self.set_position(moved);
    }

    pub fn blocks<const N: usize>(&mut self) -> [Block; N] {
        [(); N].map(|()| self.b.create_block())
    }

    pub fn jump(&mut self, target: Block) {
        self.b.ins().jump(target, &[]);
    }

    /// Ends the present block by going on in `block`.
    pub fn fall_into(&mut self, block: Block) {
        self.jump(block);
        self.b.switch_to_block(block);
    }

    /// Goes to `target` if the comparison holds, and goes on here if not.
    pub fn jump_if(&mut self, left: Value, relation: IntCC, right: Value, target: Block) {
        let holds = self.b.ins().icmp(relation, left, right);
        let next = self.b.create_block();
        self.b.ins().brif(holds, target, &[], next, &[]);
        self.b.switch_to_block(next);
    }

    pub fn jump_if_constant(&mut self, left: Value, relation: IntCC, right: i64, target: Block) {
        let right = self.constant(right);
        self.jump_if(left, relation, right, target);
    }

    pub fn jump_if_at(&mut self, bound: Value, target: Block) {
        let position = self.position();
        self.jump_if(position, IntCC::Equal, bound, target);
    }

    pub fn jump_if_at_start(&mut self, target: Block) {
        let zero = self.constant(0);
        self.jump_if_at(zero, target);
    }

    /// Goes to the target that a 32-bit `index` selects.
    pub fn jump_by_table(&mut self, index: Value, targets: &[Block]) {
        let calls: Vec<_> = targets.iter().map(|&target| self.b.func.dfg.block_call(target, &[])).collect();
        let (last, others) = calls.split_last().expect("there is a target");
        let table = self.b.create_jump_table(JumpTableData::new(*last, others));
        self.b.ins().br_table(index, table);
    }

    pub fn address_of(&mut self, position: Value) -> Value {
        let offset = if self.width == Width::Latin1 { position } else { self.b.ins().ishl_imm_u(position, 1) };
        self.b.ins().iadd(self.input, offset)
    }

    /// The unit at `position + offset`, which is inside the input.
    pub fn unit_at(&mut self, position: Value, offset: i32) -> Value {
        let address = self.address_of(position);
        let flags = MemFlagsData::trusted();
        match self.width {
            Width::Latin1 => self.b.ins().uload8(I64, flags, address, offset),
            Width::Utf16 => self.b.ins().uload16(I64, flags, address, 2 * offset),
        }
    }

    /// The unit `offset` units from the position.
    pub fn unit(&mut self, offset: i32) -> Value {
        let position = self.position();
        self.unit_at(position, offset)
    }

    /// The unit on one side of the position. Where the input ends instead, it goes to `otherwise`.
    pub fn unit_beside(&mut self, behind: bool, otherwise: Block) -> Value {
        let edge = if behind { self.constant(0) } else { self.length };
        self.jump_if_at(edge, otherwise);
        self.unit(-i32::from(behind))
    }

    pub fn load32(&mut self, address: Value, offset: i32) -> Value {
        self.b.ins().uload32(MemFlagsData::trusted(), address, offset)
    }

    pub fn store32(&mut self, address: Value, offset: i32, value: Value) {
        self.b.ins().istore32(MemFlagsData::trusted(), value, address, offset);
    }

    pub fn register(&mut self, register: Register) -> Value {
        self.load32(self.registers, offset_of(register))
    }

    pub fn set_register(&mut self, register: Register, value: Value) {
        self.store32(self.registers, offset_of(register), value);
    }

    pub fn return_constant(&mut self, result: i64) {
        let result = self.constant(result);
        self.b.ins().return_(&[result]);
    }
}

pub fn offset_of(register: Register) -> i32 {
    4 * register.index() as i32
}
