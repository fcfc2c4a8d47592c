//! Expressions that decide where control goes.

use upshift_frontend::ast::{BinaryStep, Expr, ExprKind, Exprs, LogicalOp, UnaryOp};

use super::Generator;
use super::operator::{Left, Outcome};
use crate::bytecode::Instr::*;
use crate::bytecode::Label;

type Compile<'a> = fn(&mut Generator<'a>, &'a Expr<'a>);

impl<'a> Generator<'a> {
    /// Jumps to `target` if the truthiness of `expr` is `when`, and else falls through.
    pub(super) fn branch(&mut self, expr: &'a Expr<'a>, when: bool, target: Label) {
        if !self.may_descend(expr.span) {
            return;
        }
        if let Some(primitive) = self.fold(expr) {
            if primitive.is_truthy() == when {
                self.jump(target);
            }
            return;
        }
        self.with_temporaries(|g| match expr.kind {
            ExprKind::Unary { op: UnaryOp::Not, operand } => g.branch(operand, !when, target),
            ExprKind::Logical { op: LogicalOp::And, operands } => g.branch_on_any(operands, false, when, target),
            ExprKind::Logical { op: LogicalOp::Or, operands } => g.branch_on_any(operands, true, when, target),
            ExprKind::Sequence(operands) => g.sequence(operands, |g, last| g.branch(last, when, target)),
            ExprKind::Binary { first, rest: [leading @ .., last] } => {
                g.branch_on_binary(first, leading, last, when, target)
            }
            ExprKind::NativeCall { name, arguments: [operand] } if g.parsed.names.text(name).is("IsObject") => {
                g.expr(operand);
                match when {
                    true => g.emit(JumpIfObject { target }),
                    false => g.unless(|target| JumpIfObject { target }, |g| g.jump(target)),
                }
            }
            _ => {
                g.expr(expr);
                g.jump_if(when, target);
            }
        });
    }

    /// `&&` and `||`, whose truthiness is `decisive` as soon as that of one operand is.
    fn branch_on_any(&mut self, operands: Exprs<'a>, decisive: bool, when: bool, target: Label) {
        let [leading @ .., last] = operands else { return };
        let end = self.label();
        for operand in leading {
            self.branch(operand, decisive, if decisive == when { target } else { end });
        }
        self.branch(last, when, target);
        self.bind(end);
    }

    fn branch_on_binary(
        &mut self,
        first: &'a Expr<'a>,
        leading: &'a [BinaryStep<'a>],
        last: &BinaryStep<'a>,
        when: bool,
        target: Label,
    ) {
        let mut left = Left::Expr(first);
        if !leading.is_empty() {
            self.binary(first, leading);
            left = Left::Accumulator;
        }
        let (outcome, negated) = self.binary_step(left, last);
        match (outcome, when != negated) {
            (Outcome::IsUndefined, true) => self.emit(JumpIfUndefined { target }),
            (Outcome::IsUndefined, false) => self.emit(JumpIfNotUndefined { target }),
            (Outcome::IsNullish, true) => self.emit(JumpIfNullish { target }),
            (Outcome::IsNullish, false) => self.emit(JumpIfNotNullish { target }),
            (Outcome::Computed, when) => self.jump_if(when, target),
        }
    }

    /// Jumps if the accumulator is the result of `op`, whatever the right operand.
    pub(super) fn short_circuit(&mut self, op: LogicalOp, target: Label) {
        match op {
            LogicalOp::And => self.jump_if(false, target),
            LogicalOp::Or => self.jump_if(true, target),
            LogicalOp::Coalesce => self.emit(JumpIfNotNullish { target }),
        }
    }

    pub(super) fn logical(&mut self, op: LogicalOp, operands: Exprs<'a>, compile_last: Compile<'a>) {
        let [leading @ .., last] = operands else { return };
        let end = self.label();
        for operand in leading {
            self.expr(operand);
            self.short_circuit(op, end);
        }
        compile_last(self, last);
        self.bind(end);
    }

    pub(super) fn logical_effect(&mut self, op: LogicalOp, operands: Exprs<'a>) {
        let ([leading @ .., last], LogicalOp::And | LogicalOp::Or) = (operands, op) else {
            return self.logical(op, operands, Self::effect);
        };
        let end = self.label();
        for operand in leading {
            self.branch(operand, op == LogicalOp::Or, end);
        }
        self.effect(last);
        self.bind(end);
    }

    pub(super) fn conditional(
        &mut self,
        test: &'a Expr<'a>,
        consequent: &'a Expr<'a>,
        alternate: &'a Expr<'a>,
        compile: Compile<'a>,
    ) {
        let otherwise = self.label();
        let end = self.label();
        self.branch(test, false, otherwise);
        compile(self, consequent);
        self.jump(end);
        self.bind(otherwise);
        compile(self, alternate);
        self.bind(end);
    }
}
