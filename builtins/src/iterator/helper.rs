//! 27.1.2 Iterator Helper Objects: the states of a generator, around two closures.

use std::cell::Cell;
use upshift_vm::{Args, Field, Gc, Instance, Intrinsic, JsResult, Value, Vm, trace_fields};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    SuspendedStart,
    SuspendedYield,
    Executing,
    Completed,
}

struct Helper {
    /// Takes a sentinel, and returns the next value, or the sentinel if there is none.
    step: Field,
    /// Closes the underlying iterators.
    close: Field,
    state: Cell<State>,
}
trace_fields!(Helper { step, close } untraced { state });

/// `%CreateIteratorHelper(step, close)`
pub(super) fn create(vm: &Vm, args: &Args<'_>) -> JsResult {
    let step = Field::new(args.get(0));
    let close = Field::new(args.get(1));
    let helper = Helper { step, close, state: Cell::new(State::SuspendedStart) };
    Ok(Instance::new(vm, vm.intrinsic(Intrinsic::IteratorHelperPrototype), helper).into())
}

/// 27.5.3.2 GeneratorValidate
fn validate(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<Instance<Helper>>> {
    let helper = args.this_instance::<Helper>(vm)?;
    if helper.state.get() == State::Executing { Err(vm.type_error("Generator is already running")) } else { Ok(helper) }
}

/// 27.1.2.1.1 %IteratorHelperPrototype%.next ( )
pub(super) fn next(vm: &Vm, args: &Args<'_>) -> JsResult {
    let helper = validate(vm, args)?;
    if helper.state.get() != State::Completed {
        helper.state.set(State::Executing);
        // The program cannot reach the closure, so that makes a sentinel.
        let step = helper.step.get();
        let result = vm.call(step, Value::UNDEFINED, &[step]);
        helper.state.set(State::Completed);
        if let Some(value) = Some(result?).filter(|&value| value != step) {
            helper.state.set(State::SuspendedYield);
            return Ok(vm.iterator_result(value, false));
        }
    }
    Ok(vm.iterator_result(Value::UNDEFINED, true))
}

/// 27.1.2.1.2 %IteratorHelperPrototype%.return ( )
pub(super) fn close(vm: &Vm, args: &Args<'_>) -> JsResult {
    let helper = validate(vm, args)?;
    let state = helper.state.get();
    if state != State::Completed {
        helper.state.set(if state == State::SuspendedStart { State::Completed } else { State::Executing });
        let closed = vm.call(helper.close.get(), Value::UNDEFINED, &[]);
        helper.state.set(State::Completed);
        closed?;
    }
    Ok(vm.iterator_result(Value::UNDEFINED, true))
}
