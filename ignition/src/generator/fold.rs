//! Expressions whose value is known without running them.

use upshift_frontend::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use upshift_frontend::{Name, Target, Text};

use super::Generator;
use super::tables::Word;
use crate::bytecode::Constant;
use crate::bytecode::Instr::*;

/// Every node of an expression asks whether it is constant, so each looks only this far down.
const MAX_DEPTH: u32 = 3;

#[derive(Clone, Copy)]
pub(super) enum Primitive<'a> {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Text<'a>),
}

impl Primitive<'_> {
    pub(super) fn is_truthy(self) -> bool {
        match self {
            Primitive::Undefined | Primitive::Null => false,
            Primitive::Boolean(value) => value,
            Primitive::Number(value) => value != 0.0 && !value.is_nan(),
            Primitive::String(text) => !text.is_empty(),
        }
    }

    fn number(self) -> Option<f64> {
        match self {
            Primitive::Number(value) => Some(value),
            _ => None,
        }
    }
}

impl From<Primitive<'_>> for Constant {
    fn from(primitive: Primitive<'_>) -> Constant {
        match primitive {
            Primitive::Undefined => Constant::Undefined,
            Primitive::Null => Constant::Null,
            Primitive::Boolean(value) => Constant::Boolean(value),
            Primitive::Number(value) => Constant::Number(value),
            Primitive::String(text) => Constant::String(text.into()),
        }
    }
}

/// Not for `-0`.
fn exact_int(value: f64) -> Option<i32> {
    Some(value as i32).filter(|&int| f64::from(int).to_bits() == value.to_bits())
}

fn fold_binary(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    let ints = || exact_int(left).zip(exact_int(right));
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::Div => left / right,
        BinaryOp::Shl => ints().map(|(left, right)| left.wrapping_shl(right as u32))?.into(),
        BinaryOp::Sar => ints().map(|(left, right)| left.wrapping_shr(right as u32))?.into(),
        BinaryOp::BitOr => ints().map(|(left, right)| left | right)?.into(),
        BinaryOp::BitAnd => ints().map(|(left, right)| left & right)?.into(),
        _ => return None,
    })
}

impl<'a> Generator<'a> {
    pub(super) fn fold(&self, expr: &Expr<'a>) -> Option<Primitive<'a>> {
        self.fold_within(expr, MAX_DEPTH)
    }

    pub(super) fn fold_int(&self, expr: &Expr<'a>) -> Option<i32> {
        exact_int(self.fold(expr)?.number()?)
    }

    fn fold_within(&self, expr: &Expr<'a>, depth: u32) -> Option<Primitive<'a>> {
        let inner = |operand| self.fold_within(operand, depth.checked_sub(1)?);
        Some(match expr.kind {
            ExprKind::Null => Primitive::Null,
            ExprKind::Boolean(value) => Primitive::Boolean(value),
            ExprKind::Number(value) => Primitive::Number(value),
            ExprKind::String(text) => Primitive::String(text),
            ExprKind::Identifier(ident) => {
                let reference = self.scopes.reference(ident);
                if reference.target != Target::Global || !reference.dynamic.is_empty() {
                    return None;
                }
                self.constant_global(ident.name)?
            }
            ExprKind::Unary { op, operand } => match op {
                UnaryOp::Minus => Primitive::Number(-inner(operand)?.number()?),
                UnaryOp::Plus => Primitive::Number(inner(operand)?.number()?),
                UnaryOp::BitNot => Primitive::Number((!exact_int(inner(operand)?.number()?)?).into()),
                UnaryOp::Not => Primitive::Boolean(!inner(operand)?.is_truthy()),
                UnaryOp::Void => inner(operand).map(|_| Primitive::Undefined)?,
                UnaryOp::Typeof | UnaryOp::Delete => return None,
            },
            ExprKind::Binary { first, rest } => {
                let mut value = inner(first)?.number()?;
                for step in rest {
                    value = fold_binary(step.op, value, inner(step.operand)?.number()?)?;
                }
                Primitive::Number(value)
            }
            _ => return None,
        })
    }

    /// The properties of the global object that can be neither changed nor shadowed.
    fn constant_global(&self, name: Name) -> Option<Primitive<'a>> {
        match self.parsed.names.text(name) {
            Text::Latin1(b"undefined") => Some(Primitive::Undefined),
            Text::Latin1(b"NaN") => Some(Primitive::Number(f64::NAN)),
            Text::Latin1(b"Infinity") => Some(Primitive::Number(f64::INFINITY)),
            _ => None,
        }
    }

    pub(super) fn load_primitive(&mut self, primitive: Primitive<'a>) {
        match primitive {
            Primitive::Undefined => self.emit(LdaUndefined {}),
            Primitive::Null => self.emit(LdaNull {}),
            Primitive::Boolean(value) => self.load_boolean(value),
            Primitive::String(text) => self.load_string(Word::Text(text)),
            Primitive::Number(value) => match exact_int(value) {
                Some(value) => self.emit(LdaInt { value }),
                None => {
                    let constant = self.number_constant(if value.is_nan() { f64::NAN } else { value });
                    self.emit(LdaConstant { constant });
                }
            },
        }
    }
}
