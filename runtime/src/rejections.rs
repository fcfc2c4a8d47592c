//! Promises that were rejected with no handler. They are judged only when the queues have drained.

use std::cell::Cell;

use upshift_vm::{Field, JsResult, Value, Vm, trace_fields};

use crate::queue::Queue;
use crate::{node, report};

#[derive(Default)]
struct Rejections {
    /// The last one waits outside the queue, since most get their handler before the next rejection.
    latest: Field<Option<Value>>,
    earlier: Queue,
    /// Those that got a handler after some rejection was reported.
    handled_late: Queue,
    any_reported: Cell<bool>,
    /// Whether `earlier` holds an `undefined`, which ends a batch. An uncaught error leaves a batch half reported.
    in_batch: Cell<bool>,
}
trace_fields!(Rejections { latest, earlier, handled_late } untraced { any_reported, in_batch });

pub fn track(vm: &Vm, promise: Value, handled: bool) {
    if vm.flags.shell && vm.flags.ignore_unhandled_promises {
        return;
    }
    let state = vm.state::<Rejections>();
    if !handled {
        state.latest.get().inspect(|&latest| state.earlier.push(vm, latest));
        state.latest.init(Some(promise));
    } else if state.latest.get() == Some(promise) {
        state.latest.init(None);
    } else if state.any_reported.get() {
        state.handled_late.push(vm, promise);
    }
}

/// Reports all that is waiting. Returns whether any of the program may have run.
pub fn report_all(vm: &Vm) -> JsResult<bool> {
    let state = vm.state::<Rejections>();
    let mut reported = false;
    while let Some(promise) = state.handled_late.pop() {
        node::lifecycle(vm, "rejectionHandled", &[promise])?;
        reported = true;
    }
    // What a listener rejects has until the next drain to be handled.
    state.latest.get().inspect(|&latest| state.earlier.push(vm, latest));
    state.latest.init(None);
    if state.earlier.is_empty() {
        return Ok(reported);
    }
    if !state.in_batch.replace(true) {
        state.earlier.push(vm, Value::UNDEFINED);
    }
    while let Some(promise) = state.earlier.pop().and_then(Value::as_promise) {
        let Some(Err(reason)) = promise.result().filter(|_| !promise.is_handled()) else { continue };
        if vm.flags.shell {
            return Err(report::throw_rejection(vm, reason));
        }
        state.any_reported.set(true);
        node::lifecycle(vm, "unhandledRejection", &[reason, promise.into()])?;
    }
    state.in_batch.set(false);
    Ok(true)
}
