//! Objects that are used as tables: accesses whose keys may be endlessly many.
//!
//! An ordinary entry of the megamorphic cache leaves a watched cell in each dictionary that its search has passed, which
//! is too dear for a key that may never come again. So such an access goes by the specification's steps, and only one
//! in many is considered for an entry: the keys that come often soon get their turn.
//!
//! A load of a dictionary's own property, or of one that is missing, becomes a *guest* of the cache, and so does a store to such a property. A guest has no
//! watch, and displaces no ordinary entry. The tables that it relies on know of it instead:
//!
//! | when | what goes |
//! | --- | --- |
//! | the receiver gains the key, or its property leaves its cell | that guest |
//! | a prototype on which a search has missed gains any key, or another prototype | all guests |

use super::{Access, Action, Case, MegamorphicCache, Presence};
use crate::{Attributes, Gc, JsResult, Kind, Name, Object, PropertyCell, PropertyKey, ShapeFlags, ShapeId, Value, Vm};

const MISSES_PER_ENTRY: u8 = 13;
/// The keys of a larger table would only displace each other.
const MAX_CACHED_KEYS: usize = MegamorphicCache::SIZE / 4;

impl MegamorphicCache {
    /// Like [`MegamorphicCache::access`], for a computed key.
    #[inline]
    pub(super) fn access_computed(
        &self,
        vm: &Vm,
        access: Access,
        target: Value,
        key: PropertyKey,
        value: Value,
    ) -> JsResult {
        if access == Access::Get
            && let Some(result) = self.try_load(target, key.word())
        {
            return Ok(result);
        }
        if let (Access::Has, Some(object)) = (access, target.as_object()) {
            return self.has_property(vm, object, key).map(Value::from);
        }
        if let Some(object) = target.as_object().filter(|object| object.dictionary().is_some())
            && key.as_symbol().is_none()
        {
            return self.access_table(vm, access, object, key, value);
        }
        if let Some(action) = self.find(access, target, key) {
            self.offer_store(access, ShapeId::of(target), key, action);
            return action.run(vm, access, target, key, value);
        }
        let Some(object) = target.as_object() else { return self.miss(vm, access, target, key, value) };
        if matches!(access, Access::Set { .. } | Access::Define) {
            object.expect_computed_key(vm, key);
        }
        if key.as_symbol().is_some() {
            return self.miss(vm, access, target, key, value);
        }
        self.access_table(vm, access, object, key, value)
    }

    #[inline(always)]
    pub(super) fn access_table(
        &self,
        vm: &Vm,
        access: Access,
        object: Gc<Object>,
        key: PropertyKey,
        value: Value,
    ) -> JsResult {
        if self.table_misses.is_turn(MISSES_PER_ENTRY)
            && self.find(access, object.into(), key).is_none()
            && self.consider(vm, access, object, key)
        {
            return self.plan_and_run(vm, access, object.into(), key, value);
        }
        match access {
            Access::Get => object.try_get_entry(key).map_or_else(|| object.get_for(vm, key, value), Ok),

            Access::Set { .. } if object.try_assign(vm, key, value) => Ok(value),
            _ => access.perform(vm, object.into(), key, value),
        }
    }

    /// `key in object`, which the entries for loads answer too.
    #[inline]
    pub fn has_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        if let Some(presence) = self.presence(object, key) {
            return Ok(presence > Presence::Missing);
        }
        self.note_search(vm, object, key);
        object.has_property(vm, key)
    }

    /// HasOwnProperty, of an ordinary object that is no bare function. It changes no shape, so a leaf may ask.
    #[inline]
    pub fn has_own_property(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) -> bool {
        if let Some(presence) = self.presence(object, key) {
            return presence == Presence::Own;
        }
        // A table's own answer is nearly as quick as a guest's.
        if object.dictionary().is_none() {
            self.note_search(vm, object, key);
        }
        object.ordinary_get_own_property(vm, key).is_some()
    }

    /// Treats a search as a load that has missed, short of loading.
    #[inline]
    fn note_search(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) {
        if self.table_misses.is_turn(MISSES_PER_ENTRY)
            && key.as_index().is_none()
            && self.consider(vm, Access::Get, object, key)
            && let Some(case) = Case::plan(vm, Access::Get, object.into(), key, Value::UNDEFINED)
        {
            self.insert(vm, Access::Get, object.into(), key, &case);
        }
    }

    /// Makes the access a guest if it can be one. Returns whether it deserves an ordinary entry instead, as it does
    /// if the key is one of the few that a shape or a prototype has.
    #[cold]
    fn consider(&self, vm: &Vm, access: Access, object: Gc<Object>, key: PropertyKey) -> bool {
        let shape = object.shape(vm);
        if shape.find(key).is_some() || shape.has(ShapeFlags::BARE_FUNCTION) {
            return true;
        }
        if access != Access::Get {
            // A fast object that has been given this key before.
            return !self.invite_store(vm, access, object, key)
                && shape.transition(vm, Some(key), Attributes::DEFAULT).is_some();
        }
        for (depth, holder) in object.chain(vm).enumerate() {
            if holder.shape(vm).exotic.is_some() || holder.kind() == Kind::Array && key == vm.name(Name::length) {
                return false;
            }
            match holder.named(vm, key) {
                None => {}
                Some(_) if depth > 0 => return !shape.is_dictionary(),
                // A cell is old, so it would keep the value until a major collection, though its table may die young.
                Some(property) if property.value.is_young() && Value::from(object).is_young() => return false,
                Some(property) if property.accessor().is_some() => return true,
                Some(_) => {
                    if let Some(cell) = self.cell_for_guest(vm, object, key) {
                        self.insert_guest(object.shape_id(), key, Action::LoadCell(cell));
                    }
                    return false;
                }
            }
        }
        self.invite_missing(vm, object, key);
        false
    }

    fn cell_for_guest(&self, vm: &Vm, dictionary: Gc<Object>, key: PropertyKey) -> Option<Gc<PropertyCell>> {
        let table = dictionary.dictionary().filter(|table| table.count() <= MAX_CACHED_KEYS)?;
        let (cell, _) = dictionary.watch_property(vm, key);
        table.cached_as.set(dictionary.shape_id());
        Some(cell)
    }

    /// Returns whether it did. A young table is left alone, as for a load.
    fn invite_store(&self, vm: &Vm, access: Access, object: Gc<Object>, key: PropertyKey) -> bool {
        let is_plain = object.kind() == Kind::Object && object.shape(vm).exotic.is_none();
        let is_assignable = object.named(vm, key).is_some_and(|property| {
            property.attributes == Attributes::DEFAULT && !(property.value.is_cell() && Value::from(object).is_young())
        });
        if !matches!(access, Access::Set { .. }) || !is_plain || !is_assignable {
            return false;
        }
        let Some(cell) = self.cell_for_guest(vm, object, key) else { return false };
        cell.overwritten(vm, key);
        self.offer_store(access, object.shape_id(), key, Action::StoreCell(cell));
        true
    }

    fn invite_missing(&self, vm: &Vm, object: Gc<Object>, key: PropertyKey) {
        if let Some(table) = object.dictionary() {
            table.cached_as.set(object.shape_id());
        }
        for prototype in object.chain(vm).skip(1) {
            prototype.dictionary().expect("prototypes are dictionaries").has_cached_miss.set(true);
        }
        self.insert_guest(object.shape_id(), key, Action::Immediate(Value::UNDEFINED));
    }
}
