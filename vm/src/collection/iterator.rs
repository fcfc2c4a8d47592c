//! Places among a table's entries: a cursor for Rust, and the slots of the iterators of Map and Set.

use super::table::SUCCESSOR;
use super::{OrderedTable, Yields, pair};
use crate::{Field, Gc, Instance, Trace, Tracer, Value, ValueArray, Vm};
use std::mem::offset_of;

/// A place that stays right whatever happens to the table. It is a local variable.
#[derive(Clone, Copy)]
pub struct Cursor {
    entries: Gc<ValueArray>,
    /// The next entry to look at.
    next: u32,
}

impl Cursor {
    pub fn new(vm: &Vm) -> Cursor {
        Cursor { entries: vm.empty_array(), next: 0 }
    }

    /// Moves to the next live entry, and says whether there is one.
    #[inline]
    fn seek<const WIDTH: usize>(&mut self, table: &OrderedTable<WIDTH>) -> bool {
        if self.entries != table.entries.get() {
            self.catch_up::<WIDTH>(table.entries.get());
        }
        self.next = table.next_live(self.next.max(table.first.get()));
        self.next < table.used.get()
    }

    /// The key and the value that `seek` has found.
    #[inline]
    fn take<const WIDTH: usize>(&mut self) -> (Value, Value) {
        let entry = self.next as usize;
        self.next += 1;
        (
            self.entries.get(OrderedTable::<WIDTH>::key_word(entry)),
            self.entries.get(OrderedTable::<WIDTH>::value_word(entry)),
        )
    }

    /// The next key and its value.
    #[inline]
    pub fn advance<const WIDTH: usize>(&mut self, table: &OrderedTable<WIDTH>) -> Option<(Value, Value)> {
        self.seek(table).then(|| self.take::<WIDTH>())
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

/// Native code makes and steps one in line, so each slot is a value.
#[repr(C)]
pub struct TableIterator<const WIDTH: usize> {
    /// `undefined`, once the iterator is done.
    table: Field,
    /// The parts of a [`Cursor`].
    entries: Field<Gc<ValueArray>>,
    next: Field,
    /// The number of a [`Yields`].
    yields: Field,
}

impl<const WIDTH: usize> Trace for TableIterator<WIDTH> {
    fn trace(&self, tracer: &mut Tracer) {
        self.table.trace(tracer);
        self.entries.trace(tracer);
    }
}

impl<const WIDTH: usize> TableIterator<WIDTH> {
    // These are the same for both widths.
    pub const TABLE_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, table);
    pub const ENTRIES_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, entries);
    pub const NEXT_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, next);
    pub const YIELDS_OFFSET: usize = Instance::<Self>::DATA_OFFSET + offset_of!(Self, yields);

    /// 24.1.5.1 CreateMapIterator, and 24.2.6.1 CreateSetIterator
    #[inline]
    pub fn create(vm: &Vm, table: Gc<Instance<OrderedTable<WIDTH>>>, yields: Yields) -> Value {
        Self::at(vm, table.into(), Cursor { entries: table.entries.get(), next: table.first.get() }, yields)
    }

    #[inline]
    fn at(vm: &Vm, table: Value, cursor: Cursor, yields: Yields) -> Value {
        let slots = TableIterator::<WIDTH> {
            table: Field::new(table),
            entries: Field::new(cursor.entries),
            next: Field::new(cursor.next.into()),
            yields: Field::new(Value::int(yields as i32)),
        };
        let shape = vm.common_shape(OrderedTable::<WIDTH>::COLLECTION.iterator_shape());
        Instance::with_shape(vm, shape, slots).into()
    }

    pub fn copy(&self, vm: &Vm) -> Value {
        Self::at(vm, self.table.get(), self.cursor(), self.yields())
    }

    #[inline]
    pub fn yields(&self) -> Yields {
        [Yields::Keys, Yields::Values, Yields::Entries][self.yields.get().bits() as u32 as usize]
    }

    #[inline]
    fn cursor(&self) -> Cursor {
        Cursor { entries: self.entries.get(), next: self.next.get().bits() as u32 }
    }

    /// The table, if all of it is yet to come.
    pub fn whole_table(&self) -> Option<Gc<Instance<OrderedTable<WIDTH>>>> {
        let table = OrderedTable::of(self.table.get())?;
        (self.entries.get() == table.entries.get() && self.cursor().next <= table.first.get()).then_some(table)
    }

    /// The value that `advance` last gave, if the table has not changed since.
    #[inline]
    pub fn last_value(&self) -> Option<Value> {
        let cursor = self.cursor();
        let word = OrderedTable::<WIDTH>::value_word(cursor.next.checked_sub(1)? as usize);
        cursor.entries.values().get(word)?.present()
    }

    /// Ends the iteration, and lets go of the table.
    #[inline]
    pub fn finish(&self, vm: &Vm) {
        self.table.init(Value::UNDEFINED);
        self.entries.init(vm.empty_array());
    }
}

impl<const WIDTH: usize> Instance<TableIterator<WIDTH>> {
    /// Moves to the next live entry and says so, or else finishes. To do it twice is to do it once.
    #[inline]
    pub fn seek(&self, vm: &Vm) -> bool {
        let mut cursor = self.cursor();
        if !OrderedTable::<WIDTH>::of(self.table.get()).is_some_and(|table| cursor.seek(&table.data)) {
            self.finish(vm);
            return false;
        }
        self.entries.set(self, cursor.entries);
        self.next.init(cursor.next.into());
        true
    }

    /// The next key and its value.
    #[inline]
    pub fn advance(&self, vm: &Vm) -> Option<(Value, Value)> {
        self.seek(vm).then(|| {
            let mut cursor = self.cursor();
            let entry = cursor.take::<WIDTH>();
            self.next.init(cursor.next.into());
            entry
        })
    }

    /// The next value, or the hole at the end.
    #[inline]
    pub fn step(&self, vm: &Vm) -> Value {
        let Some((key, value)) = self.advance(vm) else { return Value::HOLE };
        match self.yields() {
            Yields::Keys => key,
            Yields::Values => value,
            Yields::Entries => pair(vm, key, value),
        }
    }
}
