//! The size of a Map or a Set, and their iterators.
//!
//! A step is in line while the iterator is in the table's present array and meets no deleted entry. Otherwise a helper
//! moves it to the next entry first.

use upshift_vm::collection::{Collection, MapTable, Method, TableIterator, Yields};
use upshift_vm::{ElementsKind, Instance};

use crate::build::inline::Invocation;
use crate::build::{Builder, Flow};
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, IntOp, NodeId, Op, Reason, Type, Width};

type Iterator = TableIterator<2>;

const ENTRIES: Access = Access::new(MapTable::ENTRIES_OFFSET, Width::Tagged, Class::COLLECTION);
const USED: Access = Access::new(MapTable::USED_OFFSET, Width::I32, Class::COLLECTION);
const SIZE: Access = Access::new(MapTable::SIZE_OFFSET, Width::I32, Class::COLLECTION);
const FIRST: Access = Access::new(MapTable::FIRST_OFFSET, Width::I32, Class::COLLECTION);
const KEY: Access = Access::value(MapTable::key_word(0), Class::COLLECTION);
const VALUE: Access = Access::value(MapTable::value_word(0), Class::COLLECTION);

const ITERATED_TABLE: Access = Access::new(Iterator::TABLE_OFFSET, Width::Tagged, Class::COLLECTION);
const ITERATED_ENTRIES: Access = Access::new(Iterator::ENTRIES_OFFSET, Width::Tagged, Class::COLLECTION);
const NEXT: Access = Access::new(Iterator::NEXT_OFFSET, Width::Tagged, Class::COLLECTION);
const YIELDS: Access = Access::new(Iterator::YIELDS_OFFSET, Width::Tagged, Class::IMMUTABLE);

/// A live entry: its array and its number.
#[derive(Clone, Copy)]
struct Entry {
    entries: NodeId,
    number: NodeId,
}

impl Builder<'_> {
    pub fn collection_method(
        &mut self,
        collection: Collection,
        method: Method,
        call: Invocation<'_>,
    ) -> Option<NodeId> {
        let argument = call.arguments.first().copied();
        Some(match method {
            Method::Size => {
                self.require_kind(call.this, collection.kind());
                self.load_int(SIZE, call.this)
            }
            Method::Iterate(yields) => self.create_table_iterator(collection, call.this, yields),
            Method::Next => {
                let (entry, ended) = self.take_entry(collection, call.this);
                let value = self.yielded(collection, call.this, entry);
                self.finish_step(value, ended)
            }
            Method::Cursor => self.create_table_iterator(collection, argument?, Yields::Keys),
            Method::CursorNextKey => {
                let cursor = argument?;
                let (entry, ended) = self.take_entry(collection, cursor);
                let key = self.load_from_entry(collection, entry, KEY, Type::VALUE);
                let stepped = self.arm(key);
                self.flow = ended;
                let ended = self.arm(cursor);
                self.join(stepped.into_iter().chain(ended).collect())
            }
            Method::CursorValue => {
                self.require_kind(argument?, collection.iterator_kind());
                let next = self.entry_under(argument?);
                let entry = Entry { number: self.on_int(IntOp::Sub, next.number, 1), ..next };
                self.load_from_entry(collection, entry, VALUE, Type::VALUE)
            }
        })
    }

    fn create_table_iterator(&mut self, collection: Collection, table: NodeId, yields: Yields) -> NodeId {
        self.require_kind(table, collection.kind());
        let payload = match collection {
            Collection::Set => Instance::<TableIterator<1>>::payload_word(),
            Collection::Map => Instance::<TableIterator<2>>::payload_word(),
        };
        let entries = self.load(ENTRIES, table, Type::INTERNAL);
        let first = self.load_int(FIRST, table);
        let fields = [self.word(payload), table, entries, first, self.int(yields as i32)];
        self.allocate_object(self.body().owner.realm.common_shape(self.vm, collection.iterator_shape()), &[], &fields)
    }

    fn entry_under(&mut self, iterator: NodeId) -> Entry {
        Entry {
            entries: self.load(ITERATED_ENTRIES, iterator, Type::INTERNAL),
            number: self.load(NEXT, iterator, Type::INT32),
        }
    }

    fn load_from_entry(&mut self, collection: Collection, entry: Entry, word: Access, ty: Type) -> NodeId {
        let index = self.on_int(IntOp::Shl, entry.number, collection.width().ilog2() as i32);
        self.emit_typed(Op::Load(word), &[entry.entries, index], ty)
    }

    /// Goes on with the iterator past its next entry. Also gives the path on which it has ended.
    fn take_entry(&mut self, collection: Collection, iterator: NodeId) -> (Entry, Option<Flow>) {
        self.require_kind(iterator, collection.iterator_kind());
        let usual = self.entry_under(iterator);
        let mut ended = Vec::new();
        let failures = self.collect_failures(|b| {
            let table = b.load(ITERATED_TABLE, iterator, Type::OTHER_OBJECT | Type::UNDEFINED);
            let is_done = b.is(table, Type::UNDEFINED);
            b.require_that(is_done, false, Reason::Declined);
            let entries = b.load(ENTRIES, table, Type::INTERNAL);
            b.require_same(usual.entries, entries, Reason::Declined);
            let used = b.load_int(USED, table);
            let has_more = b.emit(Op::IntCompare(Compare::Less), &[usual.number, used]);
            let more = b.branch(has_more, false);
            let empty = b.constant(b.vm.empty_array());
            b.store(ITERATED_TABLE, iterator, b.undefined());
            b.store(ITERATED_ENTRIES, iterator, empty);
            ended.extend(std::mem::replace(&mut b.flow, more));
            let key = b.load_from_entry(collection, usual, KEY, Type::VALUE | Type::HOLE);
            let is_deleted = b.is(key, Type::HOLE);
            b.require_that(is_deleted, false, Reason::Hole);
        });
        let in_line = self.flow.take();

        self.merge(failures, &[]);
        self.mark_cold();
        let has_more = self.helper(Helper::SeekEntry, &[iterator]);
        ended.extend(self.branch(has_more, true));
        let sought = self.entry_under(iterator);
        let paths = [(in_line, usual), (self.flow.take(), sought)];

        self.merge(ended, &[]);
        let ended = self.flow.take();
        let paths = paths.into_iter().filter_map(|(flow, entry)| Some((flow?, entry.entries, entry.number)));
        let (flows, arrays, numbers) = paths.collect();
        let [entries, number] = self.merge(flows, &[arrays, numbers])[..] else { return (usual, ended) };
        let after = self.on_int(IntOp::Add, number, 1);
        self.store(NEXT, iterator, after);
        (Entry { entries, number }, ended)
    }

    /// What the iterator gives for an entry. Where it was made in this code, the choice folds away.
    fn yielded(&mut self, collection: Collection, iterator: NodeId, entry: Entry) -> NodeId {
        let key = |b: &mut Self| b.load_from_entry(collection, entry, KEY, Type::VALUE);
        let value = |b: &mut Self| {
            b.load_from_entry(collection, entry, if collection == Collection::Map { VALUE } else { KEY }, Type::VALUE)
        };
        let pair = |b: &mut Self| {
            let elements = [key(b), value(b)];
            b.allocate_array(ElementsKind::VALUES, &elements)
        };
        let yields = self.load(YIELDS, iterator, Type::INT32);
        let [gives_entries, gives_keys] = [Yields::Entries, Yields::Keys].map(|which| {
            let which = self.int(which as i32);
            self.emit(Op::IntCompare(Compare::Equal), &[yields, which])
        });
        self.choose(gives_entries, pair, |b| b.choose(gives_keys, key, value))
    }
}
