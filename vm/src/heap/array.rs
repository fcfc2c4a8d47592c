//! Arrays in the heap: of values, of bytes, and a growable list for Rust code.

use super::{Field, Gc, Header, HeapCell, Kind, Space, Word, blank_header, heap_cell};
use crate::{Value, Vm};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

/// Holds elements, out-of-line properties, contexts and lists. Its length is the header's word.
#[repr(C)]
pub struct ValueArray {
    header: Header,
}
heap_cell!(ValueArray);

impl ValueArray {
    pub const LENGTH_OFFSET: usize = 0;
    pub const DATA_OFFSET: usize = size_of::<ValueArray>();

    #[inline(always)]
    pub fn new(vm: &Vm, length: usize, fill: Value) -> Gc<ValueArray> {
        ValueArray::new_in(vm, Space::Young, &[], length, fill)
    }

    #[inline]
    pub fn from_slice(vm: &Vm, values: &[Value]) -> Gc<ValueArray> {
        ValueArray::new_in(vm, Space::Young, values, values.len(), Value::HOLE)
    }

    /// An array of `length` that begins with `values` and goes on with `fill`.
    #[inline(always)]
    pub fn new_in(vm: &Vm, space: Space, values: &[Value], length: usize, fill: Value) -> Gc<ValueArray> {
        let word = u32::try_from(length).unwrap_or_else(|_| vm.host().out_of_memory(vm, super::Shortage::CellSize));
        // The smallest cell has one word, which an empty array fills too.
        let words = length.max(1);
        let array = vm.allocate(space, Kind::ValueArray, word, words * 8, ValueArray { header: blank_header() });
        // SAFETY: the cell is fresh, with room for `words` values.
        let data = unsafe { std::slice::from_raw_parts_mut(array.data().cast::<MaybeUninit<Value>>(), words) };
        let (head, tail) = data.split_at_mut(values.len());
        head.write_copy_of_slice(values);
        tail.fill(MaybeUninit::new(fill));
        array
    }

    #[inline(always)]
    fn data(&self) -> *mut Value {
        (self.gc().address() + ValueArray::DATA_OFFSET) as *mut Value
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.header.word.get() as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn fields<'a>(&self) -> &'a [Field] {
        // SAFETY: the values follow the header, and a slice on the stack pins the cell.
        unsafe { std::slice::from_raw_parts(self.data().cast(), self.len()) }
    }

    /// The values, for as long as nothing stores into the array.
    #[inline(always)]
    pub fn values<'a>(&self) -> &'a [Value] {
        // SAFETY: as for `fields`.
        unsafe { std::slice::from_raw_parts(self.data(), self.len()) }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Value {
        self.fields()[index].get()
    }

    #[inline(always)]
    pub fn set(&self, index: usize, value: Value) {
        self.fields()[index].set(self, value);
    }

    /// Copies `values`, which may lie in this array, to `start` and on.
    #[inline]
    pub fn copy_in(&self, start: usize, values: &[Field]) {
        let target = self.fields()[start..start + values.len()].as_ptr().cast::<u64>();
        // SAFETY: the range was checked, and fields allow mutation.
        unsafe {
            std::ptr::copy(values.as_ptr().cast(), target.cast_mut(), values.len());
            upshift_gc::write_barrier_range(self.gc().cell(), target, values.len());
        }
    }

    /// Like `copy_in`, for values that lie elsewhere.
    #[inline]
    pub fn copy_values_in(&self, start: usize, values: &[Value]) {
        self.rewrite(start..start + values.len(), true, |target| target.copy_from_slice(values));
    }

    /// Copies the values in `source` to `target` and on.
    #[inline]
    pub fn copy_within(&self, source: Range<usize>, target: usize) {
        self.copy_in(target, &self.fields()[source]);
    }

    pub fn fill(&self, range: Range<usize>, value: Value) {
        self.rewrite(range, value.is_cell(), |values| values.fill(value));
    }

    pub fn reverse(&self, range: Range<usize>) {
        self.rewrite(range, true, <[Value]>::reverse);
    }

    #[inline]
    fn rewrite(&self, range: Range<usize>, stores_cells: bool, change: impl FnOnce(&mut [Value])) {
        let start = self.fields()[range.clone()].as_ptr().cast::<Value>().cast_mut();
        // SAFETY: the range was checked, fields allow mutation, and the barrier follows the stores.
        unsafe {
            change(std::slice::from_raw_parts_mut(start, range.len()));
            if stores_cells {
                upshift_gc::write_barrier_range(self.gc().cell(), start.cast(), range.len());
            }
        }
    }
}

/// Memory in the heap that the collector does not read. Its length is the header's word.
#[repr(C)]
pub struct Bytes {
    header: Header,
}
heap_cell!(Bytes);

impl Bytes {
    /// Room for `count` 32-bit words, all zero.
    pub fn zeroed_words(vm: &Vm, count: usize) -> Gc<Bytes> {
        let length =
            u32::try_from(count * 4).unwrap_or_else(|_| vm.host().out_of_memory(vm, super::Shortage::CellSize));
        let bytes = vm.allocate(Space::YoungData, Kind::Bytes, length, count * 4, Bytes { header: blank_header() });
        // SAFETY: the cell is fresh, with room for the words.
        unsafe { ((bytes.address() + size_of::<Bytes>()) as *mut u32).write_bytes(0, count) };
        bytes
    }

    pub fn copy(&self, vm: &Vm) -> Gc<Bytes> {
        let length = self.header.word.get();
        let bytes =
            vm.allocate(Space::YoungData, Kind::Bytes, length, length as usize, Bytes { header: blank_header() });
        let words = self.words();
        // SAFETY: the cell is fresh, with room for the words, which allow mutation.
        unsafe { bytes.words().as_ptr().cast_mut().copy_from_nonoverlapping(words.as_ptr(), words.len()) };
        bytes
    }

    #[inline(always)]
    pub fn words<'a>(&self) -> &'a [std::cell::Cell<u32>] {
        let data = self.gc().address() + size_of::<Bytes>();
        // SAFETY: the words follow the header, and a slice on the stack pins the cell.
        unsafe { std::slice::from_raw_parts(data as *const _, self.header.word.get() as usize / 4) }
    }
}

/// A `Vec` whose items the collector sees, provided that the list itself is a local variable.
pub struct List<T: Word = Value> {
    array: Gc<ValueArray>,
    length: usize,
    items: PhantomData<T>,
}

impl<T: Word> List<T> {
    #[inline]
    pub fn new(vm: &Vm) -> List<T> {
        List { array: vm.empty_array(), length: 0, items: PhantomData }
    }

    pub fn with_capacity(vm: &Vm, capacity: usize) -> List<T> {
        List { array: ValueArray::new(vm, capacity, Value::HOLE), length: 0, items: PhantomData }
    }

    pub fn collect(vm: &Vm, items: impl IntoIterator<Item = T>) -> List<T> {
        let items = items.into_iter();
        let mut list = List::with_capacity(vm, items.size_hint().0);
        list.extend(vm, items);
        list
    }

    #[inline(always)]
    pub fn push(&mut self, vm: &Vm, item: T) {
        if self.length == self.array.len() {
            self.grow(vm);
        }
        self.length += 1;
        self.set(self.length - 1, item);
    }

    #[inline(never)]
    fn grow(&mut self, vm: &Vm) {
        let capacity = (self.length * 2).max(7);
        self.array = ValueArray::new_in(vm, Space::Young, self.array.values(), capacity, Value::HOLE);
    }

    pub fn extend(&mut self, vm: &Vm, items: impl IntoIterator<Item = T>) {
        items.into_iter().for_each(|item| self.push(vm, item));
    }

    #[inline]
    pub fn set(&mut self, index: usize, item: T) {
        let field = std::ptr::from_ref(&self.array.fields()[..self.length][index]);
        // SAFETY: every field has one layout, and the list reads its items back as `T`.
        unsafe { &*field.cast::<Field<T>>() }.set(&*self.array, item);
    }

    pub fn pop(&mut self) -> Option<T> {
        let last = self.last().copied()?;
        self.length -= 1;
        Some(last)
    }

    /// Holds the items until here.
    pub fn keep_alive(&self) {
        self.array.keep_alive();
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// Reorders the items with a function that does not allocate, such as a slice's `sort_by_key`.
    pub fn reorder(&mut self, reorder: impl FnOnce(&mut [T])) {
        // SAFETY: the list owns its array, and the barrier follows the stores.
        unsafe {
            reorder(std::slice::from_raw_parts_mut(self.array.data().cast(), self.length));
            upshift_gc::write_barrier_range(self.array.cell(), self.array.data().cast(), self.length);
        }
    }
}

impl<T: Word> std::ops::Deref for List<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `length` words were stored as `T`.
        unsafe { std::slice::from_raw_parts(self.array.data().cast(), self.length) }
    }
}
