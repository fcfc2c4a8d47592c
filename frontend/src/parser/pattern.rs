//! Patterns: those that declare are parsed as such, and those that assign are converted from expressions.

use super::operator::In;
use super::*;
use crate::VariableKind;
use crate::ast::{ArrayPattern, DeclarationKind, Element, ObjectPattern, Pattern, PatternProperty, Property};

/// What a pattern declares its names as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binder {
    Declaration(DeclarationKind),
    Parameter,
    /// `catch (name)`.
    CatchName,
    CatchPattern,
}

const BAD_TARGET: &str = "Invalid destructuring assignment target";
const REST_NOT_LAST: &str = "Rest element must be last element";

impl<'a> Parser<'a, '_, '_> {
    pub(super) fn declare(&mut self, name: Name, span: Span, binder: Binder) -> Parse<()> {
        let kind = match binder {
            Binder::Declaration(DeclarationKind::Var) => {
                let result = self.scopes.declare_var(name, span.start);
                return self.declared(result).map(drop);
            }
            Binder::Parameter => {
                if !self.scopes.declare_parameter(name, span.start) {
                    self.context.duplicate_parameter.get_or_insert(span);
                }
                return Ok(());
            }
            Binder::Declaration(_) if name == Name::LET => {
                return fail(span, "let is disallowed as a lexically bound name");
            }
            Binder::Declaration(DeclarationKind::Let) | Binder::CatchPattern => VariableKind::Let,
            Binder::Declaration(_) => VariableKind::Const,
            Binder::CatchName => VariableKind::CatchParameter,
        };
        let result = self.scopes.declare_lexical(name, kind, span.start);
        self.declared(result).map(drop)
    }

    /// Declares a name that has been checked, and records the use that initializes it.
    pub(super) fn bind(&mut self, name: Name, span: Span, binder: Binder) -> Parse<Ident> {
        self.declare(name, span, binder)?;
        // Whether a `var` is written, and how often, depends on what follows.
        let access =
            if binder == Binder::Declaration(DeclarationKind::Var) { Access::READ } else { Access::INITIALIZE };
        Ok(self.scopes.record(name, span.start, access))
    }

    #[inline]
    pub(super) fn binding_pattern(&mut self, binder: Binder) -> Parse<Pattern<'a>> {
        match self.kind() {
            T::LBracket => self.nested(|parser| parser.array_binding(binder)),
            T::LBrace => self.nested(|parser| parser.object_binding(binder)),
            _ => {
                let token = self.binding_identifier()?;
                self.bind(token.name, token.span(), binder).map(Pattern::Identifier)
            }
        }
    }

    #[inline]
    pub(super) fn initializer(&mut self, allow_in: In) -> Parse<Option<&'a Expr<'a>>> {
        if self.eat(T::Assign) { self.assignment(allow_in).map(Some) } else { Ok(None) }
    }

    #[inline]
    pub(super) fn binding_element(&mut self, binder: Binder) -> Parse<Element<'a>> {
        Ok(Element { target: self.binding_pattern(binder)?, initializer: self.initializer(In::Allowed)? })
    }

    /// After a rest element.
    fn close_pattern(&mut self, closer: T) -> Parse<()> {
        if self.at(T::Comma) { self.fail_here(REST_NOT_LAST) } else { self.expect(closer) }
    }

    fn array_binding(&mut self, binder: Binder) -> Parse<Pattern<'a>> {
        let start = self.start();
        self.advance();
        let mut elements = self.list();
        let mut rest = None;
        while !self.eat(T::RBracket) {
            if self.eat(T::Ellipsis) {
                rest = Some(self.binding_pattern(binder)?);
                self.close_pattern(T::RBracket)?;
                break;
            }
            elements.push(if self.at(T::Comma) { None } else { Some(self.binding_element(binder)?) });
            if !self.at(T::RBracket) {
                self.expect(T::Comma)?;
            }
        }
        Ok(Pattern::Array(self.alloc(ArrayPattern {
            elements: elements.into_bump_slice(),
            rest,
            span: self.span_from(start),
        })))
    }

    fn object_binding(&mut self, binder: Binder) -> Parse<Pattern<'a>> {
        let start = self.start();
        self.advance();
        let mut properties = self.list();
        let mut rest = None;
        while !self.eat(T::RBrace) {
            if self.eat(T::Ellipsis) {
                let token = self.binding_identifier()?;
                rest = Some(Pattern::Identifier(self.bind(token.name, token.span(), binder)?));
                self.close_pattern(T::RBrace)?;
                break;
            }
            let token = self.token();
            let key = self.property_key(false)?;
            let shorthand = token.kind == T::Identifier && !self.at(T::Colon);
            let value = if shorthand {
                self.check_binding(token.name, token.span())?;
                Element {
                    target: Pattern::Identifier(self.bind(token.name, token.span(), binder)?),
                    initializer: self.initializer(In::Allowed)?,
                }
            } else {
                self.expect(T::Colon)?;
                self.binding_element(binder)?
            };
            properties.push(PatternProperty { key, value, shorthand });
            if !self.at(T::RBrace) {
                self.expect(T::Comma)?;
            }
        }
        let properties = properties.into_bump_slice();
        Ok(Pattern::Object(self.alloc(ObjectPattern { properties, rest, span: self.span_from(start) })))
    }

    #[inline]
    pub(super) fn write_to(&mut self, ident: Ident) -> Parse<()> {
        if ident.name.is_eval_or_arguments() {
            let span = self.name_span(ident.name, ident.start);
            self.check_binding(ident.name, span)?;
        }
        self.scopes.add_access(ident, Access::WRITE);
        Ok(())
    }

    /// Checks a target that cannot be a pattern. With `allow_call`, Annex B leaves `f() = x` to fail at run time.
    #[inline]
    pub(super) fn check_simple_target(&mut self, target: &Expr<'_>, allow_call: bool, message: &str) -> Parse<()> {
        match target.kind {
            ExprKind::Identifier(ident) => self.write_to(ident),
            ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::PrivateMember { .. }
            | ExprKind::SuperMember(_) => Ok(()),
            ExprKind::Call { .. } | ExprKind::EvalCall { .. } if allow_call && !self.is_strict() => Ok(()),
            _ => fail(target.span, message),
        }
    }

    /// Converts what stands left of `=`, `in` or `of`.
    #[inline]
    pub(super) fn assignment_target(&mut self, expr: &'a Expr<'a>, message: &str) -> Parse<Pattern<'a>> {
        self.convert(expr, true, message)
    }

    pub(super) fn nested_target(&mut self, expr: &'a Expr<'a>) -> Parse<Pattern<'a>> {
        self.nested(|parser| parser.convert(expr, false, BAD_TARGET))
    }

    #[inline]
    fn convert(&mut self, expr: &'a Expr<'a>, allow_call: bool, message: &str) -> Parse<Pattern<'a>> {
        match expr.kind {
            ExprKind::Array(elements) if !expr.parenthesized => self.convert_array(elements, expr.span),
            ExprKind::Object(properties) if !expr.parenthesized => self.convert_object(properties, expr.span),
            ExprKind::Identifier(ident) if !expr.parenthesized => {
                self.write_to(ident).map(|()| Pattern::Identifier(ident))
            }
            _ => self.check_simple_target(expr, allow_call, message).map(|()| Pattern::Expr(expr)),
        }
    }

    pub(super) fn convert_element(&mut self, expr: &'a Expr<'a>) -> Parse<Element<'a>> {
        match expr.kind {
            ExprKind::Assign { target, value } if !expr.parenthesized => {
                if let Pattern::Expr(target) = target {
                    self.check_simple_target(target, false, BAD_TARGET)?;
                }
                Ok(Element { target, initializer: Some(value) })
            }
            _ => Ok(Element { target: self.nested_target(expr)?, initializer: None }),
        }
    }

    /// The tree does not show a trailing comma, so look for one in the text.
    fn convert_rest(&mut self, argument: &'a Expr<'a>) -> Parse<Option<Pattern<'a>>> {
        let rest = self.nested_target(argument)?;
        let mut next = self.lexer.token_after(argument.span.end);
        while next.kind == T::RParen {
            next = self.lexer.token_after(next.end);
        }
        if next.kind == T::Comma { fail(argument.span, REST_NOT_LAST) } else { Ok(Some(rest)) }
    }

    fn convert_array(&mut self, items: &'a [&'a Expr<'a>], span: Span) -> Parse<Pattern<'a>> {
        let mut elements = self.list();
        let mut rest = None;
        for item in items {
            match item.kind {
                ExprKind::Hole => elements.push(None),
                ExprKind::Spread(argument) => rest = self.convert_rest(argument)?,
                _ => elements.push(Some(self.convert_element(item)?)),
            }
        }
        Ok(Pattern::Array(self.alloc(ArrayPattern { elements: elements.into_bump_slice(), rest, span })))
    }

    fn convert_object(&mut self, items: &'a [Property<'a>], span: Span) -> Parse<Pattern<'a>> {
        let mut properties = self.list();
        let mut rest = None;
        for &item in items {
            let (key, value, shorthand) = match item {
                Property::Value { key, value, shorthand } => (key, value, shorthand),
                Property::Prototype { key, value } => (key, value, false),
                Property::Method { function, .. } => {
                    return fail(self.functions[function.0 as usize].data.span, BAD_TARGET);
                }
                Property::Spread(Expr { kind: ExprKind::Array(_) | ExprKind::Object(_), span, .. }) => {
                    return fail(*span, "`...` must be followed by an assignable reference in assignment contexts");
                }
                Property::Spread(argument) => {
                    rest = self.convert_rest(argument)?;
                    continue;
                }
            };
            properties.push(PatternProperty { key, value: self.convert_element(value)?, shorthand });
        }
        Ok(Pattern::Object(self.alloc(ObjectPattern { properties: properties.into_bump_slice(), rest, span })))
    }

    /// Calls `visit` on each name that `pattern` binds, and fails if it has any other target.
    pub(super) fn for_each_name(
        &mut self,
        pattern: Pattern<'_>,
        visit: &impl Fn(&mut Self, Ident) -> Parse<()>,
    ) -> Parse<()> {
        let mut descend = |inner| self.nested(|parser| parser.for_each_name(inner, visit));
        match pattern {
            Pattern::Identifier(ident) => visit(self, ident),
            Pattern::Expr(expr) => fail(expr.span, BAD_TARGET),
            Pattern::Array(array) => array
                .elements
                .iter()
                .flatten()
                .map(|element| element.target)
                .chain(array.rest)
                .try_for_each(&mut descend),
            Pattern::Object(object) => object
                .properties
                .iter()
                .map(|property| property.value.target)
                .chain(object.rest)
                .try_for_each(&mut descend),
        }
    }
}
