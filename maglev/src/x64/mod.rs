//! x86-64, with SSE4.1.
//!
//! A frame is `push rbp; mov rbp, rsp; sub rsp, N`. `r11`, `xmm14` and `xmm15` are scratch.

mod encode;

use upshift_jit::ir::{FloatOp, Width};
use upshift_jit::machine::{BinaryOp, MachineType, Test, UnaryOp};
use upshift_vm::Vm;

use self::encode::Size::{Byte, Dword, Qword};
use self::encode::{Opcode, Rm, Size};
use crate::buffer::{Buffer, Mark};
use crate::emitter::{Comparison, Emitter, Memory, Operand, Reg, RegSet};

const RAX: Reg = Reg(0);
const RCX: Reg = Reg(1);
const RDX: Reg = Reg(2);
const RSI: Reg = Reg(6);
const RDI: Reg = Reg(7);
const R8: Reg = Reg(8);
const R9: Reg = Reg(9);
const R10: Reg = Reg(10);
const R11: Reg = Reg(11);
const XMM15: Reg = Reg::float(15);

const MOV: Opcode = Opcode(0x8B);
const MOV_STORE: Opcode = Opcode(0x89);
const LEA: Opcode = Opcode(0x8D);
const TEST: Opcode = Opcode(0x85);
const IMUL: Opcode = Opcode(0x0FAF);
const MOVQ_TO_FLOAT: Opcode = Opcode(0x6600_0F6E);
const MOVQ_FROM_FLOAT: Opcode = Opcode(0x6600_0F7E);
const MOVSD: Opcode = Opcode(0xF200_0F10);
const UCOMISD: Opcode = Opcode(0x6600_0F2E);
const XORPS: Opcode = Opcode(0x0F57);
const CVTSS2SD: Opcode = Opcode(0xF300_0F5A);
const CVTSD2SS: Opcode = Opcode(0xF200_0F5A);
const ADDSD: Opcode = Opcode(0xF200_0F58);
const PUSH: [u8; 1] = [0x50];
const POP: [u8; 1] = [0x58];

/// The eight arithmetic instructions that share their encodings, by their digit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Alu {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Cmp = 7,
}

/// Condition codes. Flipping the low bit gives the opposite.
mod cc {
    pub const OVERFLOW: u8 = 0x0;
    pub const BELOW: u8 = 0x2;
    pub const ABOVE_OR_EQUAL: u8 = 0x3;
    pub const EQUAL: u8 = 0x4;
    pub const NOT_EQUAL: u8 = 0x5;
    pub const BELOW_OR_EQUAL: u8 = 0x6;
    pub const ABOVE: u8 = 0x7;
    pub const PARITY: u8 = 0xA;
    pub const LESS: u8 = 0xC;
    pub const GREATER_OR_EQUAL: u8 = 0xD;
    pub const LESS_OR_EQUAL: u8 = 0xE;
    pub const GREATER: u8 = 0xF;
}

const SHORT_JUMP_IF: u8 = 0x70;
/// Of a call or a jump with a 32-bit displacement.
const JUMP_BYTES: usize = 5;
/// Where the prologue has its frame's size.
const FRAME_SIZE_AT: usize = 7;

pub struct X64 {
    buffer: Buffer,
    /// In the cold section, where the first exit stub returns to.
    first_stub_end: usize,
}

fn size_of(ty: MachineType) -> Size {
    if ty == MachineType::Int32 { Dword } else { Qword }
}

/// The constant as an instruction can hold it.
fn immediate(size: Size, bits: u64) -> Option<i32> {
    if size == Qword { i32::try_from(bits as i64).ok() } else { Some(bits as i32) }
}

fn wide_constant(bits: u64) -> Option<Memory> {
    let index = Vm::WIDE_CONSTANTS.iter().position(|&constant| constant == bits)?;
    Some(Memory::at(X64::ENGINE, (Vm::WIDE_CONSTANTS_OFFSET + index * 8) as i32))
}

impl X64 {
    fn mov(&mut self, size: Size, result: Reg, input: Reg) {
        if result != input {
            self.op(size, MOV, result.0, input);
        }
    }

    fn in_register(&mut self, operand: Operand) -> Reg {
        match operand {
            Operand::Reg(register) => register,
            Operand::Bits(bits) => {
                self.constant(R11, bits);
                R11
            }
        }
    }

    fn in_register_or_memory(&mut self, operand: Operand) -> Rm {
        match operand {
            Operand::Bits(bits) if let Some(memory) = wide_constant(bits) => memory.into(),
            _ => self.in_register(operand).into(),
        }
    }

    /// `left op= right`
    fn alu(&mut self, alu: Alu, size: Size, left: Rm, right: Operand) {
        let digit = alu as u8;
        match (left, right) {
            (_, Operand::Bits(bits)) if let Some(value) = immediate(size, bits) => {
                self.op_with(size, [0x83, 0x81], digit, left, value);
            }
            (Rm::Reg(left), _) => {
                let right = self.in_register_or_memory(right);
                self.op(size, Opcode(u32::from(digit) << 3 | 3), left.0, right);
            }
            (Rm::Memory(_), _) => {
                let right = self.in_register(right);
                self.op(size, Opcode(u32::from(digit) << 3 | 1), right.0, left);
            }
        }
    }

    /// The flags are those of the operation.
    fn arithmetic(&mut self, alu: Alu, size: Size, result: Reg, left: Reg, right: Operand) {
        match right {
            Operand::Reg(right) if right == result && right != left && alu == Alu::Sub => {
                self.mov(size, R11, right);
                self.arithmetic(alu, size, result, left, Operand::Reg(R11));
            }
            Operand::Reg(right) if right == result => self.alu(alu, size, result.into(), Operand::Reg(left)),
            Operand::Bits(bits) if alu == Alu::Sub && size == Qword && wide_constant(bits.wrapping_neg()).is_some() => {
                self.mov(size, result, left);
                self.alu(Alu::Add, size, result.into(), Operand::Bits(bits.wrapping_neg()));
            }
            _ => {
                self.mov(size, result, left);
                self.alu(alu, size, result.into(), right);
            }
        }
    }

    fn multiply(&mut self, size: Size, result: Reg, left: Reg, right: Operand) {
        if let Operand::Bits(bits) = right
            && let Some(factor) = immediate(size, bits)
        {
            return self.op_with(size, [0x6B, 0x69], result.0, left, factor);
        }
        let right = self.in_register(right);
        let [first, second] = if right == result { [right, left] } else { [left, right] };
        self.mov(size, result, first);
        self.op(size, IMUL, result.0, second);
    }

    fn shift(&mut self, digit: u8, size: Size, result: Reg, left: Reg, count: Operand) {
        match count {
            Operand::Bits(count) => {
                self.mov(size, result, left);
                self.op(size, Opcode(0xC1), digit, result);
                self.put([count as u8]);
            }
            // The count must be in `cl`.
            Operand::Reg(count) => {
                self.mov(size, R11, left);
                self.op_plus(Dword, PUSH, RCX);
                self.mov(Dword, RCX, count);
                self.op(size, Opcode(0xD3), digit, R11);
                self.op_plus(Dword, POP, RCX);
                self.mov(size, result, R11);
            }
        }
    }

    /// `answer` is `rax` for the quotient, and `rdx` for the remainder.
    fn divide(&mut self, answer: Reg, size: Size, result: Reg, left: Reg, right: Operand) {
        const CDQ: [u8; 1] = [0x99];
        const CQO: [u8; 2] = [0x48, 0x99];
        let divisor = self.in_register(right);
        self.mov(size, R11, divisor);
        [RAX, RDX].into_iter().for_each(|register| self.op_plus(Dword, PUSH, register));
        self.mov(size, RAX, left);
        if size == Dword {
            self.put(CDQ)
        } else {
            self.put(CQO)
        }
        self.op(size, Opcode(0xF7), 7, R11);
        self.mov(size, R11, answer);
        [RDX, RAX].into_iter().for_each(|register| self.op_plus(Dword, POP, register));
        self.mov(size, result, R11);
    }

    fn sse(&mut self, opcode: Opcode, result: Reg, input: impl Into<Rm>) {
        self.op(Dword, opcode, result.number(), input);
    }

    /// `minsd` and `maxsd` give their second operand for a NaN or for two zeros, so those take other instructions.
    fn extreme(&mut self, op: FloatOp, result: Reg, right: Reg) {
        let [plain, for_zeros] =
            if op == FloatOp::Min { [0xF200_0F5D, 0x6600_0F56] } else { [0xF200_0F5F, 0x6600_0F54] };
        self.sse(UCOMISD, result, right);
        self.skip(SHORT_JUMP_IF | cc::PARITY ^ 1, |x| x.sse(ADDSD, result, right));
        self.skip(SHORT_JUMP_IF | cc::PARITY, |x| {
            x.skip(SHORT_JUMP_IF | cc::NOT_EQUAL, |x| x.sse(Opcode(for_zeros), result, right));
            x.skip(SHORT_JUMP_IF | cc::EQUAL, |x| x.sse(Opcode(plain), result, right));
        });
    }

    /// `digit` is that of `btr` or `btc`.
    fn change_sign(&mut self, digit: u8, result: Reg, input: Reg) {
        self.copy(R11, input);
        self.op(Qword, Opcode(0x0FBA), digit, R11);
        self.put([63]);
        self.copy(result, R11);
    }

    fn round(&mut self, mode: u8, result: Reg, input: Reg) {
        const QUIETLY: u8 = 8;
        self.sse(Opcode(0x660F_3A0B), result, input);
        self.put([QUIETLY | mode]);
    }

    /// Sets the flags, and returns the condition code that then says yes.
    fn compare(&mut self, Comparison { test, ty, left, field, right }: Comparison) -> u8 {
        let code = match test {
            Test::Equal | Test::NoBits | Test::FloatNotEqual => cc::EQUAL,
            Test::NotEqual | Test::AnyBits | Test::FloatEqual => cc::NOT_EQUAL,
            Test::Less => cc::LESS,
            Test::GreaterOrEqual => cc::GREATER_OR_EQUAL,
            Test::Greater => cc::GREATER,
            Test::LessOrEqual => cc::LESS_OR_EQUAL,
            Test::Below | Test::FloatNotLessOrEqual => cc::BELOW,
            Test::AboveOrEqual | Test::FloatLessOrEqual => cc::ABOVE_OR_EQUAL,
            Test::Above | Test::FloatLess => cc::ABOVE,
            Test::BelowOrEqual | Test::FloatNotLess => cc::BELOW_OR_EQUAL,
        };
        let size = size_of(ty);
        let place = field.map_or(Rm::Reg(left), |(_, offset)| Memory::at(left, offset).into());
        let tests_bits = matches!(test, Test::AnyBits | Test::NoBits);
        match (field, right) {
            (_, Operand::Reg(right)) if matches!(test, Test::FloatEqual | Test::FloatNotEqual) => {
                // `ucomisd` would need two jumps.
                self.copy(XMM15, left);
                self.sse(Opcode(0xF200_0FC2), XMM15, right);
                self.put([0]);
                self.copy(R11, XMM15);
                self.op(Dword, TEST, R11.0, R11);
            }
            // A NaN sets the flags of "below", so the operands are swapped.
            (_, Operand::Reg(right)) if ty == MachineType::Float => self.sse(UCOMISD, right, left),
            (Some((Width::U8, _)), Operand::Bits(byte)) => {
                let (opcode, digit) = if tests_bits { (0xF6, 0) } else { (0x80, Alu::Cmp as u8) };
                self.op(Dword, Opcode(opcode), digit, place);
                self.put([byte as u8]);
            }
            (_, Operand::Bits(bits)) if tests_bits && let Some(mask) = immediate(size, bits) => {
                self.op(size, Opcode(0xF7), 0, place);
                self.put(mask.to_le_bytes());
            }
            (None, _) if tests_bits => {
                let mask = self.in_register_or_memory(right);
                self.op(size, TEST, left.0, mask);
            }
            _ if tests_bits => {
                let mask = self.in_register(right);
                self.op(size, TEST, mask.0, place);
            }
            (None, Operand::Bits(0)) => self.op(size, TEST, left.0, left),
            _ => self.alu(Alu::Cmp, size, place, right),
        }
        code
    }

    /// An instruction that ends with the distance to a mark.
    fn relative<const N: usize>(&mut self, opcode: [u8; N], target: Mark) {
        self.put(opcode);
        self.buffer.refer(0, target);
        self.put([0; 4]);
    }

    /// The address that lies `distance` bytes past this instruction.
    fn address_ahead(&mut self, result: Reg, distance: i32) {
        self.put([0x48 | result.0 >> 3 << 2, LEA.0 as u8, (result.0 & 7) << 3 | 5]);
        self.put(distance.to_le_bytes());
    }
}

impl Emitter for X64 {
    const GENERAL: RegSet = RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10]);
    const FLOATS: RegSet = RegSet::floats(14);
    const ARGUMENTS: [Reg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
    const FLOAT_ARGUMENTS: [Reg; 2] = [Reg::float(0), Reg::float(1)];
    const RESULT: Reg = RAX;
    const FLOAT_RESULT: Reg = Reg::float(0);
    const CALLEE: Reg = RAX;
    const ENGINE: Reg = Reg(15);
    const STACK: Reg = Reg(4);
    const SCRATCH: Reg = R11;
    const SPARE: Reg = Reg::float(14);

    fn new(buffer: Buffer) -> Result<X64, String> {
        #[cfg(target_arch = "x86_64")]
        if !std::arch::is_x86_feature_detected!("sse4.1") {
            return Err("Maglev needs SSE4.1".into());
        }
        Ok(X64 { buffer, first_stub_end: 0 })
    }

    #[inline]
    fn buffer(&mut self) -> &mut Buffer {
        &mut self.buffer
    }

    fn finish(self, frame_bytes: u32) -> Result<Vec<u8>, String> {
        let mut code = self.buffer.finish(|bytes, _, distance| {
            bytes[..4].copy_from_slice(&(distance - 4).to_le_bytes());
            Ok(())
        })?;
        code[FRAME_SIZE_AT..][..4].copy_from_slice(&frame_bytes.to_le_bytes());
        Ok(code)
    }

    fn prologue(&mut self) {
        self.put([0x55, 0x48, 0x89, 0xE5, 0x48, 0x81, 0xEC, 0, 0, 0, 0]);
    }

    fn ret(&mut self) {
        self.put([0xC9, 0xC3]);
    }

    fn trap(&mut self) {
        self.put([0x0F, 0x0B]);
    }

    fn constant(&mut self, result: Reg, bits: u64) {
        match bits {
            0 if result.is_float() => self.sse(XORPS, result, result),
            _ if result.is_float() => {
                self.constant(R11, bits);
                self.copy(result, R11);
            }
            0 => self.alu(Alu::Xor, Dword, result.into(), Operand::Reg(result)),
            _ if let Ok(low) = u32::try_from(bits) => {
                self.op_plus(Dword, [0xB8], result);
                self.put(low.to_le_bytes());
            }
            _ => {
                self.op_plus(Qword, [0xB8], result);
                self.put(bits.to_le_bytes());
            }
        }
    }

    fn copy(&mut self, result: Reg, input: Reg) {
        match (result.is_float(), input.is_float()) {
            _ if result == input => {}
            (false, false) => self.mov(Qword, result, input),
            (true, true) => self.sse(Opcode(0x0F28), result, input),
            (true, false) => self.op(Qword, MOVQ_TO_FLOAT, result.number(), input),
            (false, true) => self.op(Qword, MOVQ_FROM_FLOAT, input.number(), result),
        }
    }

    fn load(&mut self, width: Width, result: Reg, memory: Memory) {
        let (size, opcode) = match width {
            Width::F32 => {
                self.sse(XORPS, result, result);
                (Dword, CVTSS2SD)
            }
            _ if result.is_float() => (Dword, MOVSD),
            Width::Tagged | Width::Word | Width::F64 => (Qword, MOV),
            Width::I32 => (Dword, MOV),
            Width::U8 => (Dword, Opcode(0x0FB6)),
            Width::U16 => (Dword, Opcode(0x0FB7)),
            Width::I8 => (Dword, Opcode(0x0FBE)),
            Width::I16 => (Dword, Opcode(0x0FBF)),
        };
        self.op(size, opcode, result.number(), memory);
    }

    fn store(&mut self, width: Width, value: Operand, memory: Memory) {
        let (size, from_register, from_immediate) = match width.bytes() {
            1 => (Byte, Opcode(0x88), Opcode(0xC6)),
            2 => (Dword, Opcode(0x6600_0089), Opcode(0x6600_00C7)),
            4 => (Dword, MOV_STORE, Opcode(0xC7)),
            _ => (Qword, MOV_STORE, Opcode(0xC7)),
        };
        match value {
            Operand::Reg(value) if width == Width::F32 => {
                self.sse(CVTSD2SS, XMM15, value);
                self.sse(Opcode(0xF300_0F11), XMM15, memory);
            }
            Operand::Reg(value) if value.is_float() => self.sse(Opcode(0xF200_0F11), value, memory),
            Operand::Bits(bits) if let Some(value) = immediate(size, bits) => {
                self.op(size, from_immediate, 0, memory);
                self.buffer.bytes().extend_from_slice(&value.to_le_bytes()[..width.bytes().min(4) as usize]);
            }
            _ => {
                let value = self.in_register(value);
                self.op(size, from_register, value.0, memory);
            }
        }
    }

    fn address_of(&mut self, result: Reg, base: Reg, offset: i32) {
        self.op(Qword, LEA, result.0, Memory::at(base, offset));
    }

    fn increment(&mut self, width: Width, memory: Memory, amount: Operand) {
        self.alu(Alu::Add, if width == Width::I32 { Dword } else { Qword }, memory.into(), amount);
    }

    fn binary(&mut self, op: BinaryOp, ty: MachineType, result: Reg, left: Reg, right: Operand) {
        let size = size_of(ty);
        match (op, right) {
            (BinaryOp::Add, Operand::Bits(bits)) if let Some(offset) = immediate(size, bits) => {
                self.op(size, LEA, result.0, Memory::at(left, offset));
            }
            (BinaryOp::Add, _) => self.arithmetic(Alu::Add, size, result, left, right),
            (BinaryOp::Sub, _) => self.arithmetic(Alu::Sub, size, result, left, right),
            (BinaryOp::And, _) => self.arithmetic(Alu::And, size, result, left, right),
            (BinaryOp::Or, _) => self.arithmetic(Alu::Or, size, result, left, right),
            (BinaryOp::Xor, _) => self.arithmetic(Alu::Xor, size, result, left, right),
            (BinaryOp::Mul, _) => self.multiply(size, result, left, right),
            (BinaryOp::Shl, _) => self.shift(4, size, result, left, right),
            (BinaryOp::Shr, _) => self.shift(5, size, result, left, right),
            (BinaryOp::Sar, _) => self.shift(7, size, result, left, right),
            (BinaryOp::Div, _) => self.divide(RAX, size, result, left, right),
            (BinaryOp::Rem, _) => self.divide(RDX, size, result, left, right),
        }
    }

    fn checked(&mut self, op: BinaryOp, result: Reg, left: Reg, right: Operand, overflow: Mark) {
        match op {
            BinaryOp::Add => self.arithmetic(Alu::Add, Dword, result, left, right),
            BinaryOp::Sub => self.arithmetic(Alu::Sub, Dword, result, left, right),
            _ => self.multiply(Dword, result, left, right),
        }
        self.relative([0x0F, 0x80 | cc::OVERFLOW], overflow);
    }

    fn float(&mut self, op: FloatOp, result: Reg, left: Reg, mut right: Reg) {
        if right == result && right != left {
            self.copy(XMM15, right);
            right = XMM15;
        }
        self.copy(result, left);
        match op {
            FloatOp::Add => self.sse(ADDSD, result, right),
            FloatOp::Sub => self.sse(Opcode(0xF200_0F5C), result, right),
            FloatOp::Mul => self.sse(Opcode(0xF200_0F59), result, right),
            FloatOp::Div => self.sse(Opcode(0xF200_0F5E), result, right),
            FloatOp::Min | FloatOp::Max => self.extreme(op, result, right),
        }
    }

    fn unary(&mut self, op: UnaryOp, ty: MachineType, result: Reg, input: Reg) {
        match op {
            UnaryOp::ZeroExtend | UnaryOp::FloatToBits | UnaryOp::BitsToFloat => self.copy(result, input),
            UnaryOp::SignExtend => self.op(Qword, Opcode(0x63), result.0, input),
            UnaryOp::Narrow => self.op(Dword, MOV, result.0, input),
            UnaryOp::CountLeadingZeros => {
                // `bsr` finds the highest bit. For a zero it only sets a flag.
                self.constant(R11, 63);
                self.op(Dword, Opcode(0x0FBD), result.0, input);
                self.op(Dword, Opcode(0x0F40 | u32::from(cc::EQUAL)), result.0, R11);
                self.alu(Alu::Xor, Dword, result.into(), Operand::Bits(31));
            }
            UnaryOp::SwapBytes => {
                self.copy(result, input);
                self.op_plus(size_of(ty), [0x0F, 0xC8], result);
            }
            UnaryOp::IntToFloat => {
                // The conversion would wait for what the register held.
                self.sse(XORPS, result, result);
                self.op(size_of(ty), Opcode(0xF200_0F2A), result.number(), input);
            }
            UnaryOp::FloatToSingleBits => {
                self.sse(CVTSD2SS, XMM15, input);
                self.sse(MOVQ_FROM_FLOAT, XMM15, result);
            }
            UnaryOp::SingleBitsToFloat => {
                self.copy(result, input);
                self.sse(CVTSS2SD, result, result);
            }
            UnaryOp::Negate => self.change_sign(7, result, input),
            UnaryOp::Abs => self.change_sign(6, result, input),
            UnaryOp::Sqrt => self.sse(Opcode(0xF200_0F51), result, input),
            UnaryOp::Floor => self.round(1, result, input),
            UnaryOp::Ceil => self.round(2, result, input),
            UnaryOp::Trunc => self.round(3, result, input),
        }
    }

    fn set(&mut self, result: Reg, comparison: Comparison) {
        let code = self.compare(comparison);
        self.op(Dword, Opcode(0x0F90 | u32::from(code)), 0, R11);
        self.op(Dword, Opcode(0x0FB6), result.0, R11);
    }

    fn select(&mut self, result: Reg, comparison: Comparison, yes: Reg, no: Reg) {
        let code = self.compare(comparison);
        let (code, first, second) = if result == yes { (code ^ 1, yes, no) } else { (code, no, yes) };
        self.mov(Qword, result, first);
        self.op(Qword, Opcode(0x0F40 | u32::from(code)), result.0, second);
    }

    fn jump(&mut self, target: Mark) {
        self.relative([0xE9], target);
        self.buffer.note_jump(JUMP_BYTES);
    }

    fn jump_if(&mut self, comparison: Comparison, target: Mark) {
        let code = self.compare(comparison);
        self.relative([0x0F, 0x80 | code], target);
    }

    /// Into a row of jumps, of five bytes each.
    fn switch(&mut self, index: Reg, targets: &[Mark]) {
        /// Of the three instructions between `address_ahead` and the row.
        const DISPATCH_BYTES: i32 = 10;
        let Some((&default, cases)) = targets.split_last() else { return };
        let right = Operand::Bits(cases.len() as u64);
        self.jump_if(
            Comparison { test: Test::AboveOrEqual, ty: MachineType::Int32, left: index, field: None, right },
            default,
        );
        self.address_ahead(R11, DISPATCH_BYTES);
        self.alu(Alu::Add, Qword, R11.into(), Operand::Reg(index));
        self.op(Qword, LEA, R11.0, Memory { base: R11, index: Some(index), shift: 2, offset: 0 });
        self.op(Dword, Opcode(0xFF), 4, R11);
        cases.iter().for_each(|&case| self.relative([0xE9], case));
    }

    fn call(&mut self, address: usize) {
        self.constant(R11, address as u64);
        self.op(Dword, Opcode(0xFF), 2, R11);
    }

    fn call_through(&mut self, memory: Memory) {
        self.op(Dword, Opcode(0xFF), 2, memory);
    }

    /// Each is a call, and so is known by its return address.
    fn exit_stubs(&mut self, marks: &[Mark]) {
        for (nth, &mark) in marks.iter().enumerate() {
            self.buffer.bind(mark);
            self.put([0xE8]);
            self.put((((marks.len() - 1 - nth) * JUMP_BYTES) as u32).to_le_bytes());
        }
        self.first_stub_end = self.buffer.bytes().len() - (marks.len() - 1) * JUMP_BYTES;
        self.op_plus(Dword, POP, R11);
    }

    fn exit_number(&mut self, result: Reg) {
        const LEA_BYTES: usize = 7;
        const INVERSE_OF_FIVE: u64 = 0xCCCC_CCCD;
        let behind = self.buffer.bytes().len() + LEA_BYTES - self.first_stub_end;
        self.address_ahead(result, -(behind as i32));
        self.alu(Alu::Sub, Dword, R11.into(), Operand::Reg(result));
        self.multiply(Dword, result, R11, Operand::Bits(INVERSE_OF_FIVE));
    }
}
