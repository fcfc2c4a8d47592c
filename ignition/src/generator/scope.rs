//! Entering and leaving scopes.

use upshift_frontend::ast::FunctionId;
use upshift_frontend::{
    Destination, Disposal, InitialValue, Location, Name, OuterDeclaration, OuterDeclarationKind, ScopeId, ScopeKind,
    VarId, VariableKind,
};

use super::Generator;
use super::builder::Argument::{Accumulator, Boolean, Register, String};
use super::builder::NO_FEEDBACK;
use super::literal::Naming;
use super::tables::Word;
use crate::bytecode::Instr::*;
use crate::bytecode::{Constant, DeclarationKind, Reg, RuntimeFunction, Str};

impl<'a> Generator<'a> {
    /// Emits `body` inside the scope, with everything in it declared, and its resources disposed of afterwards.
    pub(super) fn in_scope(&mut self, id: ScopeId, body: impl FnOnce(&mut Self)) {
        self.in_bare_scope(id, |g| {
            g.hoist_functions();
            g.disposing(body);
        });
    }

    /// Emits `body` inside the scope, with only its context and variables set up.
    pub(super) fn in_bare_scope(&mut self, id: ScopeId, body: impl FnOnce(&mut Self)) {
        let outer = (self.scope, self.context, self.next_register);
        self.enter_scope(id);
        body(self);
        (self.scope, self.context, self.next_register) = outer;
    }

    pub(super) fn enter_scope(&mut self, id: ScopeId) {
        let scope = self.scopes.scope(id);
        self.scope = id;
        // The scopes at the top of a unit are entered once, so registers that are new to them still hold `undefined`.
        let runs_once = id == self.parsed.scope || scope.kind == ScopeKind::FunctionBody;
        let first_untouched = Reg(if runs_once { self.listing.register_count } else { u32::MAX });
        if scope.has_context {
            self.context = self.save_new(CreateContext { parent: self.context, slots: scope.slot_count });
            self.context_registers[id.index()] = self.context;
        }
        for &variable in &scope.variables {
            self.declare(variable, first_untouched);
        }
    }

    pub(super) fn declare(&mut self, id: VarId, first_untouched: Reg) {
        let variable = self.scopes.variable(id);
        if variable.initial_value == InitialValue::Receiver {
            self.convert_receiver();
        }
        let source = self.register_from_entry(id);
        let mut is_undefined = true;
        if variable.location == Location::Local {
            if self.is_in_parameter_register(id) {
                return;
            }
            let register = source.unwrap_or_else(|| self.new_register());
            self.variable_registers[id.index()] = Some(register);
            if source.is_some() {
                return;
            }
            is_undefined = register >= first_untouched;
        }
        match (source, variable.initial_value) {
            (Some(register), _) => self.load(register),
            (_, InitialValue::None) => return,
            (_, InitialValue::Hole) => self.emit(LdaHole {}),
            (_, InitialValue::Copy(other)) => self.load_variable(other),
            (_, InitialValue::EmptyObject) => self.call_runtime(RuntimeFunction::CreateBareObject, &[]),
            (_, InitialValue::PrivateSymbol) => {
                self.call_runtime(RuntimeFunction::CreatePrivateSymbol, &[String(Word::Name(variable.name))])
            }
            _ if is_undefined => return,
            _ => self.emit(LdaUndefined {}),
        }
        self.store_variable(id);
    }

    /// The register in which the entry sequence leaves the variable's first value.
    fn register_from_entry(&self, id: VarId) -> Option<Reg> {
        let variable = self.scopes.variable(id);
        match variable.initial_value {
            InitialValue::Receiver => Some(Reg::THIS),
            InitialValue::Hole if variable.kind == VariableKind::This => Some(Reg::THIS),
            // A resumable function is no constructor, and gets its generator there.
            InitialValue::NewTarget if !self.is_resumable() => Some(Reg::NEW_TARGET),
            InitialValue::Closure => Some(Reg::CALLEE),
            InitialValue::MappedArguments | InitialValue::UnmappedArguments => self.arguments.map(|(at, _)| at),
            _ => None,
        }
    }

    fn is_in_parameter_register(&self, id: VarId) -> bool {
        self.variable_registers[id.index()].is_some_and(|register| register < self.listing.first_local)
    }

    fn convert_receiver(&mut self) {
        if self.summary().is_some_and(|summary| !summary.is_strict()) {
            self.load(Reg::THIS);
            self.emit(ConvertThis { feedback: NO_FEEDBACK });
            self.store(Reg::THIS);
        }
    }

    pub(super) fn hoist_functions(&mut self) {
        for &(variable, function) in &self.scopes.scope(self.scope).functions {
            // Only that of `export default` can lack a name.
            self.closure(function, Naming::Static(Word::Name(Name::DEFAULT)));
            self.store_variable(variable);
        }
    }

    /// Stores the accumulator in the current scope's variable `name`, if anything uses that.
    pub(super) fn store_synthetic(&mut self, name: Name) {
        if let Some(variable) = self.scopes.find(self.scope, name) {
            self.store_variable(variable);
        }
    }

    /// Emits `body`, and disposes of the current scope's resources on every way out of it.
    pub(super) fn disposing(&mut self, body: impl FnOnce(&mut Self)) {
        let Some(disposal) = self.scopes.scope(self.scope).disposal else { return body(self) };
        self.call_runtime(RuntimeFunction::CreateDisposeStack, &[]);
        let stack = self.save();
        let outer = self.dispose_stack.replace(stack);
        let add_error = move |g: &mut Self| {
            g.call_runtime(RuntimeFunction::AddDisposeError, &[Register(stack), Accumulator]);
        };
        // A failure becomes one more error on the stack, which throws them all in the end.
        self.try_finally(
            |g| g.try_catch(body, add_error),
            |g| {
                let header = g.loop_header();
                let done = g.label();
                g.call_runtime(RuntimeFunction::DisposeNext, &[Register(stack)]);
                if disposal == Disposal::Async {
                    g.emit(JumpIfHole { target: done });
                    g.try_catch(Self::await_accumulator, add_error);
                    g.emit(JumpLoop { target: header });
                }
                g.bind(done);
            },
        );
        self.dispose_stack = outer;
    }

    /// Registers the accumulator, which it keeps, as a resource of the current scope.
    pub(super) fn add_disposable(&mut self, is_async: bool) {
        let stack = self.dispose_stack.expect("a scope with `using` has a disposal");
        self.call_runtime(RuntimeFunction::AddDisposable, &[Register(stack), Accumulator, Boolean(is_async)]);
    }

    /// GlobalDeclarationInstantiation and EvalDeclarationInstantiation.
    pub(super) fn declare_outer_names(&mut self) {
        let declarations = self.scopes.outer_declarations();
        let deletable = Boolean(self.scopes.scope(self.scope).kind == ScopeKind::Eval);
        let globals = declarations.iter().filter(|declaration| declaration.destination == Destination::Global);
        let globals: Box<[Constant]> = globals.flat_map(encode_global_declaration).collect();
        let globals = (!globals.is_empty()).then(|| {
            let constant = self.new_constant(Constant::Array(globals));
            Register(self.save_new(LdaConstant { constant }))
        });
        if let Some(globals) = globals {
            self.call_runtime(RuntimeFunction::CheckGlobalDeclarations, &[globals]);
        }
        for &OuterDeclaration { name, kind, destination, position } in declarations {
            self.position = position;
            let word = String(Word::Name(name));
            if let Destination::EvalObject(object) = destination {
                self.load_variable(object);
                self.call_runtime(RuntimeFunction::DeclareEvalVariable, &[Accumulator, word]);
            }
            if let OuterDeclarationKind::Function(function) = kind {
                self.closure(function, Naming::None);
                match destination {
                    Destination::Global => {
                        self.call_runtime(RuntimeFunction::DeclareGlobalFunction, &[word, Accumulator, deletable])
                    }
                    _ => self.store_hoisted(name, destination),
                }
            }
        }
        if let Some(globals) = globals {
            self.call_runtime(RuntimeFunction::DeclareGlobals, &[globals, deletable]);
        }
    }

    /// Annex B: a function in a block is also assigned to a `var` when its declaration is reached.
    pub(super) fn copy_block_function(&mut self, function: FunctionId) {
        if let Some(copy) = self.scopes.annex_b_copy(function) {
            self.load_variable(copy.from);
            self.store_hoisted(copy.name, copy.to);
        }
    }

    fn store_hoisted(&mut self, name: Name, destination: Destination) {
        let name = String(Word::Name(name));
        match destination {
            Destination::Variable(variable) => self.store_variable(variable),
            Destination::Global => self.call_runtime(RuntimeFunction::HoistToGlobal, &[name, Accumulator]),
            Destination::EvalObject(object) => self.with_temporaries(|g| {
                let function = Register(g.save());
                g.load_variable(object);
                g.call_runtime(RuntimeFunction::SetObjectBinding, &[Accumulator, name, function, Boolean(false)]);
            }),
        }
    }
}

fn encode_global_declaration(declaration: &OuterDeclaration) -> [Constant; 2] {
    let kind = match declaration.kind {
        OuterDeclarationKind::Var => DeclarationKind::Var,
        OuterDeclarationKind::AnnexBVar => DeclarationKind::HoistedVar,
        OuterDeclarationKind::Function(_) => DeclarationKind::Function,
        OuterDeclarationKind::Let => DeclarationKind::Let,
        OuterDeclarationKind::Const => DeclarationKind::Const,
    };
    [Constant::String(Str::Name(declaration.name)), Constant::Number((kind as i32).into())]
}
