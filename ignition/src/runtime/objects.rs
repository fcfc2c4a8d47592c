//! Literals, classes, `delete` and `super`.

use smallvec::SmallVec;
use upshift_vm::ic::Access;
use upshift_vm::{
    Attributes, Descriptor, Gc, Intrinsic, JsResult, List, Name, Object, PropertyKey, StringBuilder, Value, Vm,
};

use super::FIRST_SLOT;

pub fn create_regexp(vm: &Vm, literal: Value) -> JsResult {
    vm.create_regexp(literal.cast().expect("the constant holds the pattern and the flags"))
}

pub fn set_literal_prototype(vm: &Vm, object: Value, prototype: Value) -> JsResult {
    if prototype.is_object() || prototype.is_null() {
        object.to_object(vm)?.set_prototype(vm, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

pub fn copy_data_properties(vm: &Vm, target: Value, source: Value, excluded: &[Value]) -> JsResult {
    let object = target.to_object(vm)?;
    if excluded.iter().all(|&key| PropertyKey::from_name(key).is_some()) {
        let keys: SmallVec<[_; 8]> = excluded.iter().filter_map(|&key| PropertyKey::from_name(key)).collect();
        // Keys do not move, and the caller's registers keep them alive.
        object.copy_properties(vm, Access::Define, source, &keys)?;
        return Ok(target);
    }
    let mut keys = List::new(vm);
    for key in excluded {
        keys.push(vm, key.to_property_key(vm)?);
    }
    object.copy_properties(vm, Access::Define, source, &keys)?;
    Ok(target)
}

/// 13.5.1.2 The `delete` operator, for a property reference.
pub fn delete_property(vm: &Vm, object: Value, key: Value, strict: Value) -> JsResult {
    let object = object.to_object(vm)?;
    let key = key.to_property_key(vm)?;
    match strict {
        Value::TRUE => object.delete_or_throw(vm, key).map(|()| Value::TRUE),
        _ => object.delete(vm, key).map(Value::from),
    }
}

pub fn get_super(vm: &Vm, receiver: Value, key: Value, start: Value) -> JsResult {
    start.to_object(vm)?.get_for(vm, key.to_property_key(vm)?, receiver)
}

pub fn set_super(vm: &Vm, receiver: Value, key: Value, start: Value, value: Value, strict: Value) -> JsResult {
    let start = start.to_object(vm)?;
    let key = key.to_property_key(vm)?;
    if !start.try_set(vm, key, value, receiver)? && strict == Value::TRUE {
        return Err(vm.type_error(format_args!("Cannot assign to property '{key}' of {receiver:?}")));
    }
    Ok(value)
}

/// 10.2.9 SetFunctionName
pub fn set_function_name(vm: &Vm, function: Value, key: Value, prefix: Value) -> JsResult {
    let mut name = StringBuilder::new();
    name.push(vm, prefix.to_js_string(vm)?);
    match key.as_symbol().map(|symbol| symbol.description()) {
        None => name.push(vm, key.to_js_string(vm)?),
        Some(None) => {}
        Some(Some(description)) => {
            name.push_str("[");
            name.push(vm, description);
            name.push_str("]");
        }
    }
    function.to_object(vm)?.put(vm, vm.name(Name::name), name.finish(vm)?, Attributes::CONFIGURABLE);
    Ok(function)
}

/// 15.7.14 ClassDefinitionEvaluation, from the heritage's value to the constructor's `prototype`.
pub fn define_class(vm: &Vm, constructor: Value, heritage: Value) -> JsResult {
    let constructor = constructor.to_object(vm)?;
    let prototype = Object::with_prototype(vm, prototype_parent(vm, heritage)?);
    if heritage.is_object() {
        constructor.ordinary_set_prototype(vm, heritage.as_object());
    }
    // Both end as dictionaries, so shapes for their methods would be made in vain.
    prototype.make_watchable(vm);
    constructor.make_watchable(vm);
    prototype.put(vm, vm.name(Name::constructor), constructor, Attributes::METHOD);
    constructor.put(vm, vm.name(Name::prototype), prototype, Attributes::FROZEN);
    Ok(prototype.into())
}

fn prototype_parent(vm: &Vm, heritage: Value) -> JsResult<Option<Gc<Object>>> {
    match heritage {
        Value::HOLE => Ok(Some(vm.intrinsic(Intrinsic::ObjectPrototype))),
        Value::NULL => Ok(None),
        _ if heritage.is_constructor() => {
            match heritage.get(vm, vm.name(Name::prototype))? {
                parent if parent.is_object() || parent.is_null() => Ok(parent.as_object()),
                parent => Err(vm
                    .type_error(format_args!("Class extends value does not have valid prototype property {parent:?}"))),
            }
        }
        _ => Err(vm.type_error(format_args!("Class extends value {heritage:?} is not a constructor or null"))),
    }
}

fn define(vm: &Vm, object: Value, key: Value, descriptor: &Descriptor) -> JsResult {
    object.to_object(vm)?.define_or_throw(vm, key.to_property_key(vm)?, descriptor)?;
    Ok(Value::UNDEFINED)
}

pub fn define_method(vm: &Vm, object: Value, key: Value, function: Value) -> JsResult {
    define(vm, object, key, &Descriptor::data(function, Attributes::METHOD))
}

fn accessor(enumerable: Value) -> Descriptor {
    Descriptor { enumerable: Some(enumerable == Value::TRUE), configurable: Some(true), ..Descriptor::default() }
}

pub fn define_getter(vm: &Vm, object: Value, key: Value, function: Value, enumerable: Value) -> JsResult {
    define(vm, object, key, &Descriptor { get: Some(function), ..accessor(enumerable) })
}

pub fn define_setter(vm: &Vm, object: Value, key: Value, function: Value, enumerable: Value) -> JsResult {
    define(vm, object, key, &Descriptor { set: Some(function), ..accessor(enumerable) })
}

/// The second half of 10.4.4.7 CreateMappedArgumentsObject.
pub fn map_arguments(vm: &Vm, arguments: Value, context: Value, slots: Value) -> JsResult {
    let slots = slots.as_array().and_then(|slots| slots.dense()).expect("the constant is an array");
    let indices = slots.iter().map(|slot| Some(FIRST_SLOT + slot.as_index()? as usize));
    arguments.to_object(vm)?.map_arguments(vm, context.cast().expect("a context is an array"), indices);
    Ok(Value::UNDEFINED)
}
