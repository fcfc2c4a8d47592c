//! The resources of `using` declarations. The bytecode does the awaiting, so disposal proceeds in steps.

use std::cell::Cell;

use upshift_vm::{
    Attributes, Field, Function, Gc, Intrinsic, JsResult, Name, Promise, Record, Value, Vm, trace_fields,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hint {
    Sync,
    Async,
    /// An `await using` of something that has only `Symbol.dispose`, whose result is not awaited.
    AsyncFromSync,
}

struct Resource {
    below: Field<Option<Gc<Record<Resource>>>>,
    value: Field,
    /// None for an `await using` of `null` or `undefined`.
    method: Field<Option<Value>>,
    hint: Hint,
}
trace_fields!(Resource { below, value, method } untraced { hint });

#[derive(Default)]
struct DisposeStack {
    top: Field<Option<Gc<Record<Resource>>>>,
    error: Field<Option<Value>>,
    needs_await: Cell<bool>,
    has_awaited: Cell<bool>,
}
trace_fields!(DisposeStack { top, error } untraced { needs_await, has_awaited });

fn stack_of(value: Value) -> Gc<Record<DisposeStack>> {
    value.cast().expect("the value is from `CreateDisposeStack`")
}

pub fn create_stack(vm: &Vm) -> JsResult {
    Ok(Record::new(vm, DisposeStack::default()).into())
}

/// AddDisposableResource
pub fn add_resource(vm: &Vm, stack: Value, value: Value, is_async: Value) -> JsResult {
    let (method, hint) = match is_async == Value::TRUE {
        false if value.is_nullish() => return Ok(value),
        true if value.is_nullish() => (None, Hint::Async),
        _ if !value.is_object() => return Err(vm.type_error("An object is expected with `using` declarations")),
        true if let Some(method) = value.get_method(vm, vm.name(Name::SymbolAsyncDispose))? => {
            (Some(method), Hint::Async)
        }
        is_async => match value.get_method(vm, vm.name(Name::SymbolDispose))? {
            None => return Err(vm.type_error(format_args!("{value:?} is not disposable"))),
            method => (method, if is_async { Hint::AsyncFromSync } else { Hint::Sync }),
        },
    };
    push(vm, stack, value, method, hint);
    Ok(value)
}

/// AddDisposableResource, of a function with no resource to be its `this`.
pub fn add_callback(vm: &Vm, stack: Value, callback: Gc<Function>, is_async: bool) {
    push(vm, stack, Value::UNDEFINED, Some(callback.into()), if is_async { Hint::Async } else { Hint::Sync });
}

fn push(vm: &Vm, stack: Value, value: Value, method: Option<Value>, hint: Hint) {
    let stack = stack_of(stack);
    let below = Field::new(stack.top.get());
    let method = Field::new(method);
    stack.top.set(&*stack, Some(Record::new(vm, Resource { below, value: Field::new(value), method, hint })));
}

pub fn add_error(vm: &Vm, stack: Value, error: Value) -> JsResult {
    let stack = stack_of(stack);
    let error = stack.error.get().map_or(error, |suppressed| {
        let message = vm.intern("An error was suppressed during disposal");
        let both = vm.create_error(vm.intrinsic(Intrinsic::SuppressedErrorPrototype), Some(message), None);
        both.put(vm, vm.key("error"), error, Attributes::METHOD);
        both.put(vm, vm.key("suppressed"), suppressed, Attributes::METHOD);
        both.into()
    });
    stack.error.set(&*stack, Some(error));
    Ok(Value::UNDEFINED)
}

/// DisposeResources, up to its next Await.
pub fn dispose_next(vm: &Vm, stack: Value) -> JsResult {
    let stack = stack_of(stack);
    let owes_await = || stack.needs_await.replace(false) && !stack.has_awaited.get();
    while let Some(resource) = stack.top.get() {
        if resource.hint == Hint::Sync && owes_await() {
            return Ok(Value::UNDEFINED);
        }
        stack.top.set(&*stack, resource.below.get());
        let Some(method) = resource.method.get() else {
            stack.needs_await.set(true);
            continue;
        };
        let mut result = vm.call(method, resource.value.get(), &[]);
        if resource.hint == Hint::AsyncFromSync {
            let promise = Promise::pending(vm);
            promise.complete(vm, result.map(|_| Value::UNDEFINED));
            result = Ok(promise.into());
        }
        match result {
            Err(throw) => _ = add_error(vm, stack.into(), vm.catch(throw))?,
            Ok(_) if resource.hint == Hint::Sync => {}
            Ok(awaited) => {
                stack.has_awaited.set(true);
                return Ok(awaited);
            }
        }
    }
    if owes_await() {
        return Ok(Value::UNDEFINED);
    }
    stack.error.get().map_or(Ok(Value::HOLE), |error| Err(vm.rethrow(error)))
}
