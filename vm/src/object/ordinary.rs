//! 10.1 Ordinary Object Internal Methods, with 10.4.2's rules for arrays.

use super::{Attributes, Descriptor, ElementsKind, JsArray, Object, Property, ShapeFlags};
use crate::events::Work;
use crate::heap::{Gc, HeapCell, List};
use crate::{Intrinsic, JsResult, Name, PropertyKey, Value, Vm};

impl Object {
    /// This as an array, if `key` is its `length`.
    #[inline(always)]
    fn array_for_length(&self, vm: &Vm, key: PropertyKey) -> Option<Gc<JsArray>> {
        self.as_array().filter(|_| key == vm.name(Name::length))
    }

    /// 10.1.5.1 OrdinaryGetOwnProperty
    #[inline]
    pub fn ordinary_get_own_property(&self, vm: &Vm, key: PropertyKey) -> Option<Property> {
        if let Some(index) = key.as_index() {
            return self.element(index);
        }
        match self.array_for_length(vm, key) {
            Some(array) if array.has_fixed_length() => Some(Property::new(array.length(), Attributes::FROZEN)),
            Some(array) => Some(Property::new(array.length(), Attributes::WRITABLE)),
            None => self.named(vm, key),
        }
    }

    /// Creates or replaces an own property, with none of the language's checks: for objects that the engine sets up.
    pub fn put(&self, vm: &Vm, key: PropertyKey, value: impl Into<Value>, attributes: Attributes) {
        let current = self.ordinary_get_own_property(vm, key);
        self.store(vm, key, current, Property::new(value, attributes));
    }

    #[inline]
    fn store(&self, vm: &Vm, key: PropertyKey, current: Option<Property>, new: Property) {
        match (key.as_index(), current) {
            (Some(index), Some(_)) => self.replace_element(vm, index, new),
            (Some(index), None) => self.add_element(vm, index, new),
            (None, Some(current)) => self.replace_named(vm, key, current.attributes, new),
            (None, None) => self.add_named(vm, key, new),
        }
    }

    #[inline]
    fn can_add(&self, vm: &Vm, key: PropertyKey) -> bool {
        let past_fixed_length = |array: Gc<JsArray>| array.has_fixed_length() && key.as_index() >= Some(array.length());
        self.ordinary_is_extensible(vm) && !self.as_array().is_some_and(past_fixed_length)
    }

    /// 10.1.6.1 OrdinaryDefineOwnProperty
    pub fn ordinary_define_own_property(&self, vm: &Vm, key: PropertyKey, descriptor: &Descriptor) -> JsResult<bool> {
        if let Some(array) = self.array_for_length(vm, key) {
            return array.define_length(vm, descriptor);
        }
        let current = self.ordinary_get_own_property(vm, key);
        let compatible = descriptor.is_compatible(vm, self.can_add(vm, key), current);
        if compatible {
            self.store(vm, key, current, descriptor.applied_to(vm, current));
        }
        Ok(compatible)
    }

    /// 10.1.9.1 OrdinarySet, for an exotic object to fall back on.
    pub fn ordinary_set(&self, vm: &Vm, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        match (self.get_own_property(vm, key)?, self.shape(vm).prototype()) {
            (None, Some(prototype)) => prototype.try_set(vm, key, value, receiver),
            (found, _) => Object::finish_set(vm, found, key, value, receiver),
        }
    }

    /// 10.1.9.2 OrdinarySetWithOwnDescriptor, once the search has ended.
    pub(super) fn finish_set(
        vm: &Vm,
        found: Option<Property>,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        if let Some(accessor) = found.and_then(Property::accessor) {
            let Some(setter) = accessor.setter().defined() else { return Ok(false) };
            return vm.call(setter, receiver, &[value]).map(|_| true);
        }
        let Some(receiver) = receiver.as_object().filter(|_| found.is_none_or(Property::is_writable)) else {
            return Ok(false);
        };
        match receiver.get_own_property(vm, key)? {
            Some(own) if own.is_writable() => receiver.define_own_property(vm, key, &Descriptor::only_value(value)),
            Some(_) => Ok(false),
            None => receiver.create_data_property(vm, key, value),
        }
    }

    /// Assigns to a writable own data property of this ordinary object.
    #[inline]
    pub(super) fn overwrite(&self, vm: &Vm, key: PropertyKey, current: Property, value: Value) -> JsResult<bool> {
        match (key.as_index(), self.array_for_length(vm, key)) {
            (Some(index), _) => self.replace_element(vm, index, Property::new(value, current.attributes)),
            (_, Some(array)) if let Some(length @ 0..) = value.as_int() => return Ok(array.resize(vm, length as u32)),
            (_, Some(array)) => return array.define_length(vm, &Descriptor::only_value(value)),
            _ => self.overwrite_named(vm, key, value),
        }
        Ok(true)
    }

    /// Adds a property with the default attributes to this ordinary object, which does not have it.
    #[inline]
    pub(crate) fn try_add(&self, vm: &Vm, key: PropertyKey, value: Value) -> bool {
        let allowed = self.can_add(vm, key);
        if allowed {
            self.store(vm, key, None, Property::new(value, Attributes::DEFAULT));
        }
        allowed
    }

    /// 10.1.10.1 OrdinaryDelete
    pub fn ordinary_delete(&self, vm: &Vm, key: PropertyKey) -> bool {
        vm.charge(Work::PropertySearch, 3);
        match (self.ordinary_get_own_property(vm, key), key.as_index()) {
            (None, _) => {}
            (Some(property), _) if !property.is_configurable() => return false,
            (Some(_), Some(index)) => self.remove_element(vm, index),
            (Some(_), None) => self.remove_named(vm, key),
        }
        true
    }

    /// 10.1.11.1 OrdinaryOwnPropertyKeys
    pub fn ordinary_own_keys(&self, vm: &Vm) -> List<PropertyKey> {
        let mut keys = List::new(vm);
        self.element_keys(vm, &mut keys, Attributes::empty());
        keys.extend(vm, self.as_array().map(|_| vm.name(Name::length)));
        self.named_keys(vm, &mut keys, |key, _| key.as_string().is_some());
        self.named_keys(vm, &mut keys, |key, _| key.as_symbol().is_some() && !key.is_private());
        keys
    }

    /// 10.1.2.1 OrdinarySetPrototypeOf, and 10.4.7.2 SetImmutablePrototype for `Object.prototype`.
    pub fn ordinary_set_prototype(&self, vm: &Vm, prototype: Option<Gc<Object>>) -> bool {
        let shape = self.shape(vm);
        if shape.prototype() == prototype {
            return true;
        }
        let immutable =
            shape.realm.get().is_some_and(|realm| realm.intrinsic(vm, Intrinsic::ObjectPrototype) == self.gc());
        // A proxy's shape has no prototype, so the walk ends there, as it should.
        let mut chain = std::iter::successors(prototype, |object| object.shape(vm).prototype());
        let cyclic = prototype == Some(self.gc()) || shape.has(ShapeFlags::PROTOTYPE) && chain.any(|o| o == self.gc());
        let allowed = !immutable && !cyclic && self.ordinary_is_extensible(vm);
        if allowed {
            self.replace_prototype(vm, prototype);
        }
        allowed
    }

    #[inline]
    pub fn ordinary_is_extensible(&self, vm: &Vm) -> bool {
        !self.shape(vm).has(ShapeFlags::NOT_EXTENSIBLE)
    }

    /// 10.1.4.1 OrdinaryPreventExtensions
    pub fn ordinary_prevent_extensions(&self, vm: &Vm) {
        let shape = self.complete_shape(vm);
        if shape.is_dictionary() {
            shape.add_flags(ShapeFlags::NOT_EXTENSIBLE);
        } else if !shape.has(ShapeFlags::NOT_EXTENSIBLE) {
            self.set_shape(shape.restricted(vm, None));
        }
        // The fast paths fill a dense store's holes without asking.
        let is_sealed = self.as_array().is_some_and(|array| array.elements_kind().contains(ElementsKind::SEALED));
        if !is_sealed && (self.as_array().is_some() || !self.has_no_elements()) {
            self.make_sparse(vm);
        }
    }
}

impl JsArray {
    #[inline(always)]
    pub fn has_fixed_length(&self) -> bool {
        self.elements_kind().contains(ElementsKind::FIXED_LENGTH) || self.elements_kind().contains(ElementsKind::FROZEN)
    }

    /// 10.4.2.4 ArraySetLength
    fn define_length(&self, vm: &Vm, descriptor: &Descriptor) -> JsResult<bool> {
        let mut length = None;
        if let Some(value) = descriptor.value {
            length = Some(value.to_uint32(vm)?);
            if length.map(f64::from) != Some(value.to_number(vm)?) {
                return Err(vm.range_error("Invalid array length"));
            }
        }
        let current = self.object().ordinary_get_own_property(vm, vm.name(Name::length));
        if !(Descriptor { value: length.map(Value::from), ..*descriptor }).is_compatible(vm, true, current) {
            return Ok(false);
        }
        let resized = length.is_none_or(|length| self.resize(vm, length));
        if descriptor.writable == Some(false) && !self.has_fixed_length() {
            self.object().make_sparse(vm);
            self.widen(ElementsKind::FIXED_LENGTH);
        }
        Ok(resized)
    }
}
