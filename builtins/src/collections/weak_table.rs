//! A hash table of ephemerons: each value lives only as long as something else keeps its key alive.
//!
//! The slots lie outside the heap, with open addressing. The collector clears a dead entry to the hole, which is also
//! what a deleted one leaves. A scavenge visits only the entries that may hold a young cell, so it costs nothing
//! for a large table that has settled.

use super::identity_hash;
use std::cell::{Cell, RefCell};
use upshift_vm::{Field, HeapCell, Trace, Tracer, Value, Vm};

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
#[derive(Default)]
pub(super) struct WeakTable {
    /// Their number is zero or a power of two.
    slots: RefCell<Box<[Slot]>>,
    /// The slots that have ever had a key.
    used: Cell<usize>,
    recent: RefCell<Vec<usize>>,
}

impl Trace for WeakTable {
    fn trace(&self, tracer: &mut Tracer) {
        let (slots, is_major) = (self.slots.borrow(), tracer.is_major());
        let mut visit = |slot: &Slot| tracer.visit_ephemeron(slot.key.raw(), slot.value.raw(), Value::HOLE.bits());
        if is_major {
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

/// The positions at which a key with `hash` may be, in order.
fn probe(slots: &[Slot], hash: u32) -> impl Iterator<Item = usize> {
    (0..slots.len()).map(move |step| (hash as usize + step) & (slots.len() - 1))
}

impl WeakTable {
    #[inline]
    fn find(&self, key: Value, hash: u32) -> Option<usize> {
        let slots = self.slots.borrow();
        let mut taken = probe(&slots, hash).take_while(|&position| slots[position].key.get().is_some());
        taken.find(|&position| slots[position].key.get() == Some(key))
    }

    #[inline]
    pub fn get(&self, vm: &Vm, key: Value) -> Option<Value> {
        let position = self.find(key, identity_hash(vm, key, false)?)?;
        Some(self.slots.borrow()[position].value.get())
    }

    pub fn set(&self, vm: &Vm, holder: &impl HeapCell, key: Value, value: Value) {
        let hash = identity_hash(vm, key, true).expect("the hash was assigned");
        let position = self.find(key, hash).unwrap_or_else(|| {
            if 2 * self.used.get() >= self.slots.borrow().len() {
                self.rebuild(vm);
            }
            self.vacancy(hash)
        });
        self.fill(position, key, value, hash);
        holder.remember();
    }

    /// Returns the value that `key` had.
    pub fn delete(&self, vm: &Vm, key: Value) -> Option<Value> {
        let position = self.find(key, identity_hash(vm, key, false)?)?;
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
        let slot = &self.slots.borrow()[position];
        slot.key.init(Some(key));
        slot.value.init(value);
        slot.hash.set(hash);
        if slot.holds_young_cell() && !slot.is_recent.replace(true) {
            self.recent.borrow_mut().push(position);
        }
    }

    fn rebuild(&self, vm: &Vm) {
        let live = self.slots.borrow().iter().filter(|slot| slot.is_live()).count();
        let capacity = (3 * live).next_power_of_two().max(8);
        let old = self.slots.replace(std::iter::repeat_with(Slot::default).take(capacity).collect());
        vm.heap.add_external_bytes(capacity.saturating_sub(old.len()) * size_of::<Slot>());
        self.used.set(0);
        self.recent.borrow_mut().clear();
        for slot in old.iter().filter(|slot| slot.is_live()) {
            let (key, hash) = (slot.key.get().expect("the slot is live"), slot.hash.get());
            self.fill(self.vacancy(hash), key, slot.value.get(), hash);
        }
    }
}
