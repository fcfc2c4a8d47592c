//! Objects that replace some of the ordinary internal methods.

use super::{Descriptor, Object, Property};
use crate::{Gc, JsResult, List, PropertyKey, Value, ValueArray, Vm};

/// Implement it on a unit struct, and name that in the objects' [`Layout`](super::Layout).
///
/// The methods that take a key are called only for keys that `intercepts` accepts. All other keys are ordinary
/// properties, and are cached like any.
pub trait Exotic: std::any::Any {
    /// Must depend on the key alone. It is never asked about a private name.
    fn intercepts(&self, vm: &Vm, key: PropertyKey) -> bool;

    fn get_own_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<Option<Property>>;

    fn define_own_property(
        &self,
        vm: &Vm,
        object: Gc<Object>,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> JsResult<bool>;

    fn delete(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool>;

    /// The old array and the index at which the value of `key` lies from now on, if this is the only object of its shape.
    fn binding(&self, _: &Vm, _: Gc<Object>, _: PropertyKey) -> Option<(Gc<ValueArray>, u32)> {
        None
    }

    fn has_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        if self.get_own_property(vm, object, key)?.is_some() {
            return Ok(true);
        }
        object.get_prototype(vm)?.map_or(Ok(false), |prototype| prototype.has_property(vm, key))
    }

    fn get(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey, receiver: Value) -> JsResult {
        match self.get_own_property(vm, object, key)? {
            Some(property) => property.read(vm, receiver),
            None => object.get_prototype(vm)?.map_or(Ok(Value::UNDEFINED), |next| next.get_for(vm, key, receiver)),
        }
    }

    fn set(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        object.ordinary_set(vm, key, value, receiver)
    }

    fn own_keys(&self, vm: &Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        Ok(object.ordinary_own_keys(vm))
    }

    /// Only proxies may override this, since prototype chains are otherwise read from shapes.
    fn get_prototype(&self, vm: &Vm, object: Gc<Object>) -> JsResult<Option<Gc<Object>>> {
        Ok(object.shape(vm).prototype())
    }

    fn set_prototype(&self, vm: &Vm, object: Gc<Object>, prototype: Option<Gc<Object>>) -> JsResult<bool> {
        Ok(object.ordinary_set_prototype(vm, prototype))
    }

    fn is_extensible(&self, vm: &Vm, object: Gc<Object>) -> JsResult<bool> {
        Ok(object.ordinary_is_extensible(vm))
    }

    fn prevent_extensions(&self, vm: &Vm, object: Gc<Object>) -> JsResult<bool> {
        object.ordinary_prevent_extensions(vm);
        Ok(true)
    }
}
