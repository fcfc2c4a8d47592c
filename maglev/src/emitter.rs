//! What an architecture provides: its registers, and an encoding for each machine operation.
//!
//! All of it is on registers, and a result may be in the same one as any input. An int32 in a register has its upper half
//! clear. An emitter may change its scratch registers and the flags at any time, and nothing else.

use upshift_jit::ir::{FloatOp, Width};
use upshift_jit::machine::{BinaryOp, MachineType, Test, UnaryOp};

use crate::buffer::{Buffer, Mark};

/// General registers count from 0, and float registers from 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u8);

impl Reg {
    pub const fn float(number: u8) -> Reg {
        Reg(32 + number)
    }

    pub fn is_float(self) -> bool {
        self.0 >= 32
    }

    /// Within its bank.
    pub fn number(self) -> u8 {
        self.0 % 32
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct RegSet(u64);

impl RegSet {
    pub const fn of(registers: &[Reg]) -> RegSet {
        match registers {
            [] => RegSet(0),
            [first, rest @ ..] => RegSet(1 << first.0 | RegSet::of(rest).0),
        }
    }

    /// The first `count` general registers.
    pub const fn generals(count: u8) -> RegSet {
        RegSet((1 << count) - 1)
    }

    /// The first `count` float registers.
    pub const fn floats(count: u8) -> RegSet {
        RegSet(((1 << count) - 1) << 32)
    }

    #[inline]
    pub fn contains(self, register: Reg) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    #[inline]
    pub fn set(&mut self, register: Reg, is_member: bool) {
        self.0 = self.0 & !(1 << register.0) | u64::from(is_member) << register.0;
    }

    #[inline]
    pub const fn without(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Reg> + use<> {
        upshift_gc::set_bits(self.0).map(|bit| Reg(bit as u8))
    }
}

/// A constant may be of any size. An int32's upper half is clear.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Reg(Reg),
    Bits(u64),
}

/// `base + (index << shift) + offset`
#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub base: Reg,
    pub index: Option<Reg>,
    pub shift: u8,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: Reg, offset: i32) -> Memory {
        Memory { base, index: None, shift: 0, offset }
    }
}

/// A `Condition`, on registers. Doubles are both in registers.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub test: Test,
    pub ty: MachineType,
    pub left: Reg,
    pub field: Option<(Width, i32)>,
    pub right: Operand,
}

pub trait Emitter: Sized {
    /// What the allocator may use. A C function may change all of them, so a frame saves none for its caller.
    const GENERAL: RegSet;
    const FLOATS: RegSet;
    /// Of the C convention. Each of these is also the allocator's.
    const ARGUMENTS: [Reg; 6];
    const FLOAT_ARGUMENTS: [Reg; 2];
    const RESULT: Reg;
    const FLOAT_RESULT: Reg;
    /// One of the allocator's that passes no argument.
    const CALLEE: Reg;
    /// The pinned register.
    const ENGINE: Reg;
    /// It points to the frame's area, and is only ever the base of a `Memory`.
    const STACK: Reg;
    /// For a move from memory to memory. `load` and `store` leave it alone unless it is their own operand.
    const SCRATCH: Reg;
    /// For a cycle of moves. `copy`, `constant`, `address_of`, `load` and `store` of words leave it alone.
    const SPARE: Reg;

    /// Fails if this processor lacks an instruction that the emitter needs.
    fn new(buffer: Buffer) -> Result<Self, String>;
    fn buffer(&mut self) -> &mut Buffer;
    /// Gives the prologue its frame's size, a multiple of 16, and each jump its target.
    fn finish(self, frame_bytes: u32) -> Result<Vec<u8>, String>;

    fn prologue(&mut self);
    /// The epilogue too.
    fn ret(&mut self);
    fn trap(&mut self);

    /// These four take registers of either bank, and `Width::Word` is a raw 64 bits in both.
    fn constant(&mut self, result: Reg, bits: u64);
    fn copy(&mut self, result: Reg, input: Reg);
    fn load(&mut self, width: Width, result: Reg, memory: Memory);
    fn store(&mut self, width: Width, value: Operand, memory: Memory);

    fn address_of(&mut self, result: Reg, base: Reg, offset: i32);
    fn increment(&mut self, width: Width, memory: Memory, amount: Operand);
    fn binary(&mut self, op: BinaryOp, ty: MachineType, result: Reg, left: Reg, right: Operand);
    /// It may have changed `result` by the time that it jumps.
    fn checked(&mut self, op: BinaryOp, result: Reg, left: Reg, right: Operand, overflow: Mark);
    fn float(&mut self, op: FloatOp, result: Reg, left: Reg, right: Reg);
    /// `ty` is the input's.
    fn unary(&mut self, op: UnaryOp, ty: MachineType, result: Reg, input: Reg);
    fn set(&mut self, result: Reg, comparison: Comparison);
    fn select(&mut self, result: Reg, comparison: Comparison, yes: Reg, no: Reg);

    fn jump(&mut self, target: Mark);
    fn jump_if(&mut self, comparison: Comparison, target: Mark);
    /// To the mark that `index` numbers, or else to the last.
    fn switch(&mut self, index: Reg, targets: &[Mark]);
    fn call(&mut self, address: usize);
    fn call_through(&mut self, memory: Memory);

    /// Binds each mark to a stub. All of them go on with what is emitted next, having changed no register of the
    /// allocator's.
    fn exit_stubs(&mut self, marks: &[Mark]);
    /// Which stub it was. Since `exit_stubs`, only registers have been stored.
    fn exit_number(&mut self, result: Reg);
}
