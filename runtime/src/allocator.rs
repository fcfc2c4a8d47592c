//! The command's allocator. Where Rust's own would abort, it ends the process as a full heap does.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Once;

use crate::OUT_OF_MEMORY;
use crate::output::Stream;

/// The system's allocator, except that it never returns null.
pub struct Allocator;

/// Suits glibc to a collector, which frees much at once.
pub(crate) fn tune() {
    #[cfg(target_env = "gnu")]
    // SAFETY: they only set parameters.
    unsafe {
        // From the fast bins, the tables of dead functions would be merged only later, when each is a miss in the cache again.
        libc::mallopt(libc::M_MXFAST, 0);
        // A scavenge frees up to 16 MB of buffers. Their pages would be given back, and then each faulted in again.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
        // Setting that has stopped this one from adapting.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
    }
}

/// Says it once, however many threads are refused. It allocates nothing.
pub(crate) fn report_refusal() {
    static SAID: Once = Once::new();
    SAID.call_once(|| _ = Stream::Err.write(b"upshift: out of memory: the system refuses to give the process more\n"));
}

#[inline(always)]
fn granted(memory: *mut u8) -> *mut u8 {
    #[cold]
    fn refused() -> ! {
        report_refusal();
        // SAFETY: it only ends the process. Exit handlers might allocate.
        unsafe { libc::_exit(OUT_OF_MEMORY) }
    }
    if memory.is_null() { refused() } else { memory }
}

// SAFETY: each method hands its caller's promises on to the system's allocator.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}
