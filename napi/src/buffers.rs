//! ArrayBuffers, their views, and Buffers.
//!
//! An add-on may keep a pointer to the bytes for as long as it keeps the buffer alive. The elements of a small typed array lie in
//! its cell, which moves, so asking for their address gives it a buffer.

use std::ffi::c_uint;
use std::ptr::NonNull;

use upshift_runtime::addons::{Pool, buffer_prototype, mark_borrowed};
use upshift_vm::typed_array::{ArrayBuffer, Block, DataView, ElementType, SharedMemory, TypedArray};
use upshift_vm::{Gc, Instance, Intrinsic, JsResult, Value, Vm};

use crate::abi::{Data, In, Out, required};
use crate::env::{Env, EnvArg};
use crate::errors::throw_coded;
use crate::handles::Handle;
use crate::references::{Finalize, Finalizer};
use crate::status::{Outcome, Status};

type Buffer = Gc<Instance<ArrayBuffer>>;
type View = Gc<Instance<TypedArray>>;

/// In the order of `napi_typedarray_type`.
const ELEMENT_TYPES: [ElementType; 12] = {
    use ElementType::*;
    [Int8, Uint8, Uint8Clamped, Int16, Uint16, Int32, Uint32, Float32, Float64, BigInt64, BigUint64, Float16]
};

fn unshared(value: Value) -> Option<Buffer> {
    value.as_array_buffer().filter(|buffer| buffer.shared().is_none())
}

/// A DataView's is its hidden array of bytes.
fn any_view(value: Value) -> Option<View> {
    value.as_typed_array().or_else(|| Some(value.as_instance::<DataView>()?.window.get()))
}

/// It is null where there are no bytes.
fn address(vm: &Vm, buffer: Buffer, offset: usize) -> Data {
    let bytes = buffer.bytes(vm);
    let rest = bytes.get(offset..).filter(|_| !bytes.is_empty());
    rest.map_or(Data::default(), |rest| Data(rest.as_ptr().cast_mut().cast()))
}

fn allocate(vm: &Vm, length: usize, data: Out<Data>) -> JsResult<Buffer> {
    let buffer = ArrayBuffer::allocate(vm, vm.intrinsic(Intrinsic::ArrayBufferPrototype), length as u64, None)?;
    data.offer(address(vm, buffer, 0));
    Ok(buffer)
}

/// The add-on's memory, which it keeps until the lender is dropped or the program has ended. A null pointer gives an empty block.
fn lend<T: Send + Sync + 'static>(vm: &Vm, data: Data, length: usize, lender: impl FnOnce() -> T) -> JsResult<Block> {
    if length > Block::MAX_SIZE {
        return Err(vm.range_error("Array buffer allocation failed"));
    }
    vm.heap.add_external_bytes(length);
    let lender = Box::new(lender());
    // SAFETY: the add-on's promise.
    Ok(NonNull::new(data.0.cast()).map_or(Block::EMPTY, |start| unsafe { Block::lent(start, length, lender) }))
}

/// A buffer over the add-on's memory. As in Node, one over a null pointer is detached.
fn borrow(env: &'static Env, data: Data, length: usize, finalize: Option<Finalize>, hint: Data) -> JsResult<Buffer> {
    let vm = env.vm;
    let lender = || Finalizer::new(env, finalize, data, hint).map(|finalizer| env.addons.references.lender(finalizer));
    let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
    let buffer = ArrayBuffer::from_block(vm, prototype, lend(vm, data, length, lender)?, None);
    mark_borrowed(vm, buffer.object());
    if data.0.is_null() {
        buffer.detach(vm)?;
    }
    Ok(buffer)
}

fn fits(vm: &Vm, buffer: Buffer, offset: usize, size: usize) -> bool {
    offset.checked_add(size).is_some_and(|end| end <= buffer.length(vm))
}

/// The results that all kinds of views have. Only those that need the buffer make one.
fn locate(env: &Env, view: View, data: Out<Data>, buffer: Out<Handle>, offset: Out<usize>) {
    let byte_offset = if view.is_out_of_bounds() { 0 } else { view.byte_offset() };
    if data.is_wanted() {
        data.offer(address(env.vm, view.buffer(env.vm), byte_offset));
    }
    if buffer.is_wanted() {
        buffer.offer(env.handle(view.buffer(env.vm)));
    }
    offset.offer(byte_offset);
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_arraybuffer(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| unshared(value).is_some())
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_arraybuffer(env: EnvArg, length: usize, data: Out<Data>, result: Out<Handle>) -> Status {
    env.call_js(|env| env.give(result, allocate(env.vm, length, data)?))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external_arraybuffer(
    env: EnvArg,
    data: Data,
    length: usize,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        result.check()?;
        env.give(result, borrow(env, data, length, finalize, hint)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_arraybuffer_info(env: EnvArg, buffer: Handle, data: Out<Data>, length: Out<usize>) -> Status {
    env.call(|env| {
        let buffer = required(env.value(buffer)?.as_array_buffer())?;
        data.offer(address(env.vm, buffer, 0));
        length.offer(buffer.length(env.vm));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_detach_arraybuffer(env: EnvArg, buffer: Handle) -> Status {
    env.call(|env| {
        let buffer = Status::ArraybufferExpected.if_none(unshared(env.value(buffer)?))?;
        Status::DetachableArraybufferExpected.unless(buffer.detach(env.vm).map_err(|throw| env.vm.catch(throw)).is_ok())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_detached_arraybuffer(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| unshared(value).is_some_and(|buffer| buffer.is_detached()))
}

#[unsafe(no_mangle)]
extern "C" fn node_api_is_sharedarraybuffer(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| value.as_array_buffer().is_some_and(|buffer| buffer.shared().is_some()))
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_sharedarraybuffer(
    env: EnvArg,
    length: usize,
    data: Out<Data>,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let vm = env.vm;
        let memory = SharedMemory::new(vm, length as u64, None)?;
        let buffer = ArrayBuffer::from_shared(vm, vm.intrinsic(Intrinsic::SharedArrayBufferPrototype), memory);
        data.offer(address(vm, buffer, 0));
        env.give(result, buffer)
    })
}

/// Any engine may be the last to let go of shared memory, so its finalizer has no environment.
struct SharedLender {
    finalize: extern "C" fn(data: Data, hint: Data),
    data: Data,
    hint: Data,
    pool: &'static Pool,
}

impl Drop for SharedLender {
    /// This may be inside a collection, so the pool makes the call.
    fn drop(&mut self) {
        let SharedLender { finalize, data, hint, pool } = *self;
        pool.submit(move || finalize(data, hint));
    }
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_external_sharedarraybuffer(
    env: EnvArg,
    data: Data,
    length: usize,
    finalize: Option<extern "C" fn(Data, Data)>,
    hint: Data,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let vm = env.vm;
        result.check()?;
        let pool = Pool::get(vm)?;
        let lender = || finalize.map(|finalize| SharedLender { finalize, data, hint, pool });
        let memory = SharedMemory::over(lend(vm, data, length, lender)?, None);
        env.give(result, ArrayBuffer::from_shared(vm, vm.intrinsic(Intrinsic::SharedArrayBufferPrototype), memory))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_typedarray(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| value.as_typed_array().is_some())
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_typedarray(
    env: EnvArg,
    element_type: c_uint,
    length: usize,
    buffer: Handle,
    offset: usize,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let vm = env.vm;
        result.check()?;
        let buffer = required(env.value(buffer)?.as_array_buffer())?;
        let element_type = *required(ELEMENT_TYPES.get(element_type as usize))?;
        let size = element_type.size();
        let refuse =
            |code, message| Status::GenericFailure.if_thrown(Err(throw_coded(vm, code, vm.range_error(message))));
        if !buffer.is_aligned(offset, size) {
            let message = format!("start offset of {} should be a multiple of {size}", element_type.name());
            return refuse("ERR_NAPI_INVALID_TYPEDARRAY_ALIGNMENT", message);
        }
        if !fits(vm, buffer, offset, length.saturating_mul(size)) {
            return refuse("ERR_NAPI_INVALID_TYPEDARRAY_LENGTH", "Invalid typed array length".into());
        }
        let prototype = vm.intrinsic(element_type.prototype());
        env.give(result, TypedArray::view(vm, prototype, element_type, buffer, offset, Some(length)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_typedarray_info(
    env: EnvArg,
    array: Handle,
    element_type: Out<c_uint>,
    length: Out<usize>,
    data: Out<Data>,
    buffer: Out<Handle>,
    offset: Out<usize>,
) -> Status {
    env.call(|env| {
        let array = required(env.value(array)?.as_typed_array())?;
        element_type.offer(ELEMENT_TYPES.iter().take_while(|&&known| known != array.element_type).count() as c_uint);
        length.offer(array.current_length(env.vm));
        locate(env, array, data, buffer, offset);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_is_dataview(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| value.as_instance::<DataView>().is_some())
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_dataview(
    env: EnvArg,
    length: usize,
    buffer: Handle,
    offset: usize,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let vm = env.vm;
        result.check()?;
        let buffer = required(env.value(buffer)?.as_array_buffer())?;
        if !fits(vm, buffer, offset, length) {
            let message =
                "byte_offset + byte_length should be less than or equal to the size in bytes of the array passed in";
            return Err(throw_coded(vm, "ERR_NAPI_INVALID_DATAVIEW_ARGS", vm.range_error(message)).into());
        }
        env.give(result, DataView::new(vm, vm.intrinsic(Intrinsic::DataViewPrototype), buffer, offset, Some(length)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_dataview_info(
    env: EnvArg,
    view: Handle,
    length: Out<usize>,
    data: Out<Data>,
    buffer: Out<Handle>,
    offset: Out<usize>,
) -> Status {
    env.call(|env| {
        let window = required(env.value(view)?.as_instance::<DataView>())?.window.get();
        length.offer(window.current_length(env.vm));
        locate(env, window, data, buffer, offset);
        Ok(())
    })
}

fn give_buffer(env: &Env, result: Out<Handle>, buffer: Buffer, offset: usize, length: usize) -> Outcome {
    let prototype = buffer_prototype(env.vm)?;
    env.give(result, TypedArray::view(env.vm, prototype, ElementType::Uint8, buffer, offset, Some(length)))
}

/// As in Node, any view passes for a Buffer.
#[unsafe(no_mangle)]
extern "C" fn napi_is_buffer(env: EnvArg, value: Handle, result: Out<bool>) -> Status {
    env.test(value, result, |value| any_view(value).is_some())
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_buffer(env: EnvArg, length: usize, data: Out<Data>, result: Out<Handle>) -> Status {
    env.call_js(|env| give_buffer(env, result, allocate(env.vm, length, data)?, 0, length))
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_buffer_copy(
    env: EnvArg,
    length: usize,
    source: In<u8>,
    data: Out<Data>,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let buffer = ArrayBuffer::from_bytes(env.vm, source.items(length)?)?;
        data.offer(address(env.vm, buffer, 0));
        give_buffer(env, result, buffer, 0, length)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_create_external_buffer(
    env: EnvArg,
    length: usize,
    data: Data,
    finalize: Option<Finalize>,
    hint: Data,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        result.check()?;
        let buffer = borrow(env, data, length, finalize, hint)?;
        give_buffer(env, result, buffer, 0, buffer.length(env.vm))
    })
}

#[unsafe(no_mangle)]
extern "C" fn node_api_create_buffer_from_arraybuffer(
    env: EnvArg,
    buffer: Handle,
    offset: usize,
    length: usize,
    result: Out<Handle>,
) -> Status {
    env.call_js(|env| {
        let vm = env.vm;
        result.check()?;
        let buffer = required(unshared(env.value(buffer)?))?;
        if !fits(vm, buffer, offset, length) {
            let throw = throw_coded(vm, "ERR_OUT_OF_RANGE", vm.range_error("The byte offset + length is out of range"));
            // So it is in Node.
            return Status::Ok.if_thrown(Err(throw));
        }
        give_buffer(env, result, buffer, offset, length)
    })
}

#[unsafe(no_mangle)]
extern "C" fn napi_get_buffer_info(env: EnvArg, view: Handle, data: Out<Data>, length: Out<usize>) -> Status {
    env.call(|env| {
        let view = required(any_view(env.value(view)?))?;
        length.offer(view.current_length(env.vm) * view.element_type.size());
        locate(env, view, data, Out::NONE, Out::NONE);
        Ok(())
    })
}
