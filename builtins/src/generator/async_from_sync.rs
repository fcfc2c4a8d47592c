//! 27.1.6 Async-from-Sync Iterator Objects

use upshift_ignition::runtime::AsyncFromSyncIterator;
use upshift_vm::{
    Args, Field, Gc, Instance, IteratorRecord, JsResult, Name, Promise, Record, Settled, Value, Vm, trace_fields,
};

/// One call of a method, whose promise is yet to be settled.
#[derive(Clone, Copy)]
struct Call {
    promise: Gc<Promise>,
    wrapper: Gc<Instance<AsyncFromSyncIterator>>,
}

/// A call that waits for the value in the synchronous iterator's result.
struct Waiting {
    promise: Field<Gc<Promise>>,
    /// The iterator to close if the value is rejected.
    closes: Field<Option<Gc<Instance<AsyncFromSyncIterator>>>>,
    done: bool,
}
trace_fields!(Waiting { promise, closes } untraced { done });

/// Runs `steps`, and rejects the promise if they throw.
fn with_promise(vm: &Vm, args: &Args<'_>, steps: impl FnOnce(Call, IteratorRecord) -> JsResult<()>) -> JsResult {
    let wrapper = args.this.as_instance::<AsyncFromSyncIterator>();
    let wrapper = wrapper.ok_or_else(|| vm.type_error("This is not an async-from-sync iterator"))?;
    let promise = Promise::pending(vm);
    if let Err(throw) = steps(Call { promise, wrapper }, wrapper.record()) {
        promise.reject(vm, vm.catch(throw));
    }
    Ok(promise.into())
}

/// 27.1.6.2.1 %AsyncFromSyncIteratorPrototype%.next ( [ value ] )
pub fn next(vm: &Vm, args: &Args<'_>) -> JsResult {
    with_promise(vm, args, |call, record| call.forward(vm, record.next, args, true))
}

/// 27.1.6.2.2 %AsyncFromSyncIteratorPrototype%.return ( [ value ] )
pub fn r#return(vm: &Vm, args: &Args<'_>) -> JsResult {
    with_promise(vm, args, |call, record| {
        let Some(method) = Value::from(record.iterator).get_method(vm, vm.name(Name::r#return))? else {
            call.promise.resolve(vm, vm.iterator_result(args.get(0), true));
            return Ok(());
        };
        call.forward(vm, method, args, false)
    })
}

/// 27.1.6.2.3 %AsyncFromSyncIteratorPrototype%.throw ( [ value ] )
pub fn throw(vm: &Vm, args: &Args<'_>) -> JsResult {
    with_promise(vm, args, |call, record| {
        let Some(method) = Value::from(record.iterator).get_method(vm, vm.name(Name::throw))? else {
            record.close(vm)?;
            return Err(vm.type_error("The iterator does not provide a 'throw' method"));
        };
        call.forward(vm, method, args, true)
    })
}

impl Call {
    /// Calls `method` of the synchronous iterator, and goes on with 27.1.6.4 AsyncFromSyncIteratorContinuation.
    fn forward(self, vm: &Vm, method: Value, args: &Args<'_>, close_on_rejection: bool) -> JsResult<()> {
        let record = self.wrapper.record();
        let arguments = &args.values[..args.values.len().min(1)];
        let result = vm.expect_iterator_result(vm.call(method, record.iterator.into(), arguments)?)?;
        let done = result.get(vm, vm.name(Name::done))?.to_boolean();
        let value = result.get(vm, vm.name(Name::value))?;
        let closes = (close_on_rejection && !done).then_some(self.wrapper);
        let waiting = Record::new(vm, Waiting { promise: Field::new(self.promise), closes: Field::new(closes), done });
        let awaited = vm.await_value(value, settle, waiting.into());
        awaited.map_err(|throw| if closes.is_some() { record.close_on_throw(vm, throw) } else { throw })
    }
}

fn settle(vm: &Vm, waiting: Value, result: Settled) -> JsResult<()> {
    let waiting: Gc<Record<Waiting>> = waiting.cast().expect("the job was queued with it");
    let completion = result.map(|value| vm.iterator_result(value, waiting.done)).map_err(|reason| {
        let throw = vm.rethrow(reason);
        waiting.closes.get().map_or(throw, |wrapper| wrapper.record().close_on_throw(vm, throw))
    });
    waiting.promise.get().complete(vm, completion);
    Ok(())
}
