//! The last steps of the constructors of the four collections, which add what an iterable gives.
//!
//! They look up `set` or `add` and the iterator as the specification says, and then take a short cut if those are
//! builtins: the adder's leaf is called with no frame, and a table whose iterator has not begun is copied whole.

use super::Table;
use upshift_vm::collection::{Method, OrderedTable, TableIterator, Yields};
use upshift_vm::{Function, Gc, IteratorRecord, JsResult, Known, Leaf, Name, Object, Value, Vm};

/// A collection's `set` or `add`.
struct Adder {
    collection: Value,
    function: Gc<Function>,
    leaf: Option<&'static Leaf>,
}

impl Adder {
    fn of(vm: &Vm, collection: Gc<Object>, name: Name) -> JsResult<Adder> {
        let collection = Value::from(collection);
        let function = collection.get_cached(vm, vm.name(name))?.expect_function(vm)?;
        let leaf = match function.data().known() {
            Some(Known::Leaf(leaf)) => Some(leaf),
            _ => None,
        };
        Ok(Adder { collection, function, leaf })
    }

    #[inline(always)]
    fn add(&self, vm: &Vm, arguments: &[Value]) -> JsResult<()> {
        let second = arguments.get(1).copied().unwrap_or_default();
        match self.leaf.and_then(|leaf| (leaf.call)(vm, self.collection, arguments[0], second)) {
            Some(_) => Ok(()),
            None => self.function.call(vm, self.collection, arguments).map(drop),
        }
    }

    /// Gives `body` each value, unless the collection can take them all at once. `builtin` is its own adder.
    fn fill<const WIDTH: usize>(
        &self,
        vm: &Vm,
        iterable: Value,
        builtin: &'static Leaf,
        body: impl FnMut(Value) -> JsResult<()>,
    ) -> JsResult<()> {
        let Some(table) = OrderedTable::<WIDTH>::of(self.collection).filter(|_| self.leaf == Some(builtin)) else {
            return vm.iterate(iterable, body);
        };
        if let Some(array) = iterable.as_array() {
            OrderedTable::expect_keys(&table, vm, array.length() as usize);
            return vm.iterate(iterable, body);
        }
        let record = IteratorRecord::of(vm, iterable)?;
        match table.is_unused().then(|| take_whole::<WIDTH>(vm, record)).flatten() {
            Some(source) => OrderedTable::copy_from(&table, vm, &source),
            None => record.for_each(vm, body)?,
        }
        Ok(())
    }
}

/// If the iterator would give just what a table holds, as its adder takes it: ends the iterator, and gives that table.
pub(super) fn take_whole<const WIDTH: usize>(vm: &Vm, record: IteratorRecord) -> Option<Table<WIDTH>> {
    let iterator = record.iterator.instance::<TableIterator<WIDTH>>()?;
    let is_builtin = record.next.as_function()?.data().known() == Some(super::known::<WIDTH>(Method::Next));
    let gives_entries = iterator.yields() == Yields::Entries;
    let source = iterator.whole_table().filter(|_| is_builtin && gives_entries == (WIDTH > 1))?;
    iterator.finish(vm);
    Some(source)
}

/// For Map and WeakMap, with 24.1.1.2 AddEntriesFromIterable.
#[inline]
pub(super) fn add_entries(vm: &Vm, map: Gc<Object>, iterable: Value) -> JsResult {
    if !iterable.is_nullish() {
        let adder = Adder::of(vm, map, Name::set)?;
        adder.fill::<2>(vm, iterable, &super::map::SET, |entry| {
            let not_entry = || vm.type_error(format_args!("Iterator value {entry:?} is not an entry object"));
            let entry = entry.as_object().ok_or_else(not_entry)?;
            adder.add(vm, &[entry.get_index(vm, 0)?, entry.get_index(vm, 1)?])
        })?;
    }
    Ok(map.into())
}

/// For Set and WeakSet.
#[inline]
pub(super) fn add_values(vm: &Vm, set: Gc<Object>, iterable: Value) -> JsResult {
    if !iterable.is_nullish() {
        let adder = Adder::of(vm, set, Name::add)?;
        adder.fill::<1>(vm, iterable, &super::set::ADD, |value| adder.add(vm, &[value]))?;
    }
    Ok(set.into())
}
