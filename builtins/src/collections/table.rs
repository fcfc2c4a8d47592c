//! The hash table of Map and Set, which keeps the order of insertion.
//!
//! Entries are appended to an array, and a deleted one leaves a hole there. An index with open addressing finds
//! them. Each of its slots has an entry's number, plus one, in the bits that choose a slot, and the rest of the
//! entry's hash above them; so a probe seldom reads an entry in vain.
//!
//! When the array is full, the entries move to a new one without the holes. The old array stays as it was and points
//! to the new, so that a [`Cursor`] can work out where it now is, and the table need not know its cursors.

use super::{identity_hash, mix};
use std::cell::Cell;
use upshift_vm::{Bytes, Field, Gc, HeapCell, Instance, JsResult, Trace, Tracer, Value, ValueArray, Vm};

const MIN_CAPACITY: usize = 4;
/// Up to this many entries are searched for an object one by one, which reads neither the index nor the object.
const MAX_SCANNED: usize = 8;
const MAX_CAPACITY: usize = 1 << 26;
/// The word of the entries' array that points to its successor. The entries follow it.
const SUCCESSOR: usize = 0;

/// Each entry has `WIDTH` words: a key, and in a map its value.
pub struct OrderedTable<const WIDTH: usize> {
    entries: Field<Gc<ValueArray>>,
    /// Two slots for each entry that there is room for, and then the hash of each entry.
    index: Field<Option<Gc<Bytes>>>,
    /// Entries, deleted ones included.
    used: Cell<u32>,
    live: Cell<u32>,
    /// No entry before this one is live. It keeps a map that is used as a queue quick.
    first: Cell<u32>,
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

/// 24.5.1 CanonicalizeKeyedCollectionKey. Equal numbers then have equal bits.
#[inline(always)]
pub(super) fn canonical(key: Value) -> Value {
    match key.as_number() {
        Some(number) if !key.is_int() => Value::number(number + 0.0),
        _ => key,
    }
}

/// A canonical key, ready to be looked up.
#[derive(Clone, Copy)]
struct Key {
    value: Value,
    hash: u32,
    /// It is a string or a BigInt, which other cells may equal.
    has_contents: bool,
}

impl Key {
    #[inline(always)]
    fn new(vm: &Vm, key: Value, assign: bool) -> Option<Key> {
        let value = canonical(key);
        let contents = match (value.as_string(), value.as_bigint()) {
            (Some(string), _) => string.hash(vm).into(),
            (_, Some(bigint)) => hash_digits(vm, bigint.value()),
            _ => return Some(Key { value, hash: identity_hash(vm, value, assign)?, has_contents: false }),
        };
        Some(Key { value, hash: mix(vm, contents), has_contents: true })
    }
}

#[inline(always)]
fn same_contents(vm: &Vm, key: Value, other: Value) -> bool {
    match key.as_string().zip(other.as_string()) {
        Some((key, other)) => key.equals(vm, other),
        None => key.strictly_equals(vm, other),
    }
}

#[inline(never)]
fn hash_digits(vm: &Vm, integer: &num_bigint::BigInt) -> u64 {
    integer.iter_u32_digits().fold(0, |hash, digit| mix(vm, hash << 32 | u64::from(digit)).into())
}

#[derive(Clone, Copy)]
struct Index<'a> {
    slots: &'a [Cell<u32>],
    hashes: &'a [Cell<u32>],
}

impl Index<'_> {
    #[inline(always)]
    fn of<'a>(bytes: Gc<Bytes>) -> Index<'a> {
        // The length is three times a power of two.
        let (slots, hashes) = bytes.words().split_at(1 << bytes.words().len().ilog2());
        Index { slots, hashes }
    }

    #[inline(always)]
    fn mask(self) -> u32 {
        self.slots.len() as u32 - 1
    }

    #[inline(always)]
    fn slot(&self, position: u32) -> &Cell<u32> {
        &self.slots[(position & self.mask()) as usize]
    }

    #[inline(always)]
    fn entry_in(self, slot: u32) -> usize {
        (slot & self.mask()) as usize - 1
    }

    #[inline(always)]
    fn add(self, hash: u32, entry: usize) {
        let mut position = hash;
        while self.slot(position).get() != 0 {
            position = position.wrapping_add(1);
        }
        self.slot(position).set(hash & !self.mask() | (entry as u32 + 1));
        self.hashes[entry].set(hash);
    }

    /// Empties a slot, and moves back those after it that would no longer be found.
    fn remove(self, mut gap: u32) {
        let mut position = gap.wrapping_add(1);
        while let slot @ 1.. = self.slot(position).get() {
            let home = self.hashes[self.entry_in(slot)].get();
            if position.wrapping_sub(home) & self.mask() >= position.wrapping_sub(gap) & self.mask() {
                self.slot(gap).set(slot);
                gap = position;
            }
            position = position.wrapping_add(1);
        }
        self.slot(gap).set(0);
    }
}

/// Where a search found its key.
#[derive(Clone, Copy)]
struct Found {
    position: u32,
    entry: usize,
}

impl<const WIDTH: usize> OrderedTable<WIDTH> {
    pub fn new(vm: &Vm) -> Self {
        let (index, used, live, first) = Default::default();
        OrderedTable { entries: Field::new(vm.empty_array()), index, used, live, first }
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.live.get() as usize
    }

    #[inline(always)]
    fn key_word(entry: usize) -> usize {
        1 + entry * WIDTH
    }

    #[inline(always)]
    fn value_word(entry: usize) -> usize {
        (entry + 1) * WIDTH
    }

    #[inline(always)]
    fn capacity(&self) -> usize {
        self.entries.get().len().saturating_sub(1) / WIDTH
    }

    #[inline(always)]
    fn find(&self, vm: &Vm, key: Key) -> Option<Found> {
        let index = Index::of(self.index.get()?);
        let entries = self.entries.get();
        let mut position = key.hash;
        while let slot @ 1.. = index.slot(position).get() {
            if slot ^ key.hash <= index.mask() {
                let entry = index.entry_in(slot);
                let other = entries.get(Self::key_word(entry));
                if other == key.value || key.has_contents && same_contents(vm, key.value, other) {
                    return Some(Found { position, entry });
                }
            }
            position = position.wrapping_add(1);
        }
        None
    }

    #[inline(always)]
    fn entry_of(&self, vm: &Vm, key: Value) -> Option<usize> {
        let used = self.used.get() as usize;
        if used <= MAX_SCANNED && key.is_object() {
            let entries = self.entries.get();
            return (0..used).find(|&entry| entries.get(Self::key_word(entry)) == key);
        }
        self.find(vm, Key::new(vm, key, false)?).map(|found| found.entry)
    }

    /// The value of `key`, which in a set is the key.
    #[inline]
    pub fn get(&self, vm: &Vm, key: Value) -> Option<Value> {
        let entry = self.entry_of(vm, key)?;
        Some(self.entries.get().get(Self::value_word(entry)))
    }

    #[inline]
    pub fn has(&self, vm: &Vm, key: Value) -> bool {
        self.entry_of(vm, key).is_some()
    }

    /// Adds `key` if it is missing. A set ignores `value`.
    #[inline]
    pub fn set(table: &Instance<Self>, vm: &Vm, key: Value, value: Value) -> JsResult<()> {
        let key = Key::new(vm, key, true).expect("the hash was assigned");
        let entry = match table.find(vm, key) {
            Some(found) => found.entry,
            None => {
                if table.used.get() as usize == table.capacity() {
                    Self::make_room(table, vm)?;
                }
                let entry = table.used.replace(table.used.get() + 1) as usize;
                table.live.update(|live| live + 1);
                Index::of(table.index.get().expect("there is room")).add(key.hash, entry);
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
    #[inline]
    pub fn try_set(table: &Instance<Self>, vm: &Vm, key: Value, value: Value) -> bool {
        table.size() < MAX_CAPACITY / 2 && Self::set(table, vm, key, value).is_ok()
    }

    #[inline(never)]
    fn make_room(table: &Instance<Self>, vm: &Vm) -> JsResult<()> {
        let capacity = (table.size() + table.size() / 2 + 1).next_power_of_two().max(MIN_CAPACITY);
        if capacity > MAX_CAPACITY {
            return Err(vm.range_error(format_args!("{} maximum size exceeded", ["Set", "Map"][WIDTH - 1])));
        }
        Self::rebuild(table, vm, capacity);
        Ok(())
    }

    pub fn delete(table: &Instance<Self>, vm: &Vm, key: Value) -> bool {
        let Some(found) = Key::new(vm, key, false).and_then(|key| table.find(vm, key)) else { return false };
        Index::of(table.index.get().expect("there is an entry")).remove(found.position);
        let words = &table.entries.get().fields()[Self::key_word(found.entry)..][..WIDTH];
        words.iter().for_each(|word| word.init(Value::HOLE));
        table.live.update(|live| live - 1);
        if table.capacity() > (8 * table.size()).max(8 * MIN_CAPACITY) {
            Self::rebuild(table, vm, table.capacity() / 4);
        }
        true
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

    /// Gives an empty table the entries of `source`.
    pub fn copy_from(table: &Instance<Self>, vm: &Vm, source: &Instance<Self>) {
        Self::copy(table, vm, source, source.size().next_power_of_two().max(MIN_CAPACITY));
    }

    fn copy(table: &Instance<Self>, vm: &Vm, source: &Instance<Self>, capacity: usize) {
        let bytes = Bytes::zeroed_words(vm, 3 * capacity);
        let entries = ValueArray::new(vm, Self::key_word(capacity), Value::HOLE);
        let index = Index::of(bytes);
        let mut count = 0;
        if let Some(old) = source.index.get().map(Index::of) {
            let words = &source.entries.get().values()[1..Self::key_word(source.used.get() as usize)];
            for (words, hash) in words.chunks_exact(WIDTH).zip(old.hashes).filter(|(words, _)| !words[0].is_hole()) {
                // The array is fresh, so it needs no barrier.
                entries.fields()[Self::key_word(count)..].iter().zip(words).for_each(|(to, &word)| to.init(word));
                index.add(hash.get(), count);
                count += 1;
            }
        }
        table.entries.init(entries);
        table.index.init(Some(bytes));
        table.remember();
        table.used.set(count as u32);
        table.live.set(count as u32);
        table.first.set(0);
    }
}

/// A place among a table's entries, which stays right whatever happens to the table. It is a local variable.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub(super) entries: Gc<ValueArray>,
    /// The next entry to look at.
    pub(super) next: u32,
}

impl Cursor {
    pub fn new(vm: &Vm) -> Cursor {
        Cursor { entries: vm.empty_array(), next: 0 }
    }

    /// The next key and its value.
    #[inline]
    pub fn advance<const WIDTH: usize>(&mut self, table: &OrderedTable<WIDTH>) -> Option<(Value, Value)> {
        if self.entries != table.entries.get() {
            self.catch_up::<WIDTH>(table.entries.get());
        }
        let key_of = |entry: u32| self.entries.get(OrderedTable::<WIDTH>::key_word(entry as usize));
        let start = self.next.max(table.first.get());
        let entry = (start..table.used.get()).find(|&entry| !key_of(entry).is_hole())?;
        if start == table.first.get() {
            table.first.set(entry);
        }
        self.next = entry + 1;
        Some((key_of(entry), self.entries.get(OrderedTable::<WIDTH>::value_word(entry as usize))))
    }

    /// The value that `advance` last gave, if the table has not changed since.
    #[inline]
    pub(super) fn last_value<const WIDTH: usize>(self) -> Option<Value> {
        let word = OrderedTable::<WIDTH>::value_word(self.next.checked_sub(1)? as usize);
        self.entries.values().get(word)?.present()
    }

    fn catch_up<const WIDTH: usize>(&mut self, current: Gc<ValueArray>) {
        while self.next > 0 && self.entries != current {
            let passed = self.entries.values()[1..].iter().step_by(WIDTH).take(self.next as usize);
            self.next = passed.filter(|key| !key.is_hole()).count() as u32;
            self.entries = self.entries.get(SUCCESSOR).cast().expect("an array that was replaced has a successor");
        }
        self.entries = current;
    }
}
