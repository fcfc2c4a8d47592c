//! Enumerating keys, for `for…in` and `Object.keys`.

use super::{Attributes, FieldInfo, Object, Property, ShapeFlags, ShapeId, Slot};
use crate::events::Work;
use crate::heap::{Gc, HeapCell, List, Space, ValueArray};
use crate::{JsResult, PropertyKey, Value, Vm, Watch};
use rustc_hash::FxHashSet;

/// The layout of the `ValueArray` that a `for…in` loop walks.
pub struct ForInKeys;

impl ForInKeys {
    /// As an int32, the id of a shape whose objects have all the keys, or of none.
    pub const SHAPE_ID: usize = 0;
    /// That shape, so that its id is not reused.
    const SHAPE: usize = 1;
    /// As an int32, how many of the keys are that shape's first fields, in order, and no accessors.
    pub const FIELDS: usize = 2;
    /// As an int32, how many of its fields lie in the object.
    pub const IN_OBJECT: usize = 3;
    /// The keys, as strings, are from here on.
    pub const FIRST: usize = 4;
    const WITHOUT_SHAPE: [Value; ForInKeys::FIRST] =
        [Value::int(ShapeId::NONE.0 as i32), Value::UNDEFINED, Value::int(0), Value::int(0)];

    /// 14.7.5.9 EnumerateObjectProperties
    pub fn of(vm: &Vm, object: Gc<Object>) -> JsResult<Gc<ValueArray>> {
        vm.charge_with(Work::PropertySearch, || 2 * crate::events::Size::of(vm, object.into()));
        if let Some(keys) = object.cached_keys(vm).filter(|_| object.inherits_nothing_enumerable(vm)) {
            return Ok(keys);
        }
        let mut result = List::collect(vm, ForInKeys::WITHOUT_SHAPE);
        if object.shape(vm).exotic.is_none() && object.inherits_nothing_enumerable(vm) {
            result.extend(vm, object.enumerable_own_keys(vm)?.iter().map(|key| key.to_value(vm)));
            return Ok(ValueArray::from_slice(vm, &result));
        }
        // The list keeps the set's keys alive.
        let mut seen = FxHashSet::default();
        let mut kept = List::new(vm);
        let mut next = Some(object);
        for _ in 0..Vm::MAX_PROTOTYPE_STEPS {
            let Some(holder) = next else { return Ok(ValueArray::from_slice(vm, &result)) };
            for &key in holder.own_keys(vm)?.iter().filter(|key| key.as_symbol().is_none()) {
                if seen.contains(&key) {
                    continue;
                }
                // As in V8, a proxy is asked about a key only when that key's turn comes.
                let enumerability =
                    if holder.kind().is_proxy() { Some(true) } else { holder.own_enumerability(vm, key)? };
                if let Some(enumerable) = enumerability {
                    seen.insert(key);
                    kept.push(vm, key);
                    result.extend(vm, enumerable.then(|| key.to_value(vm)));
                }
            }
            next = holder.get_prototype(vm)?;
        }
        Err(vm.stack_overflow())
    }

    /// The keys, in an old array, of all objects that have the shape of `object` and no elements, for as long as `watch`
    /// holds.
    pub(crate) fn of_shape(vm: &Vm, object: Gc<Object>, watch: &Watch) -> Option<Gc<ValueArray>> {
        let is_plain = |holder: Gc<Object>| !holder.shape(vm).has(ShapeFlags::EXOTIC) && holder.has_no_elements();
        if object.shape(vm).has(ShapeFlags::DICTIONARY | ShapeFlags::BARE_FUNCTION) || !object.chain(vm).all(is_plain) {
            return None;
        }
        let keys = ForInKeys::of(vm, object).ok()?;
        object.chain(vm).skip(1).for_each(|prototype| watch.depend_on(&prototype.shape(vm).keys_watch()));
        let is_young = Value::from(keys).is_young();
        Some(if is_young { ValueArray::new_in(vm, Space::Old, keys.values(), keys.len(), Value::HOLE) } else { keys })
    }

    /// The first key from `index` on that `object` still has, and the index after it. `index` counts from zero.
    #[inline]
    pub fn next(
        vm: &Vm,
        keys: Gc<ValueArray>,
        object: Gc<Object>,
        mut index: usize,
    ) -> JsResult<Option<(Value, usize)>> {
        while let Some(&key) = keys.values().get(ForInKeys::FIRST + index) {
            index += 1;
            let same_shape = keys.get(ForInKeys::SHAPE_ID) == Value::int(object.shape_id().0 as i32);
            if same_shape || object.still_enumerates(vm, key.to_property_key(vm)?)? {
                return Ok(Some((key, index)));
            }
        }
        Ok(None)
    }
}

fn is_enumerable_name(key: PropertyKey, attributes: Attributes) -> bool {
    attributes.contains(Attributes::ENUMERABLE) && key.as_symbol().is_none()
}

impl Object {
    /// The enumerable own keys of a fast object with no elements, laid out as [`ForInKeys`] says.
    #[inline]
    pub fn cached_keys(&self, vm: &Vm) -> Option<Gc<ValueArray>> {
        let shape = self.complete_shape(vm);
        if shape.is_dictionary() || shape.exotic.is_some() || !self.has_no_elements() {
            return None;
        }
        if shape.enumerable_keys.get().is_none() {
            let mut keys = List::collect(vm, ForInKeys::WITHOUT_SHAPE);
            keys.set(ForInKeys::SHAPE_ID, Value::int(shape.id.0 as i32));
            keys.set(ForInKeys::SHAPE, shape.into());
            let is_plain = |field: &FieldInfo| {
                is_enumerable_name(field.key, field.attributes) && !field.attributes.contains(Attributes::ACCESSOR)
            };
            keys.set(ForInKeys::FIELDS, shape.fields().take_while(is_plain).count().into());
            let is_inside = |field: &FieldInfo| matches!(field.slot, Slot::InObject(_));
            keys.set(ForInKeys::IN_OBJECT, shape.fields().take_while(is_inside).count().into());
            keys.extend(vm, shape.fields().filter(|f| is_enumerable_name(f.key, f.attributes)).map(|f| f.key.word()));
            shape
                .enumerable_keys
                .set(&*shape, Some(ValueArray::new_in(vm, Space::Old, &keys, keys.len(), Value::HOLE)));
        }
        shape.enumerable_keys.get()
    }

    /// The enumerable own keys and their values, if they are the shape's first fields and no accessors. The program must
    /// not run while they are read.
    #[inline]
    pub fn plain_fields(&self, vm: &Vm) -> Option<impl ExactSizeIterator<Item = (PropertyKey, Value)>> {
        let (header, keys) = self.cached_keys(vm)?.values().split_at(ForInKeys::FIRST);
        let in_object = header[ForInKeys::IN_OBJECT].as_index()? as usize;
        let field =
            move |(index, &key): (usize, &Value)| (PropertyKey::from_word(key), self.read(Slot::of(index, in_object)));
        (header[ForInKeys::FIELDS] == keys.len().into()).then(|| keys.iter().enumerate().map(field))
    }

    fn inherits_nothing_enumerable(&self, vm: &Vm) -> bool {
        let mut chain = self.chain(vm).skip(1);
        self.inherits_no_elements(vm) && chain.all(|o| o.dictionary().is_some_and(|table| !table.had_enumerable.get()))
    }

    /// Whether the own property `key` is enumerable, if there is one. It leaves builtins unmade.
    fn own_enumerability(&self, vm: &Vm, key: PropertyKey) -> JsResult<Option<bool>> {
        let entry = self.dictionary().and_then(|table| Some(table.attributes(table.find(key)?)));
        match entry.filter(|attributes| attributes.contains(Attributes::UNMADE)) {
            Some(attributes) => Ok(Some(attributes.contains(Attributes::ENUMERABLE))),
            None => Ok(self.gc().get_own_property(vm, key)?.map(|property| property.is_enumerable())),
        }
    }

    /// Reads, in the order of \[\[OwnPropertyKeys]], each own property with a `wanted` key that is still there and
    /// enumerable when its turn comes.
    #[inline]
    pub fn for_each_enumerable(
        &self,
        vm: &Vm,
        wanted: impl Fn(PropertyKey) -> bool,
        mut visit: impl FnMut(PropertyKey, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        let this = self.gc();
        let shape = self.complete_shape(vm);
        let mut read = |key, property: Option<Property>| match property.filter(|property| property.is_enumerable()) {
            Some(_) if shape.exotic.is_some() => visit(key, this.get(vm, key)?),
            Some(property) => visit(key, property.read(vm, this.into())?),
            None => Ok(()),
        };
        if shape.is_dictionary() || shape.exotic.is_some() || !self.has_no_elements() {
            let keys = self.own_keys(vm)?;
            return keys
                .iter()
                .filter(|&&key| wanted(key))
                .try_for_each(|&key| read(key, this.get_own_property(vm, key)?));
        }
        let mut read_field = |field: FieldInfo| {
            let unchanged =
                (this.shape_id() == shape.id).then(|| Property::new(this.read(field.slot), field.attributes));
            read(field.key, unchanged.or_else(|| this.ordinary_get_own_property(vm, field.key)))
        };
        let mut symbols = Vec::new();
        for field in shape.fields().filter(|field| !field.key.is_private() && wanted(field.key)) {
            if field.key.as_symbol().is_some() { symbols.push(field) } else { read_field(field)? }
        }
        let result = symbols.into_iter().try_for_each(read_field);
        // It holds the fields' keys.
        shape.keep_alive();
        result
    }

    /// The keys of 7.3.23 EnumerableOwnProperties.
    pub fn enumerable_own_keys(&self, vm: &Vm) -> JsResult<List<PropertyKey>> {
        let mut keys = List::new(vm);
        if self.shape(vm).exotic.is_none() {
            self.element_keys(vm, &mut keys, Attributes::ENUMERABLE);
            self.named_keys(vm, &mut keys, is_enumerable_name);
            return Ok(keys);
        }
        for &key in self.own_keys(vm)?.iter().filter(|key| key.as_symbol().is_none()) {
            keys.extend(vm, (self.own_enumerability(vm, key)? == Some(true)).then_some(key));
        }
        Ok(keys)
    }
}
