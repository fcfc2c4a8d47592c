//! Words that the collector can follow, and the write barrier.

use super::{Gc, HeapCell, Tracer};
use crate::{PropertyKey, Value};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::marker::PhantomData;
use upshift_gc::NOT_POINTER_MASK;

/// A type that fits one traced word.
///
/// # Safety
/// It is eight bytes, which look like a pointer to the collector only if they are one to a cell.
pub unsafe trait Word: Copy + 'static {
    #[inline(always)]
    fn to_word(self) -> u64 {
        // SAFETY: the trait's contract.
        unsafe { std::mem::transmute_copy(&self) }
    }
}

// SAFETY: NaN-boxing keeps everything else apart from pointers.
unsafe impl Word for Value {}
// SAFETY: `None` is zero.
unsafe impl Word for Option<Value> {}
// SAFETY: a key is a value.
unsafe impl Word for PropertyKey {}
// SAFETY: `None` is zero.
unsafe impl Word for Option<PropertyKey> {}
// SAFETY: it points to a cell.
unsafe impl<T: 'static> Word for Gc<T> {}
// SAFETY: `None` is zero.
unsafe impl<T: 'static> Word for Option<Gc<T>> {}

/// A traced word that can change. Whatever the collector may move is held in one, since it rewrites the word.
#[repr(transparent)]
pub struct Field<T: Word = Value>(Cell<u64>, PhantomData<T>);

impl<T: Word> Field<T> {
    #[inline(always)]
    pub fn new(value: T) -> Field<T> {
        Field(Cell::new(value.to_word()), PhantomData)
    }

    #[inline(always)]
    pub fn get(&self) -> T {
        // SAFETY: only a `T` is ever stored, and the collector replaces a pointer by the same cell's new address.
        unsafe { std::mem::transmute_copy(&self.0.get()) }
    }

    /// Stores with the write barrier. `holder` is the cell that traces this field.
    #[inline(always)]
    pub fn set(&self, holder: &impl HeapCell, value: T) {
        let word = value.to_word();
        self.0.set(word);
        if holder.header().needs_barrier() && word & NOT_POINTER_MASK == 0 && word != 0 {
            // SAFETY: the holder is a live cell.
            unsafe { upshift_gc::remember(holder.gc().cell(), self.0.as_ptr()) }
        }
    }

    /// Stores unless that needs the barrier's slow path, so that it calls nothing.
    #[inline(always)]
    pub fn try_set(&self, holder: &impl HeapCell, value: T) -> bool {
        let word = value.to_word();
        if holder.header().needs_barrier() && word & NOT_POINTER_MASK == 0 && word != 0 {
            return false;
        }
        self.0.set(word);
        true
    }

    /// Stores with no barrier: for a field of a root, a cell just allocated, or a value that is no cell or
    /// that a root keeps alive and old.
    #[inline(always)]
    pub fn init(&self, value: T) {
        self.0.set(value.to_word());
    }

    /// The word itself, for the tracer's weak visits.
    #[inline(always)]
    pub fn raw(&self) -> &Cell<u64> {
        &self.0
    }
}

impl<T: Word + Default> Default for Field<T> {
    fn default() -> Field<T> {
        Field::new(T::default())
    }
}

/// Shows the collector every [`Field`] that a value owns. See [`trace_fields!`](crate::trace_fields).
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer);
}

/// Implements [`Trace`]. It names every field: those to trace, and then those that hold nothing to trace.
///
/// ```
/// # use upshift_vm::{Field, trace_fields};
/// struct Pair { first: Field, second: Field, count: u32 }
/// trace_fields!(Pair { first, second } untraced { count });
/// ```
///
/// A field cannot be left out:
///
/// ```compile_fail
/// # use upshift_vm::{Field, trace_fields};
/// struct Pair { first: Field, second: Field, count: u32 }
/// trace_fields!(Pair { first } untraced { count });
/// ```
///
/// Nor can one that has something to trace be called untraced:
///
/// ```compile_fail
/// # use upshift_vm::{Field, trace_fields};
/// struct Pair { first: Field, second: Field, count: u32 }
/// trace_fields!(Pair { first } untraced { second, count });
/// ```
#[macro_export]
macro_rules! trace_fields {
    ($type:ty { $($field:tt),* $(,)? } $(untraced { $($untraced:tt),* $(,)? })?) => {
        impl $crate::Trace for $type {
            #[inline]
            fn trace(&self, _tracer: &mut $crate::Tracer) {
                let Self { $($field: _,)* $($($untraced: _,)*)? } = self;
                $($crate::Trace::trace(&self.$field, _tracer);)*
                $($($crate::Untraced::<_>::must_not_implement_trace(&self.$untraced);)*)?
            }
        }
    };
}

/// For [`trace_fields!`](crate::trace_fields). A type that has [`Trace`] has this twice, so a call is ambiguous.
#[doc(hidden)]
pub trait Untraced<Which> {
    #[inline(always)]
    fn must_not_implement_trace(&self) {}
}

impl<T> Untraced<()> for T {}
impl<T: Trace> Untraced<Tracer> for T {}

impl<T: Word> Trace for Field<T> {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit(&self.0);
    }
}

impl<T: Trace> Trace for Option<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace> Trace for OnceCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.get().into_iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace> Trace for [T] {
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace, const N: usize> Trace for [T; N] {
    fn trace(&self, tracer: &mut Tracer) {
        self[..].trace(tracer);
    }
}

impl<T: Trace> Trace for Vec<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self[..].trace(tracer);
    }
}

impl<T: Trace> Trace for VecDeque<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, tracer: &mut Tracer) {
        (**self).trace(tracer);
    }
}

/// Nothing may allocate while it is borrowed mutably.
impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer) {
        self.borrow().trace(tracer);
    }
}
