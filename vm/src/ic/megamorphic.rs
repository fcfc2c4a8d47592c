//! The cache that all megamorphic sites share. It holds nothing alive, and is emptied by each major collection
//! and whenever anything that it relies on changes.

use super::copies::Copies;
use super::{Access, Action, Case, LoadEntry, Presence, StoreEntry};
use crate::events::Work;
use crate::sample::Sample;
use crate::watch::Owner;
use crate::{Gc, JsResult, Object, PropertyKey, ShapeFlags, ShapeId, Value, Vm, Watch};
use std::cell::{Cell, OnceCell, RefCell};

/// The misses behind this many refusals have cost several times as much as filling the cache again.
const MAX_REFUSALS: u32 = 8192;

type ActionEntry = Option<(ShapeId, PropertyKey, Access, Action)>;

#[derive(Default)]
pub struct MegamorphicCache {
    loads: OnceCell<Box<[Cell<LoadEntry>; Self::SIZE]>>,
    actions: OnceCell<Box<[Cell<ActionEntry>]>>,
    /// The indices in use in either table, so that emptying costs no more than filling did.
    used: RefCell<Vec<u16>>,
    watch: RefCell<Option<Watch>>,
    /// The indices of the loads that are guests, or were so until an ordinary entry took their place.
    guests: RefCell<Vec<u16>>,
    /// Copies of some `actions`, and guests. There is no table until native code asks for it.
    stores: OnceCell<Box<[Cell<StoreEntry>]>>,
    used_stores: RefCell<Vec<u16>>,
    /// Of guests, since the cache was emptied.
    refusals: Cell<u32>,
    pub(super) copies: Copies,
    builtin_misses: Sample,
    pub(super) table_misses: Sample,
}

impl MegamorphicCache {
    pub const SIZE: usize = 4096;
    /// An entry's index is `(shape * SHAPE_FACTOR + (key >> KEY_SHIFT)) % SIZE`.
    pub const SHAPE_FACTOR: usize = 0x9e5;
    pub const KEY_SHIFT: usize = 3;
    /// The stores of one kind of access. Those of the other follow them.
    pub const STORES: usize = 1024;

    #[inline(always)]
    fn index(shape: ShapeId, key: Value) -> usize {
        (shape.0 as usize * Self::SHAPE_FACTOR).wrapping_add(key.bits() as usize >> Self::KEY_SHIFT) % Self::SIZE
    }

    /// A property's loads and stores have different places, so that they do not displace each other.
    #[inline(always)]
    fn action_index(shape: ShapeId, key: PropertyKey, access: Access) -> usize {
        let turn = match access {
            Access::Get => 0,
            Access::Set { .. } => 1,
            Access::Has => 2,
            _ => 3,
        };
        Self::index(shape, key.word()) ^ (turn * Self::SIZE / 4)
    }

    /// The table of loads. It never moves.
    pub fn loads(&self) -> &[Cell<LoadEntry>] {
        &**self.loads.get_or_init(|| Box::new([const { Cell::new(LoadEntry::EMPTY) }; Self::SIZE]))
    }

    /// The table for an assignment or a definition. It never moves.
    pub fn stores(&self, access: Access) -> &[Cell<StoreEntry>] {
        let stores = self.stores.get_or_init(|| vec![Cell::new(StoreEntry::EMPTY); 2 * Self::STORES].into());
        &stores[Self::first_store(access)..]
    }

    #[inline(always)]
    fn first_store(access: Access) -> usize {
        if access == Access::Define { Self::STORES } else { 0 }
    }

    /// Lets native code run `action` from now on, if it is a plain store.
    #[inline]
    pub(super) fn offer_store(&self, access: Access, shape: ShapeId, key: PropertyKey, action: Action) {
        if matches!(access, Access::Set { .. } | Access::Define)
            && let Some(stores) = self.stores.get()
            && let Some(entry) = StoreEntry::of(shape, key, action)
        {
            let index = Self::first_store(access) + Self::index(shape, key.word()) % Self::STORES;
            if stores[index].replace(entry).key == StoreEntry::EMPTY.key {
                self.used_stores.borrow_mut().push(index as u16);
            }
        }
    }

    fn actions(&self) -> &[Cell<ActionEntry>] {
        self.actions.get_or_init(|| vec![Cell::new(None); Self::SIZE].into())
    }

    pub(crate) fn clear(&self) {
        for index in self.used.take() {
            self.loads()[usize::from(index)].set(LoadEntry::EMPTY);
            self.actions()[usize::from(index)].set(None);
        }
        if let Some(stores) = self.stores.get() {
            self.used_stores.borrow_mut().drain(..).for_each(|index| stores[usize::from(index)].set(StoreEntry::EMPTY));
        }
        self.refusals.set(0);
        self.copies.clear();
        self.watch.take();
        self.evict_guests();
    }

    pub(super) fn insert_guest(&self, shape: ShapeId, key: PropertyKey, action: Action) {
        let index = Self::index(shape, key.word());
        let place = &self.loads()[index];
        if !place.get().is_guest {
            if place.get().key != LoadEntry::EMPTY.key {
                return self.refuse_guest();
            }
            self.guests.borrow_mut().push(index as u16);
        }
        let entry = LoadEntry::of(shape, key, action, || true).expect("a guest is a plain load");
        place.set(LoadEntry { is_guest: true, ..entry });
    }

    /// Entries that are no longer used would otherwise keep guests out until a major collection, which may be far off.
    fn refuse_guest(&self) {
        self.refusals.update(|count| count + 1);
        if self.refusals.get() > MAX_REFUSALS {
            self.clear();
        }
    }

    /// The place stays a guest's, so that it is listed only once.
    pub(crate) fn evict_guest(&self, shape: ShapeId, key: PropertyKey) {
        let index = Self::index(shape, key.word());
        if let Some(stores) = self.stores.get() {
            stores[index % Self::STORES].update(|entry| StoreEntry { shape: ShapeId::NONE, ..entry });
        }
        let place = &self.loads()[index];
        if place.get().is_guest {
            place.set(LoadEntry { is_guest: true, ..LoadEntry::EMPTY });
        }
    }

    pub(crate) fn evict_guests(&self) {
        for index in self.guests.borrow_mut().drain(..) {
            let place = &self.loads()[usize::from(index)];
            if place.get().is_guest {
                place.set(LoadEntry::EMPTY);
            }
        }
    }

    #[inline(always)]
    fn load_entry(&self, target: Value, key: Value) -> Option<LoadEntry> {
        let shape = ShapeId::of(target);
        let entry = self.loads.get()?[Self::index(shape, key)].get();
        (entry.key == key.bits() && entry.shape == shape).then_some(entry)
    }

    /// The property `key` of `target`, if the cache has it. `key` may be any value.
    #[inline(always)]
    pub fn try_load(&self, target: Value, key: Value) -> Option<Value> {
        // SAFETY: the entry is for this shape, and each major collection empties the cache.
        self.load_entry(target, key).map(|entry| unsafe { entry.load(target) })
    }

    /// Where `target` has `key`, if the cache knows.
    #[inline(always)]
    pub(super) fn presence(&self, target: Gc<Object>, key: PropertyKey) -> Option<Presence> {
        self.load_entry(target.into(), key.word()).map(|entry| entry.presence)
    }

    /// Runs a store that the cache has, if that calls nothing. It may allocate.
    #[inline]
    pub(super) fn try_store(&self, vm: &Vm, access: Access, target: Value, key: PropertyKey, value: Value) -> bool {
        self.find(access, target, key).is_some_and(|action| {
            self.offer_store(access, ShapeId::of(target), key, action);
            action.try_store(vm, target, value)
        })
    }

    #[inline]
    pub(super) fn find(&self, access: Access, target: Value, key: PropertyKey) -> Option<Action> {
        let shape = ShapeId::of(target);
        let entry = self.actions.get()?[Self::action_index(shape, key, access)].get()?;
        ((entry.0, entry.1, entry.2) == (shape, key, access)).then_some(entry.3)
    }

    /// Performs any access to a name or a symbol, with the arguments of [`Access::perform`].
    #[inline]
    pub fn access(&self, vm: &Vm, access: Access, target: Value, key: PropertyKey, value: Value) -> JsResult {
        if let (Access::Has, Some(object)) = (access, target.as_object()) {
            return self.has_property(vm, object, key).map(Value::from);
        }
        match self.find(access, target, key) {
            Some(action) => action.run(vm, access, target, key, value),
            None => self.miss(vm, access, target, key, value),
        }
    }

    /// A load that no site has vouched for. Making an entry costs many searches, and a builtin may meet each shape only
    /// once, so only one miss in many makes one.
    pub(crate) fn get_for_builtin(&self, vm: &Vm, target: Gc<Object>, key: PropertyKey, receiver: Value) -> JsResult {
        const MISSES_PER_ENTRY: u8 = 61;
        // The getter of a typed array's length has an action of its own, which sees only the target.
        if receiver != target.into() && target.kind().is_typed_array() {
            return target.get_for(vm, key, receiver);
        }
        if let Some(action) = self.find(Access::Get, target.into(), key) {
            return action.run(vm, Access::Get, target.into(), key, receiver);
        }
        if self.builtin_misses.is_turn(MISSES_PER_ENTRY) {
            self.miss(vm, Access::Get, target.into(), key, receiver)
        } else {
            target.get_for(vm, key, receiver)
        }
    }

    #[inline(never)]
    pub(super) fn miss(&self, vm: &Vm, access: Access, target: Value, key: PropertyKey, value: Value) -> JsResult {
        // Watching costs a cell for each key in each dictionary on the way, and hash maps are endless.
        let is_table = |object: Gc<Object>| {
            let shape = object.shape(vm);
            let is_method = || shape.has(ShapeFlags::PROTOTYPE) && object.ordinary_get_own_property(vm, key).is_some();
            shape.is_dictionary() && !target.is_callable() && !is_method()
        };
        match target.as_object() {
            _ if access.is_of_whole_object() => access.perform(vm, target, key, value),
            Some(object) if is_table(object) => self.access_table(vm, access, object, key, value),
            None if vm.realm_count.get() > 1 => access.perform(vm, target, key, value),
            _ => self.plan_and_run(vm, access, target, key, value),
        }
    }

    #[inline(never)]
    pub(super) fn plan_and_run(
        &self,
        vm: &Vm,
        access: Access,
        target: Value,
        key: PropertyKey,
        value: Value,
    ) -> JsResult {
        vm.charge(Work::PropertySearch, 10);
        let Some(case) = Case::plan(vm, access, target, key, value) else {
            return access.perform(vm, target, key, value);
        };
        self.insert(vm, access, target, key, &case);
        case.action.run(vm, access, target, key, value)
    }

    /// Empties the cache once an assumption of `case` fails.
    pub(super) fn rely_on(&self, case: &Case) {
        if let Some(assumptions) = &case.watch {
            let mut watch = self.watch.borrow_mut();
            let watch = watch.get_or_insert_default();
            watch.set_owner(Owner::MegamorphicCache);
            watch.adopt(assumptions);
        }
    }

    /// Entries that replace each other would pile up watches for ever.
    pub(super) fn clear_if_overgrown(&self) {
        if self.watch.borrow().as_ref().is_some_and(|watch| watch.adopted_count() > 4 * Self::SIZE) {
            self.clear();
        }
    }

    pub(super) fn insert(&self, vm: &Vm, access: Access, target: Value, key: PropertyKey, case: &Case) {
        self.clear_if_overgrown();
        self.rely_on(case);
        let index = Self::action_index(case.shape, key, access);
        if self.actions()[index].replace(Some((case.shape, key, access, case.action))).is_none() {
            self.used.borrow_mut().push(index as u16);
        }
        let is_own = || target.as_object().is_some_and(|object| object.named(vm, key).is_some());
        if access == Access::Get
            && let Some(entry) = LoadEntry::of(case.shape, key, case.action, is_own)
        {
            self.loads()[index].set(entry);
        }
    }
}
