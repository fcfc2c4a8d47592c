//! Boxing, unboxing, and the conversions between numbers.
//!
//! A use asks for its input as `tagged`, `int`, `float` or `boolean`, and the conversion is emitted there. None of the four
//! checks anything: the node's type is the proof, which is why a type must never claim too much. An int32 and a double of one
//! value are both good forms of a number, but a node of the type `DOUBLE` must be boxed as one.

use upshift_vm::{Value, ValueArray};

use super::Lowering;
use crate::ir::{FloatOp, NodeId, Op, Reason, Rep, Type};
use crate::machine::{BinaryOp, Condition, MachineType, Target, Temp, Test, UnaryOp};

/// Adding this to a double below 2^51 rounds it to a whole number, whose low 32 bits are then the sum's. It is quicker
/// than Cranelift's conversions, which trap or saturate.
const ROUNDER: f64 = (3u64 << 51) as f64;
const ROUNDER_LIMIT: f64 = (1u64 << 51) as f64;

impl Lowering<'_> {
    /// The node in its own representation.
    #[inline]
    pub(super) fn raw(&mut self, node: NodeId) -> Temp {
        match self.graph[node].op {
            Op::Constant(bits) => self.m.word(bits),
            Op::WordConstant(word) => self.m.word(word as u64),
            Op::MovingConstant(index) => {
                let constants = self.m.word(self.env.constants as u64);
                self.m.load_word(constants, ValueArray::DATA_OFFSET + index as usize * 8)
            }
            _ => self.temps[node.index()].expect("a node dominates its uses"),
        }
    }

    pub(super) fn as_rep(&mut self, node: NodeId, rep: Rep) -> Temp {
        match rep {
            Rep::Tagged => self.tagged(node),
            Rep::Int32 => self.int(node),
            Rep::Float64 => self.float(node),
            Rep::Bool => self.boolean(node),
            Rep::Word | Rep::None => self.raw(node),
        }
    }

    pub(super) fn word_or_tagged(&mut self, node: NodeId) -> Temp {
        if self.graph[node].rep == Rep::Word { self.raw(node) } else { self.tagged(node) }
    }

    // In dead code, which a check is about to leave, a value can be of any type. So these four take all.

    pub(super) fn tagged(&mut self, node: NodeId) -> Temp {
        let value = self.raw(node);
        match self.graph[node].rep {
            Rep::Tagged => value,
            Rep::Int32 => self.box_int(value),
            Rep::Bool => {
                let bit = self.m.unary(UnaryOp::ZeroExtend, value);
                self.m.with_constant(BinaryOp::Add, bit, Value::FALSE.bits() as i64)
            }
            Rep::Float64 if self.graph[node].ty == Type::DOUBLE => self.box_double(value),
            Rep::Float64 => {
                let (int, is_exact) = self.exact_int(value);
                let as_int = self.box_int(int);
                let as_double = self.box_double(value);
                self.m.select(is_exact, as_int, as_double)
            }
            Rep::Word | Rep::None => unreachable!("v{} is no value", node.0),
        }
    }

    pub(super) fn int(&mut self, node: NodeId) -> Temp {
        if let Some(number) = self.graph.as_number(node) {
            return self.m.int32(number as i32);
        }
        let value = self.raw(node);
        match self.graph[node].rep {
            Rep::Int32 | Rep::Bool => value,
            Rep::Float64 => self.low_bits(value),
            Rep::Tagged | Rep::Word | Rep::None => self.m.unary(UnaryOp::Narrow, value),
        }
    }

    pub(super) fn float(&mut self, node: NodeId) -> Temp {
        if let Some(number) = self.graph.as_number(node) {
            return self.m.float(number);
        }
        let value = self.raw(node);
        let ty = self.graph[node].ty;
        let from_int = |l: &mut Self| {
            let int = l.int(node);
            l.m.unary(UnaryOp::IntToFloat, int)
        };
        match self.graph[node].rep {
            Rep::Float64 => value,
            Rep::Tagged if !ty.intersects(Type::INT32) => self.unbox_double(value),
            Rep::Tagged if ty.intersects(Type::DOUBLE) => {
                let is_double = !self.is_int(value);
                // Native code boxes all that it computes for such a field as a double.
                let is_field = matches!(self.graph[node].op, Op::Load(_)) && ty == Type::NUMBER;
                let otherwise = if is_field { self.m.cold_label() } else { self.m.label() };
                self.either_at(otherwise, is_double, MachineType::Float, |l| l.unbox_double(value), from_int)
            }
            _ => from_int(self),
        }
    }

    pub(super) fn boolean(&mut self, node: NodeId) -> Temp {
        match self.graph.as_boolean(node) {
            Some(known) => self.m.int32(known.into()),
            None if self.graph[node].rep == Rep::Bool => self.raw(node),
            None => {
                let is_true = self.is_true(node);
                self.m.set(is_true)
            }
        }
    }

    pub(super) fn is_true(&mut self, node: NodeId) -> Condition {
        if self.graph[node].rep == Rep::Bool {
            let bit = self.raw(node);
            return self.m.test(Test::NotEqual, bit, 0);
        }
        let value = self.tagged(node);
        self.m.test(Test::Equal, value, Value::TRUE.bits() as i64)
    }

    fn box_int(&mut self, int: Temp) -> Temp {
        let wide = self.m.unary(UnaryOp::ZeroExtend, int);
        self.m.with_constant(BinaryOp::Or, wide, Value::INT_TAG as i64)
    }

    fn box_double(&mut self, float: Temp) -> Temp {
        let mut bits = self.m.unary(UnaryOp::FloatToBits, float);
        if self.needs.has_impure_floats {
            let is_pure = Condition::new(Test::FloatLessOrEqual, float, float);
            bits = self.usually(is_pure, MachineType::Word, |_| bits, |l| l.m.word(f64::NAN.to_bits()));
        }
        self.m.with_constant(BinaryOp::Sub, bits, Value::DOUBLE_OFFSET.wrapping_neg() as i64)
    }

    pub(super) fn unbox_double(&mut self, value: Temp) -> Temp {
        let bits = self.m.with_constant(BinaryOp::Sub, value, Value::DOUBLE_OFFSET as i64);
        self.m.unary(UnaryOp::BitsToFloat, bits)
    }

    /// Of the nearest whole number.
    fn low_bits(&mut self, float: Temp) -> Temp {
        let bits = self.rounded_bits(float);
        self.m.unary(UnaryOp::Narrow, bits)
    }

    pub(super) fn nearest_word(&mut self, float: Temp) -> Temp {
        let bits = self.rounded_bits(float);
        self.m.with_constant(BinaryOp::Sub, bits, ROUNDER.to_bits() as i64)
    }

    fn rounded_bits(&mut self, float: Temp) -> Temp {
        let rounder = self.m.float(ROUNDER);
        let sum = self.m.on_floats(FloatOp::Add, float, rounder);
        self.m.unary(UnaryOp::FloatToBits, sum)
    }

    /// An int32, and whether it is the same number. Comparing bits rules out -0.
    pub(super) fn exact_int(&mut self, float: Temp) -> (Temp, Condition) {
        let int = self.low_bits(float);
        let back = self.m.unary(UnaryOp::IntToFloat, int);
        let [before, after] = [float, back].map(|float| self.m.unary(UnaryOp::FloatToBits, float));
        (int, Condition::new(Test::Equal, before, after))
    }

    pub(super) fn conversion(&mut self, id: NodeId) -> Temp {
        let input = self.graph[id].inputs[0];
        match self.graph[id].op {
            Op::CheckInt32 => self.check_int32(id, input),
            Op::Refine => self.tagged(input),
            Op::AsInt32 => self.int(input),
            Op::AsFloat64 => self.float(input),
            Op::BoolToInt32 => self.boolean(input),
            Op::Uint32ToFloat64 => {
                let bits = self.int(input);
                let wide = self.m.unary(UnaryOp::ZeroExtend, bits);
                self.m.unary(UnaryOp::IntToFloat, wide)
            }
            Op::Int32ToWord => {
                let int = self.int(input);
                self.m.unary(UnaryOp::SignExtend, int)
            }
            Op::Truncate => self.truncate(input),
            Op::Clamp => self.clamp(input),
            Op::BoxNumber if self.graph[input].rep != Rep::Float64 => self.tagged(input),
            Op::BoxDouble | Op::BoxNumber => {
                let float = self.float(input);
                self.box_double(float)
            }
            op => unreachable!("{op:?} is no conversion"),
        }
    }

    fn check_int32(&mut self, id: NodeId, input: NodeId) -> Temp {
        let node = &self.graph[input];
        let (int, is_exact) = match (node.op, node.rep) {
            _ if node.ty == Type::INT32 => return self.int(input),
            (Op::Uint32ToFloat64, _) => {
                let bits = self.int(node.inputs[0]);
                (Some(bits), self.m.test(Test::GreaterOrEqual, bits, 0))
            }
            (_, Rep::Float64) => {
                let float = self.float(input);
                let (int, is_exact) = self.exact_int(float);
                (Some(int), is_exact)
            }
            _ => {
                let value = self.tagged(input);
                (None, self.is_int(value))
            }
        };
        let exit = self.exit(id, Reason::NotInt32, Some(input));
        self.m.jump_if(!is_exact, Target::Exit(exit));
        int.unwrap_or_else(|| self.m.unary(UnaryOp::Narrow, is_exact.left))
    }

    fn truncate(&mut self, input: NodeId) -> Temp {
        let node = &self.graph[input];
        if node.ty == Type::INT32 {
            return self.int(input);
        }
        if node.rep != Rep::Tagged || !node.ty.intersects(Type::INT32) {
            let float = self.float(input);
            return self.truncate_float(float);
        }
        let value = self.tagged(input);
        let is_int = self.is_int(value);
        let from_double = |l: &mut Self| {
            let float = l.unbox_double(value);
            l.truncate_float(float)
        };
        self.either(is_int, MachineType::Int32, |l| l.int(input), from_double)
    }

    fn truncate_float(&mut self, float: Temp) -> Temp {
        let size = self.m.unary(UnaryOp::Abs, float);
        let is_small = Condition::new(Test::FloatLess, size, self.m.float(ROUNDER_LIMIT));
        let small = |l: &mut Self| {
            let whole = l.m.unary(UnaryOp::Trunc, float);
            l.low_bits(whole)
        };
        self.usually(is_small, MachineType::Int32, small, |l| l.truncate_large(float))
    }

    /// From 2^51 on, a double is half its significand, shifted left.
    fn truncate_large(&mut self, float: Temp) -> Temp {
        let bits = self.m.unary(UnaryOp::FloatToBits, float);
        let upper = self.m.with_constant(BinaryOp::Shr, bits, 52);
        let exponent = self.m.with_constant(BinaryOp::And, upper, 0x7ff);
        let count = self.m.with_constant(BinaryOp::Sub, exponent, 1074);
        let doubled = self.m.binary(BinaryOp::Shl, bits, count);
        let magnitude = self.m.with_constant(BinaryOp::Shr, doubled, 1);
        let sign = self.m.with_constant(BinaryOp::Sar, bits, 63);
        let inverted = self.m.binary(BinaryOp::Xor, magnitude, sign);
        let signed = self.m.binary(BinaryOp::Sub, inverted, sign);
        // NaN and the infinities shift everything out.
        let has_low_bits = self.m.test(Test::Below, count, 64);
        let zero = self.m.word(0);
        let result = self.m.select(has_low_bits, signed, zero);
        self.m.unary(UnaryOp::Narrow, result)
    }

    fn clamp(&mut self, input: NodeId) -> Temp {
        if self.graph[input].ty == Type::INT32 {
            let int = self.int(input);
            let [least, most] = [0, 255].map(|bound| self.m.int32(bound));
            let positive = self.extreme(Test::Greater, int, least);
            return self.extreme(Test::Less, positive, most);
        }
        let float = self.float(input);
        let is_positive = Condition::new(Test::FloatLess, self.m.float(0.0), float);
        let positive = |l: &mut Self| {
            let most = l.m.float(255.0);
            let clamped = l.m.on_floats(FloatOp::Min, float, most);
            l.low_bits(clamped)
        };
        self.either(is_positive, MachineType::Int32, positive, |l| l.m.int32(0))
    }
}
