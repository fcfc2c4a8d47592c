//! 20.1 Object Objects

mod constructor;
mod prototype;

use upshift_vm::events::{Cost, Size};
use upshift_vm::{Base, Integrity, Intrinsic, IntrinsicSpec, Known, Member, MemberValue, Native};

pub static INTRINSICS: &[IntrinsicSpec] = &[
    IntrinsicSpec {
        id: Intrinsic::Object,
        base: Base::Function(Native::constructor("Object", 1, constructor::object), Intrinsic::FunctionPrototype),
        members: &[
            Member::prototype(Intrinsic::ObjectPrototype),
            Member::method("assign", 2, constructor::assign).costs(Cost::steps(10)),
            Member::known("create", 2, constructor::create, Known::ObjectCreate),
            Member::method("defineProperties", 2, constructor::define_properties)
                .costs(Cost::steps(10).per(Size::Argument(1), 40.0)),
            Member::method("defineProperty", 3, constructor::define_property).costs(Cost::steps(25)),
            Member::method("entries", 1, constructor::entries).costs(Cost::steps(10).per(Size::Result, 10.0)),
            Member::method("freeze", 1, |vm, args| constructor::restrict(vm, args.get(0), Integrity::Frozen))
                .costs(Cost::steps(12).per(Size::Argument(0), 2.0)),
            Member::method("fromEntries", 1, constructor::from_entries)
                .costs(Cost::steps(10).per(Size::Argument(0), 12.0)),
            Member::method("getOwnPropertyDescriptor", 2, constructor::get_own_property_descriptor)
                .costs(Cost::steps(25)),
            Member::method("getOwnPropertyDescriptors", 1, constructor::get_own_property_descriptors)
                .costs(Cost::steps(10).per(Size::Result, 30.0)),
            Member::method("getOwnPropertyNames", 1, constructor::get_own_property_names)
                .costs(Cost::steps(10).per(Size::Result, 6.0)),
            Member::method("getOwnPropertySymbols", 1, constructor::get_own_property_symbols)
                .costs(Cost::steps(12).per(Size::Argument(0), 2.0)),
            Member::method("getPrototypeOf", 1, |vm, args| prototype::prototype_of(vm, args.get(0))),
            Member::method("groupBy", 2, constructor::group_by).costs(Cost::steps(10).per(Size::Argument(0), 12.0)),
            Member::known("hasOwn", 2, constructor::has_own, Known::HasOwn(prototype::HAS_OWN)),
            Member::known("is", 2, |vm, args| Ok(args.get(0).same_value(vm, args.get(1)).into()), Known::ObjectIs),
            Member::method("isExtensible", 1, constructor::is_extensible),
            Member::known("isFrozen", 1, constructor::is_frozen, constructor::IS_FROZEN),
            Member::method("isSealed", 1, |vm, args| constructor::is_restricted(vm, args.get(0), Integrity::Sealed)),
            Member::known("keys", 1, constructor::keys, constructor::KEYS).costs(Cost::steps(2).per(Size::Result, 1.5)),
            Member::method("preventExtensions", 1, constructor::prevent_extensions),
            Member::method("seal", 1, |vm, args| constructor::restrict(vm, args.get(0), Integrity::Sealed))
                .costs(Cost::steps(12).per(Size::Argument(0), 2.0)),
            Member::method("setPrototypeOf", 2, constructor::set_prototype_of).costs(Cost::steps(25)),
            Member::method("values", 1, constructor::values).costs(Cost::steps(10).per(Size::Result, 6.0)),
        ],
    },
    IntrinsicSpec {
        id: Intrinsic::ObjectPrototype,
        base: Base::Object(None),
        members: &[
            Member::intrinsic("constructor", Intrinsic::Object),
            Member::known("hasOwnProperty", 1, prototype::has_own_property, Known::HasOwnProperty(prototype::HAS_OWN)),
            Member::method("isPrototypeOf", 1, prototype::is_prototype_of),
            Member::method("propertyIsEnumerable", 1, prototype::property_is_enumerable),
            Member::method("toLocaleString", 0, prototype::to_locale_string),
            Member::method("toString", 0, prototype::to_string),
            Member::method("valueOf", 0, |vm, args| Ok(args.this.to_object(vm)?.into())),
            Member::new(
                "__proto__",
                MemberValue::Accessor(
                    Some(Native::new("get __proto__", 0, |vm, args| prototype::prototype_of(vm, args.this))),
                    Some(Native::new("set __proto__", 1, prototype::set_proto)),
                ),
            ),
            Member::method("__defineGetter__", 2, prototype::define_getter),
            Member::method("__defineSetter__", 2, prototype::define_setter),
            Member::method("__lookupGetter__", 1, |vm, args| Ok(prototype::look_up(vm, args)?.get.unwrap_or_default())),
            Member::method("__lookupSetter__", 1, |vm, args| Ok(prototype::look_up(vm, args)?.set.unwrap_or_default())),
        ],
    },
];

pub(crate) use constructor::{array_of_keys, describe_property};
pub(crate) use prototype::{expect_prototype, prototype_value};
