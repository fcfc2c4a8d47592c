//! Literals of objects, arrays, functions, templates and regular expressions.

use upshift_frontend::ast::{self, Expr, ExprKind, Exprs, FunctionId, MethodKind, Property, PropertyKey, Template};
use upshift_frontend::{Name, Span, Text};

use super::Generator;
use super::builder::Argument::{Accumulator, Boolean, Register, String};
use super::builder::NO_FEEDBACK;
use super::fold::Primitive;
use super::place::{Key, site_name};
use super::tables::{Word, append};
use crate::bytecode::Instr::*;
use crate::bytecode::{
    Constant, FunctionIndex, InnerFunction, LiteralId, ObjectLiteral, PropertyAccess, Reg, RegList, RuntimeFunction,
    Str,
};

/// How many values a literal gathers in registers before it creates its object. The rest are added one by one.
const MAX_GATHERED_PROPERTIES: usize = 64;
const MAX_GATHERED_ELEMENTS: usize = 32;

/// What an anonymous function is called.
#[derive(Clone, Copy)]
pub(super) enum Naming<'a> {
    None,
    /// It stays nameless, but this text tells which function it is.
    AssignedTo(Span),
    Static(Word<'a>),
    /// After the property key in this register.
    Computed(Reg),
}

pub(super) fn is_spread(expr: &&Expr<'_>) -> bool {
    matches!(expr.kind, ExprKind::Spread(_))
}

fn static_key(key: PropertyKey<'_>) -> Option<Word<'_>> {
    match key {
        PropertyKey::Name(name) => Some(Word::Name(name)),
        PropertyKey::String(text) => site_name(text),
        _ => None,
    }
}

impl<'a> Generator<'a> {
    /// NamedEvaluation.
    pub(super) fn named_expr(&mut self, expr: &'a Expr<'a>, naming: Naming<'a>) {
        match expr.kind {
            ExprKind::Function(function) => self.closure(function, naming),
            ExprKind::Class(class) if self.may_descend(expr.span) => self.with_temporaries(|g| g.class(class, naming)),
            _ => self.expr(expr),
        }
    }

    /// Loads a new closure. `naming` counts only if the function has no name of its own.
    pub(super) fn closure(&mut self, function: FunctionId, naming: Naming<'a>) {
        let own_name = self.parsed.function(function).name();
        self.method_closure(
            function,
            MethodKind::Method,
            own_name.map_or(naming, |name| Naming::Static(Word::Name(name))),
        );
    }

    pub(super) fn method_closure(&mut self, function: FunctionId, kind: MethodKind, naming: Naming<'a>) {
        let prefix = match kind {
            MethodKind::Method => "",
            MethodKind::Getter => "get ",
            MethodKind::Setter => "set ",
        };
        let (name, name_hint) = match naming {
            Naming::Static(word) if prefix.is_empty() => (word.into(), None),
            Naming::Static(word) => {
                let units: Vec<u16> = prefix.encode_utf16().chain(self.text(word).units()).collect();
                (Text::Utf16(&units).into(), None)
            }
            Naming::AssignedTo(span) => (Str::Name(Name::EMPTY), Some(upshift_vm::NameHint::AssignedTo(span))),
            Naming::None | Naming::Computed(_) => (Str::Name(Name::EMPTY), None),
        };
        let inner = InnerFunction { summary: self.parsed.function(function).clone(), name, name_hint };
        let function = FunctionIndex(append(&mut self.tables.functions, inner));
        self.emit(CreateClosure { context: self.context, function });
        if let Naming::Computed(key) = naming {
            let arguments = [Accumulator, Register(key), String(Word::Static(prefix))];
            self.call_runtime(RuntimeFunction::SetFunctionName, &arguments);
        }
    }

    pub(super) fn big_int(&mut self, digits: &str, radix: u32) {
        let constant = self.new_constant(Constant::BigInt { digits: digits.into(), radix });
        self.emit(LdaConstant { constant });
    }

    pub(super) fn regexp(&mut self, literal: &ast::RegExp<'a>, position: u32) {
        let constant =
            self.new_constant(Constant::RegExp { pattern: literal.pattern.into(), flags: literal.flags.into() });
        self.emit_at(position, LdaConstant { constant });
        self.call_runtime(RuntimeFunction::CreateRegExp, &[Accumulator]);
    }

    pub(super) fn template(&mut self, template: &'a Template<'a>) {
        let feedback = NO_FEEDBACK;
        let so_far = self.new_register();
        let mut is_first = true;
        let mut append = |g: &mut Self| {
            if !std::mem::take(&mut is_first) {
                g.emit(Add { lhs: so_far, feedback });
            }
            g.store(so_far);
        };
        for (index, string) in template.strings.iter().enumerate() {
            let text = string.cooked.unwrap_or(Text::EMPTY);
            if !text.is_empty() || template.expressions.is_empty() {
                self.load_string(Word::Text(text));
                append(self);
            }
            if let Some(expr) = template.expressions.get(index) {
                self.expr(expr);
                self.emit_at(expr.span.start, ToString { feedback });
                append(self);
            }
        }
    }

    pub(super) fn array_literal(&mut self, elements: Exprs<'a>) {
        let primitives: Option<Vec<Primitive<'a>>> = elements.iter().map(|element| self.fold(element)).collect();
        if let Some(primitives) = primitives.filter(|primitives| !primitives.is_empty()) {
            let constant = self.new_constant(Constant::Array(primitives.into_iter().map(Constant::from).collect()));
            return self.emit(CloneArray { constant });
        }
        let is_value = |element: &&&Expr<'a>| !is_spread(element) && !matches!(element.kind, ExprKind::Hole);
        let gathered = elements.iter().take(MAX_GATHERED_ELEMENTS).take_while(is_value).count();
        let (gathered, mut further) = elements.split_at(gathered);
        if let [Expr { kind: ExprKind::Spread(iterable), .. }, rest @ ..] = further {
            self.with_temporaries(|g| g.array_ending_in_spread(gathered, iterable));
            further = rest;
        } else {
            let values = self.with_temporaries(|g| g.expr_list(gathered));
            self.emit(CreateArray { values, feedback: NO_FEEDBACK });
        }
        if further.is_empty() {
            return;
        }
        self.preserving_accumulator(|g, array| {
            for &element in further {
                if let ExprKind::Spread(iterable) = element.kind {
                    g.expr(iterable);
                    g.position = iterable.span.start;
                    g.with_temporaries(|g| {
                        let iteration = g.open_iterator_or_array(iterable.span);
                        g.drain_into(array, iteration);
                    });
                } else {
                    g.expr(element);
                    g.emit(AppendElement { array });
                }
            }
        });
    }

    /// A plain array is copied in one step, which the optimizer can see through.
    fn array_ending_in_spread(&mut self, leading: Exprs<'a>, iterable: &'a Expr<'a>) {
        let plain = self.label();
        let end = self.label();
        let source = self.new_register();
        let values = self.expr_list(leading);
        let arguments = self.registers_since(source);
        self.expr(iterable);
        self.position = iterable.span.start;
        self.emit(JumpIfPlainArray { target: plain, feedback: NO_FEEDBACK });
        self.store(source);
        self.emit(CallRuntime { function: RuntimeFunction::SpreadAtOnce, arguments });
        self.emit(JumpIfNotUndefined { target: end });
        self.load(source);
        let iteration = self.open_iterator(iterable.span);
        self.emit(CreateArray { values, feedback: NO_FEEDBACK });
        self.preserving_accumulator(|g, array| g.drain_iterator_into(array, iteration));
        self.jump(end);
        self.bind(plain);
        self.store(source);
        self.emit(CallRuntime { function: RuntimeFunction::SpreadArray, arguments });
        self.bind(end);
    }

    pub(super) fn create_object(&mut self, values: RegList, keys: Box<[Str]>, further_properties: u32) {
        let literal = LiteralId(append(&mut self.tables.literals, ObjectLiteral { keys, further_properties }));
        self.emit(CreateObject { values, literal });
    }

    /// Evaluates the key of a literal, a class or a pattern.
    pub(super) fn property_key(&mut self, key: PropertyKey<'a>) -> Key<'a> {
        match key {
            _ if let Some(name) = static_key(key) => return Key::Named(name),
            PropertyKey::Name(_) | PropertyKey::Private(_) => {
                unreachable!("a name is static, and a private one no key")
            }
            PropertyKey::String(text) => self.load_primitive(Primitive::String(text)),
            PropertyKey::Number(value) => self.load_primitive(Primitive::Number(value)),
            PropertyKey::BigInt { digits, radix } => self.big_int(digits, radix),
            PropertyKey::Computed(expr) => {
                self.expr(expr);
                self.emit_at(expr.span.start, ToPropertyKey { feedback: NO_FEEDBACK });
            }
        }
        Key::Computed(self.save().into())
    }

    pub(super) fn naming_after(&mut self, key: Key<'a>) -> Naming<'a> {
        match key {
            Key::Named(name) => Naming::Static(name),
            Key::Computed(key) => Naming::Computed(self.held(key)),
        }
    }

    pub(super) fn object_literal(&mut self, properties: &'a [Property<'a>]) {
        if let [Property::Spread(source), further @ ..] = properties {
            self.expr(source);
            self.position = source.span.start;
            let site = self.named_site(Word::Static(""), PropertyAccess::Spread);
            self.emit(CloneObject { site });
            return self.add_properties(further);
        }
        let first = self.next_register;
        let mut keys: Vec<Word<'a>> = Vec::new();
        for &property in properties.iter().take(MAX_GATHERED_PROPERTIES) {
            let (Property::Value { key, .. }
            | Property::Method { kind: MethodKind::Method, key, home_scope: None, .. }) = property
            else {
                break;
            };
            let is_new = |&name: &Word<'a>| keys.iter().all(|&other| self.text(other) != self.text(name));
            let Some(name) = static_key(key).filter(is_new) else { break };
            keys.push(name);
            match property {
                Property::Value { value, .. } => self.named_expr(value, Naming::Static(name)),
                Property::Method { kind, function, .. } => self.method_closure(function, kind, Naming::Static(name)),
                Property::Prototype { .. } | Property::Spread(_) => unreachable!("the run ends before those"),
            }
            self.save();
        }
        let further = &properties[keys.len()..];
        self.create_object(
            self.registers_since(first),
            keys.into_iter().map(Str::from).collect(),
            further.len() as u32,
        );
        self.next_register = first;
        self.add_properties(further);
    }

    /// Adds to the object in the accumulator.
    fn add_properties(&mut self, further: &'a [Property<'a>]) {
        if !further.is_empty() {
            self.preserving_accumulator(|g, object| {
                further.iter().for_each(|&property| g.with_temporaries(|g| g.add_property(object, property)));
            });
        }
    }

    fn add_property(&mut self, object: Reg, property: Property<'a>) {
        match property {
            Property::Value { key, value, .. } => {
                let key = self.property_key(key);
                let naming = self.naming_after(key);
                self.named_expr(value, naming);
                self.put_property(object, key, PropertyAccess::Define);
            }
            Property::Prototype { value, .. } => {
                self.expr(value);
                self.call_runtime(RuntimeFunction::SetLiteralPrototype, &[Register(object), Accumulator]);
            }
            Property::Method { kind, key, function, home_scope } => {
                let key = self.property_key(key);
                let naming = self.naming_after(key);
                match home_scope {
                    None => self.method_closure(function, kind, naming),
                    Some(scope) => self.in_bare_scope(scope, |g| {
                        g.load(object);
                        g.store_synthetic(Name::HOME);
                        g.method_closure(function, kind, naming);
                    }),
                }
                self.define_method(object, key, kind, true);
            }
            Property::Spread(source) => {
                self.expr(source);
                self.position = source.span.start;
                self.call_runtime(RuntimeFunction::CopyDataProperties, &[Register(object), Accumulator]);
            }
        }
    }

    /// Defines the closure in the accumulator as a method or an accessor.
    pub(super) fn define_method(&mut self, object: Reg, key: Key<'a>, kind: MethodKind, enumerable: bool) {
        let arguments = [Register(object), self.key_argument(key), Accumulator, Boolean(enumerable)];
        match kind {
            MethodKind::Method if enumerable => self.put_property(object, key, PropertyAccess::Define),
            MethodKind::Method => self.call_runtime(RuntimeFunction::DefineMethod, &arguments[..3]),
            MethodKind::Getter => self.call_runtime(RuntimeFunction::DefineGetter, &arguments),
            MethodKind::Setter => self.call_runtime(RuntimeFunction::DefineSetter, &arguments),
        }
    }
}
