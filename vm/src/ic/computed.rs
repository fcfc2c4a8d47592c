//! Objects that are used as tables: accesses whose keys may be endlessly many.
//!
//! An ordinary entry of the megamorphic cache leaves a watched cell in each dictionary that its search has passed, which
//! is too dear for a key that may never come again. So such an access goes by the specification's steps, and only one
//! in many is considered for an entry: the keys that come often soon get their turn.
//!
//! A load of a dictionary's own property, or of one that is missing, becomes a *guest* of the cache. A guest has no
//! watch, and displaces no ordinary entry. The tables that it relies on know of it instead:
//!
//! | when | what goes |
//! | --- | --- |
//! | the receiver gains the key, or its property leaves its cell | that guest |
//! | a prototype on which a search has missed gains any key, or another prototype | all guests |

use super::{Access, Action, MegamorphicCache};
use crate::{Gc, JsResult, Kind, Name, Object, PropertyKey, Value, Vm};

/// A prime, so that a program's own period does not hide keys from the sample.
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
        if let Some(action) = self.find(access, target, key) {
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

    #[inline]
    pub(super) fn access_table(
        &self,
        vm: &Vm,
        access: Access,
        object: Gc<Object>,
        key: PropertyKey,
        value: Value,
    ) -> JsResult {
        let misses = self.table_misses.get() + 1;
        self.table_misses.set(if misses == MISSES_PER_ENTRY { 0 } else { misses });
        if misses == MISSES_PER_ENTRY && self.consider(vm, access, object, key) {
            return self.plan_and_run(vm, access, object.into(), key, value);
        }
        match access {
            Access::Get => object.get_for(vm, key, value),
            Access::Has => object.has_property(vm, key).map(Value::from),
            Access::Set { .. } if object.try_assign(vm, key, value) => Ok(value),
            _ => access.perform(vm, object.into(), key, value),
        }
    }

    /// Makes the access a guest if it can be one. Returns whether it deserves an ordinary entry instead, as it does
    /// if the key is one of the few that a shape or a prototype has.
    #[cold]
    fn consider(&self, vm: &Vm, access: Access, object: Gc<Object>, key: PropertyKey) -> bool {
        let shape = object.shape_for(vm, key);
        if shape.find(key).is_some() {
            return true;
        }
        if access != Access::Get {
            return false;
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
                    self.invite_own(vm, object, key);
                    return false;
                }
            }
        }
        self.invite_missing(vm, object, key);
        false
    }

    fn invite_own(&self, vm: &Vm, dictionary: Gc<Object>, key: PropertyKey) {
        let Some(table) = dictionary.dictionary().filter(|table| table.count() <= MAX_CACHED_KEYS) else { return };
        let (cell, _) = dictionary.watch_property(vm, key);
        table.cached_as.set(dictionary.shape_id());
        self.insert_guest(dictionary.shape_id(), key, Action::LoadCell(cell));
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
