//! Literals, from numbers to objects.

use super::function::Header;
use super::operator::In;
use super::*;
use crate::ast::{MethodKind, Pattern, Property, PropertyKey, RegExp, Template, TemplateString};
use crate::lexer::literal::{Escapes, copy_text, digits_and_radix, number_value};
use crate::{FunctionFlags, FunctionKind, Text, VariableKind};

/// What comes before the `(`, `:` or `=` of a member of an object or a class.
pub(super) struct MemberHead<'a> {
    pub start: u32,
    pub key: PropertyKey<'a>,
    pub key_token: Token,
    pub kind: MethodKind,
    /// `ASYNC` and `GENERATOR`.
    pub flags: FunctionFlags,
}

impl MemberHead<'_> {
    pub fn has_modifiers(&self) -> bool {
        self.kind != MethodKind::Method || !self.flags.is_empty()
    }

    pub fn header(&self) -> Header {
        let kind = match self.kind {
            MethodKind::Method => FunctionKind::Method,
            MethodKind::Getter => FunctionKind::Getter,
            MethodKind::Setter => FunctionKind::Setter,
        };
        Header { kind, flags: self.flags, name: None, start: self.start }
    }
}

pub(super) fn starts_key(token: T) -> bool {
    token.is_identifier_name() || matches!(token, T::String | T::Number | T::BigInt | T::LBracket | T::PrivateName)
}

impl<'a> Parser<'a, '_, '_> {
    #[inline]
    pub(super) fn number(&mut self) -> Parse<f64> {
        let literal = &self.lexer.source.bytes()[self.token().span().range()];
        if self.is_strict() && matches!(literal, [b'0', b'0'..=b'9', ..]) {
            return self.fail_here(match digits_and_radix(literal).1 {
                8 => "Octal literals are not allowed in strict mode.",
                _ => "Decimals with leading zeros are not allowed in strict mode.",
            });
        }
        self.advance();
        Ok(if self.keeps_tree { number_value(literal) } else { 0.0 })
    }

    pub(super) fn bigint(&mut self) -> (&'a str, u32) {
        let token = self.token();
        let (digits, radix) =
            digits_and_radix(&self.lexer.source.bytes()[token.start as usize..token.end as usize - 1]);
        self.advance();
        (self.arena.alloc_str(&digits.collect::<String>()), radix)
    }

    /// The value of the text in `span`, which is only checked unless `wanted`.
    #[inline]
    fn decode(&mut self, span: Span, escapes: Escapes, wanted: bool) -> Result<Text<'a>, Error> {
        let arena = self.arena;
        let text = match self.token().escaped {
            true => Text::Utf16(self.lexer.decode(span, escapes)?),
            false if wanted => self.lexer.source.slice(span),
            false => Text::EMPTY,
        };
        Ok(if wanted { copy_text(arena, text) } else { Text::EMPTY })
    }

    pub(super) fn string(&mut self, wanted: bool) -> Parse<Text<'a>> {
        let token = self.token();
        let escapes = if self.is_strict() { Escapes::StrictString } else { Escapes::SloppyString };
        let text = self.decode(Span::new(token.start + 1, token.end - 1), escapes, wanted)?;
        self.advance();
        Ok(text)
    }

    pub(super) fn template(&mut self, tagged: bool) -> Parse<&'a Template<'a>> {
        let mut strings = self.list();
        let mut expressions = self.list();
        loop {
            let token = self.token();
            let wanted = self.keeps_tree;
            let is_last = token.kind == T::TemplateEnd;
            let span = Span::new(token.start + 1, token.end - if is_last { 1 } else { 2 });
            let cooked = match self.decode(span, Escapes::Template, wanted) {
                Err(_) if tagged => None,
                cooked => Some(cooked?),
            };
            strings.push(TemplateString { cooked, raw: self.decode(span, Escapes::RawTemplate, wanted)? });
            self.advance();
            if is_last {
                return Ok(self.alloc(Template {
                    strings: strings.into_bump_slice(),
                    expressions: expressions.into_bump_slice(),
                }));
            }
            expressions.push(self.expression(In::Allowed)?);
            if !self.at(T::RBrace) {
                return self.fail_here("Missing } in template expression");
            }
            self.lexer.rescan_template();
            if self.at(T::Error) {
                return self.unexpected();
            }
        }
    }

    pub(super) fn regexp(&mut self) -> Parse<&'a Expr<'a>> {
        let flags_start = self.lexer.rescan_regexp()?;
        let span = self.token().span();
        let source = self.lexer.source;
        let pattern = source.slice(Span::new(span.start + 1, flags_start - 1));
        let flags = source.slice(Span::new(flags_start, span.end));
        self.regexps.push(span.start);
        if let Some(validate) = self.options.validate_regexp {
            validate(&pattern.to_utf16(), &flags.to_utf16()).or_else(|message| fail(span, message))?;
        }
        self.advance();
        let regexp =
            self.alloc(RegExp { pattern: copy_text(self.arena, pattern), flags: copy_text(self.arena, flags) });
        Ok(self.expr(span.start, ExprKind::RegExp(regexp)))
    }

    pub(super) fn array_literal(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.advance();
        let mut elements = self.list();
        while !self.eat(T::RBracket) {
            if self.at(T::Comma) {
                let span = Span::new(self.start(), self.start());
                elements.push(self.alloc(Expr { kind: ExprKind::Hole, span, parenthesized: false }));
            } else {
                elements.push(self.spread_or_pattern()?);
            }
            if !self.at(T::RBracket) {
                self.expect(T::Comma)?;
            }
        }
        Ok(self.expr(start, ExprKind::Array(elements.into_bump_slice())))
    }

    pub(super) fn object_literal(&mut self) -> Parse<&'a Expr<'a>> {
        let start = self.start();
        self.advance();
        let mut properties = self.list();
        let mut has_prototype = false;
        while !self.eat(T::RBrace) {
            properties.push(self.property(&mut has_prototype)?);
            if !self.at(T::RBrace) {
                self.expect(T::Comma)?;
            }
        }
        Ok(self.expr(start, ExprKind::Object(properties.into_bump_slice())))
    }

    fn property(&mut self, has_prototype: &mut bool) -> Parse<Property<'a>> {
        if self.eat(T::Ellipsis) {
            return Ok(Property::Spread(self.assignment(In::Allowed)?));
        }
        let head = self.member_head(false)?;
        let MemberHead { key, key_token: token, .. } = head;
        if head.has_modifiers() || self.at(T::LParen) {
            return self.object_method(&head);
        }
        if self.eat(T::Colon) {
            let is_prototype = self.key_is(key, Name::PROTO);
            if is_prototype && std::mem::replace(has_prototype, true) {
                self.only_in_pattern
                    .push((token.span(), "Duplicate __proto__ fields are not allowed in object literals"));
            }
            let value = self.assignment_or_pattern(In::Allowed)?;
            return Ok(if is_prototype {
                Property::Prototype { key, value }
            } else {
                Property::Value { key, value, shorthand: false }
            });
        }
        if token.kind != T::Identifier {
            return self.unexpected();
        }
        let ident = self.reference(token)?;
        let mut value = self.expr(token.start, ExprKind::Identifier(ident));
        if self.at(T::Assign) {
            let span = self.token().span();
            self.only_in_pattern.push((span, "Invalid shorthand property initializer"));
            self.write_to(ident)?;
            self.advance();
            let initializer = self.assignment(In::Allowed)?;
            value = self.expr(token.start, ExprKind::Assign { target: Pattern::Identifier(ident), value: initializer });
        }
        Ok(Property::Value { key, value, shorthand: true })
    }

    fn object_method(&mut self, head: &MemberHead<'a>) -> Parse<Property<'a>> {
        let data = self.inner_function(head.header())?;
        let home_scope = data.flags.contains(FunctionFlags::USES_HOME).then(|| self.open_scope(ScopeKind::Home));
        let function = self.add_function(data);
        if home_scope.is_some() {
            self.scopes.declare_synthetic(Name::HOME, VariableKind::Synthetic);
            self.scopes.close();
        }
        Ok(Property::Method { kind: head.kind, key: head.key, function, home_scope })
    }

    /// Whether `key` is spelled as `name`, in quotes or not.
    #[inline]
    pub(super) fn key_is(&self, key: PropertyKey<'_>, name: Name) -> bool {
        match key {
            PropertyKey::Name(key) => key == name,
            PropertyKey::String(text) => text == self.text(name),
            _ => false,
        }
    }

    #[inline]
    pub(super) fn member_head(&mut self, in_class: bool) -> Parse<MemberHead<'a>> {
        let first = self.token();
        let mut kind = MethodKind::Method;
        let mut flags = FunctionFlags::empty();
        if first.is(Name::ASYNC) {
            let next = self.peek();
            if !next.newline_before && (next.kind == T::Star || starts_key(next.kind)) {
                flags |= FunctionFlags::ASYNC;
                self.advance();
            }
        } else if (first.is(Name::GET) || first.is(Name::SET)) && starts_key(self.peek().kind) {
            kind = if first.name == Name::GET { MethodKind::Getter } else { MethodKind::Setter };
            self.advance();
        }
        if self.eat(T::Star) {
            flags |= FunctionFlags::GENERATOR;
        }
        let key_token = self.token();
        Ok(MemberHead { start: first.start, key: self.property_key(in_class)?, key_token, kind, flags })
    }

    #[inline]
    pub(super) fn property_key(&mut self, in_class: bool) -> Parse<PropertyKey<'a>> {
        Ok(match self.kind() {
            T::String => PropertyKey::String(self.string(true)?),
            T::Number => PropertyKey::Number(self.number()?),
            T::BigInt => {
                let (digits, radix) = self.bigint();
                PropertyKey::BigInt { digits, radix }
            }
            T::LBracket => {
                self.advance();
                let key = self.assignment(In::Allowed)?;
                self.expect(T::RBracket)?;
                PropertyKey::Computed(key)
            }
            T::PrivateName if in_class => PropertyKey::Private(self.private_reference()),
            _ => PropertyKey::Name(self.identifier_name()?),
        })
    }
}
