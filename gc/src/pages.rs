//! The pool of aligned pages that the new and old spaces share.

use memmap2::{Advice, MmapMut};

pub(crate) const PAGE_SIZE: usize = 128 << 10;
pub(crate) const HUGE_PAGE_SIZE: usize = 2 << 20;
/// The first chunk has no huge pages, so that a short program pays only for what it touches.
const FIRST_CHUNK_SIZE: usize = 6 << 20;
const CHUNK_SIZE: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct PagePool {
    chunks: Vec<MmapMut>,
    /// Free pages that are resident. The last to be freed is the likeliest to be in a cache.
    warm: Vec<usize>,
    /// Free pages that were never touched, or were given back.
    cold: Vec<usize>,
    pages: usize,
}

impl PagePool {
    /// A page with arbitrary contents, or `None` if the operating system refuses.
    pub fn take(&mut self) -> Option<usize> {
        if self.warm.is_empty() && self.cold.is_empty() {
            self.map_chunk()?;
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

    fn map_chunk(&mut self) -> Option<()> {
        let first = self.chunks.is_empty();
        let (size, alignment) = if first { (FIRST_CHUNK_SIZE, PAGE_SIZE) } else { (CHUNK_SIZE, HUGE_PAGE_SIZE) };
        let mut chunk = MmapMut::map_anon(size + alignment).ok()?;
        if !first {
            // Only a hint: kernels without huge pages refuse it.
            _ = chunk.advise(Advice::HugePage);
        }
        let start = (chunk.as_mut_ptr() as usize).next_multiple_of(alignment);
        self.cold.extend((start..start + size).step_by(PAGE_SIZE).rev());
        self.pages += size / PAGE_SIZE;
        self.chunks.push(chunk);
        Some(())
    }
}
