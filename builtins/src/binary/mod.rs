//! Binary data: 23.2 TypedArray Objects, and 25 Structured Data but for JSON.
//!
//! Converting an argument can run the program, which can detach or resize a buffer. So each method converts
//! everything first, then looks at the length again, and only then takes a slice of the memory.

mod atomics;
mod base64;
mod buffer;
mod construct;
mod data_view;
mod elements;
mod prototype;
mod shortcuts;
mod wait;

pub use wait::{AsyncWaiting, settle_async_waits};

use upshift_vm::events::{Cost, Size};
use upshift_vm::typed_array::{ElementType, TypedArray};
use upshift_vm::{
    Args, Base, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Known, Member, Native, Throw, Value, Vm, leaf,
};

const CALLBACKS: &str = include_str!("callbacks.js");

type Typed = Gc<Instance<TypedArray>>;

/// The rows of 23.2.6 and 23.2.7 for each type of element, and then the other rows.
macro_rules! intrinsics {
    ($($type:ident $([$($own:expr),*] [$($inherited:expr),*])?),*; $($row:expr),* $(,)?) => {&[
        $(
            IntrinsicSpec {
                id: ElementType::$type.constructor(),
                base: Base::Function(
                    Native::constructor(ElementType::$type.name(), 3, |vm, args| {
                        construct::typed_array(vm, args, ElementType::$type)
                    })
                    .costs(Cost::steps(20).per(Size::NewBytes, Cost::BULK))
                    .known(Known::ConstructorLeaf(
                        leaf!(OBJECT, |vm, first, offset, length| {
                            shortcuts::construct(vm, ElementType::$type, first, offset, length)
                        })
                        .leaf(),
                    )),
                    Intrinsic::TypedArray,
                ),
                members: &[
                    Member::prototype(ElementType::$type.prototype()),
                    Member::constant("BYTES_PER_ELEMENT", ElementType::$type.size() as f64),
                    $($($own,)*)?
                ],
            },
            IntrinsicSpec {
                id: ElementType::$type.prototype(),
                base: Base::Object(Some(Intrinsic::TypedArrayPrototype)),
                members: &[
                    Member::intrinsic("constructor", ElementType::$type.constructor()),
                    Member::constant("BYTES_PER_ELEMENT", ElementType::$type.size() as f64),
                    $($($inherited,)*)?
                ],
            },
        )*
        $($row,)*
    ]};
}

pub static INTRINSICS: &[IntrinsicSpec] = intrinsics![
    Int8,
    Uint8 [
        Member::method("fromBase64", 1, base64::from_base64).costs(Cost::steps(30).per(Size::Argument(0), 1.0)),
        Member::method("fromHex", 1, base64::from_hex).costs(Cost::steps(30).per(Size::Argument(0), 1.0))
    ] [
        Member::method("setFromBase64", 1, base64::set_from_base64).costs(Cost::steps(30).per(Size::Argument(0), 1.0)),
        Member::method("setFromHex", 1, base64::set_from_hex).costs(Cost::steps(30).per(Size::Argument(0), 1.0)),
        Member::method("toBase64", 0, base64::to_base64).costs(Cost::steps(20).per(Size::This, 1.0)),
        Member::method("toHex", 0, base64::to_hex).costs(Cost::steps(20).per(Size::This, 1.0))
    ],
    Uint8Clamped, Int16, Uint16, Int32, Uint32, Float16, Float32, Float64, BigInt64, BigUint64;
    IntrinsicSpec {
        id: Intrinsic::TypedArray,
        base: Base::Function(
            Native::constructor("TypedArray", 0, |vm, _| {
                Err(vm.type_error("Abstract class TypedArray not directly constructable"))
            }),
            Intrinsic::FunctionPrototype,
        ),
        members: &[
            Member::prototype(Intrinsic::TypedArrayPrototype),
            Member::script("from", 1, CALLBACKS, "TypedArrayFrom"),
            Member::method("of", 0, construct::of),
            Member::species(),
        ],
    },
    prototype::PROTOTYPE,
    buffer::ARRAY_BUFFER,
    buffer::ARRAY_BUFFER_PROTOTYPE,
    buffer::SHARED_ARRAY_BUFFER,
    buffer::SHARED_ARRAY_BUFFER_PROTOTYPE,
    data_view::CONSTRUCTOR,
    data_view::PROTOTYPE,
    atomics::ATOMICS,
];

pub static NAMED: &[Member] = &[
    Member::method("ValidTypedArrayLength", 1, |vm, args| Ok(validate(vm, args.get(0))?.length.get().into())),
    Member::method("TypedArraySpeciesCreate", 2, |vm, args| {
        Ok(construct::species_create(vm, expect_typed_array(vm, args.get(0))?, &[args.get(1)])?.into())
    }),
    Member::method("TypedArrayCreate", 2, |vm, args| {
        Ok(construct::create_from(vm, args.get(0), &[args.get(1)])?.into())
    }),
    Member::method("ExpectConstructor", 1, |vm, args| match args.get(0) {
        value if value.is_constructor() => Ok(value),
        value => Err(vm.type_error(format_args!("{value:?} is not a constructor"))),
    }),
    Member::method("TypedArrayFromUnmapped", 2, construct::from_unmapped),
    Member::method("TypedArraySource", 1, construct::source_for_from),
];

#[inline]
fn expect_typed_array(vm: &Vm, value: Value) -> JsResult<Typed> {
    value.as_typed_array().ok_or_else(|| vm.type_error(format_args!("{value:?} is not a typed array")))
}

/// 23.2.4.4 ValidateTypedArray. The array's `length` is then up to date.
#[inline]
pub(crate) fn validate(vm: &Vm, value: Value) -> JsResult<Typed> {
    let array = expect_typed_array(vm, value)?;
    if array.current_length(vm) == 0 && array.is_out_of_bounds() {
        let detached = array.existing_buffer().is_some_and(|buffer| buffer.is_detached());
        return Err(if detached { detached_error(vm) } else { vm.type_error("The typed array is out of bounds") });
    }
    Ok(array)
}

/// The first steps of most methods.
#[inline]
fn this_and_length(vm: &Vm, args: &Args<'_>) -> JsResult<(Typed, u64)> {
    validate(vm, args.this).map(|array| (array, array.length.get() as u64))
}

fn detached_error(vm: &Vm) -> Throw {
    vm.type_error("Cannot use a detached ArrayBuffer")
}
