//! How a buffer finds its typed arrays without keeping them alive.
//!
//! The list lies outside the heap. A view writes its address there whenever it is traced, which follows each move,
//! and leaves when it is dropped. So a collection costs nothing for the views that it does not touch anyway.
//!
//! Most views die young, and their buffer never changes meanwhile. So a view first waits among the engine's
//! [`FreshViews`], and joins its buffer's list only when it gets old or when some buffer changes.

use super::TypedArray;
use crate::{Gc, Instance, Vm};
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::rc::Rc;
use upshift_gc::Survivors;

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

/// The views that are in no buffer's list yet. It does not keep them alive.
#[derive(Default)]
pub(crate) struct FreshViews(RefCell<Vec<Gc<Instance<TypedArray>>>>);

impl FreshViews {
    #[inline]
    pub(super) fn add(&self, view: Gc<Instance<TypedArray>>) {
        self.0.borrow_mut().push(view);
    }

    /// At the end of a scavenge, which precedes each marking's end too.
    pub fn sweep(&self, vm: &Vm, survivors: &Survivors) {
        self.0.borrow_mut().retain_mut(|view| {
            let Some(cell) = survivors.find(view.cell()) else { return false };
            // SAFETY: it is the same view, where it lies now.
            *view = unsafe { Gc::from_cell(cell) };
            let is_young = crate::Value::from(*view).is_young();
            if !is_young {
                enroll(vm, *view);
            }
            is_young
        });
    }

    pub(super) fn enroll_all(&self, vm: &Vm) {
        self.0.borrow_mut().drain(..).for_each(|view| enroll(vm, view));
    }
}

/// A view that has died since the last collection is still intact, and so is its buffer.
fn enroll(vm: &Vm, view: Gc<Instance<TypedArray>>) {
    let buffer = view.existing_buffer().expect("a view has a buffer");
    view.membership.get_or_init(|| buffer.views.get_or_init(Default::default).add(&view.data));
    // SAFETY: the collector calls this once, with the view.
    vm.heap.on_death(view.cell(), |cell| unsafe {
        ManuallyDrop::drop(&mut (*cell.cast::<Instance<TypedArray>>().as_ptr()).data.membership);
    });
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
