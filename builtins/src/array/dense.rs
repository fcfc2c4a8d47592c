//! The arrays on which the fast paths work, and their block operations.

use std::ops::Range;
use upshift_vm::{CommonShape, ElementsKind, Gc, JsArray, Object, Protector, ShapeFlags, Space, Value, ValueArray, Vm};

/// An array whose elements can be read, written, added and deleted as plain memory: it is dense, and nothing shows
/// through its holes. That stays true only until the program runs again.
#[derive(Clone, Copy)]
pub(super) struct Dense {
    pub array: Gc<JsArray>,
}

impl Dense {
    #[inline(always)]
    pub fn of(vm: &Vm, value: Value) -> Option<Dense> {
        let array = value.as_array().filter(|array| !array.elements_kind().contains(ElementsKind::SPARSE))?;
        let initial = value.as_initial_array(vm).is_some() && vm.holds(Protector::NoInheritedElements);
        // An element that is added to a prototype may have to fire a protector.
        let plain = || !array.object().shape(vm).has(ShapeFlags::PROTOTYPE) && array.object().inherits_no_elements(vm);
        (initial || plain()).then_some(Dense { array })
    }

    /// For a method that read `length` before it converted its arguments.
    #[inline]
    pub fn with_length(vm: &Vm, object: Gc<Object>, length: u64) -> Option<Dense> {
        Dense::of(vm, object.into()).filter(|dense| dense.len() as u64 == length)
    }

    /// An empty array with room for `capacity` elements of `kind`.
    pub fn with_capacity(vm: &Vm, capacity: usize, kind: ElementsKind) -> Dense {
        let store = if capacity == 0 { vm.empty_array() } else { ValueArray::new(vm, capacity, Value::HOLE) };
        Dense { array: JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), store, 0, kind) }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.array.length() as usize
    }

    #[inline]
    pub fn kind(self) -> ElementsKind {
        self.array.elements_kind()
    }

    #[inline]
    fn store(self) -> Gc<ValueArray> {
        self.array.object().dense_elements().expect("the array is dense")
    }

    /// The elements, holes included.
    #[inline]
    pub fn values<'a>(self) -> &'a [Value] {
        &self.store().values()[..self.len()]
    }

    /// A new array of the elements in `range`.
    #[inline]
    pub fn slice(self, vm: &Vm, range: Range<usize>) -> Dense {
        if range.is_empty() {
            return Dense { array: JsArray::new(vm) };
        }
        let store = ValueArray::new_in(vm, Space::Young, &self.values()[range.clone()], range.len(), Value::HOLE);
        Dense { array: JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), store, range.len(), self.kind()) }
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

    /// Adds the elements of `other`, for which there is room and whose kind is covered.
    pub fn append(self, other: Dense) {
        let start = self.len();
        let source = &other.store().fields()[..other.len()];
        if self.kind().is_double() && !other.kind().is_double() {
            let targets = self.store().fields()[start..].iter().zip(source);
            targets.for_each(|(to, from)| to.init(from.get().as_number().map_or(Value::HOLE, Value::computed_double)));
        } else {
            self.store().copy_in(start, source);
        }
        self.array.set_dense_length(start + source.len());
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
