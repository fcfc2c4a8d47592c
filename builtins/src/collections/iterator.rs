//! 24.1.5 Map Iterator Objects, and 24.2.6 Set Iterator Objects

use super::table::{Cursor, OrderedTable};
use crate::array::Yields;
use std::cell::Cell;
use upshift_vm::{
    Args, Base, Field, Gc, Instance, Intrinsic, IntrinsicSpec, JsArray, JsResult, Known, Member, Trace, Tracer, Value,
    ValueArray, Vm, leaf,
};

pub(super) const MAP_ITERATOR_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::MapIteratorPrototype,
    base: Base::Object(Some(Intrinsic::IteratorPrototype)),
    members: &[Member::known("next", 0, next::<2>, MAP_NEXT), Member::string_tag("Map Iterator")],
};

pub(super) const SET_ITERATOR_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::SetIteratorPrototype,
    base: Base::Object(Some(Intrinsic::IteratorPrototype)),
    members: &[Member::known("next", 0, next::<1>, SET_NEXT), Member::string_tag("Set Iterator")],
};

type Table<const WIDTH: usize> = Gc<Instance<OrderedTable<WIDTH>>>;

struct TableIterator<const WIDTH: usize> {
    /// Nothing, once the iterator is done.
    table: Field<Option<Table<WIDTH>>>,
    /// The parts of a [`Cursor`].
    entries: Field<Gc<ValueArray>>,
    next: Cell<u32>,
    yields: Yields,
}

impl<const WIDTH: usize> TableIterator<WIDTH> {
    #[inline]
    fn cursor(&self) -> Cursor {
        Cursor { entries: self.entries.get(), next: self.next.get() }
    }
}

impl<const WIDTH: usize> Trace for TableIterator<WIDTH> {
    fn trace(&self, tracer: &mut Tracer) {
        self.table.trace(tracer);
        self.entries.trace(tracer);
    }
}

/// 24.1.5.1 CreateMapIterator, and 24.2.6.1 CreateSetIterator
pub(super) fn create<const WIDTH: usize>(vm: &Vm, args: &Args<'_>, yields: Yields) -> JsResult {
    Ok(iterator_of::<WIDTH>(vm, args.this_instance(vm)?, yields))
}

fn iterator_of<const WIDTH: usize>(vm: &Vm, table: Table<WIDTH>, yields: Yields) -> Value {
    iterator_at(vm, Some(table), Cursor::new(vm), yields)
}

#[inline]
fn iterator_at<const WIDTH: usize>(vm: &Vm, table: Option<Table<WIDTH>>, cursor: Cursor, yields: Yields) -> Value {
    let prototype = vm.intrinsic([Intrinsic::SetIteratorPrototype, Intrinsic::MapIteratorPrototype][WIDTH - 1]);
    let table = Field::new(table);
    let entries = Field::new(cursor.entries);
    Instance::new(vm, prototype, TableIterator { table, entries, next: cursor.next.into(), yields }).into()
}

/// A copy of a Map's or Set's iterator, which a host can use up to show it, and whether it yields entries.
pub fn copy_iterator(vm: &Vm, value: Value) -> Option<(Value, bool)> {
    fn copy<const WIDTH: usize>(vm: &Vm, value: Value) -> Option<(Value, bool)> {
        let iterator = value.as_instance::<TableIterator<WIDTH>>()?;
        let copy = iterator_at(vm, iterator.table.get(), iterator.cursor(), iterator.yields);
        Some((copy, matches!(iterator.yields, Yields::Entries)))
    }
    copy::<2>(vm, value).or_else(|| copy::<1>(vm, value))
}

#[inline]
fn advance<const WIDTH: usize>(vm: &Vm, iterator: &Instance<TableIterator<WIDTH>>) -> Option<(Value, Value)> {
    let mut cursor = iterator.cursor();
    let Some(entry) = cursor.advance(&iterator.table.get()?.data) else {
        iterator.table.init(None);
        iterator.entries.init(vm.empty_array());
        return None;
    };
    iterator.entries.set(iterator, cursor.entries);
    iterator.next.set(cursor.next);
    Some(entry)
}

/// 24.1.5.2.1 %MapIteratorPrototype%.next ( ), and 24.2.6.2.1 likewise
fn next<const WIDTH: usize>(vm: &Vm, args: &Args<'_>) -> JsResult {
    Ok(vm.step_result(step::<WIDTH>(vm, args.this_instance(vm)?)))
}

const MAP_NEXT: Known = leaf!(ANY, mut |vm, this, _, _| Some(step::<2>(vm, this.as_instance()?))).as_iterator_next();
const SET_NEXT: Known = leaf!(ANY, mut |vm, this, _, _| Some(step::<1>(vm, this.as_instance()?))).as_iterator_next();

#[inline]
fn step<const WIDTH: usize>(vm: &Vm, iterator: Gc<Instance<TableIterator<WIDTH>>>) -> Value {
    advance(vm, &iterator).map_or(Value::HOLE, |(key, value)| match iterator.yields {
        Yields::Keys => key,
        Yields::Values => value,
        Yields::Entries => JsArray::from_values(vm, &[key, value]).into(),
    })
}

/// `%MapCursor(map)` and `%SetCursor(set)`: an iterator for `forEach`, which the program never sees.
pub(super) fn for_each_cursor<const WIDTH: usize>(vm: &Vm, args: &Args<'_>) -> JsResult {
    let incompatible =
        || vm.type_error(format_args!("Method forEach called on incompatible receiver {:?}", args.get(0)));
    Ok(iterator_of::<WIDTH>(vm, args.get(0).as_instance().ok_or_else(incompatible)?, Yields::Keys))
}

/// `%MapCursorNextKey(cursor)` and `%SetCursorNextKey(cursor)`. At the end they give the cursor itself.
#[inline]
pub(super) fn next_key<const WIDTH: usize>(vm: &Vm, cursor: Value) -> Value {
    let entry = cursor.as_instance().and_then(|iterator| advance::<WIDTH>(vm, &iterator));
    entry.map_or(cursor, |(key, _)| key)
}

/// `%MapCursorValue(cursor)`: the value of the key that the cursor has just given.
#[inline]
pub(super) fn current_value(cursor: Value) -> Value {
    let value = |iterator: Gc<Instance<TableIterator<2>>>| iterator.cursor().last_value::<2>();
    cursor.as_instance().and_then(value).unwrap_or_default()
}
