//! Storing named properties, in slots or in a dictionary, and keeping the watches on them true.

use super::table::Entry;
use super::{Attributes, FieldInfo, Layout, Object, Property, Shape, ShapeFlags, Slot, Table};
use crate::events::Work;
use crate::heap::{Gc, HeapCell, Kind, List, Space, ValueArray};
use crate::{Function, PropertyCell, PropertyKey, Value, Vm};

/// An object that gains properties under computed keys is probably a hash map, once it has this many.
const MAX_FIELDS_BY_KEY: usize = 16;
/// Larger objects become dictionaries when they are reconfigured, since a new shape costs a step for each field.
const MAX_RESHAPED_FIELDS: usize = 64;
/// An object becomes a dictionary when it loses a field that has more than this many after it.
const MAX_MOVED_FIELDS: usize = 24;

impl Object {
    #[inline(always)]
    pub(crate) fn dictionary(&self) -> Option<Gc<Table>> {
        self.properties.get().cast()
    }

    /// The shape, once the object is sure to hold `key` where it can be found.
    #[inline(always)]
    pub(crate) fn shape_for(&self, vm: &Vm, key: PropertyKey) -> Gc<Shape> {
        let shape = self.shape(vm);
        if shape.has(ShapeFlags::BARE_FUNCTION) && Function::is_made_lazily(vm, key) {
            return self.complete_shape(vm);
        }
        shape
    }

    /// The shape, once it describes all the object's named properties.
    #[inline]
    pub fn complete_shape(&self, vm: &Vm) -> Gc<Shape> {
        if self.shape(vm).has(ShapeFlags::BARE_FUNCTION) {
            self.gc().cast::<Function>().expect("only functions are bare").make_properties(vm);
        }
        self.shape(vm)
    }

    #[inline(always)]
    pub(crate) fn set_shape(&self, shape: Gc<Shape>) {
        self.header.word.set(shape.id.0);
        // For the marker, the id is a pointer.
        self.remember();
    }

    #[inline]
    pub(crate) fn named(&self, vm: &Vm, key: PropertyKey) -> Option<Property> {
        self.named_in(vm, self.shape_for(vm, key), key)
    }

    /// `shape` is what [`Object::shape_for`] gives.
    #[inline(always)]
    pub(super) fn named_in(&self, vm: &Vm, shape: Gc<Shape>, key: PropertyKey) -> Option<Property> {
        match self.dictionary() {
            None => shape.find(key).map(|field| Property::new(self.read(field.slot), field.attributes)),
            Some(table) if table.may_have(key) => self.entry_property(vm, table, table.find(key)?),
            Some(_) => None,
        }
    }

    #[inline(always)]
    fn entry_property(&self, vm: &Vm, table: Gc<Table>, entry: Entry) -> Option<Property> {
        let value = table.value(entry);
        let attributes = table.attributes(entry);
        let value = match attributes {
            _ if attributes.contains(Attributes::ABSENT) => return None,
            _ if attributes.contains(Attributes::UNMADE) => self.make_entry(vm, table.key(entry), value),
            _ if attributes.contains(Attributes::IN_CELL) => cell_of(value).value(),
            _ => value,
        };
        Some(Property::new(value, attributes & Attributes::VISIBLE))
    }

    #[cold]
    fn make_entry(&self, vm: &Vm, key: PropertyKey, row: Value) -> Value {
        let realm = self.shape(vm).realm.get().expect("only builtin objects have unmade properties");
        let value = vm.in_realm(realm, || crate::realm::make_property(vm, row));
        let table = self.dictionary().expect("it stays a dictionary");
        let entry = table.find(key).expect("making a property runs no program");
        table.update(entry, value, table.attributes(entry) - Attributes::UNMADE);
        value
    }

    /// The value of a plain dictionary's own property, if it has the default attributes and lies in the table.
    #[inline(always)]
    pub fn try_get_entry(&self, key: PropertyKey) -> Option<Value> {
        let table = self.dictionary().filter(|table| table.is_of_plain_object.get())?;
        let entry = table.find(key)?;
        (table.attributes(entry) == Attributes::DEFAULT).then(|| table.value(entry))
    }

    /// Adds a named property that the object does not have.
    pub(crate) fn add_named(&self, vm: &Vm, key: PropertyKey, property: Property) {
        vm.charge(Work::PropertySearch, 2);
        let shape = self.shape_for(vm, key);
        if shape.is_full() {
            self.make_dictionary(vm);
        }
        let Some(table) = self.dictionary() else {
            let next = shape.with_field(vm, key, property.attributes, property.value);
            return self.append_field(vm, next, next.last_field().expect("it has the new one").slot, property.value);
        };
        self.shape(vm).keys_changed(vm);
        if let Some(placeholder) = table.find(key) {
            cell_of(table.value(placeholder)).retire(vm, &|| format!("`{key}` was added"));
            table.remove(placeholder);
        }
        table.insert(vm, key, property.value, property.attributes);
    }

    /// Adds a property as the last object of this shape did, if that was `key`. Returns whether it did.
    #[inline]
    pub(crate) fn repeat_addition(&self, vm: &Vm, key: PropertyKey, value: Value) -> bool {
        let shape = self.shape(vm);
        let is_plain = shape.kind == Kind::Object && shape.exotic.is_none() && !shape.has(ShapeFlags::NOT_EXTENSIBLE);
        let Some(next) = shape.recent_child(key, Attributes::DEFAULT).filter(|_| is_plain) else { return false };
        let field = next.last_field().expect("it has the new one");
        field.cell.admit(vm, key, value);
        self.append_field(vm, next, field.slot, value);
        true
    }

    /// Assigns to a name or a symbol in the ways that are usual where there is no case: to a plain object's own
    /// property, or to a new one in a dictionary or as the last object of this shape did. Returns whether it did.
    #[inline]
    pub(crate) fn try_assign(&self, vm: &Vm, key: PropertyKey, value: Value) -> bool {
        let is_plain = |object: &Object| object.kind() == Kind::Object && object.shape(vm).exotic.is_none();
        let lacks_key = |prototype: Gc<Object>| is_plain(&prototype) && prototype.named(vm, key).is_none();
        let Some(table) = self.dictionary() else {
            let shape = self.shape(vm);
            if shape.recent_child(key, Attributes::DEFAULT).is_some() {
                return self.chain(vm).skip(1).all(lacks_key) && self.repeat_addition(vm, key, value);
            }
            let field = shape.find(key).filter(|field| field.attributes == Attributes::DEFAULT && is_plain(self));
            return field.inspect(|&field| self.overwrite_field(vm, field, value)).is_some();
        };
        if !table.is_of_plain_object.get() {
            return false;
        }
        match table.find(key) {
            Some(entry) if table.attributes(entry) - Attributes::IN_CELL == Attributes::DEFAULT => {
                overwrite_entry(vm, table, entry, value);
            }
            None if !self.shape(vm).has(ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::PROTOTYPE)
                && self.chain(vm).skip(1).all(lacks_key) =>
            {
                table.insert(vm, key, value, Attributes::DEFAULT);
            }
            _ => return false,
        }
        true
    }

    /// Turns an object that is used as a hash map into one, before `key` is stored in it.
    pub fn expect_computed_key(&self, vm: &Vm, key: PropertyKey) {
        let shape = self.shape(vm);
        if shape.field_count() >= MAX_FIELDS_BY_KEY.max(shape.in_object())
            && key.as_string().is_some()
            && shape.find(key).is_none()
            && shape.transition(vm, Some(key), Attributes::DEFAULT).is_none()
        {
            self.make_dictionary(vm);
        }
    }

    /// Takes the transition to `next`, whose new field lies at `slot` and admits `value`.
    #[inline(always)]
    pub fn append_field(&self, vm: &Vm, next: Gc<Shape>, slot: Slot, value: Value) {
        if let Slot::OutOfLine(index) = slot
            && usize::from(index) >= self.property_array().len()
        {
            self.grow_properties(vm);
        }
        self.write(slot, value);
        self.set_shape(next);
    }

    #[inline(always)]
    pub(super) fn property_array(&self) -> Gc<ValueArray> {
        self.properties.get().cast().expect("the object is fast")
    }

    /// The length of the property array that replaces a full one.
    pub fn next_capacity(length: usize) -> usize {
        (length * 2).max(5)
    }

    #[inline(never)]
    pub fn grow_properties(&self, vm: &Vm) {
        let old = self.property_array();
        let new =
            ValueArray::new_in(vm, Space::Young, old.values(), Object::next_capacity(old.len()), Value::UNDEFINED);
        self.properties.set(self, new.into());
    }

    /// Gives an existing data property another value.
    #[inline]
    pub(crate) fn overwrite_named(&self, vm: &Vm, key: PropertyKey, value: Value) {
        let Some(table) = self.dictionary() else {
            return self.overwrite_field(vm, self.shape(vm).find(key).expect("the property exists"), value);
        };
        overwrite_entry(vm, table, table.find(key).expect("the property exists"), value);
    }

    fn overwrite_field(&self, vm: &Vm, field: FieldInfo, value: Value) {
        field.cell.overwritten(vm, field.key);
        field.cell.admit(vm, field.key, value);
        self.write(field.slot, value);
    }

    /// Replaces an existing property, whose attributes were `old`.
    pub(crate) fn replace_named(&self, vm: &Vm, key: PropertyKey, old: Attributes, new: Property) {
        if old == new.attributes && new.accessor().is_none() {
            return self.overwrite_named(vm, key, new.value);
        }
        let shape = self.complete_shape(vm);
        shape.keys_changed(vm);
        let attributes = |field: FieldInfo| if field.key == key { new.attributes } else { field.attributes };
        if let Some(field) = shape.find(key) {
            // The new shape's field is typed by the value, so that goes in first.
            self.overwrite_field(vm, field, new.value);
            if self.reshape(vm, shape.prototype(), attributes) {
                return;
            }
        }
        let table = self.make_dictionary(vm);
        let entry = table.find(key).expect("the property exists");
        release_cell(vm, table, entry, "was redefined");
        table.update(entry, new.value, new.attributes);
    }

    pub(crate) fn remove_named(&self, vm: &Vm, key: PropertyKey) {
        let shape = self.complete_shape(vm);
        shape.keys_changed(vm);
        if let (Some(last), Some(parent)) = (shape.last_field(), shape.parent())
            && last.key == key
            && parent.field_count() < shape.field_count()
        {
            // The object may come back to this shape with another value.
            last.cell.overwritten(vm, key);
            shape.leave(vm);
            self.write(last.slot, Value::UNDEFINED);
            return self.set_shape(parent);
        }
        if self.close_gap(vm, shape, key) {
            return;
        }
        let table = self.make_dictionary(vm);
        let entry = table.find(key).expect("the property exists");
        release_cell(vm, table, entry, "was deleted");
        table.remove(entry);
    }

    /// Removes the field `key` by moving those after it down, so that objects which lose the same field still share a
    /// shape. The first object of a shape to lose one is more likely a hash map, and is refused.
    fn close_gap(&self, vm: &Vm, old: Gc<Shape>, key: PropertyKey) -> bool {
        if old.kind != Kind::Object || old.exotic.is_some() || old.has(ShapeFlags::NOT_EXTENSIBLE) {
            return false;
        }
        let Some(moved) = old.fields().rev().take(MAX_MOVED_FIELDS + 1).position(|field| field.key == key) else {
            return false;
        };
        if !old.has(ShapeFlags::LOST_A_FIELD) {
            old.add_flags(ShapeFlags::LOST_A_FIELD);
            return false;
        }
        let gap = old.field_count() - moved - 1;
        let mut ancestors = std::iter::successors(Some(old), |shape| shape.parent());
        let mut new = ancestors.find(|shape| shape.field_count() == gap).expect("each field has its shape");
        for field in (gap + 1..old.field_count()).map(|index| old.field(index)) {
            new = new.with_field(vm, field.key, field.attributes, self.read(field.slot));
        }
        self.abandon(vm, old);
        for index in gap..new.field_count() {
            self.write(new.field(index).slot, self.read(old.field(index + 1).slot));
        }
        self.write(old.field(new.field_count()).slot, Value::UNDEFINED);
        self.set_shape(new);
        true
    }

    /// Moves a small fast object to the shape with the same fields in the same slots, but these attributes and this
    /// prototype. Returns false, having done nothing, for any other object.
    pub(crate) fn reshape(
        &self,
        vm: &Vm,
        prototype: Option<Gc<Object>>,
        attributes: impl Fn(FieldInfo) -> Attributes,
    ) -> bool {
        let old = self.complete_shape(vm);
        if old.is_dictionary() || old.field_count() > MAX_RESHAPED_FIELDS {
            return false;
        }
        let mut new = Shape::root(vm, prototype, old.layout());
        for field in old.fields() {
            new = new.with_field(vm, field.key, attributes(field), self.read(field.slot));
        }
        if old.has(ShapeFlags::NOT_EXTENSIBLE) {
            new = new.restricted(vm, None);
        }
        self.abandon(vm, old);
        self.set_shape(new);
        true
    }

    /// From now on, stores to this object will not tell the fields of `shape`.
    pub(crate) fn abandon(&self, vm: &Vm, shape: Gc<Shape>) {
        shape.leave(vm);
        shape.fields().for_each(|field| field.cell.overwritten(vm, field.key));
    }

    pub(crate) fn make_dictionary(&self, vm: &Vm) -> Gc<Table> {
        if let Some(table) = self.dictionary() {
            return table;
        }
        let old = self.complete_shape(vm);
        let flags = ShapeFlags::DICTIONARY | old.flags() & ShapeFlags::NOT_EXTENSIBLE;
        let shape = Shape::new_root(vm, old.prototype(), Layout { in_object: 0, ..old.layout() }, flags);
        let table = Table::new(vm, old.field_count() + 1);
        table.identity_hash.set(self.existing_identity_hash().unwrap_or(0));
        table.is_of_plain_object.set(old.kind == Kind::Object && old.exotic.is_none());
        for field in old.fields() {
            table.insert(vm, field.key, self.read(field.slot), field.attributes);
            self.write(field.slot, Value::UNDEFINED);
        }
        self.abandon(vm, old);
        self.properties.set(self, table.into());
        self.set_shape(shape);
        table
    }

    /// Makes this a dictionary, whose properties caches and optimized code can watch.
    pub fn make_watchable(&self, vm: &Vm) {
        self.make_dictionary(vm);
    }

    #[inline]
    pub(crate) fn make_prototype(&self, vm: &Vm) {
        if !self.shape(vm).has(ShapeFlags::PROTOTYPE) {
            self.make_dictionary(vm);
            self.shape(vm).add_flags(ShapeFlags::PROTOTYPE);
        }
    }

    pub(crate) fn replace_prototype(&self, vm: &Vm, prototype: Option<Gc<Object>>) {
        if self.reshape(vm, prototype, |field| field.attributes) {
            return;
        }
        let table = self.make_dictionary(vm);
        let old = self.shape(vm);
        let flags = (old.flags() | ShapeFlags::REPARENTED) - ShapeFlags::UNSTABLE;
        let new = Shape::new_root(vm, prototype, old.layout(), flags);
        new.realm.set(old.realm.get());
        new.remember();
        self.set_shape(new);
        old.leave(vm);
        old.keys_changed(vm);
        table.evict_cached_misses(vm);
        // Only a search that found nothing here went on to the prototype.
        for entry in table.entries().filter(|&entry| table.attributes(entry).contains(Attributes::ABSENT)) {
            release_cell(vm, table, entry, "is now inherited from another prototype");
            table.remove(entry);
        }
    }

    /// The cell that watches `key` in this dictionary, with the property's attributes if there is one.
    pub fn watch_property(&self, vm: &Vm, key: PropertyKey) -> (Gc<PropertyCell>, Option<Attributes>) {
        let table = self.make_dictionary(vm);
        let property = self.named(vm, key);
        let attributes = property.map(|property| property.attributes);
        let entry = table.find(key);
        if let Some(entry) = entry.filter(|&entry| table.attributes(entry).contains(Attributes::IN_CELL)) {
            return (cell_of(table.value(entry)), attributes);
        }
        let cell = PropertyCell::holding(vm, property.map_or(Value::HOLE, |property| property.value));
        match entry {
            Some(entry) => table.update(entry, cell.into(), table.attributes(entry) | Attributes::IN_CELL),
            None => _ = table.insert(vm, key, cell.into(), Attributes::IN_CELL | Attributes::ABSENT),
        }
        (cell, attributes)
    }

    /// Whether a builtin's property is still the one that its realm began with.
    pub fn is_pristine(&self, key: PropertyKey) -> bool {
        let attributes = self.dictionary().and_then(|table| Some(table.attributes(table.find(key)?)));
        attributes.is_some_and(|attributes| attributes.contains(Attributes::PRISTINE))
    }

    /// Invalidates everything that watches `key` here, and leaves the property as it is.
    pub fn unwatch_property(&self, vm: &Vm, key: PropertyKey, why: &str) {
        if let Some((table, entry)) = self.dictionary().and_then(|table| Some((table, table.find(key)?))) {
            release_cell(vm, table, entry, why);
            if table.attributes(entry).contains(Attributes::ABSENT) {
                table.remove(entry);
            }
        }
    }

    /// Adds the named keys, in the order in which they were added, that `wanted` accepts.
    pub fn named_keys(&self, vm: &Vm, keys: &mut List<PropertyKey>, wanted: impl Fn(PropertyKey, Attributes) -> bool) {
        let shape = self.complete_shape(vm);
        keys.extend(vm, shape.fields().filter(|field| wanted(field.key, field.attributes)).map(|field| field.key));
        if let Some(table) = self.dictionary() {
            let present = table.entries().filter(|&entry| !table.attributes(entry).contains(Attributes::ABSENT));
            let chosen = present.filter(|&entry| wanted(table.key(entry), table.attributes(entry)));
            keys.extend(vm, chosen.map(|entry| table.key(entry)));
        }
    }

    /// The identity hash, if anybody has asked for it. An object without one is in no hash table.
    #[inline(always)]
    pub fn existing_identity_hash(&self) -> Option<u32> {
        match self.dictionary() {
            Some(table) => Some(table.identity_hash.get()).filter(|&hash| hash != 0),
            None => self.property_array().values().first()?.as_int().map(|hash| hash as u32),
        }
    }

    /// A number that stays with the object when it moves. Objects are numbered as they are first asked about.
    #[inline]
    pub fn identity_hash(&self, vm: &Vm) -> u32 {
        self.existing_identity_hash().unwrap_or_else(|| {
            let hash = vm.next_identity_hash();
            match self.dictionary() {
                Some(table) => table.identity_hash.set(hash),
                None if self.property_array().is_empty() => {
                    self.properties.set(self, ValueArray::new(vm, 1, Value::int(hash as i32)).into());
                }
                None => self.property_array().set(0, Value::int(hash as i32)),
            }
            hash
        })
    }
}

#[inline(always)]
fn cell_of(value: Value) -> Gc<PropertyCell> {
    value.cast().expect("the entry says that it has a cell")
}

#[inline]
fn overwrite_entry(vm: &Vm, table: Gc<Table>, entry: Entry, value: Value) {
    let old = table.value(entry);
    let attributes = table.attributes(entry);
    if attributes.contains(Attributes::IN_CELL) {
        if cell_of(old).value() != value {
            table.update(entry, old, attributes - Attributes::PRISTINE);
            cell_of(old).assign(vm, table.key(entry), value);
        }
    } else if old != value {
        table.update(entry, value, attributes & Attributes::VISIBLE);
    }
}

/// Moves an entry's value out of its cell, if it has one, and tells those who watch it `what` happened.
fn release_cell(vm: &Vm, table: Gc<Table>, entry: Entry, what: &str) {
    let attributes = table.attributes(entry);
    if attributes.contains(Attributes::IN_CELL) {
        let cell = cell_of(table.value(entry));
        let key = table.key(entry);
        table.update(entry, cell.value(), attributes - Attributes::IN_CELL);
        table.evict_guest(vm, key);
        cell.retire(vm, &|| format!("`{key}` {what}"));
    }
}
