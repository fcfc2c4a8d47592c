//! Declarations of variables, alone and in the head of a `for` loop.

use super::operator::In;
use super::pattern::Binder;
use super::*;
use crate::Disposal;
use crate::ast::{Declaration, DeclarationKind, Element, For, ForEach, ForEachKind, Pattern, StmtKind};

/// The part of a `for`-`in` or `for`-`of` loop before the `in` or `of`.
struct LoopTarget<'a> {
    declaration: Option<DeclarationKind>,
    element: Element<'a>,
}

fn is_using(kind: DeclarationKind) -> bool {
    matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing)
}

impl<'a> Parser<'a, '_, '_> {
    /// The kind of declaration that starts here, if any does.
    #[inline]
    pub(super) fn declaration_kind(&mut self, in_loop_head: bool) -> Option<DeclarationKind> {
        let token = self.token();
        match token.kind {
            T::Var => Some(DeclarationKind::Var),
            T::Const => Some(DeclarationKind::Const),
            T::Identifier if token.is(Name::LET) => {
                matches!(self.peek().kind, T::Identifier | T::LBracket | T::LBrace).then_some(DeclarationKind::Let)
            }
            T::Identifier if token.is(Name::USING) => {
                let name = self.word_on_line_after(token)?;
                // In `for (using of …)`, `using` is a variable.
                let is_for_of = in_loop_head && name.is(Name::OF) && self.lexer.token_after(name.end).kind != T::Assign;
                (!is_for_of).then_some(DeclarationKind::Using)
            }
            T::Identifier if self.at_await() => {
                let using = self.word_on_line_after(token).filter(|word| word.is(Name::USING))?;
                self.word_on_line_after(using).map(|_| DeclarationKind::AwaitUsing)
            }
            _ => None,
        }
    }

    fn word_on_line_after(&mut self, token: Token) -> Option<Token> {
        Some(self.lexer.token_after(token.end)).filter(|next| next.kind == T::Identifier && !next.newline_before)
    }

    pub(super) fn declaration_statement(&mut self, kind: DeclarationKind) -> Parse<StmtKind<'a>> {
        if is_using(kind)
            && matches!(self.scopes.current_kind(), ScopeKind::Script | ScopeKind::Eval | ScopeKind::Switch)
        {
            return self.fail_here("Using declarations are not allowed at the top level of a script or of a case");
        }
        let declaration = self.declaration(kind, In::Allowed)?;
        self.semicolon()?;
        Ok(StmtKind::Declaration(declaration))
    }

    fn at_in_or_of(&self) -> bool {
        self.at(T::In) || self.token().is(Name::OF)
    }

    /// `in` is forbidden just in the head of a loop.
    fn declaration(&mut self, kind: DeclarationKind, allow_in: In) -> Parse<Declaration<'a>> {
        if kind == DeclarationKind::AwaitUsing {
            self.consume_await()?;
        }
        if is_using(kind) {
            self.scopes.add_disposal(if kind == DeclarationKind::Using { Disposal::Sync } else { Disposal::Async });
        }
        self.advance();
        let mut declarators = self.list();
        loop {
            declarators.push(self.declarator(kind, allow_in)?);
            if !self.eat(T::Comma) {
                return Ok(Declaration { kind, declarators: declarators.into_bump_slice() });
            }
        }
    }

    #[inline]
    fn declarator(&mut self, kind: DeclarationKind, allow_in: In) -> Parse<Element<'a>> {
        let start = self.start();
        let marks = self.scopes.marks();
        if is_using(kind) && !self.at(T::Identifier) {
            return self.unexpected();
        }
        let target = self.binding_pattern(Binder::Declaration(kind))?;
        let initializer = self.initializer(allow_in)?;
        let is_loop_target = allow_in == In::Forbidden && self.at_in_or_of();
        if initializer.is_none() && !is_loop_target {
            if !matches!(target, Pattern::Identifier(_)) {
                return fail(self.span_from(start), "Missing initializer in destructuring declaration");
            }
            if !matches!(kind, DeclarationKind::Var | DeclarationKind::Let) {
                return fail(self.span_from(start), format!("Missing initializer in {} declaration", kind.as_str()));
            }
        }
        if kind != DeclarationKind::Var {
            let end = self.lexer.previous_end;
            self.scopes.initialized_since(marks, end);
        } else if initializer.is_some() || is_loop_target {
            let access = if is_loop_target || self.allows(Mode::IN_LOOP) { Access::WRITE } else { Access::INITIALIZE };
            self.for_each_name(target, &|parser, ident| {
                parser.scopes.add_access(ident, access);
                Ok(())
            })?;
        }
        Ok(Element { target, initializer })
    }

    pub(super) fn for_statement(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        let is_await = self.at_await();
        if is_await {
            self.consume_await()?;
        }
        self.expect(T::LParen)?;
        let scope = self.open_scope(ScopeKind::Block);
        let first = self.token();
        let marks = self.scopes.marks();
        let init = if self.at(T::Semicolon) {
            None
        } else if let Some(kind) = self.declaration_kind(true) {
            let declaration = self.declaration(kind, In::Forbidden)?;
            if self.at_in_or_of() {
                let target = self.declared_loop_target(declaration, first.start)?;
                return self.for_each(scope, marks, target, is_await);
            }
            Some(self.stmt(first.start, StmtKind::Declaration(declaration)))
        } else {
            let mut expr = self.assignment_or_pattern(In::Forbidden)?;
            if self.at_in_or_of() {
                let target = self.assigned_loop_target(expr, first, is_await)?;
                return self.for_each(scope, marks, target, is_await);
            }
            self.not_a_pattern(first.start)?;
            if self.at(T::Comma) {
                expr = self.sequence(first.start, expr, In::Forbidden)?;
            }
            Some(self.stmt(first.start, StmtKind::Expression(expr)))
        };
        if is_await {
            return self.unexpected();
        }
        self.expect(T::Semicolon)?;
        let test = self.expression_before(T::Semicolon)?;
        let update = self.expression_before(T::RParen)?;
        let body = self.loop_body()?;
        self.scopes.close();
        Ok(StmtKind::For(self.alloc(For { scope, init, test, update, body })))
    }

    fn expression_before(&mut self, end: T) -> Parse<Option<&'a Expr<'a>>> {
        let expr = if self.at(end) { None } else { Some(self.expression(In::Allowed)?) };
        self.expect(end)?;
        Ok(expr)
    }

    fn declared_loop_target(&mut self, declaration: Declaration<'a>, start: u32) -> Parse<LoopTarget<'a>> {
        let span = self.span_from(start);
        let is_in = self.at(T::In);
        let name = if is_in { "for-in" } else { "for-of" };
        let &[element] = declaration.declarators else {
            return fail(span, format!("Invalid left-hand side in {name} loop: Must have a single binding."));
        };
        let is_legacy = is_in
            && !self.is_strict()
            && declaration.kind == DeclarationKind::Var
            && matches!(element.target, Pattern::Identifier(_));
        if element.initializer.is_some() && !is_legacy {
            return fail(span, format!("{name} loop variable declaration may not have an initializer."));
        }
        if is_in && is_using(declaration.kind) {
            return fail(span, "Invalid 'using' in for-in loop");
        }
        Ok(LoopTarget { declaration: Some(declaration.kind), element })
    }

    fn assigned_loop_target(&mut self, expr: &'a Expr<'a>, first: Token, is_await: bool) -> Parse<LoopTarget<'a>> {
        if !self.at(T::In) {
            if first.is(Name::LET) {
                return fail(first.span(), "The left-hand side of a for-of loop may not be 'let'.");
            }
            if first.is(Name::ASYNC) && expr.span.end == first.end && !is_await {
                return fail(first.span(), "The left-hand side of a for-of loop may not be 'async'.");
            }
        }
        self.is_a_pattern(first.start);
        let target = self.assignment_target(expr, "Invalid left-hand side in for-loop")?;
        Ok(LoopTarget { declaration: None, element: Element { target, initializer: None } })
    }

    /// At the `in` or `of`.
    fn for_each(
        &mut self,
        scope: ScopeId,
        marks: crate::scope::Marks,
        target: LoopTarget<'a>,
        is_await: bool,
    ) -> Parse<StmtKind<'a>> {
        let kind = match (self.at(T::In), is_await) {
            (true, true) => return self.unexpected(),
            (true, false) => ForEachKind::In,
            (false, false) => ForEachKind::Of,
            (false, true) => ForEachKind::AwaitOf,
        };
        self.advance();
        let subject =
            if kind == ForEachKind::In { self.expression(In::Allowed)? } else { self.assignment(In::Allowed)? };
        self.expect(T::RParen)?;
        let end = self.lexer.previous_end;
        self.scopes.initialized_since(marks, end);
        let body = self.loop_body()?;
        self.scopes.close();
        let LoopTarget { declaration, element: Element { target, initializer } } = target;
        Ok(StmtKind::ForEach(self.alloc(ForEach { kind, scope, declaration, target, initializer, subject, body })))
    }
}
