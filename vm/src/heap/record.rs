//! Cells that hold any traced Rust value.

use super::{Gc, Header, HeapCell, Kind, Space, Trace, Tracer, blank_header};
use crate::Vm;
use std::any::TypeId;

/// How to recognise and trace the Rust value in a [`Record`] or an [`Instance`](crate::Instance).
pub(crate) struct Payload {
    pub type_id: TypeId,
    /// Takes the address just past the payload pointer.
    pub trace: unsafe fn(*const u8, &mut Tracer),
}

impl Payload {
    pub fn of<T: Trace + 'static>() -> &'static Payload {
        const {
            assert!(align_of::<T>() <= 8);
            // SAFETY: it is only called with the address of a `T`.
            &Payload { type_id: TypeId::of::<T>(), trace: |data, tracer| unsafe { (*data.cast::<T>()).trace(tracer) } }
        }
    }

    /// # Safety
    /// `payload` is the field of a live record or instance, which its data follows.
    #[inline]
    pub unsafe fn trace(payload: *const &'static Payload, tracer: &mut Tracer) {
        // SAFETY: the function's contract.
        unsafe { ((*payload).trace)(payload.add(1).cast(), tracer) }
    }
}

/// A Rust value in the heap that programs never see. It is dropped when the cell dies.
#[repr(C)]
pub struct Record<T> {
    header: Header,
    pub(crate) payload: &'static Payload,
    pub data: T,
}

// SAFETY: a record's type is checked through its payload, which lies at the same place for every `T`.
unsafe impl<T: 'static> HeapCell for Record<T> {
    #[inline]
    fn matches(header: &Header) -> bool {
        // SAFETY: the kind is checked first.
        let payload = || unsafe { (*std::ptr::from_ref(header).cast::<Record<()>>()).payload };
        Kind::of(header) == Kind::Record && payload().type_id == TypeId::of::<T>()
    }
}

impl<T: Trace + 'static> Record<T> {
    /// `data` must hold no pointer in Rust's heap yet, since it is not traced while the cell is allocated.
    #[inline]
    pub fn new(vm: &Vm, data: T) -> Gc<Record<T>> {
        Record::new_in(vm, Space::Young, data)
    }

    #[inline]
    pub fn new_in(vm: &Vm, space: Space, data: T) -> Gc<Record<T>> {
        vm.allocate(space, Kind::Record, 0, 0, Record { header: blank_header(), payload: Payload::of::<T>(), data })
    }
}

impl<T> Record<T> {
    /// The record that holds `data`.
    ///
    /// # Safety
    /// There is one.
    #[inline]
    pub unsafe fn around(data: &T) -> &Record<T> {
        // SAFETY: the function's contract.
        unsafe { &*std::ptr::from_ref(data).byte_sub(std::mem::offset_of!(Record<T>, data)).cast() }
    }
}

impl<T> std::ops::Deref for Record<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.data
    }
}
