//! Typed cells on top of the collector.
//!
//! A [`Gc`] or a [`Value`] in a local variable needs no care: the collector finds it on the native stack and pins
//! its cell. So does a reference or slice into a cell. Anywhere else it must be traced:
//!
//! | where | use |
//! | --- | --- |
//! | a sequence that a function builds | [`List`], never `Vec` |
//! | in a cell | [`Field`] if it changes, which has the write barrier; and [`Trace`] |
//! | in Rust's heap, for long | [`Root`], or traced engine state ([`Vm::state`]) |
//!
//! Bytes that a cell owns outside the heap are borrowed as a [`Loan`], which keeps the cell alive.
//!
//! Arguments are evaluated before a cell is allocated, so the collector never sees a half-built one.

mod array;
mod embedder;
mod kind;
mod loan;
mod record;
mod root;
mod trace;

pub use array::{Bytes, List, ValueArray};
pub use kind::Kind;
pub use loan::Loan;
pub(crate) use record::Payload;
pub use record::Record;
pub use root::Root;
pub(crate) use root::Roots;
pub use trace::{Field, Trace, Untraced, Word};
pub use upshift_gc::{Collection, Header, Shortage, Space, Tracer, clear_dead_stack};

use crate::Vm;
use std::ptr::NonNull;
use upshift_gc::CellPtr;

/// For a table of roots whose keys are addresses outside the heap. The order of tracing decides where cells come to lie,
/// so it is that of insertion, and not that of hashes which differ from run to run.
pub(crate) type ByAddress<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

/// A type whose values live in the collected heap.
///
/// # Safety
/// It is `#[repr(C)]` and begins with a [`Header`], and `matches` holds only for cells with its layout.
pub unsafe trait HeapCell: Sized + 'static {
    fn matches(header: &Header) -> bool;

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the trait's contract.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }

    /// Every `&self` points into the heap, so it can be turned back into a pointer.
    #[inline(always)]
    fn gc(&self) -> Gc<Self> {
        Gc(NonNull::from(self))
    }

    /// The write barrier, for a holder that has just stored pointers in memory that it owns outside the heap.
    #[inline]
    fn remember(&self) {
        let cell = self.gc().cell();
        // SAFETY: only plain arrays are large, so the slot is ignored.
        unsafe { upshift_gc::write_barrier(cell, cell.as_ptr().cast()) }
    }
}

/// Implements [`HeapCell`] for a type with the given kinds.
macro_rules! heap_cell {
    ($cell:ty, $kind:ident => $test:expr) => {
        // SAFETY: the type is `repr(C)`, begins with a header, and is what cells of these kinds are allocated as.
        unsafe impl $crate::heap::HeapCell for $cell {
            #[inline(always)]
            fn matches(header: &$crate::heap::Header) -> bool {
                let $kind = $crate::heap::Kind::of(header);
                $test
            }
        }
    };
    ($cell:ident) => {
        $crate::heap::heap_cell!($cell, kind => kind == $crate::heap::Kind::$cell);
    };
}
pub(crate) use heap_cell;

/// A pointer to a cell. `==` is identity. The address changes unless the cell is old.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    #[inline(always)]
    pub fn cell(self) -> CellPtr {
        self.0.cast()
    }

    /// # Safety
    /// `cell` is a live `T`.
    #[inline(always)]
    pub unsafe fn from_cell(cell: CellPtr) -> Gc<T> {
        Gc(cell.cast())
    }

    /// A reference that outlives this copy of the pointer. Like the pointer, it must stay on the native stack.
    #[inline(always)]
    #[expect(clippy::should_implement_trait, reason = "the trait cannot give the longer lifetime")]
    pub fn borrow<'a>(self) -> &'a T {
        // SAFETY: a reference on the stack pins the cell.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub fn cast<U: HeapCell>(self) -> Option<Gc<U>> {
        Gc::checked(self.cell())
    }

    /// Holds the cell until here, for code that relies on it without reading it. Its bytes come as a [`Loan`].
    #[inline(always)]
    pub fn keep_alive(self) {
        upshift_gc::keep_alive(self.0.as_ptr());
    }
}

impl<T: HeapCell> Gc<T> {
    #[inline(always)]
    pub(crate) fn checked(cell: CellPtr) -> Option<Gc<T>> {
        // SAFETY: callers pass live cells.
        T::matches(unsafe { cell.as_ref() }).then_some(Gc(cell.cast()))
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        Kind::of(self.header())
    }
}

impl<T> std::ops::Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.borrow()
    }
}

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Gc<T> {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Gc<T>) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

/// Stands in for the header while a cell's value is put together. [`Vm::allocate`] writes the real one.
#[inline(always)]
pub(crate) fn blank_header() -> Header {
    // SAFETY: a header is plain integers.
    unsafe { std::mem::zeroed() }
}

impl Vm {
    /// Moves `value` into a new cell with `extra` more bytes, which the caller fills before it allocates again.
    #[inline(always)]
    pub(crate) fn allocate<T: HeapCell>(&self, space: Space, kind: Kind, word: u32, extra: usize, value: T) -> Gc<T> {
        let size = (size_of::<T>() + extra).next_multiple_of(8).max(16);
        let cell = self.heap.allocate(self, space, word, kind as u8, size);
        // SAFETY: the cell is fresh and large enough; the collector's header is put back over the blank one.
        unsafe {
            let header = cell.read();
            cell.cast::<T>().write(value);
            cell.write(header);
        }
        if std::mem::needs_drop::<T>() {
            // SAFETY: the collector calls this once, with the cell that was just filled.
            self.heap.on_death(cell, |cell| unsafe { cell.cast::<T>().drop_in_place() });
        }
        Gc(cell.cast())
    }

    /// Likewise for an object.
    #[inline(always)]
    pub(crate) fn allocate_shaped<T: HeapCell>(
        &self,
        space: Space,
        shape: Gc<crate::Shape>,
        extra: usize,
        value: T,
    ) -> Gc<T> {
        let object = self.allocate(space, shape.kind, shape.id.0, extra, value);
        // The header holds only an id, which keeps nothing alive until the object is complete.
        shape.keep_alive();
        object
    }

    /// Call this before laying frames that may last: see [`clear_dead_stack`].
    #[inline(never)]
    pub fn clear_dead_stack(&self) {
        /// Enough for the frames between one function in JavaScript and the next.
        const BYTES: usize = 4 << 10;
        self.stack_needs_clearing.set(false);
        clear_dead_stack(BYTES);
    }

    /// Like `clear_dead_stack`, but so quick that a host can call it before each callback. It reaches as far as the
    /// callback's own frame, and the interpreter sees to what that calls.
    #[inline(never)]
    pub fn clear_stack_for_callback(&self) {
        const BYTES: usize = 768;
        if self.stack_needs_clearing.get() { self.clear_dead_stack() } else { clear_dead_stack(BYTES) }
    }

    #[inline(always)]
    pub fn collect_garbage(&self, kind: Collection) {
        self.heap.collect(self, kind);
    }
}
