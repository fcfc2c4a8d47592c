//! Binding a value to a target, which may be a destructuring pattern.

use upshift_frontend::Span;
use upshift_frontend::ast::{ArrayPattern, DeclarationKind, Element, Expr, Ident, ObjectPattern, Pattern};

use super::Generator;
use super::builder::NO_FEEDBACK;
use super::iteration::Iteration;
use super::literal::Naming;
use super::place::Place;
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::{Label, Reg, RegList, RuntimeFunction};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// An assignment, or a `var`.
    Assign,
    /// The first value of a lexical variable or of a parameter.
    Initialize,
    /// The same, for a resource to dispose of.
    Using { is_async: bool },
}

impl Mode {
    pub(super) fn of(kind: DeclarationKind) -> Mode {
        match kind {
            DeclarationKind::Var => Mode::Assign,
            DeclarationKind::Let | DeclarationKind::Const => Mode::Initialize,
            DeclarationKind::Using => Mode::Using { is_async: false },
            DeclarationKind::AwaitUsing => Mode::Using { is_async: true },
        }
    }
}

/// A target, with whatever must be evaluated before its value.
#[derive(Clone, Copy)]
enum Prepared<'a> {
    Place(Place<'a>),
    Declared(Ident),
    Array(&'a ArrayPattern<'a>),
    Object(&'a ObjectPattern<'a>),
}

fn naming(target: Pattern<'_>) -> Naming<'_> {
    match target {
        Pattern::Identifier(ident) => Naming::Static(Word::Name(ident.name)),
        Pattern::Expr(expr) => Naming::AssignedTo(expr.span),
        Pattern::Array(_) | Pattern::Object(_) => Naming::None,
    }
}

impl<'a> Generator<'a> {
    fn prepare(&mut self, target: Pattern<'a>, mode: Mode) -> Prepared<'a> {
        match target {
            Pattern::Identifier(ident) if mode == Mode::Assign => {
                Prepared::Place(Place::Binding(self.resolve(ident, None)))
            }
            Pattern::Identifier(ident) => Prepared::Declared(ident),
            Pattern::Expr(expr) => Prepared::Place(self.place(expr)),
            Pattern::Array(pattern) => Prepared::Array(pattern),
            Pattern::Object(pattern) => Prepared::Object(pattern),
        }
    }

    /// Binds the accumulator, whose text is `source`. An assignment keeps it.
    fn bind_prepared(&mut self, target: Prepared<'a>, mode: Mode, source: Span) {
        match target {
            Prepared::Place(place) => self.store_place(place),
            Prepared::Declared(ident) => {
                if let Mode::Using { is_async } = mode {
                    self.position = ident.start;
                    self.add_disposable(is_async);
                }
                self.initialize(ident);
            }
            Prepared::Array(pattern) if self.may_descend(pattern.span) => {
                self.position = pattern.span.start;
                self.preserving_accumulator(|g, _| g.array_pattern(pattern, mode, source));
            }
            Prepared::Object(pattern) if self.may_descend(pattern.span) => {
                self.position = pattern.span.start;
                self.preserving_accumulator(|g, object| g.object_pattern(pattern, mode, object, source));
            }
            Prepared::Array(_) | Prepared::Object(_) => {}
        }
    }

    /// `target = value`. An assignment leaves the value in the accumulator.
    pub(super) fn bind_to_expr(&mut self, target: Pattern<'a>, mode: Mode, value: &'a Expr<'a>) {
        self.with_temporaries(|g| {
            let prepared = g.prepare(target, mode);
            g.named_expr(value, naming(target));
            g.bind_prepared(prepared, mode, value.span);
        });
    }

    /// Binds what `load` leaves in the accumulator, or else the element's default.
    pub(super) fn bind_element(&mut self, element: Element<'a>, mode: Mode, load: impl FnOnce(&mut Self)) {
        self.with_temporaries(|g| {
            let prepared = g.prepare(element.target, mode);
            load(g);
            if let Some(default) = element.initializer {
                g.unless(|target| JumpIfNotUndefined { target }, |g| g.named_expr(default, naming(element.target)));
            }
            g.bind_prepared(prepared, mode, Span::default());
        });
    }

    fn object_pattern(&mut self, pattern: &'a ObjectPattern<'a>, mode: Mode, object: Reg, source: Span) {
        self.unless(
            |target| JumpIfNotNullish { target },
            |g| {
                g.throw_type_error(format!(
                    "Cannot destructure {}: it is null or undefined",
                    g.quote(source, "a value")
                ))
            },
        );
        // The arguments for copying the rest: the new object, the source, and each key.
        let first = self.next_register;
        let count = pattern.rest.map_or(0, |_| 2 + pattern.properties.len());
        (0..count).for_each(|_| _ = self.new_register());
        let arguments = self.registers_since(first);
        for (index, property) in pattern.properties.iter().enumerate() {
            self.with_temporaries(|g| {
                let key = g.property_key(property.key);
                if pattern.rest.is_some() {
                    g.load_key(key);
                    g.store(arguments.get(2 + index));
                }
                g.bind_element(property.value, mode, |g| g.get_property(object, key));
            });
        }
        if let Some(target) = pattern.rest {
            self.bind_element(Element { target, initializer: None }, mode, |g| {
                g.create_object(RegList::EMPTY, Box::default(), 0);
                g.store(arguments.get(0));
                g.emit(Mov { src: object, dst: arguments.get(1) });
                g.emit(CallRuntime { function: RuntimeFunction::CopyDataProperties, arguments });
            });
        }
    }

    fn array_pattern(&mut self, pattern: &'a ArrayPattern<'a>, mode: Mode, source: Span) {
        let mut iteration = self.open_iterator_or_array(source);
        let cannot_fail = |element: &Element<'a>| match *element {
            Element { target: Pattern::Identifier(ident), initializer: None } => {
                mode == Mode::Initialize || self.is_plainly_assignable(ident)
            }
            _ => false,
        };
        if pattern.rest.is_none() && pattern.elements.iter().flatten().all(cannot_fail) {
            return self.plain_array_pattern(pattern.elements, mode, iteration);
        }
        let done = self.save_new(LdaFalse {});
        iteration.done = Some(done);
        let handler = self.with_open_iterator(iteration, |g| {
            for &element in pattern.elements {
                match element {
                    Some(element) => {
                        g.bind_element(element, mode, |g| g.tracked_step(iteration, done, Self::next_value))
                    }
                    None => g.tracked_step(iteration, done, Self::skip_value),
                }
            }
            if let Some(target) = pattern.rest {
                g.bind_element(Element { target, initializer: None }, mode, |g| g.rest_array(iteration, done));
            }
        });
        let end = self.label();
        self.close_iterator(iteration);
        self.jump(end);
        self.close_and_rethrow(handler, iteration);
        self.bind(end);
    }

    /// Only the iterator itself can throw here, and then it is not closed: so no handler or flag is needed.
    fn plain_array_pattern(&mut self, elements: &'a [Option<Element<'a>>], mode: Mode, iteration: Iteration) {
        let end = self.label();
        let finished_at: Vec<Label> = elements.iter().map(|_| self.label()).collect();
        for (&element, &finished) in elements.iter().zip(&finished_at) {
            match element {
                Some(element) => self.bind_element(element, mode, |g| g.next_value(iteration, finished)),
                None => self.skip_value(iteration, finished),
            }
        }
        self.close_iterator(iteration);
        self.jump(end);
        for (&element, finished) in elements.iter().zip(finished_at) {
            self.bind(finished);
            if let Some(element) = element {
                self.bind_element(element, mode, |g| g.emit(LdaUndefined {}));
            }
        }
        self.bind(end);
    }

    /// Jumps if the iterator is done, and else marks it so, which it stays if stepping it throws.
    fn claim_iterator(&mut self, done: Reg, finished: Label) {
        self.load(done);
        self.jump_if(true, finished);
        self.load_boolean(true);
        self.store(done);
    }

    /// Takes `step`, or loads `undefined` if the iterator is done.
    fn tracked_step(&mut self, iteration: Iteration, done: Reg, step: fn(&mut Self, Iteration, Label)) {
        let finished = self.label();
        let end = self.label();
        self.claim_iterator(done, finished);
        step(self, iteration, finished);
        self.preserving_accumulator(|g, _| {
            g.load_boolean(false);
            g.store(done);
        });
        self.jump(end);
        self.bind(finished);
        self.emit(LdaUndefined {});
        self.bind(end);
    }

    fn rest_array(&mut self, iteration: Iteration, done: Reg) {
        let array = self.save_new(CreateArray { values: RegList::EMPTY, feedback: NO_FEEDBACK });
        let finished = self.label();
        self.claim_iterator(done, finished);
        self.drain_into(array, iteration);
        self.bind(finished);
        self.load(array);
    }
}
