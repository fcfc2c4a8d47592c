//! Expressions: the ways to compile one, and the dispatch on its kind.

use upshift_frontend::ast::{Expr, ExprKind, Exprs, UnaryOp};

use super::Generator;
use super::builder::Held;
use super::literal::Naming;
use super::pattern::Mode;
use crate::bytecode::Instr::*;
use crate::bytecode::{Label, Reg, RegList};

impl<'a> Generator<'a> {
    /// Leaves the value in the accumulator.
    pub(super) fn expr(&mut self, expr: &'a Expr<'a>) {
        if !self.may_descend(expr.span) {
            return;
        }
        let mark = self.next_register;
        match self.fold(expr) {
            Some(primitive) => self.load_primitive(primitive),
            None => self.computed_expr(expr),
        }
        self.next_register = mark;
    }

    fn computed_expr(&mut self, expr: &'a Expr<'a>) {
        let position = expr.span.start;
        match expr.kind {
            ExprKind::Null | ExprKind::Boolean(_) | ExprKind::Number(_) | ExprKind::String(_) => {
                unreachable!("a literal always folds")
            }
            ExprKind::Spread(_) => unreachable!("a spread is part of an array literal or of arguments"),
            ExprKind::Hole => self.emit(LdaHole {}),
            ExprKind::BigInt { digits, radix } => self.big_int(digits, radix),
            ExprKind::RegExp(literal) => self.regexp(literal, position),
            ExprKind::Template(template) => self.template(template),
            ExprKind::TaggedTemplate { tag, template } => self.tagged_template(tag, template),
            ExprKind::Identifier(ident) | ExprKind::This(ident) | ExprKind::NewTarget(ident) => self.identifier(ident),
            ExprKind::ImportMeta => self.import_meta(),
            ExprKind::ImportCall { specifier, options } => self.import_call(specifier, options, position),
            ExprKind::Array(elements) => self.array_literal(elements),
            ExprKind::Object(properties) => self.object_literal(properties),
            ExprKind::Function(function) => self.closure(function, Naming::None),
            ExprKind::Class(class) => self.class(class, Naming::None),
            ExprKind::Member { .. } | ExprKind::Index { .. } | ExprKind::PrivateMember { .. } => _ = self.member(expr),
            ExprKind::SuperMember(_) => _ = self.member(expr),
            ExprKind::PrivateIn { name, object } => self.private_in(name, object),
            ExprKind::Chain(inner) => self.chain(|g| g.expr(inner), |g| g.emit(LdaUndefined {})),
            ExprKind::Call { callee, arguments, optional } => self.call(callee, arguments, optional),
            ExprKind::EvalCall { callee, arguments, scope } => self.eval_call(callee, arguments, scope),
            ExprKind::SuperCall(call) => self.super_call(call, position),
            ExprKind::New { callee, arguments } => self.new_expr(callee, arguments, position),
            ExprKind::NativeCall { name, arguments } => self.native_call(name, arguments, expr.span),
            ExprKind::Unary { op, operand } => self.unary(op, operand, position),
            ExprKind::Update { op, prefix, target } => self.update(op, target, !prefix),
            ExprKind::Binary { first, rest } => self.binary(first, rest),
            ExprKind::Logical { op, operands } => self.logical(op, operands, Self::expr),
            ExprKind::Conditional { test, consequent, alternate } => {
                self.conditional(test, consequent, alternate, Self::expr)
            }
            ExprKind::Assign { target, value } => self.bind_to_expr(target, Mode::Assign, value),
            ExprKind::CompoundAssign { op, target, value } => self.compound_assignment(op, target, value),
            ExprKind::LogicalAssign { op, target, value } => self.logical_assignment(op, target, value),
            ExprKind::Sequence(operands) => self.sequence(operands, Self::expr),
            ExprKind::Yield(operand) => self.yield_expr(operand, position),
            ExprKind::YieldStar(operand) => self.yield_star(operand, position),
            ExprKind::Await(operand) => {
                self.expr(operand);
                self.position = position;
                self.await_accumulator();
            }
        }
    }

    /// Evaluates `expr` for its effects alone.
    pub(super) fn effect(&mut self, expr: &'a Expr<'a>) {
        if !self.may_descend(expr.span) {
            return;
        }
        self.with_temporaries(|g| match expr.kind {
            ExprKind::Update { op, target, .. } => g.update(op, target, false),
            ExprKind::Sequence(operands) => g.sequence(operands, Self::effect),
            ExprKind::Logical { op, operands } => g.logical_effect(op, operands),
            ExprKind::Conditional { test, consequent, alternate } => {
                g.conditional(test, consequent, alternate, Self::effect)
            }
            ExprKind::Unary { op: UnaryOp::Void | UnaryOp::Not, operand } => g.effect(operand),
            _ => g.expr(expr),
        });
    }

    /// Leaves the value in a register, which the caller's temporaries include.
    pub(super) fn operand(&mut self, expr: &'a Expr<'a>) -> Held {
        match self.local_operand(expr) {
            Some(register) => self.hold(register),
            None => self.temporary(expr).into(),
        }
    }

    /// Leaves the value in a new register.
    pub(super) fn temporary(&mut self, expr: &'a Expr<'a>) -> Reg {
        self.expr(expr);
        self.save()
    }

    /// Leaves the values in new, consecutive registers.
    pub(super) fn expr_list(&mut self, exprs: Exprs<'a>) -> RegList {
        let first = self.next_register;
        for expr in exprs {
            self.temporary(expr);
        }
        self.registers_since(first)
    }

    pub(super) fn sequence(&mut self, operands: Exprs<'a>, last: impl FnOnce(&mut Self, &'a Expr<'a>)) {
        if let [leading @ .., result] = operands {
            leading.iter().for_each(|operand| self.effect(operand));
            last(self, result);
        }
    }

    /// Emits an optional chain, and what happens instead when one of its links is nullish.
    pub(super) fn chain(&mut self, links: impl FnOnce(&mut Self), cut_short: impl FnOnce(&mut Self)) {
        let exit = self.label();
        let end = self.label();
        let outer = self.chain_exit.replace(exit);
        links(self);
        self.chain_exit = outer;
        self.jump(end);
        self.bind(exit);
        cut_short(self);
        self.bind(end);
    }

    /// `?.` after the value in `link`.
    pub(super) fn leave_chain_if_nullish(&mut self, link: Held) {
        let target: Label = self.chain_exit.expect("an optional link is inside a chain");
        let link = self.held(link);
        self.load(link);
        self.emit(JumpIfNullish { target });
    }
}
