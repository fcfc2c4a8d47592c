//! Statements.

use super::operator::In;
use super::pattern::Binder;
use super::*;
use crate::VariableKind;
use crate::ast::{Block, Catch, DeclarationKind, IfArm, Stmt, StmtKind, SwitchCase, Try};

/// Where a statement stands, which decides what it may declare.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// In a list of statements: anything.
    List,
    /// Under labels that are in a list: a plain function, in sloppy code.
    Labeled,
    /// The body of another statement: only `var`.
    Body,
}

const LEXICAL_AS_BODY: &str = "Lexical declaration cannot appear in a single-statement context";

impl<'a> Parser<'a, '_, '_> {
    /// A statement that ends with the last token consumed.
    #[inline]
    pub(super) fn stmt(&self, start: u32, kind: StmtKind<'a>) -> &'a Stmt<'a> {
        self.alloc(Stmt { kind, span: self.span_from(start) })
    }

    #[inline]
    pub(super) fn statement_list_item(&mut self) -> Parse<&'a Stmt<'a>> {
        self.statement(Place::List)
    }

    fn statement(&mut self, place: Place) -> Parse<&'a Stmt<'a>> {
        let start = self.start();
        self.enter()?;
        let kind = self.statement_kind(place)?;
        self.leave();
        Ok(self.stmt(start, kind))
    }

    #[inline]
    fn statement_kind(&mut self, place: Place) -> Parse<StmtKind<'a>> {
        match self.kind() {
            T::LBrace => self.block().map(StmtKind::Block),
            T::Semicolon => self.expect(T::Semicolon).map(|()| StmtKind::Empty),
            T::If => self.if_statement(),
            T::For => self.for_statement(),
            T::While => self.while_statement(),
            T::Do => self.do_statement(),
            T::Switch => self.switch_statement(),
            T::Break | T::Continue => self.jump_statement(),
            T::Return => self.return_statement(),
            T::Throw => self.throw_statement(),
            T::Try => self.try_statement(),
            T::With => self.with_statement(),
            T::Debugger => {
                self.advance();
                self.semicolon().map(|()| StmtKind::Debugger)
            }
            T::Function => self.function_statement(place),
            T::Identifier if self.at_async_function() => self.function_statement(place),
            T::Class if place == Place::List => self.class_declaration(false),
            T::Class => self.unexpected(),
            T::Import | T::Export if self.at_module_item(place == Place::List) => self.module_item(),
            _ => match self.declaration_kind(false) {
                Some(kind) if place == Place::List || kind == DeclarationKind::Var => self.declaration_statement(kind),
                Some(kind) if !self.is_variable_named_let(kind) => self.fail_here(LEXICAL_AS_BODY),
                _ => self.expression_or_labeled(place),
            },
        }
    }

    /// Where no declaration can be, a `let` at the end of a line is an expression, unless `[` follows.
    fn is_variable_named_let(&mut self, kind: DeclarationKind) -> bool {
        let next = self.peek();
        kind == DeclarationKind::Let && next.newline_before && next.kind != T::LBracket
    }

    #[inline]
    pub(super) fn at_async_function(&mut self) -> bool {
        self.token().is(Name::ASYNC) && matches!(self.peek(), Token { kind: T::Function, newline_before: false, .. })
    }

    fn function_statement(&mut self, place: Place) -> Parse<StmtKind<'a>> {
        if place != Place::List {
            self.check_function_as_body(place == Place::Labeled)?;
        }
        self.function_declaration(false)
    }

    /// Annex B lets sloppy code have a plain function under a label or an `if`.
    fn check_function_as_body(&mut self, legacy_place: bool) -> Parse<()> {
        let message = if !self.at(T::Function) {
            "Async functions can only be declared at the top level or inside a block."
        } else if self.is_strict() {
            "In strict mode code, functions can only be declared at top level or inside a block."
        } else if !legacy_place {
            "In non-strict mode code, functions can only be declared at top level, inside a block, or as the body of an if statement."
        } else if self.peek().kind == T::Star {
            "Generators can only be declared at the top level or inside a block."
        } else {
            return Ok(());
        };
        self.fail_here(message)
    }

    #[inline]
    fn expression_or_labeled(&mut self, place: Place) -> Parse<StmtKind<'a>> {
        let expr = self.expression(In::Allowed)?;
        match expr.kind {
            ExprKind::Identifier(label) if self.at(T::Colon) && !expr.parenthesized => {
                self.labeled(label.name, expr.span, place)
            }
            ExprKind::Identifier(Ident { name: Name::AWAIT, .. }) if !self.at_statement_end() => {
                fail(expr.span, "await is only valid in async functions and the top level bodies of modules")
            }
            _ => self.semicolon().map(|()| StmtKind::Expression(expr)),
        }
    }

    fn find_label(&self, name: Name) -> Option<&Label> {
        self.labels[self.context.first_label..].iter().find(|label| label.name == name)
    }

    fn labeled(&mut self, name: Name, span: Span, place: Place) -> Parse<StmtKind<'a>> {
        self.scopes.forget_last_use();
        if self.find_label(name).is_some() {
            return fail(span, format!("Label '{}' has already been declared", self.text(name)));
        }
        self.advance();
        let statement_start = self.start();
        let is_loop = matches!(self.kind(), T::For | T::While | T::Do);
        for label in self.labels.iter_mut().rev().take_while(|label| label.statement_start == span.start) {
            (label.statement_start, label.is_loop) = (statement_start, is_loop);
        }
        self.labels.push(Label { name, statement_start, is_loop });
        let body = self.statement(if place == Place::Body { Place::Body } else { Place::Labeled })?;
        self.labels.pop();
        Ok(StmtKind::Labeled { label: name, body })
    }

    fn block(&mut self) -> Parse<Block<'a>> {
        self.expect(T::LBrace)?;
        let scope = self.open_scope(ScopeKind::Block);
        let mut body = self.list();
        while !self.eat(T::RBrace) {
            body.push(self.statement_list_item()?);
        }
        self.scopes.close();
        Ok(Block { scope, body: body.into_bump_slice() })
    }

    /// Consumes a keyword and the expression in parentheses after it.
    fn condition(&mut self, keyword: T) -> Parse<&'a Expr<'a>> {
        self.expect(keyword)?;
        self.expect(T::LParen)?;
        let expr = self.expression(In::Allowed)?;
        self.expect(T::RParen)?;
        Ok(expr)
    }

    fn if_statement(&mut self) -> Parse<StmtKind<'a>> {
        let mut arms = self.list();
        let otherwise = loop {
            arms.push(IfArm { test: self.condition(T::If)?, body: self.if_body()? });
            if !self.eat(T::Else) {
                break None;
            }
            if !self.at(T::If) {
                break Some(self.if_body()?);
            }
        };
        Ok(StmtKind::If { arms: arms.into_bump_slice(), otherwise })
    }

    fn if_body(&mut self) -> Parse<&'a Stmt<'a>> {
        if !self.at(T::Function) {
            return self.statement(Place::Body);
        }
        self.check_function_as_body(true)?;
        let scope = self.open_scope(ScopeKind::Block);
        let function = self.statement_list_item()?;
        self.scopes.close();
        Ok(self.stmt(function.span.start, StmtKind::Block(Block { scope, body: self.alloc([function]) })))
    }

    pub(super) fn loop_body(&mut self) -> Parse<&'a Stmt<'a>> {
        let outer = self.context.mode;
        self.context.mode |= Mode::IN_LOOP | Mode::BREAKABLE;
        let body = self.statement(Place::Body)?;
        self.context.mode = outer;
        Ok(body)
    }

    fn while_statement(&mut self) -> Parse<StmtKind<'a>> {
        Ok(StmtKind::While { test: self.condition(T::While)?, body: self.loop_body()? })
    }

    fn do_statement(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        let kind = StmtKind::DoWhile { body: self.loop_body()?, test: self.condition(T::While)? };
        self.eat(T::Semicolon);
        Ok(kind)
    }

    fn switch_statement(&mut self) -> Parse<StmtKind<'a>> {
        let discriminant = self.condition(T::Switch)?;
        self.expect(T::LBrace)?;
        let scope = self.open_scope(ScopeKind::Switch);
        let outer = self.context.mode;
        self.context.mode |= Mode::BREAKABLE;
        let mut cases = self.list();
        let mut has_default = false;
        while !self.eat(T::RBrace) {
            if self.at(T::Default) && std::mem::replace(&mut has_default, true) {
                return self.fail_here("More than one default clause in switch statement");
            }
            let test = if self.eat(T::Default) {
                None
            } else {
                self.expect(T::Case)?;
                Some(self.expression(In::Allowed)?)
            };
            self.expect(T::Colon)?;
            let mut body = self.list();
            while !matches!(self.kind(), T::Case | T::Default | T::RBrace) {
                body.push(self.statement_list_item()?);
            }
            cases.push(SwitchCase { test, body: body.into_bump_slice() });
        }
        self.context.mode = outer;
        self.scopes.close();
        Ok(StmtKind::Switch { discriminant, scope, cases: cases.into_bump_slice() })
    }

    fn jump_statement(&mut self) -> Parse<StmtKind<'a>> {
        let keyword = self.token();
        let is_break = keyword.kind == T::Break;
        self.advance();
        let token = self.token();
        let label = (token.kind == T::Identifier && !token.newline_before).then_some(token.name);
        if let Some(name) = label {
            let text = self.text(name);
            match self.find_label(name) {
                None => return fail(token.span(), format!("Undefined label '{text}'")),
                Some(label) if !is_break && !label.is_loop => {
                    return fail(
                        token.span(),
                        format!("Illegal continue statement: '{text}' does not denote an iteration statement"),
                    );
                }
                Some(_) => self.advance(),
            }
        } else if is_break && !self.allows(Mode::BREAKABLE) {
            return fail(keyword.span(), "Illegal break statement");
        } else if !is_break && !self.allows(Mode::IN_LOOP) {
            return fail(keyword.span(), "Illegal continue statement: no surrounding iteration statement");
        }
        self.semicolon()?;
        Ok(if is_break { StmtKind::Break(label) } else { StmtKind::Continue(label) })
    }

    fn return_statement(&mut self) -> Parse<StmtKind<'a>> {
        if !self.allows(Mode::RETURN) {
            return self.fail_here("Illegal return statement");
        }
        self.advance();
        let value = if self.at_statement_end() { None } else { Some(self.expression(In::Allowed)?) };
        self.semicolon()?;
        Ok(StmtKind::Return(value))
    }

    fn throw_statement(&mut self) -> Parse<StmtKind<'a>> {
        let keyword = self.token();
        self.advance();
        if self.token().newline_before {
            return fail(keyword.span(), "Illegal newline after throw");
        }
        let value = self.expression(In::Allowed)?;
        self.semicolon()?;
        Ok(StmtKind::Throw(value))
    }

    fn try_statement(&mut self) -> Parse<StmtKind<'a>> {
        self.advance();
        let block = self.block()?;
        let handler = if self.eat(T::Catch) { Some(self.catch_clause()?) } else { None };
        let finalizer = if self.eat(T::Finally) { Some(self.block()?) } else { None };
        if handler.is_none() && finalizer.is_none() {
            return self.fail_here("Missing catch or finally after try");
        }
        Ok(StmtKind::Try(self.alloc(Try { block, handler, finalizer })))
    }

    fn catch_clause(&mut self) -> Parse<Catch<'a>> {
        let scope = self.open_scope(ScopeKind::Catch);
        let marks = self.scopes.marks();
        let mut parameter = None;
        if self.eat(T::LParen) {
            let binder = if self.at(T::Identifier) { Binder::CatchName } else { Binder::CatchPattern };
            parameter = Some(self.binding_pattern(binder)?);
            let end = self.lexer.previous_end;
            self.scopes.initialized_since(marks, end);
            self.expect(T::RParen)?;
        }
        let body = self.block()?;
        self.scopes.close();
        Ok(Catch { scope, parameter, body })
    }

    fn with_statement(&mut self) -> Parse<StmtKind<'a>> {
        if self.is_strict() {
            return self.fail_here("Strict mode code may not include a with statement");
        }
        let object = self.condition(T::With)?;
        let scope = self.open_scope(ScopeKind::With);
        self.scopes.declare_synthetic(Name::WITH_OBJECT, VariableKind::WithObject);
        let body = self.statement(Place::Body)?;
        self.scopes.close();
        Ok(StmtKind::With { object, scope, body })
    }
}
