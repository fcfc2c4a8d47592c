//! 10.4.4 Arguments Exotic Objects
//!
//! An `arguments` object is ordinary until it is mapped. Then each element that aliases a parameter leaves the store
//! of elements, where fast paths would find a stale value, for a parameter map under a private name.

use super::{Attributes, Descriptor, Exotic, Object, Property};
use crate::heap::{Gc, List, ValueArray};
use crate::{CommonShape, JsResult, Name, PropertyKey, Value, Vm};

/// A parameter map holds the context here. An entry for each parameter follows: the hole if it is not mapped, or
/// else an int32 with its index in the context above the element's attributes.
const CONTEXT: usize = 0;
const FIRST_ENTRY: usize = 1;

/// An element that aliases a parameter.
struct Alias {
    map: Gc<ValueArray>,
    entry: usize,
    index_in_context: usize,
    attributes: Attributes,
}

impl Alias {
    fn map_of(vm: &Vm, arguments: Gc<Object>) -> Gc<ValueArray> {
        let map = arguments.named(vm, vm.name(Name::PrivateParameterMap));
        map.and_then(|map| map.value.cast()).expect("the object is mapped")
    }

    fn find(vm: &Vm, arguments: Gc<Object>, key: PropertyKey) -> Option<Alias> {
        let map = Alias::map_of(vm, arguments);
        let entry = FIRST_ENTRY + key.as_index()? as usize;
        let bits = map.values().get(entry)?.as_int()?;
        let attributes = Attributes::from_bits_retain(bits as u8);
        Some(Alias { map, entry, index_in_context: (bits as u32 >> u8::BITS) as usize, attributes })
    }

    fn context(&self) -> Gc<ValueArray> {
        self.map.get(CONTEXT).cast().expect("a context is an array")
    }

    fn property(&self) -> Property {
        Property::new(self.context().get(self.index_in_context), self.attributes)
    }

    fn record(&self) {
        let bits = (self.index_in_context as i32) << u8::BITS | i32::from(self.attributes.bits());
        self.map.set(self.entry, Value::int(bits));
    }

    fn end(&self) {
        self.map.set(self.entry, Value::HOLE);
    }
}

impl Object {
    /// Makes a new sloppy `arguments` object's elements aliases of the values at these indices in `context`.
    pub fn map_arguments(
        &self,
        vm: &Vm,
        context: Gc<ValueArray>,
        indices: impl ExactSizeIterator<Item = Option<usize>>,
    ) {
        let elements = self.dense_elements().expect("the object is new");
        let count = indices.len().min(elements.len());
        if count == 0 {
            return;
        }
        let map = ValueArray::new(vm, FIRST_ENTRY + count, Value::HOLE);
        map.set(CONTEXT, context.into());
        for (position, index) in indices.take(count).enumerate() {
            let Some(index_in_context) = index else { continue };
            Alias { map, entry: FIRST_ENTRY + position, index_in_context, attributes: Attributes::DEFAULT }.record();
            elements.set(position, Value::HOLE);
        }
        let shape = vm.common_shape(CommonShape::MappedArguments);
        self.shape(vm).leave(vm);
        self.append_field(vm, shape, shape.last_field().expect("the map is the last field").slot, map.into());
    }
}

pub(crate) struct MappedArguments;

impl Exotic for MappedArguments {
    fn intercepts(&self, _: &Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    /// 10.4.4.1
    fn get_own_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<Option<Property>> {
        let alias = Alias::find(vm, object, key);
        Ok(alias.map_or_else(|| object.ordinary_get_own_property(vm, key), |alias| Some(alias.property())))
    }

    /// 10.4.4.2
    fn define_own_property(
        &self,
        vm: &Vm,
        object: Gc<Object>,
        key: PropertyKey,
        descriptor: &Descriptor,
    ) -> JsResult<bool> {
        let Some(alias) = Alias::find(vm, object, key) else {
            return object.ordinary_define_own_property(vm, key, descriptor);
        };
        if !descriptor.is_compatible(vm, true, Some(alias.property())) {
            return Ok(false);
        }
        let new = descriptor.applied_to(vm, Some(alias.property()));
        if let Some(value) = descriptor.value {
            vm.captured.announce_store(vm, alias.context(), alias.index_in_context);
            alias.context().set(alias.index_in_context, value);
        }
        if new.is_writable() {
            Alias { attributes: new.attributes, ..alias }.record();
        } else {
            alias.end();
            object.put(vm, key, new.value, new.attributes);
        }
        Ok(true)
    }

    /// 10.4.4.5
    fn delete(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        let Some(alias) = Alias::find(vm, object, key) else { return Ok(object.ordinary_delete(vm, key)) };
        let configurable = alias.attributes.contains(Attributes::CONFIGURABLE);
        if configurable {
            alias.end();
        }
        Ok(configurable)
    }

    fn own_keys(&self, vm: &Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let entries = Alias::map_of(vm, object).values()[FIRST_ENTRY..].iter().zip(0..);
        let mut keys =
            List::collect(vm, entries.filter(|(entry, _)| !entry.is_hole()).map(|e| PropertyKey::index(e.1)));
        keys.extend(vm, object.ordinary_own_keys(vm).iter().copied());
        keys.reorder(|keys| keys.sort_by_key(|key| key.as_index().unwrap_or(u32::MAX)));
        Ok(keys)
    }
}
