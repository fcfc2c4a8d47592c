//! An engine that another program drives. It has no host's globals, and no event loop.

use upshift_vm::{JsResult, Value, Vm};

use crate::scheduler::Scheduler;

pub use crate::bindings::{string, utf8};
pub use crate::report::describe;

/// Runs a classic script, and returns its completion value.
pub fn evaluate(vm: &Vm, name: &str, code: &str) -> JsResult {
    crate::script::run(vm, name, code.into())
}

/// Runs the microtasks, and the callbacks of registries. In the shell's mode, a rejection that none of them handled is thrown.
pub fn settle(vm: &Vm, result: Value) -> JsResult {
    Scheduler::of(vm).end_task(vm).map(|()| result)
}
