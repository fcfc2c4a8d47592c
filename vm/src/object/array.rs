//! Arrays, and the kinds of their elements.
//!
//! Whatever the kind, dense elements are boxed values, so widening a kind moves nothing (but int32s are rewritten
//! as doubles), and code that does not care about kinds reads them all alike. The kind is a byte of the array and no
//! part of its shape. A dense or sealed array's length is at most its capacity, and the words between the two are holes.

use super::{Object, Shape};
use crate::heap::{Field, Gc, HeapCell, Kind, Space, ValueArray, heap_cell};
use crate::{CommonShape, Value, Vm};
use std::cell::Cell;
use std::mem::offset_of;

bitflags::bitflags! {
    /// With no bit set, the elements are packed int32s. Kinds widen by setting bits.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct ElementsKind: u8 {
        /// Without `ANY`, every element is boxed as a double.
        const DOUBLE = 1;
        /// Always set together with `DOUBLE`.
        const ANY = 2;
        const HOLEY = 4;
        /// The array is not extensible, and no element is configurable.
        const SEALED = 8;
        /// The store must not be written. Without `SEALED`, that is because it is [shared](super::shared).
        const READ_ONLY = 16;
        /// No element is writable, nor is the length.
        const FROZEN = Self::SEALED.bits() | Self::READ_ONLY.bits();
        /// The elements are in a table or a queue. Any other array that is not extensible or has a fixed length has a table.
        const INDIRECT = 32;
        const FIXED_LENGTH = 64;
    }
}

impl ElementsKind {
    pub const INT32: ElementsKind = ElementsKind::empty();
    /// A sealed, frozen or shared array has some of these.
    pub const RESTRICTED: ElementsKind = ElementsKind::SEALED.union(ElementsKind::READ_ONLY);
    /// The bits that say what the elements are, and the kind for any values.
    pub const VALUES: ElementsKind = ElementsKind::DOUBLE.union(ElementsKind::ANY);

    #[inline(always)]
    pub fn of(value: Value) -> ElementsKind {
        match value {
            _ if value.is_int() => ElementsKind::INT32,
            _ if value.is_number() => ElementsKind::DOUBLE,
            Value::HOLE => ElementsKind::HOLEY,
            _ => ElementsKind::VALUES,
        }
    }

    #[inline(always)]
    pub fn of_all(values: &[Value]) -> ElementsKind {
        values.iter().fold(ElementsKind::INT32, |kind, &value| kind | ElementsKind::of(value))
    }

    /// The bits that a copy of the elements has too.
    #[inline(always)]
    pub fn of_contents(self) -> ElementsKind {
        self & (ElementsKind::VALUES | ElementsKind::HOLEY)
    }

    /// `value` as an array of this kind stores it, if it need not widen for that.
    #[inline(always)]
    pub fn stored_form(self, value: Value) -> Option<Value> {
        match value.as_number() {
            _ if self.contains(ElementsKind::ANY) => Some(value),
            Some(number) if self.is_double() => Some(Value::computed_double(number)),
            _ => value.is_int().then_some(value),
        }
    }

    #[inline(always)]
    pub fn is_double(self) -> bool {
        self & ElementsKind::VALUES == ElementsKind::DOUBLE
    }
}

#[repr(C)]
pub struct JsArray {
    object: Object,
    pub(super) length: Cell<u32>,
    pub(super) elements_kind: Cell<ElementsKind>,
}
heap_cell!(JsArray, kind => kind == Kind::Array);

impl JsArray {
    pub const LENGTH_OFFSET: usize = offset_of!(JsArray, length);
    pub const KIND_OFFSET: usize = offset_of!(JsArray, elements_kind);
    /// An array that is given a greater length, with no elements to match, is sparse.
    pub const MAX_PREALLOCATED: u32 = 1 << 25;
    /// The room that an empty array gets for its first element.
    pub const FIRST_CAPACITY: usize = 4;
    /// So that a dense array's length is an int32.
    pub const MAX_DENSE: usize = 1 << 30;

    /// An array of `shape` whose elements, of `kind`, are the first `length` of `elements`.
    #[inline(always)]
    pub fn from_parts(
        vm: &Vm,
        shape: Gc<Shape>,
        elements: Gc<ValueArray>,
        length: usize,
        kind: ElementsKind,
    ) -> Gc<JsArray> {
        let object = Object { elements: Field::new(elements.into()), ..Object::blank(vm) };
        let array = JsArray { object, length: Cell::new(length as u32), elements_kind: Cell::new(kind) };
        vm.allocate_shaped(Space::Young, shape, 0, array)
    }

    /// An array of all the `elements`, and of a shape with fields, each of which admits its value.
    #[inline(always)]
    pub fn with_fields<const N: usize>(
        vm: &Vm,
        shape: Gc<Shape>,
        elements: Gc<ValueArray>,
        kind: ElementsKind,
        values: &[Value; N],
    ) -> Gc<JsArray> {
        debug_assert!(shape.field_count() == N);
        let object = Object { elements: Field::new(elements.into()), ..Object::with_out_of_line(vm, values) };
        let array = JsArray { object, length: Cell::new(elements.len() as u32), elements_kind: Cell::new(kind) };
        vm.allocate_shaped(Space::Young, shape, 0, array)
    }

    #[inline]
    pub fn new(vm: &Vm) -> Gc<JsArray> {
        JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), vm.empty_array(), 0, ElementsKind::INT32)
    }

    /// 7.3.17 CreateArrayFromList. The values may include holes.
    #[inline]
    pub fn from_values(vm: &Vm, values: &[Value]) -> Gc<JsArray> {
        if values.is_empty() {
            return JsArray::new(vm);
        }
        let kind = ElementsKind::of_all(values);
        let elements = ValueArray::from_slice(vm, values);
        let array =
            JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), elements, values.len(), ElementsKind::INT32);
        array.widen(kind);
        array
    }

    /// An array with room for `capacity` elements, which begins with `values`. They are in the form that `kind` stores.
    #[inline(always)]
    pub fn with_capacity(vm: &Vm, values: &[Value], capacity: usize, kind: ElementsKind) -> Gc<JsArray> {
        let store = match capacity {
            0 => vm.empty_array(),
            _ => ValueArray::new_in(vm, Space::Young, values, capacity, Value::HOLE),
        };
        JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), store, values.len(), kind.of_contents())
    }

    /// 10.4.2.2 ArrayCreate, with this realm's `Array.prototype`.
    #[inline]
    pub fn with_length(vm: &Vm, length: u32) -> Gc<JsArray> {
        if (1..=JsArray::MAX_PREALLOCATED).contains(&length) {
            let array = JsArray::with_capacity(vm, &[], length as usize, ElementsKind::HOLEY);
            array.length.set(length);
            return array;
        }
        let array = JsArray::new(vm);
        array.resize(vm, length);
        array
    }

    #[inline(always)]
    pub fn object(&self) -> Gc<Object> {
        self.object.gc()
    }

    #[inline(always)]
    pub fn length(&self) -> u32 {
        self.length.get()
    }

    #[inline(always)]
    pub fn elements_kind(&self) -> ElementsKind {
        self.elements_kind.get()
    }

    /// The elements up to the length, holes included, if the array is dense. A dense array is extensible,
    /// and its length and elements are writable and configurable.
    #[inline(always)]
    pub fn dense<'a>(&self) -> Option<&'a [Value]> {
        Some(&self.object.dense_elements()?.values()[..self.length() as usize])
    }

    /// Like `dense`, for reading alone: the array may be sealed, shared, or a queue.
    #[inline(always)]
    pub fn values<'a>(&self) -> Option<&'a [Value]> {
        if self.elements_kind().contains(ElementsKind::INDIRECT) {
            return Some(self.queue()?.values(self.length()));
        }
        Some(&self.object.element_store().values()[..self.length() as usize])
    }

    /// The elements, if there is no hole among them. A long array that turns out to have none says so from then on.
    #[inline]
    pub fn packed<'a>(&self) -> Option<&'a [Value]> {
        const LONG: usize = 16;
        let values = self.values()?;
        if self.elements_kind().contains(ElementsKind::HOLEY) {
            if values.contains(&Value::HOLE) {
                return None;
            }
            if values.len() >= LONG {
                self.elements_kind.update(|kind| kind - ElementsKind::HOLEY);
            }
        }
        Some(values)
    }

    /// Makes a queue or a shared array dense.
    #[inline]
    pub fn settle(&self, vm: &Vm) {
        self.unshare(vm);
        self.settle_queue();
    }

    /// Makes the array's kind cover `kind` too.
    #[inline(always)]
    pub fn widen(&self, kind: ElementsKind) {
        let old = self.elements_kind();
        let new = self.elements_kind() | kind;
        self.elements_kind.set(new);
        if new.is_double() && !old.is_double() {
            self.box_as_doubles();
        }
    }

    fn box_as_doubles(&self) {
        for field in self.object.element_store().fields() {
            if let Some(int) = field.get().as_int() {
                field.init(Value::computed_double(int.into()));
            }
        }
    }

    /// Widens the kind for `value`, and returns it in the form in which the array stores it.
    #[inline(always)]
    pub fn admit(&self, value: Value) -> Value {
        self.elements_kind().stored_form(value).unwrap_or_else(|| {
            let value = value.as_number().map_or(value, Value::number);
            self.widen(ElementsKind::of(value));
            value
        })
    }

    /// Defines an element at the end of an array that is extensible, with a writable length below the greatest.
    /// The hole only lengthens it.
    #[inline]
    pub fn push(&self, vm: &Vm, value: Value) {
        let length = self.length();
        match self.object.dense_elements() {
            _ if value.is_hole() => _ = self.resize(vm, length + 1),
            Some(elements) if (length as usize) < elements.len() => {
                elements.set(length as usize, self.admit(value));
                self.length.set(length + 1);
            }
            None if self.try_enqueue(vm, value) => {}
            _ => self.object.add_element(vm, length, super::Property::new(value, super::Attributes::DEFAULT)),
        }
    }

    /// Whether the array is dense or a queue, and is not too long to stay so with `count` more elements.
    #[inline]
    pub fn can_push(&self, count: usize) -> bool {
        (self.dense().is_some() || self.queue().is_some()) && self.length() as usize + count <= JsArray::MAX_DENSE
    }

    /// Like `push` for each value, of an array that `can_push` them.
    #[inline]
    pub fn push_all(&self, vm: &Vm, values: &[Value]) {
        if self.dense().is_some() {
            self.reserve(vm, self.length() as usize + values.len());
            if values.len() > 2 && values.iter().all(|value| value.is_int()) {
                return self.append(values, ElementsKind::INT32);
            }
        }
        values.iter().for_each(|&value| self.push(vm, value));
    }

    /// Adds `values`, which are of `kind` and may include holes, to the end of a dense array that has room for them.
    #[inline]
    pub fn append(&self, values: &[Value], kind: ElementsKind) {
        self.widen(kind.of_contents());
        let store = self.object.element_store();
        let start = self.length() as usize;
        if self.elements_kind().is_double() && !kind.is_double() {
            for (field, value) in store.fields()[start..start + values.len()].iter().zip(values) {
                field.init(value.as_number().map_or(Value::HOLE, Value::computed_double));
            }
        } else {
            store.copy_values_in(start, values);
        }
        self.set_dense_length(start + values.len());
    }

    /// Stores `value` in every element of a dense array, which then has no holes.
    pub fn fill(&self, value: Value) {
        let store = self.object.dense_elements().expect("the array is dense");
        store.fill(0..self.length() as usize, self.admit(value));
        self.elements_kind.set(self.elements_kind() - ElementsKind::HOLEY);
    }

    /// Gives a dense array room for `capacity` elements, and returns its store.
    #[inline]
    pub fn reserve(&self, vm: &Vm, capacity: usize) -> Gc<ValueArray> {
        self.object.reserve_elements(vm, capacity)
    }

    /// For code that has filled or cleared a dense array's store itself, and keeps the invariants above.
    #[inline(always)]
    pub fn set_dense_length(&self, length: usize) {
        self.length.set(length as u32);
    }
}
