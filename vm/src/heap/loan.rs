//! Memory outside the heap, borrowed from the cell that owns it.
//!
//! A plain reference to such memory would not do. The collector does not know whose it is, and the compiler may drop
//! the last pointer to the owner while the reference is still in use. The next collection then frees the memory.

use std::ops::Deref;
use std::ptr::NonNull;

/// A reference that keeps its owner alive. Like any pointer to a cell, it must stay on the native stack.
pub struct Loan<T: ?Sized> {
    /// Anywhere in the owner's cell.
    owner: NonNull<()>,
    contents: NonNull<T>,
}

impl<T: ?Sized> Loan<T> {
    /// # Safety
    /// `owner` lies in a cell, and `contents` is valid while that lives and the program does not run.
    #[inline(always)]
    pub unsafe fn new<Owner>(owner: &Owner, contents: &T) -> Loan<T> {
        Loan { owner: NonNull::from(owner).cast(), contents: contents.into() }
    }

    /// A part of the contents, or another view of them, on the same terms.
    #[inline(always)]
    pub fn map<U: ?Sized>(self, part: impl FnOnce(&T) -> &U) -> Loan<U> {
        Loan { owner: self.owner, contents: part(&self).into() }
    }
}

impl<T: ?Sized> Deref for Loan<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the contract of `new`, and the owner lives until the loan is dropped.
        unsafe { self.contents.as_ref() }
    }
}

impl<T: ?Sized> Drop for Loan<T> {
    #[inline(always)]
    fn drop(&mut self) {
        upshift_gc::keep_alive(self.owner.as_ptr());
    }
}
