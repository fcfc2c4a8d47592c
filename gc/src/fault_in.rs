//! Getting fresh memory from the kernel, in blocks the size of a huge page.
//!
//! A huge page is quicker to fault in than the small ones that it stands for, and quicker to use, if the kernel has one
//! at hand. If the kernel must first compact memory, or get it back from a hypervisor, it takes ten times as long as
//! they do. So after a slow one, small pages are taken for a while. A helper thread may fault in the next block while
//! the program fills the last. Neither changes the contents of memory, an address or a collection.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

pub(crate) const HUGE_PAGE_SIZE: usize = 2 << 20;
/// Zeroing a huge page takes a fraction of this.
const SLOW_FAULT: Duration = Duration::from_micros(1500);
const SMALL_BLOCKS_AFTER_SLOW_FAULT: u32 = 32;
const HELPER_STACK_BYTES: usize = 128 << 10;

#[derive(Default)]
pub(crate) struct Faulter {
    small_blocks_left: u32,
}

impl Faulter {
    pub fn fault_in(&mut self, block: usize) {
        // SAFETY: neither advice changes what memory holds. A kernel that refuses them faults pages in as they are touched.
        let advise = |advice| _ = unsafe { libc::madvise(block as *mut _, HUGE_PAGE_SIZE, advice) };
        if self.small_blocks_left > 0 {
            self.small_blocks_left -= 1;
            advise(libc::MADV_POPULATE_WRITE);
            // If the program lasts, the kernel joins the pages in the background.
            advise(libc::MADV_HUGEPAGE);
            return;
        }
        advise(libc::MADV_HUGEPAGE);
        let start = thread_time();
        advise(libc::MADV_POPULATE_WRITE);
        if thread_time() - start > SLOW_FAULT {
            self.small_blocks_left = SMALL_BLOCKS_AFTER_SLOW_FAULT;
        }
    }
}

/// A thread that faults in one block ahead. The program never waits for it, until it is dropped.
pub(crate) struct HelperThread {
    /// The block that is wanted and that neither thread has begun, or zero.
    unclaimed: Arc<AtomicUsize>,
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

impl HelperThread {
    /// If the system refuses a thread, each block is left unclaimed.
    pub fn start() -> Self {
        let unclaimed = Arc::new(AtomicUsize::new(0));
        let wanted = unclaimed.clone();
        let (sender, calls) = mpsc::channel();
        let work = move || {
            let mut faulter = Faulter::default();
            let blocks = calls.iter().map(|()| wanted.swap(0, Ordering::Relaxed));
            blocks.filter(|&block| block != 0).for_each(|block| faulter.fault_in(block));
        };
        let thread = thread::Builder::new().name("heap".into()).stack_size(HELPER_STACK_BYTES).spawn(work);
        Self { unclaimed, thread: thread.ok().map(|thread| (sender, thread)) }
    }

    pub fn ask_for(&self, block: usize) {
        self.unclaimed.store(block, Ordering::Relaxed);
        self.thread.iter().for_each(|(sender, _)| _ = sender.send(()));
    }

    /// Takes back the last request. Returns whether the thread had begun on it.
    pub fn withdraw(&self) -> bool {
        self.unclaimed.swap(0, Ordering::Relaxed) == 0
    }
}

impl Drop for HelperThread {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

/// Unlike the time of day, it stands still while other threads have the processor.
fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
