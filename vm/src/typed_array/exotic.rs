//! 10.4.5 TypedArray Exotic Objects

use super::TypedArray;
use crate::{
    Attributes, Descriptor, Exotic, Gc, Instance, JsArray, JsResult, List, Object, Property, PropertyKey, Text, Value,
    Vm, number,
};

pub(super) struct TypedArrayExotic;

fn array_of(object: Gc<Object>) -> Gc<Instance<TypedArray>> {
    Value::from(object).as_typed_array().expect("only typed arrays have these methods")
}

/// 7.1.21 CanonicalNumericIndexString, of a key that is no array index.
fn canonical_number(vm: &Vm, key: PropertyKey) -> Option<f64> {
    // Interned strings are Latin-1 wherever they can be.
    let Text::Latin1(text @ [b'0'..=b'9' | b'-' | b'I' | b'N', ..]) = key.as_string()?.text(vm) else { return None };
    let parsed = number::parse(text);
    (text == b"-0" || number::to_string(parsed, &mut number::Buffer::new()).as_bytes() == text).then_some(parsed)
}

/// The index that an intercepted key names. It is out of every array's bounds if the number is no valid one.
fn index_of(vm: &Vm, key: PropertyKey) -> usize {
    let whole = |number: &f64| number.is_sign_positive() && number.fract() == 0.0;
    match key.as_index() {
        Some(index) => index as usize,
        None => canonical_number(vm, key).filter(whole).map_or(usize::MAX, |number| number as usize),
    }
}

/// 10.4.5.16 IsValidIntegerIndex
fn is_valid(vm: &Vm, object: Gc<Object>, key: PropertyKey) -> bool {
    index_of(vm, key) < array_of(object).current_length(vm)
}

impl Exotic for TypedArrayExotic {
    #[inline]
    fn intercepts(&self, vm: &Vm, key: PropertyKey) -> bool {
        key.as_index().is_some() || canonical_number(vm, key).is_some()
    }

    fn prevent_extensions(&self, vm: &Vm, object: Gc<Object>) -> JsResult<bool> {
        let fixed = array_of(object).is_fixed_length();
        if fixed {
            object.ordinary_prevent_extensions(vm);
        }
        Ok(fixed)
    }

    fn get_own_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(array_of(object).get(vm, index_of(vm, key)).map(|value| Property::new(value, Attributes::DEFAULT)))
    }

    fn has_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(is_valid(vm, object, key))
    }

    fn define_own_property(
        &self,
        vm: &Vm,
        object: Gc<Object>,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> JsResult<bool> {
        let restricts = [descriptor.configurable, descriptor.enumerable, descriptor.writable].contains(&Some(false));
        if !is_valid(vm, object, key) || restricts || descriptor.is_accessor() {
            return Ok(false);
        }
        if let Some(value) = descriptor.value {
            array_of(object).set(vm, index_of(vm, key), value)?;
        }
        Ok(true)
    }

    fn get(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey, _: Value) -> JsResult {
        Ok(array_of(object).get(vm, index_of(vm, key)).unwrap_or_default())
    }

    fn set(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        if receiver == object.into() {
            return array_of(object).set(vm, index_of(vm, key), value).map(|()| true);
        }
        if is_valid(vm, object, key) { object.ordinary_set(vm, key, value, receiver) } else { Ok(true) }
    }

    fn delete(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        Ok(!is_valid(vm, object, key))
    }

    fn own_keys(&self, vm: &Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let length = array_of(object).current_length(vm);
        if length > JsArray::MAX_PREALLOCATED as usize {
            return Err(vm.range_error("Too many properties to enumerate"));
        }
        let mut keys = List::collect(vm, (0..length as u32).map(PropertyKey::index));
        keys.extend(vm, object.ordinary_own_keys(vm).iter().copied());
        Ok(keys)
    }
}
