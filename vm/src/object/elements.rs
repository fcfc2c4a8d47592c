//! Storing indexed properties. An object's `elements` has one of five forms:
//!
//! | form | cell | for |
//! | --- | --- | --- |
//! | dense | `ValueArray` | elements that are close together and have the default attributes |
//! | sealed | the same, of the kind `SealedElements` | a sealed or frozen array; its elements kind gives the attributes |
//! | [shared](super::shared) | likewise | an array that is still as its literal made it |
//! | queue | [`Queue`](super::Queue) | a long array that is shifted often |
//! | sparse | [`Table`] | anything else |
//!
//! A load reads any of them as a `ValueArray`, and the last two are then empty. Whatever changes the store asks for
//! [`Object::dense_elements`], and so finds none of the others.

use super::{Attributes, ElementsKind, JsArray, Object, Property, ShapeFlags, Table};
use crate::heap::{Gc, HeapCell, List, Space, ValueArray};
use crate::{PropertyKey, Value, Vm};

/// A store this far past the capacity makes the elements sparse.
const MAX_GAP: usize = 1024;
/// A table turns dense again when at least one in this many indices is used.
const DENSITY: usize = 8;

impl Object {
    #[inline(always)]
    pub fn as_array(&self) -> Option<Gc<JsArray>> {
        self.gc().cast()
    }

    /// The store of a dense object. It says nothing of an exotic object's own elements.
    #[inline(always)]
    pub fn dense_elements(&self) -> Option<Gc<ValueArray>> {
        self.elements.get().cast()
    }

    #[inline(always)]
    pub(super) fn sparse_elements(&self) -> Option<Gc<Table>> {
        self.elements.get().cast()
    }

    /// Gives a fresh object that is no array these elements.
    pub fn init_elements(&self, elements: Gc<ValueArray>) {
        self.elements.set(self, elements.into());
    }

    /// The elements, of which a sparse object or a queue has none here.
    #[inline(always)]
    pub(super) fn element_store(&self) -> Gc<ValueArray> {
        // SAFETY: `elements` is a `ValueArray`, or has its layout, or reads as an empty one.
        unsafe { Gc::from_cell(self.elements.get().as_cell().unwrap_unchecked()) }
    }

    /// The element at `index`, if it is in a dense, sealed or shared store.
    #[inline(always)]
    pub fn dense_element(&self, index: usize) -> Option<Value> {
        self.element_store().values().get(index)?.present()
    }

    /// Whether the object surely has no element, exotic ones aside.
    #[inline]
    pub fn has_no_elements(&self) -> bool {
        self.dense_elements()
            .map_or_else(|| self.sparse_elements().is_some_and(|table| table.count() == 0), |e| e.is_empty())
    }

    /// Whether no prototype has an element, so that a hole reads as `undefined` and a store to one adds an element.
    #[inline]
    pub fn inherits_no_elements(&self, vm: &Vm) -> bool {
        let mut next = self.shape(vm).prototype();
        while let Some(prototype) = next {
            let shape = prototype.shape(vm);
            if shape.exotic.is_some() || !prototype.has_no_elements() {
                return false;
            }
            next = shape.prototype();
        }
        true
    }

    #[inline]
    pub(crate) fn element(&self, index: u32) -> Option<Property> {
        let Some(table) = self.sparse_elements() else {
            let value = self.linear_elements().get(index as usize)?.present()?;
            return Some(Property::new(value, self.linear_attributes()));
        };
        table.find(PropertyKey::index(index)).map(|entry| Property::new(table.value(entry), table.attributes(entry)))
    }

    /// The elements and holes of an object that is not sparse.
    #[inline]
    fn linear_elements<'a>(&self) -> &'a [Value] {
        self.as_array().and_then(|array| array.values()).unwrap_or_else(|| self.element_store().values())
    }

    /// The attributes that those all have.
    #[inline]
    fn linear_attributes(&self) -> Attributes {
        match self.as_array().map(|array| array.elements_kind()) {
            Some(kind) if kind.contains(ElementsKind::FROZEN) => Attributes::ENUMERABLE,
            Some(kind) if kind.contains(ElementsKind::SEALED) => Attributes::ENUMERABLE | Attributes::WRITABLE,
            _ => Attributes::DEFAULT,
        }
    }

    /// Comes before any change that a queue or a shared store does not take.
    #[inline]
    fn settle_array(&self, vm: &Vm) {
        self.as_array().inspect(|array| array.settle(vm));
    }

    /// Overwrites the element at `index`, if it is in a dense store.
    #[inline(always)]
    pub fn overwrite_dense_element(&self, index: usize, value: Value) -> bool {
        let store = self.dense_element(index).and_then(|_| self.dense_elements());
        store.inspect(|store| store.set(index, self.as_array().map_or(value, |array| array.admit(value)))).is_some()
    }

    /// Likewise for an element in the form that the store holds, unless that needs the barrier's slow path.
    #[inline(always)]
    pub(crate) fn try_overwrite_dense_element(&self, index: usize, element: Value) -> bool {
        let store = self.element_store();
        match store.fields().get(index) {
            Some(field) => !field.get().is_hole() && field.try_set(&*store, element),
            None => false,
        }
    }

    pub(crate) fn replace_element(&self, vm: &Vm, index: u32, property: Property) {
        self.settle_array(vm);
        if self.sparse_elements().is_none() && property.attributes == self.linear_attributes() {
            let element = self.as_array().map_or(property.value, |array| array.admit(property.value));
            return self.element_store().set(index as usize, element);
        }
        let table = self.make_sparse(vm);
        let entry = table.find(PropertyKey::index(index)).expect("the element exists");
        table.update(entry, property.value, property.attributes);
    }

    /// Adds an element that the object does not have, and lengthens an array to hold it.
    pub(crate) fn add_element(&self, vm: &Vm, index: u32, property: Property) {
        let shape = self.shape(vm);
        if shape.has(ShapeFlags::PROTOTYPE) && shape.realm.get().is_some() {
            vm.bare_builtin_prototypes.fire(vm, &|| "a builtin prototype was given an element".into());
        }
        shape.keys_changed(vm);
        let array = self.as_array();
        let is_push = |array: &Gc<JsArray>| index == array.length() && property.attributes == Attributes::DEFAULT;
        if array.filter(is_push).is_some_and(|array| array.try_enqueue(vm, property.value)) {
            return;
        }
        self.settle_array(vm);
        let at = index as usize;
        let fits = |store: Gc<ValueArray>| at < store.len() + MAX_GAP && at < JsArray::MAX_DENSE;
        if property.attributes == Attributes::DEFAULT && self.dense_elements().is_some_and(fits) {
            let store = self.reserve_elements(vm, at + 1);
            store.set(at, array.map_or(property.value, |array| array.admit(property.value)));
        } else {
            self.make_sparse(vm).insert(vm, PropertyKey::index(index), property.value, property.attributes);
        }
        if let Some(array) = array.filter(|array| index >= array.length()) {
            if index > array.length() {
                array.widen(ElementsKind::HOLEY);
            }
            array.length.set(index + 1);
        }
        // Looking only at powers of two keeps insertion constant on average.
        if let Some(table) = self.sparse_elements().filter(|table| table.count().is_power_of_two()) {
            self.make_dense_if_full(vm, table);
        }
    }

    #[inline(always)]
    pub(super) fn reserve_elements(&self, vm: &Vm, needed: usize) -> Gc<ValueArray> {
        let old = self.dense_elements().expect("the elements are dense");
        if needed <= old.len() { old } else { self.grow_elements(vm, old, needed) }
    }

    #[inline(never)]
    fn grow_elements(&self, vm: &Vm, old: Gc<ValueArray>, needed: usize) -> Gc<ValueArray> {
        if needed > JsArray::MAX_DENSE {
            vm.host().out_of_memory(vm, crate::Shortage::CellSize);
        }
        let roomy = if old.is_empty() { JsArray::FIRST_CAPACITY } else { old.len() + old.len() / 2 + 12 };
        let capacity = needed.max(roomy).min(JsArray::MAX_DENSE);
        let new = ValueArray::new_in(vm, Space::Young, old.values(), capacity, Value::HOLE);
        self.elements.set(self, new.into());
        new
    }

    pub(crate) fn remove_element(&self, vm: &Vm, index: u32) {
        self.settle_array(vm);
        if let Some(table) = self.sparse_elements() {
            table.find(PropertyKey::index(index)).into_iter().for_each(|entry| table.remove(entry));
        } else if let Some(store) = self.dense_elements() {
            store.set(index as usize, Value::HOLE);
            self.as_array().inspect(|array| array.widen(ElementsKind::HOLEY));
        }
    }

    pub(crate) fn make_sparse(&self, vm: &Vm) -> Gc<Table> {
        if let Some(table) = self.sparse_elements() {
            return table;
        }
        let table = Table::new(vm, 0);
        for (index, value) in (0..).zip(self.linear_elements()).filter(|(_, value)| !value.is_hole()) {
            table.insert(vm, PropertyKey::index(index), *value, self.linear_attributes());
        }
        self.elements.set(self, table.into());
        if let Some(array) = self.as_array() {
            let mut kind = ElementsKind::VALUES | ElementsKind::HOLEY | ElementsKind::INDIRECT;
            kind.set(ElementsKind::FIXED_LENGTH, array.has_fixed_length());
            array.elements_kind.set(kind);
        }
        table
    }

    fn make_dense_if_full(&self, vm: &Vm, table: Gc<Table>) {
        let array = self.as_array();
        let fixed = array.is_some_and(|array| array.elements_kind().contains(ElementsKind::FIXED_LENGTH));
        if table.irregular.get() || fixed || self.shape(vm).has(ShapeFlags::NOT_EXTENSIBLE) {
            return;
        }
        let index = |entry| table.key(entry).as_index().expect("elements have indices") as usize;
        let end =
            array.map_or_else(|| table.entries().map(index).max().unwrap_or(0) + 1, |array| array.length() as usize);
        if end > (table.count() * DENSITY).min(JsArray::MAX_DENSE) {
            return;
        }
        let store = ValueArray::new(vm, end, Value::HOLE);
        table.entries().for_each(|entry| store.set(index(entry), table.value(entry)));
        self.elements.set(self, store.into());
        if let Some(array) = array {
            array.elements_kind.set(ElementsKind::HOLEY);
            array.widen(ElementsKind::of_all(store.values()));
        }
    }

    /// Whether some element has one of `attributes`, which are among the default ones.
    pub(super) fn has_element_with(&self, attributes: Attributes) -> bool {
        match self.sparse_elements() {
            Some(table) => table.entries().any(|entry| table.attributes(entry).intersects(attributes)),
            None if !self.linear_attributes().intersects(attributes) => false,
            None => self.linear_elements().iter().any(|value| !value.is_hole()),
        }
    }

    /// Adds the indices, in ascending order, of the elements whose attributes include `required`.
    pub fn element_keys(&self, vm: &Vm, keys: &mut List<PropertyKey>, required: Attributes) {
        if let Some(table) = self.sparse_elements() {
            let start = keys.len();
            let chosen = table.entries().filter(|&entry| table.attributes(entry).contains(required));
            keys.extend(vm, chosen.map(|entry| table.key(entry)));
            keys.reorder(|keys| keys[start..].sort_unstable_by_key(|key| key.as_index()));
        } else if self.linear_attributes().contains(required) {
            let present = (0..).zip(self.linear_elements()).filter(|(_, value)| !value.is_hole());
            keys.extend(vm, present.map(|(index, _)| PropertyKey::index(index)));
        }
    }
}

impl JsArray {
    /// Sets a writable length. Returns false if an element that cannot be deleted kept it from shrinking that far.
    pub fn resize(&self, vm: &Vm, length: u32) -> bool {
        let object = self.object();
        let old = self.length();
        if length == old {
            return true;
        }
        self.settle(vm);
        if self.elements_kind().contains(ElementsKind::SEALED) {
            object.make_sparse(vm);
        }
        if length > old {
            self.widen(ElementsKind::HOLEY);
            if length > JsArray::MAX_PREALLOCATED && object.dense_elements().is_some_and(|e| e.len() < length as usize)
            {
                object.make_sparse(vm);
            } else if object.dense_elements().is_some() {
                object.reserve_elements(vm, length as usize);
            }
        } else if let Some(store) = object.dense_elements() {
            store.fields()[length as usize..old as usize].iter().for_each(|field| field.init(Value::HOLE));
            self.length.set(length);
            self.trim_store(vm);
        } else if let Some(table) = object.sparse_elements() {
            return self.truncate_sparse(table, length);
        }
        self.length.set(length);
        true
    }

    /// Assigns to the `length` of a dense array, if that makes it no longer. Returns whether it did.
    #[inline]
    pub fn try_truncate(&self, vm: &Vm, length: Value) -> bool {
        let length = length.as_index().filter(|&length| length <= self.length() && self.dense().is_some());
        length.is_some_and(|length| self.resize(vm, length))
    }

    /// Lets go of a dense store that is mostly unused.
    #[inline]
    pub(super) fn trim_store(&self, vm: &Vm) {
        let values = self.dense().expect("the array is dense");
        if self.object().element_store().len() > 4 * values.len() + 64 {
            let smaller = ValueArray::new_in(vm, Space::Young, values, 2 * values.len() + 4, Value::HOLE);
            self.object().elements.set(self, smaller.into());
        }
    }

    fn truncate_sparse(&self, table: Gc<Table>, length: u32) -> bool {
        let index = |entry| table.key(entry).as_index().expect("elements have indices");
        let doomed: Vec<_> = if ((self.length() - length) as usize) < table.count() {
            (length..self.length()).filter_map(|index| table.find(PropertyKey::index(index))).collect()
        } else {
            table.entries().filter(|&entry| index(entry) >= length).collect()
        };
        let stuck = doomed.iter().filter(|&&entry| !table.attributes(entry).contains(Attributes::CONFIGURABLE));
        let end = stuck.map(|&entry| index(entry) + 1).max().unwrap_or(length);
        doomed.into_iter().filter(|&entry| index(entry) >= end).for_each(|entry| table.remove(entry));
        self.length.set(end);
        end == length
    }
}
