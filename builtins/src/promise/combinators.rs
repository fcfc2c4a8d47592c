//! 27.2.4.1 Promise.all, 27.2.4.2 Promise.allSettled, 27.2.4.3 Promise.any and 27.2.4.5 Promise.race

use super::invoke_then;
use std::cell::Cell;
use upshift_vm::{
    Args, Attributes, Capability, CommonShape, Field, Function, Gc, Intrinsic, JsArray, JsResult, Name, Native,
    NativeFn, Object, Promise, Record, Settled, Value, ValueArray, Vm, Waiter, trace_fields,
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

// The element functions. Their captures are a *place*: the combination, and an index until one of a pair has been called.
static FULFILLED: Native = Native::new("", 1, |vm, args| settle(vm, args.captures(), Ok(args.get(0))));
static REJECTED: Native = Native::new("", 1, |vm, args| settle(vm, args.captures(), Err(args.get(0))));

fn outcome(vm: &Vm, result: Settled) -> Value {
    let (status, field) = if result.is_ok() { ("fulfilled", Name::value) } else { ("rejected", Name::reason) };
    let object = Object::new(vm);
    object.put(vm, vm.name(Name::status), vm.literal(status), Attributes::DEFAULT);
    object.put(vm, vm.name(field), result.unwrap_or_else(|reason| reason), Attributes::DEFAULT);
    object.into()
}

/// The promise of that place has its result.
fn settle(vm: &Vm, place: Gc<ValueArray>, result: Settled) -> JsResult {
    let Some(index) = place.get(1).as_index() else { return Ok(Value::UNDEFINED) };
    place.set(1, Value::UNDEFINED);
    let combination: Gc<Record<Combination>> = place.get(0).cast().expect("it is a place");
    let element = match (combination.combinator, result) {
        (Combinator::AllSettled, _) => outcome(vm, result),
        (Combinator::All, Ok(value)) | (Combinator::Any, Err(value)) => value,
        (_, Ok(value)) => return vm.call(combination.resolve.get(), Value::UNDEFINED, &[value]),
        (_, Err(reason)) => return vm.call(combination.reject.get(), Value::UNDEFINED, &[reason]),
    };
    let results = combination.results.get().object();
    if !results.overwrite_dense_element(index as usize, element) {
        results.set_index(vm, index.into(), element)?;
    }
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

/// For stack traces: the call that a place belongs to.
pub(crate) fn waiter(vm: &Vm, place: Value) -> Option<Waiter> {
    let &[combination, index] = place.cast::<ValueArray>()?.values() else { return None };
    let combination = combination.cast::<Record<Combination>>()?;
    let name = match combination.combinator {
        Combinator::All => "all",
        Combinator::AllSettled => "allSettled",
        Combinator::Any => "any",
        Combinator::Race => "race",
    };
    let captures = combination.resolve.get().as_function()?.context().cast::<ValueArray>()?;
    Some(Waiter {
        position: index.as_index()?,
        promise: captures.values().first()?.as_promise(),
        function: vm.realm().original(vm, Intrinsic::Promise, name).as_function()?,
        this: Value::UNDEFINED,
    })
}

/// Makes a place for the next promise's result.
fn next_place(vm: &Vm, combination: Gc<Record<Combination>>) -> Value {
    let results = combination.results.get();
    let place = ValueArray::from_slice(vm, &[combination.into(), results.length().into()]);
    results.push(vm, Value::UNDEFINED);
    combination.remaining.set(combination.remaining.get() + 1);
    place.into()
}

/// The handlers that the program is given for the next promise.
fn next_handlers(vm: &Vm, combination: Gc<Record<Combination>>) -> [Value; 2] {
    let resolve = combination.resolve.get();
    let reject = combination.reject.get();
    if combination.combinator == Combinator::Race {
        return [resolve, reject];
    }
    let place = next_place(vm, combination);
    let element = |native| Function::with_shape(vm, vm.common_shape(CommonShape::Function), native, place).into();
    match combination.combinator {
        Combinator::AllSettled => [element(&FULFILLED), element(&REJECTED)],
        Combinator::Any => [resolve, element(&REJECTED)],
        _ => [element(&FULFILLED), reject],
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
    let is_resolve_builtin = is_builtin
        && promise_resolve.data().realm == vm.realm()
        && promise_resolve
            .data()
            .as_native()
            .is_some_and(|native| std::ptr::fn_addr_eq(native.call, super::resolve as NativeFn));
    vm.iterate(iterable, |value| {
        let next = if is_resolve_builtin {
            Promise::resolved(vm, value)?.into()
        } else {
            promise_resolve.call(vm, constructor, &[value])?
        };
        let is_plain = |promise: &Gc<Promise>| promise.has_initial_then(vm) && promise.has_initial_species(vm);
        // Nobody could see the handlers, or the promise that `then` would make, unless a handler threw and rejected it.
        match next.as_promise().filter(|promise| is_builtin && is_plain(promise)) {
            Some(promise) if combination.combinator == Combinator::Race => {
                promise.then(vm, combination.resolve.get(), combination.reject.get(), None);
            }
            Some(promise) => {
                let settled =
                    |vm: &Vm, place: Value, result| settle(vm, place.cast().expect("it is a place"), result).map(drop);
                promise.when_settled(vm, settled, next_place(vm, combination));
            }
            None => _ = invoke_then(vm, next, &next_handlers(vm, combination))?,
        }
        Ok(())
    })?;
    match combination.count_down(vm) {
        Some(error) if combination.combinator == Combinator::Any => Err(vm.throw(error)),
        Some(results) => vm.call(combination.resolve.get(), Value::UNDEFINED, &[results]).map(drop),
        None => Ok(()),
    }
}
