//! The hash table behind dictionary objects and sparse elements. It keeps insertion order, and lives in the heap,
//! so that a store into a huge one dirties a card and no more.

use super::{Attributes, ShapeId};
use crate::heap::{Bytes, Field, Gc, Header, Kind, Space, ValueArray, blank_header, heap_cell};
use crate::{PropertyKey, Value, Vm, trace_fields};
use std::cell::Cell;

/// The header's word is zero: read as an array of elements, a table is empty.
#[repr(C)]
pub struct Table {
    header: Header,
    /// Key, value and attributes of each entry. A removed entry's key is the hole.
    entries: Field<Gc<ValueArray>>,
    /// Open addressing; each bucket is zero, or an entry's number plus one. Small tables have none.
    buckets: Field<Option<Gc<Bytes>>>,
    used: Cell<u32>,
    live: Cell<u32>,
    pub(super) identity_hash: Cell<u32>,
    /// Some entry has had attributes other than the default ones.
    pub(super) irregular: Cell<bool>,
    pub(super) had_enumerable: Cell<bool>,
    /// Its object is ordinary and of no special kind, which saves a look at the shape.
    pub(super) is_of_plain_object: Cell<bool>,
    /// The megamorphic cache may have guests that rely on this prototype's lacking some key.
    pub(crate) has_cached_miss: Cell<bool>,
    /// The shape under which it may have guests for this dictionary's own keys.
    pub(crate) cached_as: Cell<ShapeId>,
    /// One bit, chosen by its hash, for each key that has had a property. Most searches of a prototype end here.
    filter: Cell<u64>,
}
heap_cell!(Table);
trace_fields!(Table { entries, buckets } untraced {
    header, used, live, identity_hash, irregular, had_enumerable, is_of_plain_object, has_cached_miss, cached_as, filter
});

/// A position in a table, good until the next insertion.
#[derive(Clone, Copy)]
pub struct Entry(usize);

const ENTRY_WORDS: usize = 3;
const MAX_UNHASHED: usize = 8;

#[inline(always)]
fn filter_bit(key: PropertyKey) -> u64 {
    1 << (key.word().bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
}

impl Table {
    pub fn new(vm: &Vm, capacity: usize) -> Gc<Table> {
        let table = Table {
            header: blank_header(),
            entries: Field::new(vm.empty_array()),
            buckets: Field::default(),
            used: Cell::new(0),
            live: Cell::new(0),
            identity_hash: Cell::new(0),
            irregular: Cell::new(false),
            had_enumerable: Cell::new(false),
            is_of_plain_object: Cell::new(false),
            has_cached_miss: Cell::new(false),
            cached_as: Cell::new(ShapeId::NONE),
            filter: Cell::new(0),
        };
        let table = vm.allocate(Space::Young, Kind::Table, 0, 0, table);
        table.rebuild(vm, capacity);
        table
    }

    pub fn count(&self) -> usize {
        self.live.get() as usize
    }

    /// False only if there is no such property. There may still be an entry that says so.
    #[inline(always)]
    pub fn may_have(&self, key: PropertyKey) -> bool {
        self.filter.get() & filter_bit(key) != 0
    }

    #[inline(always)]
    pub fn find(&self, key: PropertyKey) -> Option<Entry> {
        let words = self.entries.get().values();
        let Some(buckets) = self.buckets.get() else {
            return (0..self.used.get() as usize).map(|n| Entry(n * ENTRY_WORDS)).find(|at| words[at.0] == key.word());
        };
        let buckets = buckets.words();
        let mut bucket = key.hash();
        loop {
            let at = (buckets[bucket & (buckets.len() - 1)].get() as usize).checked_sub(1)? * ENTRY_WORDS;
            if words[at] == key.word() {
                return Some(Entry(at));
            }
            bucket += 1;
        }
    }

    /// The entries, oldest first.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let all = (0..self.used.get() as usize).map(|n| Entry(n * ENTRY_WORDS));
        all.filter(|entry| !self.entries.get().get(entry.0).is_hole())
    }

    #[inline(always)]
    pub fn key(&self, entry: Entry) -> PropertyKey {
        PropertyKey::from_word(self.entries.get().get(entry.0))
    }

    #[inline(always)]
    pub fn value(&self, entry: Entry) -> Value {
        self.entries.get().get(entry.0 + 1)
    }

    #[inline(always)]
    pub fn attributes(&self, entry: Entry) -> Attributes {
        Attributes::from_bits_retain(self.entries.get().get(entry.0 + 2).bits() as u8)
    }

    #[inline]
    pub fn update(&self, entry: Entry, value: Value, attributes: Attributes) {
        self.entries.get().set(entry.0 + 1, value);
        self.entries.get().set(entry.0 + 2, Value::int(attributes.bits().into()));
        self.irregular.set(self.irregular.get() || attributes != Attributes::DEFAULT);
        self.had_enumerable.set(self.had_enumerable.get() || attributes.contains(Attributes::ENUMERABLE));
    }

    /// Adds a key that the table does not have.
    pub fn insert(&self, vm: &Vm, key: PropertyKey, value: Value, attributes: Attributes) -> Entry {
        if self.used.get() as usize * ENTRY_WORDS == self.entries.get().len() {
            self.rebuild(vm, self.count() * 2);
        }
        let entry = self.append(key);
        self.update(entry, value, attributes);
        if !attributes.contains(Attributes::ABSENT) {
            self.filter.set(self.filter.get() | filter_bit(key));
            self.evict_guest(vm, key);
            self.evict_cached_misses(vm);
        }
        entry
    }

    /// Tells the megamorphic cache that `key` has been added, or has left its cell.
    #[inline]
    pub(super) fn evict_guest(&self, vm: &Vm, key: PropertyKey) {
        if self.cached_as.get() != ShapeId::NONE {
            vm.megamorphic.evict_guest(self.cached_as.get(), key);
        }
    }

    /// Tells it that a search which passes this prototype may now find something.
    #[inline]
    pub(super) fn evict_cached_misses(&self, vm: &Vm) {
        if self.has_cached_miss.take() {
            vm.megamorphic.evict_guests();
        }
    }

    #[inline]
    fn append(&self, key: PropertyKey) -> Entry {
        let entry = Entry(self.used.get() as usize * ENTRY_WORDS);
        self.used.set(self.used.get() + 1);
        self.live.set(self.live.get() + 1);
        self.entries.get().set(entry.0, key.word());
        if let Some(buckets) = self.buckets.get().map(|buckets| buckets.words()) {
            let mut probes = (key.hash()..).map(|bucket| &buckets[bucket & (buckets.len() - 1)]);
            probes.find(|bucket| bucket.get() == 0).expect("half the buckets are empty").set(self.used.get());
        }
        entry
    }

    pub fn remove(&self, entry: Entry) {
        self.entries.get().set(entry.0, Value::HOLE);
        self.entries.get().set(entry.0 + 1, Value::HOLE);
        self.live.set(self.live.get() - 1);
    }

    fn rebuild(&self, vm: &Vm, capacity: usize) {
        let capacity = capacity.max(4).next_power_of_two();
        let entries = ValueArray::new(vm, capacity * ENTRY_WORDS, Value::HOLE);
        let buckets = (capacity > MAX_UNHASHED).then(|| Bytes::zeroed_words(vm, capacity * 2));
        let old = &self.entries.get().fields()[..self.used.replace(0) as usize * ENTRY_WORDS];
        self.live.set(0);
        self.entries.set(self, entries);
        self.buckets.set(self, buckets);
        for [key, value, attributes] in old.as_chunks::<ENTRY_WORDS>().0.iter().filter(|[key, ..]| !key.get().is_hole())
        {
            let entry = self.append(PropertyKey::from_word(key.get()));
            entries.set(entry.0 + 1, value.get());
            entries.set(entry.0 + 2, attributes.get());
        }
    }
}
