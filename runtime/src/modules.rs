//! Where ES modules come from. As Node, `internal/esm.js` decides that. The shell knows only files, by their paths.

use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use upshift_ignition::module;
use upshift_vm::{
    Attributes, Field, Gc, Intrinsic, JsResult, JsString, ModuleRequest, ModuleSource, Object, Promise, Script, Throw,
    Value, Vm, trace_fields,
};

use crate::bindings::module_records;
use crate::output::complain;
use crate::{bindings, library, program, report, script};

const FILE_SCHEME: &str = "file://";
/// Before a specifier, it says that this is a module's name already.
const RESOLVED: char = '\0';
/// As in Node.
const UNSETTLED_AWAIT: i32 = 13;

/// The promises of the modules that the program started with.
#[derive(Default)]
struct Started(std::cell::RefCell<Vec<Field<Gc<Promise>>>>);
trace_fields!(Started { 0 });

/// The names of the ES modules that stack traces show as URLs.
#[derive(Default)]
struct Names(std::cell::RefCell<rustc_hash::FxHashSet<String>>);
trace_fields!(Names {} untraced { 0 });

fn entry_specifier(vm: &Vm, name: &str) -> String {
    if vm.flags.shell { name.into() } else { format!("{RESOLVED}{name}") }
}

/// Starts the program's module. If it fails, that is an uncaught error of the job that learns of it.
pub fn run(vm: &Vm, path: &str) -> JsResult<()> {
    await_start(vm, module::run(vm, &entry_specifier(vm, path))?)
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
    module::evaluate_now(vm, &entry_specifier(vm, path))
        .map(|namespace| namespace.map_or(Value::UNDEFINED, Value::from))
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
pub fn resolve(vm: &Vm, request: &ModuleRequest, referrer: Option<&str>) -> JsResult<String> {
    let specifier = &request.specifier;
    if let Some(name) = specifier.strip_prefix(RESOLVED).filter(|_| referrer.is_none()) {
        return Ok(name.into());
    }
    if !vm.flags.shell {
        let arguments = [module_records::describe(vm, request), bindings::string(vm, referrer.unwrap_or_default())?];
        return bindings::text(vm, library::call(vm, "internal/esm", "resolveRequest", &arguments)?);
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

/// A script of `vm` may have a function that answers its `import()`.
pub fn import_dynamically(vm: &Vm, script: &Script, request: &ModuleRequest) -> JsResult<Option<Value>> {
    if !library::is_loaded(vm, "internal/vm/importers") {
        return Ok(None);
    }
    let member = vm.intrinsic(Intrinsic::FunctionPrototype).into();
    let code = JsString::new(vm, script.source.text()).into();
    let arguments = [member, bindings::string(vm, &script.name)?, code, module_records::describe(vm, request)];
    library::call(vm, "internal/vm/importers", "answer", &arguments).map(Value::defined)
}

/// The library gives a module's text; or an object with its `exports`, or with the text of a `facade` of CommonJS.
fn load_as_node(vm: &Vm, name: &str, r#type: Option<&str>) -> JsResult<ModuleSource> {
    let r#type = r#type.map_or(Ok(Value::UNDEFINED), |r#type| bindings::string(vm, r#type))?;
    let loaded = library::call(vm, "internal/esm", "load", &[bindings::string(vm, name)?, r#type])?;
    if loaded.is_string() {
        vm.state::<Names>().0.borrow_mut().insert(name.into());
        return Ok(ModuleSource::Text(script::named(vm, name, script::source_of(vm, loaded)?).source));
    }
    match loaded.get(vm, vm.key("exports"))?.as_object() {
        Some(exports) => Ok(ModuleSource::Exports(exports)),
        None => Ok(ModuleSource::Text(script::source_of(vm, loaded.get(vm, vm.key("facade"))?)?)),
    }
}

pub fn load(vm: &Vm, name: &str, r#type: Option<&str>) -> JsResult<ModuleSource> {
    if !vm.flags.shell {
        return load_as_node(vm, name, r#type);
    }
    let read = || program::read_source(Path::new(name)).map_err(|error| vm.error(error));
    let refuse =
        |problem: &str, code| Err(with_code(vm, vm.type_error(format_args!("Module '{name}' {problem}")), code));
    match (r#type, name.ends_with(".json")) {
        (None, false) => Ok(ModuleSource::Text(script::named(vm, name, read()?).source)),
        (Some("json"), true) => {
            let parse = vm.realm().original(vm, Intrinsic::Json, "parse");
            let text = read()?;
            if text.len() > JsString::MAX_LENGTH {
                return Err(vm.string_too_long());
            }
            let value = vm.call(parse, Value::UNDEFINED, &[JsString::new(vm, text.text()).into()])?;
            let exports = Object::with_prototype(vm, None);
            exports.put(vm, vm.key("default"), value, Attributes::DEFAULT);
            Ok(ModuleSource::Exports(exports))
        }
        (None, true) => refuse("needs an import attribute of \"type: json\"", "ERR_IMPORT_ATTRIBUTE_MISSING"),
        (Some("json"), false) => refuse("is not of type \"json\"", "ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE"),
        (Some(other), _) => refuse(&format!("cannot have the type \"{other}\""), "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED"),
    }
}

fn file_url(path: &str) -> String {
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
    format!("{FILE_SCHEME}{}", utf8_percent_encode(path, ESCAPED))
}

/// In a name, a URL's query follows the path after a zero.
pub fn url_of_module(vm: &Vm, name: &str) -> Option<String> {
    let (path, query) = name.split_once('\0').unwrap_or((name, ""));
    (path.starts_with('/') && vm.state::<Names>().0.borrow().contains(name)).then(|| file_url(path) + query)
}

/// The reverse, for any name in a stack trace.
pub fn name_of_url(vm: &Vm, url: &str) -> String {
    let names = vm.state::<Names>().0.borrow();
    names.iter().find(|name| url_of_module(vm, name).is_some_and(|own| own == url)).map_or(url, String::as_str).into()
}

pub fn fill_import_meta(vm: &Vm, name: &str, meta: Gc<Object>) {
    if !vm.flags.shell {
        // It can only fail for lack of stack, and then leaves the object as the shell has it.
        match library::call(vm, "internal/esm", "fillMeta", &[vm.string(name).into(), meta.into()]) {
            Ok(_) => return,
            Err(throw) => _ = vm.catch(throw),
        }
    }
    let folder = Path::new(name).parent().unwrap_or(Path::new("")).to_string_lossy();
    let url = file_url(name);
    for (key, value) in [("dirname", &*folder), ("filename", name), ("url", &url)] {
        meta.put(vm, vm.key(key), vm.string(value), Attributes::DEFAULT);
    }
}
