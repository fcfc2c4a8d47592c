//! Assumptions that are watched instead of checked.
//!
//! A [`Watch`] stands for one fact, such as "this property has never been overwritten". It is valid until it is
//! fired, and then never again. Caches and code have watches of their own, which depend on the facts that they use.

use crate::heap::{Field, Gc, Header, Kind, Space, blank_header, heap_cell};
use crate::{Code, Value, Vm, trace_fields};
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

/// What else has to happen when a watch fires.
#[derive(Clone, Copy, Default)]
pub(crate) enum Owner {
    #[default]
    None,
    /// The code holds the only strong reference to this watch, so it is alive whenever the watch can fire.
    Code(Gc<Code>),
    MegamorphicCache,
}

#[derive(Default)]
struct State {
    fired: Cell<bool>,
    owner: Cell<Owner>,
    dependents: RefCell<Vec<Weak<State>>>,
    /// Watches that only pass a firing on, and have no other owner to keep them.
    adopted: RefCell<Vec<Watch>>,
}

#[derive(Clone, Default)]
pub struct Watch(Rc<State>);

impl Watch {
    pub fn new() -> Watch {
        Watch::default()
    }

    pub(crate) fn set_owner(&self, owner: Owner) {
        self.0.owner.set(owner);
    }

    #[inline(always)]
    pub fn is_valid(&self) -> bool {
        !self.0.fired.get()
    }

    /// Makes this watch fire when `fact`, which is valid, does.
    pub fn depend_on(&self, fact: &Watch) {
        debug_assert!(fact.is_valid());
        let mut dependents = fact.0.dependents.borrow_mut();
        if dependents.last().is_some_and(|last| last.as_ptr() == Rc::as_ptr(&self.0)) {
            return;
        }
        if dependents.len() == dependents.capacity() {
            // They fire in this order, so it must not come to depend on their addresses.
            let mut seen = FxHashSet::default();
            let is_waiting = |dependent: &Weak<State>| dependent.upgrade().is_some_and(|state| !state.fired.get());
            dependents.retain(|dependent| is_waiting(dependent) && seen.insert(dependent.as_ptr()));
            let length = dependents.len();
            dependents.reserve(length);
        }
        dependents.push(Rc::downgrade(&self.0));
    }

    /// Depends on `link`, a watch that depends on others in turn, and keeps it for as long as this one lives.
    pub fn adopt(&self, link: &Watch) {
        self.depend_on(link);
        self.0.adopted.borrow_mut().push(link.clone());
    }

    pub fn adopt_all(&self, mut links: Vec<Watch>) {
        links.iter().for_each(|link| self.depend_on(link));
        // The order is of no account, since these are only kept.
        links.sort_unstable_by_key(|link| Rc::as_ptr(&link.0));
        links.dedup_by_key(|link| Rc::as_ptr(&link.0));
        self.0.adopted.borrow_mut().extend(links);
    }

    pub(crate) fn adopted_count(&self) -> usize {
        self.0.adopted.borrow().len()
    }

    /// `why` says what changed, in a programmer's words. Allocates no cell.
    pub fn fire(&self, vm: &Vm, why: &dyn Fn() -> String) {
        if self.0.fired.replace(true) {
            return;
        }
        match self.0.owner.get() {
            Owner::None => {}
            Owner::Code(code) => code.assumption_failed(vm, why),
            Owner::MegamorphicCache => vm.megamorphic.clear(),
        }
        for dependent in self.0.dependents.take().iter().filter_map(Weak::upgrade) {
            Watch(dependent).fire(vm, why);
        }
    }
}

/// A watch that is made when somebody first depends on it, and anew after each firing.
#[derive(Default)]
pub struct LazyWatch(Cell<Option<Watch>>);

impl LazyWatch {
    pub fn get(&self) -> Watch {
        let watch = self.0.take().unwrap_or_default();
        self.0.set(Some(watch.clone()));
        watch
    }

    #[inline]
    pub fn fire(&self, vm: &Vm, why: &dyn Fn() -> String) {
        if let Some(watch) = self.0.take() {
            watch.fire(vm, why);
        }
    }
}

/// What a property has held so far. It only widens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum FieldType {
    Int32,
    Number,
    /// Any pointer: an object, a string, a symbol or a BigInt.
    Cell,
    Any,
}

impl FieldType {
    #[inline]
    pub fn of(value: Value) -> FieldType {
        [FieldType::Int32, FieldType::Number, FieldType::Cell]
            .into_iter()
            .find(|field_type| field_type.admits(value))
            .unwrap_or(FieldType::Any)
    }

    /// The bits that must be clear in a value, and a lower bound. So there is no branch on the type.
    #[inline(always)]
    pub fn tests(self) -> (u64, u64) {
        const TESTS: [(u64, u64); 4] =
            [(0, Value::INT_TAG), (0, Value::DOUBLE_OFFSET), (upshift_gc::NOT_POINTER_MASK, 0), (0, 0)];
        TESTS[self as usize]
    }

    #[inline(always)]
    pub fn admits(self, value: Value) -> bool {
        let (forbidden, least) = self.tests();
        (value.bits() & forbidden == 0) & (value.bits() >= least)
    }

    fn widened(self, value: Value) -> FieldType {
        match self {
            _ if self.admits(value) => self,
            FieldType::Int32 if value.is_number() => FieldType::Number,
            _ => FieldType::Any,
        }
    }
}

/// What is known of one property. For a dictionary's property it holds the value as well, which is the hole once
/// the property is gone; a field of a shape has one cell for all the objects of that shape and its descendants.
#[repr(C)]
pub struct PropertyCell {
    header: Header,
    value: Field,
    field_type: Cell<FieldType>,
    constant: Cell<bool>,
    /// Fires when the type widens or the property stops being constant.
    pub contents: LazyWatch,
    /// Fires when the property is added, deleted or reconfigured, or its holder gets another prototype.
    pub existence: LazyWatch,
}
heap_cell!(PropertyCell);
trace_fields!(PropertyCell { value } untraced { header, field_type, constant, contents, existence });

impl PropertyCell {
    pub const VALUE_OFFSET: usize = std::mem::offset_of!(PropertyCell, value);

    pub(crate) fn holding(vm: &Vm, value: Value) -> Gc<PropertyCell> {
        PropertyCell::new(vm, value, FieldType::of(value))
    }

    pub(crate) fn new(vm: &Vm, value: Value, field_type: FieldType) -> Gc<PropertyCell> {
        let cell = PropertyCell {
            header: blank_header(),
            value: Field::new(value),
            field_type: Cell::new(field_type),
            constant: Cell::new(true),
            contents: LazyWatch::default(),
            existence: LazyWatch::default(),
        };
        vm.allocate(Space::Old, Kind::PropertyCell, 0, 0, cell)
    }

    #[inline(always)]
    pub fn value(&self) -> Value {
        self.value.get()
    }

    #[inline(always)]
    pub fn field_type(&self) -> FieldType {
        self.field_type.get()
    }

    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        self.constant.get()
    }

    /// Records that the property now holds `value` too.
    #[inline]
    pub fn admit(&self, vm: &Vm, key: crate::PropertyKey, value: Value) {
        if !self.field_type().admits(value) {
            self.field_type.set(self.field_type().widened(value));
            self.contents.fire(vm, &|| format!("`{key}` now holds {}", value.describe_type()));
        }
    }

    /// Like `admit`, and returns the value to store: a whole number boxed as a double is no reason to widen.
    pub(crate) fn narrow_and_admit(&self, vm: &Vm, key: crate::PropertyKey, value: Value) -> Value {
        let value = value.as_number().filter(|_| !self.field_type().admits(value)).map_or(value, Value::number);
        self.admit(vm, key, value);
        value
    }

    #[inline]
    pub(crate) fn overwritten(&self, vm: &Vm, key: crate::PropertyKey) {
        if self.constant.replace(false) {
            self.contents.fire(vm, &|| format!("`{key}` was overwritten"));
        }
    }

    /// Stores a value that the cell admits already.
    #[inline(always)]
    pub(crate) fn store(&self, value: Value) {
        self.value.set(self, value);
    }

    /// Like `store`, unless that needs the barrier's slow path.
    #[inline(always)]
    pub(crate) fn try_store(&self, value: Value) -> bool {
        self.value.try_set(self, value)
    }

    /// Stores any value. A variable is declared before it is given its first value, so that store keeps it constant.
    pub(crate) fn assign(&self, vm: &Vm, key: crate::PropertyKey, value: Value) {
        if self.value() == value {
            return;
        }
        if self.is_constant() && (self.value().is_undefined() || self.value().is_hole()) {
            self.field_type.set(FieldType::of(value));
            self.contents.fire(vm, &|| format!("`{key}` was initialized"));
        } else {
            self.overwritten(vm, key);
            self.admit(vm, key, value);
        }
        self.store(value);
    }

    /// The dictionary has let go of this cell.
    pub(crate) fn retire(&self, vm: &Vm, why: &dyn Fn() -> String) {
        self.value.init(Value::HOLE);
        self.contents.fire(vm, why);
        self.existence.fire(vm, why);
    }
}
