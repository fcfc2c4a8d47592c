//! Boxing, unboxing, and the conversions between numbers.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use upshift_vm::{Value as Boxed, ValueArray};

use super::Lowering;
use crate::helpers::Helper;
use crate::ir::{NodeId, Op, Reason, Rep, Type};

/// Adding this to a double below 2^51 rounds it to a whole number, whose low 32 bits are then the sum's. It is quicker
/// than Cranelift's conversions, which trap or saturate.
const ROUNDER: f64 = (3u64 << 51) as f64;
const ROUNDER_LIMIT: f64 = (1u64 << 51) as f64;

impl Lowering<'_> {
    /// The node in its own representation.
    pub(super) fn raw(&mut self, node: NodeId) -> Value {
        match self.graph[node].op {
            Op::Constant(bits) => self.word(bits),
            Op::MovingConstant(index) => {
                let constants = self.address(self.env.constants);
                self.load_word(constants, ValueArray::DATA_OFFSET + index as usize * 8)
            }
            _ => self.values[node.index()].expect("a node dominates its uses"),
        }
    }

    pub(super) fn as_rep(&mut self, node: NodeId, rep: Rep) -> Value {
        match rep {
            Rep::Tagged => self.tagged(node),
            Rep::Int32 => self.int(node),
            Rep::Float64 => self.float(node),
            Rep::Bool => self.boolean(node),
        }
    }

    pub(super) fn tagged(&mut self, node: NodeId) -> Value {
        let value = self.raw(node);
        match self.graph[node].rep {
            Rep::Tagged => value,
            Rep::Int32 => self.box_int(value),
            Rep::Bool => {
                let bit = self.ins().uextend(I64, value);
                self.ins().iadd_imm_s(bit, Boxed::FALSE.bits() as i64)
            }
            Rep::Float64 if self.graph[node].ty == Type::DOUBLE => self.box_double(value),
            Rep::Float64 => {
                let (int, is_exact) = self.exact_int(value);
                let (as_int, as_double) = (self.box_int(int), self.box_double(value));
                self.ins().select(is_exact, as_int, as_double)
            }
        }
    }

    // In dead code, which a check is about to leave, a value can be of any type. So these three take all.

    pub(super) fn int(&mut self, node: NodeId) -> Value {
        if let Some(number) = self.graph.as_number(node) {
            return self.int32(number as i32);
        }
        let value = self.raw(node);
        match self.graph[node].rep {
            Rep::Int32 => value,
            Rep::Tagged => self.ins().ireduce(I32, value),
            Rep::Bool => self.ins().uextend(I32, value),
            Rep::Float64 => self.low_bits(value),
        }
    }

    pub(super) fn float(&mut self, node: NodeId) -> Value {
        if let Some(number) = self.graph.as_number(node) {
            return self.ins().f64const(number);
        }
        let (value, ty) = (self.raw(node), self.graph[node].ty);
        let from_int = |l: &mut Self| {
            let int = l.int(node);
            l.ins().fcvt_from_sint(F64, int)
        };
        match self.graph[node].rep {
            Rep::Float64 => value,
            Rep::Tagged if !ty.intersects(Type::INT32) => self.unbox_double(value),
            Rep::Tagged if ty.intersects(Type::DOUBLE) => {
                let is_double = self.compare_word(IntCC::UnsignedLessThan, value, Boxed::INT_TAG);
                self.either((is_double, false), F64, |l| l.unbox_double(value), from_int)
            }
            _ => from_int(self),
        }
    }

    pub(super) fn boolean(&mut self, node: NodeId) -> Value {
        match self.graph.as_boolean(node) {
            Some(known) => self.ins().iconst(I8, i64::from(known)),
            None if self.graph[node].rep == Rep::Bool => self.raw(node),
            None => {
                let value = self.tagged(node);
                self.compare_word(IntCC::Equal, value, Boxed::TRUE.bits())
            }
        }
    }

    pub(super) fn compare_word(&mut self, compare: IntCC, value: Value, word: u64) -> Value {
        let word = self.word(word);
        self.ins().icmp(compare, value, word)
    }

    pub(super) fn is_int(&mut self, value: Value) -> Value {
        self.compare_word(IntCC::UnsignedGreaterThanOrEqual, value, Boxed::INT_TAG)
    }

    pub(super) fn is_number(&mut self, value: Value) -> Value {
        self.compare_word(IntCC::UnsignedGreaterThanOrEqual, value, Boxed::DOUBLE_OFFSET)
    }

    pub(super) fn is_cell(&mut self, value: Value) -> Value {
        let mask = self.word(upshift_gc::NOT_POINTER_MASK);
        let tag = self.ins().band(value, mask);
        self.compare_word(IntCC::Equal, tag, 0)
    }

    fn box_int(&mut self, int: Value) -> Value {
        let (wide, tag) = (self.ins().uextend(I64, int), self.word(Boxed::INT_TAG));
        self.ins().bor(wide, tag)
    }

    fn box_double(&mut self, float: Value) -> Value {
        let mut bits = self.ins().bitcast(I64, MemFlagsData::new(), float);
        if self.has_impure_floats {
            let (is_nan, nan) = (self.ins().fcmp(FloatCC::Unordered, float, float), self.word(f64::NAN.to_bits()));
            bits = self.ins().select(is_nan, nan, bits);
        }
        let offset = self.word(Boxed::DOUBLE_OFFSET.wrapping_neg());
        self.ins().isub(bits, offset)
    }

    pub(super) fn unbox_double(&mut self, value: Value) -> Value {
        let offset = self.word(Boxed::DOUBLE_OFFSET);
        let bits = self.ins().isub(value, offset);
        self.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    /// Of the nearest whole number.
    fn low_bits(&mut self, float: Value) -> Value {
        let rounder = self.ins().f64const(ROUNDER);
        let sum = self.ins().fadd(float, rounder);
        let bits = self.ins().bitcast(I64, MemFlagsData::new(), sum);
        self.ins().ireduce(I32, bits)
    }

    /// An int32, and whether it is the same number. Comparing bits rules out -0.
    fn exact_int(&mut self, float: Value) -> (Value, Value) {
        let int = self.low_bits(float);
        let back = self.ins().fcvt_from_sint(F64, int);
        let [before, after] = [float, back].map(|float| self.ins().bitcast(I64, MemFlagsData::new(), float));
        (int, self.ins().icmp(IntCC::Equal, before, after))
    }

    pub(super) fn conversion(&mut self, id: NodeId) -> Value {
        let input = self.graph[id].inputs[0];
        match self.graph[id].op {
            Op::CheckInt32 => self.check_int32(id, input),
            Op::Refine => self.tagged(input),
            Op::AsInt32 => self.int(input),
            Op::AsFloat64 => self.float(input),
            Op::BoolToInt32 => {
                let bit = self.boolean(input);
                self.ins().uextend(I32, bit)
            }
            Op::Uint32ToFloat64 => {
                let bits = self.int(input);
                let wide = self.ins().uextend(I64, bits);
                self.ins().fcvt_from_sint(F64, wide)
            }
            Op::Int32ToWord => {
                let int = self.int(input);
                self.ins().sextend(I64, int)
            }
            Op::Truncate => self.truncate(input),
            Op::Clamp => self.clamp(input),
            Op::BoxNumber if self.graph[input].rep != Rep::Float64 => self.tagged(input),
            Op::BoxDouble | Op::BoxNumber => {
                let float = self.float(input);
                self.box_double(float)
            }
            op => unreachable!("{op:?} lies in no block"),
        }
    }

    fn check_int32(&mut self, id: NodeId, input: NodeId) -> Value {
        let (int, is_exact) = match (self.graph[input].op, self.graph[input].rep) {
            (Op::Uint32ToFloat64, _) => {
                let bits = self.int(self.graph[input].inputs[0]);
                (bits, self.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, bits, 0))
            }
            (_, Rep::Float64) => {
                let float = self.float(input);
                self.exact_int(float)
            }
            _ => {
                let value = self.tagged(input);
                (self.ins().ireduce(I32, value), self.is_int(value))
            }
        };
        let exit = self.exit(id, Reason::NotInt32, Some(input));
        self.leave_unless(is_exact, exit);
        int
    }

    fn truncate(&mut self, input: NodeId) -> Value {
        if self.graph[input].rep != Rep::Tagged || !self.graph[input].ty.intersects(Type::INT32) {
            let float = self.float(input);
            return self.truncate_float(float);
        }
        let value = self.tagged(input);
        let is_int = self.is_int(value);
        self.either(
            (is_int, false),
            I32,
            |l| l.int(input),
            |l| {
                let float = l.unbox_double(value);
                l.truncate_float(float)
            },
        )
    }

    fn truncate_float(&mut self, float: Value) -> Value {
        let (size, limit) = (self.ins().fabs(float), self.ins().f64const(ROUNDER_LIMIT));
        let is_small = self.ins().fcmp(FloatCC::LessThan, size, limit);
        let small = |l: &mut Self| {
            let whole = l.ins().trunc(float);
            l.low_bits(whole)
        };
        self.either((is_small, true), I32, small, |l| {
            let bits = l.ins().bitcast(I64, MemFlagsData::new(), float);
            let result = l.call_helper(Helper::TruncateDouble, &[bits]);
            l.ins().ireduce(I32, result)
        })
    }

    fn clamp(&mut self, input: NodeId) -> Value {
        if self.graph[input].ty == Type::INT32 {
            let (int, least, most) = (self.int(input), self.int32(0), self.int32(255));
            let positive = self.ins().smax(int, least);
            return self.ins().smin(positive, most);
        }
        let (float, least, most) = (self.float(input), self.ins().f64const(0.0), self.ins().f64const(255.0));
        let is_positive = self.ins().fcmp(FloatCC::GreaterThan, float, least);
        let positive = |l: &mut Self| {
            let clamped = l.ins().fmin(float, most);
            l.low_bits(clamped)
        };
        self.either((is_positive, false), I32, positive, |l| l.int32(0))
    }
}
