//! Primary expressions, member accesses and calls.

use super::operator::In;
use super::*;
use crate::ast::{Exprs, PropertyKey, SuperCall, SuperMember};

/// A list in parentheses that may turn out to be the parameters of an arrow function.
pub(super) struct Cover<'a> {
    /// Any may be a `Spread`.
    pub items: Exprs<'a>,
    pub trailing_comma: Option<Span>,
}

impl<'a> Parser<'a, '_, '_> {
    #[inline]
    pub(super) fn left_hand_side(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let head = self.primary(true)?;
        self.suffixes(start, head, true)
    }

    /// `calls` is false after `new`, which takes the first list of arguments for itself.
    fn primary(&mut self, calls: bool) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let kind = match self.kind() {
            T::Identifier | T::LParen => return self.primary_or_arrow(None),
            T::Number => ExprKind::Number(self.number()?),
            T::String => ExprKind::String(self.string(self.keeps_tree)?),
            T::BigInt => {
                let (digits, radix) = self.bigint();
                ExprKind::BigInt { digits, radix }
            }
            T::This => {
                self.advance();
                ExprKind::This(self.synthetic(Name::THIS, start))
            }
            kind @ (T::Null | T::True | T::False) => {
                self.advance();
                if kind == T::Null { ExprKind::Null } else { ExprKind::Boolean(kind == T::True) }
            }
            T::LBracket => return self.array_literal(),
            T::LBrace => return self.object_literal(),
            T::Function => return self.function_expression(start, false),
            T::Class => return self.class_expression(),
            T::New => return self.new_expression(),
            T::Super => return self.super_expression(calls),
            T::Import => return self.import_expression(calls),
            T::Slash | T::SlashAssign => return self.regexp(),
            T::TemplatePart | T::TemplateEnd => ExprKind::Template(self.template(false)?),
            T::Percent if self.options.allow_natives => return self.native_call(),
            _ => return self.unexpected(),
        };
        Ok(self.expr(start, kind))
    }

    /// At an identifier or `(`. With `arrow`, an arrow function may start here, and that is how its body treats `in`.
    #[inline(always)]
    pub(super) fn primary_or_arrow(&mut self, arrow: Option<In>) -> Parse<&'a Expr<'a>> {
        let token = self.token();
        if token.kind == T::LParen {
            return self.parenthesized(arrow);
        }
        self.advance();
        if token.is(Name::ASYNC) && !self.token().newline_before {
            return self.after_async(token, arrow);
        }
        self.identifier_or_arrow(token, arrow)
    }

    #[inline(always)]
    fn identifier_or_arrow(&mut self, token: Token, arrow: Option<In>) -> Parse<&'a Expr<'a>> {
        if let Some(allow_in) = arrow.filter(|_| self.at(T::Arrow)) {
            return self.single_parameter_arrow(token.start, token, false, allow_in);
        }
        let ident = self.reference(token)?;
        Ok(self.expr(token.start, ExprKind::Identifier(ident)))
    }

    fn after_async(&mut self, word: Token, arrow: Option<In>) -> Parse<&'a Expr<'a>> {
        match (self.kind(), arrow) {
            (T::Function, _) => self.function_expression(word.start, true),
            (T::Identifier, Some(allow_in)) if self.peek().kind == T::Arrow => {
                let parameter = self.token();
                self.advance();
                self.single_parameter_arrow(word.start, parameter, true, allow_in)
            }
            (T::LParen, Some(allow_in)) => {
                let arrow_start = self.arrow_start(word.start, true);
                let callee = self.identifier_or_arrow(word, None)?;
                let cover = self.cover(true)?;
                if self.at(T::Arrow) {
                    return self.cover_arrow(arrow_start, cover, allow_in);
                }
                self.not_a_pattern(word.start)?;
                Ok(self.expr(word.start, ExprKind::Call { callee, arguments: cover.items, optional: false }))
            }
            _ => self.identifier_or_arrow(word, arrow),
        }
    }

    fn cover(&mut self, is_call: bool) -> Parse<Cover<'a>> {
        self.advance();
        let mut items = self.list();
        let mut trailing_comma = None;
        while !self.at(T::RParen) {
            items.push(self.spread_or_pattern()?);
            trailing_comma = Some(self.token().span()).filter(|_| self.at(T::Comma));
            if !self.eat(T::Comma) {
                break;
            }
        }
        self.close_list(is_call)?;
        Ok(Cover { items: items.into_bump_slice(), trailing_comma })
    }

    #[inline]
    fn close_list(&mut self, is_call: bool) -> Parse<()> {
        if is_call && !self.at(T::RParen) {
            return self.fail_here("missing ) after argument list");
        }
        self.expect(T::RParen)
    }

    #[inline]
    pub(super) fn spread_or_pattern(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        if !self.eat(T::Ellipsis) {
            return self.assignment_or_pattern(In::Allowed);
        }
        let argument = self.assignment_or_pattern(In::Allowed)?;
        Ok(self.expr(start, ExprKind::Spread(argument)))
    }

    fn parenthesized(&mut self, arrow: Option<In>) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        let arrow_start = self.arrow_start(start, false);
        let cover = self.cover(false)?;
        if let Some(allow_in) = arrow.filter(|_| self.at(T::Arrow)) {
            return self.cover_arrow(arrow_start, cover, allow_in);
        }
        if self.at(T::Arrow) {
            return fail(self.span_from(start), "Malformed arrow function parameter list");
        }
        self.not_a_pattern(start)?;
        if let Some(spread) = cover.items.iter().find(|item| matches!(item.kind, ExprKind::Spread(_))) {
            return fail(Span::new(spread.span.start, spread.span.start + 3), "Unexpected token '...'");
        }
        let end = self.lexer.previous_end;
        let inner = match (cover.items, cover.trailing_comma) {
            ([], _) | (_, Some(_)) => return fail(Span::new(end - 1, end), "Unexpected token ')'"),
            ([only], _) => Expr { parenthesized: true, ..**only },
            ([first, .., last], _) => {
                let span = Span::new(first.span.start, last.span.end);
                Expr { kind: ExprKind::Sequence(cover.items), span, parenthesized: true }
            }
        };
        Ok(self.alloc(inner))
    }

    pub(super) fn arguments(&mut self) -> Parse<Exprs<'a>> {
        let start = self.start();
        let arguments = self.cover(true)?.items;
        self.not_a_pattern(start)?;
        Ok(arguments)
    }

    /// Applies to `expr` the accesses, calls and templates that follow it.
    #[inline(always)]
    pub(super) fn suffixes(&mut self, start: u32, expr: &'a Expr<'a>, calls: bool) -> Parse<&'a Expr<'a>> {
        match self.kind() {
            T::Dot | T::LBracket | T::LParen | T::QuestionDot | T::TemplatePart | T::TemplateEnd => {
                self.suffix_chain(start, expr, calls)
            }
            _ => Ok(expr),
        }
    }

    fn suffix_chain(&mut self, start: u32, mut expr: &'a Expr<'a>, calls: bool) -> Parse<&'a Expr<'a>> {
        let mut in_chain = false;
        loop {
            let optional = self.at(T::QuestionDot);
            if optional {
                if !calls {
                    return self.fail_here("Invalid optional chain from new expression");
                }
                in_chain = true;
                self.advance();
            }
            let kind = match self.kind() {
                T::LParen if calls => self.call(expr, optional)?,
                T::LBracket => ExprKind::Index { object: expr, index: self.index()?, optional },
                T::TemplatePart | T::TemplateEnd if in_chain => {
                    return self.fail_here("Invalid tagged template on optional chain");
                }
                T::TemplatePart | T::TemplateEnd => {
                    self.lexer.source.note_tagged_template();
                    ExprKind::TaggedTemplate { tag: expr, template: self.template(true)? }
                }
                _ if !optional && !self.eat_dot() => break,
                _ if self.at(T::PrivateName) => {
                    ExprKind::PrivateMember { object: expr, name: self.private_reference(), optional }
                }
                _ => ExprKind::Member { object: expr, name: self.identifier_name()?, optional },
            };
            expr = self.expr(start, kind);
        }
        Ok(if in_chain { self.expr(start, ExprKind::Chain(expr)) } else { expr })
    }

    #[inline(always)]
    fn eat_dot(&mut self) -> bool {
        let found = self.at(T::Dot);
        if found {
            let wants_name = self.keeps_tree;
            self.lexer.advance_to_member(wants_name);
        }
        found
    }

    fn index(&mut self) -> Parse<&'a Expr<'a>> {
        self.advance();
        let index = self.expression(In::Allowed)?;
        self.expect(T::RBracket)?;
        Ok(index)
    }

    #[inline(always)]
    pub(super) fn identifier_name(&mut self) -> Parse<Name> {
        let token = self.token();
        if !token.kind.is_identifier_name() {
            return self.unexpected();
        }
        self.advance();
        Ok(token.name)
    }

    #[inline]
    fn call(&mut self, callee: &'a Expr<'a>, optional: bool) -> Parse<ExprKind<'a>> {
        let arguments = self.arguments()?;
        if optional || !matches!(callee.kind, ExprKind::Identifier(Ident { name: Name::EVAL, .. })) {
            return Ok(ExprKind::Call { callee, arguments, optional });
        }
        // The code may use any of these, which exist only if something uses them.
        for name in
            [Name::DIRECT_EVAL, Name::THIS, Name::NEW_TARGET, Name::ACTIVE_FUNCTION, Name::SUPER, Name::ARGUMENTS]
        {
            self.synthetic(name, callee.span.start);
        }
        Ok(ExprKind::EvalCall { callee, arguments, scope: self.scopes.current })
    }

    fn new_expression(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.advance();
        if self.eat(T::Dot) {
            self.expect_word(Name::TARGET)?;
            if !self.allows(Mode::NEW_TARGET) {
                return fail(self.span_from(start), "new.target expression is not allowed here");
            }
            let new_target = self.synthetic(Name::NEW_TARGET, start);
            return Ok(self.expr(start, ExprKind::NewTarget(new_target)));
        }
        let callee_start = self.start();
        let head = self.nested(|parser| parser.primary(false))?;
        let callee = self.suffixes(callee_start, head, false)?;
        let arguments = if self.at(T::LParen) { self.arguments()? } else { &[] };
        Ok(self.expr(start, ExprKind::New { callee, arguments }))
    }

    fn super_expression(&mut self, calls: bool) -> Parse<&'a Expr<'a>> {
        let token = self.token();
        let start = token.start;
        self.advance();
        let key = match self.kind() {
            T::LParen if calls && self.allows(Mode::SUPER_CALL) => {
                let arguments = self.arguments()?;
                return Ok(self.super_call(self.span_from(start), arguments, false));
            }
            T::LBracket if self.allows(Mode::SUPER_PROPERTY) => PropertyKey::Computed(self.index()?),
            T::Dot if self.allows(Mode::SUPER_PROPERTY) => {
                self.advance();
                PropertyKey::Name(self.identifier_name()?)
            }
            _ => return fail(token.span(), "'super' keyword unexpected here"),
        };
        let this = self.synthetic(Name::THIS, start);
        let home = self.synthetic(Name::SUPER, start);
        Ok(self.expr(start, ExprKind::SuperMember(self.alloc(SuperMember { this, home, key }))))
    }

    pub(super) fn super_call(&mut self, span: Span, arguments: Exprs<'a>, forwards_arguments: bool) -> &'a Expr<'a> {
        let this = self.scopes.record(Name::THIS, span.start, Access::SYNTHETIC | Access::INITIALIZE);
        let new_target = self.synthetic(Name::NEW_TARGET, span.start);
        let function = self.synthetic(Name::ACTIVE_FUNCTION, span.start);
        self.synthetic(Name::INITIALIZER, span.start);
        let call = self.alloc(SuperCall { this, new_target, function, arguments, forwards_arguments });
        self.alloc(Expr { kind: ExprKind::SuperCall(call), span, parenthesized: false })
    }

    fn import_expression(&mut self, calls: bool) -> Parse<&'a Expr<'a>> {
        let token = self.token();
        self.advance();
        if self.eat(T::Dot) {
            self.expect_word(Name::META)?;
            if !self.is_module {
                return fail(self.span_from(token.start), "Cannot use 'import.meta' outside a module");
            }
            return Ok(self.expr(token.start, ExprKind::ImportMeta));
        }
        if !self.at(T::LParen) && !self.is_module {
            return fail(token.span(), "Cannot use import statement outside a module");
        }
        if !calls {
            return fail(token.span(), "Cannot use new with import");
        }
        self.expect(T::LParen)?;
        let specifier = self.assignment(In::Allowed)?;
        let mut options = None;
        if self.eat(T::Comma) && !self.at(T::RParen) {
            options = Some(self.assignment(In::Allowed)?);
            self.eat(T::Comma);
        }
        self.expect(T::RParen)?;
        Ok(self.expr(token.start, ExprKind::ImportCall { specifier, options }))
    }

    fn native_call(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.advance();
        let name = self.identifier_name()?;
        if !self.at(T::LParen) {
            return self.unexpected();
        }
        let arguments = self.arguments()?;
        if let Some(spread) = arguments.iter().find(|argument| matches!(argument.kind, ExprKind::Spread(_))) {
            return fail(spread.span, "Intrinsic calls do not support spread arguments");
        }
        Ok(self.expr(start, ExprKind::NativeCall { name, arguments }))
    }
}
