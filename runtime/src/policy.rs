//! The engine in which a policy script runs. `internal/policy.js` is its other half.

use upshift_vm::{JsResult, Vm};

use crate::report::Uncaught;
use crate::scheduler::Scheduler;
use crate::{bindings, library, node};

/// Gives a fresh engine Node's globals.
pub fn prepare(vm: &Vm) {
    node::define_globals(vm);
}

/// Answers one request, both in JSON. If the script throws, prints the error and returns `None`.
pub fn answer(vm: &Vm, request: &str) -> Option<String> {
    let attempt = || -> JsResult<String> {
        let answer = library::call(vm, "internal/policy", "answer", &[vm.string(request).into()])?;
        Scheduler::of(vm).drain(vm)?;
        bindings::text(vm, answer)
    };
    attempt().map_err(|throw| Uncaught::catch(vm, throw).print(vm)).ok()
}
