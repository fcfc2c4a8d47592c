//! Reading and writing variables.

use upshift_frontend::ast::{Expr, ExprKind, Ident};
use upshift_frontend::{Location, Name, Target, VarId, VariableKind};

use super::Generator;
use super::builder::Argument::{Accumulator, Boolean, Register, String};
use super::builder::{Held, NO_FEEDBACK};
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::{GlobalAccess, Reg, RuntimeFunction};

enum Storage {
    Register(Reg),
    Slot { context: Reg, depth: u32, slot: u32 },
}

/// An identifier, after the search of the objects that may bind it.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    ident: Ident,
    /// Inside `with`, or after a sloppy eval: holds the object that has the name, or else `undefined`.
    object: Option<Reg>,
}

impl<'a> Generator<'a> {
    fn storage(&self, id: VarId) -> Storage {
        let variable = self.scopes.variable(id);
        match variable.location {
            Location::Local => {
                Storage::Register(self.variable_registers[id.index()].expect("its scope has been entered"))
            }
            Location::Context(slot) | Location::Import(slot) | Location::Export(slot) => {
                if !self.scopes.scope(variable.scope).is_outer {
                    return Storage::Slot { context: self.context_registers[variable.scope.index()], depth: 0, slot };
                }
                let own_contexts = u32::from(self.scopes.scope(self.parsed.scope).has_context);
                let depth = self.scopes.context_depth(self.parsed.scope, variable.scope) - own_contexts;
                Storage::Slot { context: Reg::CONTEXT, depth, slot }
            }
        }
    }

    /// Like `storage`, but for an import or an export it is the slot of its cell, which this puts in a new register.
    fn reach(&mut self, id: VarId) -> Storage {
        match self.storage(id) {
            Storage::Slot { context, depth, slot } if self.is_in_cell(id) => Storage::Slot {
                context: self.save_new(LdaImmutableContextSlot { context, depth, slot }),
                depth: 0,
                slot: 0,
            },
            storage => storage,
        }
    }

    fn is_in_cell(&self, id: VarId) -> bool {
        matches!(self.scopes.variable(id).location, Location::Import(_) | Location::Export(_))
    }

    /// Loads what the variable holds, even if that is the hole.
    pub(super) fn load_variable(&mut self, id: VarId) {
        let storage = self.with_temporaries(|g| g.reach(id));
        self.emit(match storage {
            Storage::Register(src) => Ldar { src },
            Storage::Slot { context, depth, slot } if self.scopes.variable(id).assigned_once => {
                LdaImmutableContextSlot { context, depth, slot }
            }
            Storage::Slot { context, depth, slot } => LdaContextSlot { context, depth, slot },
        });
    }

    /// Stores the accumulator, without any check.
    pub(super) fn store_variable(&mut self, id: VarId) {
        let storage = self.with_temporaries(|g| {
            let value = g.is_in_cell(id).then(|| g.save());
            let storage = g.reach(id);
            value.inspect(|&value| g.load(value));
            storage
        });
        match storage {
            Storage::Register(dst) => self.emit_assignment(dst),
            Storage::Slot { context, depth, slot } if self.scopes.variable(id).assigned_once => {
                self.emit(StaContextSlot { context, depth, slot })
            }
            Storage::Slot { context, depth, slot } => {
                self.emit(AssignContextSlot { context, depth, slot, feedback: NO_FEEDBACK })
            }
        }
    }

    /// The variable behind a synthetic identifier, or behind one that a function declares.
    pub(super) fn variable_of(&self, ident: Ident) -> VarId {
        match self.scopes.reference(ident).target {
            Target::Variable(id) => id,
            Target::Global => unreachable!("a synthetic or local name is never a global"),
        }
    }

    pub(super) fn throw_if_hole(&mut self, name: Name) {
        let name = self.string_constant(if name == Name::THIS { Word::Static("this") } else { Word::Name(name) });
        self.emit(ThrowIfHole { name });
    }

    /// If `expr` is a local variable, emits any check that reading it needs, and returns its register.
    pub(super) fn local_operand(&mut self, expr: &Expr<'a>) -> Option<Reg> {
        let (ExprKind::Identifier(ident) | ExprKind::This(ident) | ExprKind::NewTarget(ident)) = expr.kind else {
            return None;
        };
        let reference = self.scopes.reference(ident);
        let (Target::Variable(id), []) = (reference.target, reference.dynamic) else { return None };
        let register = self.variable_registers[id.index()]?;
        if reference.needs_tdz_check {
            self.identifier(ident);
        }
        Some(register)
    }

    pub(super) fn identifier(&mut self, ident: Ident) {
        let binding = self.resolve(ident, None);
        self.load_binding(binding, GlobalAccess::Load);
    }

    /// The operand of `typeof`.
    pub(super) fn identifier_or_undefined(&mut self, ident: Ident) {
        self.with_temporaries(|g| {
            let binding = g.resolve(ident, None);
            g.load_binding(binding, GlobalAccess::LoadOrUndefined);
        });
    }

    /// Loads a function to call. Returns its receiver, if a `with` may supply one.
    pub(super) fn identifier_and_receiver(&mut self, ident: Ident) -> Option<Held> {
        let is_with = |&id: &VarId| self.scopes.variable(id).kind == VariableKind::WithObject;
        let receiver = self.scopes.reference(ident).dynamic.iter().any(is_with).then(|| self.new_register());
        let binding = self.resolve(ident, receiver);
        self.load_binding(binding, GlobalAccess::Load);
        receiver.map(Held::from)
    }

    /// Searches the objects that may bind the name, and leaves in `receiver` what a call would pass as `this`.
    pub(super) fn resolve(&mut self, ident: Ident, receiver: Option<Reg>) -> Binding {
        let candidates = self.scopes.reference(ident).dynamic;
        if candidates.is_empty() {
            return Binding { ident, object: None };
        }
        self.position = ident.start;
        let object = self.new_register();
        let found = self.label();
        for &candidate in candidates {
            self.load_variable(candidate);
            self.store(object);
            if let Some(receiver) = receiver {
                if self.scopes.variable(candidate).kind != VariableKind::WithObject {
                    self.emit(LdaUndefined {});
                }
                self.store(receiver);
            }
            self.call_runtime(RuntimeFunction::HasObjectBinding, &[Register(object), String(Word::Name(ident.name))]);
            self.jump_if(true, found);
        }
        self.emit(LdaUndefined {});
        [object].into_iter().chain(receiver).for_each(|register| self.store(register));
        self.bind(found);
        Binding { ident, object: Some(object) }
    }

    /// Emits `in_object` for when an object binds the name, and `declared` for when none does.
    fn either_binding(
        &mut self,
        binding: Binding,
        in_object: impl FnOnce(&mut Self, Reg),
        declared: impl FnOnce(&mut Self),
    ) {
        let Some(object) = binding.object else { return declared(self) };
        let end = self.label();
        self.load(object);
        self.unless(
            |target| JumpIfUndefined { target },
            |g| {
                in_object(g, object);
                g.jump(end);
            },
        );
        declared(self);
        self.bind(end);
    }

    pub(super) fn load_binding(&mut self, binding: Binding, access: GlobalAccess) {
        let Ident { name, start, .. } = binding.ident;
        let reference = self.scopes.reference(binding.ident);
        let in_object = |g: &mut Self, object| {
            let arguments = [Register(object), String(Word::Name(name)), Boolean(g.is_strict())];
            g.call_runtime(RuntimeFunction::GetObjectBinding, &arguments);
        };
        self.either_binding(binding, in_object, |g| match reference.target {
            Target::Global => {
                let site = g.global_site(name, access);
                g.emit_at(start, LdaGlobal { site });
            }
            Target::Variable(id) => {
                g.load_variable(id);
                if reference.needs_tdz_check {
                    g.position = start;
                    g.throw_if_hole(name);
                }
            }
        });
    }

    /// Assigns the accumulator, and keeps it.
    pub(super) fn store_binding(&mut self, binding: Binding) {
        let Binding { ident, object: Some(_) } = binding else { return self.store_declared(binding.ident) };
        self.preserving_accumulator(|g, value| {
            let in_object = |g: &mut Self, object| {
                let name = String(Word::Name(ident.name));
                let arguments = [Register(object), name, Register(value), Boolean(g.is_strict())];
                g.call_runtime(RuntimeFunction::SetObjectBinding, &arguments);
            };
            g.either_binding(binding, in_object, |g| {
                g.load(value);
                g.store_declared(ident);
            });
        });
    }

    fn store_declared(&mut self, ident: Ident) {
        let reference = self.scopes.reference(ident);
        let Target::Variable(id) = reference.target else {
            let site = self.global_site(ident.name, GlobalAccess::Store { strict: self.is_strict() });
            return self.emit_at(ident.start, StaGlobal { site });
        };
        if reference.needs_tdz_check && self.scopes.variable(id).kind != VariableKind::Import {
            self.position = ident.start;
            self.preserving_accumulator(|g, _| {
                g.load_variable(id);
                g.throw_if_hole(ident.name);
            });
        }
        match self.scopes.variable(id).kind {
            VariableKind::FunctionName if !self.is_strict() => {}
            VariableKind::Const | VariableKind::Import | VariableKind::FunctionName => {
                self.position = ident.start;
                self.throw_type_error("Assignment to constant variable.".into());
            }
            _ => self.store_variable(id),
        }
    }

    /// Whether assigning to `ident` is a plain store, which neither throws nor runs other code.
    pub(super) fn is_plainly_assignable(&self, ident: Ident) -> bool {
        use VariableKind::*;
        let reference = self.scopes.reference(ident);
        let (Target::Variable(id), []) = (reference.target, reference.dynamic) else { return false };
        !reference.needs_tdz_check && !matches!(self.scopes.variable(id).kind, Const | Import | FunctionName)
    }

    /// Gives a lexical variable or a parameter its first value, from the accumulator, which it may overwrite.
    pub(super) fn initialize(&mut self, ident: Ident) {
        match self.scopes.reference(ident).target {
            Target::Variable(id) => self.store_variable(id),
            Target::Global => self
                .call_runtime(RuntimeFunction::InitializeGlobalLexical, &[String(Word::Name(ident.name)), Accumulator]),
        }
    }

    pub(super) fn delete_identifier(&mut self, ident: Ident) {
        let name = String(Word::Name(ident.name));
        let binding = self.resolve(ident, None);
        self.either_binding(
            binding,
            |g, object| g.call_runtime(RuntimeFunction::DeleteProperty, &[Register(object), name, Boolean(false)]),
            |g| match g.scopes.reference(ident).target {
                Target::Global => g.call_runtime(RuntimeFunction::DeleteGlobal, &[name]),
                Target::Variable(_) => g.load_boolean(false),
            },
        );
    }
}
