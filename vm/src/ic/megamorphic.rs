//! The cache that all megamorphic sites share. It holds nothing alive, and is emptied by each major collection
//! and whenever anything that it relies on changes.

use super::{Access, Action, Case};
use crate::watch::Owner;
use crate::{Gc, JsResult, Object, PropertyCell, PropertyKey, ShapeFlags, ShapeId, Slot, Value, Vm, Watch};
use std::cell::{Cell, OnceCell, RefCell};

/// A load that native code can run: the value lies at `place`, counted from what `base` says.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct LoadEntry {
    pub key: u64,
    pub shape: u32,
    pub base: u32,
    pub place: usize,
    /// See [`super::computed`].
    is_guest: bool,
}

impl LoadEntry {
    pub const FROM_OBJECT: u32 = 0;
    pub const FROM_PROPERTIES: u32 = 1;
    pub const ABSOLUTE: u32 = 2;
    const EMPTY: LoadEntry = LoadEntry { key: 0, shape: 0, base: 0, place: 0, is_guest: false };

    fn of(shape: ShapeId, key: PropertyKey, action: Action) -> Option<LoadEntry> {
        let (base, place) = match action {
            Action::LoadField { slot: slot @ Slot::InObject(_), .. } => (LoadEntry::FROM_OBJECT, slot.offset()),
            Action::LoadField { slot, .. } => (LoadEntry::FROM_PROPERTIES, slot.offset()),
            Action::LoadCell(cell) => (LoadEntry::ABSOLUTE, cell.address() + PropertyCell::VALUE_OFFSET),
            Action::Immediate(_) => (LoadEntry::ABSOLUTE, &raw const UNDEFINED as usize),
            _ => return None,
        };
        Some(LoadEntry { key: key.word().bits(), shape: shape.0, base, place, is_guest: false })
    }
}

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
    builtin_misses: Cell<u8>,
    pub(super) table_misses: Cell<u8>,
}

static UNDEFINED: Value = Value::UNDEFINED;

impl MegamorphicCache {
    pub const SIZE: usize = 4096;
    /// An entry's index is `(shape * SHAPE_FACTOR + (key >> KEY_SHIFT)) % SIZE`.
    pub const SHAPE_FACTOR: usize = 0x9e5;
    pub const KEY_SHIFT: usize = 3;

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

    fn actions(&self) -> &[Cell<ActionEntry>] {
        self.actions.get_or_init(|| vec![Cell::new(None); Self::SIZE].into())
    }

    pub(crate) fn clear(&self) {
        for index in self.used.take() {
            self.loads()[usize::from(index)].set(LoadEntry::EMPTY);
            self.actions()[usize::from(index)].set(None);
        }
        self.watch.take();
        self.evict_guests();
    }

    pub(super) fn insert_guest(&self, shape: ShapeId, key: PropertyKey, action: Action) {
        let index = Self::index(shape, key.word());
        let place = &self.loads()[index];
        if !place.get().is_guest {
            if place.get().key != LoadEntry::EMPTY.key {
                return;
            }
            self.guests.borrow_mut().push(index as u16);
        }
        place.set(LoadEntry { is_guest: true, ..LoadEntry::of(shape, key, action).expect("a guest is a plain load") });
    }

    /// The place stays a guest's, so that it is listed only once.
    pub(crate) fn evict_guest(&self, shape: ShapeId, key: PropertyKey) {
        let place = &self.loads()[Self::index(shape, key.word())];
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

    /// The property `key` of `target`, if the cache has it. `key` may be any value.
    #[inline(always)]
    pub fn try_load(&self, target: Value, key: Value) -> Option<Value> {
        let shape = ShapeId::of(target);
        let entry = self.loads.get()?[Self::index(shape, key)].get();
        if entry.key != key.bits() || entry.shape != shape.0 {
            return None;
        }
        // SAFETY: the shape has this slot, and a cell that an entry points to lives until the next major collection.
        unsafe {
            let base = match entry.base {
                LoadEntry::FROM_OBJECT => target.bits() as usize,
                LoadEntry::FROM_PROPERTIES => *((target.bits() as usize + Object::PROPERTIES_OFFSET) as *const usize),
                _ => 0,
            };
            Some(*((base + entry.place) as *const Value))
        }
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
        match self.find(access, target, key) {
            Some(action) => action.run(vm, access, target, key, value),
            None => self.miss(vm, access, target, key, value),
        }
    }

    /// A load that no site has vouched for. Making an entry costs many searches, and a builtin may meet each shape only
    /// once, so only one miss in many makes one.
    pub(crate) fn get_for_builtin(&self, vm: &Vm, target: Value, key: PropertyKey) -> JsResult {
        const MISSES_PER_ENTRY: u8 = 61;
        if let Some(action) = self.find(Access::Get, target, key) {
            return action.run(vm, Access::Get, target, key, target);
        }
        self.builtin_misses.update(|count| (count + 1) % MISSES_PER_ENTRY);
        if self.builtin_misses.get() == 0 {
            self.miss(vm, Access::Get, target, key, target)
        } else {
            target.get(vm, key)
        }
    }

    #[inline(never)]
    pub(super) fn miss(&self, vm: &Vm, access: Access, target: Value, key: PropertyKey, value: Value) -> JsResult {
        // Watching costs a cell for each key in each dictionary on the way, and hash maps are endless.
        let is_table = |object: Gc<Object>| {
            let shape = object.shape_for(vm, key);
            let is_settled = shape.has(ShapeFlags::PROTOTYPE) || target.is_callable();
            shape.is_dictionary() && !(is_settled && object.ordinary_get_own_property(vm, key).is_some())
        };
        match target.as_object() {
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
        let Some(case) = Case::plan(vm, access, target, key, value) else {
            return access.perform(vm, target, key, value);
        };
        self.insert(access, key, &case);
        case.action.run(vm, access, target, key, value)
    }

    fn insert(&self, access: Access, key: PropertyKey, case: &Case) {
        // Entries that replace each other would pile up watches for ever.
        if self.watch.borrow().as_ref().is_some_and(|watch| watch.adopted_count() > 4 * Self::SIZE) {
            self.clear();
        }
        if let Some(assumptions) = &case.watch {
            let mut watch = self.watch.borrow_mut();
            let watch = watch.get_or_insert_default();
            watch.set_owner(Owner::MegamorphicCache);
            watch.adopt(assumptions);
        }
        let index = Self::action_index(case.shape, key, access);
        if self.actions()[index].replace(Some((case.shape, key, access, case.action))).is_none() {
            self.used.borrow_mut().push(index as u16);
        }
        if let Some(entry) = LoadEntry::of(case.shape, key, case.action).filter(|_| access == Access::Get) {
            self.loads()[index].set(entry);
        }
    }
}
