//! Classes, and the synthetic functions that initialize their fields.
//!
//! Each field value and static block is pre-parsed as a function of its own. The class then lists them in one
//! initializer for instances and one for the class, and a later parse of an initializer visits each in turn.

use super::function::{Header, Parameters};
use super::literal::{MemberHead, starts_key};
use super::operator::In;
use super::pattern::Binder;
use super::*;
use crate::ast::{Class, ClassMember, DeclarationKind, MethodKind, PropertyKey, Stmt, StmtKind, Stmts};
use crate::function::{Form, SavedMember};
use crate::{FunctionFlags, FunctionKind, Text, VariableKind};

/// What the members so far add to the instances, or to the class itself.
#[derive(Default)]
struct Side {
    steps: Vec<SavedMember>,
    has_brand: bool,
}

#[derive(Default)]
struct Body {
    is_derived: bool,
    constructor: Option<FunctionId>,
    /// Indexed by whether static.
    sides: [Side; 2],
    computed_keys: u32,
}

fn static_flag(is_static: bool) -> FunctionFlags {
    if is_static { FunctionFlags::STATIC } else { FunctionFlags::empty() }
}

fn brand_name(is_static: bool) -> Name {
    if is_static { Name::STATIC_BRAND } else { Name::BRAND }
}

impl<'a, 's> Parser<'a, '_, 's> {
    pub(super) fn class_expression(&mut self) -> Parse<&'a Expr<'a>> {
        let class = self.nested(|parser| parser.class(false))?;
        Ok(self.expr(class.span.start, ExprKind::Class(class)))
    }

    /// Only after `export default` may the name be left out.
    pub(super) fn class_declaration(&mut self, is_default: bool) -> Parse<StmtKind<'a>> {
        let class = self.class(!is_default)?;
        let (name, start) =
            class.name.map_or((Name::DEFAULT_EXPORT, class.span.start), |ident| (ident.name, ident.start));
        let marks = self.scopes.marks();
        let span = self.name_span(name, start);
        let binding = self.bind(name, span, Binder::Declaration(DeclarationKind::Let))?;
        self.scopes.initialized_since(marks, class.span.end);
        Ok(StmtKind::Class { binding, class })
    }

    fn class(&mut self, needs_name: bool) -> Parse<&'a Class<'a>> {
        let start = self.start();
        let outer_mode = self.context.mode;
        self.context.mode.insert(Mode::STRICT);
        self.advance();
        let scope = self.open_scope(ScopeKind::Class);
        let mut name = None;
        if needs_name || !matches!(self.kind(), T::LBrace | T::Extends) {
            let token = self.binding_identifier()?;
            name = Some(self.bind(token.name, token.span(), Binder::Declaration(DeclarationKind::Const))?);
        }
        let heritage = if self.eat(T::Extends) { Some(self.left_hand_side()?) } else { None };
        self.not_a_pattern(start)?;
        self.expect(T::LBrace)?;

        let body_scope = self.open_scope(ScopeKind::ClassBody);
        let mut body = Body { is_derived: heritage.is_some(), ..Body::default() };
        let mut members = self.list();
        while !self.eat(T::RBrace) {
            if !self.eat(T::Semicolon) {
                members.push(self.class_member(&mut body)?);
            }
        }
        let span = self.span_from(start);
        let constructor = self.finish_constructor(&body, name, span);
        let [instance, statics] = body.sides;
        let instance_initializer = self.class_initializer(instance, false, span);
        let static_initializer = self.class_initializer(statics, true, span);
        self.scopes.close();
        self.scopes.close();
        self.context.mode = outer_mode;
        let members = members.into_bump_slice();
        Ok(self.alloc(Class {
            name,
            scope,
            heritage,
            body_scope,
            constructor,
            members,
            instance_initializer,
            static_initializer,
            span,
        }))
    }

    fn finish_constructor(&mut self, body: &Body, name: Option<Ident>, span: Span) -> FunctionId {
        let constructor = body.constructor.unwrap_or_else(|| {
            let flags = FunctionFlags::DEFAULT_CONSTRUCTOR;
            self.add_function(FunctionData::synthetic(constructor_kind(body), flags, span, Form::DefaultConstructor))
        });
        let facts =
            ClassFacts { name: name.map(|ident| ident.name), span, field_count: body.sides[0].steps.len() as u32 };
        self.functions[constructor.0 as usize].class = Some(facts);
        constructor
    }

    fn class_initializer(
        &mut self,
        Side { mut steps, has_brand }: Side,
        is_static: bool,
        span: Span,
    ) -> Option<FunctionId> {
        if has_brand {
            steps.insert(0, SavedMember::Brand(brand_name(is_static)));
        }
        if steps.is_empty() {
            return None;
        }
        if !is_static {
            self.scopes.declare_synthetic(Name::INITIALIZER, VariableKind::Synthetic);
        }
        let mut flags = static_flag(is_static);
        for step in &steps {
            if let SavedMember::Field { value: Some(data), .. } | SavedMember::StaticBlock(data) = step {
                flags |= data.flags;
                self.scopes.record_free_names(&data.free);
            }
        }
        Some(self.add_function(FunctionData::synthetic(
            FunctionKind::ClassInitializer,
            flags,
            span,
            Form::Members(steps.into()),
        )))
    }

    fn declare_home(&mut self, member: &FunctionData) {
        if member.flags.contains(FunctionFlags::USES_HOME) {
            let name = if member.flags.contains(FunctionFlags::STATIC) { Name::STATIC_HOME } else { Name::HOME };
            self.scopes.declare_synthetic(name, VariableKind::Synthetic);
        }
    }

    fn class_member(&mut self, body: &mut Body) -> Parse<ClassMember<'a>> {
        let is_static = self.token().is(Name::STATIC) && {
            let next = self.peek().kind;
            starts_key(next) || matches!(next, T::Star | T::LBrace)
        };
        if is_static {
            self.advance();
            if self.at(T::LBrace) {
                let block = self.member_code(FunctionKind::StaticBlock, true)?;
                body.sides[1].steps.push(SavedMember::StaticBlock(block));
                return Ok(ClassMember::StaticBlock);
            }
        }
        let head = self.member_head(true)?;
        if is_static && self.key_is(head.key, Name::PROTOTYPE) {
            return fail(head.key_token.span(), "Classes may not have a static property named 'prototype'");
        }
        if head.has_modifiers() || self.at(T::LParen) {
            self.class_method(body, &head, is_static)
        } else {
            self.class_field(body, &head, is_static)
        }
    }

    fn declare_private(&mut self, head: &MemberHead<'_>, kind: VariableKind) -> Parse<()> {
        let Token { name, start, .. } = head.key_token;
        if name == Name::PRIVATE_CONSTRUCTOR {
            return fail(head.key_token.span(), "Classes may not have a field named '#constructor'");
        }
        let result = self.scopes.declare_private(name, kind, start);
        self.declared(result)
    }

    fn class_method(&mut self, body: &mut Body, head: &MemberHead<'a>, is_static: bool) -> Parse<ClassMember<'a>> {
        let MemberHead { key, kind, .. } = *head;
        let mut header = head.header();
        header.flags |= static_flag(is_static);
        let is_constructor = !is_static && self.key_is(key, Name::CONSTRUCTOR);
        if is_constructor {
            let problem = match head.flags {
                _ if kind != MethodKind::Method => Some("Class constructor may not be an accessor"),
                flags if flags.contains(FunctionFlags::ASYNC) => Some("Class constructor may not be an async method"),
                flags if flags.contains(FunctionFlags::GENERATOR) => Some("Class constructor may not be a generator"),
                _ => body.constructor.map(|_| "A class may only have one constructor"),
            };
            problem.map_or(Ok(()), |message| fail(head.key_token.span(), message))?;
            header.kind = constructor_kind(body);
        }
        if let PropertyKey::Private(_) = key {
            let variable = match kind {
                MethodKind::Method => VariableKind::PrivateMethod { is_static },
                _ => VariableKind::PrivateAccessor {
                    is_static,
                    getter: kind == MethodKind::Getter,
                    setter: kind == MethodKind::Setter,
                },
            };
            self.declare_private(head, variable)?;
            self.scopes.declare_synthetic(brand_name(is_static), VariableKind::Synthetic);
            body.sides[usize::from(is_static)].has_brand = true;
        }
        let data = self.inner_function(header)?;
        self.declare_home(&data);
        let function = self.add_function(data);
        if is_constructor {
            body.constructor = Some(function);
            return Ok(ClassMember::Constructor { key });
        }
        Ok(ClassMember::Method { kind, key, is_static, function })
    }

    fn class_field(&mut self, body: &mut Body, head: &MemberHead<'a>, is_static: bool) -> Parse<ClassMember<'a>> {
        let key_start = head.key_token.start;
        let mut key_variable = None;
        match head.key {
            PropertyKey::Private(_) => self.declare_private(head, VariableKind::PrivateField)?,
            PropertyKey::Computed(_) => {
                let name = self.lexer.intern(Text::Latin1(format!(".key{}", body.computed_keys).as_bytes()));
                body.computed_keys += 1;
                self.scopes.declare_synthetic(name, VariableKind::Synthetic);
                key_variable = Some(self.synthetic(name, key_start));
            }
            key if self.key_is(key, Name::CONSTRUCTOR) => {
                return fail(head.key_token.span(), "Classes may not have a field named 'constructor'");
            }
            _ => {}
        }
        let value =
            if self.eat(T::Assign) { Some(self.member_code(FunctionKind::ClassInitializer, is_static)?) } else { None };
        self.semicolon()?;
        let step = SavedMember::Field { key_start, key_variable: key_variable.map(|ident| ident.name), value };
        body.sides[usize::from(is_static)].steps.push(step);
        Ok(ClassMember::Field { key: head.key, is_static, key_variable })
    }

    /// The value of a field, or a static block.
    fn member_code(&mut self, kind: FunctionKind, is_static: bool) -> Parse<Arc<FunctionData>> {
        let header = Header { kind, flags: static_flag(is_static), name: None, start: self.start() };
        let none = Parameters::default();
        let data = match self.skip_saved() {
            Some(data) => data,
            None if kind == FunctionKind::StaticBlock => {
                self.preparse(header, Form::StaticBlock, self.heights(), |parser| {
                    parser.braced_body(none).map(|_| none.signature())
                })?
            }
            None => self.preparse(header, Form::FieldValue, self.heights(), |parser| {
                parser.assignment(In::Allowed).map(|_| none.signature())
            })?,
        };
        self.declare_home(&data);
        Ok(data)
    }

    /// The body of a class's initializer.
    pub(super) fn initializer_body(&mut self, members: &'s [SavedMember], class: Span) -> Parse<Stmts<'a>> {
        let mut body = self.list();
        for member in members {
            let this = self.synthetic(Name::THIS, class.start);
            let (kind, span) = match *member {
                SavedMember::Brand(name) => {
                    (StmtKind::AddBrand { this, brand: self.synthetic(name, class.start) }, class)
                }
                SavedMember::StaticBlock(ref data) => {
                    (StmtKind::StaticBlock { this, function: self.add_function(data.clone()) }, data.span)
                }
                SavedMember::Field { key_start, key_variable, ref value } => {
                    self.lexer.seek(key_start);
                    let span = self.token().span();
                    let key = match key_variable {
                        Some(name) => {
                            let kind = ExprKind::Identifier(self.synthetic(name, key_start));
                            PropertyKey::Computed(self.alloc(Expr { kind, span, parenthesized: false }))
                        }
                        None => self.property_key(true)?,
                    };
                    let end = value.as_ref().map_or(span.end, |data| data.span.end);
                    let value = value.as_ref().map(|data| self.field_value(data)).transpose()?;
                    (StmtKind::DefineField { this, key: self.alloc(key), value }, Span::new(key_start, end))
                }
            };
            body.push(self.alloc(Stmt { kind, span }));
        }
        Ok(body.into_bump_slice())
    }

    fn field_value(&mut self, data: &'s FunctionData) -> Parse<&'a Expr<'a>> {
        self.saved = &data.inner;
        self.lexer.seek(data.span.start);
        self.assignment(In::Allowed)
    }
}

fn constructor_kind(body: &Body) -> FunctionKind {
    if body.is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor }
}
