//! From source text to functions.
//!
//! Top-level code is compiled at once, into a function without parameters that returns its completion value. Any
//! other function is only checked, and [`ensure_compiled`] gives it bytecode at its first call. Everything is made
//! in the current realm.

mod cache;
mod constants;
mod error;

pub(crate) use constants::link_constants;
pub use error::excerpt;
pub(crate) use error::syntax_error_at;

use std::rc::Rc;

use upshift_frontend::{self as frontend, Arena, FunctionSummary, Parsed, Shift, Source, Span, Text};
use upshift_vm::events::{Event, EventKind, Stage, Work};
use upshift_vm::{
    Function, FunctionData, FunctionKind, Gc, JsResult, JsString, Origin, Record, Script, ScriptBuiltin,
    SourceFunction, StackFrame, Value, Vm,
};

use crate::bytecode::{BytecodeOffset, Unit};
use crate::generator::{self, Goal};
use crate::optimizer::{PASSES, PassSet};
use crate::{Body, Ignition, Profiles, body_of};
use cache::Purpose;
use constants::EvalScope;
use error::Failure;

/// What stack traces call code that came from a string.
pub(crate) const EVAL_NAME: &str = "<anonymous>";
/// The stack that compiling may use beyond the program's, so that a first call near the limit gets as far as a second.
pub(crate) const EXTRA_STACK: usize = 128 << 10;
/// So that the tree of most functions takes one allocation.
const TREE_BYTES_PER_UNIT: usize = 12;
const MAX_FIRST_TREE_BYTES: usize = 32 << 10;
/// The parameters of a CommonJS module.
pub const COMMON_JS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

/// 16.1.5 ParseScript. The function expects the global object as `this`.
pub fn script(vm: &Vm, script: Script) -> JsResult<Gc<Function>> {
    let _parsing = vm.enter_parser();
    let arena = Arena::new();
    let script = file(vm, script);
    let parsed = frontend::parse_script(&arena, &script.source, &parser_options(vm, script.internal));
    program(vm, &parsed.map_err(|error| Failure::from(error).throw_in(vm, &script))?, script, Value::UNDEFINED)
}

/// Like [`script`], for a program's string, which may come again.
pub fn script_from_string(vm: &Vm, name: &str, text: Gc<JsString>, shift: Shift) -> JsResult<Gc<Function>> {
    cache::closure(vm, Purpose::Script { name: name.into(), shift }, text, Value::UNDEFINED, || {
        let source = Source::from(text.text(vm)).shifted(shift);
        script(vm, Script { name: name.into(), source, internal: false })
    })
}

/// The syntax of 16.2.1.7.1 ParseModule.
pub(crate) fn parse_module<'a>(vm: &Vm, arena: &'a Arena, script: Script) -> JsResult<(Rc<Script>, Parsed<'a>)> {
    let _parsing = vm.enter_parser();
    let script = file(vm, script);
    let parsed = frontend::parse_module(arena, &script.source, &parser_options(vm, script.internal));
    parsed.map_err(|error| Failure::from(error).throw_in(vm, &script)).map(|parsed| (script, parsed))
}

/// The function of a module whose context is `context`.
pub(crate) fn module(vm: &Vm, parsed: &Parsed<'_>, script: Rc<Script>, context: Value) -> JsResult<Gc<Function>> {
    let _parsing = vm.enter_parser();
    program(vm, parsed, script, context)
}

/// 19.2.1.2 HostEnsureCanCompileStrings
fn ensure_can_compile_strings(vm: &Vm) -> JsResult<()> {
    if vm.realm().compiles_strings.get() {
        return Ok(());
    }
    Err(vm.eval_error("Code generation from strings disallowed for this context"))
}

/// The code of an indirect eval. The function expects the global object as `this`.
pub fn indirect_eval(vm: &Vm, source: Gc<JsString>) -> JsResult<Gc<Function>> {
    ensure_can_compile_strings(vm)?;
    cache::closure(vm, Purpose::IndirectEval, source, Value::UNDEFINED, || {
        let _parsing = vm.enter_parser();
        let arena = Arena::new();
        let script = anonymous(vm, source.text(vm).into());
        let parsed = frontend::parse_indirect_eval(&arena, &script.source, &parser_options(vm, false));
        program(vm, &parsed.map_err(|error| Failure::from(error).throw(vm))?, script, Value::UNDEFINED)
    })
}

/// The code of a direct eval, from the arguments of `DirectEval`. The function expects the global object as `this`.
pub fn direct_eval(vm: &Vm, source: Gc<JsString>, scope: Value, context: Value) -> JsResult<Gc<Function>> {
    ensure_can_compile_strings(vm)?;
    let scope = scope.cast::<Record<EvalScope>>().ok_or_else(|| vm.type_error("This is not the scope of an eval"))?;
    cache::closure(vm, Purpose::DirectEval(scope.1), source, context, || {
        let _parsing = vm.enter_parser();
        let arena = Arena::new();
        let script = anonymous(vm, source.text(vm).into());
        let parsed = frontend::parse_direct_eval(&arena, &script.source, &scope.0, &parser_options(vm, false));
        program(vm, &parsed.map_err(|error| Failure::from(error).throw(vm))?, script, context)
    })
}

/// The heart of 20.2.1.1.1 CreateDynamicFunction. The parameters are already joined with commas.
pub fn dynamic_function(
    vm: &Vm,
    parameters: Text<'_>,
    body: Gc<JsString>,
    kind: FunctionKind,
) -> JsResult<Gc<Function>> {
    ensure_can_compile_strings(vm)?;
    cache::closure(vm, Purpose::Function { kind, parameters: parameters.to_utf16() }, body, Value::UNDEFINED, || {
        let _parsing = vm.enter_parser();
        let is_async = matches!(kind, FunctionKind::Async | FunctionKind::AsyncGenerator);
        let is_generator = matches!(kind, FunctionKind::Generator | FunctionKind::AsyncGenerator);
        let options = parser_options(vm, false);
        let summary = frontend::parse_dynamic_function(parameters, body.text(vm), is_async, is_generator, &options)
            .map_err(|error| Failure::from(error).throw(vm))?;
        let data = function_data(vm, anonymous(vm, summary.source().clone()), &summary, vm.intern("anonymous"));
        Ok(Function::closure(vm, data, Value::UNDEFINED))
    })
}

/// All of a file as the body of a function with these parameters, as a CommonJS module is.
pub fn function_body(vm: &Vm, script: Script, parameters: &[&str]) -> JsResult<Gc<Function>> {
    let _parsing = vm.enter_parser();
    let script = file(vm, script);
    let summary = frontend::parse_function_body(&script.source, parameters, &parser_options(vm, script.internal))
        .map_err(|error| Failure::from(error).throw_in(vm, &script))?;
    vm.erase_traces();
    Ok(Function::closure(vm, function_data(vm, script, &summary, vm.empty_string()), Value::UNDEFINED))
}

/// The function of a CommonJS module, whose name is its path.
pub fn common_js(vm: &Vm, script: Script) -> JsResult<Gc<Function>> {
    let _parsing = vm.enter_parser();
    let profiles = Profiles::of(vm);
    profiles.note_module(&script);
    let Some(summary) = profiles.take_module(vm, &script) else {
        return function_body(vm, script, &COMMON_JS);
    };
    let script = share(vm, Script { source: summary.source().clone(), ..script });
    Ok(Function::closure(vm, function_data(vm, script, &summary, vm.empty_string()), Value::UNDEFINED))
}

/// The body of a function in JavaScript, compiled now unless it has been.
#[inline]
pub fn ensure_compiled(vm: &Vm, function: Gc<FunctionData>) -> JsResult<Gc<Record<Body>>> {
    body_of(function).map_or_else(|| vm.in_realm(function.realm, || compile_function(vm, function)), Ok)
}

#[cold]
#[inline(never)]
fn compile_function(vm: &Vm, function: Gc<FunctionData>) -> JsResult<Gc<Record<Body>>> {
    let _parsing = vm.enter_parser();
    let (script, summary) = match &function.origin {
        Origin::Source { script, summary: Some(summary), .. } => (script.clone(), summary.clone()),
        Origin::Builtin(builtin) => parse_builtin(vm, builtin)?,
        _ => unreachable!("top-level code is compiled at once, and a native has no bytecode"),
    };
    if let Some(unit) = Profiles::of(vm).take_unit(vm, &summary) {
        return install(vm, function, script, summary.span(), unit);
    }
    let arena = Arena::with_capacity((summary.span().range().len() * TREE_BYTES_PER_UNIT).min(MAX_FIRST_TREE_BYTES));
    let parsed = frontend::parse_function(&arena, &summary, stack_limit(vm));
    let parsed = parsed.map_err(|error| Failure::from(error).throw(vm))?;
    generate(vm, function, script, &parsed, Goal::Function(&summary))
}

fn parse_builtin(vm: &Vm, builtin: &ScriptBuiltin) -> JsResult<(Rc<Script>, FunctionSummary)> {
    let file = builtin.file;
    let head = format!("function {}(", builtin.function);
    let starts_line = |&at: &usize| at == 0 || file[..at].ends_with('\n');
    let start = file.match_indices(&head).map(|found| found.0).find(starts_line).expect("the builtin is in its file");
    let length = file[start..].find("\n}").expect("the builtin ends at the start of a line") + "\n}".len();
    let script = Rc::new(Script { name: "<builtin>".into(), source: file[start..][..length].into(), internal: true });
    let options = frontend::Options { strict: true, ..parser_options(vm, true) };
    let summary = frontend::parse_function_expression(&script.source, &options);
    summary.map_err(|error| Failure::from(error).throw_in(vm, &script)).map(|summary| (script, summary))
}

fn program(vm: &Vm, parsed: &Parsed<'_>, script: Rc<Script>, context: Value) -> JsResult<Gc<Function>> {
    let span = Span::new(0, script.source.len() as u32);
    let origin = Origin::Source { script: script.clone(), span, summary: None };
    let awaits = parsed.module.as_ref().is_some_and(|module| module.has_top_level_await);
    let kind = if awaits { FunctionKind::Async } else { FunctionKind::Method };
    let function = SourceFunction { origin, kind, name: vm.empty_string(), length: 0, size_hint: 0 };
    let data = FunctionData::interpreted(vm, function);
    generate(vm, data, script, parsed, Goal::Program)?;
    Ok(Function::closure(vm, data, context))
}

fn generate(
    vm: &Vm,
    function: Gc<FunctionData>,
    script: Rc<Script>,
    parsed: &Parsed<'_>,
    goal: Goal<'_>,
) -> JsResult<Gc<Record<Body>>> {
    let options = generator_options(vm, script.internal);
    let unit =
        generator::generate(parsed, goal, &options).map_err(|error| Failure::from(error).throw_in(vm, &script))?;
    Profiles::of(vm).offer_inner_functions(&unit, options);
    let span = match goal {
        Goal::Function(summary) => summary.span(),
        // A profile must tell it from a function that is all of the text.
        Goal::Program => Span::default(),
    };
    install(vm, function, script, span, unit)
}

pub(crate) fn generator_options(vm: &Vm, internal: bool) -> generator::Options {
    let passes = PassSet::matching(|name| vm.flags.pass_enabled(name));
    let only_natives = (!internal).then_some(vm.library.test_hooks);
    generator::Options { stack_limit: stack_limit(vm), passes, only_natives }
}

/// Gives the function its bytecode. `span` is its place in a profile.
fn install(
    vm: &Vm,
    function: Gc<FunctionData>,
    script: Rc<Script>,
    span: Span,
    mut unit: Unit,
) -> JsResult<Gc<Record<Body>>> {
    if vm.flags.print_bytecode && (!script.internal || vm.flags.filter.is_some()) {
        let at = function.reference();
        if function.passes_filter(vm) {
            let name = if at.name.is_empty() { "<anonymous>" } else { &at.name };
            let listing = format!("[bytecode for {name} ({}:{}:{})]\n{unit}\n", at.file, at.line, at.column);
            // A closed pipe is no reason to stop the program.
            _ = std::io::Write::write_all(&mut std::io::stdout(), listing.as_bytes());
        }
    }
    crate::interpreter::keep_interpreted_if_mentioned(vm, function);
    let profiles = Profiles::of(vm);
    let saved = profiles.before_link(vm, span, &mut unit);
    // Linking may collect, and the parser's hashes are not the same in every run.
    vm.erase_traces();
    let body = Body::link(vm, function, script.clone(), unit)?;
    profiles.after_link(vm, &script, span, &body, saved);
    report(vm, function, &body.unit);
    Ignition::of(vm).tiering.on_bytecode(vm, function, body.unit.code.bytes.len() as u32);
    Ok(body)
}

/// Tells the event stream and the virtual clock of a function's new bytecode.
fn report(vm: &Vm, function: Gc<FunctionData>, unit: &Unit) {
    function.open_account(vm);
    function.charge(vm, Work::ParsedFunction, 1);
    function.charge(vm, Work::GeneratedByte, unit.code.bytes.len() as u64);
    PASSES
        .iter()
        .zip(unit.removed)
        .for_each(|(pass, count)| vm.events.count_pass(pass.name, "bytecodes removed", count));
    if vm.events.wants(EventKind::Listing) && function.passes_filter(vm) {
        let site =
            |offset: BytecodeOffset| StackFrame { function, bytecode_offset: offset.0, optimized: false }.site(vm);
        let lines = unit.lines(&unit.code.bytes).map(|(offset, text)| (text, Some(site(offset)))).collect();
        let sources = function.excerpt().into_iter().collect();
        let stages = vec![Stage { name: "bytecode", lines }];
        vm.events.emit(Event::Listing { function: function.reference(), tier: None, osr: false, sources, stages });
    }
}

pub(crate) fn function_data(
    vm: &Vm,
    script: Rc<Script>,
    summary: &FunctionSummary,
    name: Gc<JsString>,
) -> Gc<FunctionData> {
    let kind = match (summary.is_async(), summary.is_generator(), summary.kind()) {
        (true, true, _) => FunctionKind::AsyncGenerator,
        (true, false, _) => FunctionKind::Async,
        (false, true, _) => FunctionKind::Generator,
        (_, _, frontend::FunctionKind::Normal) => FunctionKind::Normal,
        (_, _, frontend::FunctionKind::BaseConstructor) => FunctionKind::BaseConstructor,
        (_, _, frontend::FunctionKind::DerivedConstructor) => FunctionKind::DerivedConstructor,
        _ => FunctionKind::Method,
    };
    let origin = Origin::Source { script, span: summary.span(), summary: Some(summary.clone()) };
    let size_hint = summary.this_assignments().try_into().unwrap_or(u16::MAX);
    FunctionData::interpreted(vm, SourceFunction { origin, kind, name, length: summary.length(), size_hint })
}

/// Drops a byte order mark, which would hide a hashbang and shift the first line's columns.
fn file(vm: &Vm, mut script: Script) -> Rc<Script> {
    if let Text::Utf16([0xFEFF, rest @ ..]) = script.source.text() {
        script.source = Source::from_utf16(rest);
    }
    share(vm, script)
}

fn anonymous(vm: &Vm, source: Source) -> Rc<Script> {
    share(vm, Script { name: EVAL_NAME.into(), source, internal: false })
}

/// A script dies with its functions, and must count toward a collection as they do.
fn share(vm: &Vm, script: Script) -> Rc<Script> {
    /// The parser's table of names has about this size even for an empty script.
    const NAMES_BYTES: usize = 4 << 10;
    vm.heap.add_external_bytes(script.source.len() + NAMES_BYTES);
    vm.events.meter().inspect(|meter| meter.add(Work::SourceUnit, script.source.len() as u64));
    Rc::new(script)
}

fn stack_limit(vm: &Vm) -> usize {
    vm.stack_limit.get().saturating_sub(EXTRA_STACK)
}

/// How this engine parses a program's text, or with `internal` its own.
pub fn parser_options(vm: &Vm, internal: bool) -> frontend::Options {
    frontend::Options {
        stack_limit: stack_limit(vm),
        allow_natives: internal || vm.allows_natives.get(),
        strict: false,
        validate_regexp: Some(upshift_regexp::validate),
    }
}
