//! Expressions that read a place and then write it.

use upshift_frontend::ast::{BinaryOp, BinaryStep, Expr, ExprKind, LogicalOp, UpdateOp};

use super::Generator;
use super::builder::NO_FEEDBACK;
use super::literal::Naming;
use super::operator::Left;
use super::tables::Word;
use crate::bytecode::Instr::*;

impl<'a> Generator<'a> {
    pub(super) fn compound_assignment(&mut self, op: BinaryOp, target: &'a Expr<'a>, value: &'a Expr<'a>) {
        let place = self.updatable_place(target);
        let left = match target.kind {
            // Reading it afresh has the same effect, and lets a local variable be the operand.
            ExprKind::Identifier(ident) if self.scopes.reference(ident).dynamic.is_empty() => Left::Expr(target),
            _ => {
                self.load_place(place);
                Left::Accumulator
            }
        };
        self.binary_value(left, &BinaryStep { op, position: target.span.end, operand: value });
        self.store_place(place);
    }

    pub(super) fn logical_assignment(&mut self, op: LogicalOp, target: &'a Expr<'a>, value: &'a Expr<'a>) {
        let place = self.updatable_place(target);
        let end = self.label();
        self.load_place(place);
        self.short_circuit(op, end);
        let naming = match target.kind {
            ExprKind::Identifier(ident) if !target.parenthesized => Naming::Static(Word::Name(ident.name)),
            _ => Naming::AssignedTo(target.span),
        };
        self.named_expr(value, naming);
        self.store_place(place);
        self.bind(end);
    }

    pub(super) fn update(&mut self, op: UpdateOp, target: &'a Expr<'a>, yields_old_value: bool) {
        let feedback = NO_FEEDBACK;
        let place = self.updatable_place(target);
        self.load_place(place);
        self.position = target.span.start;
        let step = |g: &mut Self| {
            g.emit(if op == UpdateOp::Increment { Inc { feedback } } else { Dec { feedback } });
            g.store_place(place);
        };
        if yields_old_value {
            self.emit(ToNumeric { feedback });
            self.preserving_accumulator(|g, _| step(g));
        } else {
            step(self);
        }
    }
}
