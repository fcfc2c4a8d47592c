//! 27.6.3 AsyncGenerator Abstract Operations
//!
//! The function's own bytecode awaits what it yields and returns. What is left here is the queue of requests.

use upshift_vm::{Field, Gc, Instance, JsResult, Promise, Record, Settled, Value, Vm, trace_fields};

use super::generator::{Generator, Outcome};
use crate::bytecode::ResumeMode;

type AsyncGenerator = Gc<Instance<Generator>>;

/// 27.6.3.1 AsyncGeneratorRequest Records. They form a ring, so the generator needs only its last to reach both ends.
struct Request {
    next: Field<Option<Gc<Record<Request>>>>,
    promise: Field<Gc<Promise>>,
    value: Field,
    mode: ResumeMode,
}
trace_fields!(Request { next, promise, value } untraced { mode });

fn last_request(generator: AsyncGenerator) -> Option<Gc<Record<Request>>> {
    generator.waiting.get().cast()
}

fn first_request(generator: AsyncGenerator) -> Option<Gc<Record<Request>>> {
    last_request(generator)?.next.get()
}

/// 27.6.3.4 AsyncGeneratorEnqueue, and the resumption if the generator was idle.
pub fn enqueue_request(vm: &Vm, generator: AsyncGenerator, mode: ResumeMode, value: Value) -> Gc<Promise> {
    let promise = Promise::pending(vm);
    let request = Request { next: Field::default(), promise: Field::new(promise), value: Field::new(value), mode };
    let request = Record::new(vm, request);
    request.next.set(&*request, first_request(generator).or(Some(request)));
    if let Some(last) = last_request(generator) {
        last.next.set(&*last, Some(request));
    }
    generator.waiting.set(&*generator, request.into());
    if !generator.busy.replace(true) {
        serve(vm, generator);
    }
    promise
}

/// 27.6.3.5 AsyncGeneratorCompleteStep
fn complete_request(vm: &Vm, generator: AsyncGenerator, result: Settled, done: bool) {
    let (first, last) = first_request(generator).zip(last_request(generator)).expect("a request is being served");
    if first == last {
        generator.waiting.init(Value::UNDEFINED);
    } else {
        last.next.set(&*last, first.next.get());
    }
    match result {
        Ok(value) => first.promise.get().resolve(vm, vm.iterator_result(value, done)),
        Err(reason) => first.promise.get().reject(vm, reason),
    }
}

/// Serves requests until there is none, or one has to wait.
fn serve(vm: &Vm, generator: AsyncGenerator) {
    while let Some(request) = first_request(generator) {
        let value = request.value.get();
        let outcome = match request.mode {
            mode if !generator.is_finished() => Generator::run(vm, generator, mode, value),
            ResumeMode::Next => Ok(Outcome::Returned(Value::UNDEFINED)),
            ResumeMode::Throw => Err(vm.rethrow(value)),
            ResumeMode::Return => vm.await_value(value, after_return, generator.into()).map(|()| AWAITING),
        };
        if !complete_unless_awaiting(vm, generator, outcome) {
            return;
        }
    }
    generator.busy.set(false);
}

/// The hole tells a suspension at an `await` from one at a `yield`.
const AWAITING: Outcome = Outcome::Suspended(Value::HOLE);

fn complete_unless_awaiting(vm: &Vm, generator: AsyncGenerator, outcome: JsResult<Outcome>) -> bool {
    match outcome {
        Ok(Outcome::Suspended(Value::HOLE)) => return false,
        Ok(Outcome::Suspended(value)) => complete_request(vm, generator, Ok(value), false),
        Ok(Outcome::Returned(value)) => complete_request(vm, generator, Ok(value), true),
        Err(throw) => complete_request(vm, generator, Err(vm.catch(throw)), true),
    }
    true
}

pub fn await_value(vm: &Vm, generator: Value, value: Value) -> JsResult {
    vm.await_value(value, after_await, generator).map(|()| Value::HOLE)
}

fn after_await(vm: &Vm, generator: Value, result: Settled) -> JsResult<()> {
    let generator = Generator::of(generator);
    if complete_unless_awaiting(vm, generator, Generator::run_after_await(vm, generator, result)) {
        serve(vm, generator);
    }
    Ok(())
}

/// The end of 27.6.3.9 AsyncGeneratorAwaitReturn.
fn after_return(vm: &Vm, generator: Value, result: Settled) -> JsResult<()> {
    let generator = Generator::of(generator);
    complete_request(vm, generator, result, true);
    serve(vm, generator);
    Ok(())
}
