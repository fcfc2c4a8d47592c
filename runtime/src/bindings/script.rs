//! Finding, reading and compiling the program's code.

use std::path::Path;

use upshift_frontend::{Arena, parse_module};
use upshift_ignition::compile::{self, COMMON_JS};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{Args, JsResult, JsString, Member, Value, Vm};

use super::error::OrThrow;
use super::{array, string, strings, text};
use crate::{library, modules, program, script};

pub static MEMBERS: &[Member] = &[
    Member::method("builtinNames", 0, |vm, _| Ok(strings(vm, library::public_names()))),
    Member::method("entryKind", 1, |vm, args| {
        let kind =
            std::fs::metadata(text(vm, args.get(0))?).map(|entry| if entry.is_dir() { "folder" } else { "file" });
        Ok(kind.map_or(Value::UNDEFINED, |kind| vm.intern(kind).into()))
    })
    .costs(Cost::system_calls(1)),
    Member::method("realpath", 1, |vm, args| {
        let path = text(vm, args.get(0))?;
        string(vm, &std::fs::canonicalize(&path).or_throw_at(vm, "realpath", &path)?.to_string_lossy())
    })
    .costs(Cost::system_calls(2)),
    Member::method("readSource", 1, |vm, args| read_source(vm, &text(vm, args.get(0))?))
        .costs(Cost::system_calls(4).per(Size::Result, 0.2)),
    Member::method("compileScript", 2, |vm, args| Ok(compile::script(vm, named(vm, args)?)?.into())),
    Member::method("compileCommonJs", 3, compile_common_js),
    Member::method("isModuleSyntax", 1, |vm, args| {
        let source = script::source_of(vm, args.get(0))?;
        let options = compile::parser_options(vm, false);
        let is_common_js = upshift_frontend::parse_function_body(&source, &COMMON_JS, &options).is_ok();
        Ok((!is_common_js && parse_module(&Arena::new(), &source, &options).is_ok()).into())
    }),
    Member::method("moduleTree", 1, |vm, args| {
        let arena = Arena::new();
        let source = script::source_of(vm, args.get(0))?;
        let options = compile::parser_options(vm, false);
        let parsed = parse_module(&arena, &source, &options).map_err(|error| vm.syntax_error(error))?;
        let tree =
            upshift_frontend::print::estree(&parsed, options.stack_limit).map_err(|error| vm.syntax_error(error))?;
        let last_start = parsed.body.last().map_or(0, |statement| statement.span.start);
        Ok(array(vm, &[string(vm, &tree)?, last_start.into()]))
    }),
    Member::method("sourceNamed", 1, |vm, args| {
        let source = script::source_named(vm, &text(vm, args.get(0))?);
        Ok(source.map_or(Value::UNDEFINED, |source| JsString::new(vm, source.text()).into()))
    }),
    Member::method("checkModule", 2, |vm, args| {
        let script = named(vm, args)?;
        upshift_ignition::module::Handle::parse(vm, script, Value::UNDEFINED).map(|_| Value::UNDEFINED)
    }),
    Member::method("awaitStart", 1, |vm, args| {
        let promise = args.get(0).as_promise().ok_or_else(|| vm.type_error("Expected a promise"))?;
        modules::await_start(vm, promise).map(|()| Value::UNDEFINED)
    }),
    Member::method("startModule", 1, |vm, args| modules::start(vm, args.get(0))),
    Member::method("evaluateModule", 1, |vm, args| modules::evaluate(vm, &text(vm, args.get(0))?)),
];

pub fn read_source(vm: &Vm, path: &str) -> JsResult {
    program::log_source(Path::new(path));
    let source = program::decode(std::fs::read(Path::new(path)).or_throw_at(vm, "open", path)?);
    if source.len() > JsString::MAX_LENGTH {
        return Err(vm.string_too_long());
    }
    Ok(JsString::new(vm, source.text()).into())
}

/// From the arguments `(code, name)`.
fn named(vm: &Vm, args: &Args<'_>) -> JsResult<upshift_vm::Script> {
    Ok(script::named(vm, &text(vm, args.get(1))?, script::source_of(vm, args.get(0))?))
}

/// `compileCommonJs(code, name, mayBeModule)` gives `undefined` for code that is only valid as an ES module.
fn compile_common_js(vm: &Vm, args: &Args<'_>) -> JsResult {
    let script = named(vm, args)?;
    let source = script.source.clone();
    let error = match compile::common_js(vm, script) {
        Ok(body) => {
            // It may have a copy of the text that was read ahead, and one is enough.
            if let Some((script, _)) = body.data().user_script().filter(|(it, _)| it.source.len() == source.len()) {
                script::named(vm, &script.name, script.source.clone());
            }
            return Ok(body.into());
        }
        Err(throw) => vm.catch(throw),
    };
    if args.get(2).to_boolean() && parse_module(&Arena::new(), &source, &compile::parser_options(vm, false)).is_ok() {
        return Ok(Value::UNDEFINED);
    }
    Err(vm.rethrow(error))
}
