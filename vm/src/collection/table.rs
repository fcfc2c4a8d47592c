//! The hash table of Map and Set, which keeps the order of insertion.
//!
//! Entries are appended to an array, and a deleted one leaves a hole there. An [`Index`] finds them.
//!
//! When the array is full, the entries move to a new one without the holes. The old array stays as it was and points
//! to the new, so that a [`Cursor`](super::Cursor) can work out where it now is, and the table need not know its cursors.

use super::index::{Found, Index};
use super::key::Key;
use super::{Collection, Yields, pair};
use crate::{
    Bytes, CommonShape, ElementsKind, Field, Gc, HeapCell, Instance, JsArray, JsResult, Layout, Object, Shape, Trace,
    Tracer, Value, ValueArray, Vm,
};
use std::cell::Cell;
use std::mem::offset_of;

const MIN_CAPACITY: usize = 4;
/// Up to this many entries are searched for an object one by one, which reads neither the index nor the object.
const MAX_SCANNED: usize = 8;
const MAX_CAPACITY: usize = 1 << 26;
/// The word of the entries' array that points to its successor. The entries follow it.
pub(super) const SUCCESSOR: usize = 0;

/// Each entry has `WIDTH` words: a key, and in a map its value.
#[repr(C)]
pub struct OrderedTable<const WIDTH: usize> {
    pub(super) entries: Field<Gc<ValueArray>>,
    index: Field<Option<Gc<Bytes>>>,
    /// Entries, deleted ones included.
    pub(super) used: Cell<u32>,
    live: Cell<u32>,
    /// No entry before this one is live. It keeps a map that is used as a queue quick.
    pub(super) first: Cell<u32>,
}

/// \[\[MapData]]
pub type MapTable = OrderedTable<2>;
/// \[\[SetData]]
pub type SetTable = OrderedTable<1>;

impl<const WIDTH: usize> Trace for OrderedTable<WIDTH> {
    fn trace(&self, tracer: &mut Tracer) {
        self.entries.trace(tracer);
        self.index.trace(tracer);
    }
}

impl<const WIDTH: usize> OrderedTable<WIDTH> {
    pub const COLLECTION: Collection = Collection::of_width(WIDTH);
    // These are the same for both widths.
    pub const ENTRIES_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, entries);
    pub const USED_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, used);
    pub const SIZE_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, live);
    pub const FIRST_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, first);

    /// An empty Map or Set of the current realm.
    #[inline]
    pub fn create(vm: &Vm) -> Gc<Instance<Self>> {
        Self::with_shape(vm, vm.common_shape(Self::COLLECTION.shape()))
    }

    pub fn with_prototype(vm: &Vm, prototype: Gc<Object>) -> Gc<Instance<Self>> {
        Self::with_shape(vm, Shape::root(vm, Some(prototype), Layout::of(Self::COLLECTION.kind())))
    }

    #[inline]
    fn with_shape(vm: &Vm, shape: Gc<Shape>) -> Gc<Instance<Self>> {
        let (index, used, live, first) = Default::default();
        Instance::with_shape(
            vm,
            shape,
            OrderedTable { entries: Field::new(vm.empty_array()), index, used, live, first },
        )
    }

    /// Like [`Value::as_instance`], in one comparison.
    #[inline(always)]
    pub fn of(value: Value) -> Option<Gc<Instance<Self>>> {
        let cell = value.as_cell().filter(|_| value.kind() == Some(Self::COLLECTION.kind()))?;
        // SAFETY: only `with_shape` makes cells of this kind.
        Some(unsafe { Gc::from_cell(cell) })
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.live.get() as usize
    }

    /// Whether it has never had room for an entry.
    pub fn is_unused(&self) -> bool {
        self.index.get().is_none()
    }

    /// Where an entry's key lies in the array.
    #[inline(always)]
    pub const fn key_word(entry: usize) -> usize {
        1 + entry * WIDTH
    }

    /// In a set, that is the key too.
    #[inline(always)]
    pub const fn value_word(entry: usize) -> usize {
        (entry + 1) * WIDTH
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.entries.get().len().saturating_sub(1) / WIDTH
    }

    /// A word of an entry below `used`.
    #[inline(always)]
    fn word(&self, word: usize) -> Value {
        debug_assert!(word < Self::key_word(self.used.get() as usize));
        // SAFETY: the array has room for all the entries that are used, and the index names no other.
        unsafe { *self.entries.get().values().get_unchecked(word) }
    }

    /// Gives what [`Index::find`] does.
    #[inline(always)]
    fn find(&self, vm: &Vm, key: Key) -> Result<Found, u32> {
        let index = Index::of(self.index.get().ok_or(key.hash)?);
        index.find(key.hash, |entry| key.matches(vm, self.word(Self::key_word(entry))))
    }

    /// The value of `key`, which in a set is the key. The usual cases call nothing, and so save no registers.
    #[inline(always)]
    pub fn get(&self, vm: &Vm, key: Value) -> Option<Value> {
        let used = self.used.get() as usize;
        if let Some(hash) = key.as_string().and_then(|string| string.known_hash()) {
            return self.get_by_hash(vm, key, hash);
        }
        match key.as_object() {
            Some(_) if used <= MAX_SCANNED => {
                let entry = (0..used).find(|&entry| self.word(Self::key_word(entry)) == key)?;
                Some(self.word(Self::value_word(entry)))
            }
            Some(_) => self.get_by_hash(vm, key, Key::new(vm, key, false)?.hash),
            None if key.is_int() => self.get_by_hash(vm, key, Key::new(vm, key, false)?.hash),
            None => self.get_any(vm, key),
        }
    }

    /// The first entry that may have the hash is nearly always the one, and its key is often the very same cell.
    #[inline(always)]
    fn get_by_hash(&self, vm: &Vm, key: Value, hash: u32) -> Option<Value> {
        let entry = Index::of(self.index.get()?).find(hash, |_| true).ok()?.entry;
        if self.word(Self::key_word(entry)) != key {
            return self.get_any(vm, key);
        }
        Some(self.word(Self::value_word(entry)))
    }

    #[inline(never)]
    fn get_any(&self, vm: &Vm, key: Value) -> Option<Value> {
        let found = self.find(vm, Key::new(vm, key, false)?).ok()?;
        Some(self.word(Self::value_word(found.entry)))
    }

    #[inline(always)]
    pub fn has(&self, vm: &Vm, key: Value) -> bool {
        self.get(vm, key).is_some()
    }

    /// Adds `key` if it is missing. A set ignores `value`.
    #[inline(always)]
    pub fn set(table: &Instance<Self>, vm: &Vm, key: Value, value: Value) -> JsResult<()> {
        let key = Key::new(vm, key, true).expect("the hash was assigned");
        let entry = match table.find(vm, key) {
            Ok(found) => found.entry,
            Err(mut position) => {
                if table.used.get() as usize == table.capacity() {
                    Self::make_room(table, vm)?;
                    position = key.hash;
                }
                let entry = table.used.replace(table.used.get() + 1) as usize;
                table.live.update(|live| live + 1);
                Index::of(table.index.get().expect("there is room")).add(position, key.hash, entry);
                table.entries.get().set(Self::key_word(entry), key.value);
                entry
            }
        };
        if WIDTH > 1 {
            table.entries.get().set(Self::value_word(entry), value);
        }
        Ok(())
    }

    /// Like `set`, unless the table is so large that it might throw.
    #[inline(always)]
    pub fn try_set(table: &Instance<Self>, vm: &Vm, key: Value, value: Value) -> bool {
        table.size() < MAX_CAPACITY / 2 && Self::set(table, vm, key, value).is_ok()
    }

    #[inline(never)]
    fn make_room(table: &Instance<Self>, vm: &Vm) -> JsResult<()> {
        let capacity = (table.size() + table.size() / 2 + 1).next_power_of_two().max(MIN_CAPACITY);
        if capacity > MAX_CAPACITY {
            return Err(vm.range_error(format_args!("{:?} maximum size exceeded", Self::COLLECTION)));
        }
        Self::rebuild(table, vm, capacity);
        Ok(())
    }

    /// Prepares for up to `count` keys. Many may be the same, so a long list is not taken at its word.
    pub fn expect_keys(table: &Instance<Self>, vm: &Vm, count: usize) {
        const MAX_EXPECTED: usize = 256;
        if count.min(MAX_EXPECTED) > table.capacity() {
            Self::rebuild(table, vm, count.clamp(MIN_CAPACITY, MAX_EXPECTED).next_power_of_two());
        }
    }

    #[inline]
    pub fn delete(table: &Instance<Self>, vm: &Vm, key: Value) -> bool {
        let Some(found) = Key::new(vm, key, false).and_then(|key| table.find(vm, key).ok()) else { return false };
        Index::of(table.index.get().expect("there is an entry")).remove(found.position);
        let words = &table.entries.get().fields()[Self::key_word(found.entry)..][..WIDTH];
        words.iter().for_each(|word| word.init(Value::HOLE));
        table.live.update(|live| live - 1);
        if found.entry == table.first.get() as usize {
            table.first.set(table.next_live(found.entry as u32 + 1));
        }
        if table.capacity() > (8 * table.size()).max(8 * MIN_CAPACITY) {
            Self::rebuild(table, vm, table.capacity() / 4);
        }
        true
    }

    /// The first entry from `start` on that was not deleted, or else `used`.
    #[inline]
    pub(super) fn next_live(&self, start: u32) -> u32 {
        let is_live = |&entry: &u32| !self.word(Self::key_word(entry as usize)).is_hole();
        (start..self.used.get()).find(is_live).unwrap_or(self.used.get())
    }

    /// A new array of all that an iterator would give.
    pub fn list(&self, vm: &Vm, yields: Yields) -> Gc<JsArray> {
        if self.size() == 0 {
            return JsArray::new(vm);
        }
        let words = &self.entries.get().values()[1..Self::key_word(self.used.get() as usize)];
        if WIDTH == 1 && self.used == self.live && yields != Yields::Entries {
            return JsArray::from_values(vm, words);
        }
        let elements = ValueArray::new(vm, self.size(), Value::HOLE);
        let live = words.as_chunks::<WIDTH>().0.iter().filter(|entry| !entry[0].is_hole());
        if yields == Yields::Entries {
            live.enumerate().for_each(|(index, entry)| elements.set(index, pair(vm, entry[0], entry[WIDTH - 1])));
        } else {
            let word = if yields == Yields::Keys { 0 } else { WIDTH - 1 };
            // The array is fresh, so it needs no barrier.
            elements.fields().iter().zip(live).for_each(|(element, entry)| element.init(entry[word]));
        }
        let array =
            JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), elements, self.size(), ElementsKind::INT32);
        array.widen(ElementsKind::of_all(elements.values()));
        array
    }

    pub fn clear(table: &Instance<Self>, vm: &Vm) {
        if table.size() > 0 {
            table.entries.get().fill(0..Self::key_word(table.used.take() as usize), Value::HOLE);
            Self::rebuild(table, vm, MIN_CAPACITY);
        }
    }

    fn rebuild(table: &Instance<Self>, vm: &Vm, capacity: usize) {
        let old = table.entries.get();
        Self::copy(table, vm, table, capacity);
        if !old.is_empty() {
            old.set(SUCCESSOR, table.entries.get().into());
        }
    }

    /// Gives an unused table the entries of `source`.
    pub fn copy_from(table: &Instance<Self>, vm: &Vm, source: &Instance<Self>) {
        match source.index.get() {
            None => {}
            Some(index) if source.used == source.live => {
                let index = index.copy(vm);
                let entries = ValueArray::from_slice(vm, source.entries.get().values());
                Self::install(table, entries, index, source.size());
            }
            Some(_) => Self::copy(table, vm, source, source.size().next_power_of_two().max(MIN_CAPACITY)),
        }
    }

    fn copy(table: &Instance<Self>, vm: &Vm, source: &Instance<Self>, capacity: usize) {
        let bytes = Index::allocate(vm, capacity);
        let entries = ValueArray::new(vm, Self::key_word(capacity), Value::HOLE);
        let index = Index::of(bytes);
        let mut count = 0;
        if let Some(old) = source.index.get().map(Index::of) {
            let (old_entries, _) =
                source.entries.get().values()[1..Self::key_word(source.used.get() as usize)].as_chunks::<WIDTH>();
            let (targets, _) = entries.fields()[1..].as_chunks::<WIDTH>();
            for (entry, words) in old_entries.iter().enumerate().filter(|(_, words)| !words[0].is_hole()) {
                // The array is fresh, so it needs no barrier.
                targets[count].iter().zip(words).for_each(|(to, &word)| to.init(word));
                let hash = old.hash_of(entry).get();
                index.add(hash, hash, count);
                count += 1;
            }
        }
        Self::install(table, entries, bytes, count);
    }

    fn install(table: &Instance<Self>, entries: Gc<ValueArray>, index: Gc<Bytes>, count: usize) {
        table.entries.init(entries);
        table.index.init(Some(index));
        table.remember();
        table.used.set(count as u32);
        table.live.set(count as u32);
        table.first.set(0);
    }
}
