//! 27.7.5 Async Functions Abstract Operations

use upshift_vm::{CommonShape, FunctionKind, Gc, JsResult, Promise, Settled, Value, Vm};

use super::{Generator, async_generator};

pub fn create_activation(vm: &Vm, function: Value) -> JsResult {
    let function = function.expect_function(vm)?;
    let promise = Promise::pending(vm);
    Ok(Generator::with_shape(vm, vm.common_shape(CommonShape::AsyncActivation), function, promise.into()))
}

#[inline]
fn promise_of(activation: Value) -> Gc<Promise> {
    Generator::of(activation).promise().expect("an async function has a promise")
}

/// 27.7.5.3 Await. An async function's first `await` returns its promise to its caller.
pub fn await_value(vm: &Vm, activation: Value, value: Value) -> JsResult {
    let generator = Generator::of(activation);
    if generator.kind == FunctionKind::AsyncGenerator {
        return async_generator::await_value(vm, activation, value);
    }
    vm.await_value(value, resume, activation)?;
    Ok(generator.waiting.get())
}

fn resume(vm: &Vm, activation: Value, result: Settled) -> JsResult<()> {
    // The function catches everything itself, once there is enough stack to enter it.
    Generator::run_after_await(vm, Generator::of(activation), result).map(drop)
}

pub fn resolve(vm: &Vm, activation: Value, value: Value) -> JsResult {
    let promise = promise_of(activation);
    promise.resolve(vm, value);
    Ok(promise.into())
}

pub fn reject(vm: &Vm, activation: Value, reason: Value) -> JsResult {
    let promise = promise_of(activation);
    promise.reject(vm, reason);
    Ok(promise.into())
}
