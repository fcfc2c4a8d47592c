//! Arrays that are used as queues. `shift` moves every element of a dense array, so a long one leaves them where they
//! are instead, and notes which is the first.
//!
//! Fast paths for elements see a [`Queue`] as an empty store, and miss. So an array becomes one only if it is shifted
//! often, and *settles* into a dense store again once it is read more than it is shifted, or is changed in any other way
//! than at its ends. Settling changes `elements`, so no leaf may do it.

use super::{ElementsKind, JsArray};
use crate::heap::{Field, Gc, Header, Kind, Space, ValueArray, blank_header, heap_cell};
use crate::{Value, Vm, trace_fields};
use std::cell::Cell;

/// Fewer elements are moved as quickly as a queue is kept.
const MIN_LENGTH: usize = 48;
/// A list that only loses its heading should seldom become a queue.
const SHIFTS_PER_QUEUE: u8 = 13;
/// Moving this many elements costs about as much as one read through a queue.
const MOVES_PER_READ: u32 = 16;

/// The header's word is zero. The words of the store that lie outside the array are holes.
#[repr(C)]
pub struct Queue {
    header: Header,
    store: Field<Gc<ValueArray>>,
    first: Cell<u32>,
    reads_since_shift: Cell<u32>,
}
heap_cell!(Queue);
trace_fields!(Queue { store } untraced { header, first, reads_since_shift });

impl Queue {
    #[inline]
    pub(super) fn values<'a>(&self, length: u32) -> &'a [Value] {
        &self.store.get().values()[self.first.get() as usize..][..length as usize]
    }

    /// Moves the elements to the start of the store.
    fn rewind(&self, length: usize) {
        let store = self.store.get();
        let first = self.first.replace(0) as usize;
        store.copy_within(first..first + length, 0);
        store.fill(first.max(length)..first + length, Value::HOLE);
    }
}

impl JsArray {
    #[inline(always)]
    pub(super) fn queue(&self) -> Option<Gc<Queue>> {
        self.object().elements.get().cast()
    }

    /// Removes the first element of an array that inherits none, unless it is neither dense nor a queue.
    #[inline]
    pub fn try_shift(&self, vm: &Vm) -> Option<Value> {
        let Some(queue) = self.queue() else { return self.shift_dense(vm) };
        let place = &queue.store.get().fields()[queue.first.get() as usize];
        let element = place.get().present().unwrap_or_default();
        place.init(Value::HOLE);
        queue.first.update(|first| first + 1);
        queue.reads_since_shift.set(0);
        self.length.update(|length| length - 1);
        if (self.length() as usize) < MIN_LENGTH / 4 {
            self.settle_queue();
            self.trim_store(vm);
        }
        Some(element)
    }

    #[inline]
    fn shift_dense(&self, vm: &Vm) -> Option<Value> {
        let store = self.object().dense_elements()?;
        let length = self.length() as usize;
        let Some(first) = store.values()[..length].first() else { return Some(Value::UNDEFINED) };
        let element = first.present().unwrap_or_default();
        if length >= MIN_LENGTH && vm.long_shifts.is_turn(SHIFTS_PER_QUEUE) {
            self.become_queue(vm, store);
            return self.try_shift(vm);
        }
        store.copy_within(1..length, 0);
        store.fields()[length - 1].init(Value::HOLE);
        self.length.update(|length| length - 1);
        Some(element)
    }

    #[cold]
    fn become_queue(&self, vm: &Vm, store: Gc<ValueArray>) {
        let store = Field::new(store);
        let queue = Queue { header: blank_header(), store, first: Cell::new(0), reads_since_shift: Cell::new(0) };
        let queue = vm.allocate(Space::Young, Kind::Queue, 0, 0, queue);
        self.object().elements.set(self, queue.into());
        self.widen(ElementsKind::INDIRECT);
    }

    /// Adds an element at the end, if the array is a queue whose kind need not widen for it.
    #[inline]
    pub fn try_enqueue(&self, vm: &Vm, value: Value) -> bool {
        let length = self.length() as usize;
        let Some((queue, element)) = self.queue().zip(self.elements_kind().stored_form(value)) else { return false };
        if queue.first.get() as usize + length == queue.store.get().len() {
            if length * 2 > JsArray::MAX_DENSE {
                return false;
            }
            self.make_room(vm, queue);
        }
        queue.store.get().set(queue.first.get() as usize + length, element);
        self.length.update(|length| length + 1);
        true
    }

    /// Leaves as much room as there are elements, so that each pays for one move.
    #[cold]
    fn make_room(&self, vm: &Vm, queue: Gc<Queue>) {
        let length = self.length() as usize;
        if (2 * length..8 * length).contains(&queue.store.get().len()) {
            return queue.rewind(length);
        }
        let store = ValueArray::new_in(vm, Space::Young, queue.values(self.length()), 2 * length, Value::HOLE);
        queue.store.set(&*queue, store);
        queue.first.set(0);
    }

    /// Counts a read by index, and settles a queue whose reads have cost as much as that does.
    #[inline]
    pub(crate) fn note_read(&self) {
        if let Some(queue) = self.queue() {
            queue.reads_since_shift.update(|reads| reads + 1);
            if queue.reads_since_shift.get() > MIN_LENGTH as u32 + self.length() / MOVES_PER_READ {
                self.settle_queue();
            }
        }
    }

    /// Makes a queue dense again.
    #[inline]
    pub(super) fn settle_queue(&self) {
        if let Some(queue) = self.queue() {
            queue.rewind(self.length() as usize);
            self.object().elements.set(self, queue.store.get().into());
            self.elements_kind.update(|kind| kind - ElementsKind::INDIRECT);
        }
    }
}
