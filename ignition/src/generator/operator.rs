//! Unary and binary operators.

use upshift_frontend::ast::{BinaryOp, BinaryStep, Expr, ExprKind, UnaryOp};

use super::Generator;
use super::builder::NO_FEEDBACK;
use super::fold::Primitive;
use crate::bytecode::Instr::{self, *};
use crate::bytecode::{Label, PropertyAccess, Reg, TypeTag};

/// The left operand of a binary operator.
#[derive(Clone, Copy)]
pub(super) enum Left<'a> {
    Expr(&'a Expr<'a>),
    Accumulator,
}

/// What a binary operator has left in the accumulator: its result, or a value that one jump can test for it.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Computed,
    IsUndefined,
    IsNullish,
}

fn with_immediate(op: BinaryOp, rhs: i32) -> Option<Instr<Label>> {
    let feedback = NO_FEEDBACK;
    Some(match op {
        BinaryOp::Add => AddInt { rhs, feedback },
        BinaryOp::Sub => SubInt { rhs, feedback },
        BinaryOp::Mul => MulInt { rhs, feedback },
        BinaryOp::BitOr => BitOrInt { rhs, feedback },
        BinaryOp::BitAnd => BitAndInt { rhs, feedback },
        BinaryOp::Shl => ShlInt { rhs, feedback },
        BinaryOp::Sar => SarInt { rhs, feedback },
        BinaryOp::Shr => ShrInt { rhs, feedback },
        _ => return None,
    })
}

impl<'a> Generator<'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a Expr<'a>, position: u32) {
        let feedback = NO_FEEDBACK;
        let instr = match op {
            UnaryOp::Minus => Negate { feedback },
            UnaryOp::Plus => ToNumber { feedback },
            UnaryOp::Not => LogicalNot { feedback },
            UnaryOp::BitNot => BitNot { feedback },
            UnaryOp::Typeof => {
                self.typeof_operand(operand);
                return self.emit(TypeOf {});
            }
            UnaryOp::Void => {
                self.effect(operand);
                return self.emit(LdaUndefined {});
            }
            UnaryOp::Delete => return self.delete(operand),
        };
        self.expr(operand);
        self.emit_at(position, instr);
    }

    fn typeof_operand(&mut self, operand: &'a Expr<'a>) {
        match operand.kind {
            ExprKind::Identifier(ident) => self.identifier_or_undefined(ident),
            _ => self.expr(operand),
        }
    }

    pub(super) fn binary(&mut self, first: &'a Expr<'a>, steps: &'a [BinaryStep<'a>]) {
        let mut left = Left::Expr(first);
        for step in steps {
            self.binary_value(left, step);
            left = Left::Accumulator;
        }
    }

    pub(super) fn binary_value(&mut self, left: Left<'a>, step: &BinaryStep<'a>) {
        let (outcome, negated) = self.binary_step(left, step);
        match outcome {
            Outcome::Computed => {}
            Outcome::IsUndefined => self.emit(TestUndefined {}),
            Outcome::IsNullish => self.emit(TestNullish {}),
        }
        if negated {
            self.emit(LogicalNot { feedback: NO_FEEDBACK });
        }
    }

    /// Also returns whether the result is the opposite of the outcome.
    pub(super) fn binary_step(&mut self, left: Left<'a>, step: &BinaryStep<'a>) -> (Outcome, bool) {
        let &BinaryStep { op, position, operand: right } = step;
        let negated = matches!(op, BinaryOp::NotEq | BinaryOp::StrictNotEq);
        // These are symmetric, and a constant has no effects to keep in order.
        let left_constant = match (left, op) {
            (Left::Expr(_), BinaryOp::Mul | BinaryOp::BitOr | BinaryOp::BitAnd) => left,
            (Left::Expr(_), BinaryOp::Eq | BinaryOp::NotEq | BinaryOp::StrictEq | BinaryOp::StrictNotEq) => left,
            _ => Left::Accumulator,
        };
        let mut outcome = self.step_with_constant(left, op, right, position);
        if let (None, Left::Expr(constant)) = (outcome, left_constant) {
            outcome = self.step_with_constant(Left::Expr(right), op, constant, position);
        }
        let outcome = outcome.unwrap_or_else(|| {
            self.with_temporaries(|g| {
                let left = match left {
                    Left::Expr(expr) => g.operand(expr),
                    Left::Accumulator => g.save().into(),
                };
                g.expr(right);
                let left = g.held(left);
                let instr = g.with_register(op, left, right);
                g.emit_at(position, instr);
            });
            Outcome::Computed
        });
        (outcome, negated)
    }

    /// Emits `left op right` if `right` is a constant that has a bytecode of its own.
    fn step_with_constant(&mut self, left: Left<'a>, op: BinaryOp, right: &Expr<'a>, position: u32) -> Option<Outcome> {
        let is_loose = matches!(op, BinaryOp::Eq | BinaryOp::NotEq);
        let is_equality = is_loose || matches!(op, BinaryOp::StrictEq | BinaryOp::StrictNotEq);
        let (outcome, instr) = match (self.fold(right)?, left) {
            (Primitive::Number(_), _) => (Outcome::Computed, Some(with_immediate(op, self.fold_int(right)?)?)),
            (Primitive::Undefined | Primitive::Null, _) if is_loose => (Outcome::IsNullish, None),
            (Primitive::Undefined, _) if is_equality => (Outcome::IsUndefined, None),
            (Primitive::Null, _) if is_equality => (Outcome::Computed, Some(TestNull {})),
            (Primitive::String(text), Left::Expr(left)) if is_equality => {
                let ExprKind::Unary { op: UnaryOp::Typeof, operand } = left.kind else { return None };
                let &tag = TypeTag::ALL.iter().find(|tag| text.is(tag.name()))?;
                self.typeof_operand(operand);
                self.emit(TestTypeOf { tag });
                return Some(Outcome::Computed);
            }
            _ => return None,
        };
        if let Left::Expr(left) = left {
            self.expr(left);
        }
        if let Some(instr) = instr {
            self.emit_at(position, instr);
        }
        Some(outcome)
    }

    fn with_register(&mut self, op: BinaryOp, lhs: Reg, right: &Expr<'a>) -> Instr<Label> {
        let feedback = NO_FEEDBACK;
        match op {
            BinaryOp::Add => Add { lhs, feedback },
            BinaryOp::Sub => Sub { lhs, feedback },
            BinaryOp::Mul => Mul { lhs, feedback },
            BinaryOp::Div => Div { lhs, feedback },
            BinaryOp::Rem => Mod { lhs, feedback },
            BinaryOp::Exp => Exp { lhs, feedback },
            BinaryOp::Shl => Shl { lhs, feedback },
            BinaryOp::Sar => Sar { lhs, feedback },
            BinaryOp::Shr => Shr { lhs, feedback },
            BinaryOp::BitAnd => BitAnd { lhs, feedback },
            BinaryOp::BitOr => BitOr { lhs, feedback },
            BinaryOp::BitXor => BitXor { lhs, feedback },
            BinaryOp::Eq | BinaryOp::NotEq => TestEqual { lhs, feedback },
            BinaryOp::StrictEq | BinaryOp::StrictNotEq => TestStrictEqual { lhs, feedback },
            BinaryOp::Lt => TestLess { lhs, feedback },
            BinaryOp::LtEq => TestLessOrEqual { lhs, feedback },
            BinaryOp::Gt => TestGreater { lhs, feedback },
            BinaryOp::GtEq => TestGreaterOrEqual { lhs, feedback },
            BinaryOp::In => TestIn { key: lhs, site: self.keyed_site(PropertyAccess::Has) },
            BinaryOp::Instanceof => TestInstanceOf { lhs, site: self.call_site(right.span) },
        }
    }
}
