//! How a unit begins and ends.

use upshift_frontend::ast::{Element, Pattern};
use upshift_frontend::{FunctionFlags, FunctionKind, FunctionSummary, InitialValue, Location, Name, VarId};

use super::Generator;
use super::builder::Argument::{Accumulator, Register};
use super::control::Exit;
use super::pattern::Mode;
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::{ArgumentsKind, Constant, Reg, RuntimeFunction};

fn parameter_register(index: usize) -> Reg {
    Reg(Reg::FIRST_PARAMETER.0 + index as u32)
}

impl<'a> Generator<'a> {
    pub(super) fn program(&mut self) {
        if let Some(module) = &self.parsed.module {
            return self.module(module.has_top_level_await);
        }
        let completion = self.new_register();
        self.completion = Some(completion);
        self.in_scope(self.parsed.scope, |g| {
            g.with_temporaries(Self::declare_outer_names);
            g.statements(g.parsed.body);
        });
        self.load(completion);
        self.emit(Return {});
    }

    pub(super) fn is_resumable(&self) -> bool {
        self.summary().is_some_and(|summary| summary.is_async() || summary.is_generator())
    }

    pub(super) fn is_async_generator(&self) -> bool {
        self.summary().is_some_and(|summary| summary.is_async() && summary.is_generator())
    }

    pub(super) fn function(&mut self, summary: &'a FunctionSummary) {
        self.position = summary.span().start;
        self.reserve_entry_registers(summary);
        if self.is_resumable() {
            self.emit(EnterGenerator {});
            self.activation = Some(self.new_register());
        }
        if summary.kind().is_class_constructor() {
            self.require_new(summary);
        }
        self.settling_promise(|g| g.parameters_and_body(summary));
    }

    /// The generator of an async function, or of a module with a top-level `await`.
    fn async_activation(&self) -> Option<Reg> {
        self.activation.filter(|_| !self.summary().is_some_and(FunctionSummary::is_generator))
    }

    /// Emits `body`, whose exceptions reject the promise if the unit has one.
    pub(super) fn settling_promise(&mut self, body: impl FnOnce(&mut Self)) {
        let Some(activation) = self.async_activation() else { return body(self) };
        self.call_runtime(RuntimeFunction::CreateAsyncActivation, &[Register(Reg::CALLEE)]);
        self.store(activation);
        self.try_catch(body, |g| {
            g.call_runtime(RuntimeFunction::RejectAsyncFunction, &[Register(activation), Accumulator])
        });
        self.emit(Return {});
    }

    /// Names the registers that the entry sequence fills, and lets parameters stay in theirs where they can.
    fn reserve_entry_registers(&mut self, summary: &FunctionSummary) {
        let Generator { parsed, scopes, .. } = *self;
        self.arguments = scopes.scope(parsed.scope).variables.iter().find_map(|&id| {
            let kind = match scopes.variable(id).initial_value {
                InitialValue::MappedArguments => ArgumentsKind::Sloppy,
                InitialValue::UnmappedArguments => ArgumentsKind::Strict,
                _ => return None,
            };
            Some((self.new_register(), kind))
        });
        let forwards_arguments = summary.kind() == FunctionKind::DerivedConstructor
            && summary.flags().contains(FunctionFlags::DEFAULT_CONSTRUCTOR);
        self.rest = (parsed.rest.is_some() || forwards_arguments).then(|| self.new_register());
        self.listing.first_local = self.next_register;

        let parameters = parsed.params.iter().enumerate().map(|(index, each)| (each.target, parameter_register(index)));
        for (target, register) in parameters.chain(parsed.rest.zip(self.rest)) {
            let Pattern::Identifier(ident) = target else { continue };
            let id = self.variable_of(ident);
            let variable = scopes.variable(id);
            if variable.location == Location::Local && variable.initial_value != InitialValue::Hole {
                self.variable_registers[id.index()] = Some(register);
            }
        }
    }

    fn require_new(&mut self, summary: &FunctionSummary) {
        let name = summary.name().map_or(String::new(), |name| format!("{} ", self.text(Word::Name(name))));
        self.load(Reg::NEW_TARGET);
        self.unless(
            |target| JumpIfNotUndefined { target },
            |g| g.throw_type_error(format!("Class constructor {name}cannot be invoked without 'new'")),
        );
    }

    fn parameters_and_body(&mut self, summary: &'a FunctionSummary) {
        self.enter_scope(self.parsed.scope);
        if summary.kind() == FunctionKind::BaseConstructor {
            self.initialize_instance(Reg::THIS);
        }
        self.bind_parameters();
        self.map_arguments();
        self.hoist_functions();
        if let Some(body_scope) = self.parsed.body_scope {
            self.enter_scope(body_scope);
            self.hoist_functions();
        }
        let body = |g: &mut Self| {
            g.disposing(|g| g.statements(g.parsed.body));
            g.emit_at(summary.span().end.saturating_sub(1), LdaUndefined {});
            g.exit(Exit::Return);
        };
        if summary.is_generator() { self.start_generator(body) } else { body(self) }
    }

    fn bind_parameters(&mut self) {
        let rest = self.parsed.rest.map(|target| Element { target, initializer: None });
        let parameters = self.parsed.params.iter().enumerate().map(|(index, &each)| (each, parameter_register(index)));
        for (element, register) in parameters.chain(rest.zip(self.rest)) {
            // Of two parameters with one name, the later has the variable.
            if let Element { target: Pattern::Identifier(ident), initializer: None } = element
                && self.variable_registers[self.variable_of(ident).index()]
                    .is_some_and(|at| at < self.listing.first_local)
            {
                continue;
            }
            self.bind_element(element, Mode::Initialize, |g| g.load(register));
        }
    }

    fn map_arguments(&mut self) {
        let (Some((arguments, ArgumentsKind::Sloppy)), [_, ..]) = (self.arguments, self.parsed.params) else { return };
        let mut taken = vec![false; self.scopes.variable_count()];
        let mut slot_of = |id: VarId| match self.scopes.variable(id).location {
            Location::Context(slot) if !std::mem::replace(&mut taken[id.index()], true) => Some(slot),
            _ => None,
        };
        let slots = self.parsed.params.iter().rev().map(|parameter| match parameter.target {
            Pattern::Identifier(ident) => slot_of(self.variable_of(ident)),
            _ => None,
        });
        let mut slots: Box<_> = slots.map(|slot| Constant::Number(slot.map_or(-1.0, f64::from))).collect();
        if taken.contains(&true) {
            slots.reverse();
            let constant = self.new_constant(Constant::Array(slots));
            self.emit(LdaConstant { constant });
            let arguments = [Register(arguments), Register(self.context), Accumulator];
            self.call_runtime(RuntimeFunction::MapArguments, &arguments);
        }
    }

    /// Returns the accumulator, now that no `try` or loop is left to unwind.
    pub(super) fn leave_function(&mut self) {
        match self.summary().map(FunctionSummary::kind) {
            _ if let Some(activation) = self.async_activation() => {
                self.call_runtime(RuntimeFunction::ResolveAsyncFunction, &[Register(activation), Accumulator]);
            }
            _ if self.is_async_generator() => {}
            _ if self.is_resumable() => self.finish_generator(),
            Some(FunctionKind::Normal | FunctionKind::BaseConstructor) => return self.emit(ReturnOrThis {}),
            Some(FunctionKind::DerivedConstructor) => self.unless(|target| JumpIfObject { target }, Self::derived_this),
            _ => {}
        }
        self.emit(Return {});
    }

    /// What a derived constructor returns in place of the primitive in the accumulator.
    fn derived_this(&mut self) {
        self.unless(
            |target| JumpIfUndefined { target },
            |g| g.throw_type_error("Derived constructors may only return object or undefined".into()),
        );
        self.load_variable(self.scopes.find(self.parsed.scope, Name::THIS).expect("a derived constructor has `this`"));
        self.throw_if_hole(Name::THIS);
    }
}
