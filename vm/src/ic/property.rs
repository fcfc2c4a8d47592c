//! The cache of one property access.

use super::{Access, Action, Case};
use crate::events::{Activity, EventKind, Work};
use crate::{FieldType, FunctionData, Gc, JsResult, PropertyKey, ShapeId, Slot, Trace, Tracer, Value, Vm};
use smallvec::SmallVec;
use std::cell::{Cell, UnsafeCell};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct SiteFlags: u8 {
        /// Too many shapes, or more than one key: the shared cache serves the site.
        const MEGAMORPHIC = 1;
        /// Some access by name had no case.
        const UNCACHED = 2;
        /// A keyed site has seen a key that is no number.
        const NAMED_KEY = 4;
        /// An index was boxed as a double.
        const DOUBLE_KEY = 8;
        /// An element was missing: a hole, or an index out of bounds.
        const MISSING_ELEMENT = 16;
        /// Some access needed the general path, by a number or by a key that needs converting.
        const SLOW_ELEMENT = 32;
        /// An element of a `Uint32Array` was no int32, or a value that was stored in a typed array was none.
        const WIDE_VALUE = 64;
        /// A store was past an array's end. Few sites see typed arrays too, and those lose only speed by the shared bit.
        const LENGTHENS = 64;
/// A key was a string that had to be looked up: see [`KeyCache`](super::KeyCache).
const STRING_KEY = 128;
    }
}

#[repr(C)]
pub struct PropertySite {
    /// The first case again, if it is a plain access to an in-object field, in the form that is quickest to run.
    quick_shape: Cell<ShapeId>,
    quick_slot: Cell<u16>,
    quick_type: Cell<FieldType>,
    pub(super) flags: Cell<SiteFlags>,
    /// A bit for each `Kind`, arrays aside, whose elements the site has used.
    pub(super) kinds: Cell<u64>,
    /// The name; in a keyed site, the only name or symbol so far.
    key: Cell<Option<PropertyKey>>,
    cases: UnsafeCell<Vec<Case>>,
    /// Likewise for each `ElementsKind` of a dense or sealed array.
    pub(super) arrays: Cell<u32>,
    pub access: Access,
    /// How often a case has been replaced because its watch fired.
    replacements: Cell<u8>,
    pub(super) owner: Gc<FunctionData>,
}

impl Trace for PropertySite {
    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        if tracer.is_major() {
            self.key.get().and_then(|key| key.word().as_cell()).into_iter().for_each(|cell| tracer.visit_old(cell));
            self.case_list().iter().for_each(|case| case.trace(tracer));
        }
    }
}

impl PropertySite {
    /// `key`, which a keyed site lacks, is no index.
    pub fn new(owner: Gc<FunctionData>, key: Option<PropertyKey>, access: Access) -> PropertySite {
        PropertySite {
            quick_shape: Cell::new(ShapeId::NONE),
            quick_slot: Cell::new(0),
            quick_type: Cell::new(FieldType::Any),
            arrays: Cell::new(0),
            kinds: Cell::new(0),
            key: Cell::new(key),
            cases: UnsafeCell::default(),
            flags: Cell::default(),
            access,
            replacements: Cell::new(0),
            owner,
        }
    }

    #[inline(always)]
    pub fn key(&self) -> Option<PropertyKey> {
        self.key.get()
    }

    #[inline(always)]
    pub fn flags(&self) -> SiteFlags {
        self.flags.get()
    }

    /// Callers let go of the list before anything can run a program.
    #[inline(always)]
    fn case_list(&self) -> &[Case] {
        // SAFETY: only `edit_cases` changes the list, and no reference is live then.
        unsafe { &*self.cases.get() }
    }

    fn edit_cases(&self, edit: impl FnOnce(&mut Vec<Case>)) {
        // SAFETY: see `case_list`; `edit` allocates no cell, so the collector does not look.
        edit(unsafe { &mut *self.cases.get() });
        let (shape, slot, cell) = match self.case_list().first() {
            Some(&Case { shape, action: Action::LoadField { slot: Slot::InObject(slot), cell }, .. })
            | Some(&Case { shape, action: Action::StoreField { slot: Slot::InObject(slot), cell }, .. }) => {
                (shape, slot, cell)
            }
            _ => return self.quick_shape.set(ShapeId::NONE),
        };
        self.quick_shape.set(shape);
        self.quick_slot.set(slot);
        self.quick_type.set(cell.field_type());
    }

    /// The cases, for the optimizer. Some may be stale.
    pub fn cases(&self) -> SmallVec<[Case; 1]> {
        self.case_list().iter().cloned().collect()
    }

    /// Makes a named site that has not run megamorphic, if it is of a kind that goes through shapes one after another.
    pub fn expect_many_shapes(&self) {
        if self.key().is_some() && !self.has_run() && matches!(self.access, Access::Get | Access::Set { .. }) {
            self.flags.set(SiteFlags::MEGAMORPHIC);
        }
    }

    /// A megamorphic site has more than any count.
    pub fn has_more_shapes_than(&self, count: usize) -> bool {
        self.case_list().len() > count || self.flags().contains(SiteFlags::MEGAMORPHIC)
    }

    pub fn has_run(&self) -> bool {
        !self.case_list().is_empty() || !self.flags().is_empty() || self.arrays.get() != 0 || self.kinds.get() != 0
    }

    #[inline(always)]
    fn action(&self, target: Value) -> Option<&Action> {
        let shape = ShapeId::of(target);
        self.case_list().iter().find(|case| case.shape == shape).filter(|case| case.is_valid()).map(|case| &case.action)
    }

    #[inline(always)]
    fn quick_object(&self, target: Value) -> Option<Gc<crate::Object>> {
        // SAFETY: a value keeps its cell alive, and only objects have the quick shape.
        unsafe {
            target
                .as_cell()
                .filter(|cell| cell.as_ref().word.get() == self.quick_shape.get().0)
                .map(|cell| Gc::from_cell(cell))
        }
    }

    /// The site's named property of `target`, where a case gives it without a call.
    #[inline(always)]
    pub fn try_load(&self, vm: &Vm, target: Value) -> Option<Value> {
        if let Some(object) = self.quick_object(target) {
            return Some(object.read(Slot::InObject(self.quick_slot.get())));
        }
        match self.action(target) {
            Some(action) => action.try_load(target),
            None if self.flags().contains(SiteFlags::MEGAMORPHIC) && self.access == Access::Get => {
                vm.megamorphic.try_load(target, self.key()?.word())
            }
            None => None,
        }
    }

    /// Like `try_store`, for the most common cases only: it neither allocates nor calls the barrier's slow path.
    #[inline(always)]
    pub fn try_store_in_place(&self, target: Value, value: Value) -> bool {
        self.quick_object(target).is_some_and(|object| {
            self.quick_type.get().admits(value) && object.try_write(Slot::InObject(self.quick_slot.get()), value)
        })
    }

    /// Stores the site's named property of `target`, where a case does so without a call. It may allocate.
    #[inline(always)]
    pub fn try_store(&self, vm: &Vm, target: Value, value: Value) -> bool {
        if let Some(object) = self.quick_object(target).filter(|_| self.quick_type.get().admits(value)) {
            object.write(Slot::InObject(self.quick_slot.get()), value);
            return true;
        }
        if self.flags().contains(SiteFlags::MEGAMORPHIC) {
            return self.key().is_some_and(|key| vm.megamorphic.try_store(vm, self.access, target, key, value));
        }
        self.action(target).is_some_and(|action| action.try_store(vm, target, value))
    }

    /// Performs the access of a named site, and learns from it. `value` is what is stored, or else the receiver.
    #[inline(never)]
    pub fn access_named(&self, vm: &Vm, target: Value, value: Value) -> JsResult {
        vm.charge(Work::PropertySearch, 1);
        let key = self.key().expect("the site is named");
        if self.flags().contains(SiteFlags::MEGAMORPHIC) {
            return vm.megamorphic.access(vm, self.access, target, key, value);
        }
        match self.action(target) {
            Some(&action) => {
                let result = action.run(vm, self.access, target, key, value);
                if matches!(action, Action::StoreField { .. }) {
                    // The field may have widened.
                    self.edit_cases(|_| ());
                }
                result
            }
            None => self.miss(vm, target, key, value),
        }
    }

    /// The access of a keyed site, for a name or a symbol.
    pub(super) fn access_by_key(&self, vm: &Vm, target: Value, key: PropertyKey, value: Value) -> JsResult {
        self.learn(vm, SiteFlags::NAMED_KEY);
        if self.key().is_none() {
            self.key.set(Some(key));
        }
        if self.key() == Some(key) && !self.flags().contains(SiteFlags::MEGAMORPHIC) {
            return self.access_named(vm, target, value);
        }
        self.learn(vm, SiteFlags::MEGAMORPHIC);
        vm.megamorphic.access_computed(vm, self.access, target, key, value)
    }

    #[cold]
    fn miss(&self, vm: &Vm, target: Value, key: PropertyKey, value: Value) -> JsResult {
        vm.charge(Work::CacheMiss, 1);
        let shape = ShapeId::of(target);
        let case = Case::plan(vm, self.access, target, key, value);
        // A bare function gets its properties, and so another shape, on the way: the next one will miss too.
        if case.as_ref().is_none_or(|case| case.shape != shape) {
            self.learn(vm, SiteFlags::UNCACHED);
        }
        let Some(case) = case else { return self.access.perform(vm, target, key, value) };
        let action = case.action;
        let stale = self.case_list().iter().filter(|old| !old.is_valid()).count();
        self.replacements.set(self.replacements.get().saturating_add((stale > 0).into()));
        if self.case_list().len() - stale >= vm.flags.max_polymorphic_shapes || self.replacements.get() == u8::MAX {
            self.learn(vm, SiteFlags::MEGAMORPHIC);
        } else if self.action(target).is_none() {
            self.change(vm, || {
                self.edit_cases(|cases| {
                    cases.retain(Case::is_valid);
                    cases.reserve_exact(1);
                    cases.push(case);
                });
            });
        }
        // A dictionary's first store may only be its initialization, which keeps the property constant.
        if matches!(action, Action::StoreCell(_)) {
            return self.access.perform(vm, target, key, value);
        }
        action.run(vm, self.access, target, key, value)
    }

    #[inline(always)]
    pub(super) fn learn(&self, vm: &Vm, flags: SiteFlags) {
        if !self.flags().contains(flags) {
            self.change(vm, || {
                self.flags.set(self.flags() | flags);
                if flags.contains(SiteFlags::MEGAMORPHIC) {
                    self.edit_cases(Vec::clear);
                }
            });
        }
    }

    #[cold]
    pub(super) fn change(&self, vm: &Vm, change: impl FnOnce()) {
        let before = vm.events.wants(EventKind::Feedback).then(|| {
            let _activity = vm.events.enter(Activity::Recording);
            self.describe(vm)
        });
        change();
        self.owner.feedback_changed(vm, || (before.unwrap_or_default(), self.describe(vm)));
    }

    pub fn describe(&self, vm: &Vm) -> String {
        let shapes: Vec<_> = self.case_list().iter().map(|case| case.shape.describe(vm)).collect();
        let mut parts = match shapes.len() {
            0 => vec![],
            1 => vec![format!("monomorphic {}", shapes[0])],
            _ => vec![format!("polymorphic {}", shapes.join(" "))],
        };
        parts.extend(self.array_kinds().map(|kind| format!("array of {}", kind.describe())));
        parts.extend(self.other_kinds().map(|kind| format!("elements of {kind:?}")));
        parts.extend(self.flags().iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-")));
        if parts.is_empty() { "uninitialized".into() } else { parts.join(", ") }
    }
}
