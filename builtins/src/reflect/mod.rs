//! 28.1 The Reflect Object

use crate::object::{array_of_keys, describe_property, expect_prototype, prototype_value};
use upshift_vm::events::{Cost, Size};
use upshift_vm::{
    Args, Base, Descriptor, Gc, Intrinsic, IntrinsicSpec, JsResult, Known, Member, Object, PropertyKey, Vm,
};

pub static INTRINSICS: &[IntrinsicSpec] = &[IntrinsicSpec {
    id: Intrinsic::Reflect,
    base: Base::Object(Some(Intrinsic::ObjectPrototype)),
    members: &[
        Member::known("apply", 3, apply, Known::ReflectApply).costs(Cost::steps(2).per(Size::Argument(2), 1.0)),
        Member::method("construct", 2, construct),
        Member::method("defineProperty", 3, |vm, args| {
            let (target, key) = target_and_key(vm, args)?;
            Ok(target.define_own_property(vm, key, &Descriptor::from_value(vm, args.get(2))?)?.into())
        })
        .costs(Cost::steps(25)),
        Member::method("deleteProperty", 2, |vm, args| {
            let (target, key) = target_and_key(vm, args)?;
            Ok(target.delete(vm, key)?.into())
        }),
        Member::known("get", 2, get, Known::ReflectGet),
        Member::method("getOwnPropertyDescriptor", 2, |vm, args| {
            let (target, key) = target_and_key(vm, args)?;
            describe_property(vm, target, key)
        })
        .costs(Cost::steps(25)),
        Member::method("getPrototypeOf", 1, |vm, args| target(vm, args)?.get_prototype(vm).map(prototype_value)),
        Member::known("has", 2, has, Known::ReflectHas),
        Member::method("isExtensible", 1, |vm, args| Ok(target(vm, args)?.is_extensible(vm)?.into())),
        Member::method("ownKeys", 1, |vm, args| Ok(array_of_keys(vm, target(vm, args)?.own_keys(vm)?.iter().copied())))
            .costs(Cost::steps(10).per(Size::Result, 5.0)),
        Member::method("preventExtensions", 1, |vm, args| Ok(target(vm, args)?.prevent_extensions(vm)?.into())),
        Member::method("set", 3, |vm, args| {
            let (target, key) = target_and_key(vm, args)?;
            Ok(target.try_set(vm, key, args.get(2), args.values.get(3).copied().unwrap_or(target.into()))?.into())
        })
        .costs(Cost::steps(25)),
        Member::method("setPrototypeOf", 2, |vm, args| {
            Ok(target(vm, args)?.set_prototype(vm, expect_prototype(vm, args.get(1))?)?.into())
        })
        .costs(Cost::steps(25)),
        Member::string_tag("Reflect"),
    ],
}];

fn target(vm: &Vm, args: &Args<'_>) -> JsResult<Gc<Object>> {
    let complain = || vm.type_error(format_args!("Reflect.{} called on non-object", args.callee.data().name()));
    args.get(0).as_object().ok_or_else(complain)
}

fn target_and_key(vm: &Vm, args: &Args<'_>) -> JsResult<(Gc<Object>, PropertyKey)> {
    Ok((target(vm, args)?, args.get(1).to_property_key(vm)?))
}

/// 28.1.1 Reflect.apply ( target, thisArgument, argumentsList )
fn apply(vm: &Vm, args: &Args<'_>) -> JsResult {
    let function = args.get(0).expect_function(vm)?;
    vm.with_argument_list(args.get(2), |arguments| function.call(vm, args.get(1), arguments))
}

/// 28.1.2 Reflect.construct ( target, argumentsList \[ , newTarget ] )
fn construct(vm: &Vm, args: &Args<'_>) -> JsResult {
    let target = args.get(0);
    let new_target = args.values.get(2).copied().unwrap_or(target);
    if let Some(value) = [target, new_target].into_iter().find(|value| !value.is_constructor()) {
        return Err(vm.type_error(format_args!("{value:?} is not a constructor")));
    }
    vm.with_argument_list(args.get(1), |arguments| Ok(vm.construct(target, arguments, new_target)?.into()))
}

/// 28.1.5 Reflect.get ( target, propertyKey \[ , receiver ] )
fn get(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (target, key) = target_and_key(vm, args)?;
    target.get_cached_for(vm, key, args.values.get(2).copied().unwrap_or(target.into()))
}

/// 28.1.8 Reflect.has ( target, propertyKey )
fn has(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (target, key) = target_and_key(vm, args)?;
    Ok(vm.megamorphic.has_property(vm, target, key)?.into())
}
