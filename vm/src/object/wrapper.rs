//! The objects that wrap primitives, with 10.4.3 String Exotic Objects.

use super::{Attributes, Descriptor, Exotic, Instance, Layout, Object, Property, Shape};
use crate::heap::{Field, Gc, Kind, List};
use crate::{Intrinsic, JsResult, JsString, Name, PropertyKey, Value, Vm, trace_fields};

/// \[\[BooleanData]], \[\[NumberData]], \[\[StringData]], \[\[SymbolData]] or \[\[BigIntData]].
pub struct Wrapper {
    value: Field,
}
trace_fields!(Wrapper { value });

impl Wrapper {
    pub fn wrap(vm: &Vm, prototype: Gc<Object>, value: Value) -> Gc<Object> {
        let exotic = value.is_string().then_some(&StringExotic as &dyn Exotic);
        let shape = Shape::root(vm, Some(prototype), Layout { exotic, ..Layout::of(Kind::Instance) });
        let object = Instance::with_shape(vm, shape, Wrapper { value: Field::new(value) }).object();
        if let Some(string) = value.as_string() {
            object.put(vm, vm.name(Name::length), string.len(), Attributes::FROZEN);
        }
        object
    }

    pub fn value(&self) -> Value {
        self.value.get()
    }
}

impl Value {
    /// Where a primitive's properties are found. `None` for `undefined`, `null` and objects.
    pub fn primitive_prototype(self, vm: &Vm) -> Option<Gc<Object>> {
        Some(vm.intrinsic(match self.kind() {
            Some(kind) if kind.is_string() => Intrinsic::StringPrototype,
            Some(Kind::Symbol) => Intrinsic::SymbolPrototype,
            Some(Kind::BigInt) => Intrinsic::BigIntPrototype,
            None if self.is_number() => Intrinsic::NumberPrototype,
            None if self.as_boolean().is_some() => Intrinsic::BooleanPrototype,
            _ => return None,
        }))
    }

    /// The primitive inside a wrapper, or else the value itself.
    pub fn unwrapped(self) -> Value {
        self.as_instance::<Wrapper>().map_or(self, |wrapper| wrapper.value())
    }
}

impl JsString {
    /// 10.4.3.5 StringGetOwnProperty, and `length`.
    pub(super) fn own_property(&self, vm: &Vm, key: PropertyKey) -> Option<Property> {
        if key == vm.name(Name::length) {
            return Some(Property::new(self.len(), Attributes::FROZEN));
        }
        let unit = self.char_at(vm, key.as_index()? as usize)?;
        Some(Property::new(vm.char_string(unit), Attributes::ENUMERABLE))
    }
}

struct StringExotic;

fn string_of(object: Gc<Object>) -> Gc<JsString> {
    Value::from(object).unwrapped().as_string().expect("the object wraps a string")
}

impl Exotic for StringExotic {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(string_of(object).own_property(vm, key).or_else(|| object.ordinary_get_own_property(vm, key)))
    }

    fn define_own_property(
        &self,
        vm: &Vm,
        object: Gc<Object>,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> JsResult<bool> {
        match string_of(object).own_property(vm, key) {
            None => object.ordinary_define_own_property(vm, key, descriptor),
            character => Ok(descriptor.is_compatible(vm, false, character)),
        }
    }

    fn delete(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(string_of(object).own_property(vm, key).is_none() && object.ordinary_delete(vm, key))
    }

    fn own_keys(&self, vm: &Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let mut keys = List::collect(vm, (0..string_of(object).len() as u32).map(PropertyKey::index));
        keys.extend(vm, object.ordinary_own_keys(vm).iter().copied());
        Ok(keys)
    }
}
