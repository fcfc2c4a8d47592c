//! The slots of Map, Set and their iterators. They lie here, below the builtins, since native code reads them in line.
//!
//! | file | its job |
//! | --- | --- |
//! | `key` | canonical keys and their hashes |
//! | `index` | the open addressing that finds an entry |
//! | `table` | the entries, in the order of insertion |
//! | `iterator` | places among the entries, which stay right while the table changes |

mod index;
mod iterator;
mod key;
mod table;

pub use iterator::{Cursor, TableIterator};
pub use key::{canonical, mix};
pub use table::{MapTable, OrderedTable, SetTable};

use crate::{CommonShape, ElementsKind, JsArray, Kind, Value, ValueArray, Vm};

/// What an iterator over an array or a collection gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    Keys,
    Values,
    Entries,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    Set,
    Map,
}

/// The builtins that native code has in line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Size,
    Iterate(Yields),
    /// The iterator's `next`.
    Next,
    /// The intrinsics of `forEach`, which take their subject as an argument.
    Cursor,
    CursorNextKey,
    CursorValue,
}

impl Collection {
    #[inline(always)]
    pub const fn of_width(width: usize) -> Collection {
        [Collection::Set, Collection::Map][width - 1]
    }

    /// The words of an entry: a key, and in a map its value.
    #[inline(always)]
    pub const fn width(self) -> usize {
        self as usize + 1
    }

    #[inline(always)]
    pub const fn kind(self) -> Kind {
        [Kind::Set, Kind::Map][self as usize]
    }

    #[inline(always)]
    pub const fn iterator_kind(self) -> Kind {
        [Kind::SetIterator, Kind::MapIterator][self as usize]
    }

    #[inline(always)]
    pub const fn shape(self) -> CommonShape {
        [CommonShape::Set, CommonShape::Map][self as usize]
    }

    #[inline(always)]
    pub const fn iterator_shape(self) -> CommonShape {
        [CommonShape::SetIterator, CommonShape::MapIterator][self as usize]
    }

    /// An iterator's next value, or the hole at its end. `None` if it is no iterator of this collection.
    #[inline]
    pub fn step(self, vm: &Vm, iterator: Value) -> Option<Value> {
        Some(match self {
            Collection::Set => iterator.as_instance::<TableIterator<1>>()?.step(vm),
            Collection::Map => iterator.as_instance::<TableIterator<2>>()?.step(vm),
        })
    }
}

/// Moves the iterator of either collection to its next entry, and says whether there is one. It does not collect.
pub fn seek(vm: &Vm, iterator: Value) -> bool {
    iterator.as_instance::<TableIterator<1>>().is_some_and(|iterator| iterator.seek(vm))
        || iterator.as_instance::<TableIterator<2>>().is_some_and(|iterator| iterator.seek(vm))
}

/// `[key, value]`. Native code gives its pairs this kind too, whatever they hold.
#[inline]
fn pair(vm: &Vm, key: Value, value: Value) -> Value {
    let elements = ValueArray::from_slice(vm, &[key, value]);
    JsArray::from_parts(vm, vm.common_shape(CommonShape::Array), elements, 2, ElementsKind::VALUES).into()
}
