//! 13.3.10 Import Calls, and `import.meta`.

use std::rc::Rc;

use upshift_vm::{Field, Gc, JsResult, Object, Promise, Record, Script, Settled, Value, Vm, trace_fields};

use super::{Module, Request, evaluate, link, load, module_of, namespace};
use crate::compile::EVAL_NAME;

/// An `import()` under way.
struct ImportCall {
    promise: Field<Gc<Promise>>,
    module: Field<Option<Module>>,
    request: Request,
    referrer: Option<String>,
}
trace_fields!(ImportCall { promise, module } untraced { request, referrer });

/// 13.3.10.2 EvaluateImportCall. The rest is left to a job, since one evaluation must not start inside another.
pub fn import_call(vm: &Vm, specifier: Value, options: Value) -> JsResult {
    let promise = Promise::pending(vm);
    let begun = request(vm, specifier, options).and_then(|request| {
        let script = referrer(vm);
        let answer = script.as_ref().map(|script| vm.host().import_dynamically(vm, script, &request)).transpose()?;
        if let Some(answer) = answer.flatten() {
            promise.resolve(vm, answer);
            return Ok(());
        }
        if let Some(message) = load::unsupported_attribute(&request) {
            return Err(vm.type_error(message));
        }
        let referrer = script.map(|script| script.name.clone());
        let call = ImportCall { promise: Field::new(promise), module: Field::default(), request, referrer };
        vm.enqueue_continuation(start, Record::new(vm, call).into());
        Ok(())
    });
    if let Err(throw) = begun {
        promise.reject(vm, vm.catch(throw));
    }
    Ok(promise.into())
}

/// The running script. Code from a string stands for the script that has called it.
fn referrer(vm: &Vm) -> Option<Rc<Script>> {
    let mut scripts = vm.stack_frames().filter_map(|frame| Some(frame.function.user_script()?.0.clone()));
    scripts.find(|script| script.name != EVAL_NAME)
}

fn request(vm: &Vm, specifier: Value, options: Value) -> JsResult<Request> {
    let mut request = Request { specifier: specifier.to_js_string(vm)?.to_string(), attributes: Vec::new() };
    let Some(options) = options.defined() else { return Ok(request) };
    let options =
        options.as_object().ok_or_else(|| vm.type_error("The second argument of import() must be an object"))?;
    let Some(attributes) = options.get(vm, vm.key("with"))?.defined() else { return Ok(request) };
    let attributes = attributes.as_object().ok_or_else(|| vm.type_error("The 'with' option must be an object"))?;
    let mut entries = Vec::new();
    for &key in attributes.own_keys(vm)?.iter().filter(|key| key.as_symbol().is_none()) {
        if attributes.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()) {
            entries.push(attributes.get(vm, key)?.as_string().map(|value| (key.to_string(), value.to_string())));
        }
    }
    let entries: Option<_> = entries.into_iter().collect();
    request.attributes = entries.ok_or_else(|| vm.type_error("Import attribute values must be strings"))?;
    Ok(request)
}

fn call_of(value: Value) -> Gc<Record<ImportCall>> {
    value.cast().expect("the job was queued with it")
}

/// 13.3.10.3 ContinueDynamicImport
fn start(vm: &Vm, call: Value, _: Settled) -> JsResult<()> {
    let call = call_of(call);
    let loaded = load::import(vm, &call.request, call.referrer.as_deref());
    match loaded.and_then(|module| link::link(vm, module).map(|()| module)) {
        Ok(module) => {
            call.module.set(&*call, Some(module));
            evaluate::evaluate(vm, module).when_settled(vm, finish, call.into());
        }
        Err(throw) => call.promise.get().reject(vm, vm.catch(throw)),
    }
    Ok(())
}

fn finish(vm: &Vm, call: Value, result: Settled) -> JsResult<()> {
    let call = call_of(call);
    let module = call.module.get().expect("it was loaded before it was evaluated");
    match result {
        Ok(_) => call.promise.get().resolve(vm, namespace::object(vm, module)),
        Err(error) => call.promise.get().reject(vm, error),
    }
    Ok(())
}

/// 13.3.12.1 `import.meta`
pub fn import_meta(vm: &Vm, module: Value) -> JsResult {
    let module = module_of(module);
    if let Some(meta) = module.meta.get() {
        return Ok(meta.into());
    }
    let meta = Object::with_prototype(vm, None);
    match module.callback.get() {
        Some(fill) => _ = vm.call(fill, Value::UNDEFINED, &[meta.into()])?,
        None => vm.host().fill_import_meta(vm, &module.name, meta),
    }
    module.meta.set(&*module, Some(meta));
    Ok(meta.into())
}
