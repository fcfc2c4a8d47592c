//! The arrays on which the fast paths work, and their block operations.

use std::ops::Range;
use upshift_vm::{ElementsKind, Gc, JsArray, Object, Protector, ShapeFlags, Value, ValueArray, Vm};

/// An array whose elements can be read as plain memory, and through whose holes nothing shows. That stays true only
/// until the program runs again.
#[derive(Clone, Copy)]
pub(super) struct Readable {
    pub array: Gc<JsArray>,
}

/// One whose elements can be written, added and deleted in that way too.
#[derive(Clone, Copy)]
pub(super) struct Dense {
    pub array: Gc<JsArray>,
}

/// `value` as an array that inherits no elements, and is no prototype: an element that is added to one may have to fire
/// a protector.
#[inline(always)]
pub(super) fn self_contained(vm: &Vm, value: Value) -> Option<Gc<JsArray>> {
    let array = value.as_array()?;
    let initial = value.as_plain_array(vm).is_some() && vm.holds(Protector::NoInheritedElements);
    let plain = || !array.object().shape(vm).has(ShapeFlags::PROTOTYPE) && array.object().inherits_no_elements(vm);
    (initial || plain()).then_some(array)
}

impl Readable {
    #[inline(always)]
    pub fn of(vm: &Vm, value: Value) -> Option<Readable> {
        let array = value.as_array()?;
        // With no holes, prototypes do not matter.
        let is_packed = !array.elements_kind().intersects(ElementsKind::HOLEY | ElementsKind::INDIRECT);
        (is_packed || array.values().and(self_contained(vm, value)).is_some()).then_some(Readable { array })
    }

    /// For a method that read `length` before it converted its arguments.
    #[inline]
    pub fn with_length(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Readable> {
        Readable::of(vm, object.into()).filter(|readable| readable.len() as u64 == length)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.array.length() as usize
    }

    #[inline]
    pub fn kind(self) -> ElementsKind {
        self.array.elements_kind().of_contents()
    }

    /// The elements, holes included.
    #[inline]
    pub fn values<'a>(self) -> &'a [Value] {
        self.array.values().expect("the array is not sparse")
    }

    /// A new array of the elements in `range`.
    #[inline]
    pub fn slice(self, vm: &Vm, range: Range<usize>) -> Dense {
        if range.is_empty() {
            return Dense { array: JsArray::new(vm) };
        }
        Dense { array: JsArray::with_capacity(vm, &self.values()[range.clone()], range.len(), self.kind()) }
    }

    /// A new array of all the elements, with `undefined` for the holes.
    pub fn filled_copy(self, vm: &Vm) -> Dense {
        let copy = self.slice(vm, 0..self.len());
        if copy.array.packed().is_none() {
            copy.array.widen(ElementsKind::VALUES);
            let holes = copy.store().fields().iter().filter(|field| field.get().is_hole());
            holes.for_each(|field| field.init(Value::UNDEFINED));
        }
        copy
    }
}

impl Dense {
    /// A queue or a shared array becomes dense for it, so no leaf may ask.
    #[inline(always)]
    pub fn of(vm: &Vm, value: Value) -> Option<Dense> {
        let array = self_contained(vm, value)?;
        array.settle(vm);
        array.object().dense_elements().map(|_| Dense { array })
    }

    #[inline(always)]
    pub fn with_length(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Dense> {
        Dense::of(vm, object.into()).filter(|dense| dense.len() as u64 == length)
    }

    /// An empty array with room for `capacity` elements of `kind`.
    pub fn with_capacity(vm: &Vm, capacity: usize, kind: ElementsKind) -> Dense {
        Dense { array: JsArray::with_capacity(vm, &[], capacity, kind) }
    }

    #[inline]
    pub fn readable(self) -> Readable {
        Readable { array: self.array }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.readable().len()
    }

    #[inline]
    fn store(self) -> Gc<ValueArray> {
        self.array.object().dense_elements().expect("the array is dense")
    }

    /// Copies the words in `source`, which may lie past the length, to `target` and on.
    #[inline]
    pub fn copy_within(self, source: Range<usize>, target: usize) {
        self.store().copy_within(source, target);
    }

    /// Replaces the elements in `range` with `items`, among which is no hole.
    #[inline]
    pub fn splice(self, vm: &Vm, range: Range<usize>, items: &[Value]) {
        let old_length = self.len();
        let end = range.start + items.len();
        let length = old_length - range.len() + items.len();
        // The last item may change the form in which the first is stored.
        items.iter().for_each(|&item| _ = self.array.admit(item));
        let store = self.array.reserve(vm, length);
        if end != range.end {
            store.copy_within(range.end..old_length, end);
        }
        (range.start..).zip(items).for_each(|(index, &item)| store.set(index, self.array.admit(item)));
        if length < old_length {
            self.array.resize(vm, length as u32);
        } else {
            self.array.set_dense_length(length);
        }
    }

    pub fn fill(self, range: Range<usize>, value: Value) {
        if range.len() == self.len() {
            self.array.fill(value);
        } else {
            self.store().fill(range, self.array.admit(value));
        }
    }

    pub fn reverse(self) {
        self.store().reverse(0..self.len());
    }
}
