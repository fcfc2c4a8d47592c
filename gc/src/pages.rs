//! The pool of aligned pages that the new and old spaces share.
//!
//! It grows by blocks the size of a huge page. A huge page is quicker to fault in than the small ones that it stands
//! for, and quicker to use, if the kernel has one at hand. If the kernel must first compact memory, or get it back from
//! a hypervisor, it takes ten times as long as they do. So after a slow one, the pool takes small pages for a while.
//! That changes no address and no collection.

use memmap2::{Advice, MmapMut};
use std::ops::Range;
use std::time::Duration;

pub(crate) const PAGE_SIZE: usize = 128 << 10;
pub(crate) const HUGE_PAGE_SIZE: usize = 2 << 20;
/// The first chunk has no huge pages, so that a short program pays only for what it touches.
const FIRST_CHUNK_SIZE: usize = 6 << 20;
const CHUNK_SIZE: usize = 16 << 20;
/// Zeroing a huge page takes a fraction of this.
const SLOW_FAULT: Duration = Duration::from_micros(1500);
const SMALL_BLOCKS_AFTER_SLOW_FAULT: u32 = 32;

#[derive(Default)]
pub(crate) struct PagePool {
    chunks: Vec<MmapMut>,
    /// Free pages that are resident. The last to be freed is the likeliest to be in a cache.
    warm: Vec<usize>,
    /// Free pages that were never touched, or were given back.
    cold: Vec<usize>,
    pages: usize,
    /// The offsets in the last chunk that are not yet pages.
    unused: Range<usize>,
    small_blocks_left: u32,
}

impl PagePool {
    /// A page with arbitrary contents, or `None` if the operating system refuses.
    pub fn take(&mut self) -> Option<usize> {
        if self.warm.is_empty() && self.cold.is_empty() {
            self.grow()?;
        }
        self.warm.pop().or_else(|| self.cold.pop())
    }

    pub fn give_back(&mut self, page: usize) {
        self.warm.push(page);
    }

    pub fn committed_bytes(&self) -> usize {
        (self.pages - self.cold.len()) * PAGE_SIZE
    }

    /// Returns to the operating system the free pages beyond `keep_bytes`.
    pub fn trim(&mut self, keep_bytes: usize) {
        let excess = self.warm.len().saturating_sub(keep_bytes / PAGE_SIZE);
        if excess == 0 {
            return;
        }
        self.warm.sort_unstable_by(|a, b| b.cmp(a));
        for run in self.warm[..excess].chunk_by(|high, low| low + PAGE_SIZE == *high) {
            // SAFETY: the pages are ours and free, so nothing needs their contents.
            unsafe { libc::madvise(run[run.len() - 1] as *mut _, run.len() * PAGE_SIZE, libc::MADV_DONTNEED) };
        }
        self.cold.extend(self.warm.drain(..excess));
    }

    fn grow(&mut self) -> Option<()> {
        if self.chunks.is_empty() {
            self.map_chunk(FIRST_CHUNK_SIZE, PAGE_SIZE)?;
            self.add_pages(FIRST_CHUNK_SIZE);
            return Some(());
        }
        if self.unused.is_empty() {
            self.map_chunk(CHUNK_SIZE, HUGE_PAGE_SIZE)?;
        }
        self.fault_in_block();
        self.add_pages(HUGE_PAGE_SIZE);
        Some(())
    }

    fn map_chunk(&mut self, size: usize, alignment: usize) -> Option<()> {
        let chunk = MmapMut::map_anon(size + alignment).ok()?;
        let start = chunk.as_ptr().align_offset(alignment);
        self.unused = start..start + size;
        self.chunks.push(chunk);
        Some(())
    }

    fn fault_in_block(&mut self) {
        let chunk = self.chunks.last().expect("a chunk is mapped");
        // Only hints: a kernel that refuses them faults the pages in as they are touched.
        let advise = |advice| _ = chunk.advise_range(advice, self.unused.start, HUGE_PAGE_SIZE);
        if self.small_blocks_left > 0 {
            self.small_blocks_left -= 1;
            advise(Advice::PopulateWrite);
            // If the program lasts, the kernel joins the pages in the background.
            advise(Advice::HugePage);
            return;
        }
        advise(Advice::HugePage);
        let start = thread_time();
        advise(Advice::PopulateWrite);
        if thread_time() - start > SLOW_FAULT {
            self.small_blocks_left = SMALL_BLOCKS_AFTER_SLOW_FAULT;
        }
    }

    fn add_pages(&mut self, bytes: usize) {
        let start = self.chunks.last().expect("a chunk is mapped").as_ptr() as usize + self.unused.start;
        self.cold.extend((start..start + bytes).step_by(PAGE_SIZE).rev());
        self.pages += bytes / PAGE_SIZE;
        self.unused.start += bytes;
    }
}

/// Unlike the time of day, it stands still while other threads have the processor.
fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: it only writes `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
