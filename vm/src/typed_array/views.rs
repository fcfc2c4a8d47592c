//! How a buffer finds its typed arrays without keeping them alive.
//!
//! The list lies outside the heap. A view writes its address there whenever it is traced, which follows each move,
//! and leaves when it is dropped. So a collection costs nothing for the views that it does not touch anyway.

use super::TypedArray;
use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::Rc;

#[derive(Clone, Copy)]
enum Slot {
    View(NonNull<TypedArray>),
    Free { next: Option<usize> },
}

#[derive(Default)]
pub(super) struct Views {
    slots: RefCell<Vec<Slot>>,
    first_free: Cell<Option<usize>>,
}

/// A view's place in its buffer's list.
pub(super) struct Membership {
    views: Rc<Views>,
    index: usize,
}

impl Views {
    /// `view` lies in the heap, and must own the result.
    pub fn add(self: &Rc<Views>, view: &TypedArray) -> Membership {
        let mut slots = self.slots.borrow_mut();
        let index = self.first_free.get().unwrap_or(slots.len());
        match slots.get(index) {
            Some(&Slot::Free { next }) => self.first_free.set(next),
            _ => slots.push(Slot::Free { next: None }),
        }
        slots[index] = Slot::View(view.into());
        Membership { views: self.clone(), index }
    }

    /// `visit` must not allocate a cell.
    pub fn for_each(&self, mut visit: impl FnMut(&TypedArray)) {
        for slot in self.slots.borrow().iter() {
            if let Slot::View(view) = slot {
                // SAFETY: a view keeps its slot up to date, and frees it before its memory is.
                visit(unsafe { view.as_ref() });
            }
        }
    }
}

impl Membership {
    #[inline]
    pub fn follow(&self, view: &TypedArray) {
        self.views.slots.borrow_mut()[self.index] = Slot::View(view.into());
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        let next = self.views.first_free.replace(Some(self.index));
        self.views.slots.borrow_mut()[self.index] = Slot::Free { next };
    }
}
