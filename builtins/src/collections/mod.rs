//! 24 Keyed Collections, and 26 Managing Memory
//!
//! | file | its job |
//! | --- | --- |
//! | `map`, `set`, `iterator` | Map and Set, and the iterators that they share; `vm::collection` has their tables |
//! | `fill` | what the constructors do with an iterable |
//! | `weak_table` | a hash table of ephemerons |
//! | `weak`, `lifetime` | WeakMap and WeakSet; WeakRef and FinalizationRegistry |

mod fill;
mod iterator;
mod lifetime;
mod map;
mod set;
mod weak;
mod weak_table;

pub use iterator::copy_iterator;
pub use lifetime::{clean_up_registries, clear_kept_objects};
pub use upshift_vm::collection::{Cursor, MapTable, OrderedTable, SetTable};

use iterator::known;
use upshift_vm::collection::Method;
use upshift_vm::{Args, Gc, Instance, Intrinsic, IntrinsicSpec, JsResult, Member, Vm};

const CALLBACKS: &str = include_str!("callbacks.js");

pub static INTRINSICS: &[IntrinsicSpec] = &[
    map::CONSTRUCTOR,
    map::PROTOTYPE,
    iterator::MAP_ITERATOR_PROTOTYPE,
    set::CONSTRUCTOR,
    set::PROTOTYPE,
    iterator::SET_ITERATOR_PROTOTYPE,
    weak::WEAK_MAP,
    weak::WEAK_MAP_PROTOTYPE,
    weak::WEAK_SET,
    weak::WEAK_SET_PROTOTYPE,
    lifetime::WEAK_REF,
    lifetime::WEAK_REF_PROTOTYPE,
    lifetime::FINALIZATION_REGISTRY,
    lifetime::FINALIZATION_REGISTRY_PROTOTYPE,
];

pub static NAMED: &[Member] = &[
    Member::known("MapCursor", 1, iterator::for_each_cursor::<2>, known::<2>(Method::Cursor)),
    Member::known("MapCursorNextKey", 1, iterator::next_key::<2>, known::<2>(Method::CursorNextKey)),
    Member::known("MapCursorValue", 1, iterator::current_value, known::<2>(Method::CursorValue)),
    Member::known("SetCursor", 1, iterator::for_each_cursor::<1>, known::<1>(Method::Cursor)),
    Member::known("SetCursorNextKey", 1, iterator::next_key::<1>, known::<1>(Method::CursorNextKey)),
    Member::method("CreateMap", 0, map::create),
    Member::method("MapGroup", 2, map::group),
];

type Table<const WIDTH: usize> = Gc<Instance<OrderedTable<WIDTH>>>;

/// RequireInternalSlot, of `this`.
#[inline(always)]
fn this_table<const WIDTH: usize>(vm: &Vm, args: &Args<'_>) -> JsResult<Table<WIDTH>> {
    OrderedTable::of(args.this).ok_or_else(|| args.incompatible_receiver(vm))
}

/// The first steps of the constructors of Map and Set.
#[inline(always)]
fn construct<const WIDTH: usize>(vm: &Vm, args: &Args<'_>, prototype: Intrinsic) -> JsResult<Table<WIDTH>> {
    if args.new_target == args.callee.into() {
        return Ok(OrderedTable::create(vm));
    }
    args.expect_new(vm)?;
    Ok(OrderedTable::with_prototype(vm, args.new_prototype(vm, prototype)?))
}
