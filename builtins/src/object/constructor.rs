//! 20.1.1 The Object Constructor, and 20.1.2 its properties.

use super::prototype::{expect_prototype, set_prototype_or_throw};
use upshift_vm::ic::Access;
use upshift_vm::{
    Args, Attributes, Descriptor, ElementsKind, ForInKeys, Gc, Integrity, Intrinsic, JsArray, JsResult, Known, List,
    Object, PropertyKey, Value, Vm, leaf,
};

/// 20.1.1.1 Object ( \[ value ] )
pub(super) fn object(vm: &Vm, args: &Args<'_>) -> JsResult {
    if !args.new_target.is_undefined() && args.new_target != args.callee.into() {
        let prototype = vm.prototype_from_constructor(args.new_target, Intrinsic::ObjectPrototype)?;
        return Ok(Object::with_prototype(vm, Some(prototype)).into());
    }
    Ok(if args.get(0).is_nullish() { Object::new(vm) } else { args.get(0).to_object(vm)? }.into())
}

fn expect_object(vm: &Vm, value: Value, method: &str) -> JsResult<Gc<Object>> {
    value.as_object().ok_or_else(|| vm.type_error(format_args!("Object.{method} called on non-object")))
}

pub(crate) fn array_of_keys(vm: &Vm, keys: impl Iterator<Item = PropertyKey>) -> Value {
    JsArray::from_values(vm, &List::collect(vm, keys.map(|key| key.to_value(vm)))).into()
}

/// The descriptor object of an own property, or `undefined`.
pub(crate) fn describe_property(vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult {
    let property = object.get_own_property(vm, key)?;
    Ok(property.map_or(Value::UNDEFINED, |property| Descriptor::from(property).to_object(vm).into()))
}

/// 20.1.2.1 Object.assign ( target, ...sources )
pub(super) fn assign(vm: &Vm, args: &Args<'_>) -> JsResult {
    let target = args.get(0).to_object(vm)?;
    for &source in args.rest(1) {
        target.copy_properties(vm, Access::Set { strict: true }, source, &[])?;
    }
    Ok(target.into())
}

/// 20.1.2.2 Object.create ( O, Properties )
pub(super) fn create(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = Object::with_prototype(vm, expect_prototype(vm, args.get(0))?);
    args.get(1).defined().map_or(Ok(object.into()), |properties| define_all(vm, object, properties))
}

/// 20.1.2.3 Object.defineProperties ( O, Properties )
pub(super) fn define_properties(vm: &Vm, args: &Args<'_>) -> JsResult {
    define_all(vm, expect_object(vm, args.get(0), "defineProperties")?, args.get(1))
}

/// 20.1.2.3.1 ObjectDefineProperties, which reads every descriptor before it defines any property.
fn define_all(vm: &Vm, object: Gc<Object>, properties: Value) -> JsResult {
    let mut keys = List::new(vm);
    let mut fields = List::new(vm);
    let collect = |key, description| {
        let Descriptor { value, get, set, writable, enumerable, configurable } =
            Descriptor::from_value(vm, description)?;
        keys.push(vm, key);
        fields.extend(vm, [value, get, set]);
        fields.extend(vm, [writable, enumerable, configurable].map(|flag| flag.map(Value::boolean)));
        Ok(())
    };
    properties.to_object(vm)?.for_each_enumerable(vm, |_| true, collect)?;
    for (&key, &[value, get, set, ref flags @ ..]) in keys.iter().zip(fields.as_chunks::<6>().0) {
        let [writable, enumerable, configurable] = flags.map(|flag| flag.map(Value::to_boolean));
        object.define_or_throw(vm, key, &Descriptor { value, get, set, writable, enumerable, configurable })?;
    }
    Ok(object.into())
}

/// 20.1.2.4 Object.defineProperty ( O, P, Attributes )
pub(super) fn define_property(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = expect_object(vm, args.get(0), "defineProperty")?;
    object.define_or_throw(vm, args.get(1).to_property_key(vm)?, &Descriptor::from_value(vm, args.get(2))?)?;
    Ok(object.into())
}

/// 7.3.23 EnumerableOwnProperties, as an array of what `item` makes of each key and value.
#[inline(always)]
fn enumerate(vm: &Vm, value: Value, item: impl Fn(PropertyKey, Value) -> Value) -> JsResult {
    let object = value.to_object(vm)?;
    if let Some(fields) = object.plain_fields(vm) {
        let result = JsArray::with_capacity(vm, &[], fields.len(), ElementsKind::INT32);
        fields.for_each(|(key, value)| result.push(vm, item(key, value)));
        return Ok(result.into());
    }
    let result = JsArray::new(vm);
    result.reserve(vm, object.shape(vm).field_count());
    let add = |key, value| {
        result.push(vm, item(key, value));
        Ok(())
    };
    object.for_each_enumerable(vm, |key| key.as_symbol().is_none(), add)?;
    Ok(result.into())
}

/// 20.1.2.5 Object.entries ( O )
pub(super) fn entries(vm: &Vm, args: &Args<'_>) -> JsResult {
    enumerate(vm, args.get(0), |key, value| {
        JsArray::with_capacity(vm, &[key.to_value(vm), value], 2, ElementsKind::VALUES).into()
    })
}

/// 20.1.2.6 Object.freeze ( O ), and 20.1.2.22 Object.seal ( O )
pub(super) fn restrict(vm: &Vm, value: Value, level: Integrity) -> JsResult {
    match value.as_object() {
        Some(object) if !object.set_integrity(vm, level)? => {
            Err(vm.type_error(if level == Integrity::Frozen { "Cannot freeze" } else { "Cannot seal" }))
        }
        _ => Ok(value),
    }
}

/// 20.1.2.7 Object.fromEntries ( iterable )
pub(super) fn from_entries(vm: &Vm, args: &Args<'_>) -> JsResult {
    let result = Object::new(vm);
    vm.iterate(args.get(0), |entry| {
        let Some(entry) = entry.as_object() else {
            return Err(vm.type_error(format_args!("Iterator value {entry:?} is not an entry object")));
        };
        let key = entry.get_index(vm, 0)?;
        let value = entry.get_index(vm, 1)?;
        let key = key.to_property_key(vm)?;
        result.expect_computed_key(vm, key);
        result.put(vm, key, value, Attributes::DEFAULT);
        Ok(())
    })?;
    Ok(result.into())
}

/// 20.1.2.8 Object.getOwnPropertyDescriptor ( O, P )
pub(super) fn get_own_property_descriptor(vm: &Vm, args: &Args<'_>) -> JsResult {
    describe_property(vm, args.get(0).to_object(vm)?, args.get(1).to_property_key(vm)?)
}

/// 20.1.2.9 Object.getOwnPropertyDescriptors ( O )
pub(super) fn get_own_property_descriptors(vm: &Vm, args: &Args<'_>) -> JsResult {
    let object = args.get(0).to_object(vm)?;
    let result = Object::new(vm);
    for &key in object.own_keys(vm)?.iter() {
        if let Some(descriptor) = describe_property(vm, object, key)?.defined() {
            result.put(vm, key, descriptor, Attributes::DEFAULT);
        }
    }
    Ok(result.into())
}

/// 20.1.2.10 Object.getOwnPropertyNames ( O )
pub(super) fn get_own_property_names(vm: &Vm, args: &Args<'_>) -> JsResult {
    let keys = args.get(0).to_object(vm)?.own_keys(vm)?;
    Ok(array_of_keys(vm, keys.iter().copied().filter(|key| key.as_symbol().is_none())))
}

/// 20.1.2.11 Object.getOwnPropertySymbols ( O )
pub(super) fn get_own_property_symbols(vm: &Vm, args: &Args<'_>) -> JsResult {
    let keys = args.get(0).to_object(vm)?.own_keys(vm)?;
    Ok(array_of_keys(vm, keys.iter().copied().filter(|key| key.as_symbol().is_some())))
}

/// 20.1.2.13 Object.groupBy ( items, callback )
pub(super) fn group_by(vm: &Vm, args: &Args<'_>) -> JsResult {
    if args.get(0).is_nullish() {
        return Err(vm.type_error("Object.groupBy called on null or undefined"));
    }
    let callback = args.get(1).expect_function(vm)?;
    let groups = Object::with_prototype(vm, None);
    let mut index = 0u64;
    vm.iterate(args.get(0), |value| {
        let key = callback.call(vm, Value::UNDEFINED, &[value, index.into()])?.to_property_key(vm)?;
        index += 1;
        match groups.get(vm, key)?.as_array() {
            Some(group) => group.push(vm, value),
            None => {
                groups.expect_computed_key(vm, key);
                groups.put(vm, key, JsArray::from_values(vm, &[value]), Attributes::DEFAULT);
            }
        }
        Ok(())
    })?;
    Ok(groups.into())
}

/// 20.1.2.14 Object.hasOwn ( O, P )
pub(super) fn has_own(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(args.get(0).to_object(vm)?.has_own_property(vm, args.get(1).to_property_key(vm)?)?.into())
}

/// 20.1.2.16 Object.isExtensible ( O )
pub(super) fn is_extensible(vm: &Vm, args: &Args<'_>) -> JsResult {
    args.get(0).as_object().map_or(Ok(false), |object| object.is_extensible(vm)).map(Value::from)
}

/// 20.1.2.17 Object.isFrozen ( O ) and 20.1.2.18 Object.isSealed ( O )
pub(super) fn is_restricted(vm: &Vm, value: Value, level: Integrity) -> JsResult {
    value.as_object().map_or(Ok(true), |object| object.has_integrity(vm, level)).map(Value::from)
}

pub(super) fn is_frozen(vm: &Vm, args: &Args<'_>) -> JsResult {
    is_restricted(vm, args.get(0), Integrity::Frozen)
}

pub(super) const IS_FROZEN: Known = leaf!(BOOLEAN, |vm, _, value, _| {
    let known = |object: Gc<Object>| object.known_integrity(vm, Integrity::Frozen);
    value.as_object().map_or(Some(true), known).map(Value::from)
});

/// Listing the keys of a function would give it another shape.
pub(super) const KEYS: Known = leaf!(OBJECT, |vm, _, value, _| {
    let object = value.as_object().filter(|object| !value.is_callable() && object.shape(vm).exotic.is_none())?;
    keys_of(vm, object).ok()
});

/// 20.1.2.19 Object.keys ( O )
pub(super) fn keys(vm: &Vm, args: &Args<'_>) -> JsResult {
    keys_of(vm, args.get(0).to_object(vm)?)
}

#[inline]
fn keys_of(vm: &Vm, object: Gc<Object>) -> JsResult {
    Ok(match object.cached_keys(vm).map(|keys| &keys.values()[ForInKeys::FIRST..]) {
        Some(keys) => JsArray::with_capacity(vm, keys, keys.len(), ElementsKind::VALUES).into(),
        None => array_of_keys(vm, object.enumerable_own_keys(vm)?.iter().copied()),
    })
}

/// 20.1.2.20 Object.preventExtensions ( O )
pub(super) fn prevent_extensions(vm: &Vm, args: &Args<'_>) -> JsResult {
    match args.get(0).as_object() {
        Some(object) if !object.prevent_extensions(vm)? => Err(vm.type_error("Cannot prevent extensions")),
        _ => Ok(args.get(0)),
    }
}

/// 20.1.2.23 Object.setPrototypeOf ( O, proto )
pub(super) fn set_prototype_of(vm: &Vm, args: &Args<'_>) -> JsResult {
    if args.get(0).is_nullish() {
        return Err(vm.type_error("Object.setPrototypeOf called on null or undefined"));
    }
    set_prototype_or_throw(vm, args.get(0), expect_prototype(vm, args.get(1))?)?;
    Ok(args.get(0))
}

/// 20.1.2.24 Object.values ( O )
pub(super) fn values(vm: &Vm, args: &Args<'_>) -> JsResult {
    enumerate(vm, args.get(0), |_, value| value)
}
