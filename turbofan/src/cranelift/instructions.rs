//! The operations that compute, load and store.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, MemFlagsData, Opcode, Value};
use upshift_jit::ir::{FloatOp, Width};
use upshift_jit::machine::{
    Address, BinaryOp, Condition, ExitId, Instr, MachineType, Origin, Target, Temp, Test, UnaryOp,
};

use super::Translation;

/// A typed array's elements need not be aligned.
pub(super) fn flags() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

impl Translation<'_, '_> {
    pub(super) fn straight(&mut self, instr: &Instr) {
        let value = match *instr {
            Instr::Binary { op, left, right, .. } => self.binary(op, left, right),
            Instr::Checked { op, left, right, exit, .. } => self.checked(op, left, right, exit),
            Instr::Float { op, left, right, .. } => self.on_floats(op, left, right),
            Instr::Unary { op, input, .. } => self.unary(op, input),
            Instr::Set { condition, .. } => {
                let (bit, expected) = self.condition(condition);
                let bit = if expected { bit } else { self.ins().bxor_imm_u(bit, 1) };
                self.ins().uextend(I32, bit)
            }
            Instr::Select { condition, yes, no, .. } => {
                let [yes, no] = [yes, no].map(|temp| self.value(temp));
                let (bit, expected) = self.condition(condition);
                if expected { self.ins().select(bit, yes, no) } else { self.ins().select(bit, no, yes) }
            }
            Instr::Load { width, address, .. } => self.load(width, address),
            Instr::Store { width, value, address } => {
                let value = self.value(value);
                return self.store(width, value, address);
            }
            Instr::Increment { width, address, amount } => return self.increment(width, address, amount),
            _ => unreachable!("{instr:?} transfers control"),
        };
        self.define(instr.result().expect("it has a result"), value);
    }

    fn binary(&mut self, op: BinaryOp, left: Temp, right: Temp) -> Value {
        let [x, y] = [left, right].map(|temp| self.value(temp));
        match op {
            BinaryOp::Add => self.ins().iadd(x, y),
            BinaryOp::Sub => self.ins().isub(x, y),
            BinaryOp::Mul => self.ins().imul(x, y),
            BinaryOp::And => self.ins().band(x, y),
            BinaryOp::Or => self.ins().bor(x, y),
            BinaryOp::Xor => self.ins().bxor(x, y),
            BinaryOp::Shl => self.ins().ishl(x, y),
            BinaryOp::Sar => self.sign_extension(x, y).unwrap_or_else(|| self.ins().sshr(x, y)),
            BinaryOp::Shr => self.ins().ushr(x, y),
            BinaryOp::Div => self.ins().sdiv(x, y),
            BinaryOp::Rem => self.ins().srem(x, y),
        }
    }

    /// `x << 24 >> 24` and `x << 16 >> 16` take one instruction.
    fn sign_extension(&mut self, shifted: Value, count: Value) -> Option<Value> {
        let dfg = &self.cursor.func.dfg;
        let made_by = |value| dfg.value_def(value).inst().map(|inst| dfg.insts[inst]);
        let constant = |value| match made_by(value)? {
            InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
            _ => None,
        };
        let InstructionData::Binary { opcode: Opcode::Ishl, args: [whole, first_count] } = made_by(shifted)? else {
            return None;
        };
        let narrow = match (dfg.value_type(whole), constant(first_count)?, constant(count)?) {
            (I32, 24, 24) => I8,
            (I32, 16, 16) => I16,
            _ => return None,
        };
        let low = self.ins().ireduce(narrow, whole);
        Some(self.ins().sextend(I32, low))
    }

    fn checked(&mut self, op: BinaryOp, left: Temp, right: Temp, exit: ExitId) -> Value {
        let addend = match (op, self.function.origin(right)) {
            (BinaryOp::Add, Origin::Bits(bits)) => Some(bits as i32),
            (BinaryOp::Sub, Origin::Bits(bits)) => (bits as i32).checked_neg(),
            _ => None,
        };
        let x = self.value(left);
        // A comparison fuses with its branch, and Cranelift's overflow flag does not.
        if let Some(addend) = addend {
            let (compare, limit) = match addend {
                0.. => (IntCC::SignedGreaterThan, i32::MAX - addend),
                _ => (IntCC::SignedLessThan, i32::MIN - addend),
            };
            let limit = self.ins().iconst(I32, i64::from(limit as u32));
            let overflows = self.ins().icmp(compare, x, limit);
            self.jump_if(overflows, true, Target::Exit(exit));
            return self.binary(op, left, right);
        }
        let y = self.value(right);
        let (result, overflows) = match op {
            BinaryOp::Add => self.ins().sadd_overflow(x, y),
            BinaryOp::Sub => self.ins().ssub_overflow(x, y),
            _ => self.wide_product(x, y),
        };
        self.jump_if(overflows, true, Target::Exit(exit));
        result
    }

    /// Cranelift's own `smul_overflow` takes the slow instruction of x86-64, which also ties up two particular registers.
    fn wide_product(&mut self, x: Value, y: Value) -> (Value, Value) {
        let [x, y] = [x, y].map(|factor| self.ins().sextend(I64, factor));
        let product = self.ins().imul(x, y);
        let result = self.ins().ireduce(I32, product);
        let widened = self.ins().sextend(I64, result);
        (result, self.ins().icmp(IntCC::NotEqual, product, widened))
    }

    fn on_floats(&mut self, op: FloatOp, left: Temp, right: Temp) -> Value {
        let [x, y] = [left, right].map(|temp| self.value(temp));
        let bound = |temp| match self.function.origin(temp) {
            Origin::Bits(bits) => {
                Some(f64::from_bits(bits)).filter(|bound| !bound.is_nan() && bits != (-0f64).to_bits())
            }
            _ => None,
        };
        match (op, bound(left), bound(right)) {
            (FloatOp::Min | FloatOp::Max, _, Some(bound)) => self.limit(op, x, y, bound),
            (FloatOp::Min | FloatOp::Max, Some(bound), _) => self.limit(op, y, x, bound),
            _ => self.float_values(op, x, y),
        }
    }

    /// `Min` or `Max` with a constant that is neither NaN nor -0, which needs no branch for those.
    fn limit(&mut self, op: FloatOp, x: Value, constant: Value, bound: f64) -> Value {
        let [low, high] = if op == FloatOp::Min { [constant, x] } else { [x, constant] };
        let is_beyond = self.ins().fcmp(FloatCC::LessThan, low, high);
        let limited = self.ins().select(is_beyond, constant, x);
        // The sum of 0 and -0 is 0.
        if op == FloatOp::Max && bound == 0.0 { self.ins().fadd(limited, constant) } else { limited }
    }

    /// Of scalars or of vectors.
    pub(super) fn float_values(&mut self, op: FloatOp, x: Value, y: Value) -> Value {
        match op {
            FloatOp::Add => self.ins().fadd(x, y),
            FloatOp::Sub => self.ins().fsub(x, y),
            FloatOp::Mul => self.ins().fmul(x, y),
            FloatOp::Div => self.ins().fdiv(x, y),
            FloatOp::Min => self.ins().fmin(x, y),
            FloatOp::Max => self.ins().fmax(x, y),
        }
    }

    fn unary(&mut self, op: UnaryOp, input: Temp) -> Value {
        let x = self.value(input);
        match op {
            UnaryOp::ZeroExtend => self.ins().uextend(I64, x),
            UnaryOp::SignExtend => self.ins().sextend(I64, x),
            UnaryOp::Narrow => self.ins().ireduce(I32, x),
            UnaryOp::CountLeadingZeros => self.ins().clz(x),
            UnaryOp::SwapBytes => self.ins().bswap(x),
            UnaryOp::IntToFloat => self.ins().fcvt_from_sint(F64, x),
            UnaryOp::FloatToBits => self.ins().bitcast(I64, MemFlagsData::new(), x),
            UnaryOp::BitsToFloat => self.ins().bitcast(F64, MemFlagsData::new(), x),
            UnaryOp::FloatToSingleBits => {
                let single = self.ins().fdemote(F32, x);
                self.ins().bitcast(I32, MemFlagsData::new(), single)
            }
            UnaryOp::SingleBitsToFloat => {
                let single = self.ins().bitcast(F32, MemFlagsData::new(), x);
                self.ins().fpromote(F64, single)
            }
            UnaryOp::Negate => self.ins().fneg(x),
            UnaryOp::Abs => self.ins().fabs(x),
            UnaryOp::Sqrt => self.ins().sqrt(x),
            UnaryOp::Floor => self.ins().floor(x),
            UnaryOp::Ceil => self.ins().ceil(x),
            UnaryOp::Trunc => self.ins().trunc(x),
        }
    }

    /// A bit, and what it is if the condition holds. Not every back end of Cranelift has the opposites of float tests.
    pub(super) fn condition(&mut self, Condition { test, left, right, field }: Condition) -> (Value, bool) {
        let (x, y) = match (field, self.function.origin(right)) {
            (Some((Width::U8, offset)), Origin::Bits(byte)) => {
                let base = self.value(left);
                (self.ins().load(I8, flags(), base, offset), self.ins().iconst(I8, byte as i64))
            }
            (Some((width, offset)), _) => {
                (self.load(width, Address { offset, ..Address::new(left, 0) }), self.value(right))
            }
            (None, _) => (self.value(left), self.value(right)),
        };
        let compare = match test {
            Test::Equal => IntCC::Equal,
            Test::NotEqual => IntCC::NotEqual,
            Test::Less => IntCC::SignedLessThan,
            Test::GreaterOrEqual => IntCC::SignedGreaterThanOrEqual,
            Test::Greater => IntCC::SignedGreaterThan,
            Test::LessOrEqual => IntCC::SignedLessThanOrEqual,
            Test::Below => IntCC::UnsignedLessThan,
            Test::AboveOrEqual => IntCC::UnsignedGreaterThanOrEqual,
            Test::Above => IntCC::UnsignedGreaterThan,
            Test::BelowOrEqual => IntCC::UnsignedLessThanOrEqual,
            Test::AnyBits | Test::NoBits => {
                let common = self.ins().band(x, y);
                let compare = if test == Test::AnyBits { IntCC::NotEqual } else { IntCC::Equal };
                return (self.ins().icmp_imm_u(compare, common, 0), true);
            }
            Test::FloatEqual => return (self.ins().fcmp(FloatCC::Equal, x, y), true),
            Test::FloatNotEqual => return (self.ins().fcmp(FloatCC::NotEqual, x, y), true),
            Test::FloatLess | Test::FloatNotLess => {
                return (self.ins().fcmp(FloatCC::LessThan, x, y), test == Test::FloatLess);
            }
            Test::FloatLessOrEqual | Test::FloatNotLessOrEqual => {
                return (self.ins().fcmp(FloatCC::LessThanOrEqual, x, y), test == Test::FloatLessOrEqual);
            }
        };
        (self.ins().icmp(compare, x, y), true)
    }

    /// Without its offset.
    fn address(&mut self, address: Address) -> Value {
        let base = self.base(address.base);
        let Some(index) = address.index else { return base };
        let mut offset = self.value(index);
        if self.function.ty(index) == MachineType::Int32 {
            offset = self.ins().uextend(I64, offset);
        }
        if address.shift > 0 {
            offset = self.ins().ishl_imm_u(offset, i64::from(address.shift));
        }
        self.ins().iadd(base, offset)
    }

    fn load(&mut self, width: Width, address: Address) -> Value {
        let start = self.address(address);
        let offset = address.offset;
        match width {
            Width::Tagged | Width::Word => self.ins().load(I64, flags(), start, offset),
            Width::I8 => self.ins().sload8(I32, flags(), start, offset),
            Width::U8 => self.ins().uload8(I32, flags(), start, offset),
            Width::I16 => self.ins().sload16(I32, flags(), start, offset),
            Width::U16 => self.ins().uload16(I32, flags(), start, offset),
            Width::I32 => self.ins().load(I32, flags(), start, offset),
            Width::F64 => self.ins().load(F64, flags(), start, offset),
            Width::F32 => {
                let single = self.ins().load(F32, flags(), start, offset);
                self.ins().fpromote(F64, single)
            }
        }
    }

    fn store(&mut self, width: Width, value: Value, address: Address) {
        let start = self.address(address);
        let value = if width == Width::F32 { self.ins().fdemote(F32, value) } else { value };
        match width.bytes() {
            1 => self.ins().istore8(flags(), value, start, address.offset),
            2 => self.ins().istore16(flags(), value, start, address.offset),
            _ => self.ins().store(flags(), value, start, address.offset),
        };
    }

    /// The top tier counts nothing but virtual time.
    fn increment(&mut self, width: Width, address: Address, amount: Temp) {
        let total = self.load(width, address);
        let amount = self.value(amount);
        let total = self.ins().iadd(total, amount);
        self.store(width, total, address);
    }
}
