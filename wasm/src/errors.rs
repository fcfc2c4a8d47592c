//! Traps and exceptions, as they cross between the two languages.

use crate::api::Exception;
use crate::store::Store;
use std::fmt::{self, Display};
use upshift_vm::{Attributes, Field, Gc, Intrinsic, JsResult, PropertyKey, Symbol, Throw, Value, Vm, trace_fields};
use wasmtime::{ThrownException, Trap};

#[cold]
fn create(vm: &Vm, prototype: Intrinsic, message: impl Display) -> Gc<upshift_vm::Object> {
    vm.create_error(vm.intrinsic(prototype), Some(vm.string(&message.to_string())), None)
}

pub fn compile_error(vm: &Vm, message: impl Display) -> Throw {
    vm.throw(create(vm, Intrinsic::WasmCompileErrorPrototype, message).into())
}

pub fn link_error(vm: &Vm, message: impl Display) -> Throw {
    vm.throw(create(vm, Intrinsic::WasmLinkErrorPrototype, message).into())
}

/// Engine state: the private name that marks the error of a trap.
#[derive(Default)]
struct TrapMark(Field<Option<PropertyKey>>);
trace_fields!(TrapMark { 0 });

/// A RuntimeError that only JavaScript can catch, however often it passes through WebAssembly.
pub fn trap(vm: &Vm, message: impl Display) -> Throw {
    let mark = &vm.state::<TrapMark>().0;
    let key = mark.get().unwrap_or_else(|| Symbol::private(vm, vm.string("trap")).into());
    mark.init(Some(key));
    let error = create(vm, Intrinsic::WasmRuntimeErrorPrototype, message);
    error.put(vm, key, true, Attributes::FROZEN);
    vm.throw(error.into())
}

fn is_trap(vm: &Vm, value: Value) -> bool {
    let error = value.as_object().filter(|object| object.kind() == upshift_vm::Kind::Error);
    let mark = vm.state::<TrapMark>().0.get();
    error.zip(mark).is_some_and(|(error, mark)| error.ordinary_get_own_property(vm, mark).is_some())
}

/// For what can fail only for want of memory, once its arguments have been checked.
#[inline]
pub fn allocated<T>(vm: &Vm, result: wasmtime::Result<T>) -> JsResult<T> {
    result.map_err(|error| vm.range_error(format_args!("WebAssembly: {error}")))
}

/// Unwinds WebAssembly's frames past all handlers, while an exception is pending in the engine.
#[derive(Debug)]
struct Pending;

impl Display for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JavaScript threw an exception")
    }
}

impl std::error::Error for Pending {}

/// An import has thrown. This enters the store.
#[cold]
pub fn throw_into(vm: &Vm, store: &Store, throw: Throw) -> wasmtime::Error {
    let exception = vm.catch(throw);
    if store.enter(vm).is_err() {
        return Pending.into();
    }
    if !store.catches.get() || vm.is_terminating() || is_trap(vm, exception) {
        vm.rethrow(exception);
        return Pending.into();
    }
    match Exception::to_wasm(vm, store, exception) {
        Ok(exception) => store.native().throw::<()>(exception).expect_err("throwing gives an error"),
        Err(_) => Pending.into(),
    }
}

/// WebAssembly has failed. This leaves the store.
#[cold]
pub fn throw_from(vm: &Vm, store: &Store, error: wasmtime::Error) -> Throw {
    if let Err(throw) = store.leave(vm) {
        return throw;
    }
    if error.is::<Pending>() {
        return Throw;
    }
    if error.is::<ThrownException>() {
        return store.scope(|| {
            let exception = store.native().take_pending_exception().expect("one was thrown");
            Exception::throw_in_js(vm, store, exception).unwrap_or_else(|throw| throw)
        });
    }
    match error.downcast_ref::<Trap>() {
        Some(Trap::StackOverflow) => vm.stack_overflow(),
        Some(_) if vm.is_terminating() => vm.stack_overflow(),
        Some(&kind) => trap(vm, describe(kind)),
        None => vm.range_error(format_args!("WebAssembly: {error}")),
    }
}

/// In V8's words, which programs look for.
pub fn describe(trap: Trap) -> String {
    let text = match trap {
        Trap::UnreachableCodeReached => "unreachable",
        Trap::MemoryOutOfBounds => "memory access out of bounds",
        Trap::HeapMisaligned => "operation does not support unaligned accesses",
        Trap::TableOutOfBounds => "table index is out of bounds",
        Trap::IndirectCallToNull => "null function",
        Trap::BadSignature => "function signature mismatch",
        Trap::IntegerOverflow => "integer result unrepresentable",
        Trap::IntegerDivisionByZero => "divide by zero",
        Trap::BadConversionToInteger => "float unrepresentable in integer range",
        Trap::NullReference => "dereferencing a null pointer",
        Trap::ArrayOutOfBounds => "array element access out of bounds",
        Trap::AllocationTooLarge => "requested new array is too large",
        Trap::CastFailure => "illegal cast",
        _ => return trap.to_string(),
    };
    text.into()
}
