//! 27.2.4.1 Promise.all, 27.2.4.2 Promise.allSettled, 27.2.4.3 Promise.any and 27.2.4.5 Promise.race

use super::invoke_then;
use std::cell::Cell;
use upshift_vm::{
    Args, Attributes, Capability, CommonShape, Field, Function, Gc, Intrinsic, JsArray, JsResult, Name, Native, Object,
    Promise, Record, Value, ValueArray, Vm, trace_fields,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// One call of a combinator.
struct Combination {
    combinator: Combinator,
    /// A place for what each promise gives. The program sees it only once it is full.
    results: Field<Gc<JsArray>>,
    /// The places that are still empty, and one more until the iteration has ended.
    remaining: Cell<u64>,
    resolve: Field,
    reject: Field,
}
trace_fields!(Combination { results, resolve, reject } untraced { combinator, remaining });

// The element functions. Their captures are the combination, and their index until one of a pair has been called.
static STORE: Native = Native::new("", 1, |vm, args| store(vm, args, || args.get(0)));
static STORE_FULFILLED: Native =
    Native::new("", 1, |vm, args| store(vm, args, || outcome(vm, "fulfilled", Name::value, args.get(0))));
static STORE_REJECTED: Native =
    Native::new("", 1, |vm, args| store(vm, args, || outcome(vm, "rejected", Name::reason, args.get(0))));

fn outcome(vm: &Vm, status: &str, field: Name, value: Value) -> Value {
    let object = Object::new(vm);
    object.put(vm, vm.name(Name::status), vm.intern(status), Attributes::DEFAULT);
    object.put(vm, vm.name(field), value, Attributes::DEFAULT);
    object.into()
}

fn store(vm: &Vm, args: &Args<'_>, result: impl FnOnce() -> Value) -> JsResult {
    let captures = args.captures();
    let Some(index) = captures.get(1).as_index() else { return Ok(Value::UNDEFINED) };
    captures.set(1, Value::UNDEFINED);
    let combination: Gc<Record<Combination>> = captures.get(0).cast().expect("it is an element function");
    combination.results.get().object().set_index(vm, index.into(), result())?;
    match combination.count_down(vm) {
        Some(error) if combination.combinator == Combinator::Any => {
            vm.call(combination.reject.get(), Value::UNDEFINED, &[error])
        }
        Some(results) => vm.call(combination.resolve.get(), Value::UNDEFINED, &[results]),
        None => Ok(Value::UNDEFINED),
    }
}

impl Combination {
    /// Once nothing remains, the array of results; or, for `any`, the error that holds it.
    fn count_down(&self, vm: &Vm) -> Option<Value> {
        self.remaining.set(self.remaining.get() - 1);
        if self.remaining.get() > 0 || self.combinator == Combinator::Race {
            return None;
        }
        if self.combinator != Combinator::Any {
            return Some(self.results.get().into());
        }
        let message = vm.intern("All promises were rejected");
        let error = vm.create_error(vm.intrinsic(Intrinsic::AggregateErrorPrototype), Some(message), None);
        error.put(vm, vm.name(Name::errors), self.results.get(), Attributes::METHOD);
        Some(error.into())
    }
}

/// Makes a place for the next promise's result, and returns the handlers that wait for it.
fn next_handlers(vm: &Vm, combination: Gc<Record<Combination>>) -> [Value; 2] {
    let resolve = combination.resolve.get();
    let reject = combination.reject.get();
    let results = combination.results.get();
    if combination.combinator == Combinator::Race {
        return [resolve, reject];
    }
    let captures = ValueArray::from_slice(vm, &[combination.into(), results.length().into()]).into();
    results.push(vm, Value::UNDEFINED);
    combination.remaining.set(combination.remaining.get() + 1);
    let element = |native| Function::with_shape(vm, vm.common_shape(CommonShape::Function), native, captures).into();
    match combination.combinator {
        Combinator::AllSettled => [element(&STORE_FULFILLED), element(&STORE_REJECTED)],
        Combinator::Any => [resolve, element(&STORE)],
        _ => [element(&STORE), reject],
    }
}

pub(super) fn combine(vm: &Vm, args: &Args<'_>, combinator: Combinator) -> JsResult {
    let capability = Capability::new(vm, args.this)?;
    let [resolve, reject] = capability.into_functions(vm).map(Field::new);
    let results = Field::new(JsArray::new(vm));
    let combination = Record::new(vm, Combination { combinator, results, remaining: Cell::new(1), resolve, reject });
    let is_builtin = matches!(capability, Capability::Direct(_));
    if let Err(throw) = subscribe(vm, args.this, args.get(0), combination, is_builtin) {
        vm.call(combination.reject.get(), Value::UNDEFINED, &[vm.catch(throw)])?;
    }
    Ok(capability.promise())
}

/// PerformPromiseAll and its kin. `is_builtin` says that the combination's `resolve` and `reject` are the engine's.
fn subscribe(
    vm: &Vm,
    constructor: Value,
    iterable: Value,
    combination: Gc<Record<Combination>>,
    is_builtin: bool,
) -> JsResult<()> {
    let promise_resolve = constructor.get(vm, vm.name(Name::resolve))?.expect_function(vm)?;
    vm.iterate(iterable, |value| {
        let next = promise_resolve.call(vm, constructor, &[value])?;
        let [on_fulfilled, on_rejected] = next_handlers(vm, combination);
        let is_plain = |promise: &Gc<Promise>| promise.has_initial_then(vm) && promise.has_initial_species(vm);
        // Nobody could see the promise that `then` would make, unless a handler threw and rejected it.
        match next.as_promise().filter(|promise| is_builtin && is_plain(promise)) {
            Some(promise) => promise.then(vm, on_fulfilled, on_rejected, None),
            None => _ = invoke_then(vm, next, &[on_fulfilled, on_rejected])?,
        }
        Ok(())
    })?;
    match combination.count_down(vm) {
        Some(error) if combination.combinator == Combinator::Any => Err(vm.throw(error)),
        Some(results) => vm.call(combination.resolve.get(), Value::UNDEFINED, &[results]).map(drop),
        None => Ok(()),
    }
}
