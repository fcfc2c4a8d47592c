//! The scopes and variables of one unit, and what each name in it refers to.
//!
//! The scopes around the unit appear here too, with those of their variables that the unit uses, so that an outer
//! variable looks like any other context slot.
//!
//! The parser feeds `builder` with scopes, declarations and uses. At the end of an inner function the builder forgets
//! all of it but its free names, which become uses in the scope around it. At the end of the unit `resolve` binds each
//! use, and `allocate` gives each variable its place and saves, as `info`, what later parses need.

mod allocate;
mod builder;
mod info;
mod resolve;

pub(crate) use builder::{Access, Clash, FreeName, Marks, ScopeBuilder};
pub(crate) use info::ScopeInfo;
pub(crate) use resolve::{Unit, analyze};

use crate::Name;
use crate::ast::{FunctionId, Ident};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VarId(pub(crate) u32);

impl ScopeId {
    /// Below [`Scopes::scope_count`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl VarId {
    /// Below [`Scopes::variable_count`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Script,
    Module,
    Eval,
    /// The parameters, and the body's declarations too if the parameters are simple.
    Function,
    /// The body's declarations, if the parameters are not simple.
    FunctionBody,
    /// Also the head of a `for`.
    Block,
    Switch,
    Catch,
    With,
    /// A class's own name.
    Class,
    ClassBody,
    /// The home object of a method in an object literal.
    Home,
}

/// What the `using` declarations of a scope ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disposal {
    Sync,
    /// At least one is `await using`.
    Async,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub strict: bool,
    /// It is around the unit, not in it.
    pub is_outer: bool,
    pub has_context: bool,
    /// Slots count from 0.
    pub slot_count: u32,
    /// Empty for an outer scope.
    pub variables: Vec<VarId>,
    /// Function declarations, to be stored on entry and in this order.
    pub functions: Vec<(VarId, FunctionId)>,
    pub disposal: Option<Disposal>,
    /// How many contexts there are from the outermost down to this scope's.
    pub(crate) contexts: u32,
    /// This scope, or the nearest around it, as later parses see it.
    pub(crate) info: Option<Arc<ScopeInfo>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Var,
    /// Declared by a function declaration, at the top of a function or in a block.
    Function,
    Parameter,
    /// The parameter of `catch (e)`. The names in a `catch` pattern are `Let`.
    CatchParameter,
    /// Also a class declaration.
    Let,
    /// Also `using`, and a class's own name. Assigning throws a `TypeError`.
    Const,
    /// A function expression's own name. Assigning throws in strict code, and is ignored in sloppy code.
    FunctionName,
    /// Assigning throws a `TypeError`.
    Import,
    /// `this`; in a derived constructor it holds the hole until `super()` returns.
    This,
    /// The object of a `with`. A search honours `Symbol.unscopables`, and a call passes the object as `this`.
    WithObject,
    /// An object without a prototype for the `var`s that sloppy evals add to a function.
    EvalObject,
    PrivateField,
    PrivateMethod {
        is_static: bool,
    },
    PrivateAccessor {
        is_static: bool,
        getter: bool,
        setter: bool,
    },
    /// Any other variable that the source does not spell.
    Synthetic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In a register.
    Local,
    /// In this slot of its scope's context.
    Context(u32),
    /// In another module; this slot of the module's context is reserved for the link.
    Import(u32),
    /// A module's own variable that it exports, with its slot in the module's context.
    Export(u32),
}

/// What to store in a variable on entry to its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InitialValue {
    /// Nothing: it is written before anything can read it.
    None,
    Undefined,
    /// The mark of the temporal dead zone.
    Hole,
    /// The receiver, coerced in a sloppy function; the global `this` in a script or indirect eval.
    Receiver,
    NewTarget,
    /// The running function.
    Closure,
    /// An arguments object whose elements alias the parameters, which are then all context slots.
    MappedArguments,
    UnmappedArguments,
    /// The value of this variable: a `var` in the body starts as the parameter of the same name.
    Copy(VarId),
    /// A new private symbol, described by the variable's name.
    PrivateSymbol,
    /// A new object without a prototype.
    EmptyObject,
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableKind,
    pub scope: ScopeId,
    pub location: Location,
    /// `None` for a variable of an outer scope.
    pub initial_value: InitialValue,
    /// An inner function or an eval may use it.
    pub captured: bool,
    /// Each instance is written at most once after it holds the hole or `undefined`. So any other value that is seen
    /// in it stays for good.
    pub assigned_once: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Variable(VarId),
    /// A global `let`, `const` or `class`, or else a property of the global object.
    Global,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference<'s> {
    /// Variables that hold objects to search before `target`, innermost first: a `WithObject` or an `EvalObject` each.
    pub dynamic: &'s [VarId],
    pub target: Target,
    /// The variable may hold the hole. Never set where a declaration initializes it, nor for a global.
    pub needs_tdz_check: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Resolution {
    pub name: Name,
    pub target: Target,
    pub needs_tdz_check: bool,
    /// A range of `Scopes::dynamic`.
    pub dynamic: (u32, u32),
}

/// What a private name stands for. A `brand` holds a private symbol that the object must have.
#[derive(Clone, Copy, Debug)]
pub enum PrivateMember {
    Field { symbol: VarId },
    Method { brand: VarId, function: VarId },
    Accessor { brand: VarId, getter: Option<VarId>, setter: Option<VarId> },
}

/// Where a `var` or a function that is hoisted out of a block or a unit lands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Variable(VarId),
    Global,
    /// A deletable property of the `EvalObject` in this variable.
    EvalObject(VarId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OuterDeclarationKind {
    Var,
    /// A `var` only for the sake of a function in a block. If it is global and clashes with a global lexical
    /// declaration, or cannot be declared, it and its [`AnnexBCopy`] are dropped without an error.
    AnnexBVar,
    /// The last function declaration of the name.
    Function(FunctionId),
    /// Only in a script; also a class.
    Let,
    /// Only in a script.
    Const,
}

/// A name that a script or sloppy eval code declares outside itself. Each name occurs once.
#[derive(Clone, Copy, Debug)]
pub struct OuterDeclaration {
    pub name: Name,
    pub kind: OuterDeclarationKind,
    pub destination: Destination,
    pub position: u32,
}

/// Annex B.3.3: when the declaration of a sloppy function in a block is reached, its value is copied to a `var`.
#[derive(Clone, Copy, Debug)]
pub struct AnnexBCopy {
    pub name: Name,
    pub from: VarId,
    pub to: Destination,
}

/// All that a direct eval needs to know of its call site. The code runs in the context that is current there.
#[derive(Clone, Debug)]
pub struct EvalContext {
    pub(crate) outer: Option<Arc<ScopeInfo>>,
    pub(crate) strict: bool,
}

#[derive(Debug, Default)]
pub struct Scopes {
    pub(crate) scopes: Vec<Scope>,
    pub(crate) variables: Vec<Variable>,
    pub(crate) resolutions: Vec<Resolution>,
    pub(crate) dynamic: Vec<VarId>,
    pub(crate) by_name: FxHashMap<(ScopeId, Name), VarId>,
    pub(crate) private_members: FxHashMap<VarId, PrivateMember>,
    pub(crate) annex_b: FxHashMap<FunctionId, AnnexBCopy>,
    pub(crate) outer_declarations: Vec<OuterDeclaration>,
    pub(crate) instance_initializer: Option<VarId>,
}

impl Scopes {
    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.index()]
    }

    pub fn variable(&self, id: VarId) -> &Variable {
        &self.variables[id.index()]
    }

    pub fn scope_count(&self) -> usize {
        self.scopes.len()
    }

    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    pub fn reference(&self, ident: Ident) -> Reference<'_> {
        let Resolution { target, needs_tdz_check, dynamic, .. } = self.resolutions[ident.id.0 as usize];
        Reference { dynamic: &self.dynamic[dynamic.0 as usize..dynamic.1 as usize], target, needs_tdz_check }
    }

    /// The variable `name` of exactly this scope of the unit. A synthetic one exists only if something uses it, except
    /// that a derived constructor always has [`Name::THIS`].
    pub fn find(&self, scope: ScopeId, name: Name) -> Option<VarId> {
        self.by_name.get(&(scope, name)).copied()
    }

    /// How many parent links lead from the context that is current in `from` to that of `to`, which is around it.
    pub fn context_depth(&self, from: ScopeId, to: ScopeId) -> u32 {
        self.scope(from).contexts - self.scope(to).contexts
    }

    /// Resolves the `name` of a `PrivateMember`, a `PrivateIn` or a private key.
    pub fn private_member(&self, name: Ident) -> PrivateMember {
        match self.reference(name).target {
            Target::Variable(variable) => self.private_members[&variable],
            Target::Global => unreachable!("an undeclared private name is an early error"),
        }
    }

    /// In a base constructor, or a unit with a `super()` call: the variable that holds the function to call on each
    /// new instance, if the class has one.
    pub fn instance_initializer(&self) -> Option<VarId> {
        self.instance_initializer
    }

    pub fn annex_b_copy(&self, declaration: FunctionId) -> Option<AnnexBCopy> {
        self.annex_b.get(&declaration).copied()
    }

    /// Functions first, then the rest, each in source order. Clashes with the scopes around a direct eval have been
    /// reported already; those with global declarations are for run time.
    pub fn outer_declarations(&self) -> &[OuterDeclaration] {
        &self.outer_declarations
    }

    /// For the `scope` of an `EvalCall`.
    pub fn eval_context(&self, scope: ScopeId) -> EvalContext {
        let scope = self.scope(scope);
        EvalContext { outer: scope.info.clone(), strict: scope.strict }
    }
}
