//! Statements, other than loops and `switch`.

use upshift_frontend::ast::{
    Block, Catch, Declaration, DeclarationKind, Element, Expr, IfArm, Pattern, Stmt, StmtKind, Stmts, Try,
};
use upshift_frontend::{Name, ScopeId};

use super::Generator;
use super::builder::Argument::Accumulator;
use super::control::Exit;
use super::literal::Naming;
use super::pattern::Mode;
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::RuntimeFunction;

impl<'a> Generator<'a> {
    pub(super) fn statements(&mut self, statements: Stmts<'a>) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt<'a>) {
        use StmtKind as S;
        if !self.may_descend(statement.span) {
            return;
        }
        self.position = statement.span.start;
        if let S::If { .. } | S::Switch { .. } | S::Try(_) | S::With { .. } = statement.kind {
            self.clear_completion();
        }
        let mark = self.next_register;
        match statement.kind {
            S::Empty | S::Debugger | S::ModuleLink(_) => {}
            S::Expression(expr) => self.expression_statement(expr),
            S::Block(block) => self.block(block),
            S::Declaration(declaration) => self.declaration(declaration),
            S::Function(function) => self.copy_block_function(function),
            S::Class { binding, class } => {
                // Only that of `export default` can lack a name.
                self.class(class, Naming::Static(Word::Name(Name::DEFAULT)));
                self.initialize(binding);
            }
            S::If { arms, otherwise } => self.if_statement(arms, otherwise),
            S::While { test, body } => self.while_statement(test, body),
            S::DoWhile { body, test } => self.do_while_statement(body, test),
            S::For(head) => self.for_statement(head),
            S::ForEach(head) => self.for_each_statement(head),
            S::Switch { discriminant, scope, cases } => self.switch_statement(discriminant, scope, cases),
            S::Labeled { label, body } => self.breakable(Some(label), |g, _| g.statement(body)),
            S::Break(label) => self.break_statement(label),
            S::Continue(label) => self.continue_statement(label),
            S::Return(value) => self.return_statement(value),
            S::Throw(value) => {
                self.expr(value);
                self.emit_at(statement.span.start, Throw {});
            }
            S::Try(parts) => self.try_statement(parts),
            S::With { object, scope, body } => self.with_statement(object, scope, body),
            S::AddBrand { this, brand } => self.add_brand(this, brand),
            S::DefineField { this, key, value } => self.define_field(this, key, value),
            S::StaticBlock { this, function } => self.static_block(this, function),
            S::Export { declaration, .. } => self.statement(declaration),
            S::ExportDefault { binding, value } => {
                self.named_expr(value, Naming::Static(Word::Name(Name::DEFAULT)));
                self.initialize(binding);
            }
        }
        self.next_register = mark;
    }

    /// A compound statement's value is `undefined` unless something in it has one.
    pub(super) fn clear_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.emit(LdaUndefined {});
            self.store(completion);
        }
    }

    fn expression_statement(&mut self, expr: &'a Expr<'a>) {
        let Some(completion) = self.completion else { return self.effect(expr) };
        self.expr(expr);
        self.store(completion);
    }

    fn block(&mut self, block: Block<'a>) {
        self.in_scope(block.scope, |g| g.statements(block.body));
    }

    pub(super) fn declaration(&mut self, declaration: Declaration<'a>) {
        for &Element { target, initializer } in declaration.declarators {
            match (initializer, target) {
                (Some(value), _) => self.bind_to_expr(target, Mode::of(declaration.kind), value),
                (None, Pattern::Identifier(ident)) if declaration.kind != DeclarationKind::Var => {
                    self.emit(LdaUndefined {});
                    self.initialize(ident);
                }
                (None, _) => {}
            }
        }
    }

    fn if_statement(&mut self, arms: &'a [IfArm<'a>], otherwise: Option<&'a Stmt<'a>>) {
        let end = self.label();
        for (index, arm) in arms.iter().enumerate() {
            let is_last = index + 1 == arms.len() && otherwise.is_none();
            let next = if is_last { end } else { self.label() };
            self.branch(arm.test, false, next);
            self.statement(arm.body);
            if !is_last {
                self.jump(end);
                self.bind(next);
            }
        }
        if let Some(otherwise) = otherwise {
            self.statement(otherwise);
        }
        self.bind(end);
    }

    fn return_statement(&mut self, value: Option<&'a Expr<'a>>) {
        match value {
            Some(value) => self.expr(value),
            None => self.emit(LdaUndefined {}),
        }
        if value.is_some() && self.is_async_generator() {
            self.await_accumulator();
        }
        self.exit(Exit::Return);
    }

    fn try_statement(&mut self, parts: &'a Try<'a>) {
        let guarded = |g: &mut Self| match parts.handler {
            Some(catch) => g.try_catch(|g| g.block(parts.block), |g| g.catch_clause(catch)),
            None => g.block(parts.block),
        };
        let Some(finalizer) = parts.finalizer else { return guarded(self) };
        self.try_finally(guarded, |g| {
            let Some(completion) = g.completion else { return g.block(finalizer) };
            // A finalizer's value counts only if it leaves by a jump.
            let before = g.save_new(Ldar { src: completion });
            g.clear_completion();
            g.block(finalizer);
            g.emit(Mov { src: before, dst: completion });
        });
    }

    fn catch_clause(&mut self, catch: Catch<'a>) {
        let exception = self.save();
        self.clear_completion();
        self.in_scope(catch.scope, |g| {
            if let Some(target) = catch.parameter {
                g.bind_element(Element { target, initializer: None }, Mode::Initialize, |g| g.load(exception));
            }
            g.block(catch.body);
        });
    }

    /// ToObject on the accumulator.
    pub(super) fn convert_to_object(&mut self) {
        self.unless(|target| JumpIfObject { target }, |g| g.call_runtime(RuntimeFunction::ToObject, &[Accumulator]));
    }

    fn with_statement(&mut self, object: &'a Expr<'a>, scope: ScopeId, body: &'a Stmt<'a>) {
        self.expr(object);
        self.convert_to_object();
        let object = self.save();
        self.in_scope(scope, |g| {
            g.load(object);
            g.store_synthetic(Name::WITH_OBJECT);
            g.statement(body);
        });
    }
}
