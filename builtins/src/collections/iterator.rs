//! 24.1.5 Map Iterator Objects, and 24.2.6 Set Iterator Objects

use super::this_table;
use upshift_vm::collection::{Collection, Method, OrderedTable, TableIterator, Yields};
use upshift_vm::{Args, Base, Intrinsic, IntrinsicSpec, JsResult, Known, Member, Value, Vm};

pub(super) const MAP_ITERATOR_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::MapIteratorPrototype,
    base: Base::Object(Some(Intrinsic::IteratorPrototype)),
    members: &[next::<2>(), Member::string_tag("Map Iterator")],
};

pub(super) const SET_ITERATOR_PROTOTYPE: IntrinsicSpec = IntrinsicSpec {
    id: Intrinsic::SetIteratorPrototype,
    base: Base::Object(Some(Intrinsic::IteratorPrototype)),
    members: &[next::<1>(), Member::string_tag("Set Iterator")],
};

pub(super) const fn known<const WIDTH: usize>(method: Method) -> Known {
    Known::Collection(Collection::of_width(WIDTH), method)
}

/// The row of `keys`, `values` or `entries`.
pub(super) const fn method<const WIDTH: usize>(yields: Yields) -> Member {
    fn create<const WIDTH: usize>(vm: &Vm, args: &Args<'_>, yields: Yields) -> JsResult {
        Ok(TableIterator::<WIDTH>::create(vm, this_table(vm, args)?, yields))
    }
    let known = known::<WIDTH>(Method::Iterate(yields));
    match yields {
        Yields::Keys => Member::known("keys", 0, |vm, args| create::<WIDTH>(vm, args, Yields::Keys), known),
        Yields::Values => Member::known("values", 0, |vm, args| create::<WIDTH>(vm, args, Yields::Values), known),
        Yields::Entries => Member::known("entries", 0, |vm, args| create::<WIDTH>(vm, args, Yields::Entries), known),
    }
}

/// A copy of a Map's or Set's iterator, which a host can use up to show it, and whether it yields entries.
pub fn copy_iterator(vm: &Vm, value: Value) -> Option<(Value, bool)> {
    fn copy<const WIDTH: usize>(vm: &Vm, value: Value) -> Option<(Value, bool)> {
        let iterator = value.as_instance::<TableIterator<WIDTH>>()?;
        Some((iterator.copy(vm), iterator.yields() == Yields::Entries))
    }
    copy::<2>(vm, value).or_else(|| copy::<1>(vm, value))
}

/// 24.1.5.2.1 %MapIteratorPrototype%.next ( ), and 24.2.6.2.1 likewise
const fn next<const WIDTH: usize>() -> Member {
    let call = |vm: &Vm, args: &Args<'_>| Ok(vm.step_result(args.this_instance::<TableIterator<WIDTH>>(vm)?.step(vm)));
    Member::known("next", 0, call, known::<WIDTH>(Method::Next))
}

/// `%MapCursor(map)` and `%SetCursor(set)`: an iterator for `forEach`, which the program never sees.
pub(super) fn for_each_cursor<const WIDTH: usize>(vm: &Vm, args: &Args<'_>) -> JsResult {
    let incompatible =
        || vm.type_error(format_args!("Method forEach called on incompatible receiver {:?}", args.get(0)));
    Ok(TableIterator::create(vm, OrderedTable::<WIDTH>::of(args.get(0)).ok_or_else(incompatible)?, Yields::Keys))
}

/// `%MapCursorNextKey(cursor)` and `%SetCursorNextKey(cursor)`. At the end they give the cursor itself.
pub(super) fn next_key<const WIDTH: usize>(vm: &Vm, args: &Args<'_>) -> JsResult {
    let entry = args.get(0).as_instance::<TableIterator<WIDTH>>().and_then(|iterator| iterator.advance(vm));
    Ok(entry.map_or(args.get(0), |(key, _)| key))
}

/// `%MapCursorValue(cursor)`: the value of the key that the cursor has just given.
pub(super) fn current_value(_: &Vm, args: &Args<'_>) -> JsResult {
    Ok(args.get(0).as_instance::<TableIterator<2>>().and_then(|iterator| iterator.last_value()).unwrap_or_default())
}
