//! What is kept of a function between its pre-parse and its first call.

use crate::scope::{FreeName, ScopeInfo};
use crate::{Name, Names, ScopeId, Source, Span};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// Written with the `function` keyword.
    Normal,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
    /// Defines the instance fields of a class, or its static ones. Called as a method.
    ClassInitializer,
    /// Called as a method.
    StaticBlock,
}

impl FunctionKind {
    pub fn is_class_constructor(self) -> bool {
        matches!(self, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
    }

    pub(crate) fn has_home_object(self) -> bool {
        !matches!(self, FunctionKind::Normal | FunctionKind::Arrow)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u16 {
        const STRICT = 1;
        const ASYNC = 1 << 1;
        const GENERATOR = 1 << 2;
        /// No defaults, patterns or rest.
        const SIMPLE_PARAMETERS = 1 << 3;
        /// A function expression whose name is a variable inside it.
        const BINDS_OWN_NAME = 1 << 4;
        /// A static member of a class.
        const STATIC = 1 << 5;
        /// The constructor of a class that has none written.
        const DEFAULT_CONSTRUCTOR = 1 << 6;
        /// An arrow function without braces.
        const EXPRESSION_BODY = 1 << 7;
        /// It, or a function inside it, has a direct eval.
        const CONTAINS_EVAL = 1 << 8;
        /// It, or an arrow function or eval inside it, may use its `arguments` object.
        const USES_ARGUMENTS = 1 << 9;
        /// Likewise for its `this`.
        const USES_THIS = 1 << 10;
        /// Likewise for its home object.
        const USES_HOME = 1 << 11;
    }
}

/// What all the units of one source text share.
pub(crate) struct Script {
    pub source: Source,
    pub names: Arc<Names>,
    pub is_module: bool,
    pub allow_natives: bool,
}

/// The part of a summary that does not depend on the scopes around the function.
pub(crate) struct FunctionData {
    pub kind: FunctionKind,
    pub flags: FunctionFlags,
    pub name: Option<Name>,
    pub length: u32,
    pub parameter_count: u32,
    pub this_assignments: u32,
    pub span: Span,
    pub form: Form,
    /// The names that it or its inner functions use and do not declare.
    pub free: Box<[FreeName]>,
    /// The functions and field initializers directly inside it, in the order in which a parse meets them.
    pub inner: Box<[Arc<FunctionData>]>,
}

/// Where a later parse finds the code of a function.
#[derive(Clone)]
pub(crate) enum Form {
    /// Parameters at this position, then a body.
    Written(u32),
    /// The whole source is its body, and these are its parameters.
    Unwrapped(Box<[Name]>),
    /// The span is the block.
    StaticBlock,
    /// The span is the expression. It is never compiled alone, only as one of `Members`.
    FieldValue,
    Members(Box<[SavedMember]>),
    DefaultConstructor,
}

/// One step of a class's initializer.
#[derive(Clone)]
pub(crate) enum SavedMember {
    Brand(Name),
    /// `key_variable` holds the key if that is computed.
    Field {
        key_start: u32,
        key_variable: Option<Name>,
        value: Option<Arc<FunctionData>>,
    },
    StaticBlock(Arc<FunctionData>),
}

impl FunctionData {
    /// A strict function without parameters that the source does not spell out.
    pub fn synthetic(kind: FunctionKind, flags: FunctionFlags, span: Span, form: Form) -> Arc<FunctionData> {
        Arc::new(FunctionData {
            kind,
            flags: flags | FunctionFlags::STRICT | FunctionFlags::SIMPLE_PARAMETERS | FunctionFlags::USES_THIS,
            name: None,
            length: 0,
            parameter_count: 0,
            this_assignments: 0,
            span,
            form,
            free: Box::default(),
            inner: Box::default(),
        })
    }
}

/// What a class adds to the summary of its constructor.
#[derive(Clone, Copy)]
pub(crate) struct ClassFacts {
    pub name: Option<Name>,
    pub span: Span,
    pub field_count: u32,
}

/// A function that has been checked but has no tree yet. Cheap to clone, and independent of any arena.
#[derive(Clone)]
pub struct FunctionSummary {
    pub(crate) data: Arc<FunctionData>,
    pub(crate) script: Arc<Script>,
    pub(crate) outer: Option<Arc<ScopeInfo>>,
    pub(crate) class: Option<ClassFacts>,
    /// A scope of the unit that it is directly inside.
    pub(crate) defined_in: ScopeId,
}

impl FunctionSummary {
    /// Whether both stand for one function of one parse of a script, and so compile to the same.
    pub fn is(&self, other: &FunctionSummary) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }

    pub fn kind(&self) -> FunctionKind {
        self.data.kind
    }

    pub fn flags(&self) -> FunctionFlags {
        self.data.flags
    }

    pub fn is_strict(&self) -> bool {
        self.flags().contains(FunctionFlags::STRICT)
    }

    pub fn is_async(&self) -> bool {
        self.flags().contains(FunctionFlags::ASYNC)
    }

    pub fn is_generator(&self) -> bool {
        self.flags().contains(FunctionFlags::GENERATOR)
    }

    /// The name after `function`, or for a constructor after `class`. Others take theirs from where they stand.
    pub fn name(&self) -> Option<Name> {
        self.class.map_or(self.data.name, |class| class.name)
    }

    /// The value of its `length` property.
    pub fn length(&self) -> u32 {
        self.data.length
    }

    /// Not counting a rest parameter.
    pub fn parameter_count(&self) -> u32 {
        self.data.parameter_count
    }

    /// How many `this.x = …` it has, plus the instance fields for a constructor: a hint for the size of instances.
    pub fn this_assignments(&self) -> u32 {
        self.data.this_assignments + self.class.map_or(0, |class| class.field_count)
    }

    /// The text that `toString` gives.
    pub fn span(&self) -> Span {
        self.class.map_or(self.data.span, |class| class.span)
    }

    pub fn source(&self) -> &Source {
        &self.script.source
    }
}

impl std::fmt::Debug for FunctionSummary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} function at {:?}", self.kind(), self.span().range())
    }
}
