//! `memory.atomic.wait` and `memory.atomic.notify`, as calls of `Atomics.wait` and `Atomics.notify`.
//!
//! wasmtime has a list of waiters of its own, which JavaScript could not join and termination could not wake.

use crate::api::Memory;
use crate::binary::HookKind;
use crate::errors::{describe, trap};
use upshift_vm::typed_array::{ElementType, TypedArray};
use upshift_vm::{Args, Function, Intrinsic, JsResult, Native, Value, Vm};
use wasmtime::Trap;

/// What a hook imports.
pub fn function(vm: &Vm, kind: HookKind, memory: Value) -> Value {
    static NOTIFY: Native = Native::new("memory.atomic.notify", 3, notify);
    static WAIT_32: Native = Native::new("memory.atomic.wait32", 4, |vm, args| wait(vm, args, ElementType::Int32));
    static WAIT_64: Native = Native::new("memory.atomic.wait64", 4, |vm, args| wait(vm, args, ElementType::BigInt64));
    let native = match kind {
        HookKind::Notify => &NOTIFY,
        HookKind::Wait32 => &WAIT_32,
        HookKind::Wait64 => &WAIT_64,
    };
    Function::native(vm, native, &[memory]).into()
}

/// The bits of an `i32` or an `i64`.
fn unsigned(value: Value) -> u64 {
    value.as_bigint().map_or_else(|| (value.as_int().unwrap_or_default() as u32).into(), |int| int.low_bits())
}

/// An array of the one element that the first argument and the last address.
fn cell(vm: &Vm, args: &Args<'_>, ty: ElementType) -> JsResult {
    let memory = args.captures().get(0).as_instance::<Memory>().expect("a hook captures its memory");
    let buffer = Memory::buffer(memory, vm)?;
    let address = unsigned(args.get(0)).saturating_add(unsigned(args.get(args.values.len() - 1))) as usize;
    if address.saturating_add(ty.size()) > buffer.length(vm) {
        return Err(trap(vm, describe(Trap::MemoryOutOfBounds)));
    }
    if !address.is_multiple_of(ty.size()) {
        return Err(trap(vm, describe(Trap::HeapMisaligned)));
    }
    Ok(TypedArray::view(vm, vm.intrinsic(Intrinsic::ObjectPrototype), ty, buffer, address, Some(1)).into())
}

fn call_atomics(vm: &Vm, name: &str, arguments: &[Value]) -> JsResult {
    vm.call(vm.realm().original(vm, Intrinsic::Atomics, name), Value::UNDEFINED, arguments)
}

/// `(address, count, offset)`
fn notify(vm: &Vm, args: &Args<'_>) -> JsResult {
    call_atomics(vm, "notify", &[cell(vm, args, ElementType::Int32)?, Value::int(0), unsigned(args.get(1)).into()])
}

/// `(address, expected, nanoseconds, offset)`
fn wait(vm: &Vm, args: &Args<'_>, ty: ElementType) -> JsResult {
    let nanoseconds = unsigned(args.get(2)) as i64;
    let milliseconds = if nanoseconds < 0 { f64::INFINITY } else { nanoseconds as f64 / 1e6 };
    let outcome = call_atomics(vm, "wait", &[cell(vm, args, ty)?, Value::int(0), args.get(1), milliseconds.into()])?;
    let outcome = outcome.to_js_string(vm)?.to_string();
    Ok(["ok", "not-equal"].iter().position(|&name| name == outcome).unwrap_or(2).into())
}
