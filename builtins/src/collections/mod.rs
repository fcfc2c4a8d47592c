//! 24 Keyed Collections, and 26 Managing Memory
//!
//! | file | its job |
//! | --- | --- |
//! | `table`, `weak_table` | the hash tables: one keeps the order of insertion, the other holds ephemerons |
//! | `map`, `set`, `iterator` | Map and Set, and the iterators that they share |
//! | `weak`, `lifetime` | WeakMap and WeakSet; WeakRef and FinalizationRegistry |

mod iterator;
mod lifetime;
mod map;
mod set;
mod table;
mod weak;
mod weak_table;

pub use iterator::copy_iterator;
pub use lifetime::{clean_up_registries, clear_kept_objects};
pub use table::{Cursor, MapTable, OrderedTable, SetTable};

use upshift_vm::{Gc, IntrinsicSpec, JsResult, Known, Member, Name, Object, Value, Vm, leaf};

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
    Member::method("MapCursor", 1, iterator::for_each_cursor::<2>),
    Member::known("MapCursorNextKey", 1, |vm, args| Ok(iterator::next_key::<2>(vm, args.get(0))), MAP_NEXT_KEY),
    Member::known("MapCursorValue", 1, |_, args| Ok(iterator::current_value(args.get(0))), CURRENT_VALUE),
    Member::method("SetCursor", 1, iterator::for_each_cursor::<1>),
    Member::known("SetCursorNextKey", 1, |vm, args| Ok(iterator::next_key::<1>(vm, args.get(0))), SET_NEXT_KEY),
    Member::method("CreateMap", 0, map::create),
    Member::method("MapGroup", 2, map::group),
];

const MAP_NEXT_KEY: Known = leaf!(ANY, mut |vm, _, cursor, _| Some(iterator::next_key::<2>(vm, cursor)));
const SET_NEXT_KEY: Known = leaf!(ANY, mut |vm, _, cursor, _| Some(iterator::next_key::<1>(vm, cursor)));
const CURRENT_VALUE: Known = leaf!(ANY, |_, _, cursor, _| Some(iterator::current_value(cursor)));

/// The end of the constructors of Map and WeakMap, with 24.1.1.2 AddEntriesFromIterable.
fn add_entries(vm: &Vm, map: Gc<Object>, iterable: Value) -> JsResult {
    if !iterable.is_nullish() {
        let adder = map.get(vm, vm.name(Name::set))?.expect_function(vm)?;
        vm.iterate(iterable, |entry| {
            let not_entry = || vm.type_error(format_args!("Iterator value {entry:?} is not an entry object"));
            let entry = entry.as_object().ok_or_else(not_entry)?;
            adder.call(vm, map.into(), &[entry.get_index(vm, 0)?, entry.get_index(vm, 1)?]).map(drop)
        })?;
    }
    Ok(map.into())
}

/// The end of the constructors of Set and WeakSet.
fn add_values(vm: &Vm, set: Gc<Object>, iterable: Value) -> JsResult {
    if !iterable.is_nullish() {
        let adder = set.get(vm, vm.name(Name::add))?.expect_function(vm)?;
        vm.iterate(iterable, |value| adder.call(vm, set.into(), &[value]).map(drop))?;
    }
    Ok(set.into())
}

/// Spreads `bits` over a hash. The engine's address is the seed, so that no program can choose keys that collide.
#[inline(always)]
fn mix(vm: &Vm, bits: u64) -> u32 {
    const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    let product = u128::from(bits ^ std::ptr::from_ref(vm) as u64) * u128::from(MULTIPLIER);
    ((product as u64 ^ (product >> 64) as u64).wrapping_mul(MULTIPLIER) >> 32) as u32
}

/// A hash of a key that is compared by its bits. An object gets one only if `assign`: without one, it is in no table.
#[inline(always)]
fn identity_hash(vm: &Vm, key: Value, assign: bool) -> Option<u32> {
    // Symbols never move.
    let Some(object) = key.as_object() else { return Some(mix(vm, key.bits())) };
    Some(mix(vm, if assign { object.identity_hash(vm) } else { object.existing_identity_hash()? }.into()))
}
