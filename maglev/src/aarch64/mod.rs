//! aarch64, with nothing beyond Armv8.0.
//!
//! A frame is `stp x29, x30, [sp, -16]!; mov x29, sp; sub sp, sp, N`. `x16`, `x17`, `x30`, `d30` and `d31` are scratch.
//!
//! A conditional branch reaches 1 MB. A function in which one falls short is emitted again, with each of them as a branch
//! on the opposite condition around a plain jump.

mod encode;
mod opcodes;

use upshift_jit::ir::{FloatOp, Width};
use upshift_jit::machine::{BinaryOp, Function, MachineType, Test, UnaryOp};
use upshift_jit::{Generated, Settings};

use self::encode::signed_field;
use self::opcodes::Size::{W, X};
use self::opcodes::*;
use crate::buffer::{Buffer, Mark};
use crate::emitter::{Comparison, Emitter, Memory, Operand, Reg, RegSet};
use crate::walk;

/// For a constant that fits in no instruction.
const VALUE: Reg = Reg(16);
/// For an address that fits in none, and for what is loaded from there.
const ADDRESS: Reg = Reg(17);
const FRAME: Reg = Reg(29);
/// The prologue has saved it.
const LINK: Reg = Reg(30);
/// Which of the two this number means depends on the instruction.
const SP: Reg = Reg(31);
const ZERO: Reg = Reg(31);
const FLOAT_VALUE: Reg = Reg::float(31);

const INSTRUCTION_BYTES: usize = 4;
/// Where the prologue has its two subtractions from `sp`.
const FRAME_SIZE_AT: usize = 2 * INSTRUCTION_BYTES;

/// The kinds of reference: how many bits a branch has for its distance, which counts instructions.
const PLAIN: u8 = 26;
const CONDITIONAL: u8 = 19;

pub fn generate(function: &Function, settings: &Settings) -> Result<Generated, String> {
    walk::generate::<Aarch64>(function, settings).or_else(|_| walk::generate::<Aarch64<true>>(function, settings))
}

pub struct Aarch64<const IS_FAR: bool = false> {
    buffer: Buffer,
    /// In the cold section, where the first exit stub returns to.
    first_stub_end: usize,
}

fn size_of(ty: MachineType) -> Size {
    if ty == MachineType::Int32 { W } else { X }
}

fn add_to_instruction(bytes: &mut [u8], bits: u32) {
    bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(byte, more)| *byte |= more);
}

impl<const IS_FAR: bool> Aarch64<IS_FAR> {
    fn with_operand(&mut self, opcode: Opcode, result: Reg, left: Reg, right: Operand) {
        let right = self.in_register(right, VALUE);
        self.op3(opcode, result, left, right);
    }

    fn shift(&mut self, op: BinaryOp, size: Size, result: Reg, left: Reg, count: u32) {
        let count = count % size.bits();
        let top = size.bits() - 1;
        match op {
            BinaryOp::Shl => self.bit_field(UBFM, size, result, left, count.wrapping_neg() & top, top - count),
            BinaryOp::Shr => self.bit_field(UBFM, size, result, left, count, top),
            _ => self.bit_field(SBFM, size, result, left, count, top),
        }
    }

    fn remainder(&mut self, size: Size, result: Reg, left: Reg, right: Operand) {
        let divisor = self.in_register(right, VALUE);
        self.op3(SDIV.sized(size), ADDRESS, left, divisor);
        self.op3(MSUB.sized(size).with(left.number().into(), 10), result, ADDRESS, divisor);
    }

    /// The register that holds what a comparison tests.
    fn tested(&mut self, Comparison { left, field, .. }: Comparison) -> Reg {
        let Some((width, offset)) = field else { return left };
        self.load(width, ADDRESS, Memory::at(left, offset));
        ADDRESS
    }

    /// Sets the flags, and returns the condition code that then says yes.
    fn compare(&mut self, comparison: Comparison) -> u32 {
        let Comparison { test, ty, right, .. } = comparison;
        let left = self.tested(comparison);
        match (ty, test) {
            (MachineType::Float, _) => self.with_operand(FCMP, Reg(0), left, right),
            (_, Test::AnyBits | Test::NoBits) => self.logic(Logic::Ands, size_of(ty), ZERO, left, right),
            _ => self.arithmetic(Arithmetic::Subs, size_of(ty), ZERO, left, right),
        }
        // A NaN sets the flags of "above", and of "less".
        match test {
            Test::Equal | Test::NoBits | Test::FloatEqual => cc::EQUAL,
            Test::NotEqual | Test::AnyBits | Test::FloatNotEqual => cc::NOT_EQUAL,
            Test::Less => cc::LESS,
            Test::GreaterOrEqual => cc::GREATER_OR_EQUAL,
            Test::Greater => cc::GREATER,
            Test::LessOrEqual => cc::LESS_OR_EQUAL,
            Test::Below => cc::BELOW,
            Test::AboveOrEqual => cc::ABOVE_OR_EQUAL,
            Test::Above | Test::FloatNotLessOrEqual => cc::ABOVE,
            Test::BelowOrEqual | Test::FloatLessOrEqual => cc::BELOW_OR_EQUAL,
            Test::FloatLess => cc::NEGATIVE,
            Test::FloatNotLess => cc::NOT_NEGATIVE,
        }
    }

    fn branch(&mut self, opcode: Opcode, kind: u8, target: Mark) {
        self.buffer.refer(kind, target);
        self.put(opcode);
    }

    fn branch_either(&mut self, taken: Opcode, opposite: Opcode, target: Mark) {
        if IS_FAR {
            self.put(opposite.with(2, 5));
            self.branch(B, PLAIN, target);
        } else {
            self.branch(taken, CONDITIONAL, target);
        }
    }

    fn branch_if(&mut self, code: u32, target: Mark) {
        self.branch_either(B_IF.with(code, 0), B_IF.with(code ^ 1, 0), target);
    }

    /// The address that lies so many instructions past the start of this one.
    fn address_ahead(&mut self, result: Reg, instructions: u32) {
        self.put(ADR.with(instructions, 5).with(result.number().into(), 0));
    }

    /// `opcode` is `BR` or `BLR`.
    fn go_to(&mut self, opcode: Opcode, address: Reg) {
        self.put(opcode.with(address.number().into(), 5));
    }
}

impl<const IS_FAR: bool> Emitter for Aarch64<IS_FAR> {
    const GENERAL: RegSet = RegSet::generals(16);
    /// A C function preserves `d8` to `d15`.
    const FLOATS: RegSet = RegSet::floats(30).without(RegSet::floats(16).without(RegSet::floats(8)));
    const ARGUMENTS: [Reg; 6] = [Reg(0), Reg(1), Reg(2), Reg(3), Reg(4), Reg(5)];
    const FLOAT_ARGUMENTS: [Reg; 2] = [Reg::float(0), Reg::float(1)];
    const RESULT: Reg = Reg(0);
    const FLOAT_RESULT: Reg = Reg::float(0);
    const CALLEE: Reg = Reg(6);
    const ENGINE: Reg = Reg(21);
    const STACK: Reg = SP;
    const SCRATCH: Reg = VALUE;
    const SPARE: Reg = Reg::float(30);

    fn new(buffer: Buffer) -> Result<Self, String> {
        Ok(Aarch64 { buffer, first_stub_end: 0 })
    }

    #[inline]
    fn buffer(&mut self) -> &mut Buffer {
        &mut self.buffer
    }

    fn finish(self, frame_bytes: u32) -> Result<Vec<u8>, String> {
        if frame_bytes >> 24 != 0 {
            return Err("the frame is too large".into());
        }
        let mut code = self.buffer.finish(|bytes, kind, distance| {
            let field = signed_field(distance / INSTRUCTION_BYTES as i32, kind.into());
            let field = field.ok_or("the code is too long for its jumps")?;
            add_to_instruction(bytes, if kind == PLAIN { field } else { field << 5 });
            Ok(())
        })?;
        const TIMES_4096: u32 = 1 << 22;
        add_to_instruction(&mut code[FRAME_SIZE_AT..], TIMES_4096 | (frame_bytes / 4096) << 10);
        add_to_instruction(&mut code[FRAME_SIZE_AT + INSTRUCTION_BYTES..], (frame_bytes % 4096) << 10);
        Ok(code)
    }

    fn prologue(&mut self) {
        self.put(PUSH_FRAME_RECORD);
        self.address_of(FRAME, SP, 0);
        self.arithmetic(Arithmetic::Sub, X, SP, SP, Operand::Bits(0));
        self.arithmetic(Arithmetic::Sub, X, SP, SP, Operand::Bits(0));
    }

    fn ret(&mut self) {
        self.address_of(SP, FRAME, 0);
        self.put(POP_FRAME_RECORD);
        self.put(RET);
    }

    fn trap(&mut self) {
        self.put(UDF);
    }

    fn constant(&mut self, result: Reg, bits: u64) {
        if result.is_float() {
            let source = self.in_register(Operand::Bits(bits), VALUE);
            self.copy(result, source);
        } else {
            self.move_constant(result, bits);
        }
    }

    fn copy(&mut self, result: Reg, input: Reg) {
        match (result.is_float(), input.is_float()) {
            _ if result == input => {}
            (false, false) => self.logic(Logic::Or, X, result, ZERO, Operand::Reg(input)),
            (true, true) => self.op2(FMOV, result, input),
            (true, false) => self.op2(FMOV_TO_DOUBLE, result, input),
            (false, true) => self.op2(FMOV_FROM_DOUBLE, result, input),
        }
    }

    fn load(&mut self, width: Width, result: Reg, memory: Memory) {
        let access = self.access(width, memory);
        self.transfer(if matches!(width, Width::I8 | Width::I16) { LOAD_SIGNED } else { LOAD }, result, access);
        if width == Width::F32 {
            self.op2(FCVT_TO_DOUBLE, result, result);
        }
    }

    fn store(&mut self, width: Width, value: Operand, memory: Memory) {
        let mut value = self.in_register(value, VALUE);
        if width == Width::F32 {
            self.op2(FCVT_TO_SINGLE, FLOAT_VALUE, value);
            value = FLOAT_VALUE;
        }
        let access = self.access(width, memory);
        self.transfer(STORE, value, access);
    }

    fn address_of(&mut self, result: Reg, base: Reg, offset: i32) {
        self.arithmetic(Arithmetic::Add, X, result, base, Operand::Bits(i64::from(offset) as u64));
    }

    fn increment(&mut self, width: Width, memory: Memory, amount: Operand) {
        let access = self.access(width, memory);
        self.transfer(LOAD, LINK, access);
        self.arithmetic(Arithmetic::Add, if width == Width::I32 { W } else { X }, LINK, LINK, amount);
        self.transfer(STORE, LINK, access);
    }

    fn binary(&mut self, op: BinaryOp, ty: MachineType, result: Reg, left: Reg, right: Operand) {
        let size = size_of(ty);
        match (op, right) {
            (BinaryOp::Add, _) => self.arithmetic(Arithmetic::Add, size, result, left, right),
            (BinaryOp::Sub, _) => self.arithmetic(Arithmetic::Sub, size, result, left, right),
            (BinaryOp::And, _) => self.logic(Logic::And, size, result, left, right),
            (BinaryOp::Or, _) => self.logic(Logic::Or, size, result, left, right),
            (BinaryOp::Xor, _) => self.logic(Logic::Xor, size, result, left, right),
            (BinaryOp::Mul, _) => self.with_operand(MUL.sized(size), result, left, right),
            (BinaryOp::Div, _) => self.with_operand(SDIV.sized(size), result, left, right),
            (BinaryOp::Rem, _) => self.remainder(size, result, left, right),
            (BinaryOp::Shl, Operand::Reg(count)) => self.op3(LSLV.sized(size), result, left, count),
            (BinaryOp::Shr, Operand::Reg(count)) => self.op3(LSRV.sized(size), result, left, count),
            (BinaryOp::Sar, Operand::Reg(count)) => self.op3(ASRV.sized(size), result, left, count),
            (BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Sar, Operand::Bits(count)) => {
                self.shift(op, size, result, left, count as u32);
            }
        }
    }

    fn checked(&mut self, op: BinaryOp, result: Reg, left: Reg, right: Operand, overflow: Mark) {
        if op == BinaryOp::Mul {
            // No multiplication sets flags, so the full product is compared with its low half.
            self.with_operand(SMULL, result, left, right);
            self.op3(ARITHMETIC_EXTENDED.with(Arithmetic::Subs as u32, MEMBER_AT), ZERO, result, result);
            self.unary(UnaryOp::Narrow, MachineType::Word, result, result);
            self.branch_if(cc::NOT_EQUAL, overflow);
        } else {
            let op = if op == BinaryOp::Add { Arithmetic::Adds } else { Arithmetic::Subs };
            self.arithmetic(op, W, result, left, right);
            self.branch_if(cc::OVERFLOW, overflow);
        }
    }

    fn float(&mut self, op: FloatOp, result: Reg, left: Reg, right: Reg) {
        let opcode = match op {
            FloatOp::Add => FADD,
            FloatOp::Sub => FSUB,
            FloatOp::Mul => FMUL,
            FloatOp::Div => FDIV,
            FloatOp::Min => FMIN,
            FloatOp::Max => FMAX,
        };
        self.op3(opcode, result, left, right);
    }

    fn unary(&mut self, op: UnaryOp, ty: MachineType, result: Reg, input: Reg) {
        match op {
            UnaryOp::ZeroExtend | UnaryOp::FloatToBits | UnaryOp::BitsToFloat => self.copy(result, input),
            UnaryOp::SignExtend => self.bit_field(SBFM, X, result, input, 0, 31),
            UnaryOp::Narrow => self.logic(Logic::Or, W, result, ZERO, Operand::Reg(input)),
            UnaryOp::CountLeadingZeros => self.op2(CLZ, result, input),
            UnaryOp::SwapBytes => self.op2(if size_of(ty) == W { REV_W } else { REV_X }, result, input),
            UnaryOp::IntToFloat => self.op2(SCVTF.sized(size_of(ty)), result, input),
            UnaryOp::FloatToSingleBits => {
                self.op2(FCVT_TO_SINGLE, FLOAT_VALUE, input);
                self.op2(FMOV_FROM_SINGLE, result, FLOAT_VALUE);
            }
            UnaryOp::SingleBitsToFloat => {
                self.copy(result, input);
                self.op2(FCVT_TO_DOUBLE, result, result);
            }
            UnaryOp::Negate => self.op2(FNEG, result, input),
            UnaryOp::Abs => self.op2(FABS, result, input),
            UnaryOp::Sqrt => self.op2(FSQRT, result, input),
            UnaryOp::Floor => self.op2(FRINTM, result, input),
            UnaryOp::Ceil => self.op2(FRINTP, result, input),
            UnaryOp::Trunc => self.op2(FRINTZ, result, input),
        }
    }

    /// Zero if the opposite holds, and otherwise zero plus one.
    fn set(&mut self, result: Reg, comparison: Comparison) {
        let code = self.compare(comparison);
        self.op3(CSINC.with(code ^ 1, 12), result, ZERO, ZERO);
    }

    fn select(&mut self, result: Reg, comparison: Comparison, yes: Reg, no: Reg) {
        let code = self.compare(comparison);
        self.op3(CSEL.sized(X).with(code, 12), result, yes, no);
    }

    fn jump(&mut self, target: Mark) {
        self.branch(B, PLAIN, target);
        self.buffer.note_jump(INSTRUCTION_BYTES);
    }

    fn jump_if(&mut self, comparison: Comparison, target: Mark) {
        if let Comparison { test: test @ (Test::Equal | Test::NotEqual), right: Operand::Bits(0), ty, .. } = comparison
        {
            let tested = self.tested(comparison);
            let opcodes = if test == Test::Equal { [CBZ, CBNZ] } else { [CBNZ, CBZ] };
            let [taken, opposite] = opcodes.map(|opcode| opcode.sized(size_of(ty)).with(tested.number().into(), 0));
            return self.branch_either(taken, opposite, target);
        }
        let code = self.compare(comparison);
        self.branch_if(code, target);
    }

    /// Into a row of jumps.
    fn switch(&mut self, index: Reg, targets: &[Mark]) {
        let Some((&default, cases)) = targets.split_last() else { return };
        self.arithmetic(Arithmetic::Subs, W, ZERO, index, Operand::Bits(cases.len() as u64));
        self.branch_if(cc::ABOVE_OR_EQUAL, default);
        self.address_ahead(ADDRESS, 3);
        self.add_scaled(ADDRESS, ADDRESS, index, 2);
        self.go_to(BR, ADDRESS);
        cases.iter().for_each(|&case| self.branch(B, PLAIN, case));
    }

    fn call(&mut self, address: usize) {
        self.move_constant(VALUE, address as u64);
        self.go_to(BLR, VALUE);
    }

    fn call_through(&mut self, memory: Memory) {
        self.load(Width::Word, VALUE, memory);
        self.go_to(BLR, VALUE);
    }

    /// Each is a call, and so is known by its return address.
    fn exit_stubs(&mut self, marks: &[Mark]) {
        for (nth, &mark) in marks.iter().enumerate() {
            self.buffer.bind(mark);
            self.put(BL.with((marks.len() - nth) as u32, 0));
        }
        self.first_stub_end = self.buffer.bytes().len() - (marks.len() - 1) * INSTRUCTION_BYTES;
    }

    fn exit_number(&mut self, result: Reg) {
        let behind = self.buffer.bytes().len() - self.first_stub_end;
        self.address_ahead(result, 0);
        self.arithmetic(Arithmetic::Sub, X, result, result, Operand::Bits(behind as u64));
        self.arithmetic(Arithmetic::Sub, X, result, LINK, Operand::Reg(result));
        self.shift(BinaryOp::Shr, X, result, result, INSTRUCTION_BYTES.ilog2());
    }
}
