//! The pool of aligned pages that the new and old spaces share.

use crate::embedder::Config;
use crate::fault_in::{Faulter, HUGE_PAGE_SIZE, HelperThread};
use crate::mapping::{Mapper, Mapping};
use std::ops::Range;

pub(crate) const PAGE_SIZE: usize = 128 << 10;
/// The first chunk has no huge pages, so that a short program pays only for what it touches.
const FIRST_CHUNK_SIZE: usize = 6 << 20;
const CHUNK_SIZE: usize = 16 << 20;
/// A smaller heap does not repay the start of a thread.
const PAGES_BEFORE_HELPER: usize = (12 << 20) / PAGE_SIZE;

#[derive(Default)]
pub(crate) struct PagePool {
    /// Before `chunks`, so that it has stopped when they are unmapped.
    helper: Option<HelperThread>,
    may_start_helper: bool,
    /// The next block, if the helper has been asked for it.
    ahead: Option<usize>,
    faulter: Faulter,
    mapper: Mapper,
    chunks: Vec<Mapping>,
    /// Free pages that are resident. The last to be freed is the likeliest to be in a cache.
    warm: Vec<usize>,
    /// Free pages that were never touched, or were given back.
    cold: Vec<usize>,
    pages: usize,
    /// The addresses in the last chunk that are not yet blocks.
    unused: Range<usize>,
}

impl PagePool {
    pub fn new(config: &Config) -> Self {
        Self { may_start_helper: config.helper_thread, mapper: Mapper::new(config.fixed_addresses), ..Self::default() }
    }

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
            let chunk = self.map_chunk(FIRST_CHUNK_SIZE, PAGE_SIZE)?;
            self.add_pages(chunk);
            return Some(());
        }
        let is_faulted_in = self.ahead.is_some() && self.helper.as_ref().is_some_and(HelperThread::withdraw);
        let block = self.ahead.take().or_else(|| self.next_block())?;
        if !is_faulted_in {
            self.faulter.fault_in(block);
        }
        self.add_pages(block..block + HUGE_PAGE_SIZE);
        if self.may_start_helper
            && self.pages >= PAGES_BEFORE_HELPER
            && let Some(next) = self.next_block()
        {
            self.ahead = Some(next);
            self.helper.get_or_insert_with(HelperThread::start).ask_for(next);
        }
        Some(())
    }

    fn next_block(&mut self) -> Option<usize> {
        if self.unused.is_empty() {
            self.unused = self.map_chunk(CHUNK_SIZE, HUGE_PAGE_SIZE)?;
        }
        self.unused.start += HUGE_PAGE_SIZE;
        Some(self.unused.start - HUGE_PAGE_SIZE)
    }

    fn map_chunk(&mut self, size: usize, alignment: usize) -> Option<Range<usize>> {
        let chunk = self.mapper.map(size + alignment)?;
        let start = chunk.start().next_multiple_of(alignment);
        self.chunks.push(chunk);
        Some(start..start + size)
    }

    fn add_pages(&mut self, memory: Range<usize>) {
        self.pages += memory.len() / PAGE_SIZE;
        self.cold.extend(memory.step_by(PAGE_SIZE).rev());
    }
}
