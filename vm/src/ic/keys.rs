//! The keys of strings that are not keys as they stand.
//!
//! A string that a program has built is not interned, and a flat one has no room to point to its twin. So the engine
//! remembers recent ones by their addresses, which native code can look up in line. Cells move, so each collection
//! empties the table.

use crate::{Gc, JsString, PropertyKey, Value};
use std::cell::{Cell, OnceCell};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct KeyEntry {
    pub string: u64,
    /// An interned name, or an index that is an int32.
    pub key: PropertyKey,
}

const EMPTY: KeyEntry = KeyEntry { string: 0, key: PropertyKey::index(0) };

#[derive(Default)]
pub struct KeyCache {
    entries: OnceCell<Box<[Cell<KeyEntry>]>>,
    is_used: Cell<bool>,
}

impl KeyCache {
    /// An entry's index is `(string >> SHIFT) % SIZE`.
    pub const SIZE: usize = 4096;
    pub const SHIFT: usize = 4;

    /// It never moves. Until native code asks for it, there is no table.
    pub fn entries(&self) -> &[Cell<KeyEntry>] {
        self.entries.get_or_init(|| vec![Cell::new(EMPTY); KeyCache::SIZE].into())
    }

    #[inline]
    pub(crate) fn find_or_add(&self, string: Gc<JsString>, convert: impl FnOnce() -> PropertyKey) -> PropertyKey {
        let Some(entries) = self.entries.get() else { return convert() };
        let bits = Value::from(string).bits();
        let place = &entries[(bits as usize >> KeyCache::SHIFT) % KeyCache::SIZE];
        if place.get().string == bits {
            return place.get().key;
        }
        let key = convert();
        if key.as_index().is_none_or(|index| i32::try_from(index).is_ok()) {
            place.set(KeyEntry { string: Value::from(string).bits(), key });
            self.is_used.set(true);
        }
        key
    }

    pub(crate) fn clear(&self) {
        if self.is_used.take() {
            self.entries().iter().for_each(|entry| entry.set(EMPTY));
        }
    }
}
