//! Loop statements.

use upshift_frontend::ast::{DeclarationKind, Element, Expr, For, ForEach, ForEachKind, Stmt, StmtKind};

use super::Generator;
use super::pattern::Mode;
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::{Label, PropertyAccess, Reg};

impl<'a> Generator<'a> {
    /// Emits a loop around `body`, which gets the label of its exit.
    fn repeat(&mut self, body: impl FnOnce(&mut Self, Label)) {
        let position = self.position;
        self.clear_completion();
        self.breakable(None, |g, exit| {
            let header = g.loop_header();
            body(g, exit);
            g.emit_at(position, JumpLoop { target: header });
        });
    }

    pub(super) fn while_statement(&mut self, test: &'a Expr<'a>, body: &'a Stmt<'a>) {
        self.repeat(|g, exit| {
            g.branch(test, false, exit);
            g.continuable(|g| g.statement(body));
        });
    }

    pub(super) fn do_while_statement(&mut self, body: &'a Stmt<'a>, test: &'a Expr<'a>) {
        self.repeat(|g, exit| {
            g.continuable(|g| g.statement(body));
            g.branch(test, false, exit);
        });
    }

    pub(super) fn for_statement(&mut self, head: &'a For<'a>) {
        let position = self.position;
        let scope = self.scopes.scope(head.scope);
        self.in_scope(head.scope, |g| {
            let mut copies_context = false;
            match head.init.map(|init| init.kind) {
                Some(StmtKind::Declaration(declaration)) => {
                    g.declaration(declaration);
                    copies_context = scope.has_context && declaration.kind == DeclarationKind::Let;
                }
                Some(StmtKind::Expression(init)) => g.effect(init),
                _ => {}
            }
            let next_iteration = |g: &mut Self| {
                if copies_context {
                    g.emit(CloneContext { context: g.context, slots: scope.slot_count });
                    g.store(g.context);
                }
            };
            next_iteration(g);
            g.position = position;
            g.repeat(|g, exit| {
                if let Some(test) = head.test {
                    g.branch(test, false, exit);
                }
                g.continuable(|g| g.statement(head.body));
                next_iteration(g);
                if let Some(update) = head.update {
                    g.effect(update);
                }
            });
        });
    }

    pub(super) fn for_each_statement(&mut self, head: &'a ForEach<'a>) {
        if let Some(initializer) = head.initializer {
            self.bind_to_expr(head.target, Mode::Assign, initializer);
        }
        self.clear_completion();
        self.in_bare_scope(head.scope, |g| g.expr(head.subject));
        self.position = head.subject.span.start;
        match head.kind {
            ForEachKind::In => self.for_in(head),
            ForEachKind::Of | ForEachKind::AwaitOf => self.for_of(head),
        }
    }

    fn for_in(&mut self, head: &'a ForEach<'a>) {
        self.unless(
            |target| JumpIfNullish { target },
            |g| {
                g.convert_to_object();
                let object = g.save();
                let site = g.named_site(Word::Static(""), PropertyAccess::Enumerate);
                let keys = g.save_new(ForInPrepare { site });
                let index = g.save_new(LdaInt { value: 0 });
                g.repeat(|g, exit| {
                    g.emit(ForInNext { object, keys, index });
                    g.emit(JumpIfHole { target: exit });
                    let key = g.save();
                    g.for_each_body(head, key);
                });
            },
        );
    }

    fn for_of(&mut self, head: &'a ForEach<'a>) {
        let iteration = match head.kind {
            ForEachKind::AwaitOf => self.open_async_iterator(),
            _ => self.open_iterator_or_array(head.subject.span),
        };
        self.breakable(None, |g, exit| {
            let header = g.loop_header();
            g.next_value(iteration, exit);
            let value = g.save();
            let handler = g.with_open_iterator(iteration, |g| g.for_each_body(head, value));
            g.emit_at(head.subject.span.start, JumpLoop { target: header });
            g.close_and_rethrow(handler, iteration);
        });
    }

    fn for_each_body(&mut self, head: &'a ForEach<'a>, value: Reg) {
        let mode = head.declaration.map_or(Mode::Assign, Mode::of);
        self.continuable(|g| {
            g.in_scope(head.scope, |g| {
                g.bind_element(Element { target: head.target, initializer: None }, mode, |g| g.load(value));
                g.statement(head.body);
            });
        });
    }
}
