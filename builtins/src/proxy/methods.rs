//! 10.5 Proxy Object Internal Methods: each asks a trap, and holds its answer to the invariants of the target.

use super::trap::Trap;
use crate::object::prototype_value;
use std::collections::HashSet;
use upshift_vm::{
    Descriptor, Exotic, Gc, JsResult, Kind, List, Name, Object, Property, PropertyKey, ShapeFlags, Value, Vm,
};

pub(super) struct ProxyExotic;

impl Exotic for ProxyExotic {
    fn intercepts(&self, _: &Vm, _: PropertyKey) -> bool {
        true
    }

    /// 10.5.1 \[\[GetPrototypeOf]]
    fn get_prototype(&self, vm: &Vm, proxy: Gc<Object>) -> JsResult<Option<Gc<Object>>> {
        let (target, trap) = Trap::find(vm, proxy, Name::getPrototypeOf)?;
        let Some(trap) = trap else { return target.get_prototype(vm) };
        let result = trap.call(&[target.into()])?;
        trap.require(result.is_object() || result.is_null(), "returned neither object nor null")?;
        let allowed = target.is_extensible(vm)? || target.get_prototype(vm)? == result.as_object();
        trap.require(allowed, "did not return the prototype of the non-extensible target")?;
        Ok(result.as_object())
    }

    /// 10.5.2 \[\[SetPrototypeOf]]
    fn set_prototype(&self, vm: &Vm, proxy: Gc<Object>, prototype: Option<Gc<Object>>) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, Name::setPrototypeOf)?;
        let Some(trap) = trap else { return target.set_prototype(vm, prototype) };
        let done = trap.call(&[target.into(), prototype_value(prototype)])?.to_boolean();
        let allowed = !done || target.is_extensible(vm)? || target.get_prototype(vm)? == prototype;
        trap.require(allowed, "claimed to change the prototype of a non-extensible target")?;
        Ok(done)
    }

    /// 10.5.3 \[\[IsExtensible]]
    fn is_extensible(&self, vm: &Vm, proxy: Gc<Object>) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, Name::isExtensible)?;
        let Some(trap) = trap else { return target.is_extensible(vm) };
        let extensible = trap.call(&[target.into()])?.to_boolean();
        trap.require(extensible == target.is_extensible(vm)?, "result does not reflect the target's extensibility")?;
        Ok(extensible)
    }

    /// 10.5.4 \[\[PreventExtensions]]
    fn prevent_extensions(&self, vm: &Vm, proxy: Gc<Object>) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, Name::preventExtensions)?;
        let Some(trap) = trap else { return target.prevent_extensions(vm) };
        let done = trap.call(&[target.into()])?.to_boolean();
        trap.require(!done || !target.is_extensible(vm)?, "returned truish but the target is extensible")?;
        Ok(done)
    }

    /// 10.5.5 \[\[GetOwnProperty]]
    fn get_own_property(&self, vm: &Vm, proxy: Gc<Object>, key: PropertyKey) -> JsResult<Option<Property>> {
        let (target, trap) = Trap::find(vm, proxy, Name::getOwnPropertyDescriptor)?;
        let Some(trap) = trap else { return target.get_own_property(vm, key) };
        let result = trap.call(&[target.into(), key.to_value(vm)])?;
        trap.require_of(key, result.is_object() || result.is_undefined(), "returned neither object nor undefined")?;
        if result.is_undefined() {
            require_removable(vm, &trap, target, key)?;
            return Ok(None);
        }
        let actual = target.get_own_property(vm, key)?;
        let extensible = target.is_extensible(vm)?;
        let reported = Descriptor::from_value(vm, result)?.applied_to(vm, None);
        require_possible(vm, &trap, key, &reported.into(), actual, extensible)?;
        Ok(Some(reported))
    }

    /// 10.5.6 \[\[DefineOwnProperty]]
    fn define_own_property(
        &self,
        vm: &Vm,
        proxy: Gc<Object>,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, Name::defineProperty)?;
        let Some(trap) = trap else { return target.define_own_property(vm, key, descriptor) };
        let done = trap.call(&[target.into(), key.to_value(vm), descriptor.to_object(vm).into()])?.to_boolean();
        if done {
            require_possible(vm, &trap, key, descriptor, target.get_own_property(vm, key)?, target.is_extensible(vm)?)?;
        }
        Ok(done)
    }

    /// 10.5.7 \[\[HasProperty]]
    fn has_property(&self, vm: &Vm, proxy: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, Name::has)?;
        let Some(trap) = trap else { return vm.megamorphic.has_property(vm, target, key) };
        let found = trap.call(&[target.into(), key.to_value(vm)])?.to_boolean();
        if !found {
            require_removable(vm, &trap, target, key)?;
        }
        Ok(found)
    }

    /// 10.5.8 \[\[Get]]
    fn get(&self, vm: &Vm, proxy: Gc<Object>, key: PropertyKey, receiver: Value) -> JsResult {
        let (target, trap) = Trap::find(vm, proxy, Name::get)?;
        let Some(trap) = trap else { return target.get_cached_for(vm, key, receiver) };
        let value = trap.call(&[target.into(), key.to_value(vm), receiver])?;
        if let Some(actual) = fixed_property(vm, target, key)? {
            let allowed = match actual.accessor() {
                Some(accessor) => value.is_undefined() || !accessor.getter().is_undefined(),
                None => value.same_value(vm, actual.value),
            };
            trap.require_of(key, allowed, "did not return the value that is fixed in the target")?;
        }
        Ok(value)
    }

    /// 10.5.9 \[\[Set]]
    fn set(&self, vm: &Vm, proxy: Gc<Object>, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, Name::set)?;
        let Some(trap) = trap else { return target.try_set(vm, key, value, receiver) };
        let done = trap.call(&[target.into(), key.to_value(vm), value, receiver])?.to_boolean();
        if done && let Some(actual) = fixed_property(vm, target, key)? {
            let allowed = match actual.accessor() {
                Some(accessor) => !accessor.setter().is_undefined(),
                None => value.same_value(vm, actual.value),
            };
            trap.require_of(key, allowed, "claimed to change a value that is fixed in the target")?;
        }
        Ok(done)
    }

    /// 10.5.10 \[\[Delete]]
    fn delete(&self, vm: &Vm, proxy: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, Name::deleteProperty)?;
        let Some(trap) = trap else { return target.delete(vm, key) };
        let done = trap.call(&[target.into(), key.to_value(vm)])?.to_boolean();
        if done {
            require_removable(vm, &trap, target, key)?;
        }
        Ok(done)
    }

    /// 10.5.11 \[\[OwnPropertyKeys]]
    fn own_keys(&self, vm: &Vm, proxy: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let (target, trap) = Trap::find(vm, proxy, Name::ownKeys)?;
        let Some(trap) = trap else { return target.own_keys(vm) };
        let keys = key_list(vm, &trap, trap.call(&[target.into()])?)?;
        // Keys do not move, and the list keeps them alive.
        let mut unchecked = HashSet::with_capacity(keys.len());
        keys.iter().try_for_each(|&key| trap.require_of(key, unchecked.insert(key), "returned duplicate entries"))?;

        let extensible = target.is_extensible(vm)?;
        let mut required = List::new(vm);
        for &key in target.own_keys(vm)?.iter() {
            if target.get_own_property(vm, key)?.is_some_and(|property| !property.is_configurable()) || !extensible {
                required.push(vm, key);
            }
        }
        for &key in required.iter() {
            trap.require_of(key, unchecked.remove(&key), "left out a key that the target must show")?;
        }
        trap.require(extensible || unchecked.is_empty(), "returned extra keys but the target is non-extensible")?;
        Ok(keys)
    }
}

/// The target's property, if it is neither configurable nor writable.
#[inline]
fn fixed_property(vm: &Vm, target: Gc<Object>, key: PropertyKey) -> JsResult<Option<Property>> {
    let shape = target.shape(vm);
    let is_regular = !shape.has(ShapeFlags::DICTIONARY | ShapeFlags::IRREGULAR | ShapeFlags::EXOTIC);
    if is_regular && shape.kind == Kind::Object && key.as_index().is_none() {
        return Ok(None);
    }
    Ok(target.get_own_property(vm, key)?.filter(|property| !property.is_configurable() && !property.is_writable()))
}

/// A trap may say that a property is gone only if the target could lose it and get it back.
fn require_removable(vm: &Vm, trap: &Trap<'_>, target: Gc<Object>, key: PropertyKey) -> JsResult<()> {
    let Some(actual) = target.get_own_property(vm, key)? else { return Ok(()) };
    trap.require_of(key, actual.is_configurable(), "hid a property that is non-configurable in the target")?;
    trap.require_of(key, target.is_extensible(vm)?, "hid a property of a non-extensible target")
}

/// A trap may report or accept a descriptor only if it promises no more than the target does.
fn require_possible(
    vm: &Vm,
    trap: &Trap<'_>,
    key: PropertyKey,
    claimed: &Descriptor,
    actual: Option<Property>,
    extensible: bool,
) -> JsResult<()> {
    let compatible = claimed.is_compatible(vm, extensible, actual);
    trap.require_of(key, compatible, "agreed to a descriptor that is incompatible with the target")?;
    match actual.filter(|actual| !actual.is_configurable()) {
        None => trap.require_of(key, claimed.configurable != Some(false), "claimed that it is non-configurable"),
        Some(actual) => trap.require_of(
            key,
            claimed.writable != Some(false) || !actual.is_writable(),
            "claimed that it is read-only",
        ),
    }
}

/// 7.3.19 CreateListFromArrayLike, of property keys.
fn key_list(vm: &Vm, trap: &Trap<'_>, list: Value) -> JsResult<List<PropertyKey>> {
    const MAX_KEYS: u64 = 1 << 27;
    let list = list.as_object().ok_or_else(|| trap.violation("did not return an object"))?;
    let length = list.length(vm)?;
    if length > MAX_KEYS {
        return Err(vm.range_error("Too many properties to enumerate"));
    }
    let mut keys = List::new(vm);
    for index in 0..length {
        let key = list.get_index(vm, index)?;
        if !key.is_string() && key.as_symbol().is_none() {
            return Err(vm.type_error(format_args!("{key:?} is not a valid property name")));
        }
        keys.push(vm, key.to_property_key(vm)?);
    }
    Ok(keys)
}
