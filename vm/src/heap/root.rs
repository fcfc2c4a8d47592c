//! Handles that keep a value alive from Rust's heap.

use super::{Field, Trace, Tracer, Word};
use crate::{Value, Vm};
use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

#[derive(Default)]
pub(crate) struct Roots {
    slots: RefCell<Vec<Field<Option<Value>>>>,
    free: RefCell<Vec<usize>>,
}

impl Trace for Roots {
    fn trace(&self, tracer: &mut Tracer) {
        self.slots.trace(tracer);
    }
}

/// Keeps a value alive, and follows it when it moves, until the root is dropped. It must not outlive its engine's
/// use, nor lie in a cell that the value can reach: that cycle is never collected.
pub struct Root<T: Word = Value> {
    roots: Rc<Roots>,
    index: usize,
    value: PhantomData<T>,
}

impl<T: Word> Root<T> {
    pub fn new(vm: &Vm, value: T) -> Root<T> {
        let mut slots = vm.roots.slots.borrow_mut();
        let index = vm.roots.free.borrow_mut().pop().unwrap_or_else(|| {
            slots.push(Field::default());
            slots.len() - 1
        });
        slots[index].raw().set(value.to_word());
        Root { roots: vm.roots.clone(), index, value: PhantomData }
    }

    pub fn belongs_to(&self, vm: &Vm) -> bool {
        Rc::ptr_eq(&self.roots, &vm.roots)
    }

    pub fn holds_same(&self, other: &Root<T>) -> bool {
        Rc::ptr_eq(&self.roots, &other.roots) && self.get().to_word() == other.get().to_word()
    }

    pub fn get(&self) -> T {
        // SAFETY: the slot was filled from a `T`.
        unsafe { std::mem::transmute_copy(&self.roots.slots.borrow()[self.index].raw().get()) }
    }
}

impl<T: Word> Drop for Root<T> {
    fn drop(&mut self) {
        self.roots.slots.borrow()[self.index].init(None);
        self.roots.free.borrow_mut().push(self.index);
    }
}
