//! The keys of strings that are not keys as they stand.
//!
//! A string that a program has built is not interned, and a flat one has no room to point to its twin. So the engine
//! remembers recent ones by their addresses, which native code can look up in line. A scavenge drops the young ones,
//! and a major collection all.
//!
//! A rope such as `"visit" + node.type` is new each time, but its halves are not. So it is remembered by those.

use crate::{Gc, JsString, PropertyKey, Value};
use rustc_hash::FxHashMap;
use std::cell::{Cell, OnceCell, RefCell};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct KeyEntry {
    pub string: u64,
    /// An interned name, or an index that is an int32.
    pub key: PropertyKey,
}

const EMPTY: KeyEntry = KeyEntry { string: 0, key: PropertyKey::index(0) };

/// No value has these bits either. The entry is still listed as in use.
const DROPPED: KeyEntry = KeyEntry { string: 1, ..EMPTY };

#[derive(Default)]
pub struct KeyCache {
    entries: OnceCell<Box<[Cell<KeyEntry>]>>,
    /// The indices in use, and those of them that have had a young string.
    used: RefCell<Vec<u16>>,
    young: RefCell<Vec<u16>>,
    /// By the addresses of two interned strings, which are old.
    pairs: RefCell<FxHashMap<[u64; 2], PropertyKey>>,
}

impl KeyCache {
    /// An entry's index is `(string >> SHIFT) % SIZE`.
    pub const SIZE: usize = 16384;
    pub const SHIFT: usize = 4;

    /// It never moves. Until native code asks for it, there is no table.
    pub fn entries(&self) -> &[Cell<KeyEntry>] {
        self.entries.get_or_init(|| vec![Cell::new(EMPTY); KeyCache::SIZE].into())
    }

    fn find_or_add_pair(&self, halves: [Gc<JsString>; 2], convert: impl FnOnce() -> PropertyKey) -> PropertyKey {
        let addresses = halves.map(|half| Value::from(half).bits());
        if let Some(&key) = self.pairs.borrow().get(&addresses) {
            return key;
        }
        let key = convert();
        let mut pairs = self.pairs.borrow_mut();
        if pairs.len() < KeyCache::SIZE {
            pairs.insert(addresses, key);
        }
        // Flattening has dropped the rope's hold on them.
        std::hint::black_box(halves);
        key
    }

    #[inline]
    pub(crate) fn find_or_add(&self, string: Gc<JsString>, convert: impl FnOnce() -> PropertyKey) -> PropertyKey {
        if let Some(halves) = string.halves().filter(|halves| halves.iter().all(|half| half.is_interned())) {
            return self.find_or_add_pair(halves, convert);
        }

        let Some(entries) = self.entries.get() else { return convert() };
        let bits = Value::from(string).bits();
        let index = (bits as usize >> KeyCache::SHIFT) % KeyCache::SIZE;
        let place = &entries[index];
        if place.get().string == bits {
            return place.get().key;
        }
        let key = convert();
        // Strings that displace each other would lengthen the list without end.
        let has_room = self.young.borrow().len() < KeyCache::SIZE;
        if has_room && key.as_index().is_none_or(|index| i32::try_from(index).is_ok()) {
            if place.replace(KeyEntry { string: bits, key }).string == EMPTY.string {
                self.used.borrow_mut().push(index as u16);
            }
            if Value::from(string).is_young() {
                self.young.borrow_mut().push(index as u16);
            }
        }
        key
    }

    pub(crate) fn sweep(&self, is_major: bool) {
        if is_major {
            self.pairs.borrow_mut().clear();
        }
        let Some(entries) = self.entries.get() else { return };
        self.young.borrow_mut().drain(..).for_each(|index| entries[usize::from(index)].set(DROPPED));
        if is_major {
            self.used.borrow_mut().drain(..).for_each(|index| entries[usize::from(index)].set(EMPTY));
        }
    }
}
