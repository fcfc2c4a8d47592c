//! 20.1.3 Properties of the Object Prototype Object

use upshift_vm::{
    Args, Descriptor, Gc, Intrinsic, JsResult, Kind, Leaf, Name, Object, ShapeFlags, TypeOf, Value, Vm, leaf,
};

/// An argument that must be an object or `null`.
pub(crate) fn expect_prototype(vm: &Vm, value: Value) -> JsResult<Option<Gc<Object>>> {
    if !value.is_object() && !value.is_null() {
        return Err(vm.type_error(format_args!("Object prototype may only be an Object or null: {value:?}")));
    }
    Ok(value.as_object())
}

pub(crate) fn prototype_value(prototype: Option<Gc<Object>>) -> Value {
    prototype.map_or(Value::NULL, Value::from)
}

/// 20.1.3.2 Object.prototype.hasOwnProperty ( V )
pub(super) fn has_own_property(vm: &Vm, args: &Args<'_>) -> JsResult {
    let key = args.get(0).to_property_key(vm)?;
    Ok(args.this.to_object(vm)?.has_own_property(vm, key)?.into())
}

pub(super) const HAS_OWN: &Leaf = leaf!(BOOLEAN, |vm, _, object, key| {
    let is_plain = |object: &Gc<Object>| !object.shape(vm).has(ShapeFlags::EXOTIC | ShapeFlags::BARE_FUNCTION);
    let object = object.as_object().filter(|object| is_plain(object) && !key.is_object())?;
    Some(vm.megamorphic.has_own_property(vm, object, key.to_property_key(vm).ok()?).into())
})
.leaf();

/// 20.1.3.3 Object.prototype.isPrototypeOf ( V )
pub(super) fn is_prototype_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    let Some(object) = args.get(0).as_object() else { return Ok(Value::FALSE) };
    Ok(object.inherits_from(vm, args.this.to_object(vm)?)?.into())
}

/// 20.1.3.4 Object.prototype.propertyIsEnumerable ( V )
pub(super) fn property_is_enumerable(vm: &Vm, args: &Args<'_>) -> JsResult {
    let key = args.get(0).to_property_key(vm)?;
    Ok(args.this.to_object(vm)?.get_own_property(vm, key)?.is_some_and(|property| property.is_enumerable()).into())
}

/// 20.1.3.5 Object.prototype.toLocaleString ( )
pub(super) fn to_locale_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.this.invoke(vm, vm.name(Name::toString), &[])
}

/// 20.1.3.6 Object.prototype.toString ( )
pub(super) fn to_string(vm: &Vm, args: &Args<'_>) -> JsResult {
    if args.this.is_nullish() {
        return Ok(vm.literal(if args.this.is_null() { "[object Null]" } else { "[object Undefined]" }).into());
    }
    let object = args.this.to_object(vm)?;
    let builtin = builtin_description(vm, object.into())?;
    match Value::from(object).get_cached(vm, vm.name(Name::SymbolToStringTag))?.as_string() {
        Some(tag) => Ok(vm.literal("[object ").concat(vm, tag)?.concat(vm, vm.char_string(b']'.into()))?.into()),
        None => Ok(vm.literal(builtin).into()),
    }
}

fn builtin_description(vm: &Vm, object: Value) -> JsResult<&'static str> {
    Ok(match (object.kind(), TypeOf::of(object.unwrapped())) {
        _ if object.is_array(vm)? => "[object Array]",
        (Some(Kind::Arguments), _) => "[object Arguments]",
        (Some(Kind::Error), _) => "[object Error]",
        (_, TypeOf::Function) => "[object Function]",
        (_, TypeOf::Boolean) => "[object Boolean]",
        (_, TypeOf::Number) => "[object Number]",
        (_, TypeOf::String) => "[object String]",
        _ if object.as_instance::<crate::date::Date>().is_some() => "[object Date]",
        _ if object.as_instance::<crate::regexp::RegExp>().is_some() => "[object RegExp]",
        _ => "[object Object]",
    })
}

/// 20.1.3.8.1 get Object.prototype.\_\_proto__, and 20.1.2.12 Object.getPrototypeOf ( O )
pub(super) fn prototype_of(vm: &Vm, value: Value) -> JsResult {
    value.to_object(vm)?.get_prototype(vm).map(prototype_value)
}

/// 20.1.3.8.2 set Object.prototype.\_\_proto__
pub(super) fn set_proto(vm: &Vm, args: &Args<'_>) -> JsResult {
    if args.this.is_nullish() {
        return Err(vm.type_error("set Object.prototype.__proto__ called on null or undefined"));
    }
    if args.get(0).is_object() || args.get(0).is_null() {
        set_prototype_or_throw(vm, args.this, args.get(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// Does nothing to a primitive.
pub(super) fn set_prototype_or_throw(vm: &Vm, value: Value, prototype: Option<Gc<Object>>) -> JsResult<()> {
    let Some(object) = value.as_object() else { return Ok(()) };
    if object.set_prototype(vm, prototype)? {
        return Ok(());
    }
    Err(if object.kind().is_proxy() {
        vm.type_error("'setPrototypeOf' on proxy: trap returned falsish")
    } else if !object.ordinary_is_extensible(vm) {
        vm.type_error(format_args!("{value:?} is not extensible"))
    } else if object == vm.intrinsic(Intrinsic::ObjectPrototype) {
        vm.type_error("Immutable prototype object 'Object.prototype' cannot have their prototype set")
    } else {
        vm.type_error("Cyclic __proto__ value")
    })
}

/// 20.1.3.9.1 Object.prototype.\_\_defineGetter__ ( P, getter )
pub(super) fn define_getter(vm: &Vm, args: &Args<'_>) -> JsResult {
    define_accessor(vm, args, Descriptor { get: Some(args.get(1)), ..Descriptor::default() })
}

/// 20.1.3.9.2 Object.prototype.\_\_defineSetter__ ( P, setter )
pub(super) fn define_setter(vm: &Vm, args: &Args<'_>) -> JsResult {
    define_accessor(vm, args, Descriptor { set: Some(args.get(1)), ..Descriptor::default() })
}

fn define_accessor(vm: &Vm, args: &Args<'_>, half: Descriptor) -> JsResult {
    let object = args.this.to_object(vm)?;
    args.get(1).expect_function(vm)?;
    let descriptor = Descriptor { enumerable: Some(true), configurable: Some(true), ..half };
    object.define_or_throw(vm, args.get(0).to_property_key(vm)?, &descriptor)?;
    Ok(Value::UNDEFINED)
}

/// The search of 20.1.3.9.3 \_\_lookupGetter__ ( P ) and 20.1.3.9.4 \_\_lookupSetter__ ( P ).
pub(super) fn look_up(vm: &Vm, args: &Args<'_>) -> JsResult<Descriptor> {
    let mut next = Some(args.this.to_object(vm)?);
    let key = args.get(0).to_property_key(vm)?;
    for _ in 0..Vm::MAX_PROTOTYPE_STEPS {
        let Some(object) = next else { return Ok(Descriptor::default()) };
        if let Some(property) = object.get_own_property(vm, key)? {
            return Ok(property.into());
        }
        next = object.get_prototype(vm)?;
    }
    Err(vm.stack_overflow())
}
