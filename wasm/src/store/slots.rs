//! The JavaScript values that a store holds, and `externref`s to them.

use super::{OnOneThread, Store};
use crate::errors::allocated;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use upshift_vm::{Field, Gc, JsResult, Value, ValueArray, Vm, trace_fields};
use wasmtime::{ExternRef, Rooted};

#[derive(Clone, Copy)]
pub struct Slot(usize);

#[derive(Default)]
pub(super) struct Slots {
    values: Field<Option<Gc<ValueArray>>>,
    free: RefCell<Vec<Slot>>,
    /// The number of JavaScript's major collections when dead `externref`s were last looked for.
    swept_at: Cell<u64>,
}
trace_fields!(Slots { values } untraced { free, swept_at });

impl Slots {
    /// The store has died, and perhaps the array with it.
    pub fn close(&self) {
        self.values.init(None);
    }

    fn capacity(&self) -> usize {
        self.values.get().map_or(0, |values| values.len())
    }
}

/// What an `externref` holds. wasmtime's collector drops it.
struct HostValue {
    slots: Rc<Slots>,
    slot: Slot,
}

impl Drop for HostValue {
    fn drop(&mut self) {
        if let Some(values) = self.slots.values.get() {
            values.set(self.slot.0, Value::UNDEFINED);
            self.slots.free.borrow_mut().push(self.slot);
        }
    }
}

impl Store {
    /// Holds `value` for as long as the store lives.
    pub fn keep(&self, vm: &Vm, value: Value) -> Slot {
        if self.slots.free.borrow().is_empty() {
            self.add_slots(vm);
        }
        let slot = self.slots.free.borrow_mut().pop().expect("some were just added");
        self.values().set(slot.0, value);
        slot
    }

    #[cold]
    fn add_slots(&self, vm: &Vm) {
        let old = self.slots.values.get().unwrap_or(vm.empty_array());
        let new = ValueArray::new(vm, (2 * old.len()).max(8), Value::UNDEFINED);
        new.copy_in(0, old.fields());
        self.slots.values.set(&*self.cell(), Some(new));
        self.slots.free.borrow_mut().extend((old.len()..new.len()).rev().map(Slot));
    }

    #[inline]
    fn values(&self) -> Gc<ValueArray> {
        self.slots.values.get().expect("a slot has been given out")
    }

    #[inline]
    pub fn value(&self, slot: Slot) -> Value {
        self.values().get(slot.0)
    }

    pub fn host_reference(&self, vm: &Vm, value: Value) -> JsResult<Rooted<ExternRef>> {
        self.release_dead_values(vm)?;
        let host_value = HostValue { slot: self.keep(vm, value), slots: self.slots.clone() };
        // SAFETY: it goes into this store.
        allocated(vm, ExternRef::new(self.native(), unsafe { OnOneThread::new(host_value) }))
    }

    /// `None` for an `i31`, a struct or an array.
    #[inline]
    pub fn host_value(&self, reference: Rooted<ExternRef>) -> Option<Value> {
        let data = reference.data(&*self.native()).ok()??;
        Some(self.value(data.downcast_ref::<OnOneThread<HostValue>>()?.get().slot))
    }

    /// wasmtime collects when its own heap is full, and cannot know how much a dead `externref` keeps alive in ours.
    /// So it also collects after each of our major collections, and before many slots become more, if that is cheap.
    fn release_dead_values(&self, vm: &Vm) -> JsResult<()> {
        const MANY: usize = 4096;
        let slots = &self.slots;
        let majors = vm.heap.major_collections();
        let has_aged = slots.swept_at.replace(majors) != majors && slots.capacity() > 0;
        let is_full = slots.free.borrow().is_empty() && slots.capacity() >= MANY && !self.has_gc_types.get();
        if has_aged || is_full {
            allocated(vm, self.native().gc(None))?;
        }
        if is_full && slots.free.borrow().len() < slots.capacity() / 2 {
            self.add_slots(vm);
        }
        Ok(())
    }
}
