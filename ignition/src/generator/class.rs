//! Classes, and the statements of their initializers.

use upshift_frontend::ast::{Class, ClassMember, Expr, FunctionId, Ident, MethodKind, PropertyKey};
use upshift_frontend::{Name, PrivateMember, Span};
use upshift_vm::NameHint;

use super::Generator;
use super::builder::Argument::Register;
use super::literal::Naming;
use super::place::Key;
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::{PropertyAccess, Reg, RuntimeFunction};

impl<'a> Generator<'a> {
    /// Loads the constructor. `naming` counts only if the class has no name of its own.
    pub(super) fn class(&mut self, class: &'a Class<'a>, naming: Naming<'a>) {
        self.in_bare_scope(class.scope, |g| {
            match class.heritage {
                Some(heritage) => g.expr(heritage),
                None => g.emit(LdaHole {}),
            }
            let heritage = g.save();
            g.in_bare_scope(class.body_scope, |g| g.class_body(class, heritage, naming));
        });
    }

    fn class_body(&mut self, class: &'a Class<'a>, heritage: Reg, naming: Naming<'a>) {
        self.closure(class.constructor, naming);
        let constructor = self.save();
        self.store_synthetic(Name::STATIC_HOME);
        self.position = class.heritage.map_or(class.span, |heritage| heritage.span).start;
        self.call_runtime(RuntimeFunction::DefineClass, &[Register(constructor), Register(heritage)]);
        let prototype = self.save();
        self.store_synthetic(Name::HOME);
        for &member in class.members {
            self.with_temporaries(|g| g.class_member(member, constructor, prototype));
            if let (ClassMember::Method { .. }, Some(name)) = (member, class.name) {
                let span = Span::new(name.start, name.start + self.parsed.names.text(name.name).len() as u32);
                let method = self.tables.functions.last_mut().expect("the method has just been added");
                method.name_hint = Some(NameHint::MethodOf(span));
            }
        }
        if let Some(initializer) = class.instance_initializer {
            self.closure(initializer, Naming::Static(Word::Static("<instance_members_initializer>")));
            self.store_synthetic(Name::INITIALIZER);
        }
        if let Some(name) = class.name {
            self.load(constructor);
            self.initialize(name);
        }
        if let Some(initializer) = class.static_initializer {
            self.closure(initializer, Naming::Static(Word::Static("<static_initializer>")));
            let initializer = self.save();
            self.call_method_without_arguments(initializer, constructor);
        }
        self.load(constructor);
    }

    fn class_member(&mut self, member: ClassMember<'a>, constructor: Reg, prototype: Reg) {
        match member {
            ClassMember::Method { kind, key: PropertyKey::Private(name), function, .. } => {
                self.method_closure(function, kind, Naming::Static(Word::Name(name.name)));
                self.store_variable(match (self.scopes.private_member(name), kind) {
                    (PrivateMember::Method { function, .. }, _) => function,
                    (PrivateMember::Accessor { getter: Some(getter), .. }, MethodKind::Getter) => getter,
                    (PrivateMember::Accessor { setter: Some(setter), .. }, MethodKind::Setter) => setter,
                    _ => unreachable!("a private method or accessor has a variable"),
                });
            }
            ClassMember::Method { kind, key, is_static, function } => {
                let key = self.property_key(key);
                let naming = self.naming_after(key);
                self.method_closure(function, kind, naming);
                self.define_method(if is_static { constructor } else { prototype }, key, kind, false);
            }
            ClassMember::Field { key, key_variable: Some(variable), .. } => {
                let key = self.property_key(key);
                self.load_key(key);
                self.initialize(variable);
            }
            ClassMember::Field { .. } | ClassMember::Constructor { .. } | ClassMember::StaticBlock => {}
        }
    }

    /// Gives a new instance the fields and private methods of its class.
    pub(super) fn initialize_instance(&mut self, instance: Reg) {
        if let Some(initializer) = self.scopes.instance_initializer() {
            self.load_variable(initializer);
            let initializer = self.with_temporaries(Self::save);
            self.call_method_without_arguments(initializer, instance);
        }
    }

    pub(super) fn add_brand(&mut self, this: Ident, brand: Ident) {
        self.identifier(this);
        let object = self.save();
        self.identifier(brand);
        let key = Key::Computed(self.save().into());
        self.load_boolean(true);
        self.put_property(object, key, PropertyAccess::DefinePrivate);
    }

    pub(super) fn define_field(&mut self, this: Ident, key: &'a PropertyKey<'a>, value: Option<&'a Expr<'a>>) {
        let position = self.position;
        self.identifier(this);
        let object = self.save();
        let (key, naming, access) = match *key {
            PropertyKey::Private(name) => {
                self.load_private_symbol(name);
                (
                    Key::Computed(self.save().into()),
                    Naming::Static(Word::Name(name.name)),
                    PropertyAccess::DefinePrivate,
                )
            }
            key => {
                let key = self.property_key(key);
                (key, self.naming_after(key), PropertyAccess::Define)
            }
        };
        match value {
            Some(value) => self.named_expr(value, naming),
            None => self.emit(LdaUndefined {}),
        }
        self.position = position;
        self.put_property(object, key, access);
    }

    pub(super) fn static_block(&mut self, this: Ident, function: FunctionId) {
        self.identifier(this);
        let class = self.save();
        self.closure(function, Naming::None);
        let block = self.save();
        self.call_method_without_arguments(block, class);
    }
}
