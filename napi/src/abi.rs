//! Pointers as C passes them. Only an add-on makes these, and it promises that each is null or valid during the call.

use std::ffi::{CStr, c_void};

use crate::status::{Outcome, Status};

/// As a length, it says that the text ends with a zero.
pub const AUTO_LENGTH: usize = usize::MAX;

/// A pointer of the add-on's, which is only ever handed back to it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Data(pub *mut c_void);

// SAFETY: it is never followed here.
unsafe impl Send for Data {}
// SAFETY: likewise.
unsafe impl Sync for Data {}

/// An argument that must not be null.
#[inline(always)]
pub fn required<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or(Status::InvalidArg.into())
}

/// Where a result goes. It may be uninitialized.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub const NONE: Out<T> = Out(std::ptr::null_mut());

    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        !self.0.is_null()
    }

    /// For a function that must fail before it has any effect.
    #[inline(always)]
    pub fn check(&self) -> Outcome {
        Status::InvalidArg.unless(self.is_wanted())
    }

    #[inline(always)]
    pub fn put(&self, value: T) -> Outcome {
        self.check().map(|()| self.offer(value))
    }

    /// For a result that the caller may do without.
    #[inline(always)]
    pub fn offer(&self, value: T) {
        if self.is_wanted() {
            // SAFETY: the add-on's promise.
            unsafe { self.0.write(value) }
        }
    }

    /// The room of an array for results.
    ///
    /// # Safety
    /// The add-on has said that it has `length` elements, and they are only written.
    #[inline(always)]
    pub unsafe fn room<'a>(&self, length: usize) -> &'a mut [T] {
        // SAFETY: the function's contract.
        if self.is_wanted() { unsafe { std::slice::from_raw_parts_mut(self.0, length) } } else { &mut [] }
    }
}

/// The start of an array, or of a text.
#[repr(transparent)]
pub struct In<T>(*const T);

impl<T> Clone for In<T> {
    fn clone(&self) -> In<T> {
        *self
    }
}

impl<T> Copy for In<T> {}

impl<T> In<T> {
    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    pub fn address(self) -> Data {
        Data(self.0.cast_mut().cast())
    }

    /// `length` is what the add-on gave with it. An empty array may be null.
    #[inline(always)]
    pub fn items<'a>(self, length: usize) -> Outcome<&'a [T]> {
        if length == 0 {
            return Ok(&[]);
        }
        Status::InvalidArg.unless(!self.is_null() && length <= isize::MAX as usize / size_of::<T>())?;
        // SAFETY: the add-on's promise.
        Ok(unsafe { std::slice::from_raw_parts(self.0, length) })
    }
}

impl<T: Unit> In<T> {
    /// The units of a text, whose `length` may be [`AUTO_LENGTH`].
    #[inline(always)]
    pub fn text<'a>(self, length: usize) -> Outcome<&'a [T]> {
        if length != AUTO_LENGTH {
            Status::InvalidArg.unless(length <= i32::MAX as usize)?;
            return self.items(length);
        }
        Status::InvalidArg.unless(!self.is_null())?;
        // SAFETY: the add-on's promise.
        self.items(unsafe { T::count_to_zero(self.0) })
    }
}

pub trait Unit: Sized {
    /// # Safety
    /// There is a zero from `start` on.
    unsafe fn count_to_zero(start: *const Self) -> usize;
}

impl Unit for u8 {
    #[inline(always)]
    unsafe fn count_to_zero(start: *const u8) -> usize {
        // SAFETY: the function's contract.
        unsafe { CStr::from_ptr(start.cast()) }.count_bytes()
    }
}

impl Unit for u16 {
    unsafe fn count_to_zero(start: *const u16) -> usize {
        // SAFETY: the function's contract.
        (0..).take_while(|&index| unsafe { start.add(index).read() } != 0).count()
    }
}
