//! A hash table of ephemerons: each value lives only as long as something else keeps its key alive.
//!
//! The slots, with open addressing, lie in the holder while they are few, and then outside the heap. The collector clears a
//! dead entry to the hole, which is also what a deleted one leaves. A scavenge visits only the entries that may hold a young
//! cell, so it costs nothing for a large table that has settled.

use smallvec::SmallVec;
use std::cell::{Cell, RefCell};
use upshift_vm::collection::mix;
use upshift_vm::{Field, HeapCell, Trace, Tracer, Value, Vm};

/// A table of this many slots may be full.
const FEW: usize = 4;
/// The next size, up to which a table is traced whole.
const SMALL: usize = 32;
/// This many objects that were numbered one after another get slots side by side. Programs tend to come back to
/// objects in the same order, so that a large table then misses the processor's cache far less often.
const RUN: u32 = 32;

#[derive(Default)]
struct Slot {
    key: Field<Option<Value>>,
    value: Field,
    hash: Cell<u32>,
    /// It is in the table's `recent`.
    is_recent: Cell<bool>,
}

impl Slot {
    fn is_live(&self) -> bool {
        self.key.get().is_some_and(|key| !key.is_hole())
    }

    fn holds_young_cell(&self) -> bool {
        self.key.get().is_some_and(Value::is_young) || self.value.get().is_young()
    }
}

/// Its keys can be held weakly. It lies in a cell, the `holder` of its methods.
pub(super) struct WeakTable {
    /// Their number is a power of two.
    slots: RefCell<SmallVec<[Slot; FEW]>>,
    /// The slots that have ever had a key.
    used: Cell<usize>,
    recent: RefCell<Vec<usize>>,
}

impl Default for WeakTable {
    #[inline]
    fn default() -> WeakTable {
        let slots = RefCell::new(SmallVec::from_buf(Default::default()));
        WeakTable { slots, used: Cell::new(0), recent: RefCell::default() }
    }
}

impl Trace for WeakTable {
    fn trace(&self, tracer: &mut Tracer) {
        let slots = self.slots.borrow();
        let is_major = tracer.is_major();
        let mut visit = |slot: &Slot| tracer.visit_ephemeron(slot.key.raw(), slot.value.raw(), Value::HOLE.bits());
        if is_major || slots.len() <= SMALL {
            return slots.iter().filter(|slot| slot.is_live()).for_each(visit);
        }
        self.recent.borrow_mut().retain(|&position| {
            let slot = &slots[position];
            slot.is_recent.set(slot.holds_young_cell());
            visit(slot);
            slot.is_recent.get()
        });
    }
}

/// 9.13 CanBeHeldWeakly
pub(super) fn can_be_held_weakly(value: Value) -> bool {
    value.is_object() || value.as_symbol().is_some_and(|symbol| !symbol.is_registered.get())
}

/// An object gets a hash only if `assign`: without one, it is in no table.
#[inline(always)]
fn hash_of(vm: &Vm, key: Value, assign: bool) -> Option<u32> {
    // Symbols never move.
    let Some(object) = key.as_object() else { return Some(mix(vm, key.bits())) };
    let number = if assign { object.identity_hash(vm) } else { object.existing_identity_hash()? };
    Some(mix(vm, (number / RUN).into()).wrapping_add(number % RUN))
}

/// The positions at which a key with `hash` may be, in order. A step is odd, and leaves the run that is in the way.
#[inline(always)]
fn probe(slots: &[Slot], hash: u32) -> impl Iterator<Item = usize> {
    (0..slots.len()).map(move |step| (hash as usize + step * (RUN as usize + 1)) & (slots.len() - 1))
}

#[inline(always)]
fn find_in(slots: &[Slot], key: Value, hash: u32) -> Option<usize> {
    for position in probe(slots, hash) {
        if slots[position].key.get()? == key {
            return Some(position);
        }
    }
    None
}

impl WeakTable {
    #[inline]
    fn find(&self, key: Value, hash: u32) -> Option<usize> {
        find_in(&self.slots.borrow(), key, hash)
    }

    #[inline(always)]
    pub fn get(&self, vm: &Vm, key: Value) -> Option<Value> {
        // SAFETY: nothing here changes the table.
        let slots: &[Slot] = unsafe { self.slots.try_borrow_unguarded() }.ok()?;
        Some(slots[find_in(slots, key, hash_of(vm, key, false)?)?].value.get())
    }

    #[inline(always)]
    pub fn has(&self, vm: &Vm, key: Value) -> bool {
        self.get(vm, key).is_some()
    }

    pub fn set(&self, vm: &Vm, holder: &impl HeapCell, key: Value, value: Value) {
        let hash = hash_of(vm, key, true).expect("the hash was assigned");
        let position = self.find(key, hash).unwrap_or_else(|| {
            if self.used.get() >= FEW.max(self.slots.borrow().len() / 2) {
                self.rebuild(vm);
            }
            self.vacancy(hash)
        });
        self.fill(position, key, value, hash);
        holder.remember();
    }

    /// Returns the value that `key` had.
    pub fn delete(&self, vm: &Vm, key: Value) -> Option<Value> {
        let position = self.find(key, hash_of(vm, key, false)?)?;
        let slot = &self.slots.borrow()[position];
        let value = slot.value.get();
        slot.key.init(Some(Value::HOLE));
        slot.value.init(Value::HOLE);
        Some(value)
    }

    fn vacancy(&self, hash: u32) -> usize {
        let slots = self.slots.borrow();
        let position = probe(&slots, hash).find(|&position| !slots[position].is_live()).expect("the table is not full");
        self.used.update(|used| used + usize::from(slots[position].key.get().is_none()));
        position
    }

    fn fill(&self, position: usize, key: Value, value: Value, hash: u32) {
        let slots = self.slots.borrow();
        let slot = &slots[position];
        slot.key.init(Some(key));
        slot.value.init(value);
        slot.hash.set(hash);
        if slots.len() > SMALL && slot.holds_young_cell() && !slot.is_recent.replace(true) {
            self.recent.borrow_mut().push(position);
        }
    }

    fn rebuild(&self, vm: &Vm) {
        let live = self.slots.borrow().iter().filter(|slot| slot.is_live()).count();
        let capacity = (3 * live).next_power_of_two().max(SMALL);
        let slots: Vec<_> = (0..capacity).map(|_| Slot::default()).collect();
        let old = self.slots.replace(SmallVec::from_vec(slots));
        vm.heap.add_external_bytes(capacity.saturating_sub(old.len()) * size_of::<Slot>());
        self.used.set(0);
        self.recent.borrow_mut().clear();
        for slot in old.iter().filter(|slot| slot.is_live()) {
            let key = slot.key.get().expect("the slot is live");
            let hash = slot.hash.get();
            self.fill(self.vacancy(hash), key, slot.value.get(), hash);
        }
    }
}
