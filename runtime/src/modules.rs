//! Where ES modules come from. A module's name is its file's canonical path, or `node:NAME` for one of the library's.

use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use upshift_ignition::module;
use upshift_vm::{
    Attributes, Field, Gc, Intrinsic, JsResult, JsString, ModuleSource, Object, Promise, Throw, Value, Vm, trace_fields,
};

use crate::output::complain;
use crate::{bindings, library, program, report, script};

const FILE_SCHEME: &str = "file://";
const LIBRARY_SCHEME: &str = "node:";
/// As in Node.
const UNSETTLED_AWAIT: i32 = 13;

/// The promises of the modules that the program started with.
#[derive(Default)]
struct Started(std::cell::RefCell<Vec<Field<Gc<Promise>>>>);
trace_fields!(Started { 0 });

/// Starts the program's module. If it fails, that is an uncaught error of the job that learns of it.
pub fn run(vm: &Vm, path: &str) -> JsResult<()> {
    await_start(vm, module::run(vm, path)?)
}

/// Makes the program's end wait for a promise, as for its module's.
pub fn await_start(vm: &Vm, promise: Gc<Promise>) -> JsResult<()> {
    if let Some(Err(error)) = promise.result() {
        promise.mark_handled(vm);
        return Err(vm.rethrow(error));
    }
    vm.state::<Started>().0.borrow_mut().push(Field::new(promise));
    promise.when_settled(vm, |vm, _, result| result.map(drop).map_err(|e| report::throw_rejection(vm, e)), Value::NULL);
    Ok(())
}

/// Likewise in a microtask, as Node does: so the module's promise jobs run before its ticks.
pub fn start(vm: &Vm, path: Value) -> JsResult {
    vm.enqueue_continuation(|vm, path, _| run(vm, &bindings::text(vm, path)?), path);
    vm.run_microtasks().map(|()| Value::UNDEFINED)
}

/// For `require`: the module's namespace, or `undefined` if it awaits.
pub fn evaluate(vm: &Vm, path: &str) -> JsResult {
    module::evaluate_now(vm, path).map(|namespace| namespace.map_or(Value::UNDEFINED, Value::from))
}

/// The exit status of a program whose loop has run dry.
pub fn final_status(vm: &Vm) -> i32 {
    if vm.state::<Started>().0.borrow().iter().all(|promise| promise.get().result().is_some()) {
        return 0;
    }
    complain("a top-level await never settled");
    UNSETTLED_AWAIT
}

/// Gives the pending error the `code` by which Node's programs tell it from others.
fn with_code(vm: &Vm, throw: Throw, code: &str) -> Throw {
    let error = vm.catch(throw);
    error.as_object().inspect(|error| error.put(vm, vm.key("code"), vm.intern(code), Attributes::DEFAULT));
    vm.rethrow(error)
}

/// Without a referrer, the specifier is a path from the command line.
pub fn resolve(vm: &Vm, specifier: &str, referrer: Option<&str>) -> JsResult<String> {
    if let (Some(referrer), false) = (referrer, vm.flags.shell) {
        let arguments = [bindings::string(vm, specifier)?, bindings::string(vm, referrer)?];
        return bindings::text(vm, library::call(vm, "internal/esm", "resolve", &arguments)?);
    }
    if !vm.flags.shell && (specifier.starts_with("data:") || specifier.ends_with(']')) {
        return Ok(specifier.into());
    }
    let folder = referrer.and_then(|referrer| Path::new(referrer).parent()).unwrap_or(Path::new(""));
    let path = match specifier.strip_prefix(FILE_SCHEME) {
        Some(encoded) => Path::new(&*percent_decode_str(encoded).decode_utf8_lossy()).into(),
        None => folder.join(specifier),
    };
    path.canonicalize().map(|path| path.to_string_lossy().into_owned()).map_err(|_| {
        let importer = referrer.map(|referrer| format!(" imported from {referrer}")).unwrap_or_default();
        with_code(vm, vm.error(format_args!("Cannot find module '{specifier}'{importer}")), "ERR_MODULE_NOT_FOUND")
    })
}

pub fn load(vm: &Vm, name: &str, r#type: Option<&str>) -> JsResult<ModuleSource> {
    let read = || program::read_source(Path::new(name)).map_err(|error| vm.error(error));
    let refuse =
        |problem: &str, code| Err(with_code(vm, vm.type_error(format_args!("Module '{name}' {problem}")), code));
    match (r#type, name.ends_with(".json")) {
        (None, _) if name.starts_with(LIBRARY_SCHEME) => {
            let exports = library::call(vm, "internal/resolve", "requireBuiltin", &[bindings::string(vm, name)?])?;
            exports_of(vm, exports, exports)
        }
        (None, false) if vm.flags.shell => Ok(ModuleSource::Text(script::named(vm, name, read()?).source)),
        (None, false) => {
            let text = library::call(vm, "internal/esm", "sourceOf", &[bindings::string(vm, name)?])?;
            Ok(ModuleSource::Text(script::named(vm, name, script::source_of(vm, text)?).source))
        }
        (Some("json"), true) => {
            let parse = vm.realm().original(vm, Intrinsic::Json, "parse");
            let text = read()?;
            if text.len() > JsString::MAX_LENGTH {
                return Err(vm.string_too_long());
            }
            let value = vm.call(parse, Value::UNDEFINED, &[JsString::new(vm, text.text()).into()])?;
            exports_of(vm, value, Value::UNDEFINED)
        }
        (None, true) => refuse("needs an import attribute of \"type: json\"", "ERR_IMPORT_ATTRIBUTE_MISSING"),
        (Some("json"), false) => refuse("is not of type \"json\"", "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE"),
        (Some(other), _) => refuse(&format!("cannot have the type \"{other}\""), "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED"),
    }
}

/// A module with a default export, and with the properties of `named` if that is an object.
fn exports_of(vm: &Vm, default: Value, named: Value) -> JsResult<ModuleSource> {
    let exports = Object::with_prototype(vm, None);
    if named.is_object() {
        exports.copy_properties(vm, upshift_vm::ic::Access::Define, named, &[])?;
    }
    exports.put(vm, vm.key("default"), default, Attributes::DEFAULT);
    Ok(ModuleSource::Exports(exports))
}

pub fn fill_import_meta(vm: &Vm, name: &str, meta: Gc<Object>) {
    /// What a URL's path cannot hold as it is.
    const ESCAPED: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'#')
        .add(b'%')
        .add(b'<')
        .add(b'>')
        .add(b'?')
        .add(b'\\')
        .add(b'`')
        .add(b'{')
        .add(b'}');
    if !vm.flags.shell {
        // It can only fail for lack of stack, and then leaves the object as the shell has it.
        match library::call(vm, "internal/esm", "fillMeta", &[vm.string(name).into(), meta.into()]) {
            Ok(_) => return,
            Err(throw) => _ = vm.catch(throw),
        }
    }
    let folder = Path::new(name).parent().unwrap_or(Path::new("")).to_string_lossy();
    let url = format!("{FILE_SCHEME}{}", utf8_percent_encode(name, ESCAPED));
    for (key, value) in [("dirname", &*folder), ("filename", name), ("url", &url)] {
        meta.put(vm, vm.key(key), vm.string(value), Attributes::DEFAULT);
    }
}
