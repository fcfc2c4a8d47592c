//! The builtins that convert and test numbers and BigInts.

use upshift_vm::ic::Operands;
use upshift_vm::{Known, Leaf, Value};

use crate::build::Builder;
use crate::build::inline::Invocation;
use crate::helpers::{self, Helper};
use crate::ir::{Compare, FloatOp, FloatUnary, IntOp, NodeId, Op, Reason, Type};

impl Builder<'_> {
    /// `Number(value)`
    pub fn convert_to_number(&mut self, value: NodeId, callee: NodeId, call: Invocation<'_>) -> NodeId {
        if let Some(number) = self.known_bigint_to_number(value) {
            return number;
        }
        if self.ty(value) == Type::BOOLEAN {
            return self.number_operand(value, Operands::BOOLEAN);
        }
        let primitive = |b: &mut Self| {
            b.require_type(value, Type::STRING | Type::ODDBALL | Type::BIGINT);
            b.helper(Helper::PrimitiveToNumber, &[value])
        };
        let other = |b: &mut Self| {
            if b.exits() == 0 { primitive(b) } else { b.attempt(primitive, |b| b.plain_call(callee, call)) }
        };
        let number = |b: &mut Self| b.emit_typed(Op::Refine, &[value], b.ty(value).narrowed(Type::NUMBER));
        let is_number = self.is(value, Type::NUMBER);
        self.choose(is_number, number, |b| b.attempt(|b| b.bigint_to_number(value), other))
    }

    /// `isNaN`, `isFinite`, or one of the like functions of `Number`.
    pub fn test_number(&mut self, test: Known, value: NodeId) -> NodeId {
        let is_nan = matches!(test, Known::IsNaN | Known::NumberIsNaN);
        let of_double = |b: &mut Self| {
            let x = b.require_float64(value);
            if is_nan {
                let is_number = b.emit(Op::FloatCompare(Compare::Equal), &[x, x]);
                return b.emit(Op::Not, &[is_number]);
            }
            let is_within = |b: &mut Self, limit: f64| {
                let limit = b.constant(limit);
                let size = b.emit(Op::FloatUnary(FloatUnary::Abs), &[x]);
                b.emit(Op::FloatCompare(Compare::LessOrEqual), &[size, limit])
            };
            let is_whole = |b: &mut Self| {
                // The difference is NaN for the infinities.
                let whole = b.emit(Op::FloatUnary(FloatUnary::Trunc), &[x]);
                let fraction = b.emit(Op::Float(FloatOp::Sub), &[x, whole]);
                let zero = b.int(0);
                b.emit(Op::FloatCompare(Compare::Equal), &[fraction, zero])
            };
            match test {
                Known::NumberIsInteger => is_whole(b),
                Known::NumberIsSafeInteger => {
                    let is_safe = is_within(b, Value::MAX_SAFE_INTEGER as f64);
                    b.choose(is_safe, is_whole, |b| b.graph.boolean(false))
                }
                _ => is_within(b, f64::MAX),
            }
        };
        if self.ty(value) == Type::INT32 {
            return self.graph.boolean(!is_nan);
        }
        if matches!(test, Known::IsNaN | Known::IsFinite) {
            return of_double(self);
        }
        let is_number = self.is(value, Type::NUMBER);
        self.choose(is_number, of_double, |b| b.graph.boolean(false))
    }

    /// Whether one is a computed int32, and the other a phi of which nothing is known yet.
    pub fn are_likely_int32s(&self, operands: [NodeId; 2]) -> bool {
        let is_int32 = |node: NodeId| self.ty(node) == Type::INT32 && !self.graph[node].op.is_constant();
        let is_unknown = |node: NodeId| self.graph[node].op == Op::Phi && self.ty(node) == Type::ANY;
        operands.into_iter().any(is_int32) && operands.into_iter().any(is_unknown)
    }

    /// `Math.sign(value)`. It expects an int32, unless the value `may_be_double`.
    pub fn sign(&mut self, value: NodeId, may_be_double: bool) -> NodeId {
        let one = self.int(1);
        let minus_one = self.int(-1);
        if !may_be_double {
            let int = self.require_int32(value);
            let at_most_one = self.emit(Op::Int(IntOp::Min), &[int, one]);
            return self.emit(Op::Int(IntOp::Max), &[at_most_one, minus_one]);
        }
        let x = self.require_float64(value);
        let zero = self.int(0);
        let is_positive = self.emit(Op::FloatCompare(Compare::Less), &[zero, x]);
        let not_positive = |b: &mut Self| {
            let is_negative = b.emit(Op::FloatCompare(Compare::Less), &[x, zero]);
            b.choose(is_negative, |_| minus_one, |_| x)
        };
        self.choose(is_positive, |_| one, not_positive)
    }

    /// Number::exponentiate, of two numbers.
    pub fn power(&mut self, base: NodeId, exponent: NodeId) -> NodeId {
        let in_general = |b: &mut Self| b.emit(Op::FloatCall(helpers::pow as *const () as usize), &[base, exponent]);
        match self.graph.as_number(exponent) {
            Some(2.0) => self.emit(Op::Float(FloatOp::Mul), &[base, base]),
            Some(0.5) => {
                let root = |b: &mut Self| {
                    let zero = b.int(0);
                    let is_positive = b.emit(Op::FloatCompare(Compare::Less), &[zero, base]);
                    b.require(is_positive, Reason::Declined);
                    b.emit(Op::FloatUnary(FloatUnary::Sqrt), &[base])
                };
                self.attempt_with_cold(root, in_general)
            }
            _ => in_general(self),
        }
    }

    /// A leaf of the call's first three arguments, and the call itself where that declines.
    pub fn try_static_leaf(&mut self, leaf: &'static Leaf, callee: NodeId, call: Invocation<'_>) -> NodeId {
        let operands = [0, 1, 2].map(|nth| call.arguments.get(nth).copied().unwrap_or(self.undefined()));
        self.attempt(|b| b.call_leaf(leaf, operands, Type::empty()), |b| b.plain_call(callee, call))
    }
}
