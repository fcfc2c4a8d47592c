//! Accesses that no shape check serves. Each tries the megamorphic cache in line, before its generic path.

use upshift_vm::PropertyKey;
use upshift_vm::ic::{self, Presence, PropertySite, SiteFlags};

use crate::build::Builder;
use crate::ir::{Compare, NodeId, Op, Reason, Type};

impl Builder<'_> {
    /// The access of a site, through the cache if the site uses it. `value` is what is stored.
    pub fn access_through_cache(
        &mut self,
        site: &PropertySite,
        [target, key, value]: [NodeId; 3],
        generic: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        match site.access {
            _ if !site.flags().contains(SiteFlags::MEGAMORPHIC) => generic(self),
            ic::Access::Get => self.attempt_with_cold(|b| b.require_cached_load(target, key), generic),
            ic::Access::Has => {
                self.attempt_with_cold(|b| b.require_cached_presence(target, key, Presence::Inherited), generic)
            }
            ic::Access::Set { .. } | ic::Access::Define => {
                self.attempt_with_cold(|b| b.require_cached_store(site.access, target, key, value), generic)
            }
            _ => generic(self),
        }
    }

    /// `key` itself, or the property key that it spells if the engine has lately looked that up. The keys of a
    /// `for…in` are interned, unless they are indices.
    pub fn as_key(&mut self, key: NodeId, may_be_index: bool) -> NodeId {
        let is_listed_name = self.for_in_keys.contains_key(&key) && !may_be_index;
        if self.known(key).and_then(PropertyKey::from_name).is_some()
            || is_listed_name
            || self.ty(key).excludes(Type::STRING)
        {
            return key;
        }
        let table = self.address(&self.vm.keys.entries()[0]);
        self.emit(Op::AsKey, &[table, key])
    }

    pub fn require_cached_load(&mut self, target: NodeId, key: NodeId) -> NodeId {
        self.require_type(target, Type::CELL);
        let table = self.address(&self.vm.megamorphic.loads()[0]);
        let value = self.emit(Op::CachedLoad, &[table, target, key]);
        let missed = self.emit(Op::IsNothing, &[value]);
        self.require_that(missed, false, Reason::WrongShape);
        value
    }

    /// Whether the property is at `least` that near.
    pub fn require_cached_presence(&mut self, target: NodeId, key: NodeId, least: Presence) -> NodeId {
        self.require_type(target, Type::OBJECT);
        let table = self.address(&self.vm.megamorphic.loads()[0]);
        let presence = self.emit(Op::CachedPresence, &[table, target, key]);
        self.require_not_negative(presence, Reason::WrongShape);
        let least = self.int(least as i32);
        self.emit(Op::IntCompare(Compare::LessOrEqual), &[least, presence])
    }

    fn require_cached_store(&mut self, access: ic::Access, target: NodeId, key: NodeId, value: NodeId) -> NodeId {
        self.require_type(target, Type::CELL);
        let table = self.address(&self.vm.megamorphic.stores(access)[0]);
        self.require_done(|b| b.emit(Op::CachedStore, &[table, target, key, value]));
        value
    }
}
