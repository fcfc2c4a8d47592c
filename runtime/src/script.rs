//! Turning text into functions.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use upshift_frontend::{Shift, Source};
use upshift_ignition::compile;
use upshift_vm::{Function, Gc, JsResult, JsString, Script, Value, Vm, trace_fields};

/// The latest text under each name, so that a place in a `stack` can be quoted.
#[derive(Default)]
struct Sources(RefCell<FxHashMap<String, Source>>);
trace_fields!(Sources {} untraced { 0 });

/// A program's text, which error reports can then find by its name.
pub fn named(vm: &Vm, name: &str, source: Source) -> Script {
    vm.state::<Sources>().0.borrow_mut().insert(name.into(), source.clone());
    Script { name: name.into(), source, internal: false }
}

/// Compiles a script that may come again, and lets error reports find it likewise.
pub fn compile_string(vm: &Vm, name: &str, text: Gc<JsString>, shift: Shift) -> JsResult<Gc<Function>> {
    let compiled = compile::script_from_string(vm, name, text, shift);
    let known = compiled.ok().and_then(|function| Some(function.data().user_script()?.0.source.clone()));
    named(vm, name, known.unwrap_or_else(|| Source::from(text.text(vm)).shifted(shift)));
    compiled
}

pub fn source_named(vm: &Vm, name: &str) -> Option<Source> {
    vm.state::<Sources>().0.borrow().get(name).cloned()
}

pub fn source_of(vm: &Vm, code: Value) -> JsResult<Source> {
    Ok(code.to_js_string(vm)?.text(vm).into())
}

/// Runs a classic script in the current realm, and returns its completion value.
pub fn run(vm: &Vm, name: &str, source: Source) -> JsResult {
    compile::script(vm, named(vm, name, source))?.call(vm, vm.global().into(), &[])
}
