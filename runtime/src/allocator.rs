//! The command's allocator. Where Rust's own would abort, it ends the process as a full heap does.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use mimalloc::MiMalloc;

use crate::OUT_OF_MEMORY;
use crate::output::Stream;

/// mimalloc, except that it never returns null. Compiling makes many small tables, which take glibc twice as long.
pub struct Allocator;

impl Allocator {
    /// Call this before anything is allocated. Huge pages would cost an empty program more than all the rest of its start.
    pub extern "C" fn prepare() {
        // SAFETY: it only sets a parameter. The crate's feature `no_thp` would take huge pages from the heap too.
        unsafe { libmimalloc_sys::mi_option_disable(libmimalloc_sys::mi_option_allow_thp) }
    }
}

/// Suits glibc, which has the buffers, to a collector that frees much at once.
pub(crate) fn tune() {
    #[cfg(target_env = "gnu")]
    // SAFETY: they only set parameters.
    unsafe {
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

static IS_TRACELESS: AtomicBool = AtomicBool::new(false);

/// For `--predictable`. The way that `malloc` takes depends on all that was allocated before, down to the size of the
/// environment, and each way leaves its callers' pointers in other words of the dead stack, where they may pin cells.
pub fn make_allocation_traceless() {
    IS_TRACELESS.store(true, Relaxed);
}

#[inline(always)]
fn erase_traces() {
    #[cold]
    #[inline(never)]
    fn erase() {
        /// More than the frames of `malloc` take.
        const BYTES: usize = 1536;
        upshift_vm::clear_dead_stack(BYTES);
    }
    if IS_TRACELESS.load(Relaxed) {
        erase();
    }
}

#[inline(always)]
fn granted(memory: *mut u8) -> *mut u8 {
    #[cold]
    fn refused() -> ! {
        report_refusal();
        // SAFETY: it only ends the process. Exit handlers might allocate.
        unsafe { libc::_exit(OUT_OF_MEMORY) }
    }
    erase_traces();
    if memory.is_null() { refused() } else { memory }
}

// SAFETY: each method hands its caller's promises on to mimalloc.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { MiMalloc.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { MiMalloc.dealloc(memory, layout) };
        erase_traces();
    }
}
