//! Objects.
//!
//! | file | its job |
//! | --- | --- |
//! | `shape`, `table` | the two ways to describe named properties |
//! | `named`, `elements`, `queue` | storing named and indexed properties, with no rules of the language |
//! | `ordinary` | the specification's ordinary internal methods, arrays' `length` included |
//! | `methods` | the internal methods of any object, and the operations built on them |
//! | `copy`, `integrity`, `keys` | copying, freezing and enumerating them |
//! | `exotic` | the trait by which proxies, typed arrays and the like replace those methods |
//!
//! Prototypes, constructors and the global object are dictionaries. Their properties move into watched cells when
//! a cache first relies on them, so a change invalidates exactly those who used that property.

mod arguments;
mod array;
mod copy;
mod descriptor;
mod difference;
mod elements;
mod exotic;
mod integrity;
mod iterator;
mod keys;
mod methods;
mod named;
mod ordinary;
mod proxy;
mod queue;
mod shape;
mod shared;
mod table;
mod wrapper;

pub(crate) use arguments::MappedArguments;
pub use array::{ElementsKind, JsArray};
pub use descriptor::{Accessor, Attributes, Descriptor, Property};
pub use exotic::Exotic;
pub use integrity::Integrity;
pub use iterator::ArrayIterator;
pub use keys::ForInKeys;
pub use proxy::ProxySlots;
pub(crate) use queue::Queue;
pub(crate) use shape::Shapes;
pub use shape::{FieldInfo, Layout, Shape, ShapeFlags, ShapeId, Slot};
pub(crate) use table::Table;
pub use wrapper::Wrapper;

use crate::heap::{Field, Gc, Header, HeapCell, Kind, Payload, Space, Trace, ValueArray, blank_header, heap_cell};
use crate::{CommonShape, Value, Vm};
use std::any::TypeId;
use std::mem::offset_of;

/// The start of every object. In-object slots, or the fields of a special kind of object, follow it.
#[repr(C)]
pub struct Object {
    header: Header,
    /// A `ValueArray`, which may be the shared empty one; a `Table` in a dictionary.
    properties: Field,
    /// A `ValueArray`, with holes where there is no element, or one of the other forms in [`elements`].
    elements: Field,
}
heap_cell!(Object, kind => kind >= Kind::FIRST_OBJECT);

impl Object {
    pub const PROPERTIES_OFFSET: usize = offset_of!(Object, properties);
    pub const ELEMENTS_OFFSET: usize = offset_of!(Object, elements);

    #[inline(always)]
    pub(crate) fn blank(vm: &Vm) -> Object {
        let empty = vm.empty_array().into();
        Object { header: blank_header(), properties: Field::new(empty), elements: Field::new(empty) }
    }

    /// The start of an object whose fields, all out of line, hold `values`.
    #[inline(always)]
    fn with_out_of_line<const N: usize>(vm: &Vm, values: &[Value; N]) -> Object {
        let properties = ValueArray::new(vm, N + 1, Value::UNDEFINED);
        properties.fields()[1..=N].iter().zip(values).for_each(|(field, &value)| field.init(value));
        Object { properties: Field::new(properties.into()), ..Object::blank(vm) }
    }

    /// `{}`
    #[inline]
    pub fn new(vm: &Vm) -> Gc<Object> {
        Object::with_shape(vm, vm.common_shape(CommonShape::Object), &[])
    }

    /// OrdinaryObjectCreate
    pub fn with_prototype(vm: &Vm, prototype: Option<Gc<Object>>) -> Gc<Object> {
        Object::with_shape(vm, Shape::root(vm, prototype, Layout::EMPTY_OBJECT), &[])
    }

    /// An object of a fast `shape` whose fields, all in-object, hold `values`. Each field must admit its value:
    /// see [`Shape::admit_all`].
    #[inline(always)]
    pub fn with_shape(vm: &Vm, shape: Gc<Shape>, values: &[Value]) -> Gc<Object> {
        Object::allocate(vm, Space::Young, shape, values)
    }

    #[inline(always)]
    pub(crate) fn allocate(vm: &Vm, space: Space, shape: Gc<Shape>, values: &[Value]) -> Gc<Object> {
        debug_assert!(shape.kind < Kind::Array && values.len() == shape.field_count());
        Object::fill(vm, space, shape, Object::blank(vm), values)
    }

    #[inline(always)]
    fn fill(vm: &Vm, space: Space, shape: Gc<Shape>, start: Object, values: &[Value]) -> Gc<Object> {
        let slots = shape.in_object();
        let object = vm.allocate_shaped(space, shape, slots * 8, start);
        let first = (object.address() + size_of::<Object>()) as *mut Value;
        for index in 0..slots {
            // SAFETY: the cell has room for this many slots.
            unsafe { first.add(index).write(values.get(index).copied().unwrap_or(Value::UNDEFINED)) };
        }
        object
    }

    #[inline(always)]
    pub fn shape_id(&self) -> ShapeId {
        ShapeId(self.header.word.get())
    }

    #[inline(always)]
    pub fn shape(&self, vm: &Vm) -> Gc<Shape> {
        vm.shape(self.shape_id())
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        Kind::of(&self.header)
    }

    /// Reads a slot that the object's shape has.
    #[inline(always)]
    pub fn read(&self, slot: Slot) -> Value {
        self.slot(slot).1.get()
    }

    /// Writes a slot that the object's shape has, with a value that its field admits.
    #[inline(always)]
    pub fn write(&self, slot: Slot, value: Value) {
        let (holder, field) = self.slot(slot);
        field.set(&*holder, value);
    }

    /// Like `write`, unless that needs the barrier's slow path.
    #[inline(always)]
    pub(crate) fn try_write(&self, slot: Slot, value: Value) -> bool {
        let (holder, field) = self.slot(slot);
        field.try_set(&*holder, value)
    }

    #[inline(always)]
    fn slot(&self, slot: Slot) -> (Gc<ValueArray>, &Field) {
        let holder = match slot {
            Slot::InObject(_) => self.gc().address(),
            Slot::OutOfLine(_) => self.properties.get().bits() as usize,
        };
        // SAFETY: the shape has this slot, so the holder does. The barrier reads only the holder's header.
        unsafe {
            let cell = std::ptr::NonNull::new_unchecked(holder as *mut Header);
            (Gc::from_cell(cell), &*((holder + slot.offset()) as *const Field))
        }
    }

    /// The Rust data of an instance of `T`.
    #[inline]
    pub fn instance<T: 'static>(&self) -> Option<Gc<Instance<T>>> {
        self.gc().cast()
    }
}

impl Shape {
    /// Widens each field for its value, before [`Object::with_shape`].
    #[inline]
    pub fn admit_all(&self, vm: &Vm, values: &[Value]) {
        self.fields().zip(values).for_each(|(field, &value)| field.cell.admit(vm, field.key, value));
    }
}

/// An object with internal slots: a Map, a Date, a promise. It derefs to them. They are dropped when it dies.
#[repr(C)]
pub struct Instance<T> {
    object: Object,
    pub(crate) payload: &'static Payload,
    pub data: T,
}

// SAFETY: an instance's type is checked through its payload, which lies at the same place for every `T`.
unsafe impl<T: 'static> HeapCell for Instance<T> {
    #[inline(always)]
    fn matches(header: &Header) -> bool {
        // SAFETY: the kind is checked first.
        let payload = || unsafe { (*std::ptr::from_ref(header).cast::<Instance<()>>()).payload };
        Kind::of(header).is_instance() && payload().type_id == TypeId::of::<T>()
    }
}

impl<T: Trace + 'static> Instance<T> {
    pub const DATA_OFFSET: usize = offset_of!(Instance<T>, data);

    /// The word before the data, for native code that makes an instance.
    pub fn payload_word() -> usize {
        std::ptr::from_ref(Payload::of::<T>()) as usize
    }

    /// `data` must hold no pointer in Rust's heap yet, since it is not traced while the cell is allocated.
    pub fn new(vm: &Vm, prototype: Gc<Object>, data: T) -> Gc<Instance<T>> {
        Instance::with_shape(vm, Shape::root(vm, Some(prototype), Layout::of(Kind::Instance)), data)
    }

    /// `shape` is a root, whose layout has an instance's kind and no in-object slots.
    #[inline]
    pub fn with_shape(vm: &Vm, shape: Gc<Shape>, data: T) -> Gc<Instance<T>> {
        debug_assert!(shape.kind.is_instance() && shape.in_object() == 0 && shape.field_count() == 0);
        let instance = Instance { object: Object::blank(vm), payload: Payload::of::<T>(), data };
        vm.allocate_shaped(Space::Young, shape, 0, instance)
    }

    /// Like `with_shape`, with at least `count` zero bytes behind the data.
    #[inline]
    pub(crate) fn with_zeros(vm: &Vm, shape: Gc<Shape>, data: T, count: usize) -> Gc<Instance<T>> {
        let runs = count.div_ceil(16);
        let instance = Instance { object: Object::blank(vm), payload: Payload::of::<T>(), data };
        let instance = vm.allocate_shaped(Space::Young, shape, 16 * runs, instance);
        let start = (instance.address() + size_of::<Instance<T>>()) as *mut [u64; 2];
        // SAFETY: the cell is fresh, with room for them.
        unsafe { if runs == 1 { start.write([0; 2]) } else { start.write_bytes(0, runs) } }
        instance
    }

    /// Like `with_shape`, for a shape with fields, each of which admits its value.
    #[inline]
    pub fn with_fields<const N: usize>(vm: &Vm, shape: Gc<Shape>, data: T, values: &[Value; N]) -> Gc<Instance<T>> {
        debug_assert!(shape.kind.is_instance() && shape.in_object() == 0 && shape.field_count() == N);
        let instance = Instance { object: Object::with_out_of_line(vm, values), payload: Payload::of::<T>(), data };
        vm.allocate_shaped(Space::Young, shape, 0, instance)
    }
}

impl<T> Instance<T> {
    #[inline(always)]
    pub fn object(&self) -> Gc<Object> {
        self.object.gc()
    }
}

impl<T> std::ops::Deref for Instance<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.data
    }
}

impl Value {
    /// This value as an object with the internal slots `T`.
    #[inline(always)]
    pub fn as_instance<T: 'static>(self) -> Option<Gc<Instance<T>>> {
        self.cast()
    }
}
