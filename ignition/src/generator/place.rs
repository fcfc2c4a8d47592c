//! Places: variables and properties, evaluated as far as the specification's references are, then read or written.

use upshift_frontend::ast::{Expr, ExprKind, Ident, PropertyKey, SuperMember};
use upshift_frontend::{PrivateMember, Text};

use super::Generator;
use super::builder::Argument::{Accumulator, Boolean, Register, String};
use super::builder::{Held, NO_FEEDBACK};
use super::tables::Word;
use super::variable::Binding;
use crate::bytecode::Instr::*;
use crate::bytecode::{GlobalAccess, PropertyAccess, Reg, RuntimeFunction};

#[derive(Clone, Copy)]
pub(super) enum Key<'a> {
    /// Not an array index.
    Named(Word<'a>),
    Computed(Held),
}

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Binding(Binding),
    Property {
        object: Held,
        key: Key<'a>,
        position: u32,
    },
    Private {
        object: Held,
        name: Ident,
    },
    /// The search for the property begins at `start`.
    Super {
        receiver: Reg,
        key: Key<'a>,
        start: Reg,
    },
    /// A call as the target of an assignment. Evaluating it has thrown.
    Invalid,
}

/// `text` as the name of a property site, unless it may be an array index.
pub(super) fn site_name(text: Text<'_>) -> Option<Word<'_>> {
    let starts_with_digit =
        text.units().next().is_some_and(|unit| u8::try_from(unit).is_ok_and(|c| c.is_ascii_digit()));
    (!starts_with_digit).then_some(Word::Text(text))
}

/// Whether the value is a primitive, whatever the operands are.
fn is_primitive(expr: &Expr<'_>) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Number(_) | String(_) | Template(_) | Unary { .. } | Update { .. } | Binary { .. })
}

impl<'a> Generator<'a> {
    pub(super) fn get_named(&mut self, object: Reg, name: Word<'a>) {
        let site = self.named_site(name, PropertyAccess::Get);
        self.emit(GetNamed { object, site });
    }

    pub(super) fn get_property(&mut self, object: Reg, key: Key<'a>) {
        match key {
            Key::Named(name) => self.get_named(object, name),
            Key::Computed(_) => {
                self.load_key(key);
                let site = self.keyed_site(PropertyAccess::Get);
                self.emit(GetKeyed { object, site });
            }
        }
    }

    /// Assigns or defines the accumulator, and keeps it.
    pub(super) fn put_property(&mut self, object: Reg, key: Key<'a>, access: PropertyAccess) {
        let instr = match key {
            Key::Named(name) => SetNamed { object, site: self.named_site(name, access) },
            Key::Computed(key) => SetKeyed { object, key: self.held(key), site: self.keyed_site(access) },
        };
        self.emit(instr);
    }

    pub(super) fn load_key(&mut self, key: Key<'a>) {
        match key {
            Key::Named(name) => self.load_string(name),
            Key::Computed(key) => {
                let key = self.held(key);
                self.load(key);
            }
        }
    }

    pub(super) fn key_argument(&mut self, key: Key<'a>) -> super::builder::Argument<'a> {
        match key {
            Key::Named(name) => String(name),
            Key::Computed(key) => Register(self.held(key)),
        }
    }

    fn index_key(&mut self, index: &'a Expr<'a>) -> Key<'a> {
        match index.kind {
            ExprKind::String(text) if let Some(name) = site_name(text) => Key::Named(name),
            _ => Key::Computed(self.operand(index)),
        }
    }

    fn object_operand(&mut self, object: &'a Expr<'a>, optional: bool) -> Held {
        let object = self.operand(object);
        if optional {
            self.leave_chain_if_nullish(object);
        }
        object
    }

    /// Where a stack trace points for a read or a call of `expr`: at the name of a property, else at the start.
    pub(super) fn focus(&self, expr: &Expr<'a>) -> u32 {
        match expr.kind {
            ExprKind::Member { name, .. } => expr.span.end.saturating_sub(self.parsed.names.text(name).len() as u32),
            ExprKind::Index { object, .. } => object.span.end,
            ExprKind::PrivateMember { name, .. } => name.start,
            _ => expr.span.start,
        }
    }

    pub(super) fn place(&mut self, target: &'a Expr<'a>) -> Place<'a> {
        let position = self.focus(target);
        match target.kind {
            ExprKind::Identifier(ident) => Place::Binding(self.resolve(ident, None)),
            ExprKind::Member { object, name, optional } => Place::Property {
                object: self.object_operand(object, optional),
                key: Key::Named(Word::Name(name)),
                position,
            },
            ExprKind::Index { object, index, optional } => {
                Place::Property { object: self.object_operand(object, optional), key: self.index_key(index), position }
            }
            ExprKind::PrivateMember { object, name, optional } => {
                Place::Private { object: self.object_operand(object, optional), name }
            }
            ExprKind::SuperMember(member) => self.super_place(member),
            _ => {
                self.effect(target);
                self.throw_reference_error("Invalid left-hand side in assignment");
                Place::Invalid
            }
        }
    }

    fn super_place(&mut self, member: &'a SuperMember<'a>) -> Place<'a> {
        self.identifier(member.this);
        let receiver = self.save();
        let key = match member.key {
            PropertyKey::Name(name) => Key::Named(Word::Name(name)),
            PropertyKey::Computed(index) => self.index_key(index),
            _ => unreachable!("`super` is followed by a name or an index"),
        };
        self.identifier(member.home);
        let site = self.implicit_call_site();
        Place::Super { receiver, key, start: self.save_new(GetPrototype { site }) }
    }

    /// A place that is read and then written, and whose key must be converted only once.
    pub(super) fn updatable_place(&mut self, target: &'a Expr<'a>) -> Place<'a> {
        let mut place = self.place(target);
        let (base, key) = match (&mut place, target.kind) {
            (_, ExprKind::Index { index, .. }) if is_primitive(index) => return place,
            (Place::Property { object, key: Key::Computed(key), .. }, _) => (self.held(*object), key),
            (Place::Super { start, key: Key::Computed(key), .. }, _) => (*start, key),
            _ => return place,
        };
        // Reading from `null` fails before the key is converted.
        self.position = self.focus(target);
        self.load(base);
        self.unless(|target| JumpIfNotNullish { target }, |g| g.get_property(base, Key::Computed(*key)));
        self.load_key(Key::Computed(*key));
        *key = self.save_new(ToPropertyKey { feedback: NO_FEEDBACK }).into();
        place
    }

    /// Loads a property. Returns the receiver for a call of it.
    pub(super) fn member(&mut self, member: &'a Expr<'a>) -> Held {
        // A key that is used once needs no register.
        if let ExprKind::Index { object, index, optional } = member.kind
            && !matches!(index.kind, ExprKind::String(_))
        {
            let receiver = self.object_operand(object, optional);
            self.expr(index);
            let object = self.held(receiver);
            let site = self.keyed_site(PropertyAccess::Get);
            self.emit_at(self.focus(member), GetKeyed { object, site });
            return receiver;
        }
        let place = self.place(member);
        self.load_place(place);
        match place {
            Place::Property { object, .. } | Place::Private { object, .. } => object,
            Place::Super { receiver, .. } => receiver.into(),
            Place::Binding(_) | Place::Invalid => unreachable!("the expression is a member access"),
        }
    }

    pub(super) fn load_place(&mut self, place: Place<'a>) {
        match place {
            Place::Binding(binding) => self.load_binding(binding, GlobalAccess::Load),
            Place::Property { object, key, position } => {
                self.position = position;
                let object = self.held(object);
                self.get_property(object, key);
            }
            Place::Private { object, name } => {
                let object = self.held(object);
                self.with_temporaries(|g| g.load_private(object, name));
            }
            Place::Super { receiver, key: Key::Named(name), start } => {
                self.load(start);
                let site = self.named_site(name, PropertyAccess::GetSuper);
                self.emit(GetNamedFrom { receiver, site });
            }
            Place::Super { receiver, key, start } => {
                let arguments = [Register(receiver), self.key_argument(key), Register(start)];
                self.call_runtime(RuntimeFunction::GetSuper, &arguments);
            }
            Place::Invalid => self.emit(LdaUndefined {}),
        }
    }

    /// Assigns the accumulator, and keeps it.
    pub(super) fn store_place(&mut self, place: Place<'a>) {
        let strict = self.is_strict();
        match place {
            Place::Binding(binding) => self.store_binding(binding),
            Place::Property { object, key, position } => {
                self.position = position;
                let object = self.held(object);
                self.put_property(object, key, PropertyAccess::Set { strict });
            }
            Place::Private { object, name } => {
                let object = self.held(object);
                self.preserving_accumulator(|g, value| g.store_private(object, name, value));
            }
            Place::Super { receiver, key, start } => {
                let arguments =
                    [Register(receiver), self.key_argument(key), Register(start), Accumulator, Boolean(strict)];
                self.call_runtime(RuntimeFunction::SetSuper, &arguments);
            }
            Place::Invalid => {}
        }
    }

    /// Loads the field, or checks that the object has the brand of the method or accessor.
    fn get_private_symbol(&mut self, object: Reg, name: Ident) {
        self.load_private_symbol(name);
        let site = self.keyed_site(PropertyAccess::GetPrivate);
        self.emit_at(name.start, GetKeyed { object, site });
    }

    pub(super) fn load_private_symbol(&mut self, name: Ident) {
        let (PrivateMember::Field { symbol }
        | PrivateMember::Method { brand: symbol, .. }
        | PrivateMember::Accessor { brand: symbol, .. }) = self.scopes.private_member(name);
        self.load_variable(symbol);
    }

    fn refuse_private(&mut self, name: Ident, reason: &str) {
        self.throw_type_error(format!("'{}' {reason}", self.parsed.names.text(name.name)));
    }

    fn load_private(&mut self, object: Reg, name: Ident) {
        self.get_private_symbol(object, name);
        match self.scopes.private_member(name) {
            PrivateMember::Field { .. } => {}
            PrivateMember::Method { function, .. } => self.load_variable(function),
            PrivateMember::Accessor { getter: None, .. } => self.refuse_private(name, "was defined without a getter"),
            PrivateMember::Accessor { getter: Some(getter), .. } => {
                self.load_variable(getter);
                let getter = self.save();
                self.call_method_without_arguments(getter, object);
            }
        }
    }

    fn store_private(&mut self, object: Reg, name: Ident, value: Reg) {
        let member = self.scopes.private_member(name);
        if !matches!(member, PrivateMember::Field { .. }) {
            self.get_private_symbol(object, name);
        }
        match member {
            PrivateMember::Field { symbol } => {
                self.load_variable(symbol);
                let key = Key::Computed(self.save().into());
                self.load(value);
                self.position = name.start;
                self.put_property(object, key, PropertyAccess::SetPrivate);
            }
            PrivateMember::Method { .. } => self.refuse_private(name, "is a private method, and is not writable"),
            PrivateMember::Accessor { setter: None, .. } => self.refuse_private(name, "was defined without a setter"),
            PrivateMember::Accessor { setter: Some(setter), .. } => {
                self.load_variable(setter);
                let callee = self.save();
                let site = self.implicit_call_site();
                self.emit(CallMethod1 { callee, receiver: object, first: value, site });
            }
        }
    }

    pub(super) fn private_in(&mut self, name: Ident, object: &'a Expr<'a>) {
        self.load_private_symbol(name);
        let key = self.save();
        self.expr(object);
        let site = self.keyed_site(PropertyAccess::HasPrivate);
        self.emit_at(name.start, TestIn { key, site });
    }

    pub(super) fn delete(&mut self, operand: &'a Expr<'a>) {
        match operand.kind {
            ExprKind::Identifier(ident) => self.delete_identifier(ident),
            ExprKind::Chain(inner) => self.chain(|g| g.delete(inner), |g| g.load_boolean(true)),
            ExprKind::Member { .. } | ExprKind::Index { .. } | ExprKind::SuperMember(_) => match self.place(operand) {
                Place::Property { object, key, position } => {
                    self.position = position;
                    let arguments = [Register(self.held(object)), self.key_argument(key), Boolean(self.is_strict())];
                    self.call_runtime(RuntimeFunction::DeleteProperty, &arguments);
                }
                _ => self.throw_reference_error("Unsupported reference to 'super'"),
            },
            _ => {
                self.effect(operand);
                self.load_boolean(true);
            }
        }
    }
}
