//! The machine's state as Cranelift variables, and the small steps that all instructions are made of.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use upshift_regexp::program::{Program, Register};

use crate::Width;
use crate::sets::Tables;
use crate::stack::Stack;

/// The addresses that the code works in.
#[derive(Clone, Copy)]
pub struct Memory {
    pub registers: usize,
    /// Of a [`StackMemory`](crate::stack_memory::StackMemory).
    pub stack: usize,
}

/// All values are 64 bits wide. The position counts units, and is never past the length.
pub struct Emitter<'a> {
    pub b: FunctionBuilder<'a>,
    pub width: Width,
    /// Whether a surrogate pair is one character.
    pub pairs: bool,
    pub input: Value,
    pub length: Value,
    pub memory: Memory,
    position: Variable,
    pub stack: Stack,
    pub tables: Tables,
    /// Where a path goes when it fails. As a rule, that resumes the latest choice.
    pub fail: Block,
    pub give_up: Block,
    pub overflow: Block,
}

impl<'a> Emitter<'a> {
    /// Begins a function with the parameters of an [`Entry`](crate::Entry).
    pub fn new(mut b: FunctionBuilder<'a>, width: Width, program: &Program, memory: Memory) -> Emitter<'a> {
        let [entry, fail, give_up, overflow] = [(); 4].map(|()| b.create_block());
        b.set_cold_block(give_up);
        b.set_cold_block(overflow);
        b.append_block_params_for_function_params(entry);
        b.switch_to_block(entry);
        let &[input, length, start] = b.block_params(entry) else { unreachable!("there are three") };
        let position = b.declare_var(I64);
        b.def_var(position, start);
        let stack = Stack::new(&mut b, Register::new(program.register_count));
        let tables = Tables::default();
        let pairs = program.unicode && width == Width::Utf16;
        Emitter { b, width, pairs, input, length, memory, position, stack, tables, fail, give_up, overflow }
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
        self.jump_if_at_edge(true, target);
    }

    /// Goes to the target that a 32-bit `index` selects.
    pub fn jump_by_table(&mut self, index: Value, targets: &[Block]) {
        let calls: Vec<_> = targets.iter().map(|&target| self.b.func.dfg.block_call(target, &[])).collect();
        let (last, others) = calls.split_last().expect("there is a target");
        let table = self.b.create_jump_table(JumpTableData::new(*last, others));
        self.b.ins().br_table(index, table);
    }

    pub fn unit_bytes(&self) -> usize {
        if self.width == Width::Latin1 { 1 } else { 2 }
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

    /// The position at which the input ends, on one side.
    pub fn edge(&mut self, behind: bool) -> Value {
        if behind { self.constant(0) } else { self.length }
    }

    pub fn jump_if_at_edge(&mut self, behind: bool, target: Block) {
        let edge = self.edge(behind);
        self.jump_if_at(edge, target);
    }

    /// The unit on one side of the position. Where the input ends instead, it goes to `otherwise`.
    pub fn unit_beside(&mut self, behind: bool, otherwise: Block) -> Value {
        self.jump_if_at_edge(behind, otherwise);
        self.unit(if behind { -1 } else { 0 })
    }

    pub fn load32(&mut self, address: Value, offset: i32) -> Value {
        self.b.ins().uload32(MemFlagsData::trusted(), address, offset)
    }

    pub fn store32(&mut self, address: Value, offset: i32, value: Value) {
        self.b.ins().istore32(MemFlagsData::trusted(), value, address, offset);
    }

    /// Their address is made anew for each use, so that it takes no machine register in between.
    pub fn registers(&mut self) -> Value {
        self.constant(self.memory.registers as i64)
    }

    pub fn register(&mut self, register: Register) -> Value {
        let registers = self.registers();
        self.load32(registers, offset_of(register))
    }

    pub fn set_register(&mut self, register: Register, value: Value) {
        let registers = self.registers();
        self.store32(registers, offset_of(register), value);
    }

    /// Unsets `start` and the register after it.
    pub fn unset_capture(&mut self, start: Register) {
        let registers = self.registers();
        let both = self.constant(-1);
        self.b.ins().store(MemFlagsData::new().with_notrap(), both, registers, offset_of(start));
    }

    pub fn return_constant(&mut self, result: i64) {
        let result = self.constant(result);
        self.b.ins().return_(&[result]);
    }
}

pub fn offset_of(register: Register) -> i32 {
    4 * register.index() as i32
}
