//! The ways to start a parse.

use crate::ast::{Element, FunctionId, Pattern, Stmts};
use crate::module::ModuleInfo;
use crate::parser::{Goal, LoneFunction, parse_lazy_function, parse_lone_function, parse_program};
use crate::{Arena, Error, EvalContext, FunctionFlags, FunctionSummary, Names, ScopeId, Scopes, Source, Span, Text};
use std::sync::Arc;

/// How deep expressions, statements and patterns may nest.
pub const MAX_NESTING: u32 = 2000;

/// Checks a regular expression literal. The error is the whole message.
pub type RegExpValidator = fn(pattern: &[u16], flags: &[u16]) -> Result<(), String>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The parser gives up when the address of one of its locals is below this. It needs a few kilobytes beyond it.
    pub stack_limit: usize,
    /// Accept `%Name(arguments)`.
    pub allow_natives: bool,
    /// Treat the code as strict from the start.
    pub strict: bool,
    /// Without one, any pattern and flags pass.
    pub validate_regexp: Option<RegExpValidator>,
}

/// One unit: a script, a module, eval code or a function.
pub struct Parsed<'a> {
    pub source: Source,
    pub names: Arc<Names>,
    pub scopes: Scopes,
    /// The functions directly inside the unit.
    pub functions: Vec<FunctionSummary>,
    /// The unit's outermost scope.
    pub scope: ScopeId,
    pub params: &'a [Element<'a>],
    pub rest: Option<Pattern<'a>>,
    /// Entered after the parameters are bound, if they are not simple.
    pub body_scope: Option<ScopeId>,
    pub body: Stmts<'a>,
    pub strict: bool,
    pub module: Option<ModuleInfo>,
    /// Where the regular expression literals start, which the lexer cannot tell alone.
    pub(crate) regexps: Vec<u32>,
}

impl Parsed<'_> {
    pub fn function(&self, id: FunctionId) -> &FunctionSummary {
        &self.functions[id.0 as usize]
    }
}

pub fn parse_script<'a>(arena: &'a Arena, source: &Source, options: &Options) -> Result<Parsed<'a>, Error> {
    parse_program(arena, source, Goal::Script, options).map_err(|error| *error)
}

pub fn parse_module<'a>(arena: &'a Arena, source: &Source, options: &Options) -> Result<Parsed<'a>, Error> {
    parse_program(arena, source, Goal::Module, options).map_err(|error| *error)
}

pub fn parse_indirect_eval<'a>(arena: &'a Arena, source: &Source, options: &Options) -> Result<Parsed<'a>, Error> {
    parse_program(arena, source, Goal::IndirectEval, options).map_err(|error| *error)
}

pub fn parse_direct_eval<'a>(
    arena: &'a Arena,
    source: &Source,
    context: &EvalContext,
    options: &Options,
) -> Result<Parsed<'a>, Error> {
    parse_program(arena, source, Goal::DirectEval(context), options).map_err(|error| *error)
}

/// Builds the tree of a pre-parsed function. `stack_limit` is as in [`Options`].
pub fn parse_function<'a>(
    arena: &'a Arena,
    function: &FunctionSummary,
    stack_limit: usize,
) -> Result<Parsed<'a>, Error> {
    parse_lazy_function(arena, function, stack_limit).map_err(|error| *error)
}

/// `new Function` and its async and generator kin. `parameters` are already joined with commas. The function's source
/// is the text that the specification assembles, and it closes over the global scope alone.
pub fn parse_dynamic_function(
    parameters: Text<'_>,
    body: Text<'_>,
    is_async: bool,
    is_generator: bool,
    options: &Options,
) -> Result<FunctionSummary, Error> {
    let mut flags = FunctionFlags::empty();
    flags.set(FunctionFlags::ASYNC, is_async);
    flags.set(FunctionFlags::GENERATOR, is_generator);
    let head =
        format!("{}function{} anonymous(", if is_async { "async " } else { "" }, if is_generator { "*" } else { "" });
    let parts = [Text::Latin1(head.as_bytes()), parameters, Text::Latin1(b"\n) {\n"), body, Text::Latin1(b"\n}")];
    let source = Source::from_utf16(parts.into_iter().flat_map(Text::units).collect::<Vec<_>>());
    let parameters = Span::new(head.len() as u32 - 1, (head.len() + parameters.len() + "\n)".len()) as u32);
    parse_lone_function(&source, LoneFunction::Dynamic { flags, parameters }, options).map_err(|error| *error)
}

/// All of `source` as the body of a function with these parameters, as a CommonJS module is.
pub fn parse_function_body(source: &Source, parameters: &[&str], options: &Options) -> Result<FunctionSummary, Error> {
    parse_lone_function(source, LoneFunction::Body { parameters }, options).map_err(|error| *error)
}

/// A source that is one function expression, or an arrow function without `this`. It closes over the global scope alone.
pub fn parse_function_expression(source: &Source, options: &Options) -> Result<FunctionSummary, Error> {
    parse_lone_function(source, LoneFunction::Expression, options).map_err(|error| *error)
}
