//! 25.1 ArrayBuffer Objects, and 25.2 SharedArrayBuffer Objects

use super::{detached_error, elements, shortcuts};
use std::sync::Arc;
use upshift_vm::events::{Cost, Size};
use upshift_vm::typed_array::DataView;
use upshift_vm::typed_array::{ArrayBuffer, SharedMemory};
use upshift_vm::{Args, Base, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Known, Member, Native, Value, Vm};

type Buffer = Gc<Instance<ArrayBuffer>>;

pub(super) const ARRAY_BUFFER: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::ArrayBuffer,
    base: Base::Function(
        Native::constructor("ArrayBuffer", 1, array_buffer).costs(Cost::steps(40).per(Size::Result, 0.01)),
        Intrinsic::FunctionPrototype,
    ),
    members: &[
        Member::prototype(Intrinsic::ArrayBufferPrototype),
        Member::known("isView", 1, is_view, Known::ArrayBufferIsView),
        Member::species(),
    ],
};

pub(super) const ARRAY_BUFFER_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::ArrayBufferPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::known_getter(
            "get byteLength",
            |vm, args| Ok(this::<false>(vm, args)?.length(vm).into()),
            shortcuts::BUFFER_LENGTH,
        ),
        Member::intrinsic("constructor", Intrinsic::ArrayBuffer),
        Member::getter("get detached", |vm, args| Ok(this::<false>(vm, args)?.is_detached().into())),
        Member::getter("get maxByteLength", max_byte_length::<false>),
        Member::getter("get resizable", |vm, args| Ok(this::<false>(vm, args)?.max_length().is_some().into())),
        Member::method("resize", 1, resize),
        Member::method("slice", 2, slice::<false>).costs(Cost::steps(40).per(Size::Result, 0.01)),
        Member::method("transfer", 0, |vm, args| transfer(vm, args, true)),
        Member::method("transferToFixedLength", 0, |vm, args| transfer(vm, args, false)),
        Member::string_tag("ArrayBuffer"),
    ],
};

pub(super) const SHARED_ARRAY_BUFFER: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::SharedArrayBuffer,
    base: Base::Function(
        Native::constructor("SharedArrayBuffer", 1, shared_array_buffer),
        Intrinsic::FunctionPrototype,
    ),
    members: &[Member::prototype(Intrinsic::SharedArrayBufferPrototype), Member::species()],
};

pub(super) const SHARED_ARRAY_BUFFER_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::SharedArrayBufferPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::getter("get byteLength", |vm, args| Ok(this::<true>(vm, args)?.length(vm).into())),
        Member::intrinsic("constructor", Intrinsic::SharedArrayBuffer),
        Member::method("grow", 1, grow),
        Member::getter("get growable", |vm, args| Ok(this::<true>(vm, args)?.max_length().is_some().into())),
        Member::getter("get maxByteLength", max_byte_length::<true>),
        Member::method("slice", 2, slice::<true>).costs(Cost::steps(40).per(Size::Result, 0.01)),
        Member::string_tag("SharedArrayBuffer"),
    ],
};

fn as_buffer<const SHARED: bool>(value: Value) -> Option<Buffer> {
    value.as_array_buffer().filter(|buffer| buffer.shared().is_some() == SHARED)
}

fn this<const SHARED: bool>(vm: &Vm, args: &Args<'_>) -> JsResult<Buffer> {
    as_buffer::<SHARED>(args.this).ok_or_else(|| args.incompatible_receiver(vm))
}

pub(super) fn attached(vm: &Vm, buffer: Buffer) -> JsResult<Buffer> {
    if buffer.is_detached() { Err(detached_error(vm)) } else { Ok(buffer) }
}

fn check_maximum(vm: &Vm, length: u64, maximum: Option<u64>) -> JsResult<()> {
    match maximum.filter(|&maximum| length > maximum) {
        Some(maximum) => Err(vm.range_error(format_args!("Invalid array buffer length: {length} is over {maximum}"))),
        None => Ok(()),
    }
}

/// A constructor's `length`, and 25.1.3.7 GetArrayBufferMaxByteLengthOption.
fn requested_lengths(vm: &Vm, args: &Args<'_>) -> JsResult<(u64, Option<u64>)> {
    args.expect_new(vm)?;
    let length = args.get(0).to_index(vm, "array buffer length")?;
    let Some(options) = args.get(1).as_object() else { return Ok((length, None)) };
    let maximum = options.get(vm, vm.key("maxByteLength"))?.defined();
    let maximum = maximum.map(|maximum| maximum.to_index(vm, "array buffer max length")).transpose()?;
    check_maximum(vm, length, maximum).map(|()| (length, maximum))
}

/// 25.1.4.1 ArrayBuffer ( length \[ , options ] )
fn array_buffer(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (length, maximum) = requested_lengths(vm, args)?;
    Ok(ArrayBuffer::allocate(vm, args.new_prototype(vm, Intrinsic::ArrayBufferPrototype)?, length, maximum)?.into())
}

/// 25.1.5.1 ArrayBuffer.isView ( arg )
fn is_view(_: &Vm, args: &Args<'_>) -> JsResult {
    Ok((args.get(0).as_typed_array().is_some() || args.get(0).as_instance::<DataView>().is_some()).into())
}

/// 25.1.6.4 get ArrayBuffer.prototype.maxByteLength, and 25.2.5.5 likewise
fn max_byte_length<const SHARED: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    let buffer = this::<SHARED>(vm, args)?;
    Ok(buffer.max_length().filter(|_| !buffer.is_detached()).unwrap_or(buffer.length(vm)).into())
}

/// 25.1.6.6 ArrayBuffer.prototype.resize ( newLength )
fn resize(vm: &Vm, args: &Args<'_>) -> JsResult {
    let buffer = this::<false>(vm, args)?;
    let maximum = buffer.max_length().ok_or_else(|| vm.type_error("The ArrayBuffer is not resizable"))?;
    let length = args.get(0).to_index(vm, "array buffer length")?;
    attached(vm, buffer)?;
    check_maximum(vm, length, Some(maximum as u64))?;
    buffer.resize(vm, length as usize).map(|()| Value::UNDEFINED)
}

/// 25.1.6.7 ArrayBuffer.prototype.slice ( start, end ), and 25.2.5.6 likewise
fn slice<const SHARED: bool>(vm: &Vm, args: &Args<'_>) -> JsResult {
    let buffer = attached(vm, this::<SHARED>(vm, args)?)?;
    let length = buffer.length(vm) as u64;
    let start = args.get(0).to_relative_index(vm, length, 0)? as usize;
    let end = (args.get(1).to_relative_index(vm, length, length)? as usize).max(start);
    let default = if SHARED { Intrinsic::SharedArrayBuffer } else { Intrinsic::ArrayBuffer };
    let constructor = buffer.object().species_constructor(vm, default)?;

    let refuse = |what| vm.type_error(format_args!("The species constructor returned {what}"));
    let result = vm.construct(constructor, &[(end - start).into()], constructor)?;
    let result = attached(vm, as_buffer::<SHARED>(result.into()).ok_or_else(|| refuse("the wrong kind of object"))?)?;
    if result == buffer || result.shared().zip(buffer.shared()).is_some_and(|(one, other)| Arc::ptr_eq(one, other)) {
        return Err(refuse("the same buffer"));
    }
    if result.length(vm) < end - start {
        return Err(refuse("a buffer that is too small"));
    }
    let bytes = attached(vm, buffer)?.bytes(vm);
    elements::move_bytes(&result.bytes(vm), bytes.get(start..end.min(bytes.len())).unwrap_or_default());
    Ok(result.into())
}

/// 25.1.3.3 ArrayBufferCopyAndDetach
fn transfer(vm: &Vm, args: &Args<'_>, stays_resizable: bool) -> JsResult {
    let buffer = this::<false>(vm, args)?;
    let length = match args.get(0) {
        Value::UNDEFINED => buffer.length(vm) as u64,
        length => length.to_index(vm, "array buffer length")?,
    };
    let maximum = attached(vm, buffer)?.max_length().filter(|_| stays_resizable);
    check_maximum(vm, length, maximum.map(|maximum| maximum as u64))?;
    Ok(buffer.transfer(vm, length, maximum)?.into())
}

/// 25.2.3.1 SharedArrayBuffer ( length \[ , options ] )
fn shared_array_buffer(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (length, maximum) = requested_lengths(vm, args)?;
    let prototype = args.new_prototype(vm, Intrinsic::SharedArrayBufferPrototype)?;
    Ok(ArrayBuffer::from_shared(vm, prototype, SharedMemory::new(vm, length, maximum)?).into())
}

/// 25.2.5.3 SharedArrayBuffer.prototype.grow ( newLength )
fn grow(vm: &Vm, args: &Args<'_>) -> JsResult {
    let buffer = this::<true>(vm, args)?;
    buffer.max_length().ok_or_else(|| vm.type_error("The SharedArrayBuffer is not growable"))?;
    let length = args.get(0).to_index(vm, "array buffer length")?;
    if !buffer.grow(vm, length as usize) {
        return Err(vm.range_error(format_args!("Invalid array buffer length: {length}")));
    }
    Ok(Value::UNDEFINED)
}
