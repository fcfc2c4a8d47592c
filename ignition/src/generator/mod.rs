//! From a syntax tree to a [`Unit`], in one walk.
//!
//! An expression is compiled for one of four purposes: its value in the accumulator (`expr`), its value in some
//! register (`operand`), its effects alone (`effect`), or a jump on its truthiness (`branch`).
//!
//! Registers are allocated as a stack: the variables of each scope, and above them the temporaries, which `expr`,
//! `effect`, `branch` and `statement` give back when they return. Each context has a register of its own.
//!
//! The generator emits plain code, and leaves redundant transfers, jumps to jumps and unreachable code to the
//! [optimizers](crate::optimizer). The accumulator is never live at a loop's header, nor between statements.
//!
//! A failure does not unwind: it is noted, and the walk goes on to its end without descending any further.

mod assignment;
mod builder;
mod call;
mod class;
mod condition;
mod control;
mod expression;
mod fold;
mod function;
mod iteration;
mod literal;
mod loops;
mod module;
mod operator;
mod pattern;
mod place;
mod scope;
mod statement;
mod suspend;
mod switch;
mod tables;
mod variable;

use upshift_frontend::{FunctionSummary, Parsed, ScopeId, Scopes, Span};

use crate::bytecode::{ArgumentsKind, Label, Listing, Reg, Unit, encode};
use crate::optimizer::PassSet;

/// What kind of unit a tree is.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    Function(&'a FunctionSummary),
    /// A script, a module or eval code.
    Program,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// The generator gives up when the address of one of its locals is below this. It needs a few kilobytes beyond.
    pub stack_limit: usize,
    pub passes: PassSet,
    /// If given, any other `%Name` is an error.
    pub only_natives: Option<&'static [upshift_vm::Member]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Out of stack: to be thrown as a `RangeError`.
    TooDeep,
    /// A native that is not allowed, or has the wrong number of arguments: a `SyntaxError`.
    Unsupported,
}

pub fn generate(parsed: &Parsed<'_>, goal: Goal<'_>, options: &Options) -> Result<Unit, Error> {
    let mut generator = Generator::new(parsed, goal, *options);
    match goal {
        Goal::Function(summary) => generator.function(summary),
        Goal::Program => generator.program(),
    }
    let Generator { mut listing, tables, error, arguments, rest, .. } = generator;
    if let Some(error) = error {
        return Err(error);
    }
    let removed = options.passes.run(&mut listing);
    listing.separate_loop_headers();
    Ok(Unit {
        code: encode(&listing),
        parameter_count: parsed.params.len() as u32,
        arguments,
        rest,
        constants: tables.constants.into(),
        functions: tables.functions.into(),
        literals: tables.literals.into(),
        property_sites: tables.property_sites.into(),
        global_sites: tables.global_sites.into(),
        call_sites: tables.call_sites.into(),
        source: parsed.source.clone(),
        names: parsed.names.clone(),
        removed,
    })
}

struct Generator<'a> {
    parsed: &'a Parsed<'a>,
    scopes: &'a Scopes,
    goal: Goal<'a>,
    options: Options,
    error: Option<Error>,

    listing: Listing,
    tables: tables::Tables<'a>,
    /// The source position and the handler of the bytecodes to come.
    position: u32,
    handler: Option<Label>,
    next_register: Reg,
    /// For each register, the number of lines up to the last assignment to a variable in it.
    last_assignments: Vec<u32>,

    scope: ScopeId,
    /// Holds the innermost context.
    context: Reg,
    /// By `VarId`, for local variables.
    variable_registers: Vec<Option<Reg>>,
    /// By `ScopeId`, for the unit's own scopes with contexts.
    context_registers: Vec<Reg>,
    controls: Vec<control::Control>,
    /// Where the innermost optional chain goes when it meets `undefined` or `null`.
    chain_exit: Option<Label>,

    arguments: Option<(Reg, ArgumentsKind)>,
    rest: Option<Reg>,
    /// The generator object of a resumable function.
    activation: Option<Reg>,
    /// The value of a program so far.
    completion: Option<Reg>,
    /// The resources of the innermost scope with `using` declarations.
    dispose_stack: Option<Reg>,
}

impl<'a> Generator<'a> {
    fn new(parsed: &'a Parsed<'a>, goal: Goal<'a>, options: Options) -> Self {
        let register_count = Reg::FIRST_PARAMETER.0 + parsed.params.len() as u32;
        let first_local = Reg(register_count);
        // Generated code has bodies so long that growing would copy megabytes.
        let lines = Vec::with_capacity(128.max(parsed.body.len() * 8));
        Generator {
            parsed,
            scopes: &parsed.scopes,
            goal,
            options,
            error: None,
            listing: Listing { lines, register_count, first_local, ..Listing::default() },
            tables: tables::Tables::default(),
            position: 0,
            handler: None,
            next_register: first_local,
            last_assignments: vec![0; register_count as usize],
            scope: parsed.scope,
            context: Reg::CONTEXT,
            variable_registers: vec![None; parsed.scopes.variable_count()],
            context_registers: vec![Reg::CONTEXT; parsed.scopes.scope_count()],
            controls: Vec::new(),
            chain_exit: None,
            arguments: None,
            rest: None,
            activation: None,
            completion: None,
            dispose_stack: None,
        }
    }

    #[cold]
    fn fail(&mut self, kind: ErrorKind, span: Span, message: &str) {
        self.error.get_or_insert_with(|| Error { kind, message: message.into(), span });
    }

    /// Whether the walk may go down into the node at `span`. Every cycle of recursion asks.
    #[inline]
    fn may_descend(&mut self, span: Span) -> bool {
        if std::ptr::from_ref(&span).addr() < self.options.stack_limit {
            self.fail(ErrorKind::TooDeep, span, "Maximum call stack size exceeded");
        }
        self.error.is_none()
    }

    fn is_strict(&self) -> bool {
        self.scopes.scope(self.scope).strict
    }

    fn summary(&self) -> Option<&'a FunctionSummary> {
        match self.goal {
            Goal::Function(summary) => Some(summary),
            Goal::Program => None,
        }
    }
}
