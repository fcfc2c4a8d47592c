//! 13.15.3 ApplyStringOrNumericBinaryOperator, and the unary operators on numerics.

use super::Hint;
use crate::{BigInt, JsResult, Value, Vm, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Exp,
    BitOr,
    BitXor,
    BitAnd,
    Shl,
    Sar,
    Shr,
}

impl BinaryOp {
    #[inline]
    pub fn on_numbers(self, left: f64, right: f64) -> f64 {
        let int = number::to_int32;
        match self {
            BinaryOp::Add => left + right,
            BinaryOp::Sub => left - right,
            BinaryOp::Mul => left * right,
            BinaryOp::Div => left / right,
            BinaryOp::Mod => number::modulo(left, right),
            BinaryOp::Exp => number::pow(left, right),
            BinaryOp::BitOr => (int(left) | int(right)).into(),
            BinaryOp::BitXor => (int(left) ^ int(right)).into(),
            BinaryOp::BitAnd => (int(left) & int(right)).into(),
            BinaryOp::Shl => int(left).wrapping_shl(int(right) as u32).into(),
            BinaryOp::Sar => int(left).wrapping_shr(int(right) as u32).into(),
            BinaryOp::Shr => (int(left) as u32).wrapping_shr(int(right) as u32).into(),
        }
    }

    pub fn evaluate(self, vm: &Vm, mut left: Value, mut right: Value) -> JsResult {
        if self == BinaryOp::Add {
            (left, right) = (left.to_primitive(vm, Hint::Default)?, right.to_primitive(vm, Hint::Default)?);
            if left.is_string() || right.is_string() {
                return Ok(left.to_js_string(vm)?.concat(vm, right.to_js_string(vm)?)?.into());
            }
        }
        let left = left.to_numeric(vm)?;
        let right = right.to_numeric(vm)?;
        if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
            return Ok(Value::number(self.on_numbers(left, right)));
        }
        match (left.as_bigint(), right.as_bigint()) {
            (Some(left), Some(right)) => Ok(BigInt::binary(vm, self, left, right)?.into()),
            _ => Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum UnaryOp {
    Increment,
    Decrement,
    Negate,
    BitNot,
}

impl UnaryOp {
    pub fn evaluate(self, vm: &Vm, operand: Value) -> JsResult {
        let operand = operand.to_numeric(vm)?;
        if let Some(bigint) = operand.as_bigint() {
            return Ok(BigInt::unary(vm, self, bigint)?.into());
        }
        let operand = operand.to_number(vm)?;
        Ok(Value::number(match self {
            UnaryOp::Increment => operand + 1.0,
            UnaryOp::Decrement => operand - 1.0,
            UnaryOp::Negate => -operand,
            UnaryOp::BitNot => (!number::to_int32(operand)).into(),
        }))
    }
}
