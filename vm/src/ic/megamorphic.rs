//! The cache that all megamorphic sites share. It holds nothing alive, and is emptied by each major collection
//! and whenever anything that it relies on changes.

use super::{Access, Action, Case};
use crate::watch::Owner;
use crate::{JsResult, Object, PropertyCell, PropertyKey, ShapeFlags, ShapeId, Slot, Value, Vm, Watch};
use std::cell::{Cell, OnceCell, RefCell};

/// A load that native code can run: the value lies at `place`, counted from what `base` says.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct LoadEntry {
    pub key: u64,
    pub shape: u32,
    pub base: u32,
    pub place: usize,
}

impl LoadEntry {
    pub const FROM_OBJECT: u32 = 0;
    pub const FROM_PROPERTIES: u32 = 1;
    pub const ABSOLUTE: u32 = 2;
    const EMPTY: LoadEntry = LoadEntry { key: 0, shape: 0, base: 0, place: 0 };
}

type ActionEntry = Option<(ShapeId, PropertyKey, Access, Action)>;

#[derive(Default)]
pub struct MegamorphicCache {
    loads: OnceCell<Box<[Cell<LoadEntry>; Self::SIZE]>>,
    actions: OnceCell<Box<[Cell<ActionEntry>]>>,
    /// The indices in use in either table, so that emptying costs no more than filling did.
    used: RefCell<Vec<u16>>,
    watch: RefCell<Option<Watch>>,
    builtin_misses: Cell<u8>,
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
        let entry = self.actions()[Self::index(shape, key.word())].get()?;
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
        if let Some(action) = self.actions.get().and_then(|_| self.find(Access::Get, target, key)) {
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
    fn miss(&self, vm: &Vm, access: Access, target: Value, key: PropertyKey, value: Value) -> JsResult {
        // Watching costs a cell for each key in each dictionary on the way, and hash maps are endless.
        let cacheable = match target.as_object().map(|object| (object, object.shape_for(vm, key))) {
            Some((object, shape)) if shape.is_dictionary() => {
                (shape.has(ShapeFlags::PROTOTYPE) || target.is_callable())
                    && object.ordinary_get_own_property(vm, key).is_some()
            }
            Some(_) => true,
            None => vm.realm_count.get() == 1,
        };
        let Some(case) = cacheable.then(|| Case::plan(vm, access, target, key, value)).flatten() else {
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
        let index = Self::index(case.shape, key.word());
        if self.actions()[index].replace(Some((case.shape, key, access, case.action))).is_none() {
            self.used.borrow_mut().push(index as u16);
        }
        let (base, place) = match case.action {
            _ if access != Access::Get => return,
            Action::LoadField { slot: slot @ Slot::InObject(_), .. } => (LoadEntry::FROM_OBJECT, slot.offset()),
            Action::LoadField { slot, .. } => (LoadEntry::FROM_PROPERTIES, slot.offset()),
            Action::LoadCell(cell) => (LoadEntry::ABSOLUTE, cell.address() + PropertyCell::VALUE_OFFSET),
            Action::Immediate(_) => (LoadEntry::ABSOLUTE, &raw const UNDEFINED as usize),
            _ => return,
        };
        self.loads()[index].set(LoadEntry { key: key.word().bits(), shape: case.shape.0, base, place });
    }
}
