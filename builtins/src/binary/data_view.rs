//! 25.3 DataView Objects

use super::buffer::attached;
use super::shortcuts::VIEW_LENGTH;
use std::cell::Cell;
use upshift_vm::typed_array::{DataView, ElementType};
use upshift_vm::{
    Args, Base, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Known, Loan, Member, Native, Value, Vm,
};

pub(super) const CONSTRUCTOR: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::DataView,
    base: Base::Function(Native::constructor("DataView", 1, data_view), Intrinsic::FunctionPrototype),
    members: &[Member::prototype(Intrinsic::DataViewPrototype)],
};

macro_rules! members {
    ($($type:ident)*) => {&[
        Member::getter("get buffer", |vm, args| Ok(this(vm, args)?.window.get().buffer(vm).into())),
        Member::known_getter("get byteLength", |vm, args| Ok(this(vm, args)?.bytes(vm)?.len().into()), VIEW_LENGTH),
        Member::getter("get byteOffset", byte_offset),
        Member::intrinsic("constructor", Intrinsic::DataView),
        $(Member::known(
            concat!("get", stringify!($type)),
            1,
            |vm, args| get(vm, args, ElementType::$type),
            Known::DataViewGet(ElementType::$type),
        ),)*
        $(Member::known(
            concat!("set", stringify!($type)),
            2,
            |vm, args| set(vm, args, ElementType::$type),
            Known::DataViewSet(ElementType::$type),
        ),)*
        Member::string_tag("DataView"),
    ]};
}

pub(super) const PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::DataViewPrototype,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: members!(BigInt64 BigUint64 Float16 Float32 Float64 Int8 Int16 Int32 Uint8 Uint16 Uint32),
};

#[inline]
fn this(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<Instance<DataView>>> {
    args.this_instance(vm)
}

/// 25.3.2.1 DataView ( buffer \[ , byteOffset \[ , byteLength ] ] )
fn data_view(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.expect_new(vm)?;
    let buffer = args.get(0).as_array_buffer();
    let buffer =
        buffer.ok_or_else(|| vm.type_error("First argument to DataView constructor must be an ArrayBuffer"))?;
    let offset = args.get(1).to_index(vm, "start offset")? as usize;
    let room = || {
        let room = attached(vm, buffer)?.length(vm).checked_sub(offset);
        room.ok_or_else(|| vm.range_error(format_args!("Start offset {offset} is outside the bounds of the buffer")))
    };
    let check_fit = |length: Option<usize>, room: usize| match length.filter(|&length| length > room) {
        Some(length) => Err(vm.range_error(format_args!("Invalid DataView length {length}"))),
        None => Ok(()),
    };
    let first_room = room()?;
    let length = match args.get(2) {
        Value::UNDEFINED => buffer.max_length().is_none().then_some(first_room),
        length => Some(length.to_index(vm, "DataView length")? as usize),
    };
    check_fit(length, first_room)?;
    let prototype = args.new_prototype(vm, Intrinsic::DataViewPrototype)?;
    check_fit(length, room()?)?;
    Ok(DataView::new(vm, prototype, buffer, offset, length).into())
}

/// 25.3.4.3 get DataView.prototype.byteOffset
fn byte_offset(vm: &Vm, args: &Args<'_>) -> JsResult {
    let view = this(vm, args)?;
    view.bytes(vm).map(|_| view.window.get().byte_offset().into())
}

#[inline(always)]
fn element(vm: &Vm, view: &DataView, index: u64, element_type: ElementType) -> JsResult<Loan<[Cell<u8>]>> {
    let bytes = view.bytes(vm)?;
    let range = index as usize..index as usize + element_type.size();
    if range.end > bytes.len() {
        return Err(vm.range_error("Offset is outside the bounds of the DataView"));
    }
    Ok(bytes.map(|bytes| &bytes[range]))
}

#[inline(always)]
fn in_byte_order(bits: u64, element_type: ElementType, little_endian: Value) -> u64 {
    if little_endian.to_boolean() { bits } else { bits.swap_bytes() >> (64 - 8 * element_type.size()) }
}

#[inline(always)]
fn request_index(vm: &Vm, args: &Args<'_>) -> JsResult<u64> {
    args.get(0).as_index().map_or_else(|| args.get(0).to_index(vm, "DataView offset"), |index| Ok(index.into()))
}

/// 25.3.1.5 GetViewValue
#[inline(always)]
fn get(vm: &Vm, args: &Args<'_>, element_type: ElementType) -> JsResult {
    let view = this(vm, args)?;
    let index = request_index(vm, args)?;
    let mut bytes = [0; 8];
    bytes.iter_mut().zip(&*element(vm, &view, index, element_type)?).for_each(|(to, from)| *to = from.get());
    Ok(element_type.decode(vm, in_byte_order(u64::from_le_bytes(bytes), element_type, args.get(1))))
}

/// 25.3.1.6 SetViewValue
#[inline(always)]
fn set(vm: &Vm, args: &Args<'_>, element_type: ElementType) -> JsResult {
    let view = this(vm, args)?;
    let index = request_index(vm, args)?;
    let bits = in_byte_order(element_type.encode(vm, args.get(1))?, element_type, args.get(2));
    element(vm, &view, index, element_type)?.iter().zip(bits.to_le_bytes()).for_each(|(to, from)| to.set(from));
    Ok(Value::UNDEFINED)
}
